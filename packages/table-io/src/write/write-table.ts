import type { Table } from '@leafwise/tree-core';
import { addFormulaGuard } from '@leafwise/tree-core/internal';
import { writeFileAtomic } from '../store/atomic-write.ts';
import { serializeRows } from './text-rows.ts';

export const OUTPUT_FORMATS = ['csv', 'jsonl', 'parquet', 'xlsx'] as const;
export type OutputFormat = (typeof OUTPUT_FORMATS)[number];

/** Quotes a field, and prevents formula injection. */
export function escapeCsvField(text: string): string {
  const safe = addFormulaGuard(text);
  return /[",;\t\r\n]|^ | $/.test(safe) ? `"${safe.replaceAll('"', '""')}"` : safe;
}

/** Lazily serializes a table, or batches of its rows. */
export async function* serializeTable(
  rows: Table | AsyncIterable<Table>,
  format: OutputFormat,
): AsyncGenerator<Uint8Array> {
  const batches = 'columns' in rows ? [rows] : rows;
  if (format === 'parquet') {
    yield* (await import('./parquet.ts')).serializeParquet(batches);
  } else if (format === 'xlsx') {
    yield await (await import('./xlsx.ts')).serializeWorkbook(batches);
  } else if (format === 'jsonl') {
    const formatPrefix = (name: string, index: number): string => `${index === 0 ? '{' : ','}${JSON.stringify(name)}:`;
    for await (const table of batches)
      yield* serializeRows(table, { formatPrefix, formatText: JSON.stringify, missing: 'null', rowEnd: '}\n' });
  } else {
    let isFirst = true;
    for await (const table of batches) {
      if (isFirst) yield Buffer.from(`${table.columns.map(({ name }) => escapeCsvField(name)).join(',')}\n`);
      isFirst = false;
      // A single empty field would be a blank line, which readers skip.
      const missing = table.columns.length === 1 ? '""' : '';
      const formatPrefix = (_: string, index: number): string => (index === 0 ? '' : ',');
      yield* serializeRows(table, { formatPrefix, formatText: escapeCsvField, missing, rowEnd: '\n' });
    }
  }
}

export function inferOutputFormat(path: string): OutputFormat {
  if (/\.(jsonl|ndjson)$/i.test(path)) return 'jsonl';
  if (/\.xlsx$/i.test(path)) return 'xlsx';
  return /\.(parquet|pq)$/i.test(path) ? 'parquet' : 'csv';
}

/** Writes atomically. The default `format` is inferred from the extension. */
export function writeTable(
  path: string,
  table: Table | AsyncIterable<Table>,
  format = inferOutputFormat(path),
): Promise<void> {
  return writeFileAtomic(path, serializeTable(table, format));
}
