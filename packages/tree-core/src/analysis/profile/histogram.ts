import { MILLISECONDS_PER_DAY } from '../../table/cells.ts';
import type { Notation } from '../../table/input-format.ts';
import { isTimeNotation } from '../../table/input-format.ts';
import { getMonthStart } from '../../table/text/format-value.ts';

/** Holds `low <= value < high`. */
export interface HistogramBin {
  readonly low: number;
  readonly high: number;
  readonly count: number;
  /** The total weight of those rows; `count` without weights. */
  readonly weight: number;
}

export const DEFAULT_HISTOGRAM_BINS = 20;

/**
 * Edges from `min` to above `max`, at multiples of a width that is 1, 2 or 5 times a power of ten and at least `unit`.
 */
function computeRoundEdges(min: number, max: number, maxBinCount: number, unit: number): number[] {
  const minWidth = Math.max(unit, max / maxBinCount - min / maxBinCount) || Math.abs(min) / 10 || 1;
  const power = Math.floor(Math.log10(minWidth));
  const multiple = [1, 2, 5].find((candidate) => Number(`${candidate}e${power}`) >= minWidth) ?? 10;
  // Parsed from decimal text, so that an edge of 0.3 equals the 0.3 of a file or a query.
  const getEdge = (index: number): number => Number(`${index * multiple}e${power}`);
  const first = Math.floor(min / getEdge(1));
  const edges = Array.from({ length: maxBinCount + 5 }, (_, index) => getEdge(first - 1 + index));
  const start = edges.findLastIndex((edge) => edge <= min);
  const kept = edges.slice(start, edges.findIndex((edge) => edge > max) + 1);
  const isValid = kept.every((edge, index) => Number.isFinite(edge) && (index === 0 || edge > kept[index - 1]));
  if (start >= 0 && kept.length > 1 && isValid) return kept;
  return [min, Math.min(Number.MAX_VALUE, max + Math.max(Math.abs(max) * Number.EPSILON, Number.MIN_VALUE))];
}

/** Ignores missing values. */
export function areMultiples(values: Float64Array, unit: number): boolean {
  for (let index = 0; index < values.length; index++)
    if (Math.abs(Math.floor(values[index] / unit) * unit - values[index]) > 0) return false;
  return true;
}

const TIME_BIN_SECONDS = [1, 5, 15, 30, 60, 300, 900, 1800, 3600, 7200];

function computeNotationEdges(min: number, max: number, notation: Notation, maxBinCount: number): number[] {
  if (isTimeNotation(notation)) {
    const minWidth = Math.max((max - min) / maxBinCount, notation.includes('ss') ? 1 : 60);
    const unit = TIME_BIN_SECONDS.find((seconds) => seconds >= minWidth) ?? 3600;
    return computeRoundEdges(min / unit, max / unit, maxBinCount, 1).map((count) => count * unit);
  }
  const countMonths = (instant: number): number =>
    new Date(instant).getUTCFullYear() * 12 + new Date(instant).getUTCMonth();
  const [first, last] = [countMonths(min), countMonths(max)];
  const unit = [1, 3, 6].find((months) => months * maxBinCount >= last - first) ?? 12;
  return computeRoundEdges(first / unit, last / unit, maxBinCount, 1).map((count) =>
    getMonthStart(min, count * unit - first),
  );
}

/** About `maxBinCount` bins of one round width: an integer for integers, and whole days, months or minutes. */
export function computeHistogramEdges(
  values: Float64Array,
  { min, max }: { readonly min: number; readonly max: number },
  type: 'number' | 'date',
  maxBinCount = DEFAULT_HISTOGRAM_BINS,
  notation?: Notation,
): number[] {
  if (notation) return computeNotationEdges(min, max, notation, maxBinCount);
  if (type === 'date' && (max - min >= 5 * MILLISECONDS_PER_DAY || areMultiples(values, MILLISECONDS_PER_DAY))) {
    const days = computeRoundEdges(min / MILLISECONDS_PER_DAY, max / MILLISECONDS_PER_DAY, maxBinCount, 1);
    return days.map((day) => day * MILLISECONDS_PER_DAY);
  }
  const isNarrow = max - min < maxBinCount;
  return computeRoundEdges(min, max, maxBinCount, isNarrow && areMultiples(values, 1) ? 1 : 0);
}

function correctBin(edges: Float64Array, value: number, estimatedBin: number): number {
  const last = edges.length - 2;
  if (Number.isNaN(value)) return last + 1;
  let bin = Math.max(0, Math.min(last, estimatedBin));
  while (bin > 0 && value < edges[bin]) bin--;
  while (bin < last && value >= edges[bin + 1]) bin++;
  return bin;
}

/**
 * Finds the bin of each value, all within the outer edges, by arithmetic with a check against the edges. A missing
 * value gets the index after the last bin.
 */
export function assignHistogramBins(values: Float64Array, edges: Float64Array, binByValue: Int32Array): void {
  const origin = edges[0];
  const scale = 1 / (edges[1] - origin);
  const binCount = edges.length - 1;
  for (let index = 0; index < values.length; index++) {
    const value = values[index];
    const estimatedBin = ((value - origin) * scale) | 0;
    const isCorrect =
      estimatedBin >= 0 && estimatedBin < binCount && value >= edges[estimatedBin] && value < edges[estimatedBin + 1];
    binByValue[index] = isCorrect ? estimatedBin : correctBin(edges, value, estimatedBin);
  }
}
