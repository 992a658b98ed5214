import { assertKnownOptions } from '../../runtime/options.ts';
import { computeSum } from '../../statistics/impurity.ts';
import { countLabels, createFrequencyTable, type Frequency } from '../../table/frequencies.ts';
import { isIdentifier } from '../../table/identifiers.ts';
import type { Notation } from '../../table/input-format.ts';
import { selectNamedColumns } from '../../table/lookup.ts';
import { hasDisplayOrder } from '../../table/ordinal.ts';
import { createRowRange } from '../../table/rows.ts';
import { type Column, type ColumnType, isNumeric, type Table } from '../../table/table.ts';
import { selectRowsWithTarget, type Target } from '../../table/target-column.ts';
import type { Weighting, WeightType } from '../../table/weighting.ts';
import type { TargetOptions } from '../../task/definition/target-options.ts';
import { TARGET_KEYS, TARGET_OPTIONS } from '../../task/definition/target-options.ts';
import { createLeakDetector } from '../../task/leakage.ts';
import { getTableWeighting, getTargetColumn, listTargetNames } from '../../task/read-target.ts';
import { getTask } from '../../task/registry.ts';
import { countGroupRows, sumGroupWeights } from '../../task/target-stats.ts';
import { groupColumn, type ProfileScope, type ValueGroup } from './grouping.ts';
import type { HistogramBin } from './histogram.ts';
import { type NumberSummary, summarizeNumbers } from './number-summary.ts';
import { summarizeGroups, type TargetGroup } from './target-distribution.ts';
import { countValueFrequencies, hasFewValues } from './value-frequencies.ts';
import { summarizeWeightedNumbers } from './weighted-summary.ts';

export type ColumnFlag = 'identifier' | 'constant' | 'empty' | 'gives-target-away';

/** The fields of `NumberSummary` are null for labels, and milliseconds since 1970 for dates. */
export type ColumnSummary = { readonly [Statistic in keyof NumberSummary]: number | null } & {
  readonly name: string;
  readonly type: ColumnType;
  /** Set for times, whose statistics are seconds, and for months. */
  readonly notation?: Notation;
  /** Rows that have a value. */
  readonly count: number;
  readonly missing: number;
  readonly distinct: number;
  /** Empty for labels. */
  readonly histogram: readonly HistogramBin[];
  /** The most frequent labels. For a number or a date, all values in order if there are few, and otherwise none. */
  readonly frequencies: readonly Frequency[];
};

export type ColumnProfile = ColumnSummary & {
  readonly flags: readonly ColumnFlag[];
  /** null without a target, and for the target itself. */
  readonly byTarget: readonly TargetGroup[] | null;
};

export interface TableProfile {
  readonly rowCount: number;
  readonly target: Target | null;
  /** Set if means, quartiles and percentages are weighted. Counts are always of rows. */
  readonly weightType: WeightType | null;
  readonly columns: readonly ColumnProfile[];
}

export type ProfileOptions = ProfileScope &
  Partial<TargetOptions> & {
    /** The columns to profile. Default: all. */
    readonly columns?: readonly string[];
  };

export const EMPTY_NUMBER_SUMMARY = {
  min: null,
  q1: null,
  median: null,
  mean: null,
  q3: null,
  max: null,
  deviation: null,
};

export function createHistogram(
  groups: readonly ValueGroup[],
  counts: ArrayLike<number>,
  weights = counts,
): HistogramBin[] {
  return groups.flatMap(({ low, high }, bin) =>
    low === null || high === null ? [] : [{ low, high, count: counts[bin], weight: weights[bin] }],
  );
}

/** The flags that do not depend on the target. `isIdentifierColumn` is called only if needed. */
export function getColumnFlags(
  { count, missing, distinct }: ColumnSummary,
  isIdentifierColumn: () => boolean,
): ColumnFlag[] {
  if (count === 0) return ['empty'];
  // One value plus missing values is a checkbox, which does distinguish rows.
  if (distinct === 1 && missing === 0) return ['constant'];
  return isIdentifierColumn() ? ['identifier'] : [];
}

/** Pass `grouping` if it is already computed for this column and scope. */
export function summarizeColumn(
  column: Column,
  scope: ProfileScope = {},
  grouping = groupColumn(column, scope),
  weighting?: Weighting,
): ColumnSummary {
  const { name, type } = column;
  const notation = column.input?.notation;
  const { rows, labels } = scope;
  const rowCount = grouping.groupByRow.length;
  if (isNumeric(column)) {
    const { count, distinct, summary: numberSummary } = summarizeNumbers(column.values, rows);
    const counted = { name, type, ...(notation && { notation }), count, missing: rowCount - count, distinct };
    const { groups, groupByRow } = grouping;
    const weights = weighting && sumGroupWeights(groupByRow, groups.length, weighting.values, rows);
    return {
      ...counted,
      ...(numberSummary ?? EMPTY_NUMBER_SUMMARY),
      ...(weighting &&
        column.name !== weighting.name &&
        summarizeWeightedNumbers(column, weighting, rows ?? createRowRange(rowCount))),
      histogram: createHistogram(groups, countGroupRows(groupByRow, groups.length), weights),
      frequencies: hasFewValues(distinct, labels) ? countValueFrequencies(column, rows, weighting) : [],
    };
  }
  const counts = countLabels(column, rows);
  const count = counts.reduce((sum, labelCount) => sum + labelCount, 0);
  const distinct = counts.reduce((sum, labelCount) => sum + Math.sign(labelCount), 0);
  // Index 0 holds the rows without a label.
  const weights =
    weighting &&
    sumGroupWeights(
      (rows ?? createRowRange(rowCount)).map((row) => column.codes[row] + 1),
      counts.length + 1,
      weighting.values,
      rows,
    );
  const frequencies = createFrequencyTable(
    { labels: column.labels, keepsOrder: hasDisplayOrder(column) },
    counts,
    weights ? computeSum(weights) : rowCount,
    labels,
    weights?.subarray(1),
  );
  return {
    name,
    type,
    count,
    missing: rowCount - count,
    distinct,
    ...EMPTY_NUMBER_SUMMARY,
    histogram: [],
    frequencies,
  };
}

/** Summarizes and flags every column and, with a target, gives its distribution per column. */
export function profileTable(table: Table, options: ProfileOptions = {}): TableProfile {
  assertKnownOptions(options, TARGET_OPTIONS, ...TARGET_KEYS, 'rows', 'bins', 'labels', 'columns');
  const { target, rows = createRowRange(table.rowCount) } = options;
  const targetColumn = target === undefined ? null : getTargetColumn(table, { ...options, target });
  const weighting = getTableWeighting(table, options);
  const isLeak = targetColumn && createLeakDetector(targetColumn, selectRowsWithTarget(targetColumn, rows));
  const groupByRow = new Int32Array(rows.length);
  const columns = selectNamedColumns(table, options.columns).map((column): ColumnProfile => {
    const grouping = groupColumn(column, options, groupByRow);
    const summary = summarizeColumn(column, options, grouping, weighting);
    const isPredictor = targetColumn !== null && !listTargetNames(targetColumn).includes(column.name);
    const flags = getColumnFlags(summary, () => isIdentifier(column, rows));
    if (isPredictor && isLeak?.(column)) flags.push('gives-target-away');
    return { ...summary, flags, byTarget: isPredictor ? summarizeGroups(grouping, targetColumn, options.rows) : null };
  });
  return {
    rowCount: rows.length,
    target: targetColumn && getTask(targetColumn).toTarget(targetColumn),
    weightType: weighting?.type ?? null,
    columns,
  };
}
