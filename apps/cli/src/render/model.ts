import { branchLabels, gainImportance, type Model, type Table, type TreeModel } from '@leafwise/tree-core';
import {
  computeNodeDepths,
  computeTreeDepth,
  countLeaves,
  createEstimate,
  formatCount,
  formatCover,
  formatNumber,
  formatPercent,
  getClasses,
  getModelAlgorithm,
  getNodeCounts,
  getNodeEstimates,
  getTask,
  getTrainingStats,
  isLeaf,
  listPreorder,
  selectClassOfInterest,
} from '@leafwise/tree-core/internal';
import { escapeInline } from '../terminal/output.ts';
import { formatTable } from '../terminal/text-table.ts';
import { getRenderer } from './task/registry.ts';
import { formatLeafSize, formatLeafWeighting } from './task/task-renderer.ts';
import { formatWeighting, getModelWeighting } from './weights.ts';

const MAX_TREE_LINES = 200;

/** The index of the class of interest, by the training rows; null if there is none. */
export function selectTreeClass({ tree, target }: TreeModel, requestedClass?: string): number | null {
  return selectClassOfInterest(target, getTrainingStats(tree, 0).values, requestedClass);
}

/** The observed rate of a class at a node, and its ratio to that of the root. A leaf adds its prediction. */
function formatClassRate(model: TreeModel, node: number, classIndex: number, sizeText: string): string {
  const { tree, target } = model;
  const [rate, overallRate] = [node, 0].map(
    (id) => getTask(target).getRates(getTrainingStats(tree, id).values, target)[classIndex],
  );
  const count = formatNumber(getNodeCounts(tree, node)[classIndex]);
  const lift = node > 0 && overallRate > 0 ? `, ${formatNumber(rate / overallRate, 3)}×` : '';
  const observed = Number.isNaN(rate)
    ? sizeText
    : `${getClasses(target)[classIndex]} ${formatPercent(rate)}${formatLeafWeighting(model)} (${count} of ${sizeText})${lift}`;
  const { prediction } = createEstimate(model, getNodeEstimates(tree, node));
  return escapeInline(isLeaf(tree, node) ? `${observed} → ${prediction}` : observed);
}

/** An indented list of nodes. A large tree is truncated at the depth that fits in `MAX_TREE_LINES`. */
function formatTree(model: TreeModel, requestedClass?: string, schema?: Table, formatSize = formatLeafSize): string {
  const { tree, features } = model;
  const classIndex = selectTreeClass(model, requestedClass);
  const formatStatistics = (node: number): string => {
    if (model.origin && model.isMember) {
      const sizeText = formatSize(model, node);
      return isLeaf(tree, node) ? `: ${formatNumber(tree.estimates[node])}${sizeText && ` (${sizeText})`}` : '';
    }
    if (classIndex !== null) return `: ${formatClassRate(model, node, classIndex, formatSize(model, node))}`;
    return isLeaf(tree, node) ? `: ${getRenderer(model.target).formatLeaf(model, node, formatSize(model, node))}` : '';
  };
  const rootStatistics = formatStatistics(0);
  const labels = branchLabels(model, schema);
  const depths = computeNodeDepths(tree);
  const maxDepth = tree.nodeCount > MAX_TREE_LINES ? Math.max(1, depths[MAX_TREE_LINES] - 1) : Infinity;
  const lines = listPreorder(tree)
    .filter((node) => node > 0 && depths[node] <= maxDepth)
    .map((node) => {
      const label = `${features[tree.feature[tree.parent[node]]].name} ${labels[node]}`;
      const suffix = formatStatistics(node) + (!isLeaf(tree, node) && depths[node] === maxDepth ? ' …' : '');
      return `${'│  '.repeat(depths[node] - 1)}${escapeInline(label)}${suffix}`;
    });
  if (rootStatistics) lines.unshift(`All rows${rootStatistics}`);
  if (maxDepth < Infinity)
    lines.push(
      '',
      `Truncated at depth ${maxDepth}. \`leafwise leaves\` and \`leafwise export\` show a saved tree in full.`,
    );
  return lines.join('\n');
}

/** A tree of an ensemble stores its training weights instead of row counts. */
export function formatMemberTree(member: TreeModel, requestedClass?: string): string {
  const formatSize = ({ tree, origin }: TreeModel, node: number): string => formatCover(origin, tree.cover[node]);
  if (!member.origin) return formatTree(member, requestedClass, undefined, formatSize);
  return `Each value is a ${escapeInline(member.target.name)}.\n${formatTree(member, undefined, undefined, formatSize)}`;
}

export function formatGainImportance(model: Model): string {
  const importances = gainImportance(model);
  if (importances.length > 0 && importances.every(({ importance }) => importance === 0))
    return 'No column has a gain beyond chance.';
  const rows = importances.map(({ name, importance }) => [name, formatPercent(importance)]);
  return formatTable(['Column', 'Share of gain'], rows);
}

export function formatModel(model: Model, schema?: Table, requestedClass?: string): string {
  const heading = `${getModelAlgorithm(model)} for ${model.target.name}${formatWeighting(getModelWeighting(model))}`;
  if (model.kind === 'naive-bayes') return `${heading}: ${formatCount(model.features.length, 'column')}`;
  if (model.kind === 'tree') {
    const size = `${formatCount(countLeaves(model.tree), 'leaf', 'leaves')}, depth ${computeTreeDepth(model.tree)}`;
    return `${heading}: ${size}\n\n${formatTree(model, requestedClass, schema)}`;
  }
  const { outOfBagError, target, members } = model;
  const error = outOfBagError === null ? '' : `, out-of-bag ${getRenderer(target).formatOutOfBagError(outOfBagError)}`;
  return `${heading}: ${formatCount(members.length, 'tree')}${error}\n\n${formatGainImportance(model)}`;
}
