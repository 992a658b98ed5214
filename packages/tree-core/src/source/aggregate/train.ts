import { computeMinTotalGain } from '../../learn/base/fit-tree.ts';
import { createGrowerConfig } from '../../learn/base/grower-config.ts';
import { withSuspectNotices } from '../../learn/base/leak-screening.ts';
import { getPruningMethod, type TrainingContext } from '../../learn/base/learner.ts';
import { createTreeModel } from '../../learn/base/tree-model.ts';
import { getRequestedTask, type TrainRequest } from '../../learn/create-context.ts';
import { beginEdit } from '../../learn/edit/edit-tree.ts';
import {
  assignMissingBranch,
  createExplicitSplit,
  getEditFeature,
  selectManualSplit,
} from '../../learn/edit/manual-split.ts';
import type { SplitEdit, TreeEdit } from '../../learn/edit/tree-edit.ts';
import { train } from '../../learn/train.ts';
import { restoreLabels } from '../../model/feature-labels.ts';
import type { Model, TreeModel } from '../../model/model.ts';
import { collapseToLeaf, createLeaf, flattenTree, type MutableNode, toMutableNodes } from '../../model/mutable-node.ts';
import { getNodeCondition } from '../../model/node-conditions.ts';
import { MAX_DEPTH } from '../../model/settings.ts';
import { listLeaves } from '../../model/tree.ts';
import { LeafwiseError } from '../../runtime/errors.ts';
import type { ExecutionOptions } from '../../runtime/executor.ts';
import type { CriterionName } from '../../split/criterion/criterion.ts';
import { getMinGainFraction } from '../../split/selection/select-split.ts';
import { computeSum } from '../../statistics/impurity.ts';
import { getColumn } from '../../table/lookup.ts';
import { createEmptyTargetError, type Target } from '../../table/target-column.ts';
import type { BranchStatsComputer } from '../../tree/grow/branch-stats.ts';
import type { GrowerConfig } from '../../tree/grow/grower.ts';
import { collapseWhere, computeEffectiveAlphas, computeNodeRisks, isPrunedAt } from '../../tree/prune/weakest-link.ts';
import { createRowsRequiredError } from '../data-source.ts';
import type { AggregateSource } from './aggregate-source.ts';
import { addTargetNotices, assertGrowsFromAggregates, createSourceContext, restoreSourceContext } from './context.ts';
import { growLevels, type SourceNode } from './grow-levels.ts';
import { queryLeakDetector } from './leakage.ts';
import { getRowCount, queryHistograms } from './node-histograms.ts';
import { queryRootTraits } from './root-traits.ts';
import { queryNodeStats } from './segments.ts';
import { isPure, refineAtThresholds, searchHistograms, sumBranchStats } from './split-search.ts';
import { createUsableRowsCondition, encodeTarget, queryTarget } from './target.ts';

const PENALIZED_SIZE_NOTICE =
  'The tree was grown from aggregates, so its size was chosen by a penalty per leaf, not by validation.';

/**
 * Without held-out rows, `auto` penalizes each leaf by ln(rows × features) nats, much like the Bayesian information
 * criterion. For variance, a nat is twice the residual variance.
 */
function pruneSubtree(
  subtree: MutableNode,
  { target, settings, features }: TrainingContext,
  criterion: CriterionName,
): void {
  const structure = flattenTree(subtree, target.task);
  const { tree } = structure;
  const risks = computeNodeRisks(tree, criterion);
  const [rowCount] = tree.cover;
  const riskPerNat =
    criterion === 'entropy' ? 1 / Math.LN2 : 2 * computeSum(listLeaves(tree).map((leaf) => risks[leaf]));
  const alpha = settings.alpha ?? (riskPerNat * Math.log(rowCount * features.length)) / rowCount;
  const nodeAlphas = computeEffectiveAlphas(tree, risks);
  Object.assign(subtree, toMutableNodes(collapseWhere(structure, (node) => isPrunedAt(nodeAlphas[node], alpha)))[0]);
}

/** An engine's sum of squares is zero for a narrower regression target, so every node would appear pure. */
const MIN_TARGET_RANGE = 1e-150;

function assertSquaresRepresentable({ columnStatistics }: AggregateSource, { name, task }: Target): void {
  const { min, max } = columnStatistics.get(name) ?? {};
  const range = (max ?? 0) - (min ?? 0);
  if (task === 'regression' && range > 0 && range < MIN_TARGET_RANGE)
    throw createRowsRequiredError(`A target whose range is below ${MIN_TARGET_RANGE}`);
}

async function growSubtree(
  source: AggregateSource,
  context: TrainingContext,
  { mutableNode, condition }: SourceNode,
  depth: number,
  execution: ExecutionOptions,
): Promise<void> {
  const { learner, settings, target } = context;
  assertSquaresRepresentable(source, target);
  const baseConfig = createGrowerConfig(context);
  const config: GrowerConfig = {
    ...baseConfig,
    maxDepth: Math.min(baseConfig.maxDepth, MAX_DEPTH - depth),
    minTotalGain: computeMinTotalGain(target, baseConfig.params, () => mutableNode.stats),
  };
  collapseToLeaf(mutableNode);
  await growLevels(
    source,
    context,
    config,
    { mutableNode, condition: createUsableRowsCondition(target, condition) },
    execution,
  );
  if (getPruningMethod(learner, settings) !== 'none') pruneSubtree(mutableNode, context, config.params.criterion);
}

function isValidated({ learner, settings }: TrainingContext): boolean {
  return getPruningMethod(learner, settings) === 'validated';
}

function createModel(context: TrainingContext, root: MutableNode, shrinkage = Number(isValidated(context))): TreeModel {
  return createTreeModel(context, flattenTree(root, context.target.task), shrinkage);
}

async function queryRoot(
  source: AggregateSource,
  request: TrainRequest,
): Promise<{ target: Target; root: MutableNode }> {
  source.beginStage?.('root');
  const target = await queryTarget(source, { target: request.target, task: getRequestedTask(request) });
  const stats = await queryNodeStats(source, target, request.within);
  if (getRowCount(stats, target) === 0) throw createEmptyTargetError(target);
  return { target, root: createLeaf(stats) };
}

async function queryContext(source: AggregateSource, request: TrainRequest, target: Target): Promise<TrainingContext> {
  assertGrowsFromAggregates(request);
  return createSourceContext(source, request, target, {
    findLeak: await queryLeakDetector(source, target, request.within),
  });
}

/** If the training rows have at most `pullCells` cells, they are fetched and any learner and option works. */
export async function trainFromAggregates(
  source: AggregateSource,
  request: TrainRequest,
  execution: ExecutionOptions = {},
): Promise<Model> {
  const { target, root } = await queryRoot(source, request);
  const rowCount = getRowCount(root.stats, target);
  const names = source.schema.columns.filter(({ type }) => type !== 'text').map(({ name }) => name);
  if (rowCount * names.length <= source.pullCells) {
    const { table } = await source.fetchRows([createUsableRowsCondition(target, request.within)], names, rowCount);
    const ignore = request.ignore?.filter((name) => getColumn(source.schema, name).type !== 'text');
    const model = train(encodeTarget(table, target), { ...request, task: target.task, ignore }, execution);
    return addTargetNotices(source, model, request, rowCount);
  }
  const context = await addTargetNotices(source, await queryContext(source, request, target), request, rowCount);
  await growSubtree(source, context, { mutableNode: root, condition: context.within }, 0, execution);
  const notices = isValidated(context) ? [...context.notices, PENALIZED_SIZE_NOTICE] : context.notices;
  return withSuspectNotices(createModel({ ...context, notices }, root), context);
}

export async function startTreeFromAggregates(source: AggregateSource, request: TrainRequest): Promise<TreeModel> {
  const { target, root } = await queryRoot(source, request);
  const model = { ...createModel(await queryContext(source, request, target), root), isEdited: true };
  return addTargetNotices(source, model, request, getRowCount(root.stats, target));
}

async function splitManually(
  source: AggregateSource,
  context: TrainingContext,
  { mutableNode, condition }: SourceNode,
  edit: SplitEdit,
): Promise<void> {
  const { features, target } = context;
  const { params, traits: baseTraits } = createGrowerConfig(context);
  const feature = getEditFeature(features, edit);
  const searchedFeatures = feature === null ? features : [features[feature]];
  const names = searchedFeatures.map(({ name }) => name);
  const histograms = await queryHistograms(source, target, [createUsableRowsCondition(target, condition)], names);
  const computeBranchStats: BranchStatsComputer = (split) =>
    sumBranchStats(histograms, histograms.byNode[0][feature === null ? split.feature : 0], split);
  const explicitSplit = feature === null ? null : createExplicitSplit(features, feature, edit);
  if (explicitSplit) {
    await refineAtThresholds(histograms, () => (explicitSplit.kind === 'cuts' ? explicitSplit.cuts : []));
    mutableNode.split = assignMissingBranch(
      explicitSplit,
      computeBranchStats(explicitSplit),
      target,
      params,
      edit.missingBranch,
    );
  } else {
    const canSplit = names.length > 0 && !isPure(target, mutableNode.stats);
    const [searched] = canSplit
      ? await searchHistograms(histograms, searchedFeatures, params, getMinGainFraction(params))
      : [null];
    const traits = feature === null ? await queryRootTraits(source, context) : baseTraits;
    const split = selectManualSplit(context, feature, searched && { ...searched, params, traits, unit: 1 });
    mutableNode.split = { ...split, feature: feature ?? split.feature };
  }
  mutableNode.children = computeBranchStats(mutableNode.split).slice(0, -1).map(createLeaf);
  const expectedCount = getRowCount(mutableNode.stats, target);
  const actualCount = computeSum(mutableNode.children.map(({ stats }) => getRowCount(stats, target)));
  if (actualCount !== expectedCount)
    throw new LeafwiseError(
      'SOURCE_CHANGED',
      `Node ${edit.node} had ${expectedCount} rows in training and now has ${actualCount}. Train the tree again.`,
    );
}

export async function editTreeFromAggregates(
  source: AggregateSource,
  model: TreeModel,
  edit: TreeEdit,
  execution: ExecutionOptions = {},
): Promise<TreeModel> {
  const pending = beginEdit(restoreLabels(model, source.schema), edit);
  if ('tree' in pending) return pending;
  const context = restoreSourceContext(source, model);
  for (const { node, depth, mutableNode } of pending.subtrees) {
    const sourceNode = { mutableNode, condition: getNodeCondition(model, node) };
    if (edit.kind === 'split') await splitManually(source, context, sourceNode, edit);
    else await growSubtree(source, context, sourceNode, depth, execution);
  }
  return { ...createModel(context, pending.root, model.shrinkage), ...pending.marks };
}
