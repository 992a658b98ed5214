import { expect, test } from 'vitest';
import { createRandom } from '../../statistics/random.ts';
import { numericColumn } from '../create-table.ts';
import { createRowRange } from '../rows.ts';
import { computeQuantileThresholds } from './quantile-thresholds.ts';

const computeThresholds = (values) =>
  computeQuantileThresholds(numericColumn('x', values), createRowRange(values.length), 10);

function countBinRows(values, thresholds) {
  const counts = new Array(thresholds.length + 1).fill(0);
  for (const value of values) if (value !== null) counts[thresholds.filter((threshold) => threshold < value).length]++;
  return counts;
}

test.each([500, 40_000])('cuts %i skewed rows into ten similar bins, in any row order', (length) => {
  const random = createRandom(length);
  const values = Array.from({ length }, () => Math.exp(8 * random.nextFloat()));
  const thresholds = computeThresholds(values);
  expect(thresholds).toHaveLength(9);
  for (const count of countBinRows(values, thresholds)) expect(Math.abs(count / length - 0.1)).toBeLessThan(0.04);
  expect(computeThresholds(values.toSorted((a, b) => a - b))).toEqual(thresholds);
});

test.each([
  ['lowest', 0],
  ['highest', 1e6],
])('gives a frequent %s value its own bin', (_, frequent) => {
  const values = Array.from({ length: 30_000 }, (_, row) => (row % 20 === 0 ? row + 1 : frequent));
  expect(countBinRows(values, computeThresholds(values))).toContain(28_500);
});

test('separates a few distinct values however rare they are, and needs no threshold for one', () => {
  const values = [...new Array(500).fill(1), 2, 7, null];
  expect(countBinRows(values, computeThresholds(values))).toEqual([500, 1, 1]);
  expect([[4, 4, null], [null]].map(computeThresholds)).toEqual([[], []]);
});
