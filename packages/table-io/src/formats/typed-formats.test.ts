import { readFileSync } from 'node:fs';
import { createRandom } from '@leafwise/tree-core/internal';
import { describe, expect, it } from 'vitest';
import { readText } from '../../../../testing/read-text.ts';
import { convertFloat32 } from './typed-values.ts';

// The fixtures were written by PyArrow, DuckDB, pyreadstat, openpyxl and XlsxWriter.
const readFixture = (name) => readFileSync(new URL(`../fixtures/${name}`, import.meta.url));

describe.each(['exact.parquet', 'exact-lz4.feather', 'exact-zstd.arrows'])('%s', (name) => {
  it('keeps the exact values, and excludes a binary column', async () => {
    const { cells, noticeText } = await readText(readFixture(name));
    expect(cells).toEqual({
      id: ['1000000000000000001', '1000000000000000002', `-${'9'.repeat(38)}`],
      count: [7, null, -2],
      price: [590.31, -0.07, null],
      ratio: [0.3, null, 16_777_216],
      start: [21_780, 86_399, null],
      seen: ['2024-03-01T09:30:00Z', null, '1955-01-31'],
      plan: ['Équipe', null, 'Basic'],
      active: ['true', 'false', null],
    });
    expect(noticeText).toContain('"blob" is excluded, because it holds binary data');
  });

  it('is rejected if it is truncated', async () => {
    await expect(readText(readFixture(name).subarray(0, -100))).rejects.toMatchObject({ code: 'BAD_FILE' });
  });
});

it('excludes a Parquet column of intervals', async () => {
  const { cells, noticeText } = await readText(readFixture('interval.parquet'));
  expect(cells).toEqual({ n: [1, 2], price: [590.31, -1.1] });
  expect(noticeText).toContain('"wait" is excluded');
});

it('converts a 32-bit float to the decimal that it was rounded from', () => {
  const random = createRandom(1);
  for (let index = 0; index < 10_000; index++) {
    const decimal = Number(`${random.nextInt(1e6)}e${random.nextInt(60) - 30}`);
    expect(convertFloat32(Math.fround(decimal))).toBe(decimal);
  }
});

describe.each(['survey.sav', 'survey-uncompressed.sav'])('%s', (name) => {
  it('applies value labels and declared missing values', async () => {
    expect((await readText(readFixture(name))).cells).toEqual({
      zufriedenheit_größe: ['Très bien', 'Poor', null, null],
      income: [1200.5, null, null, 40],
      age: [31, 45, 90, 52],
      city: ['Sanità', 'Besançon à Zürich', null, null],
      born: ['1955-01-31', null, '2001-02-03', '1970-01-01'],
      start: [21_780, 64_800, null, 0],
    });
  });

  it.each([200, -20])('is rejected if it ends at %d', async (end) => {
    await expect(readText(readFixture(name).subarray(0, end))).rejects.toMatchObject({ code: 'BAD_FILE' });
  });
});

describe('workbooks', () => {
  it('reads the first visible worksheet, with its merged cells, dates and times', async () => {
    const { cells, sheet, sheets, noticeText } = await readText(readFixture('layouts.xlsx'));
    expect([sheet, sheets]).toEqual(['Visits', ['Lookup', 'Visits', 'Formulas']]);
    expect(cells).toEqual({
      region: ['north', 'north', 'north', 'north'],
      visits: [10, 20, 30, 40],
      seen: [1, 2, 3, 4].map((day) => `2024-03-0${day}T09:30:00Z`),
      day: [1, 2, 3, 4].map((day) => `2024-03-0${day}`),
      start: [0, 5, 10, 15].map((minutes) => 36_000 + minutes * 60),
      duration: [25.5, 49.5, 73.5, 97.5].map((hours) => hours * 3600),
    });
    expect(noticeText).toContain('Skipped row 8, starting "Source: town office"');
  });

  it.each([
    ['layouts.xlsx', { sheet: 'Formulas' }],
    ['zero-formulas.xlsx', {}],
  ])('names a formula without a result in %s', async (name, options) => {
    await expect(readText(readFixture(name), options)).rejects.toThrow(
      /"double" has a formula without a stored result in B2/,
    );
    expect((await readText(readFixture(name), { ...options, ignore: ['double'] })).cells).toEqual({ x: [1, 2] });
  });
});

describe('ARFF', () => {
  it.each([
    ['yy-MM-dd', '24-03-15', '2024-03-15'],
    ['dd/MM/yyyy', '1/02/2024', '2024-02-01'],
    ['yyyyMMddHHmm', '202403150930', '2024-03-15T09:30:00Z'],
    ["MM/dd/yy'T'HH:mmZ", '01/02/55T09:30+0200', '1955-01-02T07:30:00Z'],
  ])('reads dates in the format %s', async (format, text, expected) => {
    const { cells } = await readText(`@relation r / @attribute d date "${format}" / @data / ${text} / ? / {0 ${text}}`);
    expect(cells.d).toEqual([expected, null, expected]);
  });

  it.each(['dd/MM/yy HH:om', 'dd/MM/yy HH a'])('rejects the date format %s', async (format) => {
    await expect(readText(`@relation r / @attribute d date "${format}" / @data / x`)).rejects.toThrow(
      /Line 2.*not supported/,
    );
  });

  it('reads a declared, quoted question mark as a label', async () => {
    expect((await readText("@relation r / @attribute v {y,'?'} / @data / y / '?' / ?")).cells.v).toEqual([
      'y',
      '?',
      null,
    ]);
  });
});
