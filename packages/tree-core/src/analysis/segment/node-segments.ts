import { selectRows } from '../../condition/select-rows.ts';
import { resolveModelTarget } from '../../learn/resolve-target.ts';
import type { TreeModel } from '../../model/model.ts';
import { getNodeConditions } from '../../model/node-conditions.ts';
import { deriveModelColumns } from '../../model/predict/derived-features.ts';
import { createEstimate, type Estimate } from '../../model/predict/estimate.ts';
import { createNodeWording, describeNodeCondition } from '../../model/predict/node-wording.ts';
import { getRowNodes } from '../../model/predict/traverse.ts';
import { accumulateNodes, getTrainingStats } from '../../model/training-stats.ts';
import { computeNodeDepths, getNodeCounts, getNodeEstimates, listLeaves } from '../../model/tree.ts';
import { createOptionError } from '../../runtime/errors.ts';
import { parseOptions } from '../../runtime/options.ts';
import type { Table } from '../../table/table.ts';
import type { Target } from '../../table/target-column.ts';
import { WEIGHT_OPTIONS, type WeightOptions } from '../../table/weighting.ts';
import type { TargetStats } from '../../task/definition/results.ts';
import { alignTargetColumn, resolveWeightOptions } from '../../task/read-target.ts';
import { getBaselineStats } from '../../task/target-stats.ts';
import { withEffectsFrom } from '../../task/treatment/stats.ts';
import { computeOutcomeChecksum } from '../../task/treatment/target.ts';
import { createSegment, type Segment } from './segment.ts';
import { createIntervalAdjuster } from './selection-intervals.ts';

/**
 * The counts are of the rows that satisfy the node's condition, and the intervals account for the search that selected
 * it. Without row or class weights, `weight` is the training weight, which includes distributed rows.
 */
export type NodeSegment = Segment &
  Estimate & { readonly id: number; readonly name: string | null; readonly depth: number };

export interface TreeStats {
  readonly target: Target;
  readonly nodeStats: readonly TargetStats[];
  readonly base: TargetStats;
  /** Whether the rates come from rows that did not choose the splits. */
  readonly isHonest?: boolean;
}

/** On its training table, a treatment tree keeps the effects of its estimation rows. Null on another table. */
function computeHonestStats(model: TreeModel, table: Table, options: WeightOptions): TreeStats | null {
  const { tree, target, settings } = model;
  if (target.task !== 'treatment') return null;
  const targetColumn = alignTargetColumn(target, table, resolveWeightOptions(table, settings, options));
  const { weighting } = targetColumn;
  const isWeightedAlike = weighting?.name === settings.weight && weighting?.type === settings.weightType;
  if (!isWeightedAlike || targetColumn.task !== 'treatment' || computeOutcomeChecksum(targetColumn) !== target.checksum)
    return null;
  const nodeStats = accumulateNodes(tree, targetColumn, getRowNodes(model, table), selectRows(table, model.within)).map(
    (stats, node) => {
      const trained = getTrainingStats(tree, node, settings.weightType);
      const weighted = stats.weighted && {
        ...stats.weighted,
        counts: withEffectsFrom(stats.weighted.counts, getNodeCounts(tree, node)),
      };
      return { ...stats, values: withEffectsFrom(stats.values, trained.values), weighted };
    },
  );
  return { target: targetColumn, nodeStats, base: getBaselineStats(targetColumn), isHonest: true };
}

/**
 * From the rows of `table` or, without one, from the tree's training counts. The weights are those of `options`, or by
 * default the model's if the table has that column.
 */
export function computeTreeStats(model: TreeModel, rawTable?: Table, options: WeightOptions = {}): TreeStats {
  const table = rawTable && deriveModelColumns(rawTable, model);
  const { tree, target, settings } = model;
  if (table) {
    const honestStats = computeHonestStats(model, table, options);
    if (honestStats) return honestStats;
    const targetColumn = resolveModelTarget(model, table, options);
    return {
      target: targetColumn,
      nodeStats: accumulateNodes(tree, targetColumn, getRowNodes(model, table), selectRows(table, model.within)),
      base: getBaselineStats(targetColumn),
    };
  }
  if (options.weight !== undefined && options.weight !== settings.weight)
    throw createOptionError(
      'weight',
      `requires a table with the column "${options.weight}"; the model has only its training counts.`,
    );
  const trainedType = settings.weightType ?? 'frequency';
  if (settings.weight !== undefined && (options.weightType ?? trainedType) !== trainedType)
    throw createOptionError(
      'weightType',
      `${options.weightType} requires a table; the model stores ${trainedType} weights.`,
    );
  const nodeStats = Array.from({ length: tree.nodeCount }, (_, node) =>
    getTrainingStats(tree, node, settings.weightType),
  );
  return { target, nodeStats, base: nodeStats[0], isHonest: target.task === 'treatment' };
}

/** The segments of `nodes`, by default of all nodes in id order. Without `table` they use the training counts. */
export function createNodeSegments(
  model: TreeModel,
  rawTable?: Table,
  nodes?: readonly number[],
  options: WeightOptions = {},
): NodeSegment[] {
  const table = rawTable && deriveModelColumns(rawTable, model);
  const { tree } = model;
  const { target, nodeStats, base, isHonest } = computeTreeStats(model, table, options);
  const adjustIntervals: (segment: Segment, node: number) => Segment = isHonest
    ? (segment) => segment
    : createIntervalAdjuster(model, target, nodeStats);
  const isUnweighted = !base.weighted && !tree.weightedCounts && !model.costs && !model.settings.balance;
  const conditions = getNodeConditions(model);
  const wording = createNodeWording(model, table);
  const depths = computeNodeDepths(tree);
  const names = new Map(model.notes.map((note) => [note.node, note.name]));
  return (nodes ?? [...conditions.keys()]).map((id) => ({
    id,
    ...adjustIntervals(createSegment(conditions[id], target, nodeStats[id], base, table), id),
    description: describeNodeCondition(wording, id, conditions[id], table),
    ...createEstimate(model, getNodeEstimates(tree, id)),
    name: names.get(id) ?? null,
    depth: depths[id],
    ...(isUnweighted && model.origin?.cover !== 'uniform' && { weight: tree.cover[id] }),
  }));
}

/** The segments of the leaves, from left to right. */
export function leafSegments(model: TreeModel, table?: Table, options: WeightOptions = {}): NodeSegment[] {
  return createNodeSegments(model, table, listLeaves(model.tree), parseOptions(WEIGHT_OPTIONS, options));
}
