import type { SqlDialect } from './sql-dialect.ts';
import { renderTextSql } from './sql-dialect.ts';

/** A sequence of steps in one scalar expression. Each step computes named text values from those of the previous. */
export interface SqlSteps<Name extends string> {
  next<Next extends string>(compute: (values: Record<Name, string>) => Record<Next, string>): SqlSteps<Next>;
  end(compute: (values: Record<Name, string>) => string): string;
}

type Step = Readonly<Record<string, string>>;

function renderSteps(steps: readonly Step[], resultSql: string, dialect: SqlDialect): string {
  if (dialect === 'duckdb' || dialect === 'trino') {
    const [first, ...rest] = [...steps.map((step) => `ARRAY[${Object.values(step).join(',\n      ')}]`), resultSql];
    const apply = (list: string, body: string): string =>
      dialect === 'trino' ? `transform(${list},\n    v -> ${body})` : `list_transform(${list},\n    lambda v: ${body})`;
    return `${rest.reduce(apply, `ARRAY[${first}]`)}[1]`;
  }
  // OFFSET keeps the planner from inlining a step at each of its uses.
  const definitions = steps.map((step, index) => {
    const list = Object.entries(step).map(([name, sql]) => `${sql} AS ${name}_`);
    return `s${index + 1} AS (SELECT ${list.join(',\n      ')}${index > 0 ? ` FROM s${index}` : ''} LIMIT 1 OFFSET 0)`;
  });
  return `(WITH ${definitions.join(',\n    ')}\n    SELECT ${resultSql} FROM s${steps.length})`;
}

/** Binds text values to names, so that each is written and evaluated once however often the next step uses it. */
export function startSteps<Name extends string>(
  dialect: SqlDialect,
  step: Record<Name, string>,
  previous: readonly Step[] = [],
): SqlSteps<Name> {
  const steps = [...previous, step];
  const usesLambdas = dialect === 'duckdb' || dialect === 'trino';
  const references = Object.fromEntries(
    Object.keys(step).map((name, index) => [name, usesLambdas ? `v[${index + 1}]` : `${name}_`]),
  ) as Record<Name, string>;
  return {
    next: (compute) => startSteps(dialect, compute(references), steps),
    end: (compute) => renderSteps(steps, compute(references), dialect),
  };
}

export function renderTextListSql(texts: Iterable<string>, dialect: SqlDialect): string {
  return `(${[...texts].map((text) => renderTextSql(text, dialect)).join(', ')})`;
}

/** Any value as text that compares bytewise, whatever the type or collation of its column. */
export function renderCastToTextSql(sql: string, dialect: SqlDialect): string {
  if (dialect === 'postgresql') return `(CAST(${sql} AS text) COLLATE "C")`;
  return dialect === 'sqlite' ? `(${sql} || '')` : `CAST(${sql} AS varchar)`;
}

function renderCharactersSql(characters: string, dialect: SqlDialect): string {
  const codes = Array.from(characters, (character) => character.codePointAt(0));
  return dialect === 'sqlite' ? `char(${codes.join(', ')})` : codes.map((code) => `chr(${code})`).join(' || ');
}

/** The whitespace characters that occur in practice, besides the space. */
export const OTHER_SPACES = '\t\n\r\u00a0\u202f\u3000';

/** `trimCell` in SQL. */
export function renderTrimSql(sql: string, dialect: SqlDialect): string {
  const characters = renderCharactersSql(` ${OTHER_SPACES}\u200b\ufeff`, dialect);
  return `${dialect === 'postgresql' ? 'btrim' : 'trim'}(${sql}, ${characters})`;
}

/** Replaces each of `searches` in turn. An invisible character is written by its code. */
export function renderReplaceSql(
  sql: string,
  searches: Iterable<string>,
  replacement: string,
  dialect: SqlDialect,
): string {
  const renderText = (text: string): string =>
    /^[^\S ]$/.test(text) ? renderCharactersSql(text, dialect) : renderTextSql(text, dialect);
  return [...searches].reduce(
    (result, search) => `replace(${result}, ${renderText(search)}, ${renderText(replacement)})`,
    sql,
  );
}

/** The 1-based position of `search`, or the length plus 1 if it does not occur. */
export function renderPositionSql(sql: string, search: string, dialect: SqlDialect): string {
  return `${dialect === 'sqlite' ? 'instr' : 'strpos'}(${sql} || '${search}', '${search}')`;
}

/** The text before and after the first `separator`. */
export function renderSplitSql(sql: string, separator: string, dialect: SqlDialect): [before: string, after: string] {
  const position = renderPositionSql(sql, separator, dialect);
  return [`substr(${sql}, 1, ${position} - 1)`, `substr(${sql}, ${position} + 1)`];
}

/** `pattern` must be anchored, and in the syntax that all three engines share. */
export function renderMatchSql(sql: string, pattern: string, dialect: Exclude<SqlDialect, 'sqlite'>): string {
  const literal = renderTextSql(pattern, dialect);
  if (dialect === 'postgresql') return `${sql} ~ ${literal}`;
  return `${dialect === 'trino' ? 'regexp_like' : 'regexp_matches'}(${sql}, ${literal})`;
}

export function renderCastToDoubleSql(sql: string, dialect: SqlDialect): string {
  return `CAST(${sql} AS ${dialect === 'postgresql' ? 'double precision' : 'double'})`;
}

/** Whether the declared type of a column or, in SQLite, the type of its value is one of `types`. */
export function renderHasTypeSql(column: string, types: readonly string[], dialect: SqlDialect): string {
  if (dialect === 'postgresql') return `pg_typeof(${column}) = ANY (CAST('{${types.join(',')}}' AS regtype[]))`;
  if (dialect === 'sqlite') return `typeof(${column}) IN ${renderTextListSql(types, dialect)}`;
  return renderMatchSql(`lower(typeof(${column}))`, `^(${types.join('|')})$`, dialect);
}
