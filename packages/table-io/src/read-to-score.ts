import { type Column, type Feature, LeafwiseError, type NumericColumn, type Table } from '@leafwise/tree-core';
import type { FileLayout } from '@leafwise/tree-core/internal';
import { formatNames, matchName } from '@leafwise/tree-core/internal';
import { getRequestedTypes } from './column-options.ts';
import { convertCells } from './inference/convert-cells.ts';
import { type ColumnRequest, inferColumns } from './inference/infer-columns.ts';
import { encodeCells, relabel } from './inference/labels.ts';
import { countNumbers, countValues } from './inference/value-counts.ts';
import type { ReadControls, ReadOptions } from './options.ts';
import { CANONICAL_NUMBER, COMMA_FLAG, STRING_CELL } from './raw/chunk.ts';
import { createNamedColumns, removeFormulaGuards } from './raw/columns.ts';
import { countRows, type RawColumn } from './raw/raw-table.ts';
import { dropTotalRows } from './raw/total-rows.ts';
import { createReadContext, readRaw } from './read-raw.ts';
import type { ReadResult } from './read-table.ts';
import type { TableSource } from './source/bytes.ts';

/** A numeric column with the original format of each cell, which the text writers reproduce. */
export interface FormattedColumn extends NumericColumn {
  readonly formats: Uint8Array;
}

export interface ScoringOptions extends ReadOptions, ReadControls {
  /** Columns to read if present, such as the target or unused features. */
  readonly optional?: readonly Feature[];
  /** Selects other columns to read, whose types are inferred as `readTable` does. */
  readonly isExtraColumn?: (name: string) => boolean;
  /** Drop rows of totals, as `readTable` does. */
  readonly dropsTotals?: boolean;
  /** Replaces the error for features that the file lacks. If it returns, `table` omits them. */
  readonly onAbsentColumns?: (absentNames: readonly string[], fileNames: readonly string[]) => void;
  /** The layout of the training file. */
  readonly layout?: FileLayout;
}

export interface ScoringResult extends ReadResult {
  /** The names of all columns of the file. */
  readonly names: readonly string[];
  /** Builds a table of all columns with their original text, to output with the predictions. */
  readonly input: () => Table;
}

function createVerbatimColumn(column: RawColumn): Column | FormattedColumn {
  const valueCounts = countValues(column);
  const isPlain =
    valueCounts.strings.every((string) => string === '') &&
    countNumbers(valueCounts, (format) => (format & COMMA_FLAG) > 0) === 0;
  if (!isPlain || column.declaredType === 'string') {
    const cells = encodeCells(valueCounts);
    const labels = cells.texts.map((text) => (text === '' ? null : text));
    return relabel(cells, labels, 'text');
  }
  const { values } = convertCells(valueCounts, { stringValues: [Number.NaN], convertNumber: null });
  if (column.declaredType === 'instant') return { name: column.name, type: 'date', values };
  const formats = Buffer.concat(column.chunks.map((chunk) => chunk.formats));
  for (let row = formats.indexOf(STRING_CELL); row >= 0; row = formats.indexOf(STRING_CELL, row + 1))
    formats[row] = CANONICAL_NUMBER;
  return { name: column.name, type: 'number', values, formats };
}

/**
 * Reads a file with a model's column names, types, labels and input formats; the read options override those.
 * `table` has the features in order, then the optional and extra columns that are present, and one row per row of the
 * file.
 */
export async function readTableToScore(
  source: TableSource,
  features: readonly Feature[],
  options: ScoringOptions = {},
): Promise<ScoringResult> {
  const context = createReadContext(options, features, options.layout);
  const unfiltered = await readRaw(source, context);
  const raw = options.dropsTotals ? { ...unfiltered, ...dropTotalRows(unfiltered, context) } : unfiltered;
  const guardedColumns = createNamedColumns(raw, context);
  const columns = raw.format === 'csv' ? guardedColumns.map(removeFormulaGuards) : guardedColumns;
  const names = columns.map((column) => column.name);
  const requestedFeatures = [...features, ...(options.optional ?? [])];
  const requestedNames = new Set(requestedFeatures.map((feature) => feature.name));
  const findColumn = (name: string): RawColumn | undefined => {
    const column: RawColumn | undefined =
      columns[matchName(names, name)] ?? guardedColumns.find((guarded) => guarded.name === name);
    // A column that matches one feature exactly cannot also match another case-insensitively.
    return column?.name !== name && requestedNames.has(column?.name) ? undefined : column;
  };
  const missingNames = features.filter(({ name }) => !findColumn(name)).map(({ name }) => name);
  if (missingNames.length > 0 && options.onAbsentColumns) options.onAbsentColumns(missingNames, names);
  else if (missingNames.length > 0) {
    const message = `The model needs ${formatNames(missingNames)}, which the file lacks. Its columns are ${formatNames(names)}.`;
    throw new LeafwiseError('UNKNOWN_COLUMN', message, { column: missingNames[0], columns: missingNames });
  }
  const requests = requestedFeatures.flatMap((feature): ColumnRequest[] => {
    const { name, type, input } = feature;
    const column = findColumn(name);
    if (!column) return [];
    // A model of format 1 was trained on cells that kept their guard.
    const source = input
      ? column
      : { ...(guardedColumns[columns.indexOf(column)] ?? column), isPercentFormatted: false };
    return [{ column: { ...source, name }, type, feature }];
  });
  const requestedColumns = new Set(requestedFeatures.map(({ name }) => findColumn(name)));
  const extraColumns = columns.filter(
    (column) => !requestedColumns.has(column) && options.isExtraColumn?.(column.name),
  );
  const types = extraColumns.length > 0 ? getRequestedTypes(names, context.settings) : undefined;
  requests.push(...extraColumns.map((column) => ({ column, type: types?.get(columns.indexOf(column)) })));
  const rowCount = countRows(raw.blocks);
  return {
    names,
    table: { rowCount, columns: inferColumns(requests, context, raw.delimiter) },
    input: () => ({ rowCount, columns: columns.map(createVerbatimColumn) }),
    notices: context.notices,
    format: raw.format,
    sheets: raw.sheets ?? [],
    sheet: raw.sheet ?? null,
  };
}
