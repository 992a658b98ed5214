import type { Task } from '../table/target-column.ts';

export const LEAF = -1;
/** A pseudo-branch: the row is distributed over all branches in proportion to their weights, as in C4.5. */
export const FRACTIONAL_BRANCH = -1;

export type Split =
  /**
   * `cuts` are the thresholds: branch `i` takes `cuts[i - 1] < value <= cuts[i]`. A `missingBranch` of `cuts.length + 1` is
   * a further branch that takes only missing values.
   */
  | {
      readonly kind: 'cuts';
      readonly feature: number;
      readonly cuts: readonly number[];
      readonly missingBranch: number;
    }
  /** Branch `i` takes the label codes in `groups[i]`; any label that no group lists takes `otherBranch`. */
  | {
      readonly kind: 'groups';
      readonly feature: number;
      readonly groups: readonly (readonly number[])[];
      readonly otherBranch: number;
      readonly missingBranch: number;
    }
  /** Branch 0 takes any value, branch 1 a missing one. */
  | { readonly kind: 'presence'; readonly feature: number };

export const SPLIT_KINDS = ['cuts', 'groups', 'presence'] as const;

/**
 * A tree as flat arrays indexed by node. The root is node 0. The children of a node are consecutive and follow it, so a
 * forward loop visits parents first and a backward loop children first. Read splits with `splitAt`.
 */
export interface Tree {
  /** The task that defines the layout of `stats`. A boosted tree is a regression tree for every target. */
  readonly task: Task;
  readonly nodeCount: number;
  /** -1 for the root. */
  readonly parent: Int32Array;
  /** `LEAF` for a leaf. */
  readonly feature: Int32Array;
  readonly firstChild: Int32Array;
  readonly childCount: Int32Array;
  /** An index into `SPLIT_KINDS`. */
  readonly splitKind: Int32Array;
  readonly missingBranch: Int32Array;
  readonly otherBranch: Int32Array;
  /** The keys of a node are `keys[keyStart[node] .. keyStart[node + 1]]`: its thresholds or label codes, ascending. */
  readonly keyStart: Int32Array;
  readonly keys: Float64Array;
  /** The branch of each label code in `keys`. */
  readonly keyBranch: Int32Array;
  /** The number of statistics per node in `stats` and `counts`.  */
  readonly statCount: number;
  /** Training statistics, including row weights, class weights and distributed rows. */
  readonly stats: Float64Array;
  /**
   * Unweighted statistics of the training rows that satisfy the node's condition. The same array as `stats` if nothing
   * is weighted.
   */
  readonly counts: Float64Array;
  /**
   * Null without row weights. Per node, `statCount + 1` elements: `counts` with the row weights, then the
   * `squaredWeight` of `TargetStats`.
   */
  readonly weightedCounts: Float64Array | null;
  /** The number of estimates per node. */
  readonly outputCount: number;
  /** The prediction of each node: class probabilities, a mean, or the scores of an ensemble member. */
  readonly estimates: Float64Array;
  /** The total weight of each node. */
  readonly cover: Float64Array;
}

/** All nodes start as leaves. */
export function allocateTree(task: Task, nodeCount: number, keyCount: number, statCount: number): Tree {
  const stats = new Float64Array(nodeCount * statCount);
  return {
    task,
    nodeCount,
    parent: new Int32Array(nodeCount).fill(-1),
    feature: new Int32Array(nodeCount).fill(LEAF),
    firstChild: new Int32Array(nodeCount),
    childCount: new Int32Array(nodeCount),
    splitKind: new Int32Array(nodeCount),
    missingBranch: new Int32Array(nodeCount),
    otherBranch: new Int32Array(nodeCount),
    keyStart: new Int32Array(nodeCount + 1),
    keys: new Float64Array(keyCount),
    keyBranch: new Int32Array(keyCount),
    statCount,
    stats,
    counts: stats,
    weightedCounts: null,
    outputCount: 0,
    estimates: new Float64Array(0),
    cover: new Float64Array(nodeCount),
  };
}

/** Whether any split may send a row down more than one branch. */
export function mayDistributeRows({ missingBranch, otherBranch }: Tree): boolean {
  return missingBranch.includes(FRACTIONAL_BRANCH) || otherBranch.includes(FRACTIONAL_BRANCH);
}

export function isLeaf(tree: Tree, node: number): boolean {
  return tree.feature[node] === LEAF;
}

export function getChildren(tree: Tree, node: number): number[] {
  return Array.from({ length: tree.childCount[node] }, (_, branch) => tree.firstChild[node] + branch);
}

export function getBranchCount(split: Split): number {
  if (split.kind === 'presence') return 2;
  return split.kind === 'cuts' ? Math.max(split.cuts.length, split.missingBranch) + 1 : split.groups.length;
}

/** The split of a node, or null for a leaf. */
export function splitAt(tree: Tree, node: number): Split | null {
  if (isLeaf(tree, node)) return null;
  const feature = tree.feature[node];
  const kind = SPLIT_KINDS[tree.splitKind[node]];
  if (kind === 'presence') return { kind, feature };
  const missingBranch = tree.missingBranch[node];
  const start = tree.keyStart[node];
  const end = tree.keyStart[node + 1];
  if (kind === 'cuts') return { kind, feature, cuts: Array.from(tree.keys.subarray(start, end)), missingBranch };
  const groups = Array.from({ length: tree.childCount[node] }, (): number[] => []);
  for (let key = start; key < end; key++) groups[tree.keyBranch[key]].push(tree.keys[key] | 0);
  return { kind, feature, groups, otherBranch: tree.otherBranch[node], missingBranch };
}

export function getNodeStats(tree: Tree, node: number): Float64Array {
  return tree.stats.subarray(node * tree.statCount, (node + 1) * tree.statCount);
}

export function getNodeCounts(tree: Tree, node: number): Float64Array {
  return tree.counts.subarray(node * tree.statCount, (node + 1) * tree.statCount);
}

export function getNodeEstimates(tree: Tree, node: number): Float64Array {
  return tree.estimates.subarray(node * tree.outputCount, (node + 1) * tree.outputCount);
}

/** Depth-first order: each node before its children, children left to right. */
export function listPreorder(tree: Tree, root = 0): number[] {
  const order: number[] = [];
  const stack = [root];
  for (let node = stack.pop(); node !== undefined; node = stack.pop()) {
    order.push(node);
    for (let branch = tree.childCount[node] - 1; branch >= 0; branch--) stack.push(tree.firstChild[node] + branch);
  }
  return order;
}

/** Leaves from left to right. */
export function listLeaves(tree: Tree, root = 0): number[] {
  return listPreorder(tree, root).filter((node) => isLeaf(tree, node));
}

export function countLeaves(tree: Tree): number {
  return tree.feature.reduce((count, feature) => count + Number(feature === LEAF), 0);
}

export function computeNodeDepths(tree: Tree): Int32Array {
  const depths = new Int32Array(tree.nodeCount);
  for (let node = 1; node < tree.nodeCount; node++) depths[node] = depths[tree.parent[node]] + 1;
  return depths;
}

export function computeTreeDepth(tree: Tree): number {
  return computeNodeDepths(tree).reduce((maxDepth, depth) => Math.max(maxDepth, depth), 0);
}

/** The nodes from the root to `node`, inclusive. */
export function getPath(tree: Tree, node: number): number[] {
  const path: number[] = [];
  for (let step = node; step >= 0; step = tree.parent[step]) path.push(step);
  return path.reverse();
}
