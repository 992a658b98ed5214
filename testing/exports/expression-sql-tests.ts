import {
  deriveColumns,
  leafSegments,
  type Model,
  parseModel,
  parseQuery,
  predict,
  printSql,
  type SqlDialect,
  serializeModel,
  train,
} from '@leafwise/tree-core';
import { renderIdentifierSql, requireTree, selectRows } from '@leafwise/tree-core/internal';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { renderExpressionSql, renderReferenceSql } from '../../packages/tree-core/src/expression/expression-sql.ts';
import { type Engine, runSql, storeTable } from './engines.ts';
import { deriveRandomColumns, EXPRESSION_INPUT, expectSameValues } from './expressions.ts';

const SQL_TYPES = new Map([['n', 'integer']]);
const EXPRESSIONS_PER_STATEMENT = 40;

/** A saved tree whose leaves identify the values of several derived columns. */
function trainDerivedTree(): Model {
  const table = deriveColumns(EXPRESSION_INPUT, [
    'ratio = x / n',
    'band = bands(ratio, 0, 1)',
    'part = weekday(zoned)',
    'wait = days_between(zoned, 2024-01-01)',
    'kind = recode(plan, "basic", "cheap")',
    'has_i = contains("plan ""b""", "i")',
  ]);
  const ignore = EXPRESSION_INPUT.columns.map(({ name }) => name).filter((name) => name !== 'target');
  return parseModel(
    serializeModel(train(table, { target: 'target', algorithm: 'cart', minLeaf: 1, prune: 'none', ignore })),
  );
}

/** The tests of expressions in one engine, whose session is not in UTC. */
export function defineExpressionSqlTests(dialect: SqlDialect, getEngine: () => Engine, randomCount: number): void {
  const setsTimeZone = dialect === 'postgresql' || dialect === 'duckdb';
  beforeAll(async () => {
    const { query } = getEngine();
    await storeTable(getEngine(), dialect, 'unzoned', EXPRESSION_INPUT, SQL_TYPES);
    const zoned =
      {
        sqlite: "strftime('%Y-%m-%dT%H:%M:%f', zoned, '+330 minutes') || '+05:30'",
        trino: "at_timezone(with_timezone(zoned, 'UTC'), 'Asia/Kolkata')",
      }[String(dialect)] ?? "zoned AT TIME ZONE 'UTC'";
    const day = dialect === 'sqlite' ? 'date("day")' : 'CAST("day" AS date)';
    await query(
      `CREATE TABLE expressions AS SELECT id, x, v, n, "local", ${zoned} AS zoned, ${day} AS "day", plan, "plan ""b""" FROM unzoned`,
    );
    if (setsTimeZone) await query("SET TIME ZONE 'Pacific/Auckland'");
  });
  afterAll(() => setsTimeZone && getEngine().query("SET TIME ZONE 'UTC'"));

  it('computes random expressions as memory does', async () => {
    const table = deriveRandomColumns(randomCount);
    const values = table.columns.flatMap(({ derivation }) =>
      derivation
        ? [
            renderExpressionSql(derivation.expression, dialect, (reference) =>
              renderReferenceSql(renderIdentifierSql(reference.name, dialect), reference, dialect),
            ),
          ]
        : [],
    );
    const rows: unknown[][] = Array.from({ length: table.rowCount }, () => []);
    for (let first = 0; first < values.length; first += EXPRESSIONS_PER_STATEMENT) {
      const list = values
        .slice(first, first + EXPRESSIONS_PER_STATEMENT)
        .map((sql, index) => `${sql} AS value_${index}`);
      const result = await getEngine().query(`SELECT ${list.join(', ')} FROM expressions ORDER BY id`);
      for (const [row, cells] of result.rows.entries()) rows[row].push(...cells);
    }
    expectSameValues(table, rows);
  });

  it('scores raw rows with the export of a model that has derived features', async () => {
    const model = trainDerivedTree();
    const scored = await runSql(getEngine(), dialect, model, 'expressions');
    expect(scored.map(({ leaf }) => Number(leaf))).toEqual([...(predict(model, EXPRESSION_INPUT).leaves ?? [])]);
  });

  it('selects the rows of leaves and of queries on expressions from raw rows, and the complement with NOT', async () => {
    const queries = [
      'x / n > 1',
      'x > v',
      'zoned in March',
      'min(day, local) before 2024-01-01',
      `x${' - v'.repeat(64)} < 0`,
      `${'round(sqrt(v * sqrt(1 / abs(n + '.repeat(5)}x${'))), 9)'.repeat(5)} >= 1`,
    ];
    const conditions = [
      ...leafSegments(requireTree(trainDerivedTree()))
        .slice(0, 6)
        .map(({ condition }) => condition),
      ...queries.map((text) => parseQuery(EXPRESSION_INPUT, text).condition),
    ];
    const cases = conditions
      .map((condition) => printSql(condition, dialect))
      .map((test, index) => `CASE WHEN ${test} THEN 'in' WHEN NOT ${test} THEN 'out' END AS test_${index}`);
    const { rows } = await getEngine().query(`SELECT ${cases.join(', ')} FROM expressions ORDER BY id`);
    for (const [index, condition] of conditions.entries()) {
      const selected = new Set(selectRows(EXPRESSION_INPUT, condition));
      expect(rows.map((row) => row[index])).toEqual(rows.map((_, row) => (selected.has(row) ? 'in' : 'out')));
    }
  });
}
