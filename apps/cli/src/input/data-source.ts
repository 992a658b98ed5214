import { LeafwiseError } from '@leafwise/tree-core';
import { createMemorySource, type DataSource, deriveModelColumns } from '@leafwise/tree-core/internal';
import { isWarehouseUrl } from '@leafwise/warehouse/options';
import type { Flags } from '../terminal/flags.ts';
import { reportRedefinitions } from './derive.ts';
import { parseJoin } from './join.ts';
import type { LoadedTable } from './read-file.ts';
import { loadTable } from './table.ts';
import type { WarehouseColumns } from './warehouse.ts';
import { withWarehouse } from './warehouse.ts';

interface SourceLoading extends WarehouseColumns {
  /** Loads a file or an imported table. */
  readonly load?: () => Promise<LoadedTable>;
}

/** Runs `operation` in the engine for a URL without `--import`, and otherwise in memory, where `loaded` is set. */
export async function withDataSource<T>(
  file: string,
  flags: Flags,
  operation: (source: DataSource, loaded?: LoadedTable) => Promise<T>,
  { load = () => loadTable(file, flags), ...columns }: SourceLoading = {},
): Promise<T> {
  if (isWarehouseUrl(file) && !flags.import) {
    if (parseJoin(flags)) throw new LeafwiseError('UNSUPPORTED', '--join needs the rows in memory. Add --import.');
    return withWarehouse(file, flags, operation, columns);
  }
  const loaded = await load();
  const { model } = columns;
  if (model) reportRedefinitions(loaded.table, model);
  return operation(createMemorySource(model ? deriveModelColumns(loaded.table, model) : loaded.table), loaded);
}
