import * as v from 'valibot';
import { MAX_DATE } from '../../condition/read-condition.ts';
import type { Task } from '../../table/target-column.ts';
import type { Feature } from '../model.ts';
import { allocateTree, FRACTIONAL_BRANCH, LEAF, SPLIT_KINDS, type Tree } from '../tree.ts';

function createListSchema(isItem: (item: unknown) => boolean, expected: string): v.GenericSchema<number[]> {
  // One loop over the list; a schema call per item would take seconds on a forest.
  return v.custom<number[]>((list) => Array.isArray(list) && list.every(isItem), `expected a list of ${expected}`);
}

export const numberList = createListSchema(Number.isFinite, 'finite numbers');
const integerList = createListSchema((item) => typeof item === 'number' && (item | 0) === item, 'integers');

/** Nodes in level order. `feature`, `cover`, `totals`, `counts` and `estimates` are per node, the rest per split. */
export const storedTreeSchema = v.object({
  feature: integerList,
  childCount: integerList,
  splitKind: integerList,
  missingBranch: integerList,
  otherBranch: integerList,
  keyCount: integerList,
  keys: numberList,
  keyBranch: integerList,
  cover: numberList,
  /** Absent in a file without training statistics. */
  totals: v.optional(numberList),
  counts: v.optional(numberList),
  weightedCounts: v.optional(numberList),
  /** JSON writes NaN as null, which only a survival tree may hold. */
  estimates: createListSchema((item) => item === null || Number.isFinite(item), 'finite numbers'),
});

export type StoredTree = v.InferOutput<typeof storedTreeSchema>;

function toArray(values: ArrayLike<number>): number[] {
  const list = new Array<number>(values.length);
  for (let index = 0; index < values.length; index++) list[index] = values[index];
  return list;
}

export function storeTree(tree: Tree): StoredTree {
  const splits: number[] = [];
  for (let node = 0; node < tree.nodeCount; node++) if (tree.feature[node] !== LEAF) splits.push(node);
  const selectSplitNodes = (values: Int32Array): number[] => splits.map((node) => values[node]);
  return {
    feature: toArray(tree.feature),
    childCount: selectSplitNodes(tree.childCount),
    splitKind: selectSplitNodes(tree.splitKind),
    missingBranch: selectSplitNodes(tree.missingBranch),
    otherBranch: selectSplitNodes(tree.otherBranch),
    keyCount: splits.map((node) => tree.keyStart[node + 1] - tree.keyStart[node]),
    keys: toArray(tree.keys),
    keyBranch: toArray(tree.keyBranch),
    cover: toArray(tree.cover),
    totals: toArray(tree.stats),
    counts: tree.counts === tree.stats ? undefined : toArray(tree.counts),
    weightedCounts: tree.weightedCounts ? toArray(tree.weightedCounts) : undefined,
    estimates: toArray(tree.estimates),
  };
}

/** A date outside the range of `Date` cannot be printed. */
export function isFeatureValue(type: Feature['type'], value: number): boolean {
  return type !== 'date' || Math.abs(value) <= MAX_DATE;
}

function isValidSplit(tree: Tree, node: number, feature: Feature | undefined, mayDistribute: boolean): boolean {
  const kind = SPLIT_KINDS[tree.splitKind[node]];
  const count = tree.childCount[node];
  const start = tree.keyStart[node];
  const end = tree.keyStart[node + 1];
  const isBranch = (branch: number): boolean =>
    (branch >= 0 && branch < count) || (mayDistribute && branch === FRACTIONAL_BRANCH);
  if (!feature || !kind || count < 2 || end < start || !isBranch(tree.missingBranch[node])) return false;
  for (let key = start + 1; key < end; key++) if (!(tree.keys[key] > tree.keys[key - 1])) return false;
  if (kind === 'presence') return count === 2 && end === start && tree.missingBranch[node] === 1;
  if (kind === 'cuts') {
    const isInRange =
      isFeatureValue(feature.type, tree.keys[start]) && isFeatureValue(feature.type, tree.keys[end - 1]);
    const branchCount = Math.max(end - start, tree.missingBranch[node]) + 1;
    return feature.type !== 'category' && end > start && count === branchCount && count <= end - start + 2 && isInRange;
  }
  for (let key = start; key < end; key++) {
    if (feature.labels[tree.keys[key]] === undefined || tree.keyBranch[key] < 0 || tree.keyBranch[key] >= count)
      return false;
  }
  return feature.type === 'category' && isBranch(tree.otherBranch[node]);
}

/** Returns the flat tree, or null unless every index is in bounds and every traversal terminates. */
export function restoreTree(
  stored: StoredTree,
  task: Task,
  statCount: number,
  features: readonly Feature[],
  mayDistribute: boolean,
): Tree | null {
  const nodeCount = stored.feature.length;
  const stats = stored.totals ? Float64Array.from(stored.totals) : new Float64Array(nodeCount * statCount);
  const tree: Tree = {
    ...allocateTree(task, nodeCount, 0, 0),
    feature: Int32Array.from(stored.feature),
    keys: Float64Array.from(stored.keys),
    keyBranch: Int32Array.from(stored.keyBranch),
    statCount: stats.length / nodeCount,
    stats,
    counts: stored.counts ? Float64Array.from(stored.counts) : stats,
    weightedCounts: stored.weightedCounts ? Float64Array.from(stored.weightedCounts) : null,
    outputCount: stored.estimates.length / nodeCount,
    estimates:
      task === 'survival'
        ? Float64Array.from(stored.estimates, (value) => value ?? Number.NaN)
        : Float64Array.from(stored.estimates),
    cover: Float64Array.from(stored.cover),
  };
  let next = 1;
  for (let node = 0, split = 0; node < nodeCount; node++) {
    tree.keyStart[node + 1] = tree.keyStart[node];
    if (node >= next) return null;
    if (tree.feature[node] === LEAF) continue;
    tree.keyStart[node + 1] += stored.keyCount[split];
    tree.childCount[node] = stored.childCount[split];
    tree.splitKind[node] = stored.splitKind[split];
    tree.missingBranch[node] = stored.missingBranch[split];
    tree.otherBranch[node] = stored.otherBranch[split++];
    tree.firstChild[node] = next;
    next += tree.childCount[node];
    const isInBounds = next <= nodeCount && tree.keyStart[node + 1] <= tree.keys.length;
    if (!isInBounds || !isValidSplit(tree, node, features[tree.feature[node]], mayDistribute)) return null;
    tree.parent.fill(node, tree.firstChild[node], next);
  }
  const lengthsAgree =
    tree.cover.length === nodeCount &&
    (task === 'survival' || stored.estimates.every(Number.isFinite)) &&
    tree.counts.length === stats.length &&
    (!tree.weightedCounts || tree.weightedCounts.length === stats.length + nodeCount) &&
    tree.keyBranch.length === tree.keys.length;
  return lengthsAgree && Number.isInteger(tree.statCount) && Number.isInteger(tree.outputCount) ? tree : null;
}
