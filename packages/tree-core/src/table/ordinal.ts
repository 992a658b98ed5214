import { allocateSharedInt32 } from '../runtime/allocation.ts';
import { createOptionError, LeafwiseError } from '../runtime/errors.ts';
import { formatList, parseList } from '../runtime/lists.ts';
import { formatNames, matchName } from '../runtime/names.ts';
import type { OptionSpecs } from '../runtime/options.ts';
import { formatCount } from '../statistics/format.ts';
import { toCategoryColumn } from './create-table.ts';
import { findLabelsBySpelling } from './label-index.ts';
import { sortLabels } from './labels.ts';
import { findLabelRanges, hasNaturalOrder, MAX_ORDERED_LABELS } from './natural-order.ts';
import type { CodedColumn, Column, Table } from './table.ts';
import { isNumeric, MISSING_CODE } from './table.ts';

export const ORDINAL_OPTIONS = {
  ordinal: {
    type: 'list',
    allowsCommas: true,
    placeholder: 'COL=A,B,C',
    help: 'An ordered category with all its labels, lowest first; repeatable. COL alone suffices for numbers, bands, months or weekdays.',
  },
} as const satisfies OptionSpecs;

/** One entry of the `ordinal` option. */
export interface OrdinalEntry {
  /** The index of the column among the names that the entry was parsed with. */
  readonly columnIndex: number;
  /** Null for the natural order. */
  readonly labels: readonly string[] | null;
}

/** Both a column name and a label may contain `=`, so the name is the shortest prefix that is in `names`. */
function matchOrdinalEntry(entry: string, names: readonly string[]): OrdinalEntry | null {
  for (const { index } of entry.matchAll(/=|$/g)) {
    const columnIndex = matchName(names, entry.slice(0, index).trim());
    if (columnIndex >= 0)
      return { columnIndex, labels: index < entry.length ? parseList(entry.slice(index + 1)) : null };
  }
  return null;
}

/** Whether an entry of `ordinal` is for one of the columns `names`. */
export function namesOrdinalColumn(entry: string, names: readonly string[]): boolean {
  return matchOrdinalEntry(entry, names) !== null;
}

/** Throws `UNKNOWN_COLUMN` if the entry is for none of `names`. */
export function parseOrdinalEntry(entry: string, names: readonly string[]): OrdinalEntry {
  const parsed = matchOrdinalEntry(entry, names);
  if (parsed) return parsed;
  const column = entry.split('=')[0].trim();
  const message = `There is no column "${column}" for \`ordinal\`. The columns are ${formatNames(names)}.`;
  throw new LeafwiseError('UNKNOWN_COLUMN', message, { column, option: 'ordinal' });
}

export function formatOrdinalEntry(column: string, labels: readonly string[]): string {
  return `${column}=${formatList(labels)}`;
}

/** Encodes a column with `labels`. `labelByCode` renames its labels first; one that is not in `labels` becomes missing. */
export function recodeColumn(
  column: CodedColumn,
  labels: readonly string[],
  labelByCode: readonly (string | null)[] = column.labels,
): CodedColumn {
  const isUnchanged = labelByCode === column.labels && labels.length === labelByCode.length;
  if (isUnchanged && labels.every((label, code) => label === labelByCode[code])) return column;
  const codeByLabel = new Map(labels.map((label, code) => [label, code]));
  const newCodes = Int32Array.from([null, ...labelByCode], (label) =>
    label === null ? MISSING_CODE : (codeByLabel.get(label) ?? MISSING_CODE),
  );
  const codes = allocateSharedInt32(column.codes.length);
  for (let row = 0; row < codes.length; row++) codes[row] = newCodes[column.codes[row] + 1];
  return { ...column, labels, codes };
}

/** The column's spelling of each requested label. */
function matchRequestedLabels({ name, labels, input }: CodedColumn, requested: readonly string[]): string[] {
  const aliases = new Map(input?.aliases);
  const matched = new Set<string>();
  for (const text of requested) {
    const [label, other] = findLabelsBySpelling(labels, aliases.get(text) ?? text);
    if (label === undefined || other !== undefined)
      throw createOptionError('ordinal', `lists "${text}", but the labels of "${name}" are ${formatNames(labels)}.`);
    if (matched.has(label)) throw createOptionError('ordinal', `lists the label "${label}" of "${name}" twice.`);
    matched.add(label);
  }
  const omitted = labels.filter((label) => !matched.has(label));
  if (omitted.length === 0) return [...matched];
  throw createOptionError('ordinal', `must list every label of "${name}", but omits ${formatNames(omitted)}.`);
}

function orderColumn(column: Column, requested: OrdinalEntry['labels']): CodedColumn {
  // As a category it would no longer have the values of its expression, which a model needs.
  if (column.derivation && isNumeric(column))
    throw createOptionError(
      'ordinal',
      `names "${column.name}", a derived ${column.type}. Use bands() in its expression.`,
    );
  const category = column.type === 'category' ? column : toCategoryColumn(column);
  const { name, labels } = category;
  if (labels.length > MAX_ORDERED_LABELS)
    throw createOptionError(
      'ordinal',
      `names "${name}", which has ${formatCount(labels.length, 'label')}; the limit is ${MAX_ORDERED_LABELS}.`,
    );
  let ordered = requested ? matchRequestedLabels(category, requested) : labels;
  if (!requested && !isNumeric(column) && !category.isOrdered) {
    ordered = sortLabels(labels);
    if (!hasNaturalOrder(ordered) && ordered.some((label) => Number.isNaN(Number(label))))
      throw createOptionError(
        'ordinal',
        `must list the labels of "${name}" from lowest to highest, because ${formatNames(labels)} have no natural order.`,
      );
  }
  const recoded = recodeColumn(category, ordered);
  return recoded.isOrdered ? recoded : { ...recoded, isOrdered: true };
}

/**
 * Makes the columns that `entries` name ordered categories. An entry is `COL=A,B,C`, or `COL` for the natural order.
 * Returns `table` if they already are. Throws `BAD_OPTION` unless an entry lists each label once.
 */
export function orderCategories(table: Table, entries: readonly string[] = []): Table {
  const columns = [...table.columns];
  const names = columns.map(({ name }) => name);
  const seen = new Set<number>();
  const hiddenNames = table.hiddenColumns?.map(({ name }) => name) ?? [];
  const visibleEntries = entries.filter((entry) => !namesOrdinalColumn(entry, hiddenNames));
  for (const { columnIndex, labels } of visibleEntries.map((entry) => parseOrdinalEntry(entry, names))) {
    if (seen.has(columnIndex)) throw createOptionError('ordinal', `names "${names[columnIndex]}" twice.`);
    seen.add(columnIndex);
    columns[columnIndex] = orderColumn(columns[columnIndex], labels);
  }
  return replaceColumns(table, columns);
}

/** Returns `table` itself if `columns` are its own, so that its caches stay valid. */
export function replaceColumns(table: Table, columns: readonly Column[]): Table {
  return columns.every((column, index) => column === table.columns[index]) ? table : { ...table, columns };
}

/** Whether a label of the column can be compared with another. */
export function hasComparableLabels({ isOrdered, labels }: CodedColumn): boolean {
  return isOrdered || hasNaturalOrder(labels);
}

/** Whether a display lists the labels in their own order, and not by frequency. */
export function hasDisplayOrder({ isOrdered, labels }: CodedColumn): boolean {
  return isOrdered || findLabelRanges(labels) !== null;
}
