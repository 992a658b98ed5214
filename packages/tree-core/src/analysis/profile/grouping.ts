import { computeRange } from '../../statistics/range.ts';
import { countLabels, DEFAULT_FREQUENCY_ROWS, findMostFrequentCodes } from '../../table/frequencies.ts';
import { type CodedColumn, type Column, isNumeric, type NumericColumn, type Rows } from '../../table/table.ts';
import { formatValue } from '../../table/text/format-value.ts';
import { areMultiples, assignHistogramBins, computeHistogramEdges, DEFAULT_HISTOGRAM_BINS } from './histogram.ts';
import { gatherScopedValues } from './number-summary.ts';

/** One group of a column's values: a label, a bin `low <= value < high`, all rarer labels, or the missing values. */
export interface ValueGroup {
  readonly kind: 'label' | 'bin' | 'other' | 'missing';
  readonly label: string;
  readonly low: number | null;
  readonly high: number | null;
}

export interface ProfileScope {
  /** All rows by default. */
  readonly rows?: Rows;
  /** The approximate number of histogram bins. */
  readonly bins?: number;
  /** The maximum number of labels listed per column. */
  readonly labels?: number;
}

export interface Grouping {
  /** The last group is the missing values. */
  readonly groups: readonly ValueGroup[];
  /** The group of each row in scope, by position. */
  readonly groupByRow: Int32Array;
}

const MISSING_GROUP: ValueGroup = { kind: 'missing', label: '(missing)', low: null, high: null };
const OTHER_GROUP: ValueGroup = { kind: 'other', label: '(other)', low: null, high: null };

function groupNumbers(
  column: NumericColumn,
  { rows, bins = DEFAULT_HISTOGRAM_BINS }: ProfileScope,
  groupByRow: Int32Array,
): Grouping {
  const { values, type, input } = column;
  const scopedValues = gatherScopedValues(values, rows);
  const range = computeRange(scopedValues);
  const edges = range.min <= range.max ? computeHistogramEdges(scopedValues, range, type, bins, input?.notation) : [];
  const formatEdge = (edge: number): string => formatValue(column, edge);
  const isOneValueEach = edges[1] - edges[0] === 1 && areMultiples(scopedValues, 1);
  const groups = edges.slice(1).map((high, bin): ValueGroup => {
    const low = edges[bin];
    return {
      kind: 'bin',
      label: isOneValueEach ? formatEdge(low) : `${formatEdge(low)} to <${formatEdge(high)}`,
      low,
      high,
    };
  });
  if (groups.length > 0) assignHistogramBins(scopedValues, Float64Array.from(edges), groupByRow);
  else groupByRow.fill(0);
  return { groups: [...groups, MISSING_GROUP], groupByRow };
}

function groupLabels(
  column: CodedColumn,
  { rows, labels: maxCount = DEFAULT_FREQUENCY_ROWS }: ProfileScope,
  groupByRow: Int32Array,
): Grouping {
  const { codes, labels } = column;
  const shown = findMostFrequentCodes(countLabels(column, rows), maxCount).sort((first, second) => first - second);
  const groupByCode = new Int32Array(labels.length + 1).fill(shown.length);
  groupByCode[0] = shown.length + 1;
  for (const [group, code] of shown.entries()) groupByCode[code + 1] = group;
  for (let index = 0; index < groupByRow.length; index++)
    groupByRow[index] = groupByCode[codes[rows ? rows[index] : index] + 1];
  const groups = shown.map((code): ValueGroup => ({ kind: 'label', label: labels[code], low: null, high: null }));
  return { groups: [...groups, OTHER_GROUP, MISSING_GROUP], groupByRow };
}

/** Fills `groupByRow`, which must have one element per row in scope. */
export function groupColumn(
  column: Column,
  scope: ProfileScope = {},
  groupByRow: Int32Array = new Int32Array((scope.rows ?? (isNumeric(column) ? column.values : column.codes)).length),
): Grouping {
  return isNumeric(column) ? groupNumbers(column, scope, groupByRow) : groupLabels(column, scope, groupByRow);
}

/** An empty bin is shown as a gap in the histogram; other empty groups are hidden. */
export function isShownGroup(group: ValueGroup, count: number): boolean {
  return count > 0 || group.kind === 'bin';
}
