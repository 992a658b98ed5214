import { allocateSharedInt32 } from '../../runtime/allocation.ts';
import type { Rows } from '../table.ts';

/** Row `r` is bit `r & 31` of word `r >>> 5`. Bits past the last row are clear. */
export type Bitset = Int32Array;

export function createEmptyBitset(rowCount: number): Bitset {
  return new Int32Array((rowCount + 31) >>> 5);
}

export function createFullBitset(rowCount: number): Bitset {
  const bits = createEmptyBitset(rowCount).fill(-1);
  if (rowCount & 31) bits[bits.length - 1] = -1 >>> (32 - (rowCount & 31));
  return bits;
}

/** The index of the lowest set bit of a nonzero word. */
export function findLowestBit(word: number): number {
  return 31 - Math.clz32(word & -word);
}

function countWordBits(word: number): number {
  const pairs = (word - ((word >>> 1) & 0x55555555)) | 0;
  const nibbles = (pairs & 0x33333333) + ((pairs >>> 2) & 0x33333333);
  return Math.imul((nibbles + (nibbles >>> 4)) & 0x0f0f0f0f, 0x01010101) >>> 24;
}

export function countIntersection(first: Bitset, second: Bitset): number {
  let count = 0;
  for (let word = 0; word < first.length; word++) count += countWordBits(first[word] & second[word]);
  return count;
}

export function countBits(bits: Bitset): number {
  return countIntersection(bits, bits);
}

/** Modifies and returns `bits`, as `subtractBitsets` and `unionBitsets` do. */
export function intersectBitsets(bits: Bitset, other: Bitset): Bitset {
  for (let word = 0; word < bits.length; word++) bits[word] &= other[word];
  return bits;
}

export function subtractBitsets(bits: Bitset, other: Bitset): Bitset {
  for (let word = 0; word < bits.length; word++) bits[word] &= ~other[word];
  return bits;
}

export function unionBitsets(bits: Bitset, other: Bitset): Bitset {
  for (let word = 0; word < bits.length; word++) bits[word] |= other[word];
  return bits;
}

export function bitsetToRows(bits: Bitset): Rows {
  const rows = allocateSharedInt32(countBits(bits));
  let count = 0;
  for (let word = 0; word < bits.length; word++) {
    for (let remaining = bits[word]; remaining !== 0; remaining &= remaining - 1)
      rows[count++] = (word << 5) + findLowestBit(remaining);
  }
  return rows;
}

export function rowsToBitset(rows: Rows, rowCount: number): Bitset {
  const bits = createEmptyBitset(rowCount);
  for (let index = 0; index < rows.length; index++) bits[rows[index] >>> 5] |= 1 << rows[index];
  return bits;
}
