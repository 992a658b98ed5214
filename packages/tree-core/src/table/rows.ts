import { allocateSharedFloat64, allocateSharedInt32 } from '../runtime/allocation.ts';
import { type Column, isNumeric, type Rows, type Table } from './table.ts';

export function createRowRange(rowCount: number): Rows {
  const rows = allocateSharedInt32(rowCount);
  for (let row = 0; row < rowCount; row++) rows[row] = row;
  return rows;
}

export function filterRows(rows: Rows, predicate: (row: number) => boolean): Rows {
  const kept = allocateSharedInt32(rows.length);
  let count = 0;
  for (let index = 0; index < rows.length; index++) if (predicate(rows[index])) kept[count++] = rows[index];
  return kept.subarray(0, count);
}

function takeColumnRows(column: Column, rows: Rows): Column {
  if (isNumeric(column)) {
    const values = allocateSharedFloat64(rows.length);
    for (let index = 0; index < rows.length; index++) values[index] = column.values[rows[index]];
    return { ...column, values };
  }
  const codes = allocateSharedInt32(rows.length);
  for (let index = 0; index < rows.length; index++) codes[index] = column.codes[rows[index]];
  return { ...column, codes };
}

/** Copies `rows` in the given order. Unused labels are kept. */
export function takeRows(table: Table, rows: Rows): Table {
  const takeAll = (columns: readonly Column[]): Column[] => columns.map((column) => takeColumnRows(column, rows));
  return {
    ...table,
    rowCount: rows.length,
    columns: takeAll(table.columns),
    ...(table.hiddenColumns && { hiddenColumns: takeAll(table.hiddenColumns) }),
  };
}
