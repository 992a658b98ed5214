/**
 * An open-addressing multimap from a 32-bit hash to indices. Slot `s` is `[hash, index + 1]` at offset `2 * s`, so that
 * a probe touches one cache line. The load factor is at most one half.
 */
export function createHashSlots(capacity: number): Int32Array {
  return new Int32Array(4 * 2 ** Math.ceil(Math.log2(capacity + 1)));
}

/** The offset of the first slot to probe. The next is `(offset + 2) & (slots.length - 1)`. */
export function getFirstOffset(slots: Int32Array, hash: number): number {
  return (hash << 1) & (slots.length - 1);
}

/** The finalizer of MurmurHash3. */
export function mixHash(hash: number): number {
  const first = Math.imul(hash ^ (hash >>> 16), 0x85ebca6b);
  const second = Math.imul(first ^ (first >>> 13), 0xc2b2ae35);
  return second ^ (second >>> 16);
}
