import type {
  BranchReport,
  Estimate,
  Evaluation,
  Ranking,
  Target,
  TargetGroup,
  TargetSummary,
  Task,
  TreeModel,
} from '@leafwise/tree-core';
import { formatCount, formatNumber, getTrainingStats, type Rate } from '@leafwise/tree-core/internal';

/** The parts of the text output that depend on the task. */
export interface TaskRenderer<T extends Task = Task> {
  /** How a numeric target column was interpreted. */
  readonly interpretation: string;
  /** The heading of a column of rates of different outputs. */
  readonly rateHeading: string;
  /** What permutation importance measures: `Increase in RMSE`. */
  readonly permutationMetric: string;
  /** A probability or a mean. */
  formatRate(rate: number): string;
  /** The label of each output; null for an output that is not a class. */
  listLabels(summary: TargetSummary<T>): (string | null)[];
  formatSummary(summary: TargetSummary<T>, targetName: string): string;
  /** The cells of a summary in a table of leaves or groups, by heading, where one rate does not describe it. */
  listCells?(summary: TargetSummary<T>): [heading: string, text: string][];
  /** The heading and the format of the estimate at `output`, where that is not a rate. */
  describeEstimate?(target: Target<T>, output: number): { heading: string; format: (estimate: number) => string };
  formatEstimate(estimate: Estimate, target: Target<T>): string;
  formatLeaf(model: TreeModel & { readonly target: Target<T> }, node: number, sizeText: string): string;
  formatOutOfBagError(error: number): string;
  formatImpurity(ranking: Ranking): string;
  /** The headings of `listBranchValues`. */
  listBranchHeadings(target: Target<T>): readonly string[];
  listBranchValues(branch: BranchReport): readonly (number | null)[];
  /** The headings of `formatGroup`. */
  listGroupHeadings(target: Target<T>): readonly string[];
  formatGroup(group: TargetGroup): string[];
  /** Formatted metrics by heading. */
  formatMetrics(evaluation: Evaluation): Record<string, string>;
  formatDiagnostics(evaluation: Evaluation): string[];
}

export function formatNullable(value: number | null, format: (value: number) => string = formatNumber): string {
  return value === null ? '-' : format(value);
}

/** A profile statistic, to six significant digits. */
export function formatStatistic(value: number | null): string {
  return value === null ? '' : formatNumber(value, 6);
}

export function formatInterval({ low, high }: Pick<Rate, 'low' | 'high'>, format: (value: number) => string): string {
  return low === null ? '-' : `${format(low)} – ${formatNullable(high, format)}`;
}

/** The rate, interval and lift. */
export function formatRateCells(rate: Rate, format: (value: number) => string): string[] {
  const lift = formatNullable(rate.lift, (ratio) => `${formatNumber(ratio, 3)}×`);
  return [formatNullable(rate.rate, format), formatInterval(rate, format), lift];
}

/** The row count of a leaf, and its weight if it has row weights or fractions of distributed rows. */
export function formatLeafSize({ tree, costs, settings }: TreeModel, node: number): string {
  const { rowCount, weighted } = getTrainingStats(tree, node);
  // With class weights, `cover` is on their scale and is not a size.
  const weight = weighted?.totalWeight ?? (costs || settings.balance ? rowCount : tree.cover[node]);
  return formatCount(rowCount, 'row') + (weighted || weight !== rowCount ? `, weight ${formatNumber(weight)}` : '');
}

/** The suffix of a leaf's estimate. */
export function formatLeafWeighting({ tree }: TreeModel): string {
  return tree.weightedCounts ? ' weighted' : '';
}
