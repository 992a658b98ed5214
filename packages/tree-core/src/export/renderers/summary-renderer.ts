import type { Estimate } from '../../model/predict/estimate.ts';
import { formatNumber } from '../../statistics/format.ts';
import type { Task } from '../../table/target-column.ts';
import type { Rate, SurvivalPoint, TargetSummary } from '../../task/definition/results.ts';

/** A fraction of a bar's width in the color of a class. */
export interface BarSegment {
  readonly fraction: number;
  readonly colorIndex: number;
}

/** The rate of one class, or the mean, as it may be displayed. */
export interface DisplayedOutput {
  /** With the label of a class. */
  readonly text: string;
  /** Null if it is suppressed or undefined. */
  readonly rate: number | null;
  /** The rows that it counts. */
  readonly countText: string;
}

/** How the pictures and the report display the summary of one task. A count below `minCount` is suppressed. */
export interface SummaryRenderer<T extends Task = Task> {
  /** A few lines for a node. */
  formatDetails(summary: TargetSummary<T>, minCount: number): string[];
  /** For a task that has a class of interest. */
  describeOutput?(summary: TargetSummary<T>, outputIndex: number, minCount: number): DisplayedOutput;
  /** A prediction that does not read as a value of the target. */
  formatPrediction?(estimate: Estimate): string;
  /** Drawn instead of the bar, where a node has room for it. */
  getCurve?(summary: TargetSummary<T>, minCount: number): readonly SurvivalPoint[];
  /** Returns the bar of a node. `summaries` are those of all nodes, for a common scale. */
  createBarLayout(
    summaries: readonly TargetSummary<T>[],
    minCount: number,
  ): (summary: TargetSummary<T>) => BarSegment[];
  readonly barLegend: string;
  /** A table whose first column heads the rows. */
  createTable(summary: TargetSummary<T>, minCount: number): { headers: string[]; rows: (string | BarSegment)[][] };
}

export function formatOptional(value: number | null, format: (value: number) => string): string {
  return value === null ? '–' : format(value);
}

export function formatInterval({ low, high }: Pick<Rate, 'low' | 'high'>, format: (value: number) => string): string {
  return low === null || high === null ? '–' : `${format(low)} to ${format(high)}`;
}

export function formatLift(lift: number | null): string {
  return formatOptional(lift, (ratio) => `${formatNumber(ratio, 3)}×`);
}

export const WEIGHTING_NOTE = 'Percentages, means and lifts are weighted; counts are of rows.';
