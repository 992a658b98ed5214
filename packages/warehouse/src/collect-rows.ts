import type { Column, Table } from '@leafwise/tree-core';
import {
  allocateSharedFloat64,
  allocateSharedInt32,
  createSourceChangedError,
  isNumeric,
  MISSING_CODE,
} from '@leafwise/tree-core/internal';
import type { SqlRow } from './engines/engine.ts';

interface ColumnBuilder {
  set(row: number, cell: SqlRow[number]): void;
  finish(rowCount: number): Column;
}

function createColumnBuilder(template: Column, capacity: number): ColumnBuilder {
  if (isNumeric(template)) {
    const values = allocateSharedFloat64(capacity);
    return {
      set(row, cell) {
        values[row] = cell === null ? Number.NaN : Number(cell);
      },
      finish: (rowCount) => ({ ...template, values: values.subarray(0, rowCount) }),
    };
  }
  const codes = allocateSharedInt32(capacity);
  const codeByLabel = new Map(template.labels.map((label, code) => [label, code]));
  return {
    set(row, cell) {
      codes[row] = cell === null ? MISSING_CODE : codeByLabel.getOrInsert(String(cell), codeByLabel.size);
    },
    finish: (rowCount) => ({
      ...template,
      codes: codes.subarray(0, rowCount),
      labels: codeByLabel.size === template.labels.length ? template.labels : [...codeByLabel.keys()],
    }),
  };
}

/** Builds a table with the names, types and labels of `templates`. New labels are appended. */
export async function collectRows(
  pages: AsyncIterable<readonly SqlRow[]> | Iterable<readonly SqlRow[]>,
  templates: readonly Column[],
  capacity: number,
): Promise<Table> {
  const builders = templates.map((column) => createColumnBuilder(column, capacity));
  let rowCount = 0;
  for await (const page of pages) {
    if (rowCount + page.length > capacity)
      throw createSourceChangedError(`it has more than the expected ${capacity} rows`);
    for (const [column, builder] of builders.entries())
      for (let row = 0; row < page.length; row++) builder.set(rowCount + row, page[row][column]);
    rowCount += page.length;
  }
  return { rowCount, columns: builders.map((builder) => builder.finish(rowCount)) };
}
