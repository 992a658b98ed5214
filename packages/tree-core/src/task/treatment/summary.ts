import { computeOverlapCorrelation, excludesZero, UNKNOWN_DIFFERENCE } from '../../statistics/difference.ts';
import { computeSum } from '../../statistics/impurity.ts';
import type { Interval, MeanSample, Proportion } from '../../statistics/intervals.ts';
import { computeNewcombeInterval, computeTInterval, computeWelchInterval } from '../../statistics/intervals.ts';
import { DEFAULT_SIGNIFICANCE_LEVEL } from '../../statistics/significance.ts';
import type { Target } from '../../table/target-column.ts';
import type { TreatmentEffect, TreatmentSummary } from '../definition/results.ts';
import type { SummaryOperations } from '../definition/task-definition.ts';
import { WEIGHT } from '../regression/layout.ts';
import { REGRESSION_STATS, toMeanSample, toMoments } from '../regression/stats.ts';
import { REGRESSION_SUMMARY } from '../regression/summary.ts';
import { estimateEffect, listEffects, listEffectTerms, listTreatments, recommendArm } from './effects.ts';
import { getEstimationWeight, getOutcomeMoments, TREATMENT_STATS, usesScores } from './stats.ts';

function computeEffectInterval(
  { label }: Target<'treatment'>,
  stats: ArrayLike<number>,
  arm: number,
  alpha: number,
): Interval | null {
  const estimate = estimateEffect(stats, arm);
  if (!estimate) return null;
  if (usesScores(stats))
    return computeTInterval(estimate.effect, Math.sqrt(estimate.variance), estimate.degrees, alpha);
  const [treated, control] = [arm, 0].map((index) => toMeanSample(getOutcomeMoments(stats, index)));
  const toProportion = ({ total, mean }: MeanSample): Proportion => ({ count: total * mean, total });
  return label === null
    ? computeWelchInterval(treated, control, alpha)
    : computeNewcombeInterval(toProportion(treated), toProportion(control), alpha);
}

function markHarm(goal: TreatmentSummary['goal'], effect: Omit<TreatmentEffect, 'isHarmful'>): TreatmentEffect {
  return { ...effect, isHarmful: goal === 'maximize' ? (effect.high ?? 0) < 0 : (effect.low ?? 0) > 0 };
}

/** The covariance of the effects in two row sets that is due to the rows in both. */
function computeOverlapCovariance(rowSets: readonly Float64Array[], arm: number): number {
  const [first, second, intersection] = rowSets.map((stats) =>
    listEffectTerms(stats, arm).map(({ moments }) => moments),
  );
  const computeError = (moments: readonly number[]): number =>
    toMeanSample(moments).deviation / Math.sqrt(moments[WEIGHT]);
  return computeSum(
    first.map(
      (moments, term) =>
        computeOverlapCorrelation(toMoments(moments), toMoments(second[term]), toMoments(intersection[term])) *
        computeError(moments) *
        computeError(second[term]),
    ),
  );
}

export const TREATMENT_SUMMARY: SummaryOperations<'treatment'> = {
  summarize(target, { counts, weighted, effective }, _base, alpha) {
    const { label, goal } = target;
    const arms = target.arms.map((arm, index) => {
      const { weight, mean } = toMoments(getOutcomeMoments(weighted, index));
      return { arm, rowCount: getOutcomeMoments(counts, index)[WEIGHT], weight, outcome: weight > 0 ? mean : null };
    });
    const estimates = listEffects(effective);
    const effects = estimates.map((effect, output) =>
      markHarm(goal, {
        treatment: target.arms[output + 1],
        effect: Number.isNaN(effect) ? null : effect,
        ...(computeEffectInterval(target, effective, output + 1, alpha) ?? { low: null, high: null }),
      }),
    );
    return {
      outcomeLabel: label,
      goal,
      arms,
      effects,
      recommended: estimates.every(Number.isNaN) ? null : target.arms[recommendArm(target, estimates)],
      estimator: usesScores(weighted) ? 'doubly-robust' : 'difference',
      estimationRowCount: computeSum(arms.map((_, arm) => getEstimationWeight(counts, arm))),
    };
  },
  // The mean outcome over all arms.
  summarizeGroup({ effective }, { arms, name }) {
    const pooled = arms
      .map((_, arm) => getOutcomeMoments(effective, arm))
      .reduce((sum, moments) => REGRESSION_STATS.mergeStats(sum, moments));
    return REGRESSION_SUMMARY.summarizeGroup(
      { counts: pooled, weighted: pooled, effective: pooled },
      { task: 'regression', name },
    );
  },
  listRates: ({ effects, weight }) =>
    effects.map(({ effect, low, high }) => ({ rate: effect, low, high, lift: null, total: (effect ?? 0) * weight })),
  withIntervals: (summary, intervals) => ({
    ...summary,
    effects: summary.effects.map((effect, output) => markHarm(summary.goal, { ...effect, ...intervals[output] })),
  }),
  getRates: listEffects,
  getVariances: (stats) =>
    listTreatments(stats).map((arm) => (estimateEffect(stats, arm)?.variance ?? 0) * TREATMENT_STATS.getWeight(stats)),
  computeRateInterval: REGRESSION_SUMMARY.computeRateInterval,
  computeDifferences: ({ arms }, first, second, comparisonCount, intersection) =>
    listTreatments(first).map((arm) => {
      const [left, right] = [first, second].map((stats) => estimateEffect(stats, arm));
      if (!left || !right) return { label: arms[arm], ...UNKNOWN_DIFFERENCE };
      const overlaps = intersection && TREATMENT_STATS.getWeight(intersection) > 0;
      const covariance = overlaps ? computeOverlapCovariance([first, second, intersection], arm) : 0;
      const difference = left.effect - right.effect;
      const standardError = Math.sqrt(Math.max(0, left.variance + right.variance - 2 * covariance));
      const computeInterval = (alpha: number): Interval =>
        computeTInterval(difference, standardError, Math.min(left.degrees, right.degrees), alpha);
      const beyondChance = excludesZero(computeInterval(DEFAULT_SIGNIFICANCE_LEVEL / comparisonCount), difference);
      return { label: arms[arm], difference, ...computeInterval(DEFAULT_SIGNIFICANCE_LEVEL), beyondChance };
    }),
};
