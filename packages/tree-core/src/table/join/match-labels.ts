import { MISSING_CODE } from '../table.ts';
import { normalizeSpelling } from '../text/normalize.ts';
import { createHashSlots, getFirstOffset, mixHash } from './hash-index.ts';

const SPACE = 32;
const PERIOD = 46;
const ZERO = 48;

/** The form in which `AB 12`, `ab  12.`, and `007`, `7` and `7.0`, are equal. */
function normalizeKey(label: string): string {
  return normalizeSpelling(label).replace(/^0+(?=\d+$)/, '');
}

/** Equal for labels with the same `normalizeKey`, which it calls only for non-ASCII text and for a possible `.0`. */
function hashKey(label: string, isNormalized: boolean): number {
  let hash = 0;
  for (let index = 0; index < label.length; index++) {
    const codeUnit = label.charCodeAt(index);
    // Setting bit 5 folds case. `0` contributes no bit, so leading zeros leave the hash at 0.
    if (codeUnit > SPACE && codeUnit < 128 && codeUnit !== PERIOD)
      hash = Math.imul(hash ^ (codeUnit | 32) ^ ZERO, 0x01000193);
    else if (!isNormalized && (codeUnit > 127 || (codeUnit === PERIOD && label.charCodeAt(index + 1) === ZERO)))
      return hashKey(normalizeKey(label), true);
    else if (codeUnit > 127) hash = Math.imul(hash ^ codeUnit, 0x01000193);
  }
  return mixHash(hash);
}

const BATCH_SIZE = 128;

function hashKeys(labels: readonly string[]): Int32Array {
  const hashes = new Int32Array(labels.length);
  for (let from = 0; from < labels.length; from += BATCH_SIZE) {
    const to = Math.min(labels.length, from + BATCH_SIZE);
    // The strings are scattered in memory. This short loop overlaps their cache misses, which hashing would not.
    for (let code = from; code < to; code++) hashes[code] = labels[code].charCodeAt(0);
    for (let code = from; code < to; code++) hashes[code] = hashKey(labels[code], false);
  }
  return hashes;
}

/** Inserts every label. Returns false at the first two with the same `normalizeKey`, which would otherwise pile up. */
function indexLabels(slots: Int32Array, labels: readonly string[]): boolean {
  const hashes = hashKeys(labels);
  const mask = slots.length - 1;
  for (let code = 0; code < labels.length; code++) {
    const hash = hashes[code];
    let offset = getFirstOffset(slots, hash);
    for (; slots[offset + 1] !== 0; offset = (offset + 2) & mask) {
      if (slots[offset] === hash && normalizeKey(labels[slots[offset + 1] - 1]) === normalizeKey(labels[code]))
        return false;
    }
    slots[offset] = hash;
    slots[offset + 1] = code + 1;
  }
  return true;
}

/** The first code with `hash` for which `accepts` is true; otherwise `MISSING_CODE`. */
function findCode(slots: Int32Array, hash: number, accepts?: (code: number) => boolean): number {
  const mask = slots.length - 1;
  let offset = getFirstOffset(slots, hash);
  while (slots[offset + 1] !== 0 && (slots[offset] !== hash || (accepts && !accepts(slots[offset + 1] - 1))))
    offset = (offset + 2) & mask;
  return slots[offset + 1] - 1;
}

export interface LabelMatches {
  /** For each left label, the index of the right label; `MISSING_CODE` if there is none. */
  readonly codes: Int32Array;
  /** The indices of the left labels that matched another spelling. */
  readonly inexactCodes: readonly number[];
}

function matchExactLabels(left: readonly string[], right: readonly string[]): LabelMatches {
  const codeByLabel = new Map<string, number>();
  for (let code = 0; code < right.length; code++) codeByLabel.set(right[code], code);
  return {
    codes: new Int32Array(left.length).map((_, code) => codeByLabel.get(left[code]) ?? MISSING_CODE),
    inexactCodes: [],
  };
}

/**
 * Matches labels regardless of case, spacing, leading zeros and `.0`. Two right labels that differ only in those prove
 * that they are significant, and then only identical labels match, as with `isExact`.
 */
export function matchLabels(left: readonly string[], right: readonly string[], isExact: boolean): LabelMatches {
  const slots = createHashSlots(right.length);
  if (isExact || !indexLabels(slots, right)) return matchExactLabels(left, right);

  // Separate passes let the processor overlap the cache misses of consecutive labels.
  const hashes = hashKeys(left);
  const codes = new Int32Array(left.length);
  for (let code = 0; code < left.length; code++) codes[code] = findCode(slots, hashes[code]);
  const inexactCodes: number[] = [];
  for (let code = 0; code < left.length; code++) {
    if (codes[code] === MISSING_CODE || right[codes[code]] === left[code]) continue;
    const key = normalizeKey(left[code]);
    codes[code] = findCode(slots, hashes[code], (candidate) => normalizeKey(right[candidate]) === key);
    if (codes[code] !== MISSING_CODE && right[codes[code]] !== left[code]) inexactCodes.push(code);
  }
  return { codes, inexactCodes };
}
