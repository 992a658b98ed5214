import { BLOCK_SIZE } from '../../runtime/block-size.ts';

/** 4,096 slots for at most 255 values, so that a lookup rarely probes twice. */
const SLOT_BITS = 12;

/** Assigns codes from 1 to the distinct values of a column, in order of first appearance. */
class ValueEncoder {
  /** Indexed by code; code 0 is missing. */
  readonly values = new Float64Array(256).fill(Number.NaN);
  count = 0;
  private readonly slots = new Uint8Array(1 << SLOT_BITS);

  /** Writes the code of each row. Returns false as soon as the codes overflow a byte. */
  encodeRows(column: Float64Array, words: Int32Array, from: number, to: number, codes: Uint8Array): boolean {
    const { values, slots } = this;
    for (let row = from; row < to; row++) {
      const value = column[row];
      // The shifts drop the sign bit on either endianness, so that 0 and -0 hash alike. `value < 0` restores the sign.
      const bits = (words[row << 1] << 1) ^ Math.imul((words[(row << 1) | 1] << 1) | +(value < 0), 0x85ebca6b);
      const slot = Math.imul(bits ^ (bits >>> 15), 0x9e3779b1) >>> (32 - SLOT_BITS);
      let code = slots[slot];
      if (values[code] !== value) code = Number.isNaN(value) ? 0 : this.findOrAdd(value, slot);
      if (code < 0) return false;
      codes[row] = code;
    }
    return true;
  }

  private findOrAdd(value: number, slot: number): number {
    const { values, slots } = this;
    for (; slots[slot] !== 0; slot = (slot + 1) % slots.length) if (values[slots[slot]] === value) return slots[slot];
    if (this.count + 1 === values.length) return -1;
    values[++this.count] = value;
    slots[slot] = this.count;
    return this.count;
  }
}

function remapCodes(codes: Uint8Array, ranks: Uint8Array, from: number, to: number): void {
  for (let row = from; row < to; row++) codes[row] = ranks[codes[row]];
}

/**
 * For a column of at most 255 distinct values, writes each row's rank (from 1; 0 for missing) and returns the values by
 * rank. Otherwise returns null and leaves `ranks` undefined.
 */
export function rankDistinctValues(column: Float64Array, ranks: Uint8Array): Float64Array | null {
  const encoder = new ValueEncoder();
  const words = new Int32Array(column.buffer, column.byteOffset, 2 * column.length);
  for (let from = 0; from < column.length; from += BLOCK_SIZE) {
    if (!encoder.encodeRows(column, words, from, Math.min(column.length, from + BLOCK_SIZE), ranks)) return null;
  }
  const byRank = encoder.values.slice(0, encoder.count + 1);
  byRank.subarray(1).sort();
  const rankByCode = Uint8Array.from(encoder.values.subarray(0, byRank.length), (value) =>
    Math.max(0, byRank.indexOf(value)),
  );
  for (let from = 0; from < column.length; from += BLOCK_SIZE)
    remapCodes(ranks, rankByCode, from, Math.min(column.length, from + BLOCK_SIZE));
  return byRank;
}
