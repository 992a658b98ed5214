import { branchLabels } from '../../analysis/layout/branch-labels.ts';
import type { TreeModel } from '../../model/model.ts';
import { formatCover } from '../../model/origin.ts';
import { createEstimate } from '../../model/predict/estimate.ts';
import { getRowNodes } from '../../model/predict/traverse.ts';
import { getChildren, getNodeEstimates, isLeaf } from '../../model/tree.ts';
import { formatCount, formatPercent } from '../../statistics/format.ts';
import { computeSum } from '../../statistics/impurity.ts';
import { computeRange } from '../../statistics/range.ts';
import type { Table } from '../../table/table.ts';
import { getClasses } from '../../task/registry.ts';
import { toSingleLine } from '../text/markup.ts';
import type { NodeCard, TreeCards } from './node-cards.ts';
import { formatPrediction } from './node-cards.ts';

function countNodeRows(model: TreeModel, table: Table): Float64Array {
  const { nodeCount, parent } = model.tree;
  const counts = new Float64Array(nodeCount);
  for (const leaf of getRowNodes(model, table)) counts[leaf]++;
  for (let node = nodeCount - 1; node > 0; node--) counts[parent[node]] += counts[node];
  return counts;
}

/** The cards of one tree of an ensemble. It has no target statistics, so they show its values and what is known of sizes. */
export function createMemberCards(model: TreeModel, table?: Table): TreeCards {
  const { tree, features, target, origin } = model;
  const sizes = table ? countNodeRows(model, table) : tree.cover;
  const branches = branchLabels(model).map(toSingleLine);
  const getColumnName = (node: number): string => toSingleLine(features[tree.feature[node]].name);
  const leafCounts = new Int32Array(tree.nodeCount);
  for (let id = tree.nodeCount - 1; id >= 0; id--)
    leafCounts[id] = computeSum(getChildren(tree, id).map((child) => leafCounts[child])) || 1;
  const values = tree.cover.map((_, id) => Math.max(...getNodeEstimates(tree, id)));
  const { min, max } = computeRange(values);
  const cards = Array.from(sizes, (size, id): NodeCard => {
    const estimate = createEstimate(model, getNodeEstimates(tree, id));
    const prediction = toSingleLine(formatPrediction(estimate));
    const sizeText = table ? formatCount(size, 'row') : formatCover(origin, size);
    const share = sizeText ? size / sizes[0] || 0 : 0;
    return {
      id,
      parent: tree.parent[id],
      children: getChildren(tree, id),
      isLeaf: isLeaf(tree, id),
      leafCount: leafCounts[id],
      branch: branches[id],
      branchColumn: id === 0 ? '' : getColumnName(tree.parent[id]),
      heading: isLeaf(tree, id) ? prediction : getColumnName(id),
      details: sizeText ? [`${sizeText} · ${formatPercent(share)}`] : [],
      memberValue: { text: prediction, fraction: (values[id] - min) / (max - min) || 0, sizeText },
      share,
      classIndex: Math.max(0, getClasses(target).indexOf(String(estimate.prediction))),
      summary: null,
      rate: null,
    };
  });
  return { target, classOfInterest: null, cards };
}
