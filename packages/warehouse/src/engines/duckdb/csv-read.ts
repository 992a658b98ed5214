import { type ReadOptions, type ReadResult, readTable } from '@leafwise/table-io';
import { type Column, LeafwiseError, type Table } from '@leafwise/tree-core';
import { isNumeric } from '@leafwise/tree-core/internal';
import { type ColumnHints, matchNames } from '../engine.ts';
import type { CsvPart } from './csv-parts.ts';
import type { CsvPlan } from './csv-plan.ts';

const SLICE_BYTES = 2 ** 20;

async function* sliceChunks(chunks: readonly Buffer[]): AsyncGenerator<Buffer> {
  for (const chunk of chunks)
    for (let start = 0; start < chunk.length; start += SLICE_BYTES) yield chunk.subarray(start, start + SLICE_BYTES);
}

export function listUsedNames(names: readonly string[], { ignore, only }: ColumnHints): Set<string> {
  return new Set(names.filter((name) => only?.includes(name) ?? true)).difference(matchNames(names, ignore));
}

/** Adds the columns whose type is not the one in `hints`. Returns undefined if there is none. */
function addHintedTypes(options: ReadOptions, { columns }: Table, hints: ColumnHints): ReadOptions | undefined {
  const names = columns.map(({ name }) => name);
  const select = (hinted: readonly string[], needsOption: (column: Column) => boolean): string[] => {
    const hintedNames = matchNames(names, hinted);
    return columns.filter((column) => hintedNames.has(column.name) && needsOption(column)).map(({ name }) => name);
  };
  const categorical = select(hints.categorical, isNumeric);
  const numeric = select(hints.numeric, ({ type }) => type !== 'number');
  const date = select(hints.date, ({ type }) => type !== 'date');
  if (categorical.length + numeric.length + date.length === 0) return undefined;
  return { ...options, categorical: [...(options.categorical ?? []), ...categorical], numeric, date };
}

/** Answers the reader's question about a column from `hints` or an earlier part. Throws `error` if neither can. */
function resolveAmbiguity(error: unknown, options: ReadOptions, hints: ColumnHints, plan?: CsvPlan): ReadOptions {
  if (!(error instanceof LeafwiseError && error.code === 'AMBIGUOUS_FILE')) throw error;
  const { option, column } = error.details;
  const name = String(column);
  const { categorical = [] } = options;
  const needsNoValue = listUsedNames([name], hints).size === 0 || matchNames([name], hints.categorical).size > 0;
  if (needsNoValue && !categorical.includes(name)) return { ...options, categorical: [...categorical, name] };
  if (option !== 'decimal' && option !== 'dateOrder') throw error;
  const value = plan?.columns.find((planned) => planned.name === name)?.[option];
  if (!value || options[option]) throw error;
  return { ...options, [option]: value };
}

/**
 * Reads a part with table-io, in the layout of `plan` unless it is the first. The reader rejects an option that names
 * an absent column, such as a partition column, so a hint is applied only once the reader has named its column.
 */
export async function readPart(
  { firstLine, bytes }: CsvPart,
  plan: CsvPlan | undefined,
  hints: ColumnHints,
  signal?: AbortSignal,
): Promise<ReadResult> {
  const chunks = plan?.hasHeader ? [firstLine, bytes] : [bytes];
  const read = (options: ReadOptions): Promise<ReadResult> =>
    readTable({ stream: sliceChunks(chunks) }, { ...options, signal });
  let options = { ...hints.readOptions, ...(plan && { delimiter: plan.delimiter, headerRow: Number(plan.hasHeader) }) };
  let inferred: ReadResult | undefined;
  while (!inferred) {
    try {
      inferred = await read(options);
    } catch (error) {
      options = resolveAmbiguity(error, options, hints, plan);
    }
  }
  const typedOptions = addHintedTypes(options, inferred.table, hints);
  return typedOptions ? read(typedOptions) : inferred;
}
