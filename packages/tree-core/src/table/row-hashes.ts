import { ValueSorter } from '../runtime/value-sorter.ts';
import { createRowRange } from './rows.ts';
import type { Rows } from './table.ts';

/** The cells of a column, a feature or a weight, indexed by row. */
export type HashSource = { readonly codes: Int32Array } | { readonly values: Float64Array };

export function mixHash(hash: number, word: number): number {
  const mixed = Math.imul(hash ^ word, 0x9e3779b1);
  return mixed ^ (mixed >>> 15);
}

function mixCodes(hashes: Int32Array, rows: Rows, codes: Int32Array): void {
  for (let position = 0; position < rows.length; position++)
    hashes[position] = mixHash(hashes[position], codes[rows[position]]);
}

function mixValues(hashes: Int32Array, rows: Rows, values: Float64Array): void {
  const words = new Int32Array(values.buffer, values.byteOffset, 2 * values.length);
  for (let position = 0; position < rows.length; position++) {
    const row = rows[position];
    // NaN has many bit patterns.
    hashes[position] = Number.isNaN(values[row])
      ? mixHash(hashes[position], -1)
      : mixHash(mixHash(hashes[position], words[2 * row]), words[2 * row + 1]);
  }
}

/** A hash of the seed and each row's cells, by position in `rows`. It does not depend on the order of the rows. */
export function computeRowHashes(sources: readonly HashSource[], rows: Rows, seed: number): Int32Array {
  const hashes = new Int32Array(rows.length).fill(mixHash(1, seed));
  for (const source of sources) {
    if ('codes' in source) mixCodes(hashes, rows, source.codes);
    else mixValues(hashes, rows, source.values);
  }
  return hashes;
}

/** The keys in ascending order, with the position of each. */
export function sortKeys(keys: ArrayLike<number>): { values: Float64Array; positions: Int32Array } {
  const sorted = { values: new Float64Array(keys), positions: createRowRange(keys.length) };
  new ValueSorter().sort(sorted, 0, keys.length);
  return sorted;
}

/**
 * Gives each copy of a row another hash. Equal hashes would spread the copies evenly over the folds, so on
 * low-cardinality data every fold would repeat the noise of the others.
 */
export function separateCopies(hashes: Int32Array): Float64Array {
  const { values, positions } = sortKeys(hashes);
  const separated = new Float64Array(hashes);
  for (let index = 1, copy = 0; index < hashes.length; index++) {
    copy = values[index] === values[index - 1] ? copy + 1 : 0;
    if (copy > 0) separated[positions[index]] = mixHash(mixHash(values[index], copy), copy);
  }
  return separated;
}
