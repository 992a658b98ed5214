import { readdirSync, readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { isNumeric } from '@leafwise/tree-core/internal';
import { expect, it } from 'vitest';
import { createTempDirectory } from '../../../../testing/cli.ts';
import { getCellsByColumn } from '../../../../testing/read-text.ts';
import { readSampleTable } from '../../../../testing/shared-data.ts';
import { PARTIAL_SUFFIX, writeFileAtomic } from './atomic-write.ts';
import { openTable, saveTable } from './table-file.ts';

const scratch = createTempDirectory();
const FIXTURE = fileURLToPath(new URL('../fixtures/version-1.table', import.meta.url));

it('round-trips a table into shared memory', async () => {
  await saveTable(scratch('drug.table'), readSampleTable('drug200'));
  const table = await openTable(scratch('drug.table'));
  expect(table).toEqual({ ...readSampleTable('drug200'), layout: {} });
  for (const column of table.columns) {
    expect((isNumeric(column) ? column.values : column.codes).buffer).toBeInstanceOf(SharedArrayBuffer);
  }
});

it('opens a file of format version 1', async () => {
  const table = await openTable(FIXTURE);
  expect(table.columns.map(({ type }) => type)).toEqual(['number', 'date', 'category', 'text']);
  expect(getCellsByColumn(table)).toEqual({
    size: [1.5, null, -2],
    day: ['2024-03-01', null, '1969-12-31'],
    kind: ['b', null, 'a'],
    note: ['é', 'x', null],
  });
});

it('rejects a file with any byte changed or truncated at any length, and names it', async () => {
  const bytes = readFileSync(FIXTURE);
  const message = expect.stringContaining('"bad.table"');
  for (let index = 0; index < bytes.length; index++) {
    const code = index >= 8 && index < 12 ? 'NEWER_FORMAT' : 'DAMAGED_FILE';
    await expect(openTable(scratch('bad.table', bytes.with(index, bytes[index] ^ 4)))).rejects.toMatchObject({
      code,
      message,
    });
    await expect(openTable(scratch('bad.table', bytes.subarray(0, index)))).rejects.toMatchObject({
      code: 'DAMAGED_FILE',
    });
  }
});

it('preserves the old file and removes the temporary file when the disk is full', async () => {
  function* failingContent() {
    yield 'half';
    throw Object.assign(new Error('full'), { code: 'ENOSPC' });
  }
  await expect(writeFileAtomic(scratch('kept.txt', 'old'), failingContent())).rejects.toMatchObject({
    code: 'DISK_FULL',
  });
  expect(readFileSync(scratch('kept.txt'), 'utf8')).toBe('old');
  expect(readdirSync(scratch('')).filter((name) => name.endsWith(PARTIAL_SUFFIX))).toEqual([]);
});
