import type { Interval } from './intervals.ts';
import { computeWilsonInterval, DEFAULT_Z } from './intervals.ts';
import { computeNormalQuantile, DEFAULT_SIGNIFICANCE_LEVEL } from './significance.ts';

/** The weight of the rows that leave the risk set at each of some ascending times: censored at `2j`, events at `2j + 1`. */
export type LifeTable = Float64Array;

export interface KaplanMeier {
  /** The survival at each time, up to the last at which a row is at risk. */
  readonly survival: Float64Array;
  /** Greenwood's variance of its logarithm. */
  readonly logVariance: Float64Array;
  readonly atRisk: Float64Array;
}

/** Subtracting fractional weights leaves this relative error where no row remains. */
const MIN_RISK_FRACTION = 1e-13;
/** R's tolerance for a survival of exactly one half. */
const MEDIAN_TOLERANCE = Math.sqrt(Number.EPSILON);

/** The weight at risk at each time. It is summed backward, so that it equals the last events exactly. */
export function computeRiskSets(table: LifeTable): Float64Array {
  const atRisk = new Float64Array(table.length / 2);
  for (let index = atRisk.length - 1, sum = 0; index >= 0; index--) {
    sum += table[2 * index] + table[2 * index + 1];
    atRisk[index] = sum;
  }
  return atRisk;
}

/** Kaplan and Meier 1958. */
export function estimateSurvival(table: LifeTable): KaplanMeier {
  const riskSets = computeRiskSets(table);
  const atRisk = riskSets.subarray(0, riskSets.findLastIndex((weight) => weight > MIN_RISK_FRACTION * riskSets[0]) + 1);
  const survival = new Float64Array(atRisk.length);
  const logVariance = new Float64Array(atRisk.length);
  for (let index = 0, probability = 1, variance = 0; index < atRisk.length; index++) {
    const events = table[2 * index + 1];
    if (events > 0) {
      probability *= Math.max(0, 1 - events / atRisk[index]);
      variance += events / (atRisk[index] * (atRisk[index] - events));
    }
    survival[index] = probability;
    logVariance[index] = variance;
  }
  return { survival, logVariance, atRisk };
}

/** The log-log interval at one time. It is undefined at 0 and 1, where Wilson's interval of the risk set is used. */
export function computeSurvivalInterval(
  { survival, logVariance, atRisk }: KaplanMeier,
  index: number,
  alpha: number = DEFAULT_SIGNIFICANCE_LEVEL,
): Interval {
  const probability = survival[index];
  if (probability === 1) return computeWilsonInterval(atRisk[index], atRisk[index], alpha);
  if (probability === 0) return computeWilsonInterval(0, atRisk[0], alpha);
  const z = alpha === DEFAULT_SIGNIFICANCE_LEVEL ? DEFAULT_Z : -computeNormalQuantile(alpha / 2);
  const exponent = Math.exp((z * Math.sqrt(logVariance[index])) / -Math.log(probability));
  return { low: probability ** exponent, high: probability ** (1 / exponent) };
}

/** The first time at which the curve is at most one half; the middle of a step of exactly one half, as in R. */
export function findMedianTime({ survival }: KaplanMeier, times: readonly number[]): number | null {
  const index = survival.findIndex((probability) => probability < 0.5 + MEDIAN_TOLERANCE);
  if (index < 0) return null;
  const isHalf = survival[index] > 0.5 - MEDIAN_TOLERANCE;
  const next = isHalf ? survival.findIndex((probability) => probability < survival[index]) : -1;
  return next < 0 ? times[index] : (times[index] + times[next]) / 2;
}

/** The area under the curve from `times[0]` to `times[end]`. The last value of the curve is carried forward. */
export function computeRestrictedMean({ survival }: KaplanMeier, times: readonly number[], end: number): number {
  let area = 0;
  for (let index = 0; index < end; index++)
    area += survival[Math.min(index, survival.length - 1)] * (times[index + 1] - times[index]);
  return area;
}

/** The Nelson-Aalen estimate at each time. */
export function computeCumulativeHazard(table: LifeTable): Float64Array {
  const hazards = computeRiskSets(table);
  for (let index = 0, sum = 0; index < hazards.length; index++) {
    if (table[2 * index + 1] > 0) sum += table[2 * index + 1] / hazards[index];
    hazards[index] = sum;
  }
  return hazards;
}

/** The observed events of `table`, and those expected at `cumulativeHazard`. */
export function countEvents(table: LifeTable, cumulativeHazard: Float64Array): { observed: number; expected: number } {
  let observed = 0;
  let expected = 0;
  for (let index = 0; index < cumulativeHazard.length; index++) {
    observed += table[2 * index + 1];
    expected += (table[2 * index] + table[2 * index + 1]) * cumulativeHazard[index];
  }
  return { observed, expected };
}
