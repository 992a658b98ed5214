import { type Condition, createConjunction } from '../../condition/condition.ts';
import { simplifyCondition } from '../../condition/simplify.ts';
import type { TrainingContext } from '../../learn/base/learner.ts';
import { createLeaf, type MutableNode, toMutableNodes } from '../../model/mutable-node.ts';
import { getBranchCondition } from '../../model/node-conditions.ts';
import type { ExecutionOptions } from '../../runtime/executor.ts';
import { createBinnedFeatures } from '../../split/input/binned-feature.ts';
import { createSample } from '../../split/input/sample.ts';
import { createSplitTarget } from '../../split/input/split-target.ts';
import {
  type FeatureTraits,
  getMinGainFraction,
  MIN_ROOT_GAIN_FRACTION,
  selectSplit,
  withFeaturePenalties,
} from '../../split/selection/select-split.ts';
import { createRowRange, filterRows } from '../../table/rows.ts';
import { alignTargetColumn } from '../../task/read-target.ts';
import { growTree } from '../../tree/grow/grow-tree.ts';
import type { GrowerConfig } from '../../tree/grow/grower.ts';
import { type AggregateSource, createSourceChangedError, MAX_NODES_PER_QUERY } from './aggregate-source.ts';
import { getRowCount, queryHistograms, sumHistogram } from './node-histograms.ts';
import { isPure, searchHistograms, sumBranchStats } from './split-search.ts';

/** A leaf that may still be split. Its statistics are already set. */
export interface SourceNode {
  readonly mutableNode: MutableNode;
  readonly condition: Condition;
}

interface GrowthState {
  readonly source: AggregateSource;
  readonly context: TrainingContext;
  readonly config: GrowerConfig;
  readonly execution: ExecutionOptions;
  traits: readonly FeatureTraits[];
}

/** Nodes times columns in one query, which bounds the aggregates held in memory. */
const MAX_HISTOGRAMS_PER_QUERY = 1024;

function getNodeRowCount({ mutableNode }: SourceNode, { context }: GrowthState): number {
  return getRowCount(mutableNode.stats, context.target);
}

/** Groups consecutive nodes so that the cost of each batch stays within `budget`. */
function createBatches(
  nodes: readonly SourceNode[],
  getCost: (node: SourceNode) => number,
  budget: number,
): SourceNode[][] {
  const batches: SourceNode[][] = [];
  let batchCost = Infinity;
  for (const node of nodes) {
    if (batchCost + getCost(node) > budget || batches[batches.length - 1].length === MAX_NODES_PER_QUERY) {
      batches.push([]);
      batchCost = 0;
    }
    batches[batches.length - 1].push(node);
    batchCost += getCost(node);
  }
  return batches;
}

async function finishInMemory(state: GrowthState, nodes: readonly SourceNode[], depth: number): Promise<void> {
  const { source, context, config, execution, traits } = state;
  const rowCount = nodes.reduce((count, node) => count + getNodeRowCount(node, state), 0);
  const { table, nodeOfRow } = await source.fetchRows(
    nodes.map(({ condition }) => condition),
    [context.target.name, ...context.features.map(({ name }) => name)],
    rowCount,
  );
  const splitTarget = createSplitTarget(alignTargetColumn(context.target, table));
  const columns = context.features.map(({ isOrdered }, feature) => ({ ...table.columns[feature + 1], isOrdered }));
  const binnedFeatures = createBinnedFeatures(columns, new Map(), execution.team);
  const memoryConfig: GrowerConfig = { ...config, traits, splitTarget, binnedFeatures };
  const rowRange = createRowRange(rowCount);
  for (const [index, node] of nodes.entries()) {
    const rows = filterRows(rowRange, (row) => nodeOfRow[row] === index);
    if (rows.length !== getNodeRowCount(node, state))
      throw createSourceChangedError('two counts of the same rows differ');
    const [grown] = toMutableNodes(growTree(memoryConfig, createSample(rows, null), { team: execution.team }, depth));
    Object.assign(node.mutableNode, grown, { note: node.mutableNode.note ?? grown.note });
  }
}

async function splitFromAggregates(state: GrowthState, nodes: readonly SourceNode[]): Promise<SourceNode[]> {
  const { source, context, config } = state;
  const { features, target } = context;
  const histograms = await queryHistograms(
    source,
    target,
    nodes.map(({ condition }) => condition),
    features.map(({ name }) => name),
  );
  if (
    nodes.some(
      (node, index) => getRowCount(sumHistogram(histograms.byNode[index][0]), target) !== getNodeRowCount(node, state),
    )
  ) {
    throw createSourceChangedError('two counts of the same rows differ');
  }
  const setsFeaturePenalties = config.params.selection === 'penalized' && state.traits[0].featurePenalty === undefined;
  const searched = await searchHistograms(
    histograms,
    features,
    config.params,
    setsFeaturePenalties ? MIN_ROOT_GAIN_FRACTION : getMinGainFraction(config.params),
  );
  if (setsFeaturePenalties) state.traits = withFeaturePenalties(state.traits, searched[0].candidates);
  return nodes.flatMap(({ mutableNode, condition }, index) => {
    const selected = selectSplit(searched[index].criterion, config.params, searched[index].candidates, state.traits, 1);
    if (!selected || (config.minTotalGain > 0 && selected.candidate.gain < config.minTotalGain)) return [];
    const split = selected.candidate.toSplit();
    mutableNode.split = split;
    mutableNode.children = sumBranchStats(histograms, histograms.byNode[index][split.feature], split)
      .slice(0, -1)
      .map(createLeaf);
    if (selected.tiedWith.length > 0) mutableNode.note = { ...mutableNode.note, tiedWith: selected.tiedWith };
    return mutableNode.children.map((child, branch) => ({
      mutableNode: child,
      condition: simplifyCondition(createConjunction([condition, getBranchCondition(features, split, branch)])),
    }));
  });
}

/** Grows a subtree in place, level by level, with a few queries per level regardless of its node count. */
export async function growLevels(
  source: AggregateSource,
  context: TrainingContext,
  config: GrowerConfig,
  root: SourceNode,

  execution: ExecutionOptions,
): Promise<void> {
  const state: GrowthState = { source, context, config, execution, traits: config.traits };
  const columnCount = context.features.length;
  const getCellCount = (node: SourceNode): number => getNodeRowCount(node, state) * (columnCount + 1);
  const canSplit = (node: SourceNode): boolean =>
    !isPure(context.target, node.mutableNode.stats) && getNodeRowCount(node, state) >= 2 * config.params.minLeaf;
  let level = columnCount > 0 ? [root].filter(canSplit) : [];
  for (let depth = 0; level.length > 0 && depth < config.maxDepth; depth++) {
    source.beginStage?.(`level ${depth}`);
    const next: SourceNode[] = [];
    const large = level.filter((node) => getCellCount(node) > source.pullCells);
    for (const batch of createBatches(large, () => columnCount, MAX_HISTOGRAMS_PER_QUERY))
      next.push(...(await splitFromAggregates(state, batch)));
    const small = level.filter((node) => getCellCount(node) <= source.pullCells);
    for (const batch of createBatches(small, getCellCount, Math.max(4 * source.pullCells, 1e6)))
      await finishInMemory(state, batch, depth);
    level = next.filter(canSplit);
    const openFraction = level.reduce((cells, node) => cells + getCellCount(node), 0) / getCellCount(root);
    execution.onProgress?.(Math.max(1 - openFraction, (depth + 1) / Math.min(config.maxDepth, depth + 8)));
  }
}
