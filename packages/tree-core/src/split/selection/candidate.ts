import type { Split } from '../../model/tree.ts';

/** A test that groups of rows do not differ in the target. */
export interface GroupTest {
  /** Pearson's chi-square for classes, and F for a numeric target. */
  readonly statistic: number;
  readonly degrees: number;
  /** Those of F's denominator; null for chi-square. */
  readonly residualDegrees: number | null;
  readonly logPValue: number;
}

/** One step of CHAID's merging, between two groups of label codes. */
export interface LabelMerge {
  readonly groups: readonly [readonly number[], readonly number[]];
  readonly logPValue: number;
}

/** The best split of a node on one feature. */
export interface Candidate {
  readonly feature: number;
  /** The increase in proxy improvement; see `Criterion`. */
  readonly gain: number;
  /** ln of the number of splits that this is the best of; for a multiway split, the gain expected by chance. */
  readonly logCandidateCount: number;
  /** The weight of each branch, excluding distributed rows. */
  readonly branchWeights: readonly number[];
  /** Set under `significance` selection. */
  readonly chaid?: {
    readonly merges: readonly LabelMerge[];
    /** The unadjusted test among the branches. */
    readonly test: GroupTest;
    /** Set if the labels are the intervals of a numeric feature. */
    readonly thresholds: readonly number[] | undefined;
  };
  /** Lazy, because computing a threshold may take a pass over the rows. */
  readonly toSplit: () => Split;
}
