import { computeSum } from '../../statistics/impurity.ts';
import { rankDistinctValues } from '../../table/binning/distinct-values.ts';
import { createFrequencyTable, DEFAULT_FREQUENCY_ROWS, type Frequency } from '../../table/frequencies.ts';
import type { NumericColumn, Rows } from '../../table/table.ts';
import { formatValue } from '../../table/text/format-value.ts';
import type { Weighting } from '../../table/weighting.ts';
import { countGroupRows, sumGroupWeights } from '../../task/target-stats.ts';
import { gatherScopedValues } from './number-summary.ts';

/** A number or a date with more distinct values than this has only a histogram. */
const MAX_LISTED_VALUES = 100;

export function hasFewValues(distinctCount: number, maxCount = DEFAULT_FREQUENCY_ROWS): boolean {
  return distinctCount <= Math.min(maxCount, MAX_LISTED_VALUES);
}

/** The frequency table of the ascending distinct `values`, in that order. See `createFrequencyTable`. */
export function createValueFrequencies(
  column: NumericColumn,
  values: readonly number[],
  counts: Int32Array | Float64Array,
  total: number,
  weights = counts,
): Frequency[] {
  const labels = values.map((value) => formatValue(column, value));
  return createFrequencyTable({ labels, keepsOrder: true }, counts, total, labels.length, weights);
}

/** The frequencies of a column for which `hasFewValues` holds. */
export function countValueFrequencies(
  column: NumericColumn,
  rows: Rows | undefined,
  weighting: Weighting | undefined,
): Frequency[] {
  const scopedValues = gatherScopedValues(column.values, rows);
  const ranks = new Uint8Array(scopedValues.length);
  // Rank 0 is the missing value.
  const [, ...distinctValues] = rankDistinctValues(scopedValues, ranks) ?? [];
  const groupByRow = new Int32Array(ranks);
  const counts = countGroupRows(groupByRow, distinctValues.length + 1);
  const weights = weighting && sumGroupWeights(groupByRow, counts.length, weighting.values, rows);
  const total = weights ? computeSum(weights) : ranks.length;
  return createValueFrequencies(column, distinctValues, counts.subarray(1), total, weights?.subarray(1));
}
