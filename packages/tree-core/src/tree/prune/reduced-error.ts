import { getChildren, isLeaf, type Tree } from '../../model/tree.ts';
import { getImpurityTask } from '../../task/registry.ts';

/** Marks, bottom-up, each split whose held-out loss is no lower than that of a leaf (Quinlan 1987). */
export function findPrunableNodes(tree: Tree, heldOut: Float64Array): Uint8Array {
  const { computeError } = getImpurityTask(tree);
  const minLosses = new Float64Array(tree.nodeCount);
  const isPrunable = new Uint8Array(tree.nodeCount);
  for (let node = tree.nodeCount - 1; node >= 0; node--) {
    const leafLoss = computeError(tree, heldOut, node);
    const subtreeLoss = isLeaf(tree, node)
      ? leafLoss
      : getChildren(tree, node).reduce((sum, child) => sum + minLosses[child], 0);
    isPrunable[node] = Number(leafLoss <= subtreeLoss * (1 + 1e-9));
    minLosses[node] = Math.min(leafLoss, subtreeLoss);
  }
  return isPrunable;
}
