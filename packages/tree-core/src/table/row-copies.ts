import { allocateSharedInt32 } from '../runtime/allocation.ts';
import { computeRowHashes, type HashSource, sortKeys } from './row-hashes.ts';
import type { Rows } from './table.ts';

/** Fewer copies than this fraction of the rows hardly bias a validation. */
const MIN_COPY_FRACTION = 0.05;
const MIN_DISTINCT_ROWS = 20;
const MAX_SAMPLED_ROWS = 10_000;
/** Copies are not explained by chance if they outnumber the rows that differ in one cell by this factor. */
const MIN_COPY_EXCESS = 4;

export interface RowCopies {
  /** Indexed by row; equal for the copies of a row. */
  readonly groups: Int32Array;
  /** The rows that repeat an earlier one. */
  readonly copyCount: number;
}

/** How many of the distinct `rows` equal another in all cells but one. */
function countNearCopies(sources: readonly HashSource[], rows: Rows): number {
  const cellHashes = sources.map((source, index) => computeRowHashes([source], rows, index));
  const sums = new Float64Array(rows.length);
  for (const hashes of cellHashes)
    for (let position = 0; position < rows.length; position++) sums[position] += hashes[position];
  return cellHashes.reduce(
    (count, hashes) => count + rows.length - new Set(sums.map((sum, position) => sum - hashes[position])).size,
    0,
  );
}

/**
 * Groups the identical rows, unless chance explains them. Rows that coincide because their columns have few values also
 * nearly coincide with many others; rows that were duplicated do not.
 */
export function findRowCopies(sources: readonly HashSource[], rows: Rows, rowCount: number): RowCopies | null {
  const { values, positions } = sortKeys(computeRowHashes(sources, rows, 0));
  const firstPositions = positions.filter((_, index) => index === 0 || values[index] !== values[index - 1]);
  const copyCount = rows.length - firstPositions.length;
  if (firstPositions.length < MIN_DISTINCT_ROWS || copyCount < MIN_COPY_FRACTION * rows.length) return null;
  const sample = firstPositions.subarray(0, MAX_SAMPLED_ROWS).map((position) => rows[position]);
  // A pair is sampled with the square of the sampling fraction.
  const nearCopyCount = countNearCopies(sources, sample) * (firstPositions.length / sample.length) ** 2;
  const groups = allocateSharedInt32(rowCount);
  let [group, repeatedGroupCount] = [-1, 0];
  for (let index = 0; index < positions.length; index++) {
    if (index === 0 || values[index] !== values[index - 1]) group++;
    else if (index === 1 || values[index] !== values[index - 2]) repeatedGroupCount++;
    groups[rows[positions[index]]] = group;
  }
  return repeatedGroupCount > MIN_COPY_EXCESS * nearCopyCount ? { groups, copyCount } : null;
}
