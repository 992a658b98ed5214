import { gatherValues } from '../../runtime/gather.ts';
import type { SortBuffer, ValueSorter } from '../../runtime/value-sorter.ts';
import type { NodeRows } from '../input/node-rows.ts';

/** Initializes `positions`, moves missing values to the front, and returns their end index. */
function moveMissingToFront({ values, positions }: SortBuffer, from: number, to: number): number {
  let missingEnd = from;
  for (let index = from; index < to; index++) {
    positions[index] = (index - from) | 0;
    if (!Number.isNaN(values[index])) continue;
    values[index] = values[missingEnd];
    positions[index] = positions[missingEnd];
    values[missingEnd] = Number.NaN;
    positions[missingEnd++] = index - from;
  }
  return missingEnd;
}

/** Writes a node's rows to `sorted` starting at `from`: missing values first, then ascending. */
export function sortNodeRows(
  node: NodeRows,
  column: Float64Array,
  sorted: SortBuffer,
  from: number,
  sorter: ValueSorter,
): void {
  const to = from + node.count;
  gatherValues(column, node.sample.rows, node.sample.start - from, sorted.values, from, to);
  sorter.sort(sorted, moveMissingToFront(sorted, from, to), to);
}
