import { type Column, isNumeric, type Table } from '../table.ts';
import {
  type Bitset,
  countBits,
  createEmptyBitset,
  createFullBitset,
  intersectBitsets,
  subtractBitsets,
  unionBitsets,
} from './bitset.ts';
import { buildRangeIndex, type RangeIndex, selectRowsAtMost } from './range-index.ts';
import { scanCodes, scanRange } from './scan.ts';

// Bitmap indexes, weakly keyed by the column's array. None is larger than its column.

/** A column with more labels is scanned, because its bitmaps would be larger than its codes. */
const MAX_INDEXED_LABELS = 31;
/** Building an index costs many scans, so a column that is queried only a few times gets none. */
const SCANS_BEFORE_INDEX = 4;

const rangeIndexes = new WeakMap<Float64Array, RangeIndex>();
const labelIndexes = new WeakMap<Int32Array, Bitset[]>();
const presenceIndexes = new WeakMap<Float64Array | Int32Array, { bits: Bitset; count: number }>();
const scanCounts = new WeakMap<Float64Array | Int32Array, number>();

function recordScanAndCheckIndex(values: Float64Array | Int32Array): boolean {
  const count = (scanCounts.get(values) ?? 0) + 1;
  scanCounts.set(values, count);
  return count > SCANS_BEFORE_INDEX;
}

function getRangeIndex(values: Float64Array): RangeIndex {
  return rangeIndexes.getOrInsertComputed(values, buildRangeIndex);
}

/** The rows of each code, at `code + 1`; index 0 holds the missing rows. The result is cached: do not modify it. */
export function getLabelBitmaps(codes: Int32Array, labelCount: number): readonly Bitset[] {
  const cached = labelIndexes.get(codes);
  if (cached?.length === labelCount + 1) return cached;
  const bitmaps = Array.from({ length: labelCount + 1 }, () => createEmptyBitset(codes.length));
  for (let row = 0; row < codes.length; row++) bitmaps[codes[row] + 1][row >>> 5] |= 1 << row;
  labelIndexes.set(codes, bitmaps);
  return bitmaps;
}

/** The rows that have a value. The result is cached: do not modify it. */
export function getPresentRows(column: Column): { readonly bits: Bitset; readonly count: number } {
  const values = isNumeric(column) ? column.values : column.codes;
  const cached = presenceIndexes.get(values);
  if (cached) return cached;
  const bits = createFullBitset(values.length);
  if (isNumeric(column)) scanRange(bits, column.values, -Infinity, Infinity);
  else scanCodes(bits, column.codes, new Uint8Array(column.labels.length + 1).fill(1, 1));
  const present = { bits, count: countBits(bits) };
  presenceIndexes.set(values, present);
  return present;
}

/** Keeps the rows with `lowerExclusive < value <= upperInclusive`. */
export function intersectRange(
  bits: Bitset,
  values: Float64Array,
  lowerExclusive: number,
  upperInclusive: number,
): void {
  if (rangeIndexes.has(values) || recordScanAndCheckIndex(values)) {
    const index = getRangeIndex(values);
    intersectBitsets(bits, selectRowsAtMost(index, values, upperInclusive));
    if (lowerExclusive !== -Infinity) subtractBitsets(bits, selectRowsAtMost(index, values, lowerExclusive));
  } else scanRange(bits, values, lowerExclusive, upperInclusive);
}

/** Keeps the rows where `isAccepted[code + 1]` is 1. */
export function intersectCodes(bits: Bitset, codes: Int32Array, isAccepted: Uint8Array): void {
  const labelCount = isAccepted.length - 1;
  if (labelCount <= MAX_INDEXED_LABELS && (labelIndexes.has(codes) || recordScanAndCheckIndex(codes))) {
    const bitmaps = getLabelBitmaps(codes, labelCount);
    const accepted = bitmaps.filter((_, index) => isAccepted[index] === 1);
    const invertMask = accepted.length * 2 > bitmaps.length ? -1 : 0;
    const fewer = invertMask ? bitmaps.filter((_, index) => isAccepted[index] === 0) : accepted;
    const union = fewer.length === 1 ? fewer[0] : fewer.reduce(unionBitsets, createEmptyBitset(codes.length));
    for (let word = 0; word < bits.length; word++) bits[word] &= union[word] ^ invertMask;
  } else scanCodes(bits, codes, isAccepted);
}

/**
 * The approximate size of this thread's caches for a table: its indexes, and the bins of every column, built or not.
 */
export function getCacheByteLength({ columns, rowCount }: Table): number {
  let byteLength = 0;
  for (const column of columns) {
    const range = isNumeric(column) ? rangeIndexes.get(column.values) : undefined;
    const bitmaps = isNumeric(column) ? range?.prefixBitmaps : labelIndexes.get(column.codes);
    byteLength +=
      rowCount +
      (range ? range.rows.byteLength + range.quantizedOffsets.byteLength : 0) +
      (bitmaps?.length ?? 0) * Math.ceil(rowCount / 8);
  }
  return byteLength;
}

/** Eagerly builds the indexes that repeated queries would build lazily. */
export function indexTable(table: Table): void {
  for (const column of table.columns) {
    getPresentRows(column);
    if (isNumeric(column)) getRangeIndex(column.values);
    else if (column.labels.length <= MAX_INDEXED_LABELS) getLabelBitmaps(column.codes, column.labels.length);
  }
}
