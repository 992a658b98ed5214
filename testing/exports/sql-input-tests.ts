import {
  categoryColumn,
  type Model,
  numericColumn,
  parseQuery,
  printSql,
  type SqlDialect,
  tableFromColumns,
  train,
} from '@leafwise/tree-core';
import { selectRows } from '@leafwise/tree-core/internal';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { expectSamePredictions, getCells } from './cases.ts';
import { type Engine, runSql, storeTable } from './engines.ts';
import {
  createNotationCases,
  createSerialDateCase,
  NEW_TABLE,
  TREE_OPTIONS,
  trainOnMessyTable,
} from './messy-table.ts';

const COLUMN_TYPES: Readonly<Record<SqlDialect, Record<string, string>>> = {
  postgresql: { plan: 'citext', active: 'boolean', code: 'integer', seen: 'timestamptz', day: 'date' },
  duckdb: { plan: 'varchar', active: 'boolean', code: 'double', seen: 'timestamptz', day: 'date' },
  trino: { plan: 'char(12)', active: 'boolean', code: 'double', seen: 'timestamp(3) with time zone', day: 'date' },
  sqlite: { plan: 'text COLLATE NOCASE', active: 'boolean', code: 'integer', seen: 'text', day: 'text' },
};

/** `NEW_TABLE` as text that casts to `COLUMN_TYPES`. A missing amount is NULL, NaN, infinity or the sentinel. */
function createTypedTable(dialect: SqlDialect) {
  const nonFinite = dialect === 'sqlite' ? ['9e999', '-9e999'] : ['NaN', 'Infinity'];
  const formats = {
    active: (cell) => String(Number(cell === 'yes')),
    code: (cell) => String(Number(cell)),
    seen: (cell) => `${new Date(cell + 2 * 3_600_000).toISOString().slice(0, 19).replace('T', ' ')}+02:00`,
    day: (cell) => new Date(cell).toISOString().slice(0, 10),
  };
  const columns = NEW_TABLE.values.columns.map(({ name }) => {
    const cells = getCells(NEW_TABLE.values, name).map((cell, row) => {
      if (cell === null) return name === 'amount' ? [null, '-999', ...nonFinite][row % 4] : null;
      return (formats[name] ?? String)(cell);
    });
    return categoryColumn(name, cells);
  });
  return tableFromColumns(columns);
}

/** Tests that the SQL of one engine reads raw text and typed columns as `predict` does, in a session that is not in UTC. */
export function defineSqlInputTests(dialect: SqlDialect, getEngine: () => Engine): void {
  const types = new Map(
    Object.entries({ ...COLUMN_TYPES[dialect], amount: 'double precision', rate: 'decimal(4, 3)' }),
  );
  const setTimeZone = (zone: string) => dialect !== 'sqlite' && getEngine().query(`SET TIME ZONE '${zone}'`);
  let tree: Model;

  beforeAll(async () => {
    tree = await trainOnMessyTable(TREE_OPTIONS);
    if (dialect === 'postgresql') await getEngine().query('CREATE EXTENSION citext');
    await storeTable(getEngine(), dialect, 'raw', NEW_TABLE.raw);
    await storeTable(getEngine(), dialect, 'typed', createTypedTable(dialect), types);
    await setTimeZone('America/New_York');
  });
  afterAll(() => setTimeZone('UTC'));

  if (dialect !== 'sqlite') {
    it('runs in a session that is not in UTC', async () => {
      const { rows } = await getEngine().query(
        `SELECT ${dialect === 'trino' ? 'current_timezone()' : "current_setting('TimeZone')"}`,
      );
      expect(rows).toEqual([['America/New_York']]);
    });
  }

  it.each(['raw', 'typed'])('scores the %s table as its values', async (table) => {
    for (const model of [tree, await trainOnMessyTable({ algorithm: 'naive-bayes' })])
      expectSamePredictions({ model, rows: NEW_TABLE.values }, await runSql(getEngine(), dialect, model, table));
  });

  it('reads invalid text as missing, without an error', async () => {
    const amounts = ['ten', '1,2,3', '1e999', '--5', '5 kg', '.', '()', '1.2.3'];
    const days = [
      '2/30/2024',
      '13/13/2024',
      '2024-01-01 25:00',
      '0000-00-00',
      'soon',
      '1/2/2024 x',
      '12',
      '2024-01-01 1:xx',
    ];
    const model = await trainOnMessyTable({
      algorithm: 'naive-bayes',
      ignore: ['plan', 'active', 'code', 'rate', 'seen'],
    });
    await storeTable(
      getEngine(),
      dialect,
      'invalid',
      tableFromColumns([categoryColumn('amount', amounts), categoryColumn('day', days)]),
    );
    const missing = amounts.map(() => null);
    const rows = tableFromColumns([numericColumn('amount', missing), numericColumn('day', missing, 'date')]);
    expectSamePredictions({ model, rows }, await runSql(getEngine(), dialect, model, 'invalid'));
  });

  it('reads serial dates', async () => {
    const { model, raw, values } = await createSerialDateCase();
    await storeTable(getEngine(), dialect, 'serial', raw);
    expectSamePredictions({ model, rows: values }, await runSql(getEngine(), dialect, model, 'serial'));
  });

  it('reads magnitudes, bounds, times, months and two-digit years', async () => {
    for (const [index, { model, raw, values }] of (await createNotationCases()).entries()) {
      await storeTable(getEngine(), dialect, `notation${index}`, raw);
      expectSamePredictions({ model, rows: values }, await runSql(getEngine(), dialect, model, `notation${index}`));
    }
  });

  it('selects rows of a time column with a WHERE clause', async () => {
    const rows = tableFromColumns([categoryColumn('start', ['06:03:00', '18:30:00', null])]);
    await storeTable(getEngine(), dialect, 'times', rows, new Map([['start', dialect === 'sqlite' ? 'text' : 'time']]));
    const condition = {
      kind: 'range',
      column: 'start',
      lower: { value: 21_780, inclusive: false },
      notation: 'h:mm',
      orMissing: false,
    } as const;
    const result = await getEngine().query(`SELECT id FROM times WHERE ${printSql(condition, dialect)}`);
    expect(result.rows.map(([id]) => Number(id))).toEqual([1]);
  });

  it('distinguishes codes that differ in case, whatever the collation', async () => {
    const rows = tableFromColumns([
      categoryColumn('plan', ['aa', 'AA', 'Aa', 'aA']),
      categoryColumn('y', ['a', 'b', 'c', 'd']),
    ]);
    const model = train(rows, { target: 'y', algorithm: 'id3' });
    await storeTable(getEngine(), dialect, 'codes', rows, types);
    expect((await runSql(getEngine(), dialect, model, 'codes')).map(({ prediction }) => prediction)).toEqual([
      'a',
      'b',
      'c',
      'd',
    ]);
  });

  it.each(['seen', 'day'])('selects the same rows of "%s" with a WHERE clause', async (column) => {
    const { values } = NEW_TABLE;
    const day = new Date(getCells(values, column).find((cell) => cell !== null)).toISOString().slice(0, 10);
    for (const test of ['<', '<=', '>', '>='].flatMap((operator) => [
      `${operator} ${day}`,
      `${operator} ${day}T02:00`,
    ])) {
      const { condition } = parseQuery(values, `${column} ${test}`);
      const { rows } = await getEngine().query(
        `SELECT id FROM typed WHERE ${printSql(condition, dialect)} ORDER BY id`,
      );
      expect(
        rows.map(([id]) => Number(id)),
        test,
      ).toEqual([...selectRows(values, condition)]);
    }
  });
}
