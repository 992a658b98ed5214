import { allocateSharedFloat64, allocateSharedInt32 } from '../../runtime/allocation.ts';
import { BLOCK_SIZE } from '../../runtime/block-size.ts';
import type { Column } from '../table.ts';
import { isNumeric } from '../table.ts';

// A branch on a missing index would be mispredicted, and would stop the processor from overlapping the cache misses of
// consecutive rows. These loops read index 0 instead: `index >> 31` is -1 for a missing index, and otherwise 0.

function mapCodeBlock(codes: Int32Array, lookup: Int32Array, mapped: Int32Array, from: number, to: number): void {
  for (let row = from; row < to; row++) {
    const code = codes[row];
    mapped[row] = lookup[code & ~(code >> 31)] | (code >> 31);
  }
}

/** Maps each of `codes` through `lookup`, keeping `MISSING_CODE`. */
export function mapCodes(codes: Int32Array, lookup: Int32Array): Int32Array {
  const mapped = allocateSharedInt32(codes.length);
  for (let from = 0; from < codes.length; from += BLOCK_SIZE)
    mapCodeBlock(codes, lookup, mapped, from, Math.min(codes.length, from + BLOCK_SIZE));
  return mapped;
}

/** Indexed by `(row >> 31) + 1`. */
const MISSING_FACTORS = Float64Array.of(Number.NaN, 1);

function mapValueBlock(rows: Int32Array, source: Float64Array, values: Float64Array, from: number, to: number): void {
  for (let index = from; index < to; index++) {
    const row = rows[index];
    values[index] = source[row & ~(row >> 31)] * MISSING_FACTORS[(row >> 31) + 1];
  }
}

/** The cells of `column` at `rows`, where -1 gives a missing cell. */
export function gatherColumn(column: Column, rows: Int32Array): Column {
  if (!isNumeric(column)) return { ...column, codes: mapCodes(rows, column.codes) };
  const values = allocateSharedFloat64(rows.length);
  for (let from = 0; from < rows.length; from += BLOCK_SIZE)
    mapValueBlock(rows, column.values, values, from, Math.min(rows.length, from + BLOCK_SIZE));
  return { ...column, values };
}
