import type { Bitset } from '../../table/bitmap/bitset.ts';
import { bitsetToRows } from '../../table/bitmap/bitset.ts';
import type { Rows } from '../../table/table.ts';
import type { Periods } from './periods.ts';

/**
 * A score per row, `weight * (isAfter - afterFraction) * factor`, whose sum over a segment is 0 in expectation unless
 * the segment changed. For its share the factor is 1; for its rate, the row's residual from a model of both periods.
 */
export interface ChangeScores {
  readonly kind: 'rate' | 'share';
  /** Indexed by row, and 0 for a row that an earlier driver has. */
  readonly scores: Float64Array;
  /** The variance of each score if the periods are exchangeable. */
  readonly variances: Float64Array;
}

export interface ScoreSums {
  readonly count: number;
  readonly sum: number;
  readonly squares: number;
  readonly variance: number;
}

export function computeChangeScores(
  { weights, beforeCount }: Periods,
  rows: Rows,
  residuals?: Float64Array,
): ChangeScores {
  let [afterWeight, totalWeight] = [0, 0];
  for (let index = 0; index < rows.length; index++) {
    totalWeight += weights[rows[index]];
    if (rows[index] >= beforeCount) afterWeight += weights[rows[index]];
  }
  const afterFraction = afterWeight / totalWeight;
  const scores = new Float64Array(weights.length);
  const variances = new Float64Array(weights.length);
  for (let index = 0; index < rows.length; index++) {
    const row = rows[index];
    const amount = residuals ? weights[row] * residuals[row] : weights[row];
    scores[row] = amount * (Number(row >= beforeCount) - afterFraction);
    variances[row] = amount * amount * afterFraction * (1 - afterFraction);
  }
  return { kind: residuals ? 'rate' : 'share', scores, variances };
}

export function sumChangeScores({ scores, variances }: ChangeScores, bits: Bitset): ScoreSums {
  const rows = bitsetToRows(bits);
  let [sum, squares, variance] = [0, 0, 0];
  for (let index = 0; index < rows.length; index++) {
    const score = scores[rows[index]];
    sum += score;
    squares += score * score;
    variance += variances[rows[index]];
  }
  return { count: rows.length, sum, squares, variance };
}

/**
 * The z-score that `segment` changed in the direction of `sign`, more than the rest of `all` did. A rate must also have
 * changed by itself. With a rare class and unequal periods either estimate of the variance can be too low, so the larger
 * is used.
 */
export function computeChangeZScore(
  kind: ChangeScores['kind'],
  sign: number,
  segment: ScoreSums,
  all: ScoreSums,
): number {
  const restCount = all.count - segment.count;
  const variance = Math.max(segment.squares, segment.variance);
  const restVariance = Math.max(all.squares - segment.squares, all.variance - segment.variance);
  const contrast =
    (segment.sum / segment.count - (all.sum - segment.sum) / restCount) /
    Math.sqrt(variance / segment.count ** 2 + restVariance / restCount ** 2);
  return Math.min(sign * contrast, kind === 'rate' ? (sign * segment.sum) / Math.sqrt(variance) : Infinity) || 0;
}
