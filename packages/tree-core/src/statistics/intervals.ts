import tQuantile from '@stdlib/stats-base-dists-t-quantile';
import { computeNormalQuantile, DEFAULT_SIGNIFICANCE_LEVEL } from './significance.ts';

export interface Interval {
  readonly low: number;
  readonly high: number;
}

export interface Proportion {
  readonly count: number;
  readonly total: number;
}

/** `deviation` is the sample standard deviation. */
export interface MeanSample {
  readonly total: number;
  readonly mean: number;
  readonly deviation: number;
}

export const DEFAULT_Z = computeNormalQuantile(1 - DEFAULT_SIGNIFICANCE_LEVEL / 2);

/** Wilson's score interval; [0, 1] if `total` is 0. */
export function computeWilsonInterval(
  count: number,
  total: number,
  alpha: number = DEFAULT_SIGNIFICANCE_LEVEL,
): Interval {
  if (total <= 0) return { low: 0, high: 1 };
  const z = alpha === DEFAULT_SIGNIFICANCE_LEVEL ? DEFAULT_Z : -computeNormalQuantile(alpha / 2);
  const center = (count + (z * z) / 2) / (total + z * z);
  const halfWidth = (z * Math.sqrt((count * (total - count)) / total + (z * z) / 4)) / (total + z * z);
  return { low: count <= 0 ? 0 : center - halfWidth, high: count >= total ? 1 : center + halfWidth };
}

export function computeTInterval(center: number, standardError: number, degrees: number, alpha: number): Interval {
  const halfWidth = standardError === 0 ? 0 : -tQuantile(alpha / 2, degrees) * standardError;
  return { low: center - halfWidth, high: center + halfWidth };
}

/** Student's t interval for a mean; null if `total < 2`. */
export function computeMeanInterval(
  { total, mean, deviation }: MeanSample,
  alpha: number = DEFAULT_SIGNIFICANCE_LEVEL,
): Interval | null {
  return total < 2 ? null : computeTInterval(mean, deviation / Math.sqrt(total), total - 1, alpha);
}

/** The half-width of a difference, from the half-widths of its two terms. */
function combineHalfWidths(first: number, second: number, correlation: number): number {
  return Math.sqrt(Math.max(0, first ** 2 + second ** 2 - 2 * correlation * first * second));
}

/** The interval of `first - second` (Newcombe 1998, method 10). `correlation` is 0 for disjoint samples. */
export function computeNewcombeInterval(
  first: Proportion,
  second: Proportion,
  alpha: number = DEFAULT_SIGNIFICANCE_LEVEL,
  correlation = 0,
): Interval {
  const [firstRate, secondRate] = [first.count / first.total, second.count / second.total];
  const firstRange = computeWilsonInterval(first.count, first.total, alpha);
  const secondRange = computeWilsonInterval(second.count, second.total, alpha);
  return {
    low:
      firstRate -
      secondRate -
      combineHalfWidths(firstRate - firstRange.low, secondRange.high - secondRate, correlation),
    high:
      firstRate -
      secondRate +
      combineHalfWidths(firstRange.high - firstRate, secondRate - secondRange.low, correlation),
  };
}

/** Welch's interval of the difference `first - second`; null if either sample has fewer than two rows. */
export function computeWelchInterval(
  first: MeanSample,
  second: MeanSample,
  alpha: number = DEFAULT_SIGNIFICANCE_LEVEL,
  correlation = 0,
): Interval | null {
  if (first.total < 2 || second.total < 2) return null;
  const firstError = first.deviation / Math.sqrt(first.total);
  const secondError = second.deviation / Math.sqrt(second.total);
  const varianceFraction = (firstError / Math.hypot(firstError, secondError)) ** 2;
  const degrees = 1 / (varianceFraction ** 2 / (first.total - 1) + (1 - varianceFraction) ** 2 / (second.total - 1));
  return computeTInterval(
    first.mean - second.mean,
    combineHalfWidths(firstError, secondError, correlation),
    degrees,
    alpha,
  );
}
