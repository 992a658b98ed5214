import { BLOCK_SIZE } from '../../runtime/block-size.ts';
import { ensureCapacity } from '../../runtime/capacity.ts';
import { gatherValues } from '../../runtime/gather.ts';
import type { SortBuffer, ValueSorter } from '../../runtime/value-sorter.ts';
import { MAX_VALUE_BINS } from '../../table/binning/binning.ts';
import { SQUARES, SUM, WEIGHT } from '../../task/regression/layout.ts';
import type { BinView, BinViews } from '../input/bin-matrix.ts';
import type { NumericFeature } from '../input/binned-feature.ts';
import type { NodeRows } from '../input/node-rows.ts';
import { RowFinder } from './row-finder.ts';

const MAX_SLICES_PER_BIN = 128;

/**
 * The rows of a node in the candidate bins of one numeric feature. Each bin is divided into slices of equal width,
 * whose statistics bound the gain much more tightly than the bin's, so that few rows need sorting.
 */
export class CandidateBinRows {
  /** Set by `sliceBins`: the slices per candidate bin, their total count, and their statistics in order. */
  slicesPerBin = 1;
  sliceCount = 0;
  stats = new Float64Array(0);
  /** Set by `sortSlices`: the rows of the kept slices by value, and the end offset of each slice. */
  sorted: SortBuffer = { values: new Float64Array(0), positions: new Int32Array(0) };
  sliceEnds = new Int32Array(0);
  private count = 0;
  private readonly finder = new RowFinder();
  /** Per row found: first its row index, then its slice; and its value. */
  private slices = new Int32Array(0);
  private values = new Float64Array(0);
  /** Three per bin: its lower edge, its slices per unit of value, and its first slice. */
  private readonly scales = new Float64Array(3 * (MAX_VALUE_BINS + 1));
  private readonly isAdjacentBin = new Uint8Array(MAX_VALUE_BINS + 1);
  private readonly node: NodeRows;
  private readonly binViews: BinViews;

  constructor(node: NodeRows, binViews: BinViews) {
    this.node = node;
    this.binViews = binViews;
  }

  /** Finds the rows of the candidate bins and accumulates them by slice. */
  sliceBins(feature: number, { values, edges }: NumericFeature, isCandidateBin: Uint8Array): void {
    const { node, scales } = this;
    const statCount = node.stats.length;
    const view = this.binViews.getView(feature, node.count);
    const count = this.finder.find(node.sample, view, isCandidateBin);
    let candidateBinCount = 0;
    for (let bin = 1; bin < edges.length; bin++) candidateBinCount += isCandidateBin[bin];
    // Bounding a slice costs about as much as sorting `12 + 2 * statCount` rows.
    const perBin = Math.min(MAX_SLICES_PER_BIN, Math.ceil(count / candidateBinCount / (12 + 2 * statCount)));
    this.sliceCount = 0;
    for (let bin = 1; bin < edges.length; bin++) {
      if (!isCandidateBin[bin]) continue;
      const scale = perBin / (edges[bin] - edges[bin - 1]);
      scales[3 * bin] = edges[bin - 1];
      // The outer bins are unbounded, so each has a single slice.
      scales[3 * bin + 1] = scale < Infinity ? scale : 0;
      scales[3 * bin + 2] = this.sliceCount;
      this.sliceCount += perBin;
    }
    this.count = count;
    this.slicesPerBin = perBin;
    if (this.values.length < count) {
      const capacity = Math.min(2 * count, node.increments.length);
      this.slices = new Int32Array(capacity);
      this.values = new Float64Array(capacity);
    }
    this.stats = ensureCapacity(this.stats, this.sliceCount * statCount).fill(0, 0, this.sliceCount * statCount);
    for (let from = 0; from < count; from += BLOCK_SIZE) {
      const to = Math.min(count, from + BLOCK_SIZE);
      this.findRows(from, to);
      gatherValues(values, this.slices, 0, this.values, from, to);
      this.findSlices(view, from, to);
      switch (node.splitTarget.kind) {
        case 'classes':
          this.accumulateClasses(from, to);
          break;
        case 'number':
          this.accumulateMoments(from, to);
          break;
        default:
          throw new TypeError(`A ${node.splitTarget.kind satisfies 'gradient'} target is split at bin edges only.`);
      }
    }
  }

  /** `isKept` is 1 for each slice whose rows are needed. */
  sortSlices(isKept: Uint8Array, sorter: ValueSorter): void {
    const { sliceCount } = this;
    this.sliceEnds = ensureCapacity(this.sliceEnds, sliceCount + 1).fill(0, 0, sliceCount + 1);
    const ends = this.sliceEnds;
    const count = this.compactRows(isKept);
    for (let slice = 0; slice < sliceCount; slice++) ends[slice + 1] += ends[slice];
    const { values, positions } = this.sorted;
    this.sorted = { values: ensureCapacity(values, count), positions: ensureCapacity(positions, count) };
    this.scatterRows(count);
    for (let slice = 0; slice < sliceCount; slice++)
      if (isKept[slice]) sorter.sort(this.sorted, slice > 0 ? ends[slice - 1] : 0, ends[slice]);
  }

  /** The node's largest value in `lowerBin` and its smallest in `upperBin`. */
  findAdjacentValues(
    feature: number,
    { values, edges }: NumericFeature,
    lowerBin: number,
    upperBin: number,
  ): [number, number] {
    const { sample, count } = this.node;
    const { finder, isAdjacentBin } = this;
    isAdjacentBin.fill(0);
    isAdjacentBin[lowerBin] = 1;
    isAdjacentBin[upperBin] = 1;
    let low = -Infinity;
    let high = Infinity;
    for (
      let index = finder.find(sample, this.binViews.getView(feature, count), isAdjacentBin) - 1;
      index >= 0;
      index--
    ) {
      const value = values[sample.rows[sample.start + finder.positions[index]]];
      if (value <= edges[lowerBin]) low = Math.max(low, value);
      else high = Math.min(high, value);
    }
    return [low, high];
  }

  private findRows(from: number, to: number): void {
    const { slices } = this;
    const { positions } = this.finder;
    const { rows, start } = this.node.sample;
    for (let index = from; index < to; index++) slices[index] = rows[(start + positions[index]) | 0];
  }

  private findSlices({ bins, stride }: BinView, from: number, to: number): void {
    const { slices, values, scales } = this;
    const last = this.slicesPerBin - 1;
    for (let index = from; index < to; index++) {
      const offset = 3 * bins[Math.imul(slices[index], stride)];
      const sliceInBin = ((values[index] - scales[offset]) * scales[offset + 1]) | 0;
      slices[index] = (scales[offset + 2] + Math.min(sliceInBin, last)) | 0;
    }
  }

  private accumulateClasses(from: number, to: number): void {
    const { slices, stats } = this;
    const { positions } = this.finder;
    const { classCodes, increments } = this.node;
    const statCount = this.node.stats.length;
    for (let index = from; index < to; index++) {
      const position = positions[index];
      stats[(Math.imul(slices[index], statCount) + classCodes[position]) | 0] += increments[position];
    }
  }

  private accumulateMoments(from: number, to: number): void {
    const { slices, stats } = this;
    const { positions } = this.finder;
    const { weights, increments, sample } = this.node;
    const isWeighted = sample.weights !== null;
    for (let index = from; index < to; index++) {
      const increment = increments[positions[index]];
      const weight = isWeighted ? weights[positions[index]] : 1;
      const offset = 3 * slices[index];
      stats[offset + WEIGHT] += weight;
      stats[offset + SUM] += increment;
      stats[offset + SQUARES] += (increment * increment) / weight;
    }
  }

  /** Moves the kept rows to the front, counts them per slice at `slice + 1`, and returns their total. */
  private compactRows(isKept: Uint8Array): number {
    const { slices, values, sliceEnds } = this;
    const { positions } = this.finder;
    let count = 0;
    for (let index = 0; index < this.count; index++) {
      const slice = slices[index];
      if (isKept[slice] === 0) continue;
      sliceEnds[slice + 1]++;
      slices[count] = slice;
      values[count] = values[index];
      positions[count++] = positions[index];
    }
    return count;
  }

  private scatterRows(count: number): void {
    const { slices, values, sliceEnds, sorted } = this;
    const { positions } = this.finder;
    for (let index = 0; index < count; index++) {
      const destination = sliceEnds[slices[index]]++;
      sorted.values[destination] = values[index];
      sorted.positions[destination] = positions[index];
    }
  }
}
