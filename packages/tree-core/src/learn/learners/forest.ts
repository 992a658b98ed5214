import type { ImpurityTask } from '../../task/registry.ts';
import { toImpurityTask } from '../../task/registry.ts';
import type { Learner } from '../base/learner.ts';
import { createBaggingLearner } from '../ensemble/bagging.ts';

const DEFAULT_MAX_FEATURES: Record<ImpurityTask, (featureCount: number) => number> = {
  classification: Math.sqrt,
  regression: (featureCount) => featureCount / 2,
};

/** The random forest (Breiman 2001): bagging with features sampled for each split. */
export const FOREST_LEARNER: Learner = createBaggingLearner(({ features, target }) =>
  Math.max(1, Math.round(DEFAULT_MAX_FEATURES[toImpurityTask(target)](features.length))),
);
