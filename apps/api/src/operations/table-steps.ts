import type { ReadNotice, ReadOptions, ReadResult } from '@leafwise/table-io';
import { convertColumns, orderReadColumns, readMatchingTable, selectColumns } from '@leafwise/table-io';
import type { Expression, Table } from '@leafwise/tree-core';
import { appendRows, deriveColumns, LeafwiseError } from '@leafwise/tree-core';
import type { ColumnReference } from '@leafwise/tree-core/internal';
import {
  computeDerivedColumn,
  createOptionError,
  createReference,
  findColumn,
  formatNames,
  getColumn,
  isNumeric,
  listSources,
  parseOrdinalEntry,
  quoteColumn,
} from '@leafwise/tree-core/internal';
import type { OperationContext } from './define-operation.ts';
import type { Upload } from './read-upload.ts';
import { readUpload } from './read-upload.ts';

// A dataset's table is its base rows, then each appended file, then the order of its labels, then its derived columns.

export interface AppendedFile extends Upload {
  /** Only the options that were provided with this file. They override those of the dataset. */
  readonly options: ReadOptions;
  readonly rowCount: number;
  readonly notices: readonly ReadNotice[];
  /** ISO 8601. */
  readonly appendedAt: string;
}

/** The columns that a dataset had before a change. */
export type PreviousColumns = readonly {
  readonly name: string;
  readonly orderedLabels?: readonly string[];
  readonly expression?: string;
  readonly parsedExpression?: Expression;
}[];

export interface TableSteps {
  readonly options: ReadOptions;
  readonly appended: readonly AppendedFile[];
  readonly previous: PreviousColumns;
}

export function listColumnDefinitions(columns: PreviousColumns): string[] {
  return columns.flatMap(({ name, expression }) =>
    expression === undefined ? [] : `${quoteColumn(name)} = ${expression}`,
  );
}

export function omitDerivedColumns(table: Table): Table {
  return { ...table, columns: table.columns.filter(({ derivation }) => !derivation) };
}

/** `deriveColumns` whose error says which definition broke, unless that is one of `newDefinitions`. */
export function restoreDerivedColumns(
  table: Table,
  definitions: readonly string[],
  newDefinitions: readonly string[] = [],
): Table {
  try {
    return deriveColumns(table, definitions);
  } catch (error) {
    if (!(error instanceof LeafwiseError)) throw error;
    const { definition } = error.details;
    if (typeof definition !== 'string' || newDefinitions.includes(definition)) throw error;
    const message = `The derived column ${definition.slice(0, 200)} would no longer be valid. ${error.message} Change or delete that column first.`;
    throw new LeafwiseError('CONFLICT', message, { definition });
  }
}

/**
 * Parses a definition again, because its meaning can depend on the order of labels. One that names a label which no row
 * has now does not parse, and keeps its earlier meaning if its sources have kept their types.
 */
function restoreDerivedColumn(table: Table, column: PreviousColumns[number]): Table {
  const { name, expression: text, parsedExpression: expression } = column;
  try {
    return restoreDerivedColumns(table, listColumnDefinitions([column]));
  } catch (error) {
    const hasSameType = (source: ColumnReference): boolean => {
      const current = findColumn(table, source.name);
      return current !== undefined && createReference(current).type === source.type;
    };
    if (!text || !expression || findColumn(table, name) || !listSources(expression).every(hasSameType)) throw error;
    return { ...table, columns: [...table.columns, computeDerivedColumn(table, name, { text, expression })] };
  }
}

/** The options that read one more file of a dataset. Lists of columns accumulate. */
export function mergeReadOptions(stored: ReadOptions, provided: ReadOptions, names: readonly string[]): ReadOptions {
  const getColumnIndex = (entry: string): number => parseOrdinalEntry(entry, names).columnIndex;
  const reordered = new Set(provided.ordinal?.map(getColumnIndex));
  const ignore = [...new Set([...(stored.ignore ?? []), ...(provided.ignore ?? [])])];
  const isKept = (entry: string): boolean => !reordered.has(getColumnIndex(entry));
  const allNames = [...names, ...ignore];
  const ordinal = provided.ordinal && [
    ...(stored.ordinal ?? []).filter(
      (entry) => parseOrdinalEntry(entry, allNames).columnIndex >= names.length || isKept(entry),
    ),
    ...provided.ordinal,
  ];
  return { ...stored, ...provided, ...(ignore.length > 0 && { ignore }), ...(ordinal && { ordinal }) };
}

export async function readMatchingUpload(
  context: OperationContext,
  reference: Table,
  upload: Upload,
  datasetOptions: ReadOptions,
): Promise<ReadResult> {
  const options = mergeReadOptions(datasetOptions, { ...upload.options, ordinal: undefined }, []);
  return readUpload(context, { ...upload, options }, (source, controls) =>
    readMatchingTable(source, reference, controls),
  );
}

/** A label of an order may have no row this month, and stays in the order. */
function addUnusedLabels(
  table: Table,
  names: readonly string[],
  { ordinal = [] }: ReadOptions,
  previous: PreviousColumns,
): Table {
  const listedLabels = new Map(
    ordinal
      .map((entry) => parseOrdinalEntry(entry, names))
      .map(({ columnIndex, labels }) => [names[columnIndex], labels]),
  );
  const columns = table.columns.map((column) => {
    const listed = listedLabels.get(column.name);
    if (!listed || isNumeric(column)) return column;
    const known = new Set(previous.find(({ name }) => name === column.name)?.orderedLabels);
    return { ...column, labels: [...new Set([...column.labels, ...listed.filter((label) => known.has(label))])] };
  });
  return { ...table, columns };
}

/** Orders the labels of a table of raw columns, and adds the derived columns that `previous` has. */
export function finishTable(table: Table, options: ReadOptions, previous: PreviousColumns): Table {
  const names = [...table.columns.map(({ name }) => name), ...(options.ignore ?? [])];
  const ordered = orderReadColumns(addUnusedLabels(table, names, options, previous), names, options);
  return previous.filter(({ expression }) => expression !== undefined).reduce(restoreDerivedColumn, ordered);
}

/** Applies every step to the base rows of a dataset. */
export async function applySteps(
  context: OperationContext,
  base: Table,
  { options, appended, previous }: TableSteps,
): Promise<Table> {
  let table = base;
  for (const upload of appended) {
    const { table: rows } = await readMatchingUpload(context, table, upload, options).catch((error: unknown) => {
      if (!(error instanceof LeafwiseError)) throw error;
      throw new LeafwiseError(error.code, `In the appended file "${upload.filename}": ${error.message}`, error.details);
    });
    table = appendRows(table, rows);
  }
  return finishTable(table, options, previous);
}

/** `applySteps` for base rows that are not parsed from text, such as those of a join. */
export function applyStepsToStoredTable(context: OperationContext, base: Table, steps: TableSteps): Promise<Table> {
  const names = base.columns.map(({ name }) => name);
  return applySteps(context, convertColumns(base, selectColumns(names, steps.options)), steps);
}

/** A column can be ordered without an `ordinal` option, as after a join. Then nothing says where a new label belongs. */
export function assertOrderKept(table: Table, previous: PreviousColumns): void {
  for (const { name, orderedLabels, expression } of previous) {
    const column = getColumn(table, name);
    if (!orderedLabels || expression !== undefined || isNumeric(column) || column.isOrdered) continue;
    const newLabels = column.labels.filter((label) => !orderedLabels.includes(label));
    throw createOptionError(
      'ordinal',
      `must list every label of "${name}" in order, because the file adds ${formatNames(newLabels)}.`,
    );
  }
}
