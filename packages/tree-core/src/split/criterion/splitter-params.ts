import { DEFAULT_SIGNIFICANCE_LEVEL } from '../../statistics/significance.ts';
import type { CriterionName } from './criterion.ts';

/** The parameters that make the splitter behave as ID3, C4.5, CART, CHAID, auto or a boosting round. */
export interface SplitterParams {
  readonly criterion: CriterionName;
  /**
   * How the split is selected from the best split of each feature:
   * - `gain`: the highest gain;
   * - `ratio`: the highest gain ratio among those of at least average gain;
   * - `c45`: the same, with release 8's MDL penalty and minimum branch size for numeric splits;
   * - `penalized`: gain minus a multiple-comparison penalty, then the highest ratio among those near the best;
   * - `significance`: CHAID's lowest adjusted p-value, after merging the labels that do not differ.
   */
  readonly selection: 'gain' | 'ratio' | 'c45' | 'penalized' | 'significance';
  /** One branch per label, instead of two subsets. */
  readonly isMultiway: boolean;
  /** Rows with a missing value are distributed fractionally over all branches, instead of taking a learned branch. */
  readonly distributesMissing: boolean;
  /** The minimum size of a branch; in rows if `isExact` is false. */
  readonly minLeaf: number;
  /** The minimum gain per unit of node weight, with entropy in nats. */
  readonly minGain: number;
  /** Whether a split with zero gain is still made, since its descendants may have gain (as with XOR). */
  readonly allowsZeroGain: boolean;
  /** False for a boosting round, which splits at bin edges only. */
  readonly isExact: boolean;
  readonly l2Regularization: number;
  /** The level of the tests under `significance` selection. */
  readonly significance: number;
}

export const CART_PARAMS: SplitterParams = {
  criterion: 'gini',
  selection: 'gain',
  isMultiway: false,
  distributesMissing: false,
  minLeaf: 0,
  minGain: 0,
  allowsZeroGain: true,
  isExact: true,
  l2Regularization: 0,
  significance: DEFAULT_SIGNIFICANCE_LEVEL,
};
