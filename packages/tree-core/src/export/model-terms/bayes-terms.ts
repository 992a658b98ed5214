import type { BayesModel } from '../../model/model.ts';
import { computeClassPriors, createLogLikelihood } from '../../model/predict/naive-bayes.ts';

/** Represents ln 0, which JSON and SQL cannot. Sums that contain it stay finite and below `LOG_ZERO / 2`. */
export const LOG_ZERO = -1e300;

/**
 * The contribution of one feature to each class score: per label, or `-((x - mean) / deviation)² / 2 + logNormalizer`.
 */
export type BayesTerm = { readonly feature: number } & (
  | { readonly logs: readonly (readonly number[])[] }
  | {
      readonly means: readonly number[];
      readonly deviations: readonly number[];
      readonly logNormalizers: readonly number[];
    }
);

export function computeLogPriors(model: BayesModel): number[] {
  return computeClassPriors(model).map((prior) => Math.max(LOG_ZERO, Math.log(prior)));
}

export function computeBayesTerms(model: BayesModel): BayesTerm[] {
  return model.likelihoods.map((likelihood, feature) => {
    const getLogLikelihood = createLogLikelihood(model, feature);
    if (likelihood.kind === 'normal') {
      const { means, deviations } = likelihood;
      return {
        feature,
        means,
        deviations,
        logNormalizers: means.map((mean, classIndex) => getLogLikelihood(mean, classIndex)),
      };
    }
    const logs = model.features[feature].labels.map((_, code) =>
      model.classWeights.map((_, classIndex) => Math.max(LOG_ZERO, getLogLikelihood(code, classIndex))),
    );
    return { feature, logs };
  });
}
