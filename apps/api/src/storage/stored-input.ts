import type { ReadOptions } from '@leafwise/table-io';
import type { InputFormat, Table } from '@leafwise/tree-core';
import type { Store } from './store.ts';

/**
 * Release 0.1.0 stored tables without their input formats. This adds those that the read options of the dataset
 * determine, so that a model trained on such a table applies them when it scores.
 */
export async function addStoredReadOptions({ db }: Store, tableFile: string, table: Table): Promise<Table> {
  const dataset = table.layout ? null : await db.dataset.findFirst({ where: { tableFile }, select: { reading: true } });
  if (!dataset) return table;
  const { readOptions, sheet }: { readOptions: ReadOptions; sheet: string | null } = JSON.parse(dataset.reading);
  const { missing, notMissing, decimal, dateOrder, spellings, delimiter, encoding, headerRow } = readOptions;
  const options = { missing, notMissing, decimal, dateOrder, spellings: spellings === 'keep' ? 'exact' : undefined };
  // An option that was not set must not hide the rule that is inferred from a column's labels.
  const input: InputFormat = Object.fromEntries(Object.entries(options).filter(([, value]) => value));
  return {
    ...table,
    columns: table.columns.map((column) => ({ ...column, input })),
    layout: {
      sheet: sheet ?? undefined,
      delimiter: delimiter?.length === 1 ? delimiter : undefined,
      encoding: encoding ?? undefined,
      hasHeader: headerRow !== 0,
    },
  };
}
