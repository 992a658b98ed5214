import { collapseZeroGainSubtrees } from '../../tree/prune/error-based.ts';
import { TREE_LEARNER } from '../base/fit-tree.ts';
import type { Learner } from '../base/learner.ts';

/** C4.5 release 8 (Quinlan 1993, 1996), which Weka implements as J48. */
export const C45_LEARNER: Learner = {
  ...TREE_LEARNER,
  tasks: ['classification'],
  splitter: {
    criterion: 'entropy',
    selection: 'c45',
    isMultiway: true,
    distributesMissing: true,
    allowsZeroGain: false,
    minLeaf: 2,
  },
  pruning: 'error-based',
  keepsIdentifiers: true,
  simplifyTree: collapseZeroGainSubtrees,
};
