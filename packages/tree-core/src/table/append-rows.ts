import { allocateSharedFloat64, allocateSharedInt32 } from '../runtime/allocation.ts';
import { LeafwiseError } from '../runtime/errors.ts';
import { gatherColumn } from './join/gather-rows.ts';
import { sortLabels } from './labels.ts';
import { getColumn } from './lookup.ts';
import { recodeColumn } from './ordinal.ts';
import type { CodedColumn, Column, NumericColumn, Table } from './table.ts';
import { isNumeric } from './table.ts';

function appendValues(first: NumericColumn, second: NumericColumn): NumericColumn {
  const values = allocateSharedFloat64(first.values.length + second.values.length);
  values.set(first.values);
  values.set(second.values, first.values.length);
  return { ...first, values };
}

function appendCodes(first: CodedColumn, second: CodedColumn): CodedColumn {
  const { isOrdered, ...column } = first;
  const distinct = [...new Set(first.labels.concat(second.labels))];
  const hasNewLabels = distinct.length > first.labels.length;
  const labels = hasNewLabels && first.type === 'category' ? sortLabels(distinct) : distinct;
  const codes = allocateSharedInt32(first.codes.length + second.codes.length);
  codes.set(labels === distinct ? first.codes : recodeColumn(first, labels).codes);
  codes.set(recodeColumn(second, labels).codes, first.codes.length);
  return { ...column, labels, codes, ...(isOrdered && !hasNewLabels && { isOrdered }) };
}

/** A column like `model`, with `rowCount` missing cells. */
function createMissingColumn(model: Column, rowCount: number): Column {
  return gatherColumn(model, new Int32Array(rowCount).fill(-1));
}

export function hasOnlyMissing(column: Column): boolean {
  return isNumeric(column) ? column.values.every(Number.isNaN) : column.codes.every((code) => code < 0);
}

function appendColumn(first: Column, second: Column, firstRowCount: number): Column {
  if (first.type !== second.type) {
    if (hasOnlyMissing(first)) return appendColumn(createMissingColumn(second, firstRowCount), second, firstRowCount);
  } else if (isNumeric(first) && isNumeric(second)) return appendValues(first, second);
  else if (!isNumeric(first) && !isNumeric(second)) return appendCodes(first, second);
  const message = `Column "${first.name}" has the type ${first.type}, and ${second.type} in the appended rows.`;
  throw new LeafwiseError('COLUMN_MISMATCH', message, { column: first.name });
}

/**
 * The rows of `first`, then those of `second`, which must have its columns with the same types. A column without values
 * takes the type that it has in `second`. An ordered column stays ordered unless `second` has a new label.
 */
export function appendRows(first: Table, second: Table): Table {
  return {
    ...first,
    rowCount: first.rowCount + second.rowCount,
    columns: first.columns.map((column) => appendColumn(column, getColumn(second, column.name), first.rowCount)),
  };
}
