import {
  branchLabels,
  LeafwiseError,
  type Model,
  type NodeSegment,
  type Split,
  splitAt,
  type Table,
  type TreeModel,
} from '@leafwise/tree-core';
import {
  computeNodeDepths,
  computePruningAlphas,
  createNodeSegments,
  getChildren,
  getFeatureIndex,
  getNodeStats,
  isLeaf,
  listLeaves,
  listPreorder,
  matchName,
  requireTree,
  type WeightOptions,
} from '@leafwise/tree-core/internal';
import type { TableContext } from './define-operation.ts';

export interface NodeSplit {
  readonly kind: 'cuts' | 'groups' | 'presence';
  readonly column: string;
  readonly cuts: readonly number[] | null;
  readonly groups: readonly (readonly string[])[] | null;
  readonly otherBranch: number | null;
  readonly missingBranch: number | null;
}

/** The segment of a node, with its position in the tree. */
export type TreeNode = NodeSegment & {
  readonly parent: number | null;
  readonly children: readonly number[];
  readonly isLeaf: boolean;
  readonly branchLabel: string | null;
  readonly split: NodeSplit | null;
  readonly locked: boolean;
  readonly tiedWith: readonly string[];
  readonly totals: readonly number[];
  readonly pruningCharge: number;
};

/** The table in memory, if it has the target column. The dataset of an imported model may not. */
export function findLabeledTable({ table, model }: TableContext): Table | undefined {
  const names = table?.columns.map(({ name }) => name) ?? [];
  return matchName(names, model.target.name) >= 0 ? table : undefined;
}

export function requireNode({ tree }: TreeModel, node: number): number {
  if (node >= 0 && node < tree.nodeCount) return node;
  throw new LeafwiseError('NOT_FOUND', `The tree has no node ${node}; its node ids are 0 to ${tree.nodeCount - 1}.`);
}

export function describeSplit({ features }: TreeModel, split: Split | null): NodeSplit | null {
  if (!split) return null;
  const { name, labels } = features[split.feature];
  const missingBranch = split.kind === 'presence' ? 1 : split.missingBranch;
  return {
    kind: split.kind,
    column: name,
    cuts: split.kind === 'cuts' ? split.cuts : null,
    groups: split.kind === 'groups' ? split.groups.map((codes) => codes.map((code) => labels[code])) : null,
    otherBranch: split.kind === 'groups' && split.otherBranch >= 0 ? split.otherBranch : null,
    missingBranch: missingBranch >= 0 ? missingBranch : null,
  };
}

/**
 * Counts the rows of `table` if it is provided. Otherwise uses the tree's training statistics, and formats conditions
 * with `schema`.
 */
export function createTreeNodes(
  model: TreeModel,
  table: Table | undefined,
  ids?: readonly number[],
  schema?: Table,
  weightOptions?: WeightOptions,
): TreeNode[] {
  const { tree, features } = model;
  const notes = new Map(model.notes.map((note) => [note.node, note]));
  const labels = branchLabels(model, table ?? schema);
  const alphas = computePruningAlphas(model);
  return createNodeSegments(
    model,
    table,
    ids?.map((id) => requireNode(model, id)),
    weightOptions,
  ).map((card) => {
    const { id } = card;
    const parent = id === 0 ? null : tree.parent[id];
    const children = getChildren(tree, id);
    return {
      ...card,

      parent,
      children,
      isLeaf: children.length === 0,
      branchLabel: parent === null ? null : labels[id],
      split: describeSplit(model, splitAt(tree, id)),
      locked: notes.get(id)?.locked ?? false,
      tiedWith: (notes.get(id)?.tiedWith ?? []).map((feature) => features[feature].name),
      totals: Array.from(getNodeStats(tree, id)),
      pruningCharge: alphas[id],
    };
  });
}

/** `model`, without its default weight column if `weight` is empty; and the options that remain to be applied. */
export function applyEmptyWeight<M extends Model>(model: M, options: WeightOptions): [M, WeightOptions] {
  if (options.weight !== '') return [model, options];
  return [{ ...model, settings: { ...model.settings, weight: undefined } }, {}];
}

export interface NodeFilter {
  readonly isLeaf?: boolean;
  readonly maxDepth?: number;
  readonly subtree?: number;
  readonly column?: string;
  readonly offset?: number;
  readonly limit?: number;
}

export type NodeSelection = WeightOptions & NodeFilter & { readonly ids: readonly number[] | 'all' | 'leaves' };

/** Returns undefined for all nodes, which `createNodeSegments` computes faster than a list of them. */
export function selectNodeIds(model: TreeModel, ids: NodeSelection['ids'], filter: NodeFilter): number[] | undefined {
  if (ids === 'all' && Object.values(filter).every((value) => value === undefined)) return undefined;
  const { tree } = model;
  const { isLeaf: keepsLeaves, maxDepth = Infinity, subtree, column, offset, limit } = filter;
  const depths = computeNodeDepths(tree);
  const subtreeNodes = subtree === undefined ? undefined : new Set(listPreorder(tree, requireNode(model, subtree)));
  const feature = column === undefined ? undefined : getFeatureIndex(model.features, column);
  const candidates =
    ids === 'all' ? [...depths.keys()] : ids === 'leaves' ? listLeaves(tree) : ids.map((id) => requireNode(model, id));
  const isMatch = (node: number): boolean =>
    depths[node] <= maxDepth &&
    (keepsLeaves === undefined || isLeaf(tree, node) === keepsLeaves) &&
    (subtreeNodes?.has(node) ?? true) &&
    (feature === undefined || tree.feature[node] === feature);
  return candidates.filter(isMatch).slice(offset).slice(0, limit);
}

export function listNodes(context: TableContext, { ids, weight, weightType, ...filter }: NodeSelection): TreeNode[] {
  const [model, weightOptions] = applyEmptyWeight(requireTree(context.model), { weight, weightType });
  const selectedIds = selectNodeIds(model, ids, filter);
  return createTreeNodes(
    model,
    findLabeledTable(context),
    selectedIds,
    context.table ? undefined : context.schema,
    weightOptions,
  );
}
