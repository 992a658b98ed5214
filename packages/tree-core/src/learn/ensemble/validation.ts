import { getSumLayout, type SplitTarget } from '../../split/input/split-target.ts';
import { createFolds, createHoldout } from '../../table/dependent-folds.ts';
import type { TrainTestSplit } from '../../table/folds.ts';
import type { TrainingContext } from '../base/learner.ts';
import { createSeededSplitRequest } from '../base/row-dependence.ts';

/** With fewer rows, held-out results are noise. */
export const MIN_ROWS_FOR_VALIDATION = 20;
/** With fewer rows, one holdout is too noisy, so all folds are used. */
const MIN_ROWS_FOR_SINGLE_HOLDOUT = 5000;

export function createEnsembleSplits(context: TrainingContext): TrainTestSplit[] {
  const request = createSeededSplitRequest(context);
  return context.rows.length >= MIN_ROWS_FOR_SINGLE_HOLDOUT ? [createHoldout(request, 0.2)] : createFolds(request, 4);
}

/** Removes the class weights from the intercepts of a softmax model, so that its probabilities are on the table's scale. */
export function removeClassWeights(base: readonly number[], splitTarget: SplitTarget): number[] {
  const classWeights = getSumLayout(splitTarget).classes?.classWeights;
  return base.map((score, output) => (classWeights ? score - Math.log(classWeights[output] / classWeights[0]) : score));
}
