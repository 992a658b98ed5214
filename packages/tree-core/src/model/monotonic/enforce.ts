import { fitIsotonic } from '../../statistics/isotonic.ts';
import type { Tree } from '../tree.ts';
import { getChildren, getNodeEstimates, isLeaf } from '../tree.ts';
import type { MonotonicConstraints } from './constraints.ts';
import { listLowerLeaves, sortLeavesTopologically } from './leaf-order.ts';

/** Sets one class probability, and scales the others so that they still sum to 1. */
function setEstimate({ estimates, outputCount }: Tree, node: number, output: number, value: number): void {
  const offset = node * outputCount;
  let remainder = 0;
  for (let other = 0; other < outputCount; other++) if (other !== output) remainder += estimates[offset + other];
  for (let index = offset; index < offset + outputCount; index++)
    estimates[index] = (1 - value) * (remainder > 0 ? estimates[index] / remainder : 1 / (outputCount - 1));
  estimates[offset + output] = value;
}

/**
 * Pools the estimates of leaves that break a constraint. It works on any structure, so it holds after pruning, shrinkage
 * and manual splits. A tree that satisfies the constraints is unchanged.
 */
export function enforceMonotonicity(tree: Tree, constraints: MonotonicConstraints | null): Tree {
  if (!constraints) return tree;
  const observed = tree.cover.map((_, node) => tree.estimates[node * tree.outputCount + constraints.output]);
  const leaves = sortLeavesTopologically(tree, constraints);
  const fitted = fitIsotonic(observed, tree.cover, leaves, listLowerLeaves(tree, constraints));
  const enforced = { ...tree, estimates: tree.estimates.slice() };
  for (const leaf of leaves)
    if (fitted[leaf] !== observed[leaf]) setEstimate(enforced, leaf, constraints.output, fitted[leaf]);
  return enforced;
}

/** 1 for each split whose leaves all have the same estimates, as pooling may leave them. */
export function findConstantSplits(tree: Tree): Uint8Array {
  const isConstant = new Uint8Array(tree.nodeCount);
  const firstLeaves = new Int32Array(tree.nodeCount);
  for (let node = tree.nodeCount - 1; node >= 0; node--) {
    firstLeaves[node] = isLeaf(tree, node) ? node : firstLeaves[tree.firstChild[node]];
    const expected = getNodeEstimates(tree, firstLeaves[node]);
    const isEqual = (child: number): boolean =>
      (isLeaf(tree, child) || isConstant[child] === 1) &&
      getNodeEstimates(tree, firstLeaves[child]).every((estimate, output) => estimate === expected[output]);
    isConstant[node] = Number(!isLeaf(tree, node) && getChildren(tree, node).every(isEqual));
  }
  return isConstant;
}
