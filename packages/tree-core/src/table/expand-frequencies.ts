import { allocateSharedFloat64, allocateSharedInt32 } from '../runtime/allocation.ts';
import { filterRows, takeRows } from './rows.ts';
import type { Rows, Table } from './table.ts';

/** Up to this total weight, and this many cells, every unit of weight gets its own row. */
const MAX_EXPANDED_ROWS = 200_000;
const MAX_EXPANDED_CELLS = 10_000_000;

/** Above those limits, the rows are divided into about this many parts each, which is enough to fill folds evenly. */
const PARTS_PER_ROW = 100;

/** A table in which the rows of another are repeated. */
export interface ExpandedTable {
  readonly table: Table;
  /** The row of the original table that each row repeats; ascending if `rows` was. */
  readonly sourceRows: Rows;
  /** Indexed by expanded row; null if all are 1. */
  readonly weights: Float64Array | null;
}

/**
 * Repeats each of `rows` by its frequency weight, so that folds and bootstrap samples divide the weight of a row as they
 * would divide its copies. Above the size limit each copy stands for several units, which bounds the added rows.
 */
export function expandFrequencies(table: Table, rows: Rows, frequencies: Float64Array): ExpandedTable {
  const total = rows.reduce((sum, row) => sum + frequencies[row], 0);
  const maxRowCount = Math.min(MAX_EXPANDED_ROWS, MAX_EXPANDED_CELLS / table.columns.length);
  const unit = total <= maxRowCount ? 1 : Math.ceil(total / Math.min(maxRowCount, PARTS_PER_ROW * rows.length));
  const rowCount = rows.reduce((count, row) => count + Math.ceil(frequencies[row] / unit), 0);
  const sourceRows = allocateSharedInt32(rowCount);
  const weights = allocateSharedFloat64(rowCount);
  let index = 0;
  for (const row of rows) {
    for (let copy = 0; copy < frequencies[row] / unit; copy++) {
      sourceRows[index] = row;
      weights[index++] = Math.min(unit, frequencies[row] - copy * unit);
    }
  }
  return {
    table: takeRows(table, sourceRows),
    sourceRows,
    weights: weights.every((weight) => weight === 1) ? null : weights,
  };
}

/** The first of `rows` that repeats each source row. */
export function selectFirstCopies(sourceRows: Rows | null, rows: Rows): Rows {
  if (!sourceRows) return rows;
  const seen = new Set<number>();
  return filterRows(rows, (row) => seen.size < seen.add(sourceRows[row]).size);
}
