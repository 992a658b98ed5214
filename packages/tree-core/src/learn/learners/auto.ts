import { TASKS } from '../../table/target-column.ts';
import { fitTreeWithInteractions } from '../base/fit-interactions.ts';
import { fitTreeModel, TREE_LEARNER } from '../base/fit-tree.ts';
import type { Learner } from '../base/learner.ts';

const SINGLE_LEAF_NOTICE =
  'No split did better than chance, so the tree is one leaf. id3 or cart will fit the rows regardless.';

/** A small tree with calibrated probabilities: penalized split selection, then validated pruning and shrinkage. */
export const AUTO_LEARNER: Learner = {
  ...TREE_LEARNER,
  tasks: TASKS,
  options: [...TREE_LEARNER.options, 'monotonic'],
  splitter: { criterion: 'entropy', selection: 'penalized', allowsZeroGain: false },
  minLeafByTask: { classification: 0, regression: 2 },
  pruning: 'validated',
  excludesRestatements: true,
  ordersBands: true,
  fit(context, execution) {
    const model = fitTreeModel(context, execution, fitTreeWithInteractions);
    return model.tree.nodeCount > 1 ? model : { ...model, notices: [...model.notices, SINGLE_LEAF_NOTICE] };
  },
};
