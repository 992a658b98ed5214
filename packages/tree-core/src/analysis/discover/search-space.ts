import type { Condition } from '../../condition/condition.ts';
import { getRangeFormat } from '../../condition/condition.ts';
import { computeRoundThresholds, countThresholdsBelow } from '../../table/binning/round-thresholds.ts';
import { countLabels, findMostFrequentCodes } from '../../table/frequencies.ts';
import { type CodedColumn, type Column, isNumeric, type NumericColumn, type Rows } from '../../table/table.ts';

const MAX_NUMERIC_BINS = 64;
/** Only this many of the most frequent labels can appear in a finding. */
const MAX_LABEL_BINS = 250;
export const MISSING_BIN = 255;
/** All other labels. */
export const OTHER_BIN = 254;

/** A column binned on the search rows, one byte per row. */
export interface SearchColumn {
  readonly column: Column;
  readonly bins: Uint8Array;
  /** Not counting `MISSING_BIN` and `OTHER_BIN`. */
  readonly binCount: number;
  /** Whether a selector takes a range of bins, and not a subset. */
  readonly isOrdered: boolean;
  /** The thresholds of a number, or the label codes of a category. */
  readonly keys: readonly number[];
}

/** One condition, on the bins of one column. */
export type Selector = { readonly column: SearchColumn } & (
  | { readonly kind: 'range'; readonly first: number; readonly last: number }
  | { readonly kind: 'labels'; readonly bins: readonly number[]; readonly negated: boolean }
  | { readonly kind: 'missing' }
);

function binNumbers(column: NumericColumn, rows: Rows): SearchColumn {
  const keys = computeRoundThresholds(column, rows, MAX_NUMERIC_BINS);
  const thresholds = Float64Array.from(keys);
  const bins = new Uint8Array(rows.length);
  for (let index = 0; index < rows.length; index++) {
    const value = column.values[rows[index]];
    bins[index] = Number.isNaN(value) ? MISSING_BIN : countThresholdsBelow(thresholds, value);
  }
  return { column, bins, binCount: keys.length + 1, isOrdered: true, keys };
}

function binLabels(column: CodedColumn, rows: Rows): SearchColumn {
  const isOrdered = column.isOrdered === true && column.labels.length <= MAX_LABEL_BINS;
  const keys = isOrdered ? [...column.labels.keys()] : findMostFrequentCodes(countLabels(column, rows), MAX_LABEL_BINS);
  const binByCode = new Uint8Array(column.labels.length + 1).fill(OTHER_BIN);
  binByCode[0] = MISSING_BIN;
  for (const [bin, code] of keys.entries()) binByCode[code + 1] = bin;
  const bins = new Uint8Array(rows.length);
  for (let index = 0; index < rows.length; index++) bins[index] = binByCode[column.codes[rows[index]] + 1];
  return { column, bins, binCount: keys.length, isOrdered, keys };
}

export function binColumn(column: Column, rows: Rows): SearchColumn {
  return isNumeric(column) ? binNumbers(column, rows) : binLabels(column, rows);
}

/** 1 for each bin that a selector accepts. */
export function getSelectedBins(selector: Selector): Uint8Array {
  const isSelected = new Uint8Array(256);
  if (selector.kind === 'range') return isSelected.fill(1, selector.first, selector.last + 1);
  if (selector.kind === 'missing') return isSelected.fill(1, MISSING_BIN);
  isSelected.fill(Number(selector.negated), 0, MISSING_BIN);
  for (const bin of selector.bins) isSelected[bin] = Number(!selector.negated);
  return isSelected;
}

export function toCondition(selector: Selector): Condition {
  const { column, keys } = selector.column;
  if (selector.kind === 'missing') return { kind: 'missing', column: column.name };
  if (selector.kind === 'labels') {
    const labels = isNumeric(column) ? [] : column.labels;
    const values = selector.bins
      .map((bin) => keys[bin])
      .sort((first, second) => first - second)
      .map((code) => labels[code]);
    return { kind: 'set', column: column.name, values, negated: selector.negated, orMissing: false };
  }
  if (!isNumeric(column)) {
    const values = column.labels.slice(selector.first, selector.last + 1);
    return { kind: 'set', column: column.name, values, negated: false, orMissing: false };
  }
  const isDate = column.type === 'date';
  // A date threshold is the last millisecond of a day, which is more readable as the start of the next.
  const shift = Number(isDate);
  const lower = selector.first > 0 ? { value: keys[selector.first - 1] + shift, inclusive: isDate } : undefined;
  const upper = selector.last < keys.length ? { value: keys[selector.last] + shift, inclusive: !isDate } : undefined;
  return { kind: 'range', column: column.name, lower, upper, ...getRangeFormat(column), orMissing: false };
}
