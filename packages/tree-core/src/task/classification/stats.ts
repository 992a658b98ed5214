import { computeSum } from '../../statistics/impurity.ts';
import { countIntersection, findLowestBit } from '../../table/bitmap/bitset.ts';
import { getLabelBitmaps } from '../../table/bitmap/column-index.ts';
import type { StatsOperations, SumOperations } from '../definition/task-definition.ts';

/** Up to this many classes, intersecting the bitmap of each class is faster than visiting the rows. */
const MAX_BITMAP_CLASSES = 8;

/** The statistics are one weight per class. */
export const CLASSIFICATION_STATS: StatsOperations<'classification'> & SumOperations = {
  getStatCount: ({ classes }) => classes.length,
  getWeight: computeSum,
  getWeightAt(stats, offset, statCount) {
    let weight = 0;
    for (let index = offset; index < offset + statCount; index++) weight += stats[index];
    return weight;
  },
  accumulateBitset({ codes, classes }, bits) {
    if (classes.length <= MAX_BITMAP_CLASSES)
      return Float64Array.from(getLabelBitmaps(codes, classes.length).slice(1), (rows) =>
        countIntersection(bits, rows),
      );
    const counts = new Float64Array(classes.length + 1);
    for (let word = 0; word < bits.length; word++) {
      for (let remaining = bits[word]; remaining !== 0; remaining &= remaining - 1)
        counts[codes[(word << 5) + findLowestBit(remaining)] + 1]++;
    }
    return counts.subarray(1);
  },
  accumulateGroups({ codes, classes: { length: classCount } }, groups, stats, rows, weights) {
    for (let index = 0; index < groups.length; index++) {
      const row = rows ? rows[index] : index;
      if (codes[row] >= 0) stats[groups[index] * classCount + codes[row]] += weights ? weights[row] : 1;
    }
  },
  mergeStats: (first, second, factor = 1) => Array.from(first, (weight, code) => weight + factor * second[code]),
  scaleStats: (stats, factor) => stats.map((weight) => weight * factor),
  convertSums: (sums) => [...sums],
  sqlAggregates: 'class-counts',
};
