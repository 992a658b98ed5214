import { MISSING_CODE } from '../table.ts';
import { createHashSlots, getFirstOffset, mixHash } from './hash-index.ts';

/** Codes that are equal if and only if the keys are. `MISSING_CODE` matches nothing. */
export interface KeyCodes {
  readonly left: Int32Array;
  readonly right: Int32Array;
  /** All codes are less than this. */
  readonly codeCount: number;
}

const scratchValue = new Float64Array(1);
const scratchWords = new Int32Array(scratchValue.buffer);

function hashValue(value: number): number {
  // Adding zero converts -0 to 0.
  scratchValue[0] = value + 0;
  return mixHash(scratchWords[0] ^ mixHash(scratchWords[1]));
}

/** For each of `values`, the first index of `keys` that has it. If `values` is `keys`, it also fills `slots`. */
function encodeValues(slots: Int32Array, keys: Float64Array, values: Float64Array): Int32Array {
  const codes = new Int32Array(values.length).fill(MISSING_CODE);
  const mask = slots.length - 1;
  for (let index = 0; index < values.length; index++) {
    const value = values[index];
    if (Number.isNaN(value)) continue;
    const hash = hashValue(value);
    let offset = getFirstOffset(slots, hash);
    while (slots[offset + 1] !== 0 && (slots[offset] !== hash || keys[slots[offset + 1] - 1] !== value))
      offset = (offset + 2) & mask;
    if (values === keys && slots[offset + 1] === 0) {
      slots[offset] = hash;
      slots[offset + 1] = index + 1;
    }
    codes[index] = slots[offset + 1] - 1;
  }
  return codes;
}

/** The range of `values` if all are integers or NaN; otherwise null. */
function findIntegerRange(values: Float64Array): { min: number; max: number } | null {
  let min = Infinity;
  let max = -Infinity;
  for (let index = 0; index < values.length; index++) {
    const value = values[index];
    if (value < min) min = value;
    if (value > max) max = value;
    if (Math.floor(value) < value) return null;
  }
  return min <= max ? { min, max } : null;
}

function encodeOffsets(values: Float64Array, min: number, max: number): Int32Array {
  const codes = new Int32Array(values.length);
  for (let index = 0; index < values.length; index++) {
    const value = values[index];
    codes[index] = value >= min && value <= max && Math.floor(value) === value ? value - min : MISSING_CODE;
  }
  return codes;
}

/** Serial numbers with at most this many integers per row are their own codes, and need no hash table. */
const MAX_RANGE_PER_ROW = 4;

/** Encodes numbers by value. NaN is missing. */
export function matchValues(left: Float64Array, right: Float64Array): KeyCodes {
  const range = findIntegerRange(right);
  if (range && range.max - range.min < MAX_RANGE_PER_ROW * right.length) {
    const { min, max } = range;
    return { left: encodeOffsets(left, min, max), right: encodeOffsets(right, min, max), codeCount: max - min + 1 };
  }
  const slots = createHashSlots(right.length);
  const rightCodes = encodeValues(slots, right, right);
  return { left: encodeValues(slots, right, left), right: rightCodes, codeCount: right.length };
}
