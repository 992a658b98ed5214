import { computeNewcombeInterval, type Interval, type Proportion } from './intervals.ts';
import { DEFAULT_SIGNIFICANCE_LEVEL } from './significance.ts';

/** A difference with its 95% interval; null if either side has too few rows. */
export interface Difference {
  /** The class; null for a mean or a fraction of rows. */
  readonly label: string | null;
  readonly difference: number | null;
  readonly low: number | null;
  readonly high: number | null;
  /** Adjusted for all comparisons in the same result, so it can be false although the interval excludes 0. */
  readonly beyondChance: boolean;
}

export const UNKNOWN_DIFFERENCE = { difference: null, low: null, high: null, beyondChance: false };

export function excludesZero(interval: Interval | null, difference: number): boolean {
  return interval !== null && (difference > 0 ? interval.low > 0 : difference < 0 && interval.high < 0);
}

/** The significance level is divided by `comparisonCount` (Bonferroni). */
export function computeProportionDifference(
  first: Proportion,
  second: Proportion,
  comparisonCount: number,
  correlation = 0,
): Difference {
  if (first.total === 0 || second.total === 0) return { label: null, ...UNKNOWN_DIFFERENCE };
  const difference = first.count / first.total - second.count / second.total;
  // Without a continuity correction, a single row of a rare class would be significant.
  const applyContinuityCorrection = ({ count, total }: Proportion, sign: number): Proportion => ({
    count: Math.min(total, Math.max(0, count - sign / 2)),
    total,
  });
  const sign = Math.sign(difference);
  const adjustedInterval = computeNewcombeInterval(
    applyContinuityCorrection(first, sign),
    applyContinuityCorrection(second, -sign),
    DEFAULT_SIGNIFICANCE_LEVEL / comparisonCount,
    correlation,
  );
  return {
    label: null,
    difference,
    ...computeNewcombeInterval(first, second, DEFAULT_SIGNIFICANCE_LEVEL, correlation),
    beyondChance: excludesZero(adjustedInterval, difference),
  };
}

export interface Moments {
  readonly weight: number;
  readonly mean: number;
  readonly sumSquaredDeviations: number;
}

/** The correlation of two sample means that is due to the rows in both samples. */
export function computeOverlapCorrelation(first: Moments, second: Moments, intersection: Moments): number {
  const { weight, mean, sumSquaredDeviations } = intersection;
  const covariance = sumSquaredDeviations + weight * (mean - first.mean) * (mean - second.mean);
  return covariance / Math.sqrt(first.sumSquaredDeviations * second.sumSquaredDeviations) || 0;
}
