import { computeOverlapCorrelation, computeProportionDifference, type Moments } from '../../statistics/difference.ts';
import { computeSum } from '../../statistics/impurity.ts';
import { computeWilsonInterval, type Proportion } from '../../statistics/intervals.ts';
import type { ClassRate } from '../definition/results.ts';
import type { SummaryOperations } from '../definition/task-definition.ts';

function toProportion(stats: Float64Array, code: number): Proportion {
  return { count: stats[code], total: computeSum(stats) };
}

/** The moments of the indicator of one class. */
function toMoments(stats: Float64Array, code: number): Moments {
  const weight = computeSum(stats);
  const mean = weight > 0 ? stats[code] / weight : 0;
  return { weight, mean, sumSquaredDeviations: weight * mean * (1 - mean) };
}

export const CLASSIFICATION_SUMMARY: SummaryOperations<'classification'> = {
  summarize(target, { counts, weighted, effective }, base, alpha) {
    const [total, baseTotal, sampleSize] = [weighted, base, effective].map(computeSum);
    const classes = target.classes.map((label, code): ClassRate => {
      const size = { label, count: counts[code], weight: weighted[code] };
      if (total === 0) return { ...size, probability: null, low: null, high: null, lift: null };
      const probability = weighted[code] / total;
      const lift = base[code] > 0 ? probability / (base[code] / baseTotal) : null;
      return { ...size, probability, ...computeWilsonInterval(effective[code], sampleSize, alpha), lift };
    });
    return { classes };
  },
  summarizeGroup: ({ counts, weighted }) => ({
    classCounts: Array.from(counts),
    classWeights: Array.from(weighted),
    mean: null,
    deviation: null,
  }),
  listRates: ({ classes }) =>
    classes.map(({ probability, low, high, lift, weight }) => ({ rate: probability, low, high, lift, total: weight })),
  withIntervals: (summary, intervals) => ({
    ...summary,
    classes: summary.classes.map((rate, code) => ({ ...rate, ...intervals[code] })),
  }),
  getRates(stats) {
    const total = computeSum(stats);
    return Array.from(stats, (count) => count / total);
  },
  getVariances: (stats, target) => CLASSIFICATION_SUMMARY.getRates(stats, target).map((rate) => rate * (1 - rate)),
  computeRateInterval: (rate, _variance, sampleSize) =>
    computeWilsonInterval(Math.min(1, Math.max(0, rate)) * sampleSize, sampleSize),
  computeDifferences: ({ classes }, first, second, comparisonCount, intersection) =>
    classes.map((label, code) => ({
      ...computeProportionDifference(
        toProportion(first, code),
        toProportion(second, code),
        comparisonCount,
        intersection &&
          computeOverlapCorrelation(toMoments(first, code), toMoments(second, code), toMoments(intersection, code)),
      ),
      label,
    })),
};
