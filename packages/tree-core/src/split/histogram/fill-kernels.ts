import { SQUARES, SUM, WEIGHT } from '../../task/regression/layout.ts';
import type { BinView } from '../input/bin-matrix.ts';

// Each kernel adds the rows at positions `from .. to` of a node to a histogram. `Math.imul` and `| 0` avoid overflow
// checks, which cost as much here as the additions.

export interface FillInput {
  /** Histogram elements per bin. */
  readonly statCount: number;
  readonly rows: Int32Array;
  readonly start: number;
  readonly classCodes: Int32Array;
  readonly increments: Float64Array;
  readonly weights: Float64Array;
}

/** The bins of a feature, and its range within a node's histogram. */
export interface BinnedColumn extends BinView {
  readonly offset: number;
  readonly end: number;
}

/**
 * The matrix's features come first in a histogram. Each of a word's four features takes `histogramLengths[word]`
 * elements.
 */
export interface MatrixLayout {
  readonly words: Int32Array;
  readonly histogramLengths: Int32Array;
}

/** Processes two rows per iteration; an odd last row is paired with itself at weight 0. */
export function fillTwoColumns(
  { rows, start, classCodes, increments, statCount }: FillInput,
  histogram: Float64Array,
  first: BinnedColumn,
  second: BinnedColumn,
  from: number,
  to: number,
): void {
  const { bins: firstBins, stride: firstStride, offset: firstOffset } = first;
  const { bins: secondBins, stride: secondStride, offset: secondOffset } = second;
  for (let position = from; position < to; position = (position + 2) | 0) {
    const next = Math.min((position + 1) | 0, (to - 1) | 0);
    const row = rows[(start + position) | 0];
    const nextRow = rows[(start + next) | 0];
    const classCode = classCodes[position];
    const nextClassCode = classCodes[next];
    const increment = increments[position];
    const nextIncrement = increments[next] * (next - position);
    const firstIndex = (firstOffset + Math.imul(firstBins[Math.imul(row, firstStride)], statCount) + classCode) | 0;
    const secondIndex = (secondOffset + Math.imul(secondBins[Math.imul(row, secondStride)], statCount) + classCode) | 0;
    const nextFirstIndex =
      (firstOffset + Math.imul(firstBins[Math.imul(nextRow, firstStride)], statCount) + nextClassCode) | 0;
    const nextSecondIndex =
      (secondOffset + Math.imul(secondBins[Math.imul(nextRow, secondStride)], statCount) + nextClassCode) | 0;
    histogram[firstIndex] += increment;
    histogram[secondIndex] += increment;
    histogram[nextFirstIndex] += nextIncrement;
    histogram[nextSecondIndex] += nextIncrement;
  }
}

/**
 * Reads both ends of each row, so that many cache misses overlap; a fill kernel does too much per row for that. The
 * result only keeps the reads from being optimized away.
 */
export function prefetchMatrix(
  { rows, start }: FillInput,
  { words, histogramLengths }: MatrixLayout,
  from: number,
  to: number,
): number {
  const stride = histogramLengths.length;
  let checksum = 0;
  for (let index = start + from, end = (start + to - 1) | 0; index < end; index = (index + 2) | 0) {
    const first = Math.imul(rows[index], stride);
    const second = Math.imul(rows[(index + 1) | 0], stride);
    checksum ^= words[first] ^ words[(first + stride - 1) | 0] ^ words[second] ^ words[(second + stride - 1) | 0];
  }
  return checksum;
}

function addWord(
  histogram: Float64Array,
  offset: number,
  histogramLength: number,
  statCount: number,
  bins: number,
  increment: number,
): void {
  histogram[(offset + Math.imul(bins & 255, statCount)) | 0] += increment;
  offset = (offset + histogramLength) | 0;
  histogram[(offset + Math.imul((bins >> 8) & 255, statCount)) | 0] += increment;
  offset = (offset + histogramLength) | 0;
  histogram[(offset + Math.imul((bins >> 16) & 255, statCount)) | 0] += increment;
  histogram[(offset + histogramLength + Math.imul(bins >>> 24, statCount)) | 0] += increment;
}

/** Processes two rows per iteration, as `fillTwoColumns` does. */
export function fillMatrix(
  { rows, start, classCodes, increments, statCount }: FillInput,
  histogram: Float64Array,
  { words, histogramLengths }: MatrixLayout,
  from: number,
  to: number,
): void {
  const stride = histogramLengths.length;
  for (let position = from; position < to; position = (position + 2) | 0) {
    const next = Math.min((position + 1) | 0, (to - 1) | 0);
    const firstIncrement = increments[position];
    const secondIncrement = increments[next] * (next - position);
    const first = Math.imul(rows[(start + position) | 0], stride);
    const second = Math.imul(rows[(start + next) | 0], stride);
    let firstOffset = classCodes[position];
    let secondOffset = classCodes[next];
    for (let word = 0; word < stride; word++) {
      const histogramLength = histogramLengths[word];
      const secondBins = words[(second + word) | 0];
      addWord(histogram, firstOffset, histogramLength, statCount, words[(first + word) | 0], firstIncrement);
      addWord(histogram, secondOffset, histogramLength, statCount, secondBins, secondIncrement);
      firstOffset = (firstOffset + (histogramLength << 2)) | 0;
      secondOffset = (secondOffset + (histogramLength << 2)) | 0;
    }
  }
}

/** For one element per bin, where four rows per iteration still fit in registers. */
export function fillPackedMatrix(
  input: FillInput,
  histogram: Float64Array,
  layout: MatrixLayout,
  from: number,
  to: number,
): void {
  const { rows, start, increments } = input;
  const { words, histogramLengths } = layout;
  const stride = histogramLengths.length;
  const unrolledStart = from + ((to - from) & 3);
  fillMatrix(input, histogram, layout, from, unrolledStart);
  for (let position = unrolledStart; position < to; position = (position + 4) | 0) {
    const index = (start + position) | 0;
    const first = Math.imul(rows[index], stride);
    const second = Math.imul(rows[(index + 1) | 0], stride);
    const third = Math.imul(rows[(index + 2) | 0], stride);
    const fourth = Math.imul(rows[(index + 3) | 0], stride);
    const firstIncrement = increments[position];
    const secondIncrement = increments[(position + 1) | 0];
    const thirdIncrement = increments[(position + 2) | 0];
    const fourthIncrement = increments[(position + 3) | 0];
    for (let word = 0, offset = 0; word < stride; word++) {
      const histogramLength = histogramLengths[word];
      const secondBins = words[(second + word) | 0];
      const thirdBins = words[(third + word) | 0];
      const fourthBins = words[(fourth + word) | 0];
      addWord(histogram, offset, histogramLength, 1, words[(first + word) | 0], firstIncrement);
      addWord(histogram, offset, histogramLength, 1, secondBins, secondIncrement);
      addWord(histogram, offset, histogramLength, 1, thirdBins, thirdIncrement);
      addWord(histogram, offset, histogramLength, 1, fourthBins, fourthIncrement);
      offset = (offset + (histogramLength << 2)) | 0;
    }
  }
}

function addMoments(histogram: Float64Array, offset: number, weight: number, increment: number, square: number): void {
  histogram[offset + WEIGHT] += weight;
  histogram[(offset + SUM) | 0] += increment;
  histogram[(offset + SQUARES) | 0] += square;
}

export function fillMomentColumn(
  { rows, start, increments, weights }: FillInput,
  histogram: Float64Array,
  { bins, stride, offset }: BinnedColumn,
  from: number,
  to: number,
): void {
  for (let position = from; position < to; position++) {
    const increment = increments[position];
    const weight = weights[position];
    const bin = bins[Math.imul(rows[(start + position) | 0], stride)];
    addMoments(histogram, (offset + Math.imul(bin, 3)) | 0, weight, increment, (increment * increment) / weight);
  }
}

export function fillMomentMatrix(
  { rows, start, increments, weights }: FillInput,
  histogram: Float64Array,
  { words, histogramLengths }: MatrixLayout,
  from: number,
  to: number,
): void {
  const stride = histogramLengths.length;
  for (let position = from; position < to; position++) {
    const increment = increments[position];
    const weight = weights[position];
    const square = (increment * increment) / weight;
    const first = Math.imul(rows[(start + position) | 0], stride);
    for (let word = 0, offset = 0; word < stride; word++) {
      const bins = words[(first + word) | 0];
      const histogramLength = histogramLengths[word];
      addMoments(histogram, (offset + Math.imul(bins & 255, 3)) | 0, weight, increment, square);
      offset = (offset + histogramLength) | 0;
      addMoments(histogram, (offset + Math.imul((bins >> 8) & 255, 3)) | 0, weight, increment, square);
      offset = (offset + histogramLength) | 0;
      addMoments(histogram, (offset + Math.imul((bins >> 16) & 255, 3)) | 0, weight, increment, square);
      offset = (offset + histogramLength) | 0;
      addMoments(histogram, (offset + Math.imul(bins >>> 24, 3)) | 0, weight, increment, square);
      offset = (offset + histogramLength) | 0;
    }
  }
}
