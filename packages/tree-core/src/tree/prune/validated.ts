import type { CriterionName } from '../../split/criterion/criterion.ts';
import { argMax, computeSum } from '../../statistics/impurity.ts';
import { getImpurityTask } from '../../task/registry.ts';
import {
  computeFoldLosses,
  computeRepresentativeAlphas,
  getHeldOutWeight,
  type ValidationFold,
} from './validation-folds.ts';

const SHRINKAGES = [1, 2, 4, 8, 16, 32, 64, 128, 256];
/** The loss is multiplied by `leafCount ** SIZE_EXPONENT`, so a tree of twice the size must be about 0.4% better. */
const SIZE_EXPONENT = 0.006;
/** In nats. It decides where the loss is too small for a fraction of it to exceed noise, as with a rare class. */
const LEAF_PENALTY = 0.2;
/** A split is weak if it gains fewer nats per added leaf than this times the logarithm of the row count, as in BIC. */
const WEAK_SPLIT_FACTOR = 0.8;
/**
 * The fraction by which weak splits must lower the held-out loss. Where they are noise the loss curve is flat, and its
 * minimum would move with the folds.
 */
const WEAK_SPLIT_MARGINS = { classes: 0.12, variance: 0.04 };
/** The held-out log-likelihood, in nats, by which a tree must beat a single leaf. Noise rarely reaches it. */
const MIN_LOG_LIKELIHOOD_GAIN = 1.5;

export interface Regularization {
  readonly alpha: number;
  readonly shrinkage: number;
}

/**
 * Selects alpha and shrinkage jointly by held-out loss. `alphas` is the pruning path of the full tree, `leafCounts` its
 * size at each, and `weight` that of its root.
 */
export function selectRegularization(
  {
    alphas,
    leafCounts,
    weight,
    criterion,
  }: { alphas: readonly number[]; leafCounts: ArrayLike<number>; weight: number; criterion: CriterionName },
  folds: readonly ValidationFold[],
): Regularization {
  const { computeValidationLoss } = getImpurityTask(folds[0].tree);
  const representativeAlphas = computeRepresentativeAlphas(alphas);
  const steps = alphas.map((alpha) => ({ alpha, shrinkage: 0, loss: Infinity }));
  for (const shrinkage of SHRINKAGES) {
    const foldLosses = folds.map((fold) =>
      computeFoldLosses(fold, representativeAlphas, computeValidationLoss, shrinkage),
    );
    for (const [index, step] of steps.entries()) {
      const loss = Math.max(0, computeSum(foldLosses.map((losses) => losses[index])));
      if (loss < step.loss) Object.assign(step, { shrinkage, loss });
    }
  }
  const heldOutWeight = computeSum(folds.map(getHeldOutWeight));
  const minLoss = steps.reduce((min, { loss }) => Math.min(min, loss), Infinity);
  // A nat of a squared error is twice the residual variance. Gini impurity has no scale in nats.
  const lossPerNat = criterion === 'variance' ? (2 * minLoss) / heldOutWeight : 1;
  const alphaPerNat = criterion === 'entropy' ? Math.LOG2E : criterion === 'variance' ? lossPerNat : 0;
  const weakAlpha = (WEAK_SPLIT_FACTOR * Math.log(weight) * alphaPerNat) / weight;
  const leafPenalty = (LEAF_PENALTY * lossPerNat * heldOutWeight) / weight;
  const penalizedLosses = steps.map(({ loss }, index) => {
    const margin =
      alphas[index + 1] < weakAlpha ? WEAK_SPLIT_MARGINS[criterion === 'variance' ? 'variance' : 'classes'] : 0;
    return loss * leafCounts[index] ** SIZE_EXPONENT * (1 + margin) + leafPenalty * leafCounts[index];
  });
  const best = steps[argMax(penalizedLosses.map((loss) => -loss))];
  // Repeated folds test the same rows again.
  const [testedWeight, singleLeafLoss] = [Math.min(weight, heldOutWeight), steps[steps.length - 1].loss];
  // The normal approximation overstates the gain for a rare class, whose loss is itself near nats.
  const logLikelihoodGain = Math.min(
    (testedWeight / 2) * Math.log(singleLeafLoss / best.loss),
    criterion === 'variance' ? Infinity : ((singleLeafLoss - best.loss) * testedWeight) / heldOutWeight / 2,
  );
  return logLikelihoodGain >= MIN_LOG_LIKELIHOOD_GAIN ? best : { alpha: Infinity, shrinkage: 0 };
}
