import type { ColumnType, InputFormat } from '@leafwise/tree-core';
import { renderTextSql } from '@leafwise/tree-core/internal';

export interface CsvColumn extends Pick<InputFormat, 'decimal' | 'dateOrder' | 'maxYear'> {
  readonly name: string;
  readonly type: ColumnType;
  /** The reader's value of each text that `renderDefaultSql` converts to another. Dates are epoch milliseconds. */
  readonly overrides: Map<string, number | string | null>;
}

/** How DuckDB must read a CSV to get the table that table-io's reader gets. */
export interface CsvPlan {
  readonly delimiter: string;
  readonly hasHeader: boolean;
  readonly columns: readonly CsvColumn[];
  readonly notices: readonly string[];
}

export const renderStringSql = (text: string): string => renderTextSql(text, 'duckdb');

/** No directory name has a slash, so this cannot collide with a partition column. */
export const getFieldSql = (index: number): string => `"field/${index}"`;

/** Splits the files into text fields, and detects nothing. */
export function renderScanSql(path: string, { delimiter, hasHeader, columns }: CsvPlan): string {
  const fields = columns.map((_, index) => `${getFieldSql(index)}: 'VARCHAR'`).join(', ');
  const dialect = `delim = ${renderStringSql(delimiter)}, quote = '"', escape = '"', header = ${hasHeader}`;
  // The directories of a single file are not part of its table.
  const partitioning = /[*?[]/.test(path) ? '' : ', hive_partitioning = false';
  return `read_csv(${renderStringSql(path)}, auto_detect = false, ${dialect}, columns = {${fields}}${partitioning})`;
}

/** A conversion of the common notations. It only has to be right for most texts, because `overrides` has the rest. */
export function renderDefaultSql({ type, decimal, dateOrder }: CsvColumn, index: number): string {
  const field = getFieldSql(index);
  if (type === 'number') return `TRY_CAST(${decimal === 'comma' ? `replace(${field}, ',', '.')` : field} AS DOUBLE)`;
  if (type !== 'date') return field;
  const isoDate = `epoch_ms(TRY_CAST(${field} AS TIMESTAMPTZ))`;
  if (!dateOrder) return `CAST(${isoDate} AS DOUBLE)`;
  const formats = ['', ' %H:%M', ' %H:%M:%S'].map((time) => `'${dateOrder === 'dmy' ? '%d/%m' : '%m/%d'}/%Y${time}'`);
  const orderedDate = `epoch_ms(try_strptime(translate(${field}, '.-', '//'), [${formats.join(', ')}]))`;
  return `CAST(coalesce(${orderedDate}, ${isoDate}) AS DOUBLE)`;
}
