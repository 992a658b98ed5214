import { mkdirSync, writeFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { DuckDBInstance } from '@duckdb/node-api';
import { readTable } from '@leafwise/table-io';
import { describe, expect, it } from 'vitest';
import { createTempDirectory, runCli } from '../../../../../testing/cli.ts';
import { getCellsByColumn } from '../../../../../testing/read-text.ts';
import { loadCells } from '../../../testing/load-cells.ts';
import { toSurveyOptions, withWarehouseTable } from '../../index.ts';
import { openCsv } from './csv.ts';

const getPath = createTempDirectory();
const connection = await (await DuckDBInstance.create(':memory:')).connect();
const writeCsv = (name: string, text: string) => getPath(name, `${text.replaceAll(' / ', '\n')}\n`);
const load = (path: string, options = {}) => loadCells({ url: `duckdb:${path}` }, options);
const repeatRows = (count: number, createRow: (row: number) => string) =>
  Array.from({ length: count }, (_, row) => `${createRow(row)}\n`).join('');
const REFUSAL = { code: 'BAD_FILE', message: expect.stringContaining('without duckdb:') };

async function expectSameAsReader(path: string, options = {}) {
  const { table } = await readTable(path, options);
  const { cells, types } = await load(path, options);
  expect(cells).toEqual(getCellsByColumn(table));
  expect(Object.values(types)).toEqual(table.columns.map(({ type }) => type));
}

describe('Parquet', () => {
  it('unites the columns and types of a glob', async () => {
    await connection.run(`COPY (SELECT 1 AS price) TO '${getPath('mixed-1.parquet')}';
      COPY (SELECT 'new' AS plan, 0.01::DOUBLE AS price) TO '${getPath('mixed-2.parquet')}'`);
    expect((await load(getPath('mixed-*.parquet'))).cells).toEqual({ price: [1, 0.01], plan: [null, 'new'] });
  });

  it('gives the same result in every time zone', async () => {
    const path = getPath('zoned.parquet');
    await connection.run(`COPY (SELECT TIMESTAMPTZ '2024-03-01 23:30:00+00' AS seen, 1 AS x) TO '${path}'`);
    const csv = writeCsv('zoned.csv', 'seen,x / 2024-03-01 23:30:00,1 / 2024-03-02 01:30:00+02:00,2');
    const describeIn = (TZ: string, ...args: string[]) => runCli(['describe', ...args, '--json'], '', { TZ }).stdout;
    expect(describeIn('Asia/Tokyo', `duckdb:${path}`, '--categorical', 'seen')).toContain('2024-03-01 23:30:00+00');
    const instant = Date.UTC(2024, 2, 1, 23, 30);
    expect(JSON.parse(describeIn('Asia/Tokyo', `duckdb:${csv}`)).columns[0]).toMatchObject({
      min: instant,
      max: instant,
    });
  });

  it('fails, and does not end early, if a file is damaged while its rows are streamed', async () => {
    for (const name of ['long-1', 'long-2'])
      await connection.run(`COPY (SELECT random() AS x FROM range(700000)) TO '${getPath(`${name}.parquet`)}'`);
    const location = { url: `duckdb:${getPath('long-*.parquet')}` };
    const reading = withWarehouseTable(location, {}, async (source) => {
      writeFileSync(getPath('long-2.parquet'), Buffer.alloc(4_000_000, 255).fill('PAR1', 0, 4), { flag: 'r+' });
      return (await Array.fromAsync(source.streamRows())).length;
    });
    await expect(reading).rejects.toMatchObject({ code: 'SOURCE_FAILED' });
  });
});

describe('a CSV', () => {
  it.each([
    ['two-digit years', 'day,x / 01/02/24,1 / 03/04/24,2 / 12/25/24,3'],
    ['day-first dates', 'day,x / 01.02.2024,1 / 25.12.2024 10:30,2 / ,3'],
    ['offsets', 'at,x / 2024-01-01T10:00:00+02:00,1 / 2024-01-01T10:00:00Z,2 / 2024-01-01 10:00:00.25,3'],
    ['missing markers', 'x,plan / 1,a / NA,N/A / 3,b /  ,null / ?,a / inf,b'],
    ['money and percentages', 'price,rate / "$1,200.50",5% / $3,12.5% / ($4.00),100%'],
    ['decimal commas', 'x;y / 1,5;a / 1.234,5;b / 3;a'],
    ['spellings and booleans', 'plan,left / Basic,yes / basic,Y /  Basic ,no / Basic,FALSE / Premium,no'],
    ['codes and long ids', 'zip,id / 01234,9100000000000000001 / 98765,9100000000000000002 / 00501,3'],
    ['no header', '1,2.5 / 2,3.5 / 3,4.5'],
    ['repeated and blank names', 'x,x, / 1,2,a / 3,4,b'],
    ['quotes and line breaks', 'note,x\r / "a ""b"",\nc",1\r / it\'s,2\r'],
    ['a byte-order mark and tabs', '\uFEFFx\ty / 1\ta / 2\tb'],
    ['a late quoted field', `x,city\n${repeatRows(70_000, (row) => `${row},Paris`)}7,"Washington, DC"`],
    ['a late stray value', `x,y\n${repeatRows(30_000, (row) => `${row / 7},a`)}oops,b`],
  ])('with %s has the cells of the reader', (name, text) => expectSameAsReader(writeCsv(`${name}.csv`, text)));

  it('asks for the order of ambiguous dates, unless they are ignored, and reports what the reader inferred', async () => {
    const url = `duckdb:${writeCsv('years.csv', 'day,x / 01/02/24,1 / 01/03/24,-999 / 01/04/24,oops / 01/05/24,2')}`;
    await expect(loadCells({ url })).rejects.toMatchObject({
      code: 'AMBIGUOUS_FILE',
      details: { option: 'dateOrder' },
    });
    expect(Object.keys((await loadCells({ url }, { ignore: ['day'] })).cells)).toEqual(['x']);
    const options = toSurveyOptions({ dateOrder: 'dmy', missing: ['-999'], numeric: ['x'] }, url);
    const survey = await withWarehouseTable({ url }, options, async (source) => source.survey);
    expect((await loadCells({ url }, { survey })).cells).toEqual({
      day: ['2024-02-01', '2024-03-01', '2024-04-01', '2024-05-01'],
      x: [1, null, null, 2],
    });
    expect(survey.notices).toContainEqual(expect.stringContaining('"oops"'));
  });

  it('applies the type options, also through a stored survey', async () => {
    const path = writeCsv('typed.csv', 'size,x / 1.50,1 / 2.0,low / 2.0,high / 1.50,mid');
    const options = { categorical: ['size'], numeric: ['x'] };
    await expectSameAsReader(path, options);
    const survey = await withWarehouseTable({ url: `duckdb:${path}` }, options, async (source) => source.survey);
    expect((await load(path, { survey })).cells).toEqual({
      size: ['1.50', '2.0', '2.0', '1.50'],
      x: [1, null, null, null],
    });
  });

  it.each([
    ['a row of totals', 'town,visits / p,10 / q,20 / r,35 / Total,65'],
    ['a title', 'Visits by town,, /  / town,visits,x / p,10,1 / q,20,2'],
    ['a sep= line', 'sep=; / a;b / 1;2 / 3;4'],
  ])('with %s is refused', async (name, text) => {
    await expect(load(writeCsv(`${name}.csv`, text))).rejects.toMatchObject(REFUSAL);
  });

  it('is read again after it changes', async () => {
    await load(writeCsv('changed.csv', 'x,y / $1,a / $2,b'));
    expect((await load(writeCsv('changed.csv', 'x,y / $3,a / $4,b'))).cells.x).toEqual([3, 4]);
  });

  it('has the partition columns of a glob, and one meaning for all its files', async () => {
    for (const year of [2023, 2024]) mkdirSync(getPath(`lake/year=${year}`), { recursive: true });
    getPath('lake/year=2023/0.csv.gz', gzipSync('day,plan\n01/02/2023,Basic\n03/04/2023,Basic'));
    const path = getPath('lake/year=2024/0.csv.gz', gzipSync('day,plan\r\n25/12/2024,basic\r\n'));
    expect((await load(getPath('lake/*/*.csv.gz'))).cells).toEqual({
      day: ['2023-02-01', '2023-04-03', '2024-12-25'],
      plan: ['Basic', 'Basic', 'Basic'],
      year: [2023, 2023, 2024],
    });
    await expectSameAsReader(path);
  });

  it('is refused if the files of a glob have different headers', async () => {
    writeCsv('swapped-1.csv', 'a,b / x,y / x,z');
    writeCsv('swapped-2.csv', 'b,a / y,x');
    await expect(load(getPath('swapped-*.csv'))).rejects.toThrow(/different headers/);
  });
});

describe('a CSV of several parts', () => {
  const ROW_COUNT = 120_000;
  async function queryParts(name: string, createRow: (row: number) => string, sql: string, ignore = []) {
    const path = getPath(
      name,
      `x,value,note\n${repeatRows(ROW_COUNT, (row) => `${row},${createRow(row)},"two\nlines, quoted"`)}`,
    );
    const partConnection = await (await DuckDBInstance.create(':memory:')).connect();
    await openCsv(partConnection, path, { categorical: [], numeric: [], date: [], ignore }, undefined, 2 ** 20);
    return (await partConnection.runAndReadAll(`SELECT ${sql} FROM csv`)).getRows()[0].map(Number);
  }

  it('applies what the reader finds in any part', async () => {
    const createRow = (row: number) => (row === ROW_COUNT - 1 ? 'NA' : '2');
    expect(await queryParts('parts.csv', createRow, 'count(*), sum(value)')).toEqual([ROW_COUNT, 2 * (ROW_COUNT - 1)]);
  });

  it.each([
    ['type', (row) => (row < 60_000 ? '1' : 'word')],
    ['date order', (row) => (row < 10_000 ? '02/25/2024' : row < 100_000 ? '01/02/2024' : '25/02/2024')],
    ['spelling', (row) => (row < 10_000 ? 'Basic' : row < 100_000 ? 'Premium' : 'basic')],
    ['notation', (row) => `$${row}`],
  ])('is refused for the %s of a column, unless that is ignored', async (name, createRow) => {
    await expect(queryParts(`${name}.csv`, createRow, '1')).rejects.toMatchObject(REFUSAL);
    expect(await queryParts(`${name}.csv`, createRow, 'count(*)', ['value'])).toEqual([ROW_COUNT]);
  });
});
