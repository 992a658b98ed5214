import type { Learner } from '../base/learner.ts';
import { createBaggingLearner } from '../ensemble/bagging.ts';

/** Bagging (Breiman 1996). */
export const BAGGING_LEARNER: Learner = createBaggingLearner(({ features }) => features.length);
