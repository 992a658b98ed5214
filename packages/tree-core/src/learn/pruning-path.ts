import { withEstimates } from '../model/estimates.ts';
import type { TreeModel } from '../model/model.ts';
import { getMonotonicConstraints } from '../model/monotonic/constraints.ts';
import { enforceMonotonicity } from '../model/monotonic/enforce.ts';
import { assertTrainedHere } from '../model/origin.ts';
import { getChildren, isLeaf } from '../model/tree.ts';
import {
  collapseWhere,
  computeEffectiveAlphas,
  computeNodeRisks,
  computePruningSteps,
  isPrunedAt,
  listDistinctAlphas,
  sumOverLeaves,
} from '../tree/prune/weakest-link.ts';
import { createEstimatorParams } from './base/tree-model.ts';
import { getSplitterParams, LEARNERS } from './registry.ts';

export interface PruningStep {
  /** The smallest complexity parameter at which this subtree is optimal. */
  readonly alpha: number;
  readonly leafCount: number;
  /** The weighted mean impurity of the leaves. */
  readonly impurity: number;
}

/** The effective alpha of each node, at which its split is pruned; 0 for a leaf. */
export function computePruningAlphas(model: TreeModel): Float64Array {
  return computeEffectiveAlphas(model.tree, computeNodeRisks(model.tree, getSplitterParams(model).criterion));
}

/** The nested subtrees of cost-complexity pruning, from the largest to the root. */
export function pruningPath(model: TreeModel): PruningStep[] {
  const { tree } = model;
  const nodeAlphas = computePruningAlphas(model);
  const alphas = listDistinctAlphas(nodeAlphas);
  const steps = computePruningSteps(nodeAlphas, alphas);
  const risks = computeNodeRisks(tree, getSplitterParams(model).criterion);
  const leafCounts = sumOverLeaves(tree, steps, alphas.length, () => 1);
  const impurities = sumOverLeaves(tree, steps, alphas.length, (node) => risks[node]);
  return alphas.map((alpha, step) => ({ alpha, leafCount: leafCounts[step], impurity: Math.max(0, impurities[step]) }));
}

/** Collapses each split for which `shouldCollapse` is true, and renumbers the nodes. It needs no table. */
export function collapseNodes(model: TreeModel, shouldCollapse: (node: number) => boolean): TreeModel {
  assertTrainedHere(model, 'Pruning');
  const { tree, notes } = collapseWhere(model, shouldCollapse);
  const previousIds = [0];
  for (let node = 0; node < tree.nodeCount; node++)
    if (!isLeaf(tree, node)) previousIds.push(...getChildren(model.tree, previousIds[node]));
  const takeNodes = (values: Float64Array): Float64Array => {
    const stride = values.length / model.tree.nodeCount;
    return new Float64Array(tree.nodeCount * stride).map(
      (_, offset) => values[previousIds[Math.floor(offset / stride)] * stride + (offset % stride)],
    );
  };
  const counts = model.tree.counts === model.tree.stats ? tree.stats : takeNodes(model.tree.counts);
  const weightedCounts = model.tree.weightedCounts && takeNodes(model.tree.weightedCounts);
  const params = createEstimatorParams(LEARNERS[model.settings.algorithm], model);
  const estimated = withEstimates({ ...tree, counts, weightedCounts }, model.shrinkage, params);
  return { ...model, notes, tree: enforceMonotonicity(estimated, getMonotonicConstraints(model)) };
}

/**
 * The subtree on the pruning path at complexity parameter `alpha`. If that removes a split, the settings gain the
 * pruning, so that evaluating them evaluates a tree of this size. Their `alpha` is the geometric mean of the range that
 * gives this subtree (Breiman et al. 1984): at the lower end of the range, half of all resamples keep more splits.
 */
export function pruneAtCharge(model: TreeModel, alpha: number): TreeModel {
  const nodeAlphas = computePruningAlphas(model);
  const pruned = collapseNodes(model, (node) => isPrunedAt(nodeAlphas[node], alpha));
  if (pruned.tree.nodeCount === model.tree.nodeCount) return pruned;
  const alphas = listDistinctAlphas(nodeAlphas);
  const step = alphas.findLastIndex((stepAlpha) => isPrunedAt(stepAlpha, alpha));
  const typicalAlpha = Math.sqrt(alphas[step]) * Math.sqrt(alphas[step + 1] ?? 4 * alphas[step]);
  return { ...pruned, settings: { ...model.settings, prune: 'cost-complexity', alpha: typicalAlpha } };
}
