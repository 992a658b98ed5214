import { Readable } from 'node:stream';
import { type ReadControls, type ReadOptions, readTable } from '@leafwise/table-io';
import type { Table } from '@leafwise/tree-core';
import { getCell } from '@leafwise/tree-core/internal';

/** Wraps `content` as a source for `readTable`. In text, ` / ` denotes a line break. */
export function createByteSource(content: string | Uint8Array, filename = '') {
  const bytes = typeof content === 'string' ? Buffer.from(content.replaceAll(' / ', '\n')) : content;
  return { stream: Readable.from([bytes]), filename };
}

export function getCellsByColumn({ columns, rowCount }: Table) {
  return Object.fromEntries(
    columns.map((column) => [column.name, Array.from({ length: rowCount }, (_, row) => getCell(column, row))]),
  );
}

/** Reads `content` and adds the cells and types by column name. */
export async function readText(content: string | Uint8Array, options: ReadOptions & ReadControls = {}, filename = '') {
  const result = await readTable(createByteSource(content, filename), options);
  const types = Object.fromEntries(result.table.columns.map(({ name, type }) => [name, type]));
  return {
    ...result,
    cells: getCellsByColumn(result.table),
    types,
    noticeText: result.notices.map(({ message }) => message).join('\n'),
  };
}
