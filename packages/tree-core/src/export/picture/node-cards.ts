import { branchLabels } from '../../analysis/layout/branch-labels.ts';
import type { TreeStats } from '../../analysis/segment/node-segments.ts';
import { computeTreeStats } from '../../analysis/segment/node-segments.ts';
import { computeShares } from '../../analysis/segment/segment.ts';
import { computePruningAlphas } from '../../learn/pruning-path.ts';
import { selectClassOfInterest } from '../../model/class-of-interest.ts';
import type { TreeModel } from '../../model/model.ts';
import { createEstimate, type Estimate } from '../../model/predict/estimate.ts';
import { getChildren, getNodeEstimates, splitAt } from '../../model/tree.ts';
import { formatCount, formatNumber, formatPercent } from '../../statistics/format.ts';
import { computeSum } from '../../statistics/impurity.ts';
import type { Table } from '../../table/table.ts';
import type { Target } from '../../table/target-column.ts';
import type { TargetSummary } from '../../task/definition/results.ts';
import { getClasses, listChoices } from '../../task/registry.ts';
import { summarizeTarget } from '../../task/target-stats.ts';
import { isPrunedAt } from '../../tree/prune/weakest-link.ts';
import type { PictureView } from '../renderers/picture-options.ts';
import { getSummaryRenderer } from '../renderers/registry.ts';
import { formatLift } from '../renderers/summary-renderer.ts';
import { formatSuppressedRows, isSmallSummary } from '../renderers/suppression.ts';
import { toSingleLine } from '../text/markup.ts';

/** The content of a node in every picture format. Its text is single-line and unescaped. */
export interface NodeCard {
  readonly id: number;
  readonly parent: number;
  readonly children: readonly number[];
  readonly isLeaf: boolean;
  /** The number of leaves at or below the node. */
  readonly leafCount: number;
  /** The label of the incoming branch. */
  readonly branch: string;
  /** The split column of the parent. */
  readonly branchColumn: string;
  /** The rate of the class of interest. Without one, the split column or, for a leaf, the prediction. */
  readonly heading: string;
  readonly details: readonly string[];
  /** The fraction of the root's rows, or of its weight. */
  readonly share: number;
  /** The index of the predicted class; 0 if the prediction is a number. */
  readonly classIndex: number;
  /** Null if the node has too few rows to show. */
  readonly summary: TargetSummary | null;
  /** The rate of the class of interest; null without one, or if it is suppressed. */
  readonly rate: number | null;
  /** Set for a tree of an ensemble, which has no `summary`. `fraction` places the value in the range of the tree's. */
  readonly memberValue?: { readonly text: string; readonly fraction: number; readonly sizeText: string };
}

export interface ClassOfInterest {
  readonly index: number;
  /** Single-line. */
  readonly label: string;
  /** Its rate at the root; null if that is suppressed. */
  readonly overallRate: number | null;
}

export interface TreeCards {
  readonly target: Target;
  readonly classOfInterest: ClassOfInterest | null;
  readonly cards: readonly NodeCard[];
}

export interface CardOptions extends Pick<PictureView, 'alpha' | 'class'> {
  readonly table?: Table;
  /** Words the branch labels. Default: `table`. */
  readonly schema?: Table;
  readonly minCount?: number;
}

function describeClassOfInterest(
  { target, nodeStats: [root], base }: TreeStats,
  requested: string | undefined,
  minCount: number,
): ClassOfInterest | null {
  const index = selectClassOfInterest(target, root.values, requested);
  if (index === null) return null;
  const summary = summarizeTarget(target, root, base);
  const rate = getSummaryRenderer(summary).describeOutput?.(summary, index, minCount).rate ?? null;
  const overallRate = isSmallSummary(summary, minCount) ? null : rate;
  return { index, label: toSingleLine(getClasses(target)[index]), overallRate };
}

export function formatPrediction({ prediction }: Estimate): string {
  return typeof prediction === 'number' ? formatNumber(prediction) : prediction;
}

export function formatSize({ rowCount, weight, weightType }: TargetSummary): string {
  return formatCount(rowCount, 'row') + (weightType ? `, weight ${formatNumber(weight)}` : '');
}

/**
 * One card per node, by id. Counts are from `table`, or from the training rows without one. A node whose split is
 * pruned at `alpha` is a leaf.
 */
export function createNodeCards(
  model: TreeModel,
  { table, schema = table, minCount = 0, alpha, class: requestedClass }: CardOptions,
): TreeCards {
  const { tree, features } = model;
  const nodeAlphas = computePruningAlphas(model);
  const children = Array.from(nodeAlphas, (nodeAlpha, id) =>
    alpha !== undefined && isPrunedAt(nodeAlpha, alpha) ? [] : getChildren(tree, id),
  );
  const leafCounts = new Int32Array(tree.nodeCount);
  for (let id = tree.nodeCount - 1; id >= 0; id--)
    leafCounts[id] = computeSum(children[id].map((child) => leafCounts[child])) || 1;
  const treeStats = computeTreeStats(model, table);
  const { target, nodeStats, base } = treeStats;
  const renderer = getSummaryRenderer(target);
  const classOfInterest = describeClassOfInterest(treeStats, requestedClass, minCount);
  const names = new Map(model.notes.map(({ node, name }) => [node, name]));
  const branches = branchLabels(model, schema).map(toSingleLine);
  const cards = nodeStats.map((stats, id): NodeCard => {
    const split = children[id].length > 0 ? splitAt(tree, id) : null;
    const estimate = createEstimate(model, getNodeEstimates(tree, id));
    const summary = summarizeTarget(target, stats, base);
    const share = computeShares(stats, nodeStats[0]).weightShare;
    const position = {
      id,
      parent: tree.parent[id],
      children: children[id],
      isLeaf: split === null,
      leafCount: leafCounts[id],
      branch: branches[id],
      branchColumn: id === 0 ? '' : toSingleLine(features[tree.feature[tree.parent[id]]].name),
    };
    if (isSmallSummary(summary, minCount)) {
      const heading = toSingleLine(split ? features[split.feature].name : 'Suppressed');
      return {
        ...position,
        heading,
        details: [formatSuppressedRows(minCount)],
        share: 0,
        classIndex: 0,
        summary: null,
        rate: null,
      };
    }
    const subject = split
      ? features[split.feature].name
      : (renderer.formatPrediction?.(estimate) ?? formatPrediction(estimate));
    const output = classOfInterest && renderer.describeOutput?.(summary, classOfInterest.index, minCount);
    const [rate, overallRate] = [output?.rate ?? null, classOfInterest?.overallRate];
    const lift = id > 0 && rate !== null && overallRate ? ` · ${formatLift(rate / overallRate)} overall` : '';
    const details = [
      names.get(id) ?? '',
      `${formatSize(summary)} · ${formatPercent(share)}`,
      ...(output
        ? [`${classOfInterest.label}: ${output.countText}${lift}`, `${split ? 'Splits on' : 'Predicts'} ${subject}`]
        : renderer.formatDetails(summary, minCount)),
    ];
    return {
      ...position,
      heading: toSingleLine(output?.text ?? subject),
      details: details.filter(Boolean).map(toSingleLine),
      share,
      classIndex: Math.max(0, listChoices(target).indexOf(String(estimate.prediction))),
      summary,
      rate,
    };
  });
  return { target, classOfInterest, cards };
}
