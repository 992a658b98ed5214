import type { EstimatorParams } from '../task/definition/task-definition.ts';
import { getTask } from '../task/registry.ts';
import type { Tree } from './tree.ts';
import { getNodeStats } from './tree.ts';

const UNADJUSTED: EstimatorParams = { laplace: false, costFactors: [] };

/**
 * Computes the prediction of each node; an empty node predicts as its parent does. With `shrinkage`, each step from a
 * parent to a child is divided by `1 + shrinkage / parentWeight` (hierarchical shrinkage, Agarwal et al. 2022).
 */
export function withEstimates(tree: Tree, shrinkage: number, params: EstimatorParams = UNADJUSTED): Tree {
  const { nodeCount, parent, cover } = tree;
  const task = getTask(tree);
  const outputCount = task.countOutputs(tree.statCount);
  const unshrunk = new Float64Array(nodeCount * outputCount);
  const values = { statCount: tree.statCount, stats: tree.stats, estimates: unshrunk };
  for (let node = 0; node < nodeCount; node++) {
    if (node === 0 || (cover[node] > 0 && (task.hasNodeValue?.(getNodeStats(tree, node)) ?? true)))
      task.writeNodeValue(values, node, params);
    else unshrunk.copyWithin(node * outputCount, parent[node] * outputCount, (parent[node] + 1) * outputCount);
  }
  if (shrinkage === 0) return { ...tree, outputCount, estimates: unshrunk };
  const estimates = unshrunk.slice();
  for (let node = 1; node < nodeCount; node++) {
    const parentOffset = parent[node] * outputCount;
    const dampingFactor = 1 / (1 + shrinkage / cover[parent[node]]);
    for (let output = 0; output < outputCount; output++) {
      const step = unshrunk[node * outputCount + output] - unshrunk[parentOffset + output];
      estimates[node * outputCount + output] = estimates[parentOffset + output] + dampingFactor * step;
    }
  }
  return { ...tree, outputCount, estimates };
}
