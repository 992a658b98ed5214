import type { InputFormat } from '@leafwise/tree-core/internal';
import { allocateSharedFloat64 } from '@leafwise/tree-core/internal';
import { quoteCell } from '../notice.ts';
import { copyValues, formatCell, STRING_CELL } from '../raw/chunk.ts';
import type { ValueCounts } from './value-counts.ts';

/** Marks a cell that is neither a value nor a missing-value marker. Valid values are finite. */
export const INVALID_VALUE = Infinity;
const MAX_INVALID_EXAMPLES = 3;

/** Converts the cells of a column to numbers or dates. */
export interface Conversion {
  /** For each distinct string: its value, NaN or `INVALID_VALUE`. */
  readonly stringValues: ArrayLike<number>;
  /** Null for the identity. */
  readonly convertNumber: ((value: number, format: number) => number) | null;
}

export interface FormatConversion extends Conversion {
  /** The conventions that the conversion applies. */
  readonly format: InputFormat;
}

export interface ConvertedValues {
  readonly values: Float64Array;
  readonly invalidCount: number;
  /** The first few, such as `"ten" (line 4)`. */
  readonly invalidExamples: string;
}

export function convertCells(valueCounts: ValueCounts, { stringValues, convertNumber }: Conversion): ConvertedValues {
  const { column, chunkCodes } = valueCounts;
  const cells = allocateSharedFloat64(column.rowCount);
  const examples: string[] = [];
  let invalidCount = 0;
  let start = 0;
  for (const [index, chunk] of column.chunks.entries()) {
    const { formats, strings } = chunk;
    const codeMap = chunkCodes[index];
    const values = copyValues(chunk, cells.subarray(start, start + formats.length));
    if (strings.length > 0 || convertNumber) {
      for (let row = 0; row < formats.length; row++) {
        let value = values[row];
        if (formats[row] === STRING_CELL) value = stringValues[codeMap[value]];
        else if (convertNumber) value = convertNumber(value, formats[row]);
        values[row] = value === INVALID_VALUE ? Number.NaN : value;
        if (value === INVALID_VALUE && invalidCount++ < MAX_INVALID_EXAMPLES) {
          examples.push(`${quoteCell(formatCell(chunk, row).trim())} (${column.formatLocation(start + row)})`);
        }
      }
    }
    start += formats.length;
  }
  const suffix = invalidCount > MAX_INVALID_EXAMPLES ? ` and ${invalidCount - MAX_INVALID_EXAMPLES} more` : '';
  return { values: cells, invalidCount, invalidExamples: examples.join(', ') + suffix };
}

export function orInvalid(value: number | undefined): number {
  return value === undefined || Number.isNaN(value) ? INVALID_VALUE : value;
}
