import { BLOCK_SIZE } from '../../runtime/block-size.ts';
import { ensureCapacity } from '../../runtime/capacity.ts';
import { gatherCodes } from '../../runtime/gather.ts';
import { MISSING_CODE } from '../../table/table.ts';
import type { Criterion } from '../criterion/criterion.ts';
import type { NodeRows } from '../input/node-rows.ts';

/** The labels present at a node, in code order with missing first, and the offset of each in `histogram`. */
export interface LabelStats {
  readonly codes: readonly number[];
  readonly starts: readonly number[];
  readonly histogram: Float64Array;
}

export function readLabelStats(
  criterion: Criterion,
  histogram: Float64Array,
  offset: number,
  labelCount: number,
): LabelStats {
  const codes: number[] = [];
  const starts: number[] = [];
  for (let code = MISSING_CODE, start = offset; code < labelCount; code++, start += criterion.statCount) {
    if (criterion.getWeight(histogram, start) <= 0) continue;
    codes.push(code);
    starts.push(start);
  }
  return { codes, starts, histogram };
}

function listPresentCodes(entryByCode: Int32Array, labelCount: number): number[] {
  const codes: number[] = [];
  for (let code = MISSING_CODE; code < labelCount; code++) if (entryByCode[code + 1] > 0) codes.push(code);
  return codes;
}

/** Accumulates a high-cardinality feature in time that depends only on the node's row count. */
export class LabelAccumulator {
  /** At `code + 1`: the label's entry plus one. All 0 between calls. */
  private entryByCode = new Int32Array(0);
  /** Per position: first the row's code, then its label's entry. */
  private entries = new Int32Array(0);
  private histogram = new Float64Array(0);

  accumulate(node: NodeRows, column: Int32Array, labelCount: number): LabelStats {
    const { rows, start } = node.sample;
    const statCount = node.stats.length;
    this.entryByCode = ensureCapacity(this.entryByCode, labelCount + 1);
    this.entries = ensureCapacity(this.entries, node.count);
    const { entryByCode, entries } = this;
    const presentCodes: number[] = [];
    for (let from = 0; from < node.count; from += BLOCK_SIZE) {
      const to = Math.min(node.count, from + BLOCK_SIZE);
      gatherCodes(column, rows, start, entries, from, to);
      this.assignEntries(from, to, presentCodes);
    }
    this.histogram = ensureCapacity(this.histogram, presentCodes.length * statCount);
    node.accumulateGroups(entries, presentCodes.length, this.histogram);
    const codes =
      presentCodes.length * 32 < labelCount
        ? presentCodes.sort((first, second) => first - second)
        : listPresentCodes(entryByCode, labelCount);
    const starts: number[] = [];
    for (const code of codes) {
      starts.push((entryByCode[code + 1] - 1) * statCount);
      entryByCode[code + 1] = 0;
    }
    return { codes, starts, histogram: this.histogram };
  }

  private assignEntries(from: number, to: number, presentCodes: number[]): void {
    const { entryByCode, entries } = this;
    for (let position = from; position < to; position++) {
      const code = entries[position];
      if (entryByCode[code + 1] === 0) entryByCode[code + 1] = presentCodes.push(code);
      entries[position] = entryByCode[code + 1] - 1;
    }
  }
}
