import type { Column, ColumnType, InputFormat, Table } from '@leafwise/tree-core';
import { LeafwiseError } from '@leafwise/tree-core';
import { findColumn, formatNames, hasOnlyMissing, isNumeric, matchName, toFeature } from '@leafwise/tree-core/internal';
import type { ColumnSelection } from './column-options.ts';
import { getRequestedTypes } from './column-options.ts';
import { toInputProperty } from './inference/input-format.ts';
import type { ReadControls, ReadOptions } from './options.ts';
import type { ReadResult } from './read-table.ts';
import { parseTable } from './read-table.ts';
import type { TableSource } from './source/bytes.ts';

function assertSameColumns(
  expectedNames: readonly string[],
  names: readonly string[],
  { ignore = [] }: ReadOptions,
): void {
  const matchedIndices = expectedNames.map((name) => matchName(names, name));
  // A column that matches one name exactly cannot also match another case-insensitively.
  const missingColumns = expectedNames.filter(
    (name, index) =>
      matchedIndices[index] < 0 ||
      (names[matchedIndices[index]] !== name && expectedNames.includes(names[matchedIndices[index]])),
  );
  const knownIndices = new Set([...matchedIndices, ...ignore.map((name) => matchName(names, name))]);
  const extraColumns = names.filter((_, index) => !knownIndices.has(index));
  if (missingColumns.length + extraColumns.length === 0) return;
  const problems = [
    ...(missingColumns.length > 0 ? [`lacks ${formatNames(missingColumns)}`] : []),
    ...(extraColumns.length > 0 ? [`has ${formatNames(extraColumns)}, which the dataset does not`] : []),
  ];
  const isOnlyExtra = missingColumns.length === 0;
  const message = `The columns do not match the dataset: the file ${problems.join(', and ')}.${isOnlyExtra ? ' `ignore` leaves a column out.' : ''}`;
  throw new LeafwiseError('COLUMN_MISMATCH', message, {
    missingColumns,
    extraColumns,
    ...(isOnlyExtra && { option: 'ignore' }),
  });
}

function createSelection(column: Column, name: string, specifiedType: ColumnType | undefined): ColumnSelection {
  if (!specifiedType && hasOnlyMissing(column)) return { name };
  if (column.type === 'text') return { name, type: 'text' };
  // `labelCount` makes the reader merge the spellings of new labels with each other.
  const feature = { ...toFeature(column), ...(!isNumeric(column) && { labelCount: column.labels.length }) };
  return { name, type: column.type, feature, isTypeTentative: !specifiedType };
}

/**
 * Reads a file that has the columns of `reference`, in any order, with their names, types, label spellings and input
 * formats. `options` are those that `reference` was read with; `ordinal` is not applied. Throws `COLUMN_MISMATCH` if a
 * column is absent or extra, or has more invalid cells than type inference accepts.
 */
export async function readMatchingTable(
  source: TableSource,
  reference: Table,
  options: ReadOptions & ReadControls = {},
): Promise<ReadResult> {
  const { names, readColumns } = await parseTable(source, options);
  const expectedNames = reference.columns.map(({ name }) => name);
  assertSameColumns(expectedNames, names, options);
  const selectPresent = (list?: readonly string[]): string[] | undefined =>
    list?.filter((name) => findColumn(reference, name));
  const types = getRequestedTypes(expectedNames, {
    numeric: selectPresent(options.numeric),
    date: selectPresent(options.date),
  });
  const selections = reference.columns.map((column, index) =>
    createSelection(column, names[matchName(names, column.name)], types.get(index)),
  );
  const result = readColumns(selections);
  const columns = result.table.columns.map((column, index): Column => {
    const { name, type, input } = reference.columns[index];
    if (selections[index].type === undefined) return { ...column, name };
    if (column.type === type) return { ...column, name, input: { ...input, ...getConventions(column) } };
    const cause = result.notices.find((notice) => notice.column === column.name && notice.kind === 'type');
    const message = `The dataset has ${type}s in "${name}", and the file does not: ${cause?.message.replace(/ `\w+` makes.*/, '')} Correct the file, or change the type of the column in the dataset first.`;
    throw new LeafwiseError('COLUMN_MISMATCH', message, { column: name });
  });
  return { ...result, table: { ...result.table, columns } };
}

/** The conventions that a file may have other than its reference. */
function getConventions({ input = {} }: Column): InputFormat | undefined {
  const { decimal, dateOrder, maxYear, missing, notMissing } = input;
  return toInputProperty({ decimal, dateOrder, maxYear, missing, notMissing }).input;
}
