import { renderIdentifierSql, type SqlDialect } from '../../sql/sql-dialect.ts';

/** SQL text, with the approximate number of operations that it compiles to. */
export interface SqlFragment {
  readonly sql: string;
  readonly size: number;
}

export interface FeatureSql {
  readonly name: string;
  readonly sql: string;
  readonly isText: boolean;
  /** For SQLite: a cheap expression that equals `sql` in the rows that satisfy `test`. */
  readonly direct?: { readonly test: string; readonly sql: string };
}

/** A `SELECT` under construction over the table `t`. */
export interface QueryBuilder {
  readonly dialect: SqlDialect;
  /** A column of the table as it is. */
  readonly column: (name: string) => string;
  /** The value of a feature: a label, a double, or a date in milliseconds. NULL is missing. */
  readonly feature: (name: string) => string;
  /** Evaluates the value of each feature once per row, for `feature` to refer to. */
  readonly defineFeatures: (values: readonly FeatureSql[]) => void;
  /** Evaluates numeric expressions once per row, and returns short references to them. */
  readonly materialize: (expressions: readonly SqlFragment[]) => SqlFragment[];
  /** `inputs` lists the table's columns; null for all of them. */
  readonly select: (inputs: string | null, outputCount: readonly string[]) => string;
}

const TRINO_METHOD_SIZE = 50;
/** Their tests are one conjunction, which must stay within SQLite's maximum expression depth of 1,000. */
const MAX_DIRECT_FEATURES = 500;

export function createFragment(sql: string, size = 1): SqlFragment {
  return { sql, size };
}

export function getTotalSize(expressions: readonly SqlFragment[]): number {
  return expressions.reduce((total, { size }) => total + size, 0);
}

/**
 * Trino compiles an expression to one JVM method of at most 64 KB, and each lambda to a separate method. This splits a
 * long list into runs and wraps each, rendered by `join`, in a lambda. They are siblings, because Trino's planning time
 * doubles with each nested lambda. Returns null if the list needs no splitting.
 */
export function splitIntoLambdas(
  items: readonly SqlFragment[],
  dialect: SqlDialect,
  join: (run: string[]) => string,
): SqlFragment[] | null {
  if (dialect !== 'trino' || getTotalSize(items) <= TRINO_METHOD_SIZE) return null;
  const runs: SqlFragment[][] = [[]];
  for (const item of items) {
    if (getTotalSize(runs[runs.length - 1]) >= TRINO_METHOD_SIZE) runs.push([]);
    runs[runs.length - 1].push(item);
  }
  return runs.map((run) => createFragment(`transform(ARRAY[0], _ -> ${join(run.map(({ sql }) => sql))})[1]`, 3));
}

/**
 * Materialized values are kept out of `t.*`, because the table's other columns are unknown and only DuckDB has EXCLUDE.
 */
export function createQueryBuilder(tableSql: string, dialect: SqlDialect): QueryBuilder {
  const steps: string[] = [];
  const hidden: string[] = [];
  /**
   * In SQLite each of `values` must be JSON text, and the step's `value` is NULL in a row that satisfies `skipTest`.
   * `aliases` name the values in the other dialects.
   */
  const addStep = (values: readonly string[], aliases?: readonly string[], skipTest?: string): SqlFragment[] => {
    const step = `leafwise_${steps.length + 1}`;
    if (dialect === 'sqlite') {
      // A table-valued function is SQLite's only lateral join.
      const groups = Array.from({ length: Math.ceil(values.length / 100) }, (_, group) =>
        values.slice(group * 100, group * 100 + 100).join(" || ',' ||\n  "),
      );
      const json = `'[[' ||\n  (${groups.join(") || ',' || (")}) || ']]'`;
      steps.push(
        `CROSS JOIN json_each(${skipTest ? `CASE WHEN ${skipTest} THEN '[null]' ELSE ${json} END` : json}) AS ${step}`,
      );
      return values.map((_, index) => createFragment(`json_extract(${step}.value, '$[${index}]')`));
    }
    const names =
      aliases?.map((alias) => renderIdentifierSql(alias, dialect)) ?? values.map((_, index) => `${step}_${index}`);
    const list = values.map((sql, index) => `\n  ${sql} AS ${names[index]}`).join(',');
    if (dialect === 'duckdb') {
      const source = steps.length > 0 ? `leafwise_${steps.length}` : tableSql;
      steps.push(`${step} AS (SELECT *,${list}\nFROM ${source} AS t)`);
      for (const name of names) hidden.push(name);
      return names.map((name) => createFragment(`t.${name}`));
    }
    // OFFSET keeps PostgreSQL from inlining the expression at every use.
    steps.push(`CROSS JOIN LATERAL (SELECT${list}${dialect === 'postgresql' ? '\n  OFFSET 0' : ''}) AS ${step}`);
    return names.map((name) => createFragment(`${step}.${name}`));
  };
  const column = (name: string): string => `t.${renderIdentifierSql(name, dialect)}`;
  const featureReferences = new Map<string, string>();
  const addFeatureStep = (values: readonly FeatureSql[], usesDirect: boolean): void => {
    if (values.length === 0) return;
    // SQLite's `quote` writes as many digits as a double needs to round-trip.
    const encode = ({ sql, isText }: FeatureSql): string =>
      dialect !== 'sqlite' ? sql : isText ? `json_quote(${sql})` : `lower(quote(${sql}))`;
    // In DuckDB the values are columns of `t`, beside the table's own.
    const aliases = values.map(({ name }) => (dialect === 'duckdb' ? `leafwise ${name}` : name));
    const skipTest = usesDirect ? values.map(({ direct }) => direct?.test).join('\n  AND ') : undefined;
    const references = addStep(values.map(encode), aliases, skipTest);
    for (const [index, { name, direct }] of values.entries()) {
      const { sql } = references[index];
      featureReferences.set(
        name,
        usesDirect ? `iif(leafwise_${steps.length}.value IS NULL, ${direct?.sql}, ${sql})` : sql,
      );
    }
  };
  const defineFeatures: QueryBuilder['defineFeatures'] = (values) => {
    // In SQLite, passing values through JSON is ten times slower than reading the columns, so a clean row avoids it.
    const direct = new Set(
      dialect === 'sqlite' ? values.filter((value) => value.direct).slice(0, MAX_DIRECT_FEATURES) : [],
    );
    addFeatureStep([...direct], true);
    addFeatureStep(
      values.filter((value) => !direct.has(value)),
      false,
    );
  };
  const materialize: QueryBuilder['materialize'] = (expressions) =>
    // Twenty digits round-trip a double through SQLite's JSON.
    addStep(expressions.map(({ sql }) => (dialect === 'sqlite' ? `printf('%!.20e', ${sql})` : sql)));
  const select = (inputs: string | null, outputCount: readonly string[]): string => {
    const all = hidden.length > 0 ? `t.* EXCLUDE (${hidden.join(', ')})` : 't.*';
    const head = `SELECT\n  ${[inputs ?? all, ...outputCount].join(',\n  ')}`;
    if (hidden.length > 0) return `WITH ${steps.join(',\n')}\n${head}\nFROM leafwise_${steps.length} AS t\n`;
    return `${[head, `FROM ${tableSql} AS t`, ...steps].join('\n')}\n`;
  };
  const feature = (name: string): string => featureReferences.get(name) ?? column(name);
  return { dialect, column, feature, defineFeatures, materialize, select };
}
