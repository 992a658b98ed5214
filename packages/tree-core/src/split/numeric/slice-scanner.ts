import type { ValueSorter } from '../../runtime/value-sorter.ts';
import { addStats, type Criterion, isSplitValid } from '../criterion/criterion.ts';
import type { NodeRows } from '../input/node-rows.ts';
import type { BestThreshold } from './best-threshold.ts';
import type { CandidateBinRows } from './candidate-bin-rows.ts';
import { type BinStats, resetLeft } from './scan-bins.ts';
import { sweepSorted } from './sweep.ts';

/** Finds the best threshold inside the candidate bins of one feature, after `CandidateBinRows` has sliced them. */
export class SliceScanner {
  private readonly left: Float64Array;
  private readonly runLeft: Float64Array;
  private isKept = new Uint8Array(0);
  private readonly criterion: Criterion;
  private readonly node: NodeRows;
  private readonly candidateRows: CandidateBinRows;
  private readonly sorter: ValueSorter;

  constructor(criterion: Criterion, node: NodeRows, candidateRows: CandidateBinRows, sorter: ValueSorter) {
    this.criterion = criterion;
    this.node = node;
    this.candidateRows = candidateRows;
    this.sorter = sorter;
    this.left = new Float64Array(criterion.statCount);
    this.runLeft = new Float64Array(criterion.statCount);
  }

  /** Sorts and sweeps only the slices that may hold a threshold with a gain of at least `gainThreshold`. */
  scan(
    bins: BinStats,
    isCandidateBin: Uint8Array,
    sides: readonly number[],
    gainThreshold: number,
    best: BestThreshold,
  ): void {
    const { criterion, candidateRows, left, runLeft } = this;
    const { statCount, tolerance, bound } = criterion;
    const { stats, sliceCount } = candidateRows;
    if (this.isKept.length < sliceCount) this.isKept = new Uint8Array(2 * sliceCount);
    const isKept = this.isKept.fill(0, 0, sliceCount);
    const minRequiredGain = Float64Array.of(gainThreshold);
    for (const side of sides) {
      this.forEachSlice(bins, isCandidateBin, side, () => {
        if (bound?.canReachGain(left, minRequiredGain[0]) === false) return;
        if (isSplitValid(criterion, left))
          minRequiredGain[0] = Math.max(minRequiredGain[0], criterion.computeGain(left) - 2 * tolerance);
      });
    }
    let isAnyKept = false;
    for (const side of sides) {
      this.forEachSlice(bins, isCandidateBin, side, (slice) => {
        if (bound?.canBinExceedGain(left, stats, slice * statCount, minRequiredGain[0]) === false) return;
        isKept[slice] = 1;
        isAnyKept = true;
      });
    }
    if (!isAnyKept) return;
    candidateRows.sortSlices(isKept, this.sorter);
    const { sorted, sliceEnds } = candidateRows;
    for (const side of sides) {
      // A qualifying threshold between two slices keeps both, so each run of kept slices is swept as one range.
      let from = 0;
      let to = 0;
      let runBin = 0;
      const endRun = (): void => {
        if (to > from) sweepSorted(criterion, this.node, sorted, from, to, side, runLeft, best);
        from = to;
      };
      this.forEachSlice(bins, isCandidateBin, side, (slice, bin) => {
        if (!isKept[slice] || bin !== runBin) endRun();
        if (!isKept[slice]) return;
        if (to === from) runLeft.set(left);
        to = sliceEnds[slice];
        runBin = bin;
      });
      endRun();
    }
  }

  /** Visits each non-empty slice in order, with `left` set to the statistics before it. */
  private forEachSlice(
    { histogram, offset, edges }: BinStats,
    isCandidateBin: Uint8Array,
    side: number,
    visit: (slice: number, bin: number) => void,
  ): void {
    const { criterion, left } = this;
    const { statCount } = criterion;
    const { stats, slicesPerBin, sliceCount } = this.candidateRows;
    resetLeft(left, histogram, offset, side);
    for (let bin = 1, slice = 0; bin < edges.length && slice < sliceCount; bin++) {
      if (!isCandidateBin[bin]) addStats(left, histogram, offset + bin * statCount);
      for (const end = slice + isCandidateBin[bin] * slicesPerBin; slice < end; slice++) {
        if (criterion.getWeight(stats, slice * statCount) <= 0) continue;
        visit(slice, bin);
        addStats(left, stats, slice * statCount);
      }
    }
  }
}
