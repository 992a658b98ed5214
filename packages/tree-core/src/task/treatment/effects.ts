import type { Target } from '../../table/target-column.ts';
import { toMeanSample } from '../regression/stats.ts';
import { countArms, getEstimationWeight, getOutcomeMoments, getScoreMoments, usesScores } from './stats.ts';

/** The moments whose means, with these signs, add up to the effect of `arm`. They describe disjoint rows. */
export function listEffectTerms(stats: ArrayLike<number>, arm: number): { moments: number[]; sign: number }[] {
  return usesScores(stats)
    ? [{ moments: getScoreMoments(stats, arm), sign: 1 }]
    : [
        { moments: getOutcomeMoments(stats, arm), sign: 1 },
        { moments: getOutcomeMoments(stats, 0), sign: -1 },
      ];
}

export interface EffectEstimate {
  readonly effect: number;
  readonly variance: number;
  /** One less than the rows of the smaller arm. */
  readonly degrees: number;
}

/**
 * Null if the arm or the control has fewer than two rows. With `reference`, no term has a smaller deviation than it has
 * there, which guards a test against a subset that happens to miss a rare class or a long tail.
 */
export function estimateEffect(stats: ArrayLike<number>, arm: number, reference = stats): EffectEstimate | null {
  const degrees = Math.min(getEstimationWeight(stats, arm), getEstimationWeight(stats, 0)) - 1;
  if (degrees < 1 - 1e-9) return null;
  const referenceTerms = listEffectTerms(reference, arm);
  let effect = 0;
  let variance = 0;
  for (const [index, { moments, sign }] of listEffectTerms(stats, arm).entries()) {
    const { mean, deviation, total } = toMeanSample(moments);
    effect += sign * mean;
    variance += Math.max(deviation, toMeanSample(referenceTerms[index].moments).deviation) ** 2 / total;
  }
  return { effect, variance, degrees };
}

/** The arm index of each treatment. */
export function listTreatments(stats: ArrayLike<number>): number[] {
  return Array.from({ length: countArms(stats.length) - 1 }, (_, output) => output + 1);
}

/** The effect of each treatment; NaN where it is unknown. */
export function listEffects(stats: ArrayLike<number>): number[] {
  return listTreatments(stats).map((arm) => estimateEffect(stats, arm)?.effect ?? Number.NaN);
}

/** 1 if a higher outcome is better, and -1 if a lower one is. */
export function getGoalSign({ goal }: Pick<Target<'treatment'>, 'goal'>): number {
  return goal === 'maximize' ? 1 : -1;
}

/** The index of the treatment that best serves the goal, by the effects from `offset` on. A tie goes to the earlier one. */
export function findBestTreatment(target: Target<'treatment'>, effects: ArrayLike<number>, offset = 0): number {
  const sign = getGoalSign(target);
  let best = 0;
  for (let output = 1; output < target.arms.length - 1; output++) {
    if (sign * effects[offset + output] > sign * effects[offset + best] || Number.isNaN(effects[offset + best]))
      best = output;
  }
  return best;
}

/** The index of the best treatment's arm if it gains more than its cost, and otherwise that of the control. */
export function recommendArm(target: Target<'treatment'>, effects: ArrayLike<number>, offset = 0): number {
  const best = findBestTreatment(target, effects, offset);
  return getGoalSign(target) * effects[offset + best] > target.treatmentCost ? best + 1 : 0;
}
