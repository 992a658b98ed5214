import { TREE_LEARNER } from '../base/fit-tree.ts';
import type { Learner } from '../base/learner.ts';

/** SPSS's default. */
const BIN_COUNT = 10;
/** On a large table nearly every difference is significant, so by default a leaf has this fraction of the rows. */
const MIN_LEAF_FRACTION = 0.005;

/** CHAID (Kass 1980), with the F test for a numeric target. Its tests count rows, so `costs` and `balance` affect only the decision. */
export const CHAID_LEARNER: Learner = {
  ...TREE_LEARNER,
  options: [...TREE_LEARNER.options.filter((key) => key !== 'criterion'), 'significance'],
  splitter: { criterion: 'entropy', selection: 'significance', isMultiway: true, allowsZeroGain: false },
  binCount: BIN_COUNT,
  ordersBands: true,
  growsWithCosts: false,
  ignoresClassWeights: true,
  minLeafFraction: MIN_LEAF_FRACTION,
};
