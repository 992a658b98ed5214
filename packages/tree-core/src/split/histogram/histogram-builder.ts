import { allocateSharedFloat64 } from '../../runtime/allocation.ts';
import { type ParallelTask, SERIAL_EXECUTOR, type Team } from '../../runtime/executor.ts';
import { addStats } from '../criterion/criterion.ts';
import type { BinMatrix, BinViews } from '../input/bin-matrix.ts';
import { type BinnedFeature, getBinCount } from '../input/binned-feature.ts';
import { unpackBins } from '../input/gradients.ts';
import type { NodeRows } from '../input/node-rows.ts';
import { getSumLayout, type SplitTarget } from '../input/split-target.ts';
import {
  type BinnedColumn,
  type FillInput,
  fillMatrix,
  fillMomentColumn,
  fillMomentMatrix,
  fillPackedMatrix,
  fillTwoColumns,
  type MatrixLayout,
  prefetchMatrix,
} from './fill-kernels.ts';

/** The input of a histogram fill, as plain data that can be sent to another thread. */
interface FillJob extends FillInput {
  readonly kind: SplitTarget['kind'];
  readonly count: number;
  readonly matrix: MatrixLayout | null;
  /** The number of elements that the matrix's features take, if they are filled together; otherwise 0. */
  readonly matrixEnd: number;
  /** The features to fill individually. */
  readonly columns: readonly BinnedColumn[];
  /** One histogram per equal chunk of the rows. */
  readonly partialHistograms: readonly Float64Array[];
}

const ROWS_PER_BLOCK = 512;
const PREFETCH_SINK = new Int32Array(1);
/** Below this, filling is faster than a round trip to another thread. */
const MIN_CELLS_FOR_PARALLEL = 200_000;
const MATRIX_KERNELS: Record<SplitTarget['kind'], typeof fillMatrix> = {
  classes: fillMatrix,
  number: fillMomentMatrix,
  gradient: fillPackedMatrix,
};

function fillChunk(job: FillJob, chunkIndex: number): void {
  const { columns, matrix, matrixEnd, count, partialHistograms, kind } = job;
  const histogram = partialHistograms[chunkIndex];
  const end = Math.floor((count * (chunkIndex + 1)) / partialHistograms.length);
  const isRowMajor = matrixEnd > 0 || columns[0].stride > 1;
  if (matrixEnd > 0) histogram.fill(0, 0, matrixEnd);
  for (const column of columns) histogram.fill(0, column.offset, column.end);
  for (let from = Math.floor((count * chunkIndex) / partialHistograms.length); from < end; from += ROWS_PER_BLOCK) {
    const to = Math.min(end, from + ROWS_PER_BLOCK);
    if (matrix && isRowMajor) PREFETCH_SINK[0] = prefetchMatrix(job, matrix, from, to);
    if (matrix && matrixEnd > 0) MATRIX_KERNELS[kind](job, histogram, matrix, from, to);
    for (let index = 0; index < columns.length; index++) {
      if (kind === 'number') fillMomentColumn(job, histogram, columns[index], from, to);
      else fillTwoColumns(job, histogram, columns[index], columns[++index], from, to);
    }
  }
}

export const HISTOGRAM_TASK: ParallelTask<FillJob, void> = {
  name: 'fill',
  prepare: (job) => (chunkIndex) => fillChunk(job, chunkIndex),
};

/** `sum += sign * other`. With -1 it subtracts one child's histogram from its parent's, which leaves the sibling's. */
export function addHistogram(sum: Float64Array, other: Float64Array, sign: number): void {
  for (let offset = 0; offset < sum.length; offset++) sum[offset] += sign * other[offset];
}

/** Lays out and fills a node's histogram: the per-bin statistics of all features in one array. */
export class HistogramBuilder {
  /** Per feature: the index of its first bin among the bins of all features. */
  readonly firstBin: Int32Array;
  readonly length: number;
  private readonly totalBinCount: number;
  private readonly matrixBinCount: number;
  private readonly layout: MatrixLayout | null;
  /** Elements per bin during the fill. Gradients are packed into one and unpacked afterwards. */
  private readonly fillStatCount: number;
  /** A write-only bin that pads an odd number of features to a pair. */
  private readonly paddingColumn: BinnedColumn;
  private readonly scratch: Float64Array[] = [];
  private readonly binnedFeatures: readonly BinnedFeature[];
  private readonly matrix: BinMatrix | undefined;
  private readonly binViews: BinViews;
  private readonly team: Team;

  constructor(
    binnedFeatures: readonly BinnedFeature[],
    splitTarget: SplitTarget,
    matrix: BinMatrix | undefined,
    binViews: BinViews,
    team: Team = SERIAL_EXECUTOR,
  ) {
    this.binnedFeatures = binnedFeatures;
    this.matrix = matrix;
    this.binViews = binViews;
    this.team = team;
    const matrixFeatures = matrix?.features ?? [];
    const getSlotBinCount = (index: number): number => getBinCount(binnedFeatures[matrixFeatures[index & ~3]]);
    this.fillStatCount = splitTarget.kind === 'gradient' ? 1 : getSumLayout(splitTarget).sumCount;
    this.firstBin = new Int32Array(binnedFeatures.length).fill(-1);
    let bins = 0;
    for (const [index, feature] of matrixFeatures.entries()) {
      this.firstBin[feature] = bins;
      bins += getSlotBinCount(index);
    }
    this.matrixBinCount = bins;
    for (const [feature, binnedFeature] of binnedFeatures.entries()) {
      if (this.firstBin[feature] >= 0) continue;
      this.firstBin[feature] = bins;
      bins += getBinCount(binnedFeature);
    }
    this.paddingColumn = {
      bins: new Uint8Array(1),
      stride: 0,
      offset: bins * this.fillStatCount,
      end: (bins + 1) * this.fillStatCount,
    };
    this.totalBinCount = bins + 1;
    this.length = this.totalBinCount * getSumLayout(splitTarget).sumCount;
    const histogramLengths = Int32Array.from(
      { length: matrixFeatures.length / 4 },
      (_, word) => getSlotBinCount(4 * word) * this.fillStatCount,
    );
    this.layout = matrix ? { words: matrix.words, histogramLengths } : null;
  }

  /** Clears and fills the ranges of `features` in `histogram`. It may fill other ranges too. */
  fill(histogram: Float64Array, node: NodeRows, features: readonly number[]): void {
    if (features.length === 0) return;
    const { team, fillStatCount, firstBin, matrixBinCount, scratch } = this;
    const { sample, count, classCodes, increments, weights, splitTarget } = node;
    const unpackedFeatures = features.filter((feature) => firstBin[feature] >= matrixBinCount);
    const usesMatrix = 2 * (features.length - unpackedFeatures.length) > (this.matrix?.features.length ?? 0);
    const columns = (usesMatrix ? unpackedFeatures : features).map((feature) => this.getBinnedColumn(feature, count));
    if (splitTarget.kind !== 'number' && columns.length % 2 === 1) columns.push(this.paddingColumn);
    const isParallel =
      team.size > 1 &&
      count * features.length >= Math.max(MIN_CELLS_FOR_PARALLEL, 4 * team.size * this.totalBinCount * fillStatCount);
    const partialHistograms = splitTarget.kind === 'gradient' ? [] : [histogram];
    for (let scratchIndex = 0; partialHistograms.length < (isParallel ? team.size : 1); scratchIndex++) {
      scratch[scratchIndex] ??= allocateSharedFloat64(this.totalBinCount * fillStatCount);
      partialHistograms.push(scratch[scratchIndex]);
    }
    const job: FillJob = {
      kind: splitTarget.kind,
      statCount: fillStatCount,
      rows: sample.rows,
      start: sample.start,
      count,
      classCodes,
      increments,
      weights,
      matrix: this.layout,
      matrixEnd: usesMatrix ? matrixBinCount * fillStatCount : 0,
      columns,
      partialHistograms,
    };
    if (isParallel) team.map(HISTOGRAM_TASK, job, partialHistograms.length);
    else fillChunk(job, 0);
    for (let chunkIndex = 1; chunkIndex < partialHistograms.length; chunkIndex++)
      addHistogram(partialHistograms[0], partialHistograms[chunkIndex], 1);
    if (splitTarget.kind !== 'gradient') return;
    unpackBins(partialHistograms[0], histogram, 0, job.matrixEnd, splitTarget.units);
    for (const { offset, end } of columns) unpackBins(partialHistograms[0], histogram, offset, end, splitTarget.units);
  }

  /** The statistics of all rows in `histogram`, summed over the bins of one filled feature. */
  sumBins(histogram: Float64Array, feature: number, statCount: number): Float64Array {
    const stats = new Float64Array(statCount);
    const first = this.firstBin[feature];
    for (let bin = first; bin < first + getBinCount(this.binnedFeatures[feature]); bin++)
      addStats(stats, histogram, bin * statCount);
    return stats;
  }

  private getBinnedColumn(feature: number, rowCount: number): BinnedColumn {
    const { bins, stride } = this.binViews.getView(feature, rowCount);
    const offset = this.firstBin[feature] * this.fillStatCount;
    return { bins, stride, offset, end: offset + getBinCount(this.binnedFeatures[feature]) * this.fillStatCount };
  }
}
