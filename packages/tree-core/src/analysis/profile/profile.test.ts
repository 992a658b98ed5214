import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { parseCsv, readSampleTable } from '../../../../../testing/shared-data.ts';
import { numericColumn, tableFromRecords } from '../../table/create-table.ts';
import { computeCrossTab } from './cross-tab.ts';
import { profileTable, summarizeColumn } from './profile.ts';

const drug200 = readSampleTable('drug200');

describe('drug200', () => {
  const [age, sex, bp, , ratio, drug] = profileTable(drug200, { target: 'Drug' }).columns;

  it('matches the reference summary statistics', () => {
    const getStatistics = (column) =>
      ['min', 'q1', 'median', 'mean', 'q3', 'max', 'deviation'].map((key) => +column[key].toFixed(6));
    expect(getStatistics(age)).toEqual([15, 31, 45, 44.315, 58, 74, 16.544315]);
    expect(getStatistics(ratio)).toEqual([6.269, 10.4455, 13.9365, 16.084485, 19.38, 38.247, 7.223956]);
  });

  it('matches the reference frequencies', () => {
    expect(sex.frequencies[0]).toMatchObject({ label: 'M', count: 104, percent: 52 });
    expect(bp.frequencies.map(({ label, count }) => `${label} ${count}`)).toEqual(['HIGH 77', 'LOW 64', 'NORMAL 59']);
    expect(drug.frequencies.map(({ count }) => count)).toEqual([91, 54, 23, 16, 16]);
    expect(sex.byTarget?.[1]).toMatchObject({ label: 'M', classCounts: [14, 10, 9, 27, 44] });
  });

  it('flags no column', () => {
    expect([age, sex, bp, ratio, drug].flatMap(({ flags }) => flags)).toEqual([]);
  });
});

it('matches quantiles and histograms computed by sorting, at any magnitude', async () => {
  const cell = fc.oneof(
    fc.nat(5),
    fc.nat(50).map((n) => n / 10),
    fc.double({ noDefaultInfinity: true, max: 1e308 }),
  );
  await fc.assert(
    fc.property(fc.array(cell, { minLength: 1, maxLength: 60, size: 'max' }), (cells) => {
      const sorted = cells.filter((value) => !Number.isNaN(value)).sort((a, b) => a - b);
      fc.pre(sorted.length > 0);
      const summary = summarizeColumn(numericColumn('x', cells));
      expect(summary.distinct).toBe(new Set(sorted).size);
      for (const [key, fraction] of [
        ['q1', 0.25],
        ['median', 0.5],
        ['q3', 0.75],
      ] as const) {
        expect(summary[key]).toBeGreaterThanOrEqual(sorted[Math.floor((sorted.length - 1) * fraction)]);
        expect(summary[key]).toBeLessThanOrEqual(sorted[Math.ceil((sorted.length - 1) * fraction)]);
      }
      expect(Number.isFinite(summary.mean)).toBe(true);
      expect(summary.histogram.reduce((sum, { count }) => sum + count, 0)).toBe(sorted.length);
      for (const { low, high, count } of summary.histogram) {
        expect(count).toBe(sorted.filter((value) => value >= low && value < high).length);
      }
    }),
    { seed: 1, numRuns: 1000 },
  );
});

it('distinguishes percent from valid percent and profiles only the provided rows', () => {
  const table = parseCsv('k,y / a,1.5 / a,2.5 / b,7 / ,9 / c,0');
  const [k] = profileTable(table, { target: 'y', rows: Int32Array.of(0, 1, 2, 3) }).columns;
  expect(k).toMatchObject({ count: 3, missing: 1, distinct: 2 });
  expect(k.frequencies[1]).toEqual({
    label: 'b',
    count: 1,
    weight: 1,
    percent: 25,
    validPercent: 100 / 3,
    cumulativePercent: 100,
  });
  expect(k.byTarget?.map(({ label, mean }) => [label, mean])).toEqual([
    ['a', 2],
    ['b', 7],
    ['(missing)', 9],
  ]);
});

it('flags identifier, constant and target-leaking columns', () => {
  const table = tableFromRecords(
    Array.from({ length: 200 }, (_, row) => {
      const hasChurned = (row * 37) % 11 < 4;
      const leaks = {
        reason: hasChurned ? `r${row % 3}` : null,
        refund: hasChurned ? row + 0.5 : 0,
        score: (hasChurned ? 1000 : 0) + row / 7,
      };
      return { id: row, name: `n${row}`, one: 'x', none: null, noise: row % 7, ...leaks, y: hasChurned ? 'yes' : 'no' };
    }),
  );
  const leak = 'gives-target-away';
  const flags = profileTable(table, { target: 'y' }).columns.map((column) => column.flags.join());
  expect(flags).toEqual(['identifier', 'identifier', 'constant', 'empty', '', leak, leak, leak, '']);
});

it('matches the closed-form chi-square statistic of a 2 x 2 table', () => {
  const crossTab = computeCrossTab(readSampleTable('play-tennis'), 'humidity', 'PlayTennis');
  expect(crossTab).toMatchObject({
    counts: [
      [4, 3],
      [1, 6],
    ],
    rowTotals: [7, 7],
    columnTotals: [5, 9],
    total: 14,
  });
  expect(crossTab.test?.chiSquare).toBeCloseTo((14 * (4 * 6 - 3 * 1) ** 2) / (7 * 7 * 5 * 9), 12);
  expect(crossTab.test?.pValue).toBeCloseTo(0.0943, 4);
});

it.each([
  ['smooth', (row) => Math.sin(row * row)],
  ['tied', (row) => Math.round(3 * Math.sin(row * row))],
  ['heavy-tailed', (row) => Math.exp(200 * Math.sin(row * row))],
  ['mostly zero', (row) => (row % 9 ? -0 : row % 1000)],
  ['sorted', (row) => row >> 2],
])('matches sorting on a large %s column, for all rows and for a subset', (_, getValue) => {
  const cells = Array.from({ length: 40_001 }, (_, row) => (row % 13 ? getValue(row) : Number.NaN));
  const column = numericColumn('x', cells);
  for (const rows of [undefined, Int32Array.from(cells.keys()).filter((row) => row % 3 > 0)]) {
    const sorted = Float64Array.from(rows ?? cells.keys(), (row) => cells[row] + 0)
      .filter((value) => !Number.isNaN(value))
      .sort();
    const summary = summarizeColumn(column, { rows });
    expect(summary).toMatchObject({
      count: sorted.length,
      distinct: new Set(sorted).size,
      min: sorted[0],
      max: sorted.at(-1),
    });
    for (const [key, fraction] of Object.entries({ q1: 0.25, median: 0.5, q3: 0.75 })) {
      const index = (sorted.length - 1) * fraction;
      const [low, high] = [sorted[Math.floor(index)], sorted[Math.ceil(index)]];
      expect(summary[key]).toBe(low + (high - low) * (index % 1));
    }
    for (const { low, high, count } of summary.histogram)
      expect(count).toBe(sorted.filter((value) => value >= low && value < high).length);
  }
});
