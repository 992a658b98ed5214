import { BLOCK_SIZE } from '../../runtime/block-size.ts';
import { ensureCapacity } from '../../runtime/capacity.ts';
import type { BinView } from '../input/bin-matrix.ts';
import { getSampleSize, type Sample } from '../input/sample.ts';

/** Finds the rows of a node that lie in selected bins of one feature. */
export class RowFinder {
  /** Set by `find`: their positions within the node, ascending. */
  positions = new Int32Array(0);

  /** `isSelected` is indexed by bin. Returns the number of rows found. */
  find(sample: Sample, view: BinView, isSelected: Uint8Array): number {
    const count = getSampleSize(sample);
    let foundCount = 0;
    for (let from = 0; from < count; from += BLOCK_SIZE) {
      const to = Math.min(count, from + BLOCK_SIZE);
      this.positions = ensureCapacity(this.positions, foundCount + to - from);
      foundCount = findInBlock(sample, view, isSelected, from, to, this.positions, foundCount);
    }
    return foundCount;
  }
}

/** Branchless: every position is written, and the cursor advances only for a selected bin. */
function findInBlock(
  { rows, start }: Sample,
  { bins, stride }: BinView,
  isSelected: Uint8Array,
  from: number,
  to: number,
  positions: Int32Array,
  foundCount: number,
): number {
  const unrolledStart = from + ((to - from) & 3);
  for (let position = from; position < unrolledStart; position++) {
    positions[foundCount] = position;
    foundCount += isSelected[bins[rows[start + position] * stride]];
  }
  for (let position = unrolledStart; position < to; position = (position + 4) | 0) {
    const index = (start + position) | 0;
    const first = isSelected[bins[Math.imul(rows[index], stride)]];
    const second = isSelected[bins[Math.imul(rows[(index + 1) | 0], stride)]];
    const third = isSelected[bins[Math.imul(rows[(index + 2) | 0], stride)]];
    const fourth = isSelected[bins[Math.imul(rows[(index + 3) | 0], stride)]];
    positions[foundCount] = position;
    foundCount = (foundCount + first) | 0;
    positions[foundCount] = (position + 1) | 0;
    foundCount = (foundCount + second) | 0;
    positions[foundCount] = (position + 2) | 0;
    foundCount = (foundCount + third) | 0;
    positions[foundCount] = (position + 3) | 0;
    foundCount = (foundCount + fourth) | 0;
  }
  return foundCount;
}
