import { computePruningAlphas } from '../../learn/pruning-path.ts';
import type { TreeModel } from '../../model/model.ts';
import { createEstimate } from '../../model/predict/estimate.ts';
import { getNodeEstimates, isLeaf } from '../../model/tree.ts';
import type { Table } from '../../table/table.ts';
import type { TargetStats, TargetSummary } from '../../task/definition/results.ts';
import { getClasses, getTask, hasScoreTask } from '../../task/registry.ts';
import { toSampleStats } from '../../task/target-stats.ts';
import { computeTreeStats, createNodeSegments } from '../segment/node-segments.ts';
import { branchLabels } from './branch-labels.ts';

/**
 * One array per field, indexed by node id. It omits node conditions, whose formatting dominates the cost of a full
 * segment.
 */
export interface TreeSketch {
  readonly parent: readonly (number | null)[];
  readonly name: readonly (string | null)[];
  readonly branchLabel: readonly (string | null)[];
  readonly splitColumn: readonly (string | null)[];
  readonly locked: readonly boolean[];
  readonly pruningCharge: readonly number[];
  readonly prediction: readonly (string | number)[];
  readonly rowCount: readonly number[];
  readonly mean: readonly (number | null)[];
  readonly classCounts: readonly (readonly number[])[];
  /** Per class, then per node; null without row weights. `mean` is weighted too. */
  readonly classWeights: readonly (readonly number[])[] | null;
  /** The total weight of each node; null without row weights. */
  readonly weight: readonly number[] | null;
  /** The effects or the survival of each node; null for another target. */
  readonly summaries: readonly TargetSummary[] | null;
}

/** Counted on `table`, or from the training counts without one. `schema` is used to word the branch labels. */
export function createTreeSketch(model: TreeModel, table?: Table, schema?: Table): TreeSketch {
  const { tree, features } = model;
  const { target, nodeStats } = computeTreeStats(model, table);
  const notes = new Map(model.notes.map((note) => [note.node, note]));
  const summaries = nodeStats.map((stats) => getTask(target).summarizeGroup(toSampleStats(target, stats), target));
  const listByClass = (key: 'classCounts' | 'classWeights'): number[][] =>
    getClasses(target).map((_, code) => summaries.map((summary) => summary[key]?.[code] ?? 0));
  const isWeighted = nodeStats[0].weighted !== undefined;
  // A tree of an imported ensemble has values and covers, but no statistics.
  const isImportedMember = model.isMember && model.origin;
  const getRowCount = ({ rowCount }: TargetStats, id: number): number =>
    isImportedMember && model.origin.cover !== 'uniform' ? tree.cover[id] : rowCount;
  return {
    parent: nodeStats.map((_, id) => (id === 0 ? null : tree.parent[id])),
    name: nodeStats.map((_, id) => notes.get(id)?.name ?? null),
    branchLabel: branchLabels(model, schema).map((label, id) => (id === 0 ? null : label)),
    splitColumn: nodeStats.map((_, id) => (isLeaf(tree, id) ? null : features[tree.feature[id]].name)),
    locked: nodeStats.map((_, id) => notes.get(id)?.locked ?? false),
    pruningCharge: Array.from(computePruningAlphas(model)),
    prediction: nodeStats.map((_, id) => createEstimate(model, getNodeEstimates(tree, id)).prediction),
    rowCount: nodeStats.map(getRowCount),
    mean: isImportedMember ? Array.from(tree.estimates) : summaries.map(({ mean }) => mean),
    summaries: hasScoreTask(target) ? createNodeSegments(model, table) : null,
    classCounts: listByClass('classCounts'),
    classWeights: isWeighted ? listByClass('classWeights') : null,
    weight: isWeighted ? nodeStats.map(({ values }) => getTask(target).getWeight(values)) : null,
  };
}
