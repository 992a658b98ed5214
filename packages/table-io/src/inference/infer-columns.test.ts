import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { readText } from '../../../../testing/read-text.ts';
import type { ReadOptions } from '../options.ts';

/** Reads `cells` as one column of a tab-separated file, which implies no decimal separator. */
async function column(cells: string[], options: ReadOptions = {}) {
  const read = await readText(`x\tk\n${cells.map((cell) => `${cell}\tk`).join('\n')}`, { headerRow: 1, ...options });
  return { ...read, values: read.cells.x, type: read.types.x };
}

describe('numbers', () => {
  it.each([
    ['1,234.5|2|1,000', [1234.5, 2, 1000]],
    ['1.234,5|2|1.000', [1234.5, 2, 1000]],
    ["1\u00a0234,5|1'000", [1234.5, 1000]],
    ['12,34,567|1', [1234567, 1]],
    ['12%|7.5 %', [12, 7.5]],
    ['€5|-€2|3 €|4', [5, -2, 3, 4]],
    ['−3|(4)|5-|+6|.5|7.|１２', [-3, -4, -5, 6, 0.5, 7, 12]],
    ['1e3|1.5E-7|1.6e308', [1000, 1.5e-7, 1.6e308]],
    ['5 kg|6kg', [5, 6]],
    ['２５．３５５|7.798', [25.355, 7.798]],
    ['1|NA|n/a|?|-|#DIV/0!|null| ', [1, null, null, null, null, null, null, null]],
  ])('%s', async (cells, values) => {
    expect((await column(cells.split('|'))).values).toEqual(values);
  });

  it('reads every double to the same bits as Number does', async () => {
    const doubles = await fc.sample(fc.double({ noNaN: true, min: -1e15, max: 1e15 }), { seed: 1, numRuns: 2000 });
    const decimals = await fc.sample(fc.tuple(fc.maxSafeInteger(), fc.nat(15)), { seed: 1, numRuns: 2000 });
    const texts = [
      ...doubles.map(String),
      ...decimals.map(([significand, decimals]) => (significand / 1e9).toFixed(decimals)),
    ];
    expect((await column(texts)).values).toEqual(texts.map(Number));
  });

  it('reads decimal commas between semicolons', async () => {
    expect((await readText('mass;y / 2,5;a / 3,25;a / 10,75;b')).cells.mass).toEqual([2.5, 3.25, 10.75]);
    const { cells, noticeText } = await readText('mass;y / 25,355;a / 7,798;b');
    expect([cells.mass, noticeText]).toEqual([[25.355, 7.798], expect.stringContaining('`decimal: point`')]);
  });

  it('rejects an ambiguous separator unless `decimal` is set', async () => {
    await expect(column(['1,234'])).rejects.toMatchObject({ code: 'AMBIGUOUS_FILE', details: { option: 'decimal' } });
    expect((await column(['1,234'], { decimal: 'point' })).values).toEqual([1234]);
    expect((await column(['1.234'], { decimal: 'comma' })).values).toEqual([1234]);
  });

  it('reports a late invalid value with its line and keeps the type', async () => {
    const cells = [...Array.from({ length: 50_000 }, (_, index) => `${index}.50`), 'ten'];
    const { type, noticeText } = await column(cells);
    expect([type, noticeText]).toEqual(['number', expect.stringContaining('"ten" (line 50002)')]);
    expect((await column(cells, { categorical: ['X'] })).values).toEqual(cells);
  });

  it.each([
    '007|12|7',
    '12345678901234567891|12345678901234567892',
    '1.10|1.1|1.2.3|2.0.1',
    '$5|€5|$6|€6',
    `${'1|2|'.repeat(50)}3+|3+|3+|3+`,
  ])('keeps %s as labels', async (cells) => {
    expect((await column(cells.split('|'))).values).toEqual(cells.split('|'));
  });

  it('applies custom missing markers, and rejects a type that no cell has', async () => {
    expect((await column(['-999', '-999.0', '3'], { missing: ['-999'] })).values).toEqual([null, null, 3]);
    await expect(column(['a'], { numeric: ['x'] })).rejects.toMatchObject({ code: 'COLUMN_TYPE' });
  });
});

describe('dates', () => {
  it.each(['2024-01-31', '2024/1/31', '31/01/2024', '1/31/24', '31.01.2024', '31-Jan-24', 'Wed, January 31st, 2024'])(
    '%s',
    async (text) => expect((await column([text])).values).toEqual(['2024-01-31']),
  );

  it.each(['2024-01-31 15:04', '1/31/2024 3:04 PM', '2024-01-31T20:34:00.000+05:30', '2024-01-31 11:34:00-0330'])(
    '%s',
    async (text) => expect((await column([text])).values).toEqual(['2024-01-31T15:04:00Z']),
  );

  it('infers the date order from the whole column, and rejects an ambiguous one', async () => {
    expect((await column(['01/02/2024', '13/02/2024'])).values[0]).toBe('2024-02-01');
    expect((await column(['01/02/2024'], { dateOrder: 'mdy' })).values).toEqual(['2024-01-02']);
    await expect(column(['01/02/2024'])).rejects.toThrow(/in "x" \(line 2\).*`dateOrder: dmy`/);
    await expect(column(['01/02/2024', '13/02/2024', '02/13/2024'])).rejects.toThrow(/`dateOrder: mdy`/);
  });

  it('reports an invalid date', async () => {
    expect((await column(['2024-02-29', '2024-03-01', '2023-02-29'])).noticeText).toContain('"2023-02-29" (line 4)');
  });

  it('reports serial dates, and converts them if `date` is set', async () => {
    expect((await readText('order date / 45352')).noticeText).toContain('`date`');
    expect((await column(['45352', '20240302'], { date: ['x'] })).values).toEqual(['2024-03-01', '2024-03-02']);
  });
});

describe('categories', () => {
  it('reads NA as a label among region codes and as missing elsewhere, with notices', async () => {
    const text = 'region,score,y / NA,3,a / EU,NA,b / NA,12,a / AS,7,b';
    const { cells, notices } = await readText(text);
    expect([cells.region, cells.score]).toEqual([
      ['NA', 'EU', 'NA', 'AS'],
      [3, null, 12, 7],
    ]);
    expect(notices.map(({ column, option }) => `${column} ${option}`)).toEqual(['region missing', 'score notMissing']);
    expect((await readText(text, { missing: ['NA'] })).cells.region).toEqual([null, 'EU', null, 'AS']);
    expect((await column(['male', 'NA', 'None'])).values).toEqual(['male', null, 'None']);
  });

  it.each([
    ['New York|new  york|New York |NEW YORK.', 'New York'],
    ['\u00e9t\u00e9|e\u0301te\u0301', '\u00e9t\u00e9'],
    ['Yes|Y|TRUE|Yes|1', 'Yes'],
    [`${'F|'.repeat(20)}f`, 'F'],
  ])('merges %s', async (cells, label) => {
    expect(new Set((await column(cells.split('|'))).values)).toEqual(new Set([label]));
  });

  it('does not merge frequent short codes by default', async () => {
    const { values, notices } = await column(['AA', 'Aa', 'aa', 'AA']);
    expect([values, notices[0].kind]).toEqual([['AA', 'Aa', 'aa', 'AA'], 'kept-spellings']);
    expect((await column(['AA', 'aa', 'AA'], { spellings: 'merge' })).values).toEqual(['AA', 'AA', 'AA']);
    expect((await column(['High', 'high'], { spellings: 'keep' })).values).toEqual(['High', 'high']);
  });

  it('sorts labels, and infers text for a high-cardinality column', async () => {
    expect((await column(['b', '10', 'a', '9'])).table.columns[0]).toMatchObject({ labels: ['9', '10', 'a', 'b'] });
    expect((await column(Array.from({ length: 200 }, (_, index) => `n${index}`))).type).toBe('text');
  });
});
