import { computeOverlapCorrelation, excludesZero, UNKNOWN_DIFFERENCE } from '../../statistics/difference.ts';
import { computeMeanInterval, computeWelchInterval, DEFAULT_Z, type Interval } from '../../statistics/intervals.ts';
import { DEFAULT_SIGNIFICANCE_LEVEL } from '../../statistics/significance.ts';
import type { GroupSummary, SampleStats } from '../definition/results.ts';
import type { SummaryOperations } from '../definition/task-definition.ts';
import { MEAN, WEIGHT } from './layout.ts';
import { toMeanSample, toMoments } from './stats.ts';

function summarizeGroup({ effective }: SampleStats): GroupSummary {
  const { total, mean, deviation } = toMeanSample(effective);
  return {
    classCounts: null,
    classWeights: null,
    mean: total > 0 ? mean : null,
    deviation: total > 1 ? deviation : null,
  };
}

export const REGRESSION_SUMMARY: SummaryOperations<'regression'> = {
  summarize(_target, stats, base, alpha) {
    const { mean, deviation } = summarizeGroup(stats);
    return {
      mean,
      ...(computeMeanInterval(toMeanSample(stats.effective), alpha) ?? { low: null, high: null }),
      deviation,
      lift: mean !== null && base[MEAN] > 0 ? mean / base[MEAN] : null,
    };
  },
  summarizeGroup,
  listRates: ({ mean, low, high, lift, rowCount, missingTarget, weight, weightType }) => [
    { rate: mean, low, high, lift, total: (mean ?? 0) * (weightType ? weight : rowCount - missingTarget) },
  ],
  withIntervals: (summary, [interval]) => ({ ...summary, ...interval }),
  getRates: (stats) => [stats[MEAN]],
  getVariances: (stats) => [toMeanSample(stats).deviation ** 2],
  computeRateInterval(mean, variance, sampleSize) {
    const halfWidth = DEFAULT_Z * Math.sqrt(variance / sampleSize);
    return { low: mean - halfWidth, high: mean + halfWidth };
  },
  computeDifferences(_target, first, second, comparisonCount, intersection) {
    if (first[WEIGHT] === 0 || second[WEIGHT] === 0) return [{ label: null, ...UNKNOWN_DIFFERENCE }];
    const difference = first[MEAN] - second[MEAN];
    const correlation =
      intersection && computeOverlapCorrelation(toMoments(first), toMoments(second), toMoments(intersection));
    const computeInterval = (alpha: number): Interval | null =>
      computeWelchInterval(toMeanSample(first), toMeanSample(second), alpha, correlation);
    const beyondChance = excludesZero(computeInterval(DEFAULT_SIGNIFICANCE_LEVEL / comparisonCount), difference);
    return [
      { label: null, ...UNKNOWN_DIFFERENCE, difference, ...computeInterval(DEFAULT_SIGNIFICANCE_LEVEL), beyondChance },
    ];
  },
};
