import { MILLISECONDS_PER_DAY } from '../cells.ts';
import type { NumericColumn, Rows } from '../table.ts';

const MAX_SAMPLE_SIZE = 8192;

/** The number with the fewest digits in `low <= threshold < high`. */
function findShortestDecimal(low: number, high: number): number {
  if (low <= 0 && high > 0) return 0;
  for (let digits = 1; digits <= 15; digits++) {
    for (const anchor of [low / 2 + high / 2, low]) {
      const threshold = Number(anchor.toPrecision(digits));
      if (threshold >= low && threshold < high) return threshold;
    }
  }
  return low;
}

function findEndOfDay(low: number, high: number): number {
  const endOfDay = Math.floor((low / 2 + high / 2) / MILLISECONDS_PER_DAY) * MILLISECONDS_PER_DAY - 1;
  return endOfDay >= low
    ? endOfDay
    : Math.min(Math.floor(low / MILLISECONDS_PER_DAY) * MILLISECONDS_PER_DAY + MILLISECONDS_PER_DAY, high) - 1;
}

/** The most readable threshold with `low <= threshold < high`. */
export function findRoundThreshold({ type }: NumericColumn, low: number, high: number): number {
  return (type === 'date' ? findEndOfDay : findShortestDecimal)(low, high);
}

function drawSystematicSample(values: Float64Array, rows: Rows): Float64Array {
  const sample = new Float64Array(Math.min(MAX_SAMPLE_SIZE, rows.length));
  let count = 0;
  for (let index = 0; index < sample.length; index++) {
    sample[count] = values[rows[Math.floor((index * rows.length) / sample.length)]] + 0;
    if (!Number.isNaN(sample[count])) count++;
  }
  return sample.subarray(0, count).sort();
}

function listDistinct(sorted: Float64Array): number[] {
  const distinct: number[] = [];
  for (let index = 0; index < sorted.length; index++)
    if (sorted[index] !== sorted[index + 1]) distinct.push(sorted[index]);
  return distinct;
}

/** Ascending, human-readable thresholds that divide the rows into at most `groupCount` groups of similar size. */
export function computeRoundThresholds(column: NumericColumn, rows: Rows, groupCount: number): number[] {
  const sample = drawSystematicSample(column.values, rows);
  const round = (low: number, high: number): number => findRoundThreshold(column, low, high);
  const distinct = listDistinct(sample);
  if (distinct.length <= groupCount) return distinct.slice(1).map((value, index) => round(distinct[index], value));
  const rankTolerance = Math.floor(sample.length / groupCount / 4);
  const thresholds = Array.from({ length: groupCount - 1 }, (_, index) => {
    const position = Math.floor(((index + 1) * sample.length) / groupCount);
    const low = sample[position - 1 - rankTolerance];
    const high = Math.max(sample[position + rankTolerance], distinct[countThresholdsBelow(distinct, low) + 1] ?? low);
    // A run of equal values at the top gets its threshold below it.
    return high > low ? round(low, high) : round(distinct[distinct.length - 2], low);
  });
  return [...new Set(thresholds)].sort((first, second) => first - second);
}

/** The group of `value`; a value equal to a threshold is in the lower group. Branchless. */
export function countThresholdsBelow(thresholds: ArrayLike<number>, value: number): number {
  let low = 0;
  for (let size = thresholds.length; size > 0; size >>= 1) {
    const half = size >> 1;
    low += (size - half) & -(+(thresholds[low + half] < value) | 0);
  }
  return low;
}
