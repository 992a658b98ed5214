import { readFileSync } from 'node:fs';
import { DuckDBInstance } from '@duckdb/node-api';
import { categoryColumn, numericColumn, tableFromColumns } from '@leafwise/tree-core';
import { csvParseRows } from 'd3-dsv';
import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { createTempDirectory } from '../../../../testing/cli.ts';
import { getCellsByColumn } from '../../../../testing/read-text.ts';
import { readTable } from '../read-table.ts';
import { serializeTable, writeTable } from './write-table.ts';

const scratch = createTempDirectory();

it('escapes formulas but not negative numbers', async () => {
  const texts = ['=1+1', '+cmd', '-2+3', '@SUM(A1)', ' =x', '\t=x', '-5', '-1.5e3', '-', 'a;=b', null];
  await writeTable(scratch('safe.csv'), tableFromColumns([categoryColumn('=name', texts)]));
  expect(readFileSync(scratch('safe.csv'), 'utf8').split('\n')).toEqual([
    ...["'=name", "'=1+1", "'+cmd", "'-2+3", "'@SUM(A1)", "' =x", `"'\t'=x"`],
    ...['-5', '-1.5e3', '-', `"a;'=b"`, '""', ''],
  ]);
});

it('writes numbers as JavaScript prints them', async () => {
  const short = fc.tuple(fc.maxSafeInteger(), fc.nat(16)).map(([significand, power]) => significand / 10 ** power);
  const small = fc.tuple(fc.integer(), fc.nat(8)).map(([significand, power]) => significand / 10 ** power);
  const any = fc.oneof(short, small, fc.double({ noNaN: true, noDefaultInfinity: true }));
  const values = await fc.sample(any, { seed: 1, numRuns: 30_000 });
  await writeTable(scratch('numbers.csv'), tableFromColumns([numericColumn('x', values)]));
  expect(csvParseRows(readFileSync(scratch('numbers.csv'), 'utf8')).flat()).toEqual(['x', ...values.map(String)]);
});

it.each(['jsonl', 'parquet'])('%s round-trips every cell', async (extension) => {
  const repeat = (cells) => Array.from({ length: 100_003 }, (_, row) => cells[row % cells.length]);
  const table = tableFromColumns([
    numericColumn('x', repeat([0.1 + 0.2, null, -1.234, 1e300])),
    numericColumn('whole', repeat([0.1 + 0.2, -7, 1e300])),
    numericColumn('day', repeat([0, null, 1709281201000]), 'date'),
    categoryColumn('__proto__', repeat(['=1', 'a"\né', null, '007'])),
  ]);
  await writeTable(scratch(`table.${extension}`), table);
  expect(JSON.stringify(getCellsByColumn((await readTable(scratch(`table.${extension}`))).table))).toBe(
    JSON.stringify(getCellsByColumn(table)),
  );
});

it('DuckDB reads the same cells from Parquet, with free text and full columns of numbers', async () => {
  const texts = Array.from({ length: 500 }, (_, row) => (row % 9 ? `é${row}` : null));
  const table = tableFromColumns([
    { ...categoryColumn('text', texts), type: 'text' },
    numericColumn(
      'x',
      texts.map((_, row) => Math.sin(row)),
    ),
    numericColumn(
      'time',
      texts.map((_, row) => (row - 250) * 1e9),
      'date',
    ),
  ]);
  await writeTable(scratch('duck.parquet'), table);
  const connection = await (await DuckDBInstance.create()).connect();
  const read = await connection.runAndReadAll(
    `SELECT text, x, epoch_ms(time)::DOUBLE FROM '${scratch('duck.parquet')}'`,
  );
  connection.closeSync();
  expect(read.getRows()).toEqual(texts.map((text, row) => [text, Math.sin(row), (row - 250) * 1e9]));
});

it.each(['csv', 'jsonl', 'parquet'] as const)('writes batches of rows as one %s file', async (format) => {
  async function* batches() {
    for (const values of [[1, 2], [], [3]]) yield { rowCount: values.length, columns: [numericColumn('x', values)] };
  }
  const { table } = await readTable({ stream: serializeTable(batches(), format), filename: `rows.${format}` });
  expect(table.columns).toMatchObject([{ name: 'x', values: Float64Array.of(1, 2, 3) }]);
});
