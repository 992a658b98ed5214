import { availableParallelism } from 'node:os';
import { getBOMEncoding } from '@exodus/bytes/encoding-browser.js';
import type { Feature } from '@leafwise/tree-core';
import type { FileLayout } from '@leafwise/tree-core/internal';
import { resolveOptions } from '@leafwise/tree-core/internal';
import { readCsv } from './csv/read-csv.ts';
import { type FileFormat, READ_LIMITS, READ_OPTIONS, type ReadControls, type ReadOptions } from './options.ts';
import { dropAnnotationRows } from './raw/annotation-rows.ts';
import type { RawTable } from './raw/raw-table.ts';
import { assertNotCancelled, type ReadContext } from './read-context.ts';
import type { OpenedBytes } from './source/bytes.ts';
import { getSourceName, openBytes, type TableSource } from './source/bytes.ts';
import { detectFormat } from './source/detect-format.ts';
import { decodeText } from './source/text.ts';

export function createReadContext(
  options: ReadOptions & ReadControls,
  features?: readonly Feature[],
  modelLayout: FileLayout = {},
): ReadContext {
  assertNotCancelled(options.signal);
  return {
    settings: resolveOptions(READ_OPTIONS, options),
    limits: { ...READ_LIMITS, ...options.limits },
    threads: options.threads ?? availableParallelism(),
    signal: options.signal,
    onProgress: options.onProgress,
    featureNames: features?.map(({ name }) => name) ?? null,
    modelLayout,
    notices: [],
  };
}

/** Parsers of formats other than CSV are imported on demand. */
async function readFormat(format: FileFormat, { head, bytes }: OpenedBytes, context: ReadContext): Promise<RawTable> {
  if (format === 'xlsx') return (await import('./formats/xlsx/read-xlsx.ts')).readXlsx(bytes, context);
  if (format === 'parquet') return (await import('./formats/parquet.ts')).readParquet(bytes, context);
  if (format === 'arrow') return (await import('./formats/arrow.ts')).readArrow(bytes, context);
  if (format === 'sav') return (await import('./formats/sav.ts')).readSav(bytes, context);
  const texts = decodeText(bytes, getBOMEncoding(head) ?? context.settings.encoding, context.modelLayout.encoding);
  if (format === 'json') return (await import('./formats/json.ts')).readJson(texts, context);
  if (format === 'jsonl') return (await import('./formats/json.ts')).readJsonLines(texts, context);
  if (format === 'arff') return (await import('./formats/arff.ts')).readArff(texts, context);
  return readCsv(texts, context);
}

export async function readRaw(source: TableSource, context: ReadContext): Promise<RawTable & { format: FileFormat }> {
  using input = await openBytes(source, context);
  const format = context.settings.inputFormat ?? detectFormat(input.head, getSourceName(source));
  const raw = await readFormat(format, input, context);
  assertNotCancelled(context.signal);
  // Only these formats are laid out for people to read.
  return { ...(format === 'csv' || format === 'xlsx' ? dropAnnotationRows(raw, context) : raw), format };
}
