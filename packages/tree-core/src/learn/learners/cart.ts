import { TREE_LEARNER } from '../base/fit-tree.ts';
import type { Learner } from '../base/learner.ts';

/** CART (Breiman et al. 1984), whose parameters are the splitter's defaults. */
export const CART_LEARNER: Learner = {
  ...TREE_LEARNER,
  options: [...TREE_LEARNER.options, 'monotonic'],
  keepsIdentifiers: true,
};
