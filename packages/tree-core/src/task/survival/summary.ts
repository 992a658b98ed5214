import { computeProportionDifference, UNKNOWN_DIFFERENCE } from '../../statistics/difference.ts';
import { computeWilsonInterval } from '../../statistics/intervals.ts';
import type { KaplanMeier } from '../../statistics/kaplan-meier.ts';
import {
  computeRestrictedMean,
  computeSurvivalInterval,
  estimateSurvival,
  findMedianTime,
} from '../../statistics/kaplan-meier.ts';
import type { Target } from '../../table/target-column.ts';
import type { SurvivalPoint } from '../definition/results.ts';
import type { SummaryOperations } from '../definition/task-definition.ts';
import { countObservedEvents, getLifeTable } from './stats.ts';

/** A curve keeps a step for each fall of this size, or each fraction of the time axis. */
const CURVE_RESOLUTION = 1 / 50;

interface HorizonEstimate {
  readonly curve: KaplanMeier;
  /** The index in `curve` of the horizon, or of the curve's end if that is earlier. */
  readonly index: number;
  /** False if the curve ends before the horizon and above 0. */
  readonly isObserved: boolean;
}

export function estimateAtHorizon({ times, horizon }: Target<'survival'>, stats: ArrayLike<number>): HorizonEstimate {
  const curve = estimateSurvival(getLifeTable(stats));
  const index = Math.min(times.indexOf(horizon), curve.survival.length - 1);
  return { curve, index, isObserved: times[index] === horizon || curve.survival[index] === 0 };
}

/** The probability of an event by the horizon, with Greenwood's variance; NaN if it is not observed. */
function estimateEventRate(target: Target<'survival'>, stats: ArrayLike<number>): { rate: number; variance: number } {
  const { curve, index, isObserved } = estimateAtHorizon(target, stats);
  const probability = isObserved ? curve.survival[index] : Number.NaN;
  return { rate: 1 - probability, variance: probability > 0 ? probability ** 2 * curve.logVariance[index] : 0 };
}

function sampleCurve(curve: KaplanMeier, { times, horizon }: Target<'survival'>): SurvivalPoint[] {
  const { survival } = curve;
  const points: SurvivalPoint[] = [];
  for (let index = 0, last = 0; index < survival.length; index++) {
    const fall = survival[last] - survival[index];
    const isRequired = index === 0 || index === survival.length - 1 || times[index] === horizon;
    const isDistant = times[index] - times[last] >= CURVE_RESOLUTION * times[survival.length - 1];
    if (!isRequired && fall < CURVE_RESOLUTION && !(fall > 0 && isDistant)) continue;
    points.push({ time: times[index], probability: survival[index], ...computeSurvivalInterval(curve, index) });
    last = index;
  }
  return points;
}

function computeMeanToHorizon(target: Target<'survival'>, { curve }: HorizonEstimate): number | null {
  const { times, horizon } = target;
  return curve.survival.length > 0 ? computeRestrictedMean(curve, times, times.indexOf(horizon)) : null;
}

const complement = (probability: number | null): number | null => (probability === null ? null : 1 - probability);

/** The covariance of two estimates of survival that is due to the rows in both, from their influence functions. */
function computeOverlapCovariance(
  target: Target<'survival'>,
  sides: readonly Float64Array[],
  intersection: Float64Array,
): number {
  const [first, second] = sides.map((stats) => {
    const { curve, index } = estimateAtHorizon(target, stats);
    const { survival, logVariance, atRisk } = curve;
    const table = getLifeTable(stats);
    return (code: number): number => {
      const time = code >> 1;
      const jump = code & 1 && time <= index ? 1 / (atRisk[time] - table[code]) : 0;
      return survival[index] > 0 ? survival[index] * (logVariance[Math.min(time, index)] - jump) : 0;
    };
  });
  return getLifeTable(intersection).reduce(
    (sum, weight, code) => (weight > 0 ? sum + weight * first(code) * second(code) : sum),
    0,
  );
}

export const SURVIVAL_SUMMARY: SummaryOperations<'survival'> = {
  summarize(target, { counts, effective }, base, alpha) {
    const estimate = estimateAtHorizon(target, effective);
    const { curve, index, isObserved } = estimate;
    const baseRate = estimateEventRate(target, base).rate;
    const survival = {
      eventCount: countObservedEvents(counts),
      median: findMedianTime(curve, target.times),
      horizon: target.horizon,
      restrictedMean: computeMeanToHorizon(target, estimate),
      probability: isObserved ? curve.survival[index] : null,
      ...(isObserved ? computeSurvivalInterval(curve, index, alpha) : { low: null, high: null }),
      lift: isObserved && baseRate > 0 ? (1 - curve.survival[index]) / baseRate : null,
      curve: sampleCurve(curve, target),
    };
    return { survival };
  },
  summarizeGroup: ({ effective }, target) => ({
    classCounts: null,
    classWeights: null,
    mean: computeMeanToHorizon(target, estimateAtHorizon(target, effective)),
    deviation: null,
  }),
  listRates: ({ survival: { probability, low, high, lift }, weight }) => [
    {
      rate: complement(probability),
      low: complement(high),
      high: complement(low),
      lift,
      total: weight * (complement(probability) ?? 0),
    },
  ],
  withIntervals: (summary, [{ low, high }]) => ({
    ...summary,
    survival: { ...summary.survival, low: complement(high), high: complement(low) },
  }),
  getRates: (stats, target) => [estimateEventRate(target, stats).rate],
  getVariances: (stats, target) => [estimateEventRate(target, stats).variance * stats[0]],
  // Censoring makes the variance exceed that of a proportion, as if there were fewer rows.
  computeRateInterval(rate, variance, sampleSize) {
    const clamped = Math.min(1, Math.max(0, rate));
    const effectiveSize = sampleSize * Math.min(1, (clamped * (1 - clamped)) / variance || 1);
    return computeWilsonInterval(clamped * effectiveSize, effectiveSize);
  },
  computeDifferences(target, first, second, comparisonCount, intersection) {
    const estimates = [first, second].map((stats) => ({ ...estimateEventRate(target, stats), weight: stats[0] }));
    if (estimates.some(({ rate }) => Number.isNaN(rate))) return [{ label: null, ...UNKNOWN_DIFFERENCE }];
    const [left, right] = estimates.map(({ rate, variance, weight }) => {
      const total = variance > 0 ? (rate * (1 - rate)) / variance : weight;
      return { count: rate * total, total };
    });
    const covariance = intersection?.[0] ? computeOverlapCovariance(target, [first, second], intersection) : 0;
    const correlation = covariance / Math.sqrt(estimates[0].variance * estimates[1].variance) || 0;
    return [computeProportionDifference(left, right, comparisonCount, correlation)];
  },
};
