import { computeSum } from '../../statistics/impurity.ts';
import type { LifeTable } from '../../statistics/kaplan-meier.ts';
import { computeCumulativeHazard } from '../../statistics/kaplan-meier.ts';
import { findLowestBit } from '../../table/bitmap/bitset.ts';
import type { StatsOperations } from '../definition/task-definition.ts';

/** The life table within the statistics of one node. */
export function getLifeTable(stats: ArrayLike<number>): LifeTable {
  return (stats instanceof Float64Array ? stats : Float64Array.from(stats)).subarray(1);
}

export function countObservedEvents(stats: ArrayLike<number>): number {
  let eventCount = 0;
  for (let index = 2; index < stats.length; index += 2) eventCount += stats[index];
  return eventCount;
}

/** The event indicator minus the cumulative hazard, for each code of a row in `stats`. */
export function computeMartingaleResiduals(stats: Float64Array): Float64Array {
  const hazards = computeCumulativeHazard(getLifeTable(stats));
  return Float64Array.from({ length: 2 * hazards.length }, (_, code) => (code & 1) - hazards[code >> 1]);
}

/** The statistics are the total weight, followed by the life table. */
export const SURVIVAL_STATS: StatsOperations<'survival'> = {
  getStatCount: ({ times }) => 1 + 2 * times.length,
  getWeight: (stats) => stats[0],
  getWeightAt: (stats, offset) => stats[offset],
  accumulateBitset({ codes, times }, bits) {
    const stats = new Float64Array(1 + 2 * times.length);
    for (let word = 0; word < bits.length; word++) {
      for (let remaining = bits[word]; remaining !== 0; remaining &= remaining - 1)
        stats[codes[(word << 5) + findLowestBit(remaining)] + 1]++;
    }
    // It has counted the missing rows.
    stats[0] = computeSum(stats.subarray(1));
    return stats;
  },
  accumulateGroups({ codes, times }, groups, stats, rows, weights) {
    const statCount = 1 + 2 * times.length;
    for (let index = 0; index < groups.length; index++) {
      const row = rows ? rows[index] : index;
      if (codes[row] < 0) continue;
      const weight = weights ? weights[row] : 1;
      stats[groups[index] * statCount] += weight;
      stats[groups[index] * statCount + 1 + codes[row]] += weight;
    }
  },
  mergeStats(first, second, factor = 1) {
    const merged = new Array<number>(first.length);
    for (let index = 0; index < merged.length; index++) merged[index] = first[index] + factor * second[index];
    return merged;
  },
  scaleStats: (stats, factor) => stats.map((weight) => weight * factor),
};
