import { saveTable } from '@leafwise/table-io';
import { indexTable, numericColumn, tableFromColumns } from '@leafwise/tree-core';
import { getCacheByteLength } from '@leafwise/tree-core/internal';
import { expect, onTestFinished, test } from 'vitest';
import { createTempDirectory } from '../../../../testing/cli.ts';
import { TableCache } from './table-cache.ts';

const scratch = createTempDirectory();

test('counts worker indexes against the cache size, and evicts other tables but not the indexed one', async () => {
  const table = tableFromColumns([
    numericColumn(
      'x',
      Array.from({ length: 40_000 }, (_, row) => row),
    ),
  ]);
  for (const file of ['first', 'second']) await saveTable(scratch(file), table);
  const tables = new TableCache({ getPath: scratch }, 1);
  onTestFinished(() => tables.close());
  await tables.get('first');
  const second = await tables.get('second');
  const unindexedBytes = getCacheByteLength(second);
  indexTable(second);
  const bytes = getCacheByteLength(second);
  expect(bytes - unindexedBytes).toBeGreaterThan(4 * table.rowCount);

  tables.recordIndexUsage('second', { threadId: 1, byteLength: bytes });
  tables.recordIndexUsage('second', { threadId: 1, byteLength: bytes });
  expect(tables.listFiles()).toEqual(['second', 'first']);
  for (const thread of [2, 3, 4]) tables.recordIndexUsage('second', { threadId: thread, byteLength: bytes });
  expect(tables.listFiles()).toEqual(['second']);
  expect(await tables.get('second')).toBe(second);
});
