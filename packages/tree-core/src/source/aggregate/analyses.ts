import {
  createRanking,
  getRankingParams,
  type Ranking,
  type RankRequest,
  toTrainRequest,
} from '../../analysis/rank/rank.ts';
import { type NodeSplits, toSplitStats } from '../../analysis/rank/split-report.ts';
import { createWorkedSteps, type WorkedSteps } from '../../analysis/rank/worked-steps.ts';
import type { Condition } from '../../condition/condition.ts';
import type { TrainingContext } from '../../learn/base/learner.ts';
import { getSplitterParams } from '../../learn/registry.ts';
import { restoreLabels } from '../../model/feature-labels.ts';
import type { TreeModel } from '../../model/model.ts';
import { getNodeCondition } from '../../model/node-conditions.ts';
import { type Split, splitAt } from '../../model/tree.ts';
import type { SplitterParams } from '../../split/criterion/splitter-params.ts';
import type { EntropyUnit } from '../../statistics/impurity.ts';
import { createEmptyTargetError } from '../../table/target-column.ts';
import type { BranchStatsComputer } from '../../tree/grow/branch-stats.ts';
import { assertNodeExists } from '../../tree/grow/node-sample.ts';
import { type AggregateSource, isIdentifierInSource } from './aggregate-source.ts';
import { addTargetNotices, createSourceContext, restoreSourceContext } from './context.ts';
import { getRowCount, queryHistograms, sumHistogram, toNodeStats } from './node-histograms.ts';
import { queryRootTraits } from './root-traits.ts';
import { isPure, refineAtThresholds, searchHistograms, sumBranchStats } from './split-search.ts';
import { createUsableRowsCondition, queryTarget } from './target.ts';

/** `findNodeSplits` from aggregates. `computeBranchStats` also works for `existingSplit`. */
async function queryNodeSplits(
  source: AggregateSource,
  { target, features }: TrainingContext,
  condition: Condition,
  params: SplitterParams,
  existingSplit?: Split | null,
): Promise<NodeSplits> {
  const names = (features.length > 0 ? features : [target]).map(({ name }) => name);
  const histograms = await queryHistograms(source, target, [createUsableRowsCondition(target, condition)], names);
  const stats = toNodeStats(sumHistogram(histograms.byNode[0][0]), histograms);
  const computeBranchStats: BranchStatsComputer = (split) =>
    sumBranchStats(histograms, histograms.byNode[0][split.feature], split);
  const canSplit = features.length > 0 && !isPure(target, stats);
  const search = canSplit ? { ...(await searchHistograms(histograms, features, params, 0))[0], unit: 1 } : null;
  const splits = (search?.candidates ?? []).map((candidate) => toSplitStats(candidate, computeBranchStats));
  if (existingSplit?.kind === 'cuts')
    await refineAtThresholds(histograms, (column) => (column === existingSplit.feature ? existingSplit.cuts : []));
  return { stats, splits, search, computeBranchStats };
}

export async function queryRanking(source: AggregateSource, request: RankRequest): Promise<Ranking> {
  const trainRequest = toTrainRequest(request);
  const target = await queryTarget(source, trainRequest);
  const context = createSourceContext(source, trainRequest, target);
  const nodeSplits = await queryNodeSplits(source, context, context.within, getRankingParams(target));
  const rowCount = getRowCount(nodeSplits.stats, target);
  if (rowCount === 0) throw createEmptyTargetError(target);
  const contextWithNotices = await addTargetNotices(source, context, request, rowCount);
  return {
    ...createRanking(contextWithNotices, nodeSplits, request, source.schema, (column) =>
      isIdentifierInSource(source, column),
    ),
    rowCount,
  };
}

export async function queryWorkedSteps(
  source: AggregateSource,
  savedModel: TreeModel,
  node: number,
  unit: EntropyUnit = 'bits',
): Promise<WorkedSteps> {
  const model = restoreLabels(savedModel, source.schema);
  assertNodeExists(model.tree, node);
  const context = restoreSourceContext(source, model);
  const nodeSplits = await queryNodeSplits(
    source,
    context,
    getNodeCondition(model, node),
    getSplitterParams(model),
    splitAt(model.tree, node),
  );
  const traits = await queryRootTraits(source, context);
  return createWorkedSteps(model, node, { ...nodeSplits, traits }, unit, source.schema);
}
