import type { Split } from '../../model/tree.ts';
import { BLOCK_SIZE } from '../../runtime/block-size.ts';
import { ensureCapacity } from '../../runtime/capacity.ts';
import { type BinMatrix, type BinView, BinViews } from '../../split/input/bin-matrix.ts';
import {
  type BinnedFeature,
  type CategoricalFeature,
  findInterval,
  type NumericFeature,
} from '../../split/input/binned-feature.ts';
import { getSampleSize, type Sample } from '../../split/input/sample.ts';
import { findBin, MAX_VALUE_BINS, MISSING_BIN } from '../../table/binning/binning.ts';

/** From this row count, reading bins (an eighth the size of values) pays for building a lookup table. */
const MIN_ROWS_FOR_BIN_LOOKUP = 128;
/** In `branchByBin`, marks the bin that contains the threshold. */
const STRADDLING_BIN = -2;

/** Computes the branch of each row of a node at a split. */
export class Router {
  /** Set by `route`: the branch of each row, by position. */
  readonly branches: Int32Array;
  private readonly binViews: BinViews;
  private readonly branchByBin = new Int32Array(MAX_VALUE_BINS + 1);
  /** At `code + 1`: the branch plus two, or 0 for a label in no group. All 0 between calls. */
  private branchByLabel = new Int32Array(0);
  private readonly attributes: readonly BinnedFeature[];

  constructor(binnedFeatures: readonly BinnedFeature[], capacity: number, matrix?: BinMatrix) {
    this.attributes = binnedFeatures;
    this.binViews = new BinViews(binnedFeatures, matrix);
    this.branches = new Int32Array(capacity);
  }

  /** Returns whether any row takes `FRACTIONAL_BRANCH`. */
  route(sample: Sample, split: Split): boolean {
    const binnedFeature = this.attributes[split.feature];
    const isLarge = getSampleSize(sample) >= MIN_ROWS_FOR_BIN_LOOKUP;
    if (binnedFeature.kind === 'number') {
      if (isLarge && split.kind === 'cuts' && split.cuts.length === 1)
        return this.routeByThreshold(sample, binnedFeature, split);
      return routeByValue(sample, binnedFeature.values, split, this.branches);
    }
    if (binnedFeature.intervals) {
      const { thresholds, values } = binnedFeature.intervals;
      // A manual split can have other thresholds than the feature.
      if (!isLarge || split.kind !== 'cuts' || !split.cuts.every((cut) => thresholds.includes(cut)))
        return routeByValue(sample, values, split, this.branches);
      const branches = [...thresholds, Infinity].map((upperEdge) => findInterval(split.cuts, upperEdge));
      this.branchByBin.set([split.missingBranch, ...branches]);
      return this.routeByBin(sample, split.feature, NO_VALUES, 0);
    }
    if (!isLarge || split.kind !== 'groups' || binnedFeature.bins.length === 0)
      return this.routeByLabel(sample, binnedFeature, split);
    const { branchByBin } = this;
    branchByBin.fill(split.otherBranch)[MISSING_BIN] = split.missingBranch;
    markLabels(split.groups, branchByBin, 1, 0);
    return this.routeByBin(sample, split.feature, NO_VALUES, 0);
  }

  private routeByThreshold(
    sample: Sample,
    { edges, isMixed, values }: NumericFeature,
    { feature, cuts: thresholds, missingBranch }: Extract<Split, { kind: 'cuts' }>,
  ): boolean {
    const thresholdBin = findBin(edges, thresholds[0]);
    const { branchByBin } = this;
    branchByBin.fill(0, 0, thresholdBin + 1).fill(1, thresholdBin + 1)[MISSING_BIN] = missingBranch;
    if (thresholds[0] < edges[thresholdBin]) branchByBin[thresholdBin] = isMixed[thresholdBin] ? STRADDLING_BIN : 1;
    return this.routeByBin(sample, feature, values, thresholds[0]);
  }

  private routeByBin(sample: Sample, feature: number, values: Float64Array, threshold: number): boolean {
    const view = this.binViews.getView(feature, getSampleSize(sample));
    let signBits = 0;
    for (let from = sample.start; from < sample.end; from += BLOCK_SIZE) {
      const to = Math.min(sample.end, from + BLOCK_SIZE);
      signBits |= lookUpBins(sample, from, to, view, this.branchByBin, values, threshold, this.branches);
    }
    return signBits < 0;
  }

  private routeByLabel({ rows, start, end }: Sample, { codes, labelCount }: CategoricalFeature, split: Split): boolean {
    this.branchByLabel = ensureCapacity(this.branchByLabel, labelCount + 1);
    const { branchByLabel, branches } = this;
    const groups = split.kind === 'groups' ? split.groups : [];
    const otherBranch = split.kind === 'groups' ? split.otherBranch : 0;
    branchByLabel[0] = (split.kind === 'presence' ? 1 : split.missingBranch) + 2;
    markLabels(groups, branchByLabel, 1, 2);
    let signBits = 0;
    for (let index = start; index < end; index++) {
      const encodedBranch = branchByLabel[codes[rows[index]] + 1];
      const branch = encodedBranch === 0 ? otherBranch : encodedBranch - 2;
      branches[index - start] = branch;
      signBits |= branch;
    }
    markLabels(groups, branchByLabel, 0, 0);
    return signBits < 0;
  }
}

const NO_VALUES = new Float64Array(0);

/** Sets `table[code + 1] = factor * branch + base` for each code in `groups`. */
function markLabels(groups: readonly (readonly number[])[], table: Int32Array, factor: number, base: number): void {
  for (let branch = 0; branch < groups.length; branch++) {
    const group = groups[branch];
    for (let index = 0; index < group.length; index++) table[group[index] + 1] = factor * branch + base;
  }
}

/** Reads values only for rows in the straddling bin. The result is negative if any row takes `FRACTIONAL_BRANCH`. */
function lookUpBins(
  { rows, start }: Sample,
  from: number,
  to: number,
  { bins, stride }: BinView,
  branchByBin: Int32Array,
  values: Float64Array,
  threshold: number,
  branches: Int32Array,
): number {
  let signBits = 0;
  for (let index = from; index < to; index = (index + 4) | 0) {
    const position = (index - start) | 0;
    if (index < to - 3) {
      const first = branchByBin[bins[Math.imul(rows[index], stride)]];
      const second = branchByBin[bins[Math.imul(rows[(index + 1) | 0], stride)]];
      const third = branchByBin[bins[Math.imul(rows[(index + 2) | 0], stride)]];
      const fourth = branchByBin[bins[Math.imul(rows[(index + 3) | 0], stride)]];
      branches[position] = first;
      branches[(position + 1) | 0] = second;
      branches[(position + 2) | 0] = third;
      branches[(position + 3) | 0] = fourth;
      if ((first | second | third | fourth) >= 0) continue;
    }
    for (let tailIndex = index; tailIndex < Math.min(to, index + 4); tailIndex++) {
      const branch = branchByBin[bins[rows[tailIndex] * stride]];
      branches[tailIndex - start] = branch === STRADDLING_BIN ? +(values[rows[tailIndex]] > threshold) : branch;
      signBits |= branches[tailIndex - start];
    }
  }
  return signBits;
}

const NO_THRESHOLDS: readonly number[] = [];

function routeByValue({ rows, start, end }: Sample, values: Float64Array, split: Split, branches: Int32Array): boolean {
  let signBits = 0;
  const thresholds = split.kind === 'cuts' ? split.cuts : NO_THRESHOLDS;
  const missingBranch = split.kind === 'presence' ? 1 : split.missingBranch;
  const singleThreshold = thresholds.length === 1 ? thresholds[0] : Number.NaN;
  for (let index = start; index < end; index++) {
    const value = values[rows[index]];
    let branch = +(value > singleThreshold);
    if (Number.isNaN(value - singleThreshold))
      branch = Number.isNaN(value) ? missingBranch : findInterval(thresholds, value);
    branches[index - start] = branch;
    signBits |= branch;
  }
  return signBits < 0;
}
