import { LeafwiseError } from '@leafwise/tree-core';
import type { ReadLimits } from './options.ts';

const UNITS: Record<keyof ReadLimits, string> = {
  bytes: 'bytes after decompression',
  documentBytes: 'bytes for a JSON document or a workbook; CSV, JSON Lines and Parquet may be larger',
  memoryBytes: 'bytes of memory for one table',
  depth: 'levels of nested objects and arrays',
  rows: 'rows',
  columns: 'columns',
  cells: 'cells',
  cellCharacters: 'characters in one cell',
  distinctTexts: 'distinct strings in one column; `ignore` excludes a column',
};

export function assertWithinLimit(
  limits: ReadLimits,
  limit: keyof ReadLimits,
  amount: number,
  subject = 'The file',
): void {
  if (amount <= limits[limit]) return;
  const message = `${subject} exceeds the limit of ${limits[limit].toLocaleString('en-US')} ${UNITS[limit]}.`;
  const hintedOption = limit === 'distinctTexts' && { option: 'ignore' };
  throw new LeafwiseError('LIMIT_EXCEEDED', message, { limit, most: limits[limit], ...hintedOption });
}

/** The size of a label's code. A number takes twice as much. */
const MIN_CELL_BYTES = 4;

export function assertShapeWithinLimits(limits: ReadLimits, rowCount: number, columnCount: number): void {
  assertWithinLimit(limits, 'columns', columnCount);
  assertWithinLimit(limits, 'rows', rowCount);
  assertWithinLimit(limits, 'cells', rowCount * columnCount);
  assertWithinLimit(limits, 'memoryBytes', rowCount * columnCount * MIN_CELL_BYTES);
}
