import { TREE_LEARNER } from '../base/fit-tree.ts';
import type { Learner } from '../base/learner.ts';

/** ID3 (Quinlan 1986), with threshold splits for numeric features. */
export const ID3_LEARNER: Learner = {
  ...TREE_LEARNER,
  splitter: { criterion: 'entropy', isMultiway: true, allowsZeroGain: false },
  keepsIdentifiers: true,
};
