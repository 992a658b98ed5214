import { readFileSync } from 'node:fs';
import { Readable } from 'node:stream';
import { gzipSync, zstdCompressSync } from 'node:zlib';
import { describe, expect, it } from 'vitest';
import { getCellsByColumn, readText } from '../../../testing/read-text.ts';
import { getSharedPath, hasShared, readSharedTable, sharedDatasets } from '../../../testing/shared-data.ts';
import { readTable } from './read-table.ts';

const EXPECTED_CELLS = { name: ['Ann', 'Bo, Jr', 'Cy'], mass: [2.5, 1200, -3] };
const ROWS = 'Ann,2.5 / "Bo, Jr",1200 / Cy,-3';

describe('equivalent encodings of one table', () => {
  it.each([
    ['a byte-order mark and CRLF', '\ufeffname,mass\r\nAnn,2.5\r\n"Bo, Jr",1200\r\nCy,-3\r\n'],
    ['mixed line ends', 'name,mass\rAnn,2.5\r\n"Bo, Jr",1200\nCy,-3'],
    ['semicolons and decimal commas', 'name;mass / Ann;2,5 / Bo, Jr;1.200 / Cy;-3'],
    ['tabs', 'name\tmass / Ann\t2.5 / Bo, Jr\t1200 / Cy\t-3'],
    ['a separator hint', 'sep=| / name|mass / Ann|2.5 / Bo, Jr|1200 / Cy|-3'],
    ['padding spaces', 'name , mass /  Ann , 2.5 /  "Bo, Jr", 1200 / Cy, -3 '],
    ['a space after each separator', 'name; mass / Ann; 2.5 / Bo, Jr;1200 / Cy;  -3'],
    ['a title', `Masses /  / name,mass / ${ROWS}`],
    ['a padded title', `Masses, / , / name,mass / ${ROWS}`],
    ['export details', `Exported,today / By,Dee /  / name,mass / ${ROWS}`],
    ['a row of units', `name,mass / ,kg / ${ROWS}`],
    ['a row of dashes', `name,mass / ,- / ${ROWS}`],
    ['a totals row', `name,mass / ${ROWS} / Total,1199.5`],
    ['empty rows', 'name,mass /  / Ann,2.5 /    / "Bo, Jr",1200 / Cy,-3 /  / '],
    ['bare separators among quoted rows', `name,mass / ${ROWS} / , / ,`],
    ['empty columns', 'name,mass,, / Ann,2.5,, / "Bo, Jr",1200 / Cy,-3,,,'],
    ['money', 'name,mass / Ann,$2.50 / "Bo, Jr","$1,200.00" / Cy,($3.00)'],
    ['JSON', '[{"name":"Ann","mass":2.5},{"mass":1200,"name":"Bo, Jr"},{"name":"Cy","mass":"-3"}]'],
    ['wrapped JSON', '{"total":3,"rows":[["name","mass"],["Ann",2.5],["Bo, Jr",1200],["Cy",-3]]}'],
    ['JSON by column', '{"name":{"0":"Ann","1":"Bo, Jr","2":"Cy"},"mass":{"0":2.5,"1":1200,"2":-3}}'],
    ['JSON Lines', '{"name":"Ann","mass":2.5} / {"name":"Bo, Jr","mass":1200} /  / {"name":"Cy","mass":-3}'],
    [
      'ARFF',
      "% note / @RELATION r / @attribute 'name' {Cy,Ann,'Bo, Jr'} / @attribute mass REAL / @data / Ann, 2.5 / 'Bo, Jr',1200 % x / {1 -3}",
    ],
  ])('%s', async (_, text) => {
    expect((await readText(text)).cells).toEqual(EXPECTED_CELLS);
  });

  it('gzip, streamed one byte at a time', async () => {
    const bytes = Buffer.from('a,b\r\né,"x\r\n😀"\r\n'.padEnd(5000, '\r\n').concat('é,😀\r\n'));
    for (const input of [bytes, gzipSync(bytes)]) {
      const { table } = await readTable({ stream: Readable.from(Array.from(input, (byte) => Buffer.of(byte))) });
      expect(getCellsByColumn(table)).toEqual({ a: ['é', 'é'], b: ['x\n😀', '😀'] });
    }
  });

  it('an explicit encoding', async () => {
    expect((await readText(Buffer.from('a\né', 'latin1'), { encoding: 'windows-1252' })).cells.a).toEqual(['é']);
    expect((await readText(Buffer.from('\ufeffa\né', 'utf16le'), { encoding: 'utf-16le' })).cells.a).toEqual(['é']);
  });
});

describe('headers', () => {
  it('generates unique names for unnamed and duplicate columns', async () => {
    const { cells } = await readText(',a,a,a_2,__proto__ / 1,2,3,4,5');
    expect(Object.keys(cells)).toEqual(['unnamed_1', 'a', 'a_3', 'a_2', '__proto__']);
  });

  it('keeps the first row of a file with no header', async () => {
    const { cells, noticeText } = await readText('5.1,a / 4.9,b / 4.7,a');
    expect(cells.column_1).toEqual([5.1, 4.9, 4.7]);
    expect(noticeText).toContain('`headerRow: 1`');
  });

  it('accepts years as names, and honours `headerRow`', async () => {
    expect((await readText('town,2023,2024 / a,1,2 / b,3,4')).cells[2024]).toEqual([2, 4]);
    expect((await readText('a,b / c,d / e,f', { headerRow: 2 })).cells).toEqual({ c: ['e'], d: ['f'] });
  });

  it('distinguishes export metadata and numeric names from data rows', async () => {
    expect((await readText('Rows,2, / k,x,y / a,1,b / c,2,d')).cells.x).toEqual([1, 2]);
    expect((await readText('400.5,kind / 1,a / 2,b / 3,a / 4,b')).cells['400.5']).toEqual([1, 2, 3, 4]);
  });

  it('keeps first and last rows that are data', async () => {
    expect((await readText('k,x / a,? / b,1 / c,2 / Total,9')).cells.x).toEqual([null, 1, 2, 9]);
    expect((await readText('k,x / a,1 / b,2 / Total,3', { keepTotals: true })).table.rowCount).toBe(3);
  });
});

describe('invalid files are rejected with the line or the cause', () => {
  it.each([
    ['a,b,c / 1,2,3 / 6,7,8 / 4,5', 'BAD_FILE', /Line 4 has 2 fields, but the header has 3/],
    ['a,b,c / 1,2,3 / 6,7,8 / 4,5 / ', 'BAD_FILE', /Line 4 has 2 fields/],
    ['a,b,c / 1,2,3 / 6,7 / 4', 'BAD_FILE', /Line 4 has 1 field/],
    ['a,b,c / 1,x,3 / 4,two / lines,5 / 6,y,8', 'BAD_FILE', /Line 4 has 2 fields/],
    ['a,b / 1,x / 2,Smith, John / 3,y', 'BAD_FILE', /Line 3 has 3 fields/],
    ['a,b / 1,x / 3,y / 2,Smith, John', 'BAD_FILE', /Line 4 has 3 fields/],
    ['a, b / 1, x / 3, y / 2, Smith, John', 'BAD_FILE', /Line 4 has 3 fields/],
    ['id,price / 1,2,5 / 2,3,7', 'BAD_FILE', /Line 2 has 3 fields/],
    ['{"x":{"a":1,"b":2},"y":{"a":3,"b":4}}', 'AMBIGUOUS_FILE', /`jsonKeys: columns`/],
    [Buffer.from(`a\n${'b\r\n'.repeat(50_000)}é\nc`, 'latin1'), 'BAD_FILE', /not UTF-8 text at line 50002\./],
    [zstdCompressSync('a\n1\n2\n'.repeat(99)).subarray(0, -3), 'BAD_FILE', /zstd file is truncated/],
    ['a,b,c / 1,2,3 / 4,"x" / 6,7,8', 'BAD_FILE', /Line 3 has 2 fields/],
    ['a,b / "x\ny",2 / 4,5,6 / 7', 'BAD_FILE', /Line 4 has 3 fields/],
    ['a,b / 1,2 / 3,"cut', 'BAD_FILE', /quote in line 3/],
    ['a,b / 1,2 / 3,"x"y / 4,"z"', 'BAD_FILE', /quote in line 3/],
    ['x / 1,5 / 2,5', 'BAD_FILE', /Line 2 has 2 fields/],
    ['', 'EMPTY_TABLE', /empty/],
    ['a,b', 'EMPTY_TABLE', /no rows/],
    ['[ / {"a":1}, / {"a":', 'BAD_FILE', /near line 3/],
    ['[ / {"a":1}, / {"a":2}, / ]', 'BAD_FILE', /near line 4/],
    ['{"a":1} / {"a":2} / {"a"', 'BAD_FILE', /near line 3/],
    ['@relation r / @attribute a real / @data / 1,2', 'BAD_FILE', /Line 4/],
    ['%PDF-1.7', 'BAD_FILE', /PDF/],
    [Buffer.from('a\né', 'latin1'), 'BAD_FILE', /`encoding: windows-1252`/],
    [Buffer.alloc(100), 'BAD_FILE', /binary/],
    [gzipSync('a\n1\n2\n').subarray(0, -6), 'BAD_FILE', /gzip file is truncated/],
    [readFileSync(new URL('fixtures/orders.xlsx', import.meta.url)).subarray(0, 3000), 'BAD_FILE', /truncated/],
    [readFileSync(new URL('fixtures/types.parquet', import.meta.url)).subarray(0, -9), 'BAD_FILE', /truncated/],
  ])('case %#', async (content, code, message) => {
    await expect(readText(content)).rejects.toMatchObject({ code, message: expect.stringMatching(message) });
  });

  it('a stream that fails or ends early', async () => {
    async function* failingStream() {
      yield Buffer.from('a\n1\n');
      throw new Error('reset');
    }
    await expect(readTable({ stream: failingStream() })).rejects.toThrow(/stream failed/);
    await expect(readTable({ stream: Readable.from([Buffer.from('a\n1\n')]), size: 9 })).rejects.toThrow(/4 of 9/);
  });

  it.each(['bytes', 'rows', 'columns', 'cells', 'cellCharacters', 'distinctTexts'])(
    'exceeding the limit on %s',
    async (limit) => {
      const result = readText(gzipSync('a,b,c\n1,2,long\n1,2,x\n1,2,y\n'), { limits: { [limit]: 2 } });
      await expect(result).rejects.toMatchObject({ code: 'LIMIT_EXCEEDED', details: { limit } });
    },
  );

  it('a path, a column or an encoding that does not exist', async () => {
    await expect(readTable('no-such.csv')).rejects.toMatchObject({ code: 'NOT_FOUND' });
    await expect(readText('a / 1', { ignore: ['b'] })).rejects.toMatchObject({ code: 'UNKNOWN_COLUMN' });
    await expect(readText('a / 1', { encoding: 'x' })).rejects.toMatchObject({ code: 'BAD_OPTION' });
  });
});

it('reports progress, and cancels while the stream is idle', async () => {
  const stream = new Readable({ read() {} });
  stream.push('a\n1\n');
  const controller = new AbortController();
  const byteCounts: number[] = [];
  const onProgress = ({ bytesRead }) => byteCounts.push(bytesRead) && setTimeout(() => controller.abort());
  await expect(readTable({ stream }, { signal: controller.signal, onProgress })).rejects.toMatchObject({
    code: 'CANCELLED',
  });
  expect(byteCounts).toEqual([4]);
});

describe('typed formats', () => {
  const readFixture = (name: string) => readFileSync(new URL(`fixtures/${name}`, import.meta.url));

  it('reads the first sheet with a table, or the requested sheet', async () => {
    const { cells, sheets, sheet } = await readText(readFixture('orders.xlsx'), {}, 'misnamed.csv');
    expect([sheet, sheets]).toEqual(['Orders', ['Notes', 'Orders', 'Stock']]);
    expect(cells).toEqual({
      placed: ['2024-03-01', '2024-03-02T08:20:01Z', '2024-03-04'],
      amount: [1.234, 2.125, null],
      paid: ['true', 'false', 'true'],
      zip: ['00501', '10001', '02134'],
    });
    for (const sheet of ['stock', '3'])
      expect((await readText(readFixture('orders.xlsx'), { sheet })).cells.count).toEqual([7]);
    await expect(readText(readFixture('orders.xlsx'), { sheet: 'x' })).rejects.toThrow(/"Notes", "Orders", "Stock"/);
  });

  it('reads the types of a Parquet file that DuckDB wrote', async () => {
    expect((await readText(readFixture('types.parquet'))).cells).toEqual({
      id: ['9007199254740993', '2'],
      price: [12.5, null],
      day: ['2024-03-01', null],
      seen: ['2024-03-01T08:20:01Z', null],
      code: ['007', '12'],
      ok: ['true', 'false'],
      x: [1.234, null],
      tags: ['[1,2]', null],
    });
  });

  it('keeps long JSON numbers, flattens objects and fills absent keys', async () => {
    const { cells } = await readText('[{"id":12345678901234567891,"a":{"b":NaN}},{"id":2,"a":{"b":1},"c":"x"}]');
    expect(cells).toEqual({ id: ['12345678901234567891', '2'], 'a.b': [null, 1], c: [null, 'x'] });
  });
});

describe.skipIf(!hasShared)('public tables', () => {
  it.each(sharedDatasets)('$name has the same cells as with a reference parser', async ({ name, file, ignore }) => {
    const expected = readSharedTable(name).table;
    const categorical = expected.columns.filter(({ type }) => type === 'category').map((column) => column.name);
    const { table } = await readTable(getSharedPath(`data/${file.replace(/^data\//, '')}`), { ignore, categorical });
    expect(getCellsByColumn(table)).toEqual(getCellsByColumn(expected));
  });

  it('reads cells of one space as missing numbers', async () => {
    const { table } = await readTable(getSharedPath('data/telco-churn.csv'));
    const charges = getCellsByColumn(table).TotalCharges;
    expect([charges[0], charges.filter((cell) => cell === null).length]).toEqual([29.85, 11]);
  });
});
