import type { Bitset } from './bitset.ts';

// Each kernel clears the bits of rows that fail a test. It is branchless on the data, because a mispredicted branch
// costs more than several comparisons. Zero words are skipped.

/** Keeps `lowerExclusive < value <= upperInclusive`; a missing value fails. */
export function scanRange(bits: Bitset, values: Float64Array, lowerExclusive: number, upperInclusive: number): void {
  if (upperInclusive !== Infinity) scanAtMost(bits, values, upperInclusive, 1);
  if (lowerExclusive !== -Infinity || upperInclusive === Infinity)
    scanAtMost(bits, values, -getNextDouble(lowerExclusive), -1);
}

function scanAtMost(bits: Bitset, values: Float64Array, limit: number, sign: number): void {
  const fullWordCount = values.length >>> 5;
  for (let word = 0; word < fullWordCount; word++) {
    if (bits[word] === 0) continue;
    let passed = 0;
    for (let bit = 0, row = word << 5; bit < 32; bit += 8, row += 8) {
      const byte =
        +(values[row] * sign <= limit) |
        (+(values[row + 1] * sign <= limit) << 1) |
        (+(values[row + 2] * sign <= limit) << 2) |
        (+(values[row + 3] * sign <= limit) << 3) |
        (+(values[row + 4] * sign <= limit) << 4) |
        (+(values[row + 5] * sign <= limit) << 5) |
        (+(values[row + 6] * sign <= limit) << 6) |
        (+(values[row + 7] * sign <= limit) << 7);
      passed |= byte << bit;
    }
    bits[word] &= passed;
  }
  for (let row = fullWordCount << 5; row < values.length; row++) {
    if (!(values[row] * sign <= limit)) bits[fullWordCount] &= ~(1 << row);
  }
}

/** Keeps the rows where `isAccepted[code + 1]` is 1; index 0 is for missing values. */
export function scanCodes(bits: Bitset, codes: Int32Array, isAccepted: Uint8Array): void {
  const fullWordCount = codes.length >>> 5;
  for (let word = 0; word < fullWordCount; word++) {
    if (bits[word] === 0) continue;
    let passed = 0;
    for (let bit = 0, row = word << 5; bit < 32; bit += 4, row += 4) {
      const nibble =
        isAccepted[codes[row] + 1] |
        (isAccepted[codes[row + 1] + 1] << 1) |
        (isAccepted[codes[row + 2] + 1] << 2) |
        (isAccepted[codes[row + 3] + 1] << 3);
      passed |= nibble << bit;
    }
    bits[word] &= passed;
  }
  for (let row = fullWordCount << 5; row < codes.length; row++) {
    if (isAccepted[codes[row] + 1] === 0) bits[fullWordCount] &= ~(1 << row);
  }
}

const float = new Float64Array(1);
const floatBits = new BigInt64Array(float.buffer);

/** The smallest double above `value`, which converts a strict comparison to an inclusive one exactly. */
export function getNextDouble(value: number): number {
  if (value === 0) return Number.MIN_VALUE;
  if (value === Infinity) return value;
  float[0] = value;
  floatBits[0] += value > 0 ? 1n : -1n;
  return float[0];
}
