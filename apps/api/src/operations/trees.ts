import type { TreeModel } from '@leafwise/tree-core';
import {
  type CandidateReport,
  type EnsembleModel,
  type EntropyUnit,
  honestLeaves,
  LeafwiseError,
  leafTable,
  type Model,
  type OptionValues,
  pruningPath,
  splitAt,
  treeDrift,
  type WorkedSteps,
} from '@leafwise/tree-core';
import {
  collapseNodes,
  conformTableToModel,
  createTreeSketch,
  extractMemberModel,
  getNodeCondition,
  type HONESTY_OPTIONS,
  type LEAF_TABLE_OPTIONS,
  requireTree,
  resolveWeightOptions,
  restoreLabels,
  simplifyRules,
  type WeightOptions,
} from '@leafwise/tree-core/internal';
import { defineOperation, type OperationTarget, type QueueName } from './define-operation.ts';
import { type ModelSummary, summarizeModel } from './model-summary.ts';
import { createRegionMap } from './region-map.ts';
import type { NodeFilter } from './tree-nodes.ts';
import {
  applyEmptyWeight,
  createTreeNodes,
  describeSplit,
  findLabeledTable,
  listNodes,
  type NodeSelection,
  type NodeSplit,
  requireNode,
  selectNodeIds,
} from './tree-nodes.ts';

export type LeafTableOptions = OptionValues<typeof LEAF_TABLE_OPTIONS>;
export type HonestyOptions = OptionValues<typeof HONESTY_OPTIONS>;
export type Member = ModelSummary & { readonly index: number; readonly weight: number };

export type NodeCandidate = Omit<CandidateReport, 'split'> & { readonly split: NodeSplit | null };
export type NodeSteps = Omit<WorkedSteps, 'candidates'> & { readonly candidates: readonly NodeCandidate[] };

interface StepsInput {
  readonly node: number;
  readonly unit?: EntropyUnit;
  readonly asLeaf?: boolean;
}

const MAX_INTERACTIVE_NODE_COUNT = 500;

/** The node statistics of a small tree take one pass, which `segmentInModel` reuses on the same queue. */
function selectNodeQueue({ nodeCount }: OperationTarget): QueueName {
  return (nodeCount ?? 0) <= MAX_INTERACTIVE_NODE_COUNT ? 'interactive' : 'analysis';
}

function requireEnsemble(model: Model): EnsembleModel {
  if (model.kind === 'ensemble') return model;
  throw new LeafwiseError(
    'UNSUPPORTED',
    `Only an ensemble has member trees; this model is ${model.settings.algorithm}.`,
  );
}

export function toNodeSteps(model: TreeModel, steps: WorkedSteps): NodeSteps {
  const candidates = steps.candidates.map((report) => ({ ...report, split: describeSplit(model, report.split) }));
  return { ...steps, candidates };
}

export const TREE_OPERATIONS = {
  // A few nodes cost a pass over the whole tree, and clients request the same ids repeatedly.
  listNodes: defineOperation(
    { queue: selectNodeQueue, reads: 'table', isCached: ({ ids }: NodeSelection) => Array.isArray(ids) },
    listNodes,
  ),
  createTreeSketch: defineOperation({ queue: selectNodeQueue, reads: 'table', isCached: true }, (context) => {
    const table = findLabeledTable(context);
    return createTreeSketch(requireTree(context.model), table, context.table ? table : context.schema);
  }),
  leafTable: defineOperation(
    { queue: selectNodeQueue, reads: 'table' },
    (context, { weight, weightType, ...options }: LeafTableOptions & WeightOptions) =>
      leafTable(listNodes(context, { ids: 'leaves', weight, weightType }), context.model.target, options),
  ),
  /** The condition and weights of a node, and its split column or, for a leaf, that of its parent. */
  describeNode: defineOperation({ queue: 'interactive', reads: 'table' }, (context, node: number) => {
    const model = requireTree(context.model);
    const { tree } = model;
    const split = describeSplit(
      model,
      splitAt(tree, requireNode(model, node)) ?? (node === 0 ? null : splitAt(tree, tree.parent[node])),
    );
    const weightOptions = context.table ? resolveWeightOptions(context.table, model.settings) : {};
    return { condition: getNodeCondition(model, node), column: split?.column, weightOptions };
  }),
  workedSteps: defineOperation(
    { queue: 'analysis', reads: 'source', isCached: true },
    async ({ source, model, execution }, { node, unit, asLeaf }: StepsInput): Promise<NodeSteps> => {
      const tree = restoreLabels(requireTree(model), source.schema);
      // Collapsing a node renumbers only nodes with higher ids.
      const shown = asLeaf ? collapseNodes(tree, (id) => id === node) : tree;
      return toNodeSteps(tree, await source.workedSteps(shown, node, unit, execution));
    },
  ),
  simplifyRules: defineOperation({ queue: 'analysis', reads: 'table', isCached: true }, ({ model, getTable }) =>
    simplifyRules(requireTree(model), getTable('A rule set')),
  ),
  pruningPath: defineOperation({ queue: 'analysis', reads: 'model' }, ({ model }) => pruningPath(requireTree(model))),
  honestLeaves: defineOperation(
    { queue: 'training', reads: 'table' },
    (
      { model, getTable, getSecondTable, execution },
      { hasHeldOut, ...options }: HonestyOptions & { hasHeldOut: boolean },
    ) => {
      const heldOut = hasHeldOut ? conformTableToModel(getSecondTable('A held-out dataset'), model) : undefined;
      return honestLeaves(requireTree(model), getTable('Checking leaves'), { ...options, heldOut }, execution);
    },
  ),
  treeDrift: defineOperation({ queue: 'analysis', reads: 'table' }, (context, provided: WeightOptions) => {
    const [model, weightOptions] = applyEmptyWeight(requireTree(context.model), provided);
    return { ...treeDrift(model, context.getTable('Drift'), weightOptions), invalidSegments: [] };
  }),
  createRegionMap: defineOperation({ queue: 'analysis', reads: 'table' }, createRegionMap),
  getMember: defineOperation({ queue: 'analysis', reads: 'model' }, ({ model }, index: number): Member => {
    const ensemble = requireEnsemble(model);
    return { ...summarizeModel(extractMemberModel(ensemble, index)), index, weight: ensemble.members[index].weight };
  }),
  listMemberNodes: defineOperation(
    { queue: 'analysis', reads: 'model' },
    ({ model }, { index, ...filter }: NodeFilter & { index: number }) => {
      const member = extractMemberModel(requireEnsemble(model), index);
      return createTreeNodes(member, undefined, selectNodeIds(member, 'all', filter));
    },
  ),
  createMemberSketch: defineOperation({ queue: 'analysis', reads: 'model' }, ({ model }, index: number) =>
    createTreeSketch(extractMemberModel(requireEnsemble(model), index)),
  ),
};
