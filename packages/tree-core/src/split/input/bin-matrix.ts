import { allocateSharedInt32 } from '../../runtime/allocation.ts';
import { type ParallelTask, SERIAL_EXECUTOR, type Team } from '../../runtime/executor.ts';
import { type BinnedFeature, getBinCount } from './binned-feature.ts';

/**
 * Bin indices in row-major order, four per 32-bit word. The bins of a row share a cache line, which matters most in
 * deep nodes, whose rows are scattered.
 */
export interface BinMatrix {
  /** Feature indices by descending bin count. The length is a multiple of four. */
  readonly features: readonly number[];
  readonly words: Int32Array;
}

/** The bins of one feature: the bin of `row` is `bins[row * stride]`. */
export interface BinView {
  readonly bins: Uint8Array;
  readonly stride: number;
}

const ROWS_PER_CHUNK = 16_384;

function interleaveBins(
  columns: readonly Uint8Array[],
  word: number,
  words: Int32Array,
  from: number,
  to: number,
): void {
  const [first, second, third, fourth] = columns.slice(4 * word, 4 * word + 4);
  const stride = columns.length / 4;
  for (let row = from; row < to; row++) {
    words[(Math.imul(row, stride) + word) | 0] =
      first[row] | (second[row] << 8) | (third[row] << 16) | (fourth[row] << 24);
  }
}

export const BIN_MATRIX_TASK: ParallelTask<{ columns: readonly Uint8Array[]; words: Int32Array }, void> = {
  name: 'matrix',
  prepare:
    ({ columns, words }) =>
    (chunkIndex) => {
      const end = Math.min(columns[0].length, (chunkIndex + 1) * ROWS_PER_CHUNK);
      for (let word = 0; word < columns.length / 4; word++)
        interleaveBins(columns, word, words, chunkIndex * ROWS_PER_CHUNK, end);
    },
};

const MIN_ROWS_FOR_MATRIX = 500;
/** Offsets into the matrix use 32-bit arithmetic. */
const MAX_CELL_COUNT = 2 ** 31 - 1;

/** Returns undefined if the matrix would not pay off: fewer than four features, or few of the table's rows in use. */
export function createBinMatrix(
  binnedFeatures: readonly BinnedFeature[],
  usedRowCount: number,
  team: Team = SERIAL_EXECUTOR,
): BinMatrix | undefined {
  const binned = [...binnedFeatures.keys()]
    .filter((feature) => getBinCount(binnedFeatures[feature]) > 0)
    .sort((first, second) => getBinCount(binnedFeatures[second]) - getBinCount(binnedFeatures[first]));
  const features = binned.slice(0, binned.length - (binned.length % 4));
  const columns = features.map((feature) => binnedFeatures[feature].bins);
  const rowCount = columns[0]?.length ?? Infinity;
  if (usedRowCount < Math.max(MIN_ROWS_FOR_MATRIX, rowCount / 8) || rowCount * columns.length > MAX_CELL_COUNT)
    return undefined;
  const words = allocateSharedInt32((rowCount * columns.length) / 4);
  const chunkCount = Math.ceil(rowCount / ROWS_PER_CHUNK);
  (chunkCount > 4 ? team : SERIAL_EXECUTOR).map(BIN_MATRIX_TASK, { columns, words }, chunkCount);
  return { features, words };
}

/** The byte offset of each feature within a word, for either endianness. */
const BYTE_ORDER = new Uint8Array(Int32Array.of(0x03020100).buffer);
/** A node reads row-major bins if it has less than this fraction of the rows, and few enough to stay in cache. */
const MAX_SPARSE_FRACTION = 1 / 16;
const MAX_CACHED_ROWS = 12_000;

/** Selects the faster bin layout for a node of a given size. */
export class BinViews {
  private readonly columnMajor: readonly BinView[];
  private readonly rowMajor: BinView[];
  private readonly maxSparseRowCount: number;

  constructor(binnedFeatures: readonly BinnedFeature[], matrix: BinMatrix | undefined) {
    this.columnMajor = binnedFeatures.map(({ bins }) => ({ bins, stride: 1 }));
    this.rowMajor = [...this.columnMajor];
    this.maxSparseRowCount = matrix
      ? Math.min(MAX_CACHED_ROWS, binnedFeatures[matrix.features[0]].bins.length * MAX_SPARSE_FRACTION)
      : 0;
    matrix?.features.forEach((feature, index, { length }) => {
      this.rowMajor[feature] = {
        bins: new Uint8Array(matrix.words.buffer, (index & ~3) + BYTE_ORDER[index & 3]),
        stride: length,
      };
    });
  }

  getView(feature: number, rowCount: number): BinView {
    return (rowCount < this.maxSparseRowCount ? this.rowMajor : this.columnMajor)[feature];
  }
}
