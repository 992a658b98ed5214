import type { ImpurityName } from '../../task/definition/task-definition.ts';
import type { SplitConstraint } from './split-constraint.ts';

export type CriterionName = ImpurityName;

/** Upper bounds on the gain, which let the splitter skip thresholds and bins. A bound may overestimate, never the reverse. */
export interface GainBound {
  /** False only if `computeGain(left)` is below `gainThreshold`. It should be cheaper than the gain. */
  canReachGain(left: Float64Array, gainThreshold: number): boolean;
  /** False only if no threshold inside the bin at `histogram[offset]` reaches `gainThreshold`. `left` sums the bins before it. */
  canBinExceedGain(left: Float64Array, histogram: Float64Array, offset: number, gainThreshold: number): boolean;
}

/** Scores the splits of one node from additive sums alone, whether they come from memory or from SQL. */
export interface Criterion {
  /**
   * Whether the gain is convex in the sums of the left branch. Only then are bins pruned and label subsets found by
   * sorting; any other criterion gets the exhaustive scan.
   */
  readonly isConvex: boolean;
  readonly bound: GainBound | null;
  readonly statCount: number;
  /** The degrees of freedom that each further branch of a multiway split adds. */
  readonly degreesPerBranch: number;
  /** Whether `penalized` selection ranks the near-best features by gain ratio, and not by gain. */
  readonly usesGainRatio: boolean;
  /** The sums of the current node, and its weight, size and proxy improvement. */
  readonly stats: Float64Array;
  readonly weight: number;
  readonly size: number;
  readonly proxyImprovement: number;
  /** The minimum size of a branch. Size is weight before class weights. */
  minSize: number;
  /** Gains closer than this are tied. It is relative to the node, so that the scale of the data does not matter. */
  tolerance: number;
  /** No threshold separates values this close. It is 0 except in C4.5. */
  resolution: number;
  /** Null unless the tree has monotonic constraints. */
  constraint: SplitConstraint | null;
  /** Switches to the rows that `stats` describes, minus those at `excluded[offset]`. */
  setNode(stats: Float64Array, excluded?: Float64Array, offset?: number): void;
  getWeight(stats: Float64Array, offset: number): number;
  getSize(stats: Float64Array, offset: number): number;
  /** The gain of the binary split whose left branch has these sums. */
  computeGain(left: Float64Array): number;
  /** The score of one branch. The gain of a multiway split is the sum over its branches minus `computeProxy`. */
  computeProxy(stats: Float64Array, offset: number): number;
  /** The rounding error of a gain at this node, for a relative precision of `epsilon`. */
  computeTolerance(epsilon: number): number;
  /** The gain that `nats` of log-likelihood correspond to at this node. */
  convertNats(nats: number): number;
  /** The sums by whose rate labels can be sorted for the subset search. */
  listOrderingStats(): number[];
  computeOrderingKey(stats: Float64Array, offset: number, statIndex: number): number;
}

/** Whether both branches of a binary split have the minimum size. */
export function isSizeValid({ size, minSize }: Criterion, leftSize: number): boolean {
  return leftSize >= minSize && size - leftSize >= minSize;
}

/** Whether the binary split whose left branch has these sums satisfies the monotonic constraints. */
export function isFeasible(criterion: Criterion, left: Float64Array, isPresenceSplit = false): boolean {
  const { constraint } = criterion;
  return (
    !constraint || constraint.isFeasible(criterion.getWeight(left, 0), left[constraint.statIndex], isPresenceSplit)
  );
}

/** Whether a binary split has the minimum branch size and is feasible. */
export function isSplitValid(criterion: Criterion, left: Float64Array, isPresenceSplit = false): boolean {
  return isSizeValid(criterion, criterion.getSize(left, 0)) && isFeasible(criterion, left, isPresenceSplit);
}

/** `stats += sign * source[offset ..]`. */
export function addStats(stats: Float64Array, source: Float64Array, offset: number, sign = 1): void {
  for (let statIndex = 0; statIndex < stats.length; statIndex++) stats[statIndex] += sign * source[offset + statIndex];
}

/** Faster than `fill` for a few elements. */
export function clearStats(stats: Float64Array): void {
  for (let statIndex = 0; statIndex < stats.length; statIndex++) stats[statIndex] = 0;
}
