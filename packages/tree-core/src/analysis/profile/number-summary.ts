import { createScratchBuffer } from '../../runtime/allocation.ts';
import { gatherValues } from '../../runtime/gather.ts';
import { computeQuantile } from '../../statistics/quantiles.ts';
import { computeRange } from '../../statistics/range.ts';
import { countDistinct, createValueBuckets, findValueAtRank } from '../../table/binning/value-buckets.ts';
import type { Rows } from '../../table/table.ts';

export interface NumberSummary {
  readonly min: number;
  readonly q1: number;
  readonly median: number;
  readonly mean: number;
  readonly q3: number;
  readonly max: number;
  /** The sample standard deviation; null for a single value. */
  readonly deviation: number | null;
}

const getScopeBuffer = createScratchBuffer(Float64Array);

/** The values of `rows`, or all. The result is valid until the next call; do not modify it. */
export function gatherScopedValues(values: Float64Array, rows?: Rows): Float64Array {
  if (!rows) return values;
  const scopedValues = getScopeBuffer(rows.length);
  gatherValues(values, rows, 0, scopedValues, 0, rows.length);
  return scopedValues;
}

/** The corrected two-pass algorithm (Chan, Golub and LeVeque 1983), scaled by a power of two against overflow. */
function computeMoments(
  values: Float64Array,
  count: number,
  maxMagnitude: number,
): Pick<NumberSummary, 'mean' | 'deviation'> {
  const scale = 2 ** Math.max(-1000, Math.min(1000, -Math.ceil(Math.log2(maxMagnitude))));
  let sum = 0;
  for (let index = 0; index < values.length; index++) if (!Number.isNaN(values[index])) sum += values[index] * scale;
  const center = sum / count;
  let residualSum = 0;
  let squares = 0;
  for (let index = 0; index < values.length; index++) {
    if (Number.isNaN(values[index])) continue;
    const residual = values[index] * scale - center;
    residualSum += residual;
    squares += residual * residual;
  }
  const deviation = Math.sqrt(Math.max(0, squares - (residualSum * residualSum) / count) / (count - 1)) / scale;
  return { mean: (center + residualSum / count) / scale, deviation: count > 1 ? deviation : null };
}

/** `summary` is null if all values are missing. */
export function summarizeNumbers(
  column: Float64Array,
  rows?: Rows,
): { count: number; distinct: number; summary: NumberSummary | null } {
  const runs = createValueBuckets(column, rows);
  const count = runs.values.length;
  if (count === 0) return { count, distinct: 0, summary: null };
  const scopedValues = gatherScopedValues(column, rows);
  const { min, max } = computeRange(scopedValues);
  const { mean, deviation } = computeMoments(scopedValues, count, Math.max(-min, max));
  const [q1, median, q3] = [0.25, 0.5, 0.75].map((probability) =>
    computeQuantile(count, probability, (rank) => findValueAtRank(runs, rank)),
  );
  return { count, distinct: countDistinct(runs), summary: { min, q1, median, mean, q3, max, deviation } };
}
