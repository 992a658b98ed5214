import { withEstimates } from '../../model/estimates.ts';
import type { TreeModel } from '../../model/model.ts';
import { flattenTree, toMutableNodes } from '../../model/mutable-node.ts';
import { MAX_DEPTH } from '../../model/settings.ts';
import { computeTreeDepth } from '../../model/tree.ts';
import type { TreeStructure } from '../../model/tree-builder.ts';
import { createProgressStage, type ExecutionOptions } from '../../runtime/executor.ts';
import type { SplitterParams } from '../../split/criterion/splitter-params.ts';
import { computeSampleStats } from '../../split/input/node-rows.ts';
import { createSample } from '../../split/input/sample.ts';
import { createFolds, createHoldout } from '../../table/dependent-folds.ts';
import type { TrainTestSplit } from '../../table/folds.ts';
import type { Target } from '../../table/target-column.ts';
import { requireClassification } from '../../task/classification/target.ts';
import { getImpurityTask } from '../../task/registry.ts';
import { growTree } from '../../tree/grow/grow-tree.ts';
import type { GrowerConfig } from '../../tree/grow/grower.ts';
import { computeNodeStats, recomputeNodeStats } from '../../tree/grow/node-stats.ts';
import { crossValidateAlphas, selectAlpha } from '../../tree/prune/cost-complexity.ts';
import { pruneByErrors } from '../../tree/prune/error-based.ts';
import { findPrunableNodes } from '../../tree/prune/reduced-error.ts';
import { type Regularization, selectRegularization } from '../../tree/prune/validated.ts';
import { fitValidationFolds, type ValidationFold } from '../../tree/prune/validation-folds.ts';
import {
  collapseWhere,
  computeEffectiveAlphas,
  computeNodeRisks,
  computePruningSteps,
  isPrunedAt,
  listDistinctAlphas,
  sumOverLeaves,
} from '../../tree/prune/weakest-link.ts';
import { createGrowerConfig, withBinMatrix } from './grower-config.ts';
import { GROWTH_OPTIONS, getPruningMethod, type Learner, type TrainingContext } from './learner.ts';
import { createHashedSplitRequest } from './row-dependence.ts';
import { simplifyPooledTree } from './simplify-pooled.ts';
import { snapThresholdsToData } from './snap-thresholds.ts';
import { createEstimatorParams, createTreeModel } from './tree-model.ts';

export interface FittedTree {
  readonly structure: TreeStructure;
  readonly shrinkage: number;
}

function growStructure(context: TrainingContext, config: GrowerConfig, execution: ExecutionOptions): TreeStructure {
  const { learner, rows, weights, settings, target } = context;
  const grown = growTree(config, createSample(rows, weights), execution);
  const structure = learner.simplifyTree?.(grown) ?? grown;
  if (config.params.selection === 'c45') snapThresholdsToData(structure.tree, config.binnedFeatures, rows);
  if (getPruningMethod(learner, settings) !== 'error-based') return structure;
  requireClassification(target, '`prune: error-based`', 'BAD_OPTION', { option: 'prune' });
  return pruneByErrors(structure, config, createSample(rows, weights), settings.confidence);
}

/** A small table is noisy and cheap, so its folds are repeated; for a large one, a single holdout is precise enough. */
function createValidationSplits(context: TrainingContext): TrainTestSplit[] {
  const { length } = context.rows;
  if (length >= 100_000) return [createHoldout(createHashedSplitRequest(context), 0.25)];
  if (length >= 20_000) return createFolds(createHashedSplitRequest(context), 4);
  const repeats = context.dependence.times ? [0] : [0, 1, 2];
  return repeats.flatMap((repeat) => createFolds(createHashedSplitRequest(context, repeat), length >= 100 ? 5 : 10));
}

function fitByReducedError(context: TrainingContext, config: GrowerConfig, execution: ExecutionOptions): TreeStructure {
  const { learner, rows, weights } = context;
  const { train, test } = createHoldout(createHashedSplitRequest(context), 1 / 3);
  const grown = growStructure({ ...context, rows: train }, config, execution);
  const heldOut = computeNodeStats(grown.tree, config, createSample(test, weights));
  const estimated = withEstimates(grown.tree, 0, { ...createEstimatorParams(learner, context), costFactors: [] });
  const isPrunable = findPrunableNodes(estimated, heldOut);
  const [root] = toMutableNodes(collapseWhere(grown, (node) => isPrunable[node] === 1));
  recomputeNodeStats(root, config, createSample(rows, weights));
  return flattenTree(root, grown.tree.task);
}

/** With `penalized` selection, a split must remove this fraction of the root's impurity. */
const MIN_GAIN_FRACTION = 3e-5;

/** `GrowerConfig.minTotalGain` for a tree. `getRootStats` is called only if it is needed. */
export function computeMinTotalGain(
  target: Target,
  { selection, criterion }: SplitterParams,
  getRootStats: () => ArrayLike<number>,
): number {
  if (selection !== 'penalized') return 0;
  const root = getImpurityTask(target).computeImpurities(getRootStats(), 'nats');
  return MIN_GAIN_FRACTION * root.weight * (root[criterion] ?? 0);
}

/** Grows and prunes a tree as the context's settings specify. */
export function fitTree(context: TrainingContext, baseConfig: GrowerConfig, execution: ExecutionOptions): FittedTree {
  const { learner, settings, targetColumn, rows, weights } = context;
  const minTotalGain = computeMinTotalGain(targetColumn, baseConfig.params, () =>
    computeSampleStats(context.splitTarget, createSample(rows, weights)),
  );
  const config = withBinMatrix({ ...baseConfig, minTotalGain }, context, execution.team);
  const pruning = getPruningMethod(learner, settings);
  if (pruning === 'none' || pruning === 'error-based' || rows.length < 2)
    return { structure: growStructure(context, config, execution), shrinkage: 0 };
  if (pruning === 'reduced-error') return { structure: fitByReducedError(context, config, execution), shrinkage: 0 };
  const full = growStructure(context, config, createProgressStage(execution, 0, 0.4));
  if (full.tree.nodeCount === 1) return { structure: full, shrinkage: 0 };
  const nodeAlphas = computeEffectiveAlphas(full.tree, computeNodeRisks(full.tree, config.params.criterion));
  const prune = ({ alpha, shrinkage }: Regularization): FittedTree => ({
    structure: collapseWhere(full, (node) => isPrunedAt(nodeAlphas[node], alpha)),
    shrinkage,
  });
  if (settings.alpha !== undefined) return prune({ alpha: settings.alpha, shrinkage: 0 });
  const alphas = listDistinctAlphas(nodeAlphas);
  const fitFolds = (splits: readonly TrainTestSplit[]): ValidationFold[] =>
    fitValidationFolds(config, weights, splits, createProgressStage(execution, 0.4, 1));
  if (pruning === 'validated') {
    const leafCounts = sumOverLeaves(full.tree, computePruningSteps(nodeAlphas, alphas), alphas.length, () => 1);
    const path = { alphas, leafCounts, weight: full.tree.cover[0], criterion: config.params.criterion };
    return prune(selectRegularization(path, fitFolds(createValidationSplits(context))));
  }
  const folds = fitFolds(createFolds(createHashedSplitRequest(context), 10));
  return prune({ alpha: selectAlpha(crossValidateAlphas(alphas, folds), pruning === 'one-se' ? 1 : 0), shrinkage: 0 });
}

export function fitTreeModel(context: TrainingContext, execution: ExecutionOptions, fit = fitTree): TreeModel {
  const { structure, shrinkage } = fit(context, createGrowerConfig(context), execution);
  const isAtDepthLimit = context.settings.maxDepth === undefined && computeTreeDepth(structure.tree) >= MAX_DEPTH;
  const notices = isAtDepthLimit
    ? [...context.notices, `Growth stopped at the depth limit of ${MAX_DEPTH}.`]
    : context.notices;
  const model = createTreeModel({ ...context, notices }, structure, shrinkage);
  return context.settings.monotonic?.length ? simplifyPooledTree(context, model) : model;
}

/** What all single-tree learners have in common. */
export const TREE_LEARNER = {
  tasks: ['classification', 'regression'],
  options: [...GROWTH_OPTIONS, 'criterion', 'prune', 'alpha', 'confidence', 'laplace'],
  growsWithCosts: true,
  fit: fitTreeModel,
} as const satisfies Learner;
