import { decideClass } from '../../task/classification/decision.ts';
import { getClasses, getScoreTask, hasScoreTask } from '../../task/registry.ts';
import { getDecisionCosts } from '../decision-threshold.ts';
import type { Model } from '../model.ts';

/** The output of a model, as opposed to observed statistics. */
export interface Estimate {
  /** A class label, a number, the recommended arm or the relative risk. */
  readonly prediction: string | number;
  /** One per `listEstimateNames`, or the predicted number. A median that the curve does not reach is NaN. */
  readonly estimates: readonly number[];
}

function selectPrediction(model: Model, estimates: readonly number[]): string | number {
  const { target } = model;
  if (hasScoreTask(target)) {
    const { listChoices, choose } = getScoreTask(target);
    return choose ? listChoices(target)[choose(target, estimates)] : estimates[0];
  }
  const classes = getClasses(target);
  return classes.length > 0
    ? classes[decideClass(getDecisionCosts(model), estimates, 0, estimates.length)]
    : estimates[0];
}

export function createEstimate(model: Model, values: ArrayLike<number>): Estimate {
  const estimates = Array.from(values);
  return { prediction: selectPrediction(model, estimates), estimates };
}
