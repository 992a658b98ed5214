import { allocateSharedInt32, allocateSharedUint8 } from '../../runtime/allocation.ts';
import { BLOCK_SIZE } from '../../runtime/block-size.ts';
import type { Team } from '../../runtime/executor.ts';
import { type Binning, binColumns, MAX_VALUE_BINS, MISSING_BIN } from '../../table/binning/binning.ts';
import { type Column, isNumeric, MISSING_CODE } from '../../table/table.ts';

export interface NumericFeature extends Binning {
  readonly kind: 'number';
  readonly isDate: boolean;
  readonly values: Float64Array;
}

export interface CategoricalFeature {
  readonly kind: 'category';
  readonly codes: Int32Array;
  readonly labelCount: number;
  /** Whether only adjacent codes may share a branch. */
  readonly isOrdered: boolean;
  /** `code + 1` per row, so that missing is bin 0. Empty if `labelCount > MAX_VALUE_BINS`. */
  readonly bins: Uint8Array;
  /** Set if the codes are intervals of a numeric column with fixed thresholds; `values` is that column. */
  readonly intervals: { readonly thresholds: readonly number[]; readonly values: Float64Array } | null;
}

/** A column in the representation that the splitter reads. */
export type BinnedFeature = NumericFeature | CategoricalFeature;

/** The number of histogram bins, including the missing bin; 0 if the feature has no histogram. */
export function getBinCount(binnedFeature: BinnedFeature): number {
  if (binnedFeature.kind === 'number') return binnedFeature.edges.length;
  return binnedFeature.labelCount <= MAX_VALUE_BINS ? binnedFeature.labelCount + 1 : 0;
}

const binsByCodes = new WeakMap<Int32Array, Uint8Array>();

function createCategoricalFeature(
  codes: Int32Array,
  labelCount: number,
  isOrdered: boolean,
  intervals: CategoricalFeature['intervals'],
): CategoricalFeature {
  let bins = binsByCodes.get(codes);
  if (!bins) {
    bins = allocateSharedUint8(labelCount <= MAX_VALUE_BINS ? codes.length : 0);
    for (let row = 0; row < bins.length; row++) bins[row] = codes[row] + 1;
    binsByCodes.set(codes, bins);
  }
  return { kind: 'category', codes, labelCount, isOrdered, bins, intervals };
}

/** The number of ascending `thresholds` below `value`. */
export function findInterval(thresholds: readonly number[], value: number): number {
  let interval = 0;
  while (interval < thresholds.length && value > thresholds[interval]) interval++;
  return interval;
}

/** `firstIntervals` is the interval of each bin's lower edge, so a row's search takes no step unless its bin has a threshold. */
function assignIntervals(
  { values, bins }: { values: Float64Array; bins: Uint8Array },
  firstIntervals: Int32Array,
  upperEdges: Float64Array,
  codes: Int32Array,
  from: number,
  to: number,
): void {
  for (let row = from; row < to; row++) {
    let code = firstIntervals[bins[row]];
    while (values[row] > upperEdges[code + 1]) code++;
    codes[row] = code;
  }
}

function createIntervalFeature(
  values: Float64Array,
  { bins, edges }: Binning,
  thresholds: readonly number[],
): CategoricalFeature {
  const codes = allocateSharedInt32(values.length);
  const firstIntervals = Int32Array.from(edges, (_, bin) =>
    bin === MISSING_BIN ? MISSING_CODE : findInterval(thresholds, edges[bin - 1]),
  );
  const upperEdges = Float64Array.of(Infinity, ...thresholds, Infinity);
  for (let from = 0; from < values.length; from += BLOCK_SIZE)
    assignIntervals(
      { values, bins },
      firstIntervals,
      upperEdges,
      codes,
      from,
      Math.min(values.length, from + BLOCK_SIZE),
    );
  return createCategoricalFeature(codes, thresholds.length + 1, true, { thresholds, values });
}

/** `fixedThresholds` maps the name of each numeric column that gets multiway splits to its thresholds. */
export function createBinnedFeatures(
  columns: readonly Column[],
  fixedThresholds: ReadonlyMap<string, readonly number[]>,
  team?: Team,
): BinnedFeature[] {
  const numericColumns = columns.filter(isNumeric);
  const binnings = binColumns(
    numericColumns.map((column) => column.values),
    team,
  );
  let binningIndex = 0;
  return columns.map((column): BinnedFeature => {
    if (!isNumeric(column))
      return createCategoricalFeature(column.codes, column.labels.length, column.isOrdered === true, null);
    const thresholds = fixedThresholds.get(column.name);
    const binning = binnings[binningIndex++];
    if (thresholds) return createIntervalFeature(column.values, binning, thresholds);
    return { kind: 'number', isDate: column.type === 'date', values: column.values, ...binning };
  });
}
