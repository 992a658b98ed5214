import type { NumericColumn, Rows } from '../table.ts';
import { binColumns } from './binning.ts';
import { findRoundThreshold } from './round-thresholds.ts';
import { countValuesBelow, createBinBuckets, findValueAtRank } from './value-buckets.ts';

/**
 * Round thresholds for at most `binCount` bins of similar size. Unlike `computeRoundThresholds` it reads every row, so the
 * result does not depend on their order. A frequent value gets one bin, and the other bins divide the remaining rows.
 */
export function computeQuantileThresholds(column: NumericColumn, rows: Rows, binCount: number): number[] {
  const buckets = createBinBuckets(column.values, rows);
  const { length } = buckets.values;
  const [{ isExact, edges }] = binColumns([column.values]);
  const hasFewValues = isExact && edges.length - 1 <= binCount;
  const thresholds: number[] = [];
  for (let start = 0; start < length && thresholds.length < binCount - 1;) {
    const binSize = hasFewValues ? 1 : (length - start) / (binCount - thresholds.length);
    const [end, tolerance] = [start + Math.ceil(binSize), Math.floor(binSize / 4)];
    let low = findValueAtRank(buckets, end - 1 - tolerance);
    let high = findValueAtRank(buckets, Math.min(length - 1, end + tolerance));
    if (low === high) {
      const runEnd = countValuesBelow(buckets, low, true);
      // The highest value gets its threshold below it.
      const rank = runEnd < length ? runEnd : countValuesBelow(buckets, low, false);
      if (rank === start) break;
      [low, high] = [findValueAtRank(buckets, rank - 1), findValueAtRank(buckets, rank)];
    }
    const threshold = findRoundThreshold(column, low, high);
    thresholds.push(threshold);
    start = countValuesBelow(buckets, threshold, true);
  }
  return thresholds;
}
