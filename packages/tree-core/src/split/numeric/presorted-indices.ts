import type { SortBuffer, ValueSorter } from '../../runtime/value-sorter.ts';
import type { NodeRows } from '../input/node-rows.ts';
import { POSITION_MASK, RANK_SHIFT } from './presorted-entry.ts';
import { sortNodeRows } from './sort-node-rows.ts';

/**
 * A node's rows in the order of each of several numeric features. A subtree is sorted once, and its lists are
 * partitioned as it grows.
 */
export interface PresortedIndices {
  readonly listCount: number;
  /** List `i` starts at `i * stride + offset`. The children's lists are written at `i * stride + scratchOffset`. */
  readonly entries: Int32Array;
  readonly stride: number;
  readonly offset: number;
  readonly scratchOffset: number;
  /** The values of list `i` by rank, starting at `i * valueStride`. */
  readonly values: Float64Array;
  readonly valueStride: number;
}

export function allocatePresorted(listCount: number, capacity: number): PresortedIndices {
  const length = listCount * capacity;
  return {
    listCount,
    entries: new Int32Array(2 * length),
    stride: capacity,
    offset: 0,
    scratchOffset: length,
    values: new Float64Array(length),
    valueStride: capacity,
  };
}

/** Sorts a node by one feature into a list from `allocatePresorted`. */
export function writePresortedList(
  { entries, values, stride }: PresortedIndices,
  list: number,
  node: NodeRows,
  column: Float64Array,
  sorter: ValueSorter,
): void {
  const from = list * stride;
  sortNodeRows(node, column, { values, positions: entries }, from, sorter);
  let previous = values[from];
  for (let index = 1, rank = 0; index < node.count; index++) {
    const value = values[(from + index) | 0];
    if (value !== previous && !Number.isNaN(value)) rank = index;
    entries[(from + index) | 0] |= rank << RANK_SHIFT;
    previous = value;
  }
}

/** Copies the first `count` rows of a list to the sort buffer, in the format of `sortNodeRows`. */
export function readPresortedList(
  presorted: PresortedIndices,
  list: number,
  count: number,
  { values, positions }: SortBuffer,
): void {
  const { entries, values: byRank } = presorted;
  const from = list * presorted.stride + presorted.offset;
  const firstValue = list * presorted.valueStride;
  for (let index = 0; index < count; index++) {
    const entry = entries[(from + index) | 0];
    values[index] = byRank[(firstValue + (entry >>> RANK_SHIFT)) | 0];
    positions[index] = entry & POSITION_MASK;
  }
}

export function countMissingInList(presorted: PresortedIndices, list: number, count: number): number {
  if (!Number.isNaN(presorted.values[list * presorted.valueStride])) return 0;
  const from = list * presorted.stride + presorted.offset;
  let missingCount = 0;
  while (missingCount < count && presorted.entries[from + missingCount] >>> RANK_SHIFT === 0) missingCount++;
  return missingCount;
}
