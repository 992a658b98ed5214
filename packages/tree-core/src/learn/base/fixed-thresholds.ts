import { createOptionError, LeafwiseError } from '../../runtime/errors.ts';
import type { Team } from '../../runtime/executor.ts';
import { binColumns } from '../../table/binning/binning.ts';
import { computeQuantileThresholds } from '../../table/binning/quantile-thresholds.ts';
import { computeDateThreshold, computeNumberThreshold } from '../../table/binning/threshold.ts';
import { getColumn } from '../../table/lookup.ts';
import type { Column } from '../../table/table.ts';
import { isNumeric, type NumericColumn, type Rows, type Table } from '../../table/table.ts';
import { parseDateLiteral } from '../../table/text/parse-date.ts';

export const MAX_FIXED_BINS = 64;
/** A date with a time, whose colons do not separate edges, or else the text up to the next colon. */
const DATE_EDGE = /[^:]+[T ]\d\d?(?::\d\d(?:\.\d+)?){1,2}(?: ?[ap]m)?(?:Z|[+-]\d\d(?::?\d\d)?)?(?=:|$)|[^:]+/gi;

function computeThresholds(column: NumericColumn, rows: Rows, method: string, count: number): number[] {
  const sorted = Float64Array.from(rows, (row) => column.values[row])
    .filter((value) => !Number.isNaN(value))
    .sort();
  const low = sorted[0];
  const high = sorted[sorted.length - 1];
  const isDate = column.type === 'date';
  return Array.from({ length: count - 1 }, (_, index) => {
    const fraction = (index + 1) / count;
    if (method === 'width') {
      const edge = low * (1 - fraction) + high * fraction;
      return isDate ? Math.round(edge) : Number(edge.toPrecision(12));
    }
    let last = Math.max(0, Math.round(fraction * sorted.length) - 1);
    while (sorted[last + 1] === sorted[last] && last < sorted.length) last++;
    return last + 1 < sorted.length
      ? (isDate ? computeDateThreshold : computeNumberThreshold)(sorted[last], sorted[last + 1])
      : high;
  }).filter((threshold) => threshold >= low && threshold < high);
}

/** Parses entries such as `Age:width:4`, `Age:count:4` and `Age:edges:30:50` into ascending thresholds per column. */
export function parseFixedThresholds(entries: readonly string[], table: Table, rows: Rows): Map<string, number[]> {
  const thresholdsByColumn = new Map<string, number[]>();
  for (const entry of entries) {
    const [, name, method, argumentText = ''] = /^(.+):(width|count|edges):(.+)$/s.exec(entry) ?? [];
    const column = name === undefined ? null : getColumn(table, name);
    const numbers =
      method === 'edges' && column?.type === 'date'
        ? (argumentText.match(DATE_EDGE) ?? []).map((edge) => parseDateLiteral(edge.trim()))
        : argumentText.split(':').map(Number);
    const count = method === 'edges' ? numbers.length + 1 : numbers[0];
    if (!column || !numbers.every(Number.isFinite) || !Number.isInteger(count) || count < 2 || count > MAX_FIXED_BINS) {
      const forms = 'COL:width:4, COL:count:4 or COL:edges:30:50';
      throw createOptionError('bins', `must have the form ${forms}, with 2 to ${MAX_FIXED_BINS} bins, not "${entry}".`);
    }
    if (!isNumeric(column))
      throw new LeafwiseError(
        'COLUMN_TYPE',
        `Column "${column.name}" has type ${column.type}; only numbers and dates can be binned.`,
      );
    const thresholds = method === 'edges' ? numbers : computeThresholds(column, rows, method, count);
    thresholdsByColumn.set(
      column.name,
      [...new Set(thresholds)].sort((first, second) => first - second),
    );
  }
  return thresholdsByColumn;
}

/** Adds thresholds for at most `binCount` bins of similar size, for each numeric column that has none. */
export function addQuantileThresholds(
  thresholdsByColumn: Map<string, number[]>,
  columns: readonly Column[],
  rows: Rows,
  binCount: number,
  team?: Team,
): void {
  const pending = columns.filter(isNumeric).filter(({ name }) => !thresholdsByColumn.has(name));
  // This fills the cache of bins on all threads.
  binColumns(
    pending.map(({ values }) => values),
    team,
  );
  for (const column of pending) thresholdsByColumn.set(column.name, computeQuantileThresholds(column, rows, binCount));
}
