import { createScratchBuffer } from '../../runtime/allocation.ts';
import { findFirstIndex } from '../../statistics/bisect.ts';
import { selectRank } from '../../statistics/quantiles.ts';
import type { Rows } from '../table.ts';
import { binColumns, MISSING_BIN } from './binning.ts';

/** Values in ascending, disjoint, cache-sized buckets. A bucket is unsorted. */
export interface ValueBuckets {
  /** -0 is normalized to 0, so that equal values have equal bits. */
  readonly values: Float64Array;
  /** The end offset of each bucket. */
  readonly ends: Int32Array;
  /** 0 for a bucket that is known to hold one distinct value. */
  readonly isMixed: Uint8Array;
}

const MIN_VALUES_FOR_BUCKETS = 16_384;
const getBucketBuffer = createScratchBuffer(Float64Array);
const getSlotBuffer = createScratchBuffer(Int32Array);

/** The start offset of each bin when rows are sorted by bin, followed by the total. Missing values are excluded. */
export function computeBinStarts(bins: Uint8Array, binCount: number, rows?: Rows): Int32Array {
  const starts = new Int32Array(binCount + 1);
  const length = (rows ?? bins).length;
  for (let index = 0; index < length; index++) starts[bins[rows ? rows[index] : index] + 1]++;
  starts[MISSING_BIN + 1] = 0;
  for (let bin = 1; bin <= binCount; bin++) starts[bin] += starts[bin - 1];
  return starts;
}

function scatterByBin(
  column: Float64Array,
  bins: Uint8Array,
  cursors: Int32Array,
  output: Float64Array,
  rows?: Rows,
): void {
  const length = (rows ?? column).length;
  for (let index = 0; index < length; index++) {
    const row = rows ? rows[index] : index;
    if (bins[row] !== MISSING_BIN) output[cursors[bins[row]]++] = column[row] + 0;
  }
}

function createSingleBucket(column: Float64Array, length: number, rows?: Rows): ValueBuckets {
  const values = getBucketBuffer(length);
  let count = 0;
  for (let index = 0; index < length; index++) {
    values[count] = column[rows ? rows[index] : index] + 0;
    if (!Number.isNaN(values[count])) count++;
  }
  return { values: values.subarray(0, count), ends: Int32Array.of(count), isMixed: Uint8Array.of(1) };
}

/** Buckets values by the column's cached bins, which training also uses. The result is valid until the next call. */
export function createValueBuckets(column: Float64Array, rows?: Rows): ValueBuckets {
  const { length } = rows ?? column;
  return length < MIN_VALUES_FOR_BUCKETS ? createSingleBucket(column, length, rows) : createBinBuckets(column, rows);
}

/** `createValueBuckets` with one bucket per bin at any length, which pays off when many ranks are needed. */
export function createBinBuckets(column: Float64Array, rows?: Rows): ValueBuckets {
  const [{ bins, isMixed }] = binColumns([column]);
  const starts = computeBinStarts(bins, isMixed.length, rows);
  const values = getBucketBuffer(starts[isMixed.length]);
  const ends = starts.subarray(0, -1);
  scatterByBin(column, bins, ends, values, rows);
  return { values, ends, isMixed };
}

/** Reorders the bucket that contains `rank`. */
export function findValueAtRank({ values, ends, isMixed }: ValueBuckets, rank: number): number {
  const bucket = ends.findIndex((end) => end > rank);
  const start = ends[bucket - 1] ?? 0;
  return isMixed[bucket] ? selectRank(values.subarray(start, ends[bucket]), rank - start) : values[start];
}

/** The number of values below `limit` or, with `isInclusive`, at most `limit`. */
export function countValuesBelow({ values, ends }: ValueBuckets, limit: number, isInclusive: boolean): number {
  const isCounted = (value: number): boolean => value < limit || (isInclusive && value === limit);
  const getStart = (bucket: number): number => ends[bucket - 1] ?? 0;
  // Buckets ascend, so `limit` can divide only the first one whose first value is not counted, and the one before it.
  const bucket = findFirstIndex(ends.length, (other) => !isCounted(values[getStart(other)]));
  const end = ends.find((other) => other > getStart(bucket)) ?? values.length;
  let count = getStart(bucket - 1);
  for (let index = count; index < end; index++) count += Number(isCounted(values[index]));
  return count;
}

/** Uses open addressing, because a `Set` would box each number. */
function countDistinctInBucket(values: Float64Array): number {
  const bits = Math.ceil(Math.log2(values.length * 4 + 2));
  const slots = getSlotBuffer(2 ** bits).fill(0);
  const mask = slots.length - 1;
  const halves = new Int32Array(values.buffer, values.byteOffset, values.length * 2);
  let distinct = 0;
  for (let index = 0; index < values.length; index++) {
    const hash = Math.imul(halves[2 * index], 0x85ebca6b) ^ halves[2 * index + 1];
    let slot = Math.imul(hash ^ (hash >>> 15), 0x9e3779b1) >>> (32 - bits);
    while (slots[slot] !== 0 && values[slots[slot] - 1] !== values[index]) slot = (slot + 1) & mask;
    if (slots[slot] !== 0) continue;
    slots[slot] = index + 1;
    distinct++;
  }
  return distinct;
}

export function countDistinct({ values, ends, isMixed }: ValueBuckets): number {
  return ends.reduce((distinct, end, bucket) => {
    const bucketValues = values.subarray(ends[bucket - 1] ?? 0, end);
    return distinct + (isMixed[bucket] ? countDistinctInBucket(bucketValues) : Math.sign(bucketValues.length));
  }, 0);
}
