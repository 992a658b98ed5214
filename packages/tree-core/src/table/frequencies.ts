import { computeSum } from '../statistics/impurity.ts';
import type { CodedColumn, Rows } from './table.ts';

/** Percentages from 0 to 100, weighted if the rows are: of all rows, of the rows with a value, and the cumulative sum of the latter. */
export interface Frequency {
  readonly label: string;
  readonly count: number;
  /** The total weight of those rows; `count` without weights. */
  readonly weight: number;
  readonly percent: number;
  readonly validPercent: number;
  readonly cumulativePercent: number;
}

export const DEFAULT_FREQUENCY_ROWS = 50;

/** The row count of each label, over `rows` or all rows. */
export function countLabels({ codes, labels }: CodedColumn, rows?: Rows): Int32Array {
  // Missing rows (code -1) are counted at index 0, which is dropped.
  const counts = new Int32Array(labels.length + 1);
  const length = (rows ?? codes).length;
  for (let index = 0; index < length; index++) counts[codes[rows ? rows[index] : index] + 1]++;
  return counts.subarray(1);
}

/** The codes of the `maxCount` most frequent non-empty labels, by descending count and then in label order. */
export function findMostFrequentCodes(counts: Int32Array | Float64Array, maxCount: number): number[] {
  const minCount = counts.length > maxCount ? counts.toSorted()[counts.length - maxCount] : 0;
  const above: number[] = [];
  const tied: number[] = [];
  for (let code = 0; code < counts.length; code++) {
    if (counts[code] > minCount) above.push(code);
    else if (counts[code] === minCount && minCount > 0 && tied.length < maxCount) tied.push(code);
  }
  return [...above.sort((first, second) => counts[second] - counts[first]), ...tied].slice(0, maxCount);
}

/**
 * The `maxCount` most frequent labels: by descending frequency or, with `keepsOrder`, in the order of `labels`. `total` is
 * the weight of all rows, including those without a label, and `weights` that of each label.
 */
export function createFrequencyTable(
  { labels, keepsOrder }: { labels: readonly string[]; keepsOrder: boolean },
  counts: Int32Array | Float64Array,
  total: number,
  maxCount = DEFAULT_FREQUENCY_ROWS,
  weights = counts,
): Frequency[] {
  const validWeight = computeSum(weights);
  let cumulative = 0;
  const codes = findMostFrequentCodes(weights, maxCount);
  if (keepsOrder) codes.sort((first, second) => first - second);
  return codes.map((code) => {
    const weight = weights[code];
    cumulative += weight;
    return {
      label: labels[code],
      count: counts[code],
      weight,
      percent: (100 * weight) / total,
      validPercent: (100 * weight) / validWeight,
      cumulativePercent: (100 * cumulative) / validWeight,
    };
  });
}
