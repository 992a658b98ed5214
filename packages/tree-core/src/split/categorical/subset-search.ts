import { type SortBuffer, ValueSorter } from '../../runtime/value-sorter.ts';
import { addStats, type Criterion, clearStats, isSplitValid } from '../criterion/criterion.ts';
import type { LabelStats } from './label-stats.ts';

/** Up to this many labels, all subsets are enumerated unless an ordering is known to contain the optimum. */
const MAX_EXHAUSTIVE_LABELS = 12;
const MAX_ORDERINGS = 8;
const MAX_LOCAL_SEARCH_PASSES = 4;

const sorter = new ValueSorter();
let byRate: SortBuffer = { values: new Float64Array(0), positions: new Int32Array(0) };

export interface Subset {
  gain: number;
  /** The entries of `LabelStats` on one side; empty if no subset satisfies the minimum branch size. */
  entries: number[];
}

/**
 * Scores each prefix of the labels sorted by the rate of one statistic. Returns the best gain that violated the minimum
 * size.
 */
function searchPrefixes(
  criterion: Criterion,
  { starts, histogram }: LabelStats,
  statIndex: number,
  left: Float64Array,
  best: Subset,
): number {
  if (byRate.values.length < starts.length)
    byRate = { values: new Float64Array(starts.length), positions: new Int32Array(starts.length) };
  const { values: rates, positions: order } = byRate;
  for (let entry = 0; entry < starts.length; entry++) {
    rates[entry] = criterion.computeOrderingKey(histogram, starts[entry], statIndex);
    order[entry] = entry;
  }
  sorter.sort(byRate, 0, starts.length);
  let bestInvalidGain = -Infinity;
  let bestLength = 0;
  clearStats(left);
  for (let length = 1; length < starts.length; length++) {
    addStats(left, histogram, starts[order[length - 1]]);
    const gain = criterion.computeGain(left);
    if (!isSplitValid(criterion, left)) bestInvalidGain = Math.max(bestInvalidGain, gain);
    else if (gain > best.gain + criterion.tolerance) {
      best.gain = gain;
      bestLength = length;
    }
  }
  if (bestLength > 0) best.entries = [];
  for (let index = 0; index < bestLength; index++) best.entries.push(order[index]);
  return bestInvalidGain;
}

/** Enumerates subsets in Gray-code order, so that each step moves one label. The last label never moves. */
function searchAllSubsets(
  criterion: Criterion,
  { starts, histogram }: LabelStats,
  left: Float64Array,
  best: Subset,
): void {
  let members = 0;
  let bestMembers = 0;
  clearStats(left);
  for (let step = 1; step < 1 << (starts.length - 1); step++) {
    const moved = step & -step;
    members ^= moved;
    addStats(left, histogram, starts[31 - Math.clz32(moved)], members & moved ? 1 : -1);
    const gain = criterion.computeGain(left);
    if (gain <= best.gain + criterion.tolerance || !isSplitValid(criterion, left)) continue;
    best.gain = gain;
    bestMembers = members;
  }
  if (bestMembers > 0) best.entries = starts.map((_, entry) => entry).filter((entry) => (bestMembers >> entry) & 1);
}

/** Moves single labels to the other side while the gain increases. */
function improveByLocalSearch(
  criterion: Criterion,
  { starts, histogram }: LabelStats,
  left: Float64Array,
  best: Subset,
): void {
  const signs = new Int8Array(starts.length).fill(1);
  clearStats(left);
  for (const entry of best.entries) {
    addStats(left, histogram, starts[entry]);
    signs[entry] = -1;
  }
  for (let pass = 0, previousGain = -Infinity; pass < MAX_LOCAL_SEARCH_PASSES && best.gain > previousGain; pass++) {
    previousGain = best.gain;
    for (const [entry, start] of starts.entries()) {
      addStats(left, histogram, start, signs[entry]);
      const gain = criterion.computeGain(left);
      if (gain > best.gain + criterion.tolerance && isSplitValid(criterion, left)) {
        best.gain = gain;
        signs[entry] *= -1;
      } else addStats(left, histogram, start, -signs[entry]);
    }
  }
  best.entries = starts.map((_, entry) => entry).filter((entry) => signs[entry] < 0);
}

/**
 * The best binary partition of the labels. For a numeric target or two classes, the optimum is a prefix of the labels
 * sorted by mean (Fisher 1958; Breiman et al. 1984). With more classes it is exact up to `MAX_EXHAUSTIVE_LABELS`
 * labels, and above that the best prefix of one ordering per class, improved by local search.
 */
export function findBestSubset(criterion: Criterion, labels: LabelStats, left: Float64Array, isExact: boolean): Subset {
  const best: Subset = { gain: -Infinity, entries: [] };
  const isEnumerable = labels.starts.length <= MAX_EXHAUSTIVE_LABELS;
  if (labels.starts.length <= 3) {
    if (labels.starts.length > 1) searchAllSubsets(criterion, labels, left, best);
    return best;
  }
  const { stats } = criterion;
  const orderingStats = criterion.listOrderingStats();
  if (criterion.isConvex && orderingStats.length <= 2) {
    const bestInvalidGain = searchPrefixes(criterion, labels, orderingStats[0] ?? 0, left, best);
    if (isExact && isEnumerable && bestInvalidGain > best.gain) searchAllSubsets(criterion, labels, left, best);
  } else if (isEnumerable) searchAllSubsets(criterion, labels, left, best);
  else {
    orderingStats.sort((first, second) => stats[second] - stats[first]);
    for (const statIndex of orderingStats.slice(0, MAX_ORDERINGS))
      searchPrefixes(criterion, labels, statIndex, left, best);
    if (best.entries.length > 0) improveByLocalSearch(criterion, labels, left, best);
  }
  return best;
}
