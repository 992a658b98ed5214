import { LeafwiseError } from '../runtime/errors.ts';
import { formatNames, matchName } from '../runtime/names.ts';
import type { Column, Table } from './table.ts';

const columnsByName = new WeakMap<readonly Column[], Map<string, Column>>();

/** Finds a column by `matchName`. An exact match takes constant time. */
export function findColumn({ columns }: Table, name: string): Column | undefined {
  const byName = columnsByName.getOrInsertComputed(
    columns,
    () => new Map(columns.toReversed().map((column) => [column.name, column])),
  );
  return (
    byName.get(name) ??
    columns[
      matchName(
        columns.map((column) => column.name),
        name,
      )
    ]
  );
}

/** Like `findColumn`, but throws `UNKNOWN_COLUMN`. */
export function getColumn(table: Table, name: string): Column {
  const column = findColumn(table, name);
  if (column) return column;
  const names = table.columns.map((candidate) => candidate.name);
  throw new LeafwiseError('UNKNOWN_COLUMN', `There is no column "${name}". The columns are ${formatNames(names)}.`, {
    column: name,
  });
}

/** The distinct columns that `names` lists, in that order; without it, all. Throws `UNKNOWN_COLUMN`. */
export function selectNamedColumns(table: Table, names?: readonly string[]): readonly Column[] {
  return names ? [...new Set(names.map((name) => getColumn(table, name)))] : table.columns;
}
