import { computeSum } from '../../statistics/impurity.ts';
import { getImpurityTask } from '../../task/registry.ts';
import {
  computeFoldLosses,
  computeRepresentativeAlphas,
  getHeldOutWeight,
  type ValidationFold,
} from './validation-folds.ts';

export interface ValidatedStep {
  readonly alpha: number;
  /** The validation error (error rate or mean squared error) and its standard error. */
  readonly error: number;
  readonly standardError: number;
}

/** Cross-validates each alpha of a pruning path. */
export function crossValidateAlphas(path: readonly number[], folds: readonly ValidationFold[]): ValidatedStep[] {
  const representativeAlphas = computeRepresentativeAlphas(path);
  const task = getImpurityTask(folds[0].tree);
  const losses = folds.map((fold) => computeFoldLosses(fold, representativeAlphas, task.computeError));
  const weights = folds.map(getHeldOutWeight);
  const total = computeSum(weights);
  return path.map((alpha, step) => {
    const error = Math.max(0, computeSum(losses.map((byStep) => byStep[step])) / total);
    const squaredDeviations = computeSum(
      losses.map((byStep, fold) => weights[fold] * (byStep[step] / weights[fold] - error) ** 2),
    );
    const variance = task.computeErrorVariance(error, total, squaredDeviations / total / Math.max(1, folds.length - 1));
    return { alpha, error, standardError: Math.sqrt(variance) };
  });
}

/** The alpha of the smallest tree whose error is within `standardErrors` standard errors of the minimum. */
export function selectAlpha(path: readonly ValidatedStep[], standardErrors: number): number {
  const best = path.reduce((best, step) => (step.error < best.error ? step : best));
  const limit = best.error * (1 + 1e-9) + standardErrors * best.standardError;
  return (path.findLast((step) => step.error <= limit) ?? best).alpha;
}
