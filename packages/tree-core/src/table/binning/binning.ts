import { allocateSharedUint8 } from '../../runtime/allocation.ts';
import { BLOCK_SIZE } from '../../runtime/block-size.ts';
import { type ParallelTask, SERIAL_EXECUTOR, type Team } from '../../runtime/executor.ts';
import { ValueSorter } from '../../runtime/value-sorter.ts';
import { type BinGrid, createBinGrid, findGridCell } from './bin-grid.ts';
import { rankDistinctValues } from './distinct-values.ts';

/** Bin 0 holds missing values, which leaves 255 bins of a byte for values. */
export const MISSING_BIN = 0;
export const MAX_VALUE_BINS = 255;

/** A numeric column in ordered bins. The edges affect the speed of a search, never its result. */
export interface Binning {
  readonly bins: Uint8Array;
  /** Bin `b` holds `edges[b - 1] < value <= edges[b]`; the first has no lower bound. Index 0 is the missing bin. */
  readonly edges: Float64Array;
  /** 1 if a bin holds a value other than its edge, so that a threshold may lie inside it. */
  readonly isMixed: Uint8Array;
  /** Whether each bin holds one value, which is true of every column with at most `MAX_VALUE_BINS` distinct values. */
  readonly isExact: boolean;
}

const MAX_SAMPLE_SIZE = 4096;
const UNUSED_POSITIONS = new Int32Array(MAX_SAMPLE_SIZE);
/** Several times faster than `Float64Array.prototype.sort`. */
const sorter = new ValueSorter();

/** The stride has golden-ratio jitter, so that neither sorted nor periodic input biases the sample. */
function drawSortedSample(values: Float64Array): Float64Array {
  const size = Math.min(values.length, Math.max(1024, Math.min(MAX_SAMPLE_SIZE, values.length >> 6)));
  const stride = values.length / size;
  const sample = new Float64Array(size);
  let count = 0;
  for (let index = 0; index < size; index++) {
    const jitter = stride > 1 ? (index * 0.618033988749895) % 1 : 0;
    sample[count] = values[Math.floor((index + jitter) * stride)];
    if (!Number.isNaN(sample[count])) count++;
  }
  sorter.sort({ values: sample, positions: UNUSED_POSITIONS }, 0, count);
  return sample.subarray(0, count);
}

/** Every distinct value if there are few; otherwise quantiles, with a dedicated bin for each frequent value. */
function chooseEdges(sample: Float64Array): number[] {
  const distinct: number[] = [];
  for (let index = 0; index < sample.length && distinct.length < MAX_VALUE_BINS; index++) {
    if (sample[index] !== sample[index + 1]) distinct.push(sample[index]);
  }
  const step = distinct.length < MAX_VALUE_BINS / 2 ? 1 : sample.length / (MAX_VALUE_BINS - 1);
  const edges: number[] = [];
  for (let start = 0, end = 1, binStart = 0; start < sample.length; start = end++) {
    const value = sample[start];
    while (sample[end] === value) end++;
    const justBelow = value - Math.max(Math.abs(value) * Number.EPSILON, Number.MIN_VALUE);
    const isFrequent = end - start >= Math.max(4, sample.length / 64);
    if (isFrequent && justBelow > (edges.at(-1) ?? -Infinity)) edges.push(justBelow);
    if (!isFrequent && end < binStart + step) continue;
    edges.push(value);
    binStart = isFrequent ? end : Math.max(binStart + step, end - step);
  }
  return edges.slice(0, MAX_VALUE_BINS - 1);
}

function assignBins(
  values: Float64Array,
  from: number,
  to: number,
  { zeroMagnitude, origin, scale, firstBin }: BinGrid,
  edges: Float64Array,
  bins: Uint8Array,
): void {
  const cellCount = firstBin.length - 2;
  for (let row = from; row < to; row++) {
    const value = values[row];
    const cell = findGridCell(value, zeroMagnitude, origin, scale, cellCount);
    bins[row] = Number.isNaN(value) ? MISSING_BIN : findBin(edges, value, firstBin[cell], firstBin[(cell + 1) | 0]);
  }
}

/** The bin of `value`, searched between bins `low` and `high`. A value above the last edge gets the last bin. */
export function findBin(edges: Float64Array, value: number, low = 1, high = edges.length - 1): number {
  while (low < high) {
    const middle = (low + high) >> 1;
    if (edges[middle] < value) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** Returns the number of bins newly marked as mixed. */
function markMixedBins(values: Float64Array, from: number, to: number, { bins, edges, isMixed }: Binning): number {
  let markedCount = 0;
  for (let row = from; row < to; row++) {
    const bin = bins[row];
    if (isMixed[bin] === 1 || bin === MISSING_BIN || values[row] === edges[bin]) continue;
    isMixed[bin] = 1;
    markedCount++;
  }
  return markedCount;
}

function binValues(values: Float64Array): Binning {
  const bins = allocateSharedUint8(values.length);
  const distinctValues = rankDistinctValues(values, bins);
  if (distinctValues)
    return { bins, edges: distinctValues, isMixed: new Uint8Array(distinctValues.length), isExact: true };
  const edges = new Float64Array([Number.NaN, ...chooseEdges(drawSortedSample(values)), Infinity]);
  const grid = createBinGrid(edges, values.length);
  const binning = { bins, edges, isMixed: new Uint8Array(edges.length), isExact: false };
  for (let from = 0, unmixedCount = edges.length - 1; from < values.length; from += BLOCK_SIZE) {
    const to = Math.min(values.length, from + BLOCK_SIZE);
    assignBins(values, from, to, grid, edges, bins);
    if (unmixedCount > 0) unmixedCount -= markMixedBins(values, from, to, binning);
  }
  return binning;
}

export const BINNING_TASK: ParallelTask<readonly Float64Array[], Binning> = {
  name: 'bin',
  prepare: (columns) => (chunkIndex) => binValues(columns[chunkIndex]),
};

/** Below this, binning is faster than a round trip to another thread. */
const MIN_CELLS_FOR_PARALLEL = 200_000;
const cache = new WeakMap<Float64Array, Binning>();

/** Bins each column once; the result is cached for the lifetime of the column. */
export function binColumns(columns: readonly Float64Array[], team: Team = SERIAL_EXECUTOR): Binning[] {
  const uncached = columns.filter((values) => !cache.has(values));
  const isLarge = uncached.length * (uncached[0]?.length ?? 0) >= MIN_CELLS_FOR_PARALLEL;
  for (const [index, binning] of (isLarge ? team : SERIAL_EXECUTOR)
    .map(BINNING_TASK, uncached, uncached.length)
    .entries()) {
    cache.set(uncached[index], binning);
  }
  return columns.map((values) => cache.get(values) ?? binValues(values));
}
