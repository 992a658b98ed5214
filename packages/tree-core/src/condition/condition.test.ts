import { DuckDBInstance } from '@duckdb/node-api';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseQuery } from '../query/parse-query.ts';
import { renderDoubleSql, renderIdentifierSql, renderTextSql } from '../sql/sql-dialect.ts';
import { indexTable } from '../table/bitmap/column-index.ts';
import { getCell } from '../table/cells.ts';
import { categoryColumn, numericColumn, tableFromColumns } from '../table/create-table.ts';
import { describeCondition } from './describe.ts';
import { printQuery } from './print-query.ts';
import { printSql } from './print-sql.ts';
import { readCondition } from './read-condition.ts';
import { selectRows } from './select-rows.ts';
import { simplifyCondition } from './simplify.ts';

const NUMBERS = [-1.2e308, -3, 0, 1.1e-6, 0.1, 0.30000000000000004, 1, 1.0000000000000002, 35, 1700000001, 1e21];
const DATES = [-86_400_000, 0, 1, 1709251200000, 1709251200500, 1709337600000];
const LABELS = ['a', 'A', 'a, b', 'b', 'missing', 'and', "it's", '2" \\', '<5', '__proto__', 'x > 1', '女', ' a'];
const VALUES_BY_COLUMN = new Map([
  ['x', NUMBERS],
  ['x > 1', NUMBERS],
  ['not', DATES],
  ['__proto__', LABELS],
  ['pipe 2" wide', LABELS],
  ['is', LABELS],
]);

const cells = new Map(
  await Array.fromAsync(VALUES_BY_COLUMN, async ([name, candidates], seed) => [
    name,
    await fc.sample(fc.constantFrom(null, ...candidates), { seed, numRuns: 200, unbiased: true }),
  ]),
);
const createTable = () =>
  tableFromColumns(
    [...cells].map(([name, column]) =>
      VALUES_BY_COLUMN.get(name) === LABELS
        ? categoryColumn(name, column)
        : numericColumn(name, column, name === 'not' ? 'date' : 'number'),
    ),
  );
const table = createTable();
indexTable(table);

const comparisons = [...VALUES_BY_COLUMN].map(([column, candidates]) => {
  const base = { column: fc.constant(column), orMissing: fc.boolean() };
  if (candidates === LABELS)
    return fc.record({ ...base, kind: fc.constant('set'), values: fc.subarray(candidates), negated: fc.boolean() });
  const value = fc.constantFrom(...candidates, 0.5);
  const bound = fc.option(fc.record({ value, inclusive: fc.boolean() }), { nil: undefined, freq: 3 });
  return fc.record({
    ...base,
    kind: fc.constant('range'),
    lower: bound,
    upper: bound,
    isDate: fc.constant(candidates === DATES),
  });
});
const { condition: anyCondition } = fc.letrec((tie) => ({
  condition: fc.oneof(
    { maxDepth: 3 },
    fc.oneof(
      ...comparisons,
      fc.record({ kind: fc.constant('missing'), column: fc.constantFrom(...VALUES_BY_COLUMN.keys()) }),
    ),
    fc.record({ kind: fc.constant('not'), condition: tie('condition') }),
    {
      weight: 2,
      arbitrary: fc.record({
        kind: fc.constantFrom('and', 'or'),
        conditions: fc.array(tie('condition'), { maxLength: 4 }),
      }),
    },
  ),
}));
const conditions = await fc.sample(anyCondition, { seed: 5, numRuns: 1500, unbiased: true });

function isSatisfied(condition, row) {
  if (condition.kind === 'not') return !isSatisfied(condition.condition, row);
  if (condition.conditions)
    return condition.conditions[condition.kind === 'and' ? 'every' : 'some']((child) => isSatisfied(child, row));
  const cell = cells.get(condition.column)[row];
  if (condition.kind === 'missing' || cell === null) return cell === null && (condition.orMissing ?? true);
  if (condition.kind === 'set') return condition.values.includes(cell) !== condition.negated;
  const { lower, upper } = condition;
  return (
    (!lower || (lower.inclusive ? cell >= lower.value : cell > lower.value)) &&
    (!upper || (upper.inclusive ? cell <= upper.value : cell < upper.value))
  );
}
const selectByBruteForce = (condition) =>
  Array.from({ length: 200 }, (_, row) => row).filter((row) => isSatisfied(condition, row));
const select = (condition, source = table) => [...selectRows(source, condition)];

test('scans, indexes and simplified conditions select the same rows as a row-by-row evaluation', () => {
  for (const condition of conditions) {
    const rows = selectByBruteForce(condition);
    expect(select(condition)).toEqual(rows);
    expect(select(condition, createTable())).toEqual(rows);
    expect(select(simplifyCondition(condition))).toEqual(rows);
    expect(select(readCondition(JSON.parse(JSON.stringify(condition)), table))).toEqual(rows);
  }
});

test('an index selects the same rows as a direct comparison for any threshold on a high-cardinality column', () => {
  const values = Array.from({ length: 5003 }, (_, row) => (row % 11 ? Math.max(0, Math.sin(row * row)) : Number.NaN));
  const indexedTable = tableFromColumns([numericColumn('x', values)]);
  indexTable(indexedTable);
  for (const value of [-1, 2, ...values.slice(0, 300).filter((cell) => cell >= 0)]) {
    const above = { kind: 'range', column: 'x', lower: { value, inclusive: false }, orMissing: false };
    expect(select(above, indexedTable).join()).toBe([...values.keys()].filter((row) => values[row] > value).join());
  }
});

test('any condition prints to a query that parses to a condition with the same rows', () => {
  for (const condition of conditions) {
    const parsed = parseQuery(table, printQuery(condition));
    expect(select(parsed.condition), printQuery(condition)).toEqual(selectByBruteForce(condition));
    expect(select(parseQuery(table, parsed.query).condition), parsed.query).toEqual(selectByBruteForce(condition));
  }
});

test('DuckDB selects the same rows and never evaluates a condition to NULL', async () => {
  const database = await (await DuckDBInstance.create()).connect();
  const types = { number: 'DOUBLE', date: 'TIMESTAMP', category: 'VARCHAR' };
  await database.run(
    `CREATE TABLE t (id INT, ${table.columns.map(({ name, type }) => `${renderIdentifierSql(name, 'duckdb')} ${types[type]}`)})`,
  );
  for (let row = 0; row < table.rowCount; row++) {
    const texts = table.columns.map((column) => getCell(column, row)?.toString() ?? null);
    await database.run('INSERT INTO t VALUES (?, ?, ?, ?, ?, ?, ?)', [row, ...texts]);
  }
  for (const condition of conditions.slice(0, 400)) {
    const where = printSql(condition, 'duckdb');
    const matches = (await database.runAndReadAll(`SELECT ${where} FROM t ORDER BY id`)).getRows().flat();
    expect(matches, where).toEqual(matches.map((_, row) => isSatisfied(condition, row)));
  }
});

test('simplifyCondition merges comparisons into one range or set per column', () => {
  const { condition } = parseQuery(table, 'x > 0, "is" != "a", (x <= 35 or x is missing), x > 1, "is" in ("a", "b")');
  expect(printQuery(simplifyCondition(condition))).toBe('1 < x <= 35 and "is" = "b"');
  expect(describeCondition(simplifyCondition(condition))).toBe('x is over 1 and at most 35 and is is b');
});

test('readCondition validates structure, depth and column types', () => {
  let deep = { kind: 'missing', column: 'x' };
  for (let level = 0; level < 100_000; level++) deep = { kind: 'not', condition: deep };
  expect(() => readCondition(deep)).toThrow(/at most 128 levels/);
  expect(() => readCondition({ kind: 'and', conditions: [{ kind: 'set', column: 'is' }] })).toThrow(
    /conditions\.0\.values/,
  );
  expect(() => readCondition({ kind: 'range', column: 'is' }, table)).toThrow(/type category/);
  expect(() => readCondition({ kind: 'missing', column: 'y' }, table)).toThrow(/no column "y"/);
});

test('renders SQL literals that each engine parses exactly', () => {
  const forSqlite = [14.5, -0.05, 634.664828, 2 ** -70].map((value) => renderDoubleSql(value, 'sqlite'));
  expect(forSqlite).toEqual(['14.5e0', '(-5 / 1e2)', '(634664828 / 1e6)', `(CAST(1 AS REAL) / ${2n ** 62n} / 256)`]);
  expect(renderTextSql("a\\'", 'postgresql')).toBe("E'a\\\\'''");
  expect(() => renderTextSql('a\0', 'duckdb')).toThrow(/NUL/);
});

test('an index of a low-cardinality or empty column handles bounds at, between and beyond its values', () => {
  for (const candidates of [[Number.NaN], [3], [-0, 0, 1, 5, Number.NaN]]) {
    const values = Array.from({ length: 100 }, (_, row) => candidates[row % candidates.length]);
    const indexedTable = tableFromColumns([numericColumn('x', values)]);
    indexTable(indexedTable);
    for (const value of [-1, 0, 0.5, 1, 3, 4, 5, 6]) {
      const upTo = { kind: 'range', column: 'x', upper: { value, inclusive: true }, orMissing: false };
      expect(select(upTo, indexedTable)).toEqual([...values.keys()].filter((row) => values[row] <= value));
    }
  }
});
