import type { Column, ColumnType, Table } from '@leafwise/tree-core';
import { LeafwiseError, orderCategories } from '@leafwise/tree-core';
import {
  conformValues,
  createOptionError,
  formatNames,
  getColumn,
  isNumeric,
  matchName,
  parseOrdinalEntry,
  recodeColumn,
  sortLabels,
  toCategoryColumn,
} from '@leafwise/tree-core/internal';
import type { ColumnRequest } from './inference/infer-columns.ts';
import type { ReadOptions } from './options.ts';
import { COLUMN_OPTION_KEYS } from './options.ts';

export type ColumnOptions = Pick<ReadOptions, (typeof COLUMN_OPTION_KEYS)[number]>;

const TYPE_OPTIONS = [
  ['categorical', 'category'],
  ['numeric', 'number'],
  ['date', 'date'],
  ['text', 'text'],
  ['ordinal', 'category'],
] as const;

/** The index among `names` of each column that an option names. Throws `UNKNOWN_COLUMN`. */
export function getColumnIndices(
  names: readonly string[],
  options: ColumnOptions,
  option: keyof ColumnOptions,
): number[] {
  return (options[option] ?? []).map((name) => {
    const index = option === 'ordinal' ? parseOrdinalEntry(name, names).columnIndex : matchName(names, name);
    if (index >= 0) return index;
    const message = `There is no column "${name}" for \`${option}\`. The columns are ${formatNames(names)}.`;
    throw new LeafwiseError('UNKNOWN_COLUMN', message, { column: name, option });
  });
}

export function getRequestedTypes(names: readonly string[], options: ColumnOptions): Map<number, ColumnType> {
  const types = new Map<number, ColumnType>();
  for (const [option, type] of TYPE_OPTIONS) {
    for (const index of getColumnIndices(names, options, option)) {
      const previousType = types.get(index) ?? type;
      if (previousType !== type)
        throw createOptionError(option, `names "${names[index]}", which is already a ${previousType} column.`);
      types.set(index, type);
    }
  }
  return types;
}

/** `options` without those that name columns. */
export function omitColumnOptions<Options extends object>(options: Options): Options {
  return { ...options, ...Object.fromEntries(COLUMN_OPTION_KEYS.map((key) => [key, undefined])) };
}

/** Applies `ordinal` to a table that was read from the columns `names`, of which it may lack some. */
export function orderReadColumns(table: Table, names: readonly string[], { ordinal }: ColumnOptions): Table {
  const presentNames = new Set(table.columns.map(({ name }) => name));
  return orderCategories(
    table,
    ordinal?.filter((entry) => presentNames.has(names[parseOrdinalEntry(entry, names).columnIndex])),
  );
}

/** What is asked of one column. With `feature`, it is read with that feature's labels and input format. */
export type ColumnSelection = Omit<ColumnRequest, 'column'> & { readonly name: string };

/** The columns that `options` keep, with the types that they specify. An `ordinal` column is not ordered yet. */
export function selectColumns(names: readonly string[], options: ColumnOptions): ColumnSelection[] {
  const types = getRequestedTypes(names, options);
  const ignored = new Set(getColumnIndices(names, options, 'ignore'));
  const selections = names.flatMap((name, index) => (ignored.has(index) ? [] : [{ name, type: types.get(index) }]));
  if (selections.length > 0) return selections;
  throw new LeafwiseError('EMPTY_TABLE', 'Every column of the table is ignored.');
}

function convertColumn(column: Column, type: ColumnType | undefined): Column {
  if (type === undefined) return column;
  const { name } = column;
  if (type === 'number' || type === 'date')
    return type === column.type
      ? column
      : { name, type, values: conformValues({ name, type, labels: [], input: {} }, column) };
  const { isOrdered: _, ...coded } = toCategoryColumn(column);
  return { ...(isNumeric(column) ? coded : recodeColumn(coded, sortLabels(coded.labels))), type };
}

/** Selects and converts the columns of a table whose original text is not available. */
export function convertColumns(table: Table, selections: readonly ColumnSelection[]): Table {
  return { ...table, columns: selections.map(({ name, type }) => convertColumn(getColumn(table, name), type)) };
}
