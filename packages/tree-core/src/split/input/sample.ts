import { allocateSharedFloat64, allocateSharedInt32 } from '../../runtime/allocation.ts';
import type { Rows } from '../../table/table.ts';

/** The rows of a node: the range `start .. end` of `rows`, with parallel `weights`. Null weights are all 1. */
export interface Sample {
  readonly rows: Int32Array;
  readonly weights: Float64Array | null;
  readonly start: number;
  readonly end: number;
}

/**
 * Copies `rows`, so that the sample can be reordered. `weightByRow` is indexed by row; rows of weight 0 are dropped.
 */
export function createSample(rows: Rows, weightByRow: ArrayLike<number> | null): Sample {
  const sampleRows = allocateSharedInt32(rows.length);
  if (!weightByRow) {
    sampleRows.set(rows);
    return { rows: sampleRows, weights: null, start: 0, end: rows.length };
  }
  const weights = allocateSharedFloat64(rows.length);
  let end = 0;
  for (let index = 0; index < rows.length; index++) {
    sampleRows[end] = rows[index];
    weights[end] = weightByRow[rows[index]];
    end += +(weights[end] > 0);
  }
  return { rows: sampleRows, weights, start: 0, end };
}

export function getSampleSize(sample: Sample): number {
  return sample.end - sample.start;
}
