import type { Moments } from '../../statistics/difference.ts';
import type { MeanSample } from '../../statistics/intervals.ts';
import { findLowestBit } from '../../table/bitmap/bitset.ts';
import type { StatsOperations, SumOperations } from '../definition/task-definition.ts';
import { MEAN, SQUARES, SUM, SUM_SQUARED_DEVIATIONS, WEIGHT } from './layout.ts';

const STAT_COUNT = 3;

export function toMeanSample(stats: ArrayLike<number>): MeanSample {
  const total = stats[WEIGHT];
  const deviation = total > 1 ? Math.sqrt(stats[SUM_SQUARED_DEVIATIONS] / (total - 1)) : 0;
  return { total, mean: stats[MEAN], deviation };
}

/** Adds one value to the moments at `offset`: Welford's algorithm, with weights (West 1979). */
export function addObservation(stats: Float64Array, offset: number, value: number, weight: number): void {
  const delta = value - stats[offset + MEAN];
  stats[offset + WEIGHT] += weight;
  stats[offset + MEAN] += (weight * delta) / stats[offset + WEIGHT];
  stats[offset + SUM_SQUARED_DEVIATIONS] += weight * delta * (value - stats[offset + MEAN]);
}

export function toMoments(stats: ArrayLike<number>): Moments {
  return { weight: stats[WEIGHT], mean: stats[MEAN], sumSquaredDeviations: stats[SUM_SQUARED_DEVIATIONS] };
}

export const REGRESSION_STATS: StatsOperations<'regression'> & SumOperations = {
  getStatCount: () => STAT_COUNT,
  getWeight: (stats) => stats[WEIGHT],
  getWeightAt: (stats, offset) => stats[offset + WEIGHT],
  // Sums are relative to the first value, so that a large offset does not cancel the variance.
  accumulateBitset({ values }, bits) {
    let count = 0;
    let center = 0;
    let sum = 0;
    let squares = 0;
    for (let word = 0; word < bits.length; word++) {
      for (let remaining = bits[word]; remaining !== 0; remaining &= remaining - 1) {
        const value = values[(word << 5) + findLowestBit(remaining)];
        if (Number.isNaN(value)) continue;
        if (count++ === 0) center = value;
        sum += value - center;
        squares += (value - center) * (value - center);
      }
    }
    if (count === 0) return new Float64Array(STAT_COUNT);
    return Float64Array.of(count, center + sum / count, Math.max(0, squares - (sum * sum) / count));
  },
  accumulateGroups({ values }, groups, stats, rows, weights) {
    for (let index = 0; index < groups.length; index++) {
      const row = rows ? rows[index] : index;
      const value = values[row];
      const weight = weights ? weights[row] : 1;
      if (!Number.isNaN(value) && weight !== 0) addObservation(stats, groups[index] * STAT_COUNT, value, weight);
    }
  },
  // Chan et al. 1983. Removing a subset can leave no rows, or squared deviations that round below 0.
  mergeStats(first, second, factor = 1) {
    const addedWeight = factor * second[WEIGHT];
    const weight = first[WEIGHT] + addedWeight;
    if (weight === 0) return [0, 0, 0];
    if (addedWeight === 0) return Array.from(first);
    const delta = second[MEAN] - first[MEAN];
    const within = first[SUM_SQUARED_DEVIATIONS] + factor * second[SUM_SQUARED_DEVIATIONS];
    const between = delta * delta * first[WEIGHT] * (addedWeight / weight);
    return [weight, first[MEAN] + delta * (addedWeight / weight), Math.max(0, within + between)];
  },
  scaleStats: (stats, factor) => stats.map((value, index) => (index === MEAN ? value : value * factor)),
  // Squared deviations at the level of rounding error count as 0.
  convertSums(sums, center, epsilon = 1e-12) {
    if (sums[WEIGHT] === 0) return [...sums];
    const shift = sums[SUM] / sums[WEIGHT];
    const squaredDeviations = sums[SQUARES] - shift * sums[SUM];
    return [sums[WEIGHT], center + shift, squaredDeviations > epsilon * sums[SQUARES] ? squaredDeviations : 0];
  },
  sqlAggregates: 'moments',
};
