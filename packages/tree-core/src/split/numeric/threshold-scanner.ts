import { ensureCapacity } from '../../runtime/capacity.ts';
import { type SortBuffer, ValueSorter } from '../../runtime/value-sorter.ts';
import { MAX_VALUE_BINS } from '../../table/binning/binning.ts';
import { type Criterion, clearStats, isFeasible, isSizeValid } from '../criterion/criterion.ts';
import type { SplitterParams } from '../criterion/splitter-params.ts';
import type { BinViews } from '../input/bin-matrix.ts';
import type { NumericFeature } from '../input/binned-feature.ts';
import type { NodeRows } from '../input/node-rows.ts';
import { computeC45MinSize } from '../selection/select-split.ts';
import { type BestThreshold, RIGHT } from './best-threshold.ts';
import { CandidateBinRows } from './candidate-bin-rows.ts';
import { type PresortedIndices, readPresortedList } from './presorted-indices.ts';
import { type BinStats, getMissingSides, markCandidateBins, resetLeft, scanEdges } from './scan-bins.ts';
import { SliceScanner } from './slice-scanner.ts';
import { sortNodeRows } from './sort-node-rows.ts';
import { sweepSorted } from './sweep.ts';

/** Finds the best threshold of one numeric feature at a node, from a histogram or from sorted rows. */
export class ThresholdScanner {
  readonly sorter = new ValueSorter();
  private readonly left: Float64Array;
  private readonly sliceScanner: SliceScanner;
  private readonly missing: Float64Array;
  private readonly isCandidateBin = new Uint8Array(MAX_VALUE_BINS + 1);
  private sorted: SortBuffer = { values: new Float64Array(0), positions: new Int32Array(0) };
  readonly candidateRows: CandidateBinRows;
  private readonly criterion: Criterion;
  private readonly params: SplitterParams;
  private readonly node: NodeRows;

  constructor(criterion: Criterion, params: SplitterParams, node: NodeRows, binViews: BinViews) {
    this.criterion = criterion;
    this.params = params;
    this.node = node;
    this.left = new Float64Array(criterion.statCount);
    this.missing = new Float64Array(criterion.statCount);
    this.candidateRows = new CandidateBinRows(node, binViews);
    this.sliceScanner = new SliceScanner(criterion, node, this.candidateRows, this.sorter);
  }

  /** Sets up the criterion for a feature with these missing-row statistics, and returns the sides to try them on. */
  private prepareMissingSides(missing: Float64Array, offset: number): readonly number[] {
    const { criterion, params } = this;
    if (!params.distributesMissing) return getMissingSides(criterion.getWeight(missing, offset) > 0);
    criterion.setNode(this.node.stats, missing, offset);
    if (params.selection === 'c45') criterion.minSize = computeC45MinSize(criterion, params);
    return getMissingSides(false);
  }

  scanEdges(binStats: BinStats, best: BestThreshold): void {
    for (const side of this.prepareMissingSides(binStats.histogram, binStats.offset))
      scanEdges(this.criterion, binStats, side, this.left, best);
  }

  /** Scans only the bins that may hold a threshold with a gain of at least `gainThreshold`. */
  scanInsideBins(
    feature: number,
    binnedFeature: NumericFeature,
    binStats: BinStats,
    gainThreshold: number,
    best: BestThreshold,
  ): void {
    const { criterion, isCandidateBin, left } = this;
    const sides = this.prepareMissingSides(binStats.histogram, binStats.offset);
    let hasCandidateBin = false;
    isCandidateBin.fill(0);
    for (const side of sides)
      hasCandidateBin =
        markCandidateBins(criterion, binStats, side, left, binnedFeature.isMixed, gainThreshold, isCandidateBin) ||
        hasCandidateBin;
    if (!hasCandidateBin) return;
    this.candidateRows.sliceBins(feature, binnedFeature, isCandidateBin);
    this.sliceScanner.scan(binStats, isCandidateBin, sides, gainThreshold, best);
  }

  /** Sorts the node's rows for `scanSorted`, or copies them from its presorted list. */
  sortRows(binnedFeature: NumericFeature, presorted: PresortedIndices | null, list: number): void {
    const { count } = this.node;
    const { values, positions } = this.sorted;
    if (values.length < count)
      this.sorted = { values: ensureCapacity(values, count), positions: ensureCapacity(positions, count) };
    if (presorted && list >= 0) readPresortedList(presorted, list, count, this.sorted);
    else sortNodeRows(this.node, binnedFeature.values, this.sorted, 0, this.sorter);
  }

  scanSorted(best: BestThreshold): void {
    const { criterion, node, sorted, missing, left } = this;
    const { count } = node;
    if (sorted.values[0] === sorted.values[count - 1]) return;
    let first = 0;
    clearStats(missing);
    while (first < count && Number.isNaN(sorted.values[first])) node.addRow(sorted.positions[first++], missing, 0);
    if (first === count) return;
    const sides = this.prepareMissingSides(missing, 0);
    for (let sideIndex = 0; sideIndex < sides.length; sideIndex++) {
      resetLeft(left, missing, 0, sides[sideIndex]);
      sweepSorted(criterion, node, sorted, first, count, sides[sideIndex], left, best);
      if (sides[sideIndex] === RIGHT) this.tryPresenceSplit(best);
    }
  }

  private tryPresenceSplit(best: BestThreshold): void {
    const { criterion, missing } = this;
    if (!isSizeValid(criterion, criterion.getSize(missing, 0))) return;
    best.candidateCount++;
    const gain = criterion.computeGain(missing);
    if (gain < best.gain - criterion.tolerance || !isFeasible(criterion, missing, true)) return;
    best.update(
      gain,
      Infinity,
      Infinity,
      RIGHT,
      criterion.weight - criterion.getWeight(missing, 0),
      criterion.tolerance,
    );
  }
}
