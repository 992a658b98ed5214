import type { Rows } from '../../table/table.ts';
import { MISSING_BIN, OTHER_BIN, type SearchColumn, type Selector } from './search-space.ts';

const MAX_LABELS_PER_CONDITION = 3;
/** A two-sided range has both bounds on multiples of this many bins. */
const RANGE_STRIDE = 4;
/** The penalty for a second bound or one more label, in standard errors. */
const COMPLEXITY_PENALTY = 0.5;

/** The search maximizes the mean of `scores`, which are standardized to mean 0 and variance 1. */
export interface SearchObjective {
  readonly scores: Float64Array;
  readonly minRows: number;
}

export interface ScoredSelector {
  readonly selector: Selector;
  readonly quality: number;
}

/** The z-score of a group's mean against the other rows. */
export function computeQuality({ scores, minRows }: SearchObjective, count: number, sum: number): number {
  return count < minRows || count >= scores.length ? -Infinity : sum / Math.sqrt(count * (1 - count / scores.length));
}

/** Reused buffers: a count and a sum per bin, and their prefix sums. */
const HISTOGRAM = new Float64Array(512);
const PREFIX_SUMS = new Float64Array(514);

function fillHistogram(bins: Uint8Array, rows: Rows, scores: Float64Array): Float64Array {
  const histogram = HISTOGRAM.fill(0);
  for (let index = 0; index < rows.length; index++) {
    const offset = bins[rows[index]] << 1;
    histogram[offset]++;
    histogram[offset + 1] += scores[index];
  }
  return histogram;
}

function findBestRange(objective: SearchObjective, column: SearchColumn, histogram: Float64Array): ScoredSelector {
  const { binCount } = column;
  const prefixSums = PREFIX_SUMS;
  for (let offset = 0; offset < 2 * binCount; offset++) prefixSums[offset + 2] = prefixSums[offset] + histogram[offset];
  const best = { start: 0, end: binCount, quality: -Infinity };
  const tryRange = (start: number, end: number, penalty: number): void => {
    const sum = prefixSums[2 * end + 1] - prefixSums[2 * start + 1];
    // Once a range has a non-negative quality, no range with a non-positive sum can beat it.
    if (sum <= 0 && best.quality >= 0) return;
    const quality = computeQuality(objective, prefixSums[2 * end] - prefixSums[2 * start], sum) - penalty;
    if (quality <= best.quality) return;
    best.start = start;
    best.end = end;
    best.quality = quality;
  };
  for (let edge = 1; edge < binCount; edge++) {
    tryRange(0, edge, 0);
    tryRange(edge, binCount, 0);
  }
  const stride = binCount > 16 ? RANGE_STRIDE : 1;
  for (let start = stride; start < binCount; start += stride) {
    for (let end = start + stride; end < binCount; end += stride) tryRange(start, end, COMPLEXITY_PENALTY);
  }
  return { selector: { kind: 'range', column, first: best.start, last: best.end - 1 }, quality: best.quality };
}

function findLabelSelectors(
  objective: SearchObjective,
  column: SearchColumn,
  histogram: Float64Array,
): ScoredSelector[] {
  const bins = Array.from({ length: column.binCount }, (_, bin) => bin).filter((bin) => histogram[2 * bin] > 0);
  const sumBins = (chosen: readonly number[], statIndex: number): number =>
    chosen.reduce((sum, bin) => sum + histogram[2 * bin + statIndex], 0);
  const [count, sum] = [0, 1].map((statIndex) => sumBins([...bins, OTHER_BIN], statIndex));
  const computeBinZScore = (bin: number): number =>
    (histogram[2 * bin + 1] - (histogram[2 * bin] * sum) / count) / Math.sqrt(histogram[2 * bin]);
  bins.sort((first, second) => computeBinZScore(second) - computeBinZScore(first));
  const choices: ScoredSelector[] = [];
  for (let size = 1; size <= Math.min(MAX_LABELS_PER_CONDITION, bins.length - 1); size++) {
    const top = bins.slice(0, size);
    const quality = computeQuality(objective, sumBins(top, 0), sumBins(top, 1)) - COMPLEXITY_PENALTY * (size - 1);
    choices.push({ selector: { kind: 'labels', column, bins: top, negated: false }, quality });
  }
  const worst = bins.slice(-1);
  if (bins.length > 2) {
    const quality = computeQuality(objective, count - sumBins(worst, 0), sum - sumBins(worst, 1));
    choices.push({ selector: { kind: 'labels', column, bins: worst, negated: true }, quality });
  }
  return choices;
}

/** The best selector on one column for `rows`. `scores` is indexed by position in `rows`. */
export function findBestSelector(
  objective: SearchObjective,
  column: SearchColumn,
  rows: Rows,
  scores: Float64Array,
): ScoredSelector {
  const histogram = fillHistogram(column.bins, rows, scores);
  const missing: ScoredSelector = {
    selector: { kind: 'missing', column },
    quality: computeQuality(objective, histogram[2 * MISSING_BIN], histogram[2 * MISSING_BIN + 1]),
  };
  const choices = column.isOrdered
    ? [findBestRange(objective, column, histogram)]
    : findLabelSelectors(objective, column, histogram);
  return choices.reduce((best, choice) => (choice.quality > best.quality ? choice : best), missing);
}

/** The number of selectors that `findBestSelector` chooses among. */
export function countSelectors({ isOrdered, binCount }: SearchColumn): number {
  if (isOrdered) return 1 + 2 * binCount + (binCount > 16 ? binCount / RANGE_STRIDE : binCount) ** 2 / 2;
  return 1 + 2 * binCount + binCount ** 2 / 2 + binCount ** 3 / 6;
}
