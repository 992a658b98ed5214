import { withEstimates } from '../../model/estimates.ts';
import type { Model, TreeModel } from '../../model/model.ts';
import { getMonotonicConstraints } from '../../model/monotonic/constraints.ts';
import { enforceMonotonicity } from '../../model/monotonic/enforce.ts';
import { findLeafIndices } from '../../model/predict/traverse.ts';
import { createWeightedCounts } from '../../model/training-stats.ts';
import { FRACTIONAL_BRANCH, type Tree } from '../../model/tree.ts';
import type { TreeStructure } from '../../model/tree-builder.ts';
import { createSample } from '../../split/input/sample.ts';
import { createSplitTarget } from '../../split/input/split-target.ts';
import { selectFirstCopies } from '../../table/expand-frequencies.ts';
import type { Rows } from '../../table/table.ts';
import { SCORE_ROLES } from '../../table/target-column.ts';
import type { EstimatorParams } from '../../task/definition/task-definition.ts';
import { getClasses, getTask, hasScoreTask } from '../../task/registry.ts';
import { computeNodeStats } from '../../tree/grow/node-stats.ts';
import { computeCostFactors } from './class-weights.ts';
import { getModelBase, type Learner, type TrainingContext } from './learner.ts';
import { getTrainingValues } from './training-values.ts';

export function createEstimatorParams(
  learner: Learner,
  { target, settings, costs }: Pick<Model, 'target' | 'settings' | 'costs'>,
): EstimatorParams {
  const costFactors = computeCostFactors(
    learner.growsWithCosts ? costs : null,
    getClasses(target).length,
    settings.balance,
  );
  return { target, laplace: settings.laplace, costFactors };
}

function computeWeightedCounts(
  tree: Tree,
  { rows, weights, weightScale, settings }: TrainingContext,
  computeStats: (rows: Rows, weights: Float64Array | null) => Float64Array,
): Float64Array {
  const { scaleStats, getWeightAt } = getTask(tree);
  const { statCount } = tree;
  const stats = computeStats(rows, weights);
  for (let offset = 0; weightScale !== 1 && offset < stats.length; offset += statCount)
    stats.set(scaleStats(stats.subarray(offset, offset + statCount), 1 / weightScale), offset);
  const squares =
    weights &&
    settings.weightType === 'sampling' &&
    computeStats(
      rows,
      weights.map((weight) => weight * weight),
    );
  return createWeightedCounts(tree, stats, (node) =>
    squares
      ? getWeightAt(squares, node * statCount, statCount) / weightScale ** 2
      : getWeightAt(stats, node * statCount, statCount),
  );
}

/** The node statistics of a score task. A tree of one leaf has chosen no split, so all rows estimate its effects. */
function accumulateScoreStats(
  tree: Tree,
  context: TrainingContext,
  rows: Rows,
  weights: Float64Array | null,
): Float64Array {
  let { targetColumn } = context;
  if (targetColumn.task === 'treatment' && tree.nodeCount === 1) {
    const roles = targetColumn.scores.roles.map((role) => role && SCORE_ROLES.estimation);
    targetColumn = { ...targetColumn, scores: { ...targetColumn.scores, roles } };
  }
  const { getStatCount, accumulateGroups, mergeStats } = getTask(targetColumn);
  const statCount = getStatCount(targetColumn);
  const stats = new Float64Array(tree.nodeCount * statCount);
  const leaves = findLeafIndices(
    tree,
    getTrainingValues(context.binnedFeatures),
    context.table.rowCount,
    undefined,
    rows,
  );
  accumulateGroups(
    targetColumn,
    rows.map((row) => leaves[row]),
    stats,
    rows,
    weights ?? undefined,
  );
  const getStats = (node: number): Float64Array => stats.subarray(node * statCount, (node + 1) * statCount);
  for (let node = tree.nodeCount - 1; node > 0; node--)
    getStats(tree.parent[node]).set(mergeStats(getStats(tree.parent[node]), getStats(node)));
  return stats;
}

function withScoreStats(tree: Tree, context: TrainingContext): Tree {
  const stats = accumulateScoreStats(tree, context, context.rows, context.weights);
  const statCount = stats.length / tree.nodeCount;
  const cover = tree.cover.map((_, node) => getTask(tree).getWeightAt(stats, node * statCount, statCount));
  return { ...tree, statCount, stats, cover };
}

/**
 * Adds the estimates to a tree structure and, where its statistics are not plain row counts, those counts. The tree of a
 * score task gets all its statistics here.
 */
export function createTreeModel(context: TrainingContext, structure: TreeStructure, shrinkage: number): TreeModel {
  const { learner, targetColumn, binnedFeatures, rows, sourceRows, costs, settings } = context;
  const isScored = hasScoreTask(targetColumn);
  const tree = isScored ? withScoreStats(structure.tree, context) : structure.tree;
  const computeStats = (statsRows: Rows, weights: Float64Array | null): Float64Array =>
    isScored
      ? accumulateScoreStats(tree, context, statsRows, weights)
      : computeNodeStats(
          tree,
          { binnedFeatures, splitTarget: createSplitTarget(targetColumn) },
          createSample(statsRows, weights),
        );
  const hasRowWeights = settings.weight !== undefined;
  const hasPlainStats =
    !hasRowWeights && !costs && !settings.balance && !tree.missingBranch.includes(FRACTIONAL_BRANCH);
  const counts = hasPlainStats ? tree.stats : computeStats(selectFirstCopies(sourceRows, rows), null);
  const weightedCounts = hasRowWeights ? computeWeightedCounts(tree, context, computeStats) : null;
  const estimated = withEstimates(
    { ...tree, counts, weightedCounts },
    shrinkage,
    createEstimatorParams(learner, context),
  );
  return {
    kind: 'tree',
    ...getModelBase(context),
    tree: enforceMonotonicity(estimated, getMonotonicConstraints(context)),
    notes: structure.notes,
    shrinkage,
  };
}
