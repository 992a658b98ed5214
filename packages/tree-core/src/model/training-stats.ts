import { gatherCodes } from '../runtime/gather.ts';
import type { Rows } from '../table/table.ts';
import type { TargetColumn } from '../table/target-column.ts';
import type { WeightType } from '../table/weighting.ts';
import type { TargetStats } from '../task/definition/results.ts';
import { getTask } from '../task/registry.ts';
import { computeGroupStats, mergeTargetStats } from '../task/target-stats.ts';
import { getNodeCounts, type Tree } from './tree.ts';

/** The statistics of the training rows that satisfy a node's condition, with row weights but without class weights. */
export function getTrainingStats(tree: Tree, node: number, type: WeightType = 'frequency'): TargetStats {
  const { getWeight } = getTask(tree);
  const counts = getNodeCounts(tree, node);
  const rowCount = getWeight(counts);
  if (!tree.weightedCounts) return { rowCount, values: counts };
  const end = (node + 1) * (tree.statCount + 1) - 1;
  const values = tree.weightedCounts.subarray(end - tree.statCount, end);
  return {
    rowCount,
    values,
    weighted: { type, counts, totalWeight: getWeight(values), squaredWeight: tree.weightedCounts[end] },
  };
}

/** Builds `Tree.weightedCounts` from node statistics in the layout of `tree.stats`. */
export function createWeightedCounts(
  { nodeCount, statCount }: Tree,
  stats: Float64Array,
  getSquaredWeight: (node: number) => number,
): Float64Array {
  const weightedCounts = new Float64Array(nodeCount * (statCount + 1));
  for (let node = 0; node < nodeCount; node++) {
    weightedCounts.set(stats.subarray(node * statCount, (node + 1) * statCount), node * (statCount + 1));
    weightedCounts[node * (statCount + 1) + statCount] = getSquaredWeight(node);
  }
  return weightedCounts;
}

/** The statistics of every node, from one pass over the rows and a bottom-up merge. */
export function accumulateNodes(tree: Tree, targetColumn: TargetColumn, nodes: Int32Array, rows: Rows): TargetStats[] {
  const nodeByPosition = new Int32Array(rows.length);
  gatherCodes(nodes, rows, 0, nodeByPosition, 0, rows.length);
  const nodeStats = computeGroupStats(targetColumn, nodeByPosition, tree.nodeCount, rows);
  for (let node = tree.nodeCount - 1; node > 0; node--) {
    nodeStats[tree.parent[node]] = mergeTargetStats(targetColumn, nodeStats[tree.parent[node]], nodeStats[node]);
  }
  return nodeStats;
}
