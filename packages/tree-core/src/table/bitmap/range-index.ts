import { type Binning, binColumns, findBin, MISSING_BIN } from '../binning/binning.ts';
import { computeBinStarts } from '../binning/value-buckets.ts';
import { type Bitset, createEmptyBitset } from './bitset.ts';

const BITMAP_COUNT = 22;

/**
 * The rows of a numeric column in bin order, with range-encoded bitmaps (Chan and Ioannidis 1998) at equal steps. A
 * comparison starts from the nearest bitmap, flips the rows in between, and tests the rows of the boundary bin.
 */
export interface RangeIndex extends Pick<Binning, 'edges' | 'isMixed'> {
  /** The rows that have a value. */
  readonly rows: Int32Array;
  /**
   * `quantizeWithinBin` of each row, which resolves most comparisons inside a bin without a random read of the value.
   */
  readonly quantizedOffsets: Uint8Array;
  /** The start offset of each bin in `rows`, followed by the total. */
  readonly starts: Int32Array;
  readonly step: number;
  /** `prefixBitmaps[k]` holds the first `k * step` of `rows`. */
  readonly prefixBitmaps: readonly Bitset[];
}

function flipRows(bits: Bitset, rows: Int32Array, start: number, end: number): Bitset {
  for (let index = start; index < end; index++) bits[rows[index] >>> 5] ^= 1 << rows[index];
  return bits;
}

/** The position of a value within its bin, from 0 to 255. It is monotonic, and 0 in an unbounded bin. */
function quantizeWithinBin(edges: Float64Array, bin: number, value: number): number {
  return (((value - edges[bin - 1]) / (edges[bin] - edges[bin - 1])) * 255) | 0;
}

function sortRowsByBin(
  column: Float64Array,
  { bins, edges }: Binning,
  starts: Int32Array,
): Pick<RangeIndex, 'rows' | 'quantizedOffsets'> {
  const rows = new Int32Array(starts[starts.length - 1]);
  const quantizedOffsets = new Uint8Array(rows.length);
  const cursors = starts.slice();
  for (let row = 0; row < bins.length; row++) {
    if (bins[row] === MISSING_BIN) continue;
    const destination = cursors[bins[row]]++;
    rows[destination] = row;
    quantizedOffsets[destination] = quantizeWithinBin(edges, bins[row], column[row]);
  }
  return { rows, quantizedOffsets };
}

export function buildRangeIndex(column: Float64Array): RangeIndex {
  const [binning] = binColumns([column]);
  const { bins, edges, isMixed } = binning;
  const starts = computeBinStarts(bins, edges.length);
  const { rows, quantizedOffsets } = sortRowsByBin(column, binning, starts);
  const step = Math.ceil(rows.length / BITMAP_COUNT) || 1;
  const prefixBitmaps = [createEmptyBitset(column.length)];
  for (let start = 0; start < rows.length; start += step) {
    prefixBitmaps.push(
      flipRows(prefixBitmaps[prefixBitmaps.length - 1].slice(), rows, start, Math.min(rows.length, start + step)),
    );
  }
  return { edges, isMixed, rows, quantizedOffsets, starts, step, prefixBitmaps };
}

function addAtMost(
  bits: Bitset,
  { edges, rows, quantizedOffsets, starts }: RangeIndex,
  bin: number,
  values: Float64Array,
  limit: number,
): void {
  const quantizedLimit = quantizeWithinBin(edges, bin, limit);
  for (let index = starts[bin]; index < starts[bin + 1]; index++) {
    const row = rows[index];
    bits[row >>> 5] |=
      (quantizedOffsets[index] === quantizedLimit
        ? +(values[row] <= limit)
        : (quantizedOffsets[index] - quantizedLimit) >>> 31) << row;
  }
}

/** Reused, because page faults on a new array cost more than the comparison. */
let scratch: Bitset = createEmptyBitset(0);

/** The rows whose value is at most `limit`. The result is valid until the next call; do not modify it. */
export function selectRowsAtMost(rangeIndex: RangeIndex, values: Float64Array, limit: number): Bitset {
  const { edges, isMixed, rows, starts, step, prefixBitmaps } = rangeIndex;
  const bin = findBin(edges, limit);
  if (rows.length === 0 || (bin === edges.length - 1 && limit >= edges[bin]))
    return prefixBitmaps[prefixBitmaps.length - 1];
  const includesWholeBin = limit >= edges[bin];
  const count = starts[includesWholeBin ? bin + 1 : bin];
  const nearest = Math.round(count / step);
  const from = Math.min(rows.length, nearest * step);
  if (scratch.length !== prefixBitmaps[0].length) scratch = createEmptyBitset(values.length);
  scratch.set(prefixBitmaps[nearest]);
  flipRows(scratch, rows, Math.min(from, count), Math.max(from, count));
  if (isMixed[bin] && !includesWholeBin) addAtMost(scratch, rangeIndex, bin, values, limit);
  return scratch;
}
