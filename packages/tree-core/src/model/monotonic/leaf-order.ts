import { LeafwiseError } from '../../runtime/errors.ts';
import { formatCount } from '../../statistics/format.ts';
import type { Tree } from '../tree.ts';
import { countLeaves, getChildren, getPath, isLeaf, LEAF, listLeaves, splitAt } from '../tree.ts';
import type { MonotonicConstraints } from './constraints.ts';

/** The pairs grow faster than the leaves, and each takes memory. */
const MAX_PAIR_COUNT = 50_000_000;

// The bits of `Regions.masks`. Label codes beyond `LABEL_BIT_COUNT` share bits, which can only add pairs.
const MISSING_BIT = 1;
const UNSEEN_BIT = 2;
const LABEL_BIT_COUNT = 30;
const LABEL_BITS = ~(MISSING_BIT | UNSEEN_BIT);

/** Each index is a set of values of one feature: those in `lows < value <= highs` that have a bit in `masks`. */
interface Regions {
  readonly lows: Float64Array;
  readonly highs: Float64Array;
  readonly masks: Int32Array;
}

function createRegions(length: number): Regions {
  return {
    lows: new Float64Array(length).fill(-Infinity),
    highs: new Float64Array(length).fill(Infinity),
    masks: new Int32Array(length).fill(-1),
  };
}

function computeLabelMask(codes: readonly number[]): number {
  return codes.reduce((mask, code) => mask | (4 << (code % LABEL_BIT_COUNT)), 0);
}

/** For each node but the root, the values that take its branch. A constrained category is split into runs of codes. */
function createBranchRegions(tree: Tree, { directions, labelCounts }: MonotonicConstraints): Regions {
  const regions = createRegions(tree.nodeCount);
  for (let node = 0; node < tree.nodeCount; node++) {
    const split = splitAt(tree, node);
    for (let branch = 0; split && branch < tree.childCount[node]; branch++) {
      const child = tree.firstChild[node] + branch;
      let mask = LABEL_BITS;
      if (split.kind === 'presence') mask = branch === 0 ? ~MISSING_BIT : 0;
      else if (split.kind === 'cuts') {
        regions.lows[child] = branch === 0 ? -Infinity : (split.cuts[branch - 1] ?? Infinity);
        regions.highs[child] = split.cuts[branch] ?? Infinity;
      } else if (directions[split.feature] !== 0) {
        regions.lows[child] = branch === 0 ? -Infinity : split.groups[branch][0] - 1;
        regions.highs[child] = (split.groups[branch + 1]?.[0] ?? Infinity) - 1;
      } else if (branch !== split.otherBranch) mask = computeLabelMask(split.groups[branch]);
      else if (labelCounts[split.feature] <= LABEL_BIT_COUNT)
        mask &= ~computeLabelMask(split.groups.toSpliced(branch, 1).flat());
      if (split.kind === 'groups' && branch === split.otherBranch) mask |= UNSEEN_BIT;
      regions.masks[child] = branch === tree.missingBranch[node] ? mask | MISSING_BIT : mask;
    }
  }
  return regions;
}

/** The leaves under `root` that overlap `box` in every other feature, and take `box.lows[feature]` in `feature`. */
function findNeighbors(tree: Tree, branches: Regions, box: Regions, root: number, feature: number): number[] {
  const { firstChild, childCount, feature: features } = tree;
  const { lows, highs, masks } = branches;
  const neighbors: number[] = [];
  const stack = [root];
  for (let node = stack.pop(); node !== undefined; node = stack.pop()) {
    const splitFeature = features[node];
    if (splitFeature === LEAF) {
      neighbors.push(node);
      continue;
    }
    const [low, high] = [box.lows[splitFeature], box.highs[splitFeature]];
    const mask = box.masks[splitFeature] & (splitFeature === feature ? LABEL_BITS : -1);
    for (let child = firstChild[node], end = child + childCount[node]; child < end; child++) {
      const sharedMask = mask & masks[child];
      const overlaps =
        splitFeature === feature ? lows[child] < low && low <= highs[child] : lows[child] < high && low < highs[child];
      if ((sharedMask & ~LABEL_BITS) !== 0 || (sharedMask !== 0 && overlaps)) stack.push(child);
    }
  }
  return neighbors;
}

/**
 * For each leaf, the leaves whose estimate must not exceed its own: those that a row moves to or from when only a
 * constrained feature changes, across one threshold. Throws `LIMIT_EXCEEDED` if there are too many.
 */
export function listLowerLeaves(tree: Tree, constraints: MonotonicConstraints): number[][] {
  const { directions } = constraints;
  const branches = createBranchRegions(tree, constraints);
  const lowerLeaves = Array.from({ length: tree.nodeCount }, (): number[] => []);
  const box = createRegions(directions.length);
  let pairCount = 0;
  for (const leaf of listLeaves(tree)) {
    const path = getPath(tree, leaf).slice(1);
    /** By constrained feature: the node on the path that sets the lower end of the leaf's interval. */
    const boundingNodes = new Map<number, number>();
    for (const child of path) {
      const feature = tree.feature[tree.parent[child]];
      if (directions[feature] !== 0 && branches.lows[child] > box.lows[feature]) boundingNodes.set(feature, child);
      box.lows[feature] = Math.max(box.lows[feature], branches.lows[child]);
      box.highs[feature] = Math.min(box.highs[feature], branches.highs[child]);
      box.masks[feature] &= branches.masks[child];
    }
    for (const [feature, child] of boundingNodes) {
      if (box.lows[feature] >= box.highs[feature]) continue;
      const neighbors = findNeighbors(tree, branches, box, child - 1, feature);
      for (const neighbor of neighbors) {
        if (directions[feature] > 0) lowerLeaves[leaf].push(neighbor);
        else lowerLeaves[neighbor].push(leaf);
      }
      pairCount += neighbors.length;
    }
    if (pairCount > MAX_PAIR_COUNT)
      throw new LeafwiseError(
        'LIMIT_EXCEEDED',
        `A tree of ${formatCount(countLeaves(tree), 'leaf', 'leaves')} is too large for \`monotonic\`. Raise \`minLeaf\`.`,
      );
    for (const child of path) {
      const feature = tree.feature[tree.parent[child]];
      [box.lows[feature], box.highs[feature], box.masks[feature]] = [-Infinity, Infinity, -1];
    }
  }
  return lowerLeaves;
}

/** The leaves, with each after all its lower leaves. */
export function sortLeavesTopologically(tree: Tree, { directions }: MonotonicConstraints): number[] {
  const leaves: number[] = [];
  const stack = [0];
  for (let node = stack.pop(); node !== undefined; node = stack.pop()) {
    if (isLeaf(tree, node)) leaves.push(node);
    else
      for (const child of directions[tree.feature[node]] < 0
        ? getChildren(tree, node)
        : getChildren(tree, node).reverse())
        stack.push(child);
  }
  return leaves;
}
