import { LeafwiseError, type Table } from '@leafwise/tree-core';
import type { FileLayout } from '@leafwise/tree-core/internal';
import { resolveOptions } from '@leafwise/tree-core/internal';
import type { ColumnSelection } from './column-options.ts';
import { orderReadColumns, selectColumns } from './column-options.ts';
import { inferColumns } from './inference/infer-columns.ts';
import type { ReadNotice } from './notice.ts';
import type { FileFormat, ReadControls, ReadOptions, ReadSettings } from './options.ts';
import { READ_OPTIONS } from './options.ts';
import { createNamedColumns, removeFormulaGuards } from './raw/columns.ts';
import type { RawTable } from './raw/raw-table.ts';
import { countRows } from './raw/raw-table.ts';
import { dropTotalRows } from './raw/total-rows.ts';
import { createReadContext, readRaw } from './read-raw.ts';
import type { TableSource } from './source/bytes.ts';

export interface ReadResult {
  readonly table: Table;
  readonly notices: readonly ReadNotice[];
  readonly format: FileFormat;
  /** The sheet names of a workbook, and the selected sheet. Empty and null for other formats. */
  readonly sheets: readonly string[];
  readonly sheet: string | null;
}

/** A file whose cells are parsed, but not yet converted to typed columns. */
export interface ParsedTable {
  readonly names: readonly string[];
  /** Converts the selected columns, in the order of `selections`. */
  readColumns(selections: readonly ColumnSelection[]): ReadResult;
}

function getLayout({ sheet, delimiter, hasHeader, headerRowCount }: RawTable, settings: ReadSettings): FileLayout {
  const layout = { sheet: sheet ?? settings.sheet, delimiter, encoding: settings.encoding, hasHeader, headerRowCount };
  return Object.fromEntries(Object.entries(layout).filter(([, value]) => value !== undefined));
}

/** The first stage of `readTable`, which applies all options except those that name columns. */
export async function parseTable(source: TableSource, options: ReadOptions & ReadControls = {}): Promise<ParsedTable> {
  const context = createReadContext(options);
  const { format, ...unfiltered } = await readRaw(source, context);
  const raw = dropTotalRows(unfiltered, context);
  const rowCount = countRows(raw.blocks);
  if (rowCount === 0) throw new LeafwiseError('EMPTY_TABLE', 'The file has no rows of data.');
  const rawColumns = createNamedColumns(raw, context).map((column) =>
    format === 'csv' ? removeFormulaGuards(column) : column,
  );
  const names = rawColumns.map((column) => column.name);
  const columnByName = new Map(rawColumns.map((column) => [column.name, column]));
  return {
    names,
    readColumns(selections) {
      const requests = selections.flatMap(({ name, ...request }) => {
        const column = columnByName.get(name);
        return column ? { ...request, column } : [];
      });
      const columns = inferColumns(requests, context, raw.delimiter);
      const table = { rowCount, columns, layout: getLayout(raw, context.settings) };
      return { table, notices: context.notices, format, sheets: raw.sheets ?? [], sheet: raw.sheet ?? null };
    },
  };
}

/**
 * Reads a table in any supported format. The result depends only on the bytes and the options, so reading the same
 * bytes with other options changes a column type without loss.
 */
export async function readTable(source: TableSource, options: ReadOptions & ReadControls = {}): Promise<ReadResult> {
  const { names, readColumns } = await parseTable(source, options);
  const settings = resolveOptions(READ_OPTIONS, options);
  const result = readColumns(selectColumns(names, settings));
  return { ...result, table: orderReadColumns(result.table, names, settings) };
}
