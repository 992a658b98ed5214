import { assertWithinLimit } from '../limits.ts';
import { type Chunk, STRING_CELL } from '../raw/chunk.ts';
import type { RawColumn } from '../raw/raw-table.ts';
import { StringDictionary } from '../raw/string-dictionary.ts';

/** The count of each distinct string in a column, and of its plain numbers by format. */
export interface ValueCounts {
  readonly column: RawColumn;
  /** Untrimmed, in order of first appearance. */
  readonly strings: readonly string[];
  readonly counts: readonly number[];
  readonly formatCounts: Int32Array;
  /** For each chunk, maps its string indices to indices in `strings`. */
  readonly chunkCodes: readonly Int32Array[];
}

function countCells({ values, formats, strings }: Chunk, formatCounts: Int32Array): Int32Array {
  const counts = new Int32Array(strings.length);
  for (let row = 0; row < formats.length; row++) {
    const format = formats[row];
    if (format === STRING_CELL) counts[values[row]]++;
    else formatCounts[format]++;
  }
  return counts;
}

export function assertDistinctWithinLimit({ limits, name }: RawColumn, count: number): void {
  if (count > limits.distinctTexts) assertWithinLimit(limits, 'distinctTexts', count, `"${name}"`);
}

/** Adds a chunk's strings to `dictionary` and `counts`. Returns `chunkCounts`, overwritten with their codes. */
function mergeStrings(
  strings: readonly string[],
  chunkCounts: Int32Array,
  dictionary: StringDictionary,
  counts: number[],
): Int32Array {
  for (let code = 0; code < chunkCounts.length; code++) {
    const index = chunkCounts[code] === 0 ? -1 : dictionary.encode(strings[code]);
    if (index === counts.length) counts.push(chunkCounts[code]);
    else if (index >= 0) counts[index] += chunkCounts[code];
    chunkCounts[code] = index;
  }
  return chunkCounts;
}

export function countValues(column: RawColumn): ValueCounts {
  const dictionary = new StringDictionary();
  const counts: number[] = [];
  const formatCounts = new Int32Array(STRING_CELL);
  const chunkCodes = column.chunks.map((chunk) => {
    const chunkCounts = mergeStrings(chunk.strings, countCells(chunk, formatCounts), dictionary, counts);
    assertDistinctWithinLimit(column, counts.length);
    return chunkCounts;
  });
  return { column, strings: dictionary.strings, counts, formatCounts, chunkCodes };
}

export function countNumbers({ formatCounts }: ValueCounts, matches: (format: number) => boolean = () => true): number {
  return formatCounts.reduce((sum, count, format) => (count > 0 && matches(format) ? sum + count : sum), 0);
}

export function countStrings({ counts }: ValueCounts, matches: (index: number) => boolean): number {
  let sum = 0;
  for (let index = 0; index < counts.length; index++) if (matches(index)) sum += counts[index];
  return sum;
}
