import { FRACTIONAL_BRANCH } from '../../model/tree.ts';
import { ensureCapacity } from '../../runtime/capacity.ts';
import { computeSum } from '../../statistics/impurity.ts';
import { POSITION_MASK } from './presorted-entry.ts';
import type { PresortedIndices } from './presorted-indices.ts';

function createView(
  parent: PresortedIndices,
  entries: Int32Array,
  stride: number,
  offset: number,
  scratchOffset: number,
): PresortedIndices {
  const { listCount, values, valueStride } = parent;
  return { listCount, entries, stride, offset, scratchOffset, values, valueStride };
}

/** Stably partitions a node's presorted lists among its children. */
export class PresortedPartitioner {
  /** Per position in the parent: the change in the row's position. For a binary split, `change * 2 + branch`. */
  private shifts = new Int32Array(0);
  private cursors = new Int32Array(0);

  /** `branches` and `sizes` are the result of a `Partitioner` on the parent's `count` rows. */
  partition(
    presorted: PresortedIndices,
    branches: Int32Array,
    count: number,
    sizes: readonly number[],
  ): PresortedIndices[] {
    this.shifts = ensureCapacity(this.shifts, count);
    if (sizes.length > 2 || sizes[0] + sizes[1] > count)
      return this.partitionMultiway(presorted, branches, count, sizes);
    const { entries, stride, offset, scratchOffset } = presorted;
    const { shifts } = this;
    for (let position = 0, rightCount = 0; position < count; position++) {
      const branch = branches[position];
      shifts[position] = ((Math.imul(branch, 2 * rightCount - position) - rightCount) << 1) | branch;
      rightCount += branch;
    }
    for (let first = 0; first < presorted.listCount * stride; first += stride)
      partitionBinary(entries, shifts, first + offset, count, first + scratchOffset, first + scratchOffset + sizes[0]);
    return [
      createView(presorted, entries, stride, scratchOffset, offset),
      createView(presorted, entries, stride, scratchOffset + sizes[0], offset + sizes[0]),
    ];
  }

  /** A distributed row follows the whole rows of each child that receives it. Its copies need a new buffer. */
  private partitionMultiway(
    presorted: PresortedIndices,
    branches: Int32Array,
    count: number,
    sizes: readonly number[],
  ): PresortedIndices[] {
    const { shifts } = this;
    const { listCount } = presorted;
    const wholeCounts = sizes.map(() => 0);
    let distributedCount = 0;
    for (let position = 0; position < count; position++) {
      const branch = branches[position];
      shifts[position] = (branch === FRACTIONAL_BRANCH ? distributedCount++ : wholeCounts[branch]++) - position;
    }
    const receivingBranches =
      distributedCount > 0 ? [...sizes.keys()].filter((branch) => sizes[branch] > wholeCounts[branch]) : [];
    const total = computeSum(sizes);
    const buffer =
      total > count
        ? createView(presorted, new Int32Array(2 * listCount * total), total, listCount * total, 0)
        : presorted;
    let usedCount = 0;
    const children = sizes.map((size) => {
      usedCount += size;
      return createView(
        presorted,
        buffer.entries,
        buffer.stride,
        buffer.scratchOffset + usedCount - size,
        buffer.offset + usedCount - size,
      );
    });
    this.cursors = ensureCapacity(this.cursors, sizes.length);
    const { cursors } = this;
    const source = presorted.entries;
    const target = buffer.entries;
    for (let list = 0; list < listCount; list++) {
      for (let branch = 0; branch < sizes.length; branch++)
        cursors[branch] = list * buffer.stride + children[branch].offset;
      const from = list * presorted.stride + presorted.offset;
      for (let index = from; index < from + count; index++) {
        const position = source[index] & POSITION_MASK;
        const entry = (source[index] + shifts[position]) | 0;
        const branch = branches[position];
        if (branch !== FRACTIONAL_BRANCH) target[cursors[branch]++] = entry;
        else
          for (const receivingBranch of receivingBranches)
            target[cursors[receivingBranch]++] = entry + wholeCounts[receivingBranch];
      }
    }
    return children;
  }
}

/** Branchless, because a conditional jump here would be mispredicted half the time. */
function partitionBinary(
  entries: Int32Array,
  shifts: Int32Array,
  from: number,
  count: number,
  left: number,
  right: number,
): void {
  const to = (from + count) | 0;
  for (let index = from; index < to; index = (index + 2) | 0) {
    const first = entries[index];
    const second = entries[Math.min((index + 1) | 0, (to - 1) | 0)];
    const firstShift = shifts[first & POSITION_MASK];
    const secondShift = shifts[second & POSITION_MASK];
    entries[left ^ ((left ^ right) & -(firstShift & 1))] = (first + (firstShift >> 1)) | 0;
    if (index + 1 === to) return;
    left = (left + (~firstShift & 1)) | 0;
    right = (right + (firstShift & 1)) | 0;
    entries[left ^ ((left ^ right) & -(secondShift & 1))] = (second + (secondShift >> 1)) | 0;
    left = (left + (~secondShift & 1)) | 0;
    right = (right + (secondShift & 1)) | 0;
  }
}
