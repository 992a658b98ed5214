import type { Column, Table } from '@leafwise/tree-core';
import { LeafwiseError } from '@leafwise/tree-core';
import { formatNumber, isMissing, isNumeric, MILLISECONDS_PER_DAY } from '@leafwise/tree-core/internal';
import writeXlsxFile, { type Cell, type Row } from 'write-excel-file/universal';

/** The limits of a worksheet, less its header, and of the memory that a workbook is built in. */
const MAX_ROW_COUNT = 1_048_575;
const MAX_CELL_COUNT = 5_000_000;

/** Text is stored as a string, so a spreadsheet never takes it for a formula. */
function createCell(column: Column, row: number): Cell {
  if (isMissing(column, row)) return null;
  if (!isNumeric(column)) return { type: String, value: column.labels[column.codes[row]] };
  const value = column.values[row];
  if (column.type === 'number') return value;
  return {
    type: Date,
    value: new Date(value),
    format: value % MILLISECONDS_PER_DAY === 0 ? 'yyyy-mm-dd' : 'yyyy-mm-dd hh:mm:ss',
  };
}

export async function serializeWorkbook(batches: Iterable<Table> | AsyncIterable<Table>): Promise<Uint8Array> {
  const rows: Row[] = [];
  for await (const { columns, rowCount } of batches) {
    if (rows.length === 0) rows.push(columns.map(({ name }) => ({ type: String, value: name, fontWeight: 'bold' })));
    const totalCount = rows.length - 1 + rowCount;
    if (totalCount > MAX_ROW_COUNT || totalCount * columns.length > MAX_CELL_COUNT) {
      const limits = `${formatNumber(MAX_ROW_COUNT)} rows and ${formatNumber(MAX_CELL_COUNT)} cells`;
      throw new LeafwiseError(
        'LIMIT_EXCEEDED',
        `An xlsx file may have at most ${limits}. Write CSV or Parquet instead.`,
      );
    }
    for (let row = 0; row < rowCount; row++) rows.push(columns.map((column) => createCell(column, row)));
  }
  return (await writeXlsxFile(rows, { stickyRowsCount: 1 }).toBlob()).bytes();
}
