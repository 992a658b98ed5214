import type { Condition } from '../../condition/condition.ts';
import { selectRows } from '../../condition/select-rows.ts';
import { type OptionSpecs, type OptionValues, parseOptions } from '../../runtime/options.ts';
import { ValueSorter } from '../../runtime/value-sorter.ts';
import { selectRank } from '../../statistics/quantiles.ts';
import type { Cell } from '../../table/cells.ts';
import { getColumn } from '../../table/lookup.ts';
import { createRowRange } from '../../table/rows.ts';
import { type CodedColumn, type Column, isNumeric, type Rows, type Table } from '../../table/table.ts';
import { getDisplayCell } from '../../table/text/format-value.ts';

export const PAGE_OPTIONS = {
  sortBy: { type: 'text', placeholder: 'COL', help: 'The column to sort by. Missing values come last.' },
  descending: { type: 'boolean', default: false, help: 'Sort in descending order.' },
  offset: { type: 'integer', min: 0, max: Number.MAX_SAFE_INTEGER, default: 0, help: 'The number of rows to skip.' },
  limit: { type: 'integer', min: 0, max: 10_000, default: 100, help: 'The maximum number of rows on the page.' },
} as const satisfies OptionSpecs;

export interface RowPage {
  /** Of the whole segment. */
  readonly rowCount: number;
  readonly columns: readonly string[];
  /** `row` is the zero-based index in the table. */
  readonly rows: readonly { readonly row: number; readonly cells: readonly Cell[] }[];
}

const textRanks = new WeakMap<readonly string[], Int32Array>();

/** Three UTF-16 code units as one exact number; a shorter text has a lower key. */
function getRadixKey(text: string, depth: number): number {
  let key = 0;
  for (let index = depth; index < depth + 3; index++)
    key = key * 65_537 + (index < text.length ? text.charCodeAt(index) + 1 : 0);
  return key;
}

/** The indices of `texts` in code-unit order, by MSD radix sort. */
function sortTexts(texts: readonly string[]): Int32Array {
  const buffer = { values: new Float64Array(texts.length), positions: createRowRange(texts.length) };
  const { values, positions } = buffer;
  const sorter = new ValueSorter();
  const ties = [{ from: 0, to: texts.length, depth: 0 }];
  for (let tie = ties.pop(); tie; tie = ties.pop()) {
    const { from, to, depth } = tie;
    for (let index = from; index < to; index++) values[index] = getRadixKey(texts[positions[index]], depth);
    sorter.sort(buffer, from, to);
    for (let start = from, end = from + 1; start < to; start = end++) {
      while (end < to && values[end] === values[start]) end++;
      if (end - start > 1 && values[start] > 0) ties.push({ from: start, to: end, depth: depth + 3 });
    }
  }
  return positions;
}

/** Null for a category, whose labels are already sorted; those of a text column are in input order. */
function getLabelRanks({ type, labels }: CodedColumn): Int32Array | null {
  if (type === 'category') return null;
  const cached = textRanks.get(labels);
  if (cached) return cached;
  const ranks = new Int32Array(labels.length);
  const order = sortTexts(labels);
  for (let rank = 0; rank < order.length; rank++) ranks[order[rank]] = rank;
  textRanks.set(labels, ranks);
  return ranks;
}

function computeSortKeys(column: Column, rows: Rows, sign: number): Float64Array {
  const keys = new Float64Array(rows.length);
  const values = isNumeric(column) ? column.values : column.codes;
  const ranks = isNumeric(column) ? null : getLabelRanks(column);
  const minValue = isNumeric(column) ? -Infinity : 0;
  for (let index = 0; index < rows.length; index++) {
    const value = values[rows[index]];
    keys[index] = value >= minValue ? sign * (ranks ? ranks[value] : value) : Infinity;
  }
  return keys;
}

/** The rows at ranks `start .. end` of a stable sort. Only that range is sorted. */
export function sortRows(column: Column, rows: Rows, descending = false, start = 0, end: number = rows.length): Rows {
  const stop = Math.min(end, rows.length);
  if (start >= stop) return rows.subarray(0, 0);
  const keys = computeSortKeys(column, rows, descending ? -1 : 1);
  const scratch = keys.slice();
  const last = selectRank(scratch, stop - 1);
  const first = selectRank(scratch.subarray(0, stop), start);
  let firstRank = 0;
  let lastRank = 0;
  for (let index = 0; index < keys.length; index++) {
    firstRank += +(keys[index] < first);
    lastRank += +(keys[index] < last);
  }
  const page = { values: new Float64Array(stop - start), positions: new Int32Array(stop - start) };
  let filledCount = 0;
  for (let index = 0; index < keys.length; index++) {
    const key = keys[index];
    if (key < first || key > last) continue;
    const rank = key === first ? firstRank++ : key === last ? lastRank++ : start;
    if (rank < start || rank >= stop) continue;
    // The ranks of missing values are known, and their infinite keys would slow the sort.
    const destination = key === Infinity ? rank - start : filledCount++;
    page.values[destination] = key;
    page.positions[destination] = rows[index];
  }
  new ValueSorter().sort(page, 0, filledCount);
  return page.positions;
}

/** One page of a segment's rows. For all of them, pass `sortRows` or `selectRows` to `takeRows`. */
export function segmentRows(
  table: Table,
  condition: Condition,
  options: OptionValues<typeof PAGE_OPTIONS> = {},
): RowPage {
  const { sortBy, descending, offset, limit } = parseOptions(PAGE_OPTIONS, options);
  const rows = selectRows(table, condition);
  const page =
    sortBy === undefined
      ? rows.subarray(offset, offset + limit)
      : sortRows(getColumn(table, sortBy), rows, descending, offset, offset + limit);
  return {
    rowCount: rows.length,
    columns: table.columns.map((column) => column.name),
    rows: Array.from(page, (row) => ({ row, cells: table.columns.map((column) => getDisplayCell(column, row)) })),
  };
}
