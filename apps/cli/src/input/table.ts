import type { ScoringOptions } from '@leafwise/table-io';
import { READ_OPTIONS } from '@leafwise/table-io/options';
import type { Feature, Table } from '@leafwise/tree-core';
import {
  conformTable,
  copyDerivedColumns,
  createOptionError,
  DERIVE_OPTIONS,
  dropColumns,
  findColumn,
  getColumn,
  matchName,
  mayMentionColumn,
  partitionIgnored,
  toCategoryColumn,
} from '@leafwise/tree-core/internal';
import type { WarehouseTable } from '@leafwise/warehouse';
import { isWarehouseUrl } from '@leafwise/warehouse/options';
import { type Flags, parseFlags } from '../terminal/flags.ts';
import { applyDefinitions, getDefinitions, omitDerivedOrdinals } from './derive.ts';
import { JOIN_OPTIONS, parseJoin } from './join.ts';
import { readJoinedFeatures, readJoinedTable } from './joined-table.ts';
import type { LoadedTable } from './read-file.ts';
import { READING_OPTIONS, readWithProgress, reportReadNotices } from './read-file.ts';
import { listVerbatimCategories, SOURCE_OPTIONS, withWarehouse } from './warehouse.ts';

export const FILE_HELP =
  'CSV, TSV, .xlsx, Parquet, Arrow, SPSS, JSON, JSON Lines or ARFF, optionally compressed with gzip or zstd; - for standard input; or a postgresql://, trino:// or duckdb: URL';
/** The option groups of a command that reads a table. */
export const INPUT_GROUPS = {
  Reading: READING_OPTIONS,
  Preparing: { ...JOIN_OPTIONS, ...DERIVE_OPTIONS },
  Warehouses: SOURCE_OPTIONS,
};

/**
 * Loads a file, standard input (`-`) or a warehouse table into memory, with the derived columns and without the ignored
 * ones. With `template`, a file gets the derived columns of that table, so that both compute the same values.
 */
export async function loadTable(file: string, flags: Flags, template?: Table): Promise<LoadedTable> {
  const join = parseJoin(omitDerivedOrdinals(flags));
  if (isWarehouseUrl(file) && !join)
    return { table: await withWarehouse(file, flags, (source) => source.load()), notices: [] };
  const { readTable } = await import('@leafwise/table-io');
  const { skipped, dropped } = partitionIgnored(parseFlags(READ_OPTIONS, flags).ignore, getDefinitions(flags));
  const rawFlags = { ...omitDerivedOrdinals(flags), ignore: skipped };
  const loaded = join
    ? await readJoinedTable(file, rawFlags, join)
    : reportReadNotices(await readWithProgress(file, rawFlags, readTable));
  if (!template) return { ...loaded, table: dropColumns(applyDefinitions(loaded.table, flags), dropped) };
  const table = copyDerivedColumns(loaded.table, template);
  return {
    ...loaded,
    table: dropColumns(
      table,
      dropped.filter((name) => findColumn(table, name)),
    ),
  };
}

export type FeatureReading = Pick<ScoringOptions, 'layout' | 'dropsTotals'> & {
  /** Also reads the columns that are not features, with inferred types. */
  readonly readsAllColumns?: boolean;
};

/** A column that `--derive` names is optional in the file, because it may be the one that is defined. */
async function readFeatures(
  file: string,
  flags: Flags,
  required: readonly Feature[],
  optional: readonly Feature[],
  { readsAllColumns, ...reading }: FeatureReading,
): Promise<LoadedTable> {
  const { readTableToScore } = await import('@leafwise/table-io');
  const isMentioned = (name: string): boolean => mayMentionColumn(getDefinitions(flags), name);
  const { mentioned = [], other = [] } = Object.groupBy(required, ({ name }) =>
    isMentioned(name) ? 'mentioned' : 'other',
  );
  const { ignore = [] } = parseFlags(READ_OPTIONS, flags);
  const isExtraColumn = (name: string): boolean =>
    isMentioned(name) || (readsAllColumns === true && matchName(ignore, name) < 0);
  const scoring = { ...reading, optional: [...mentioned, ...optional], isExtraColumn };
  const rawFlags = omitDerivedOrdinals(flags);
  const join = parseJoin(rawFlags);
  const { input, ...loaded } = join
    ? await readJoinedFeatures(file, rawFlags, join, other, scoring)
    : reportReadNotices(
        await readWithProgress(file, rawFlags, (source, options) =>
          readTableToScore(source, other, { ...options, ...scoring }),
        ),
      );
  const table = applyDefinitions(loaded.table, flags);
  const derived = table.columns.slice(loaded.table.columns.length);
  return { ...loaded, table, input: input && (() => ({ ...table, columns: [...input().columns, ...derived] })) };
}

/** `loadTable` with the names, types and labels of the `required` features, and of the `optional` ones if present. */
export async function loadFeatures(
  file: string,
  flags: Flags,
  required: readonly Feature[],
  optional: readonly Feature[],
  reading: FeatureReading,
): Promise<LoadedTable> {
  if (!isWarehouseUrl(file) || parseJoin(flags)) return readFeatures(file, flags, required, optional, reading);
  const importTable = (source: WarehouseTable): Promise<Table> => {
    // Fail on a missing column before any row is fetched.
    for (const { name } of required) getColumn(source.schema, name);
    return source.load();
  };
  const categories = listVerbatimCategories([...required, ...optional]);
  const input = await withWarehouse(file, flags, importTable, { categories });
  const columns = [...required, ...optional].flatMap(({ name, type }) => {
    const column = findColumn(input, name);
    return column ? [{ ...(type === 'category' ? toCategoryColumn(column) : column), name }] : [];
  });
  const derived = input.columns.filter(
    ({ name, derivation }) =>
      (derivation || reading.readsAllColumns) && !columns.some((column) => column.name === name),
  );
  const table = conformTable({ rowCount: input.rowCount, columns: [...columns, ...derived] }, [
    ...required,
    ...optional,
  ]);
  return { table, notices: [], input: () => input };
}

/** Converts a 1-based row number to an index. */
export function toRowIndex({ rowCount }: Table, row: number): number {
  if (row > rowCount) throw createOptionError('row', `must be at most the row count, ${rowCount}, not ${row}.`);
  return row - 1;
}
