import { LeafwiseError } from '../runtime/errors.ts';
import { DEFAULT_SIGNIFICANCE_LEVEL } from '../statistics/significance.ts';
import { type Bitset, bitsetToRows, countBits, createFullBitset } from '../table/bitmap/bitset.ts';
import type { Rows } from '../table/table.ts';
import { getMinTargetValue, getTargetValues, type Target, type TargetColumn } from '../table/target-column.ts';
import type { SampleStats, TargetStats, TargetSummary } from './definition/results.ts';
import { getTask, listRateLabels } from './registry.ts';

/** The total weight of the rows that have a target value; their count without weights. */
export function getPresentWeight(target: Target, { values }: TargetStats): number {
  return getTask(target).getWeight(values);
}

/** The total weight of all rows; their count without weights. */
export function getTotalWeight({ rowCount, weighted }: TargetStats): number {
  return weighted?.totalWeight ?? rowCount;
}

/** The statistics scaled to Kish's effective sample size, which intervals and tests take as their row count. */
export function getEffectiveStats(target: Pick<Target, 'task'>, { values, weighted }: TargetStats): Float64Array {
  if (weighted?.type !== 'sampling' || !(weighted.squaredWeight > 0)) return values;
  const task = getTask(target);
  return task.scaleStats(values, task.getWeight(values) / weighted.squaredWeight);
}

export function toSampleStats(target: Target, stats: TargetStats): SampleStats {
  const { values, weighted } = stats;
  return { counts: weighted?.counts ?? values, weighted: values, effective: getEffectiveStats(target, stats) };
}

export function computeTargetStats(targetColumn: TargetColumn, bits: Bitset): TargetStats {
  if (!targetColumn.weighting)
    return { rowCount: countBits(bits), values: getTask(targetColumn).accumulateBitset(targetColumn, bits) };
  const rows = bitsetToRows(bits);
  return computeGroupStats(targetColumn, new Int32Array(rows.length), 1, rows)[0];
}

const baselines = new WeakMap<object, WeakMap<object, TargetStats>>();

/** The statistics of all rows. */
export function getBaselineStats(targetColumn: TargetColumn): TargetStats {
  const values = getTargetValues(targetColumn);
  return baselines
    .getOrInsert(targetColumn.task === 'treatment' ? targetColumn.scores : values, new WeakMap())
    .getOrInsertComputed(targetColumn.weighting ?? values, () =>
      computeTargetStats(targetColumn, createFullBitset(values.length)),
    );
}

/** The statistics of two disjoint row sets or, with a `sign` of -1, of `first` without its subset `second`. */
export function mergeTargetStats(target: Target, first: TargetStats, second: TargetStats, sign = 1): TargetStats {
  const merge = (left: Float64Array, right: Float64Array): Float64Array =>
    Float64Array.from(getTask(target).mergeStats(left, right, sign));
  const merged = { rowCount: first.rowCount + sign * second.rowCount, values: merge(first.values, second.values) };
  if (!first.weighted || !second.weighted) return merged;
  const counts = merge(first.weighted.counts, second.weighted.counts);
  const weighted = {
    type: first.weighted.type,
    counts,
    totalWeight: first.weighted.totalWeight + sign * second.weighted.totalWeight,
    squaredWeight: first.weighted.squaredWeight + sign * second.weighted.squaredWeight,
  };
  // Subtracting fractional weights leaves rounding error where no row remains.
  return { ...merged, values: getTask(target).getWeight(counts) === 0 ? counts : merged.values, weighted };
}

/** One gigabyte. */
const MAX_GROUP_STAT_COUNT = 2 ** 27;

/** The statistics of each group. `groups` is indexed by position in `rows`, by default all rows. */
export function computeGroupStats(
  targetColumn: TargetColumn,
  groups: Int32Array,
  groupCount: number,
  rows?: Rows,
): TargetStats[] {
  const task = getTask(targetColumn);
  const statCount = task.getStatCount(targetColumn);
  if (groupCount * statCount > MAX_GROUP_STAT_COUNT)
    throw new LeafwiseError(
      'LIMIT_EXCEEDED',
      `${groupCount} groups are too many for "${targetColumn.name}"; the limit is ${Math.floor(MAX_GROUP_STAT_COUNT / statCount)}.`,
    );
  const accumulate = (weights?: Float64Array): ((group: number) => Float64Array) => {
    const stats = new Float64Array(groupCount * statCount);
    task.accumulateGroups(targetColumn, groups, stats, rows, weights);
    return (group) => stats.subarray(group * statCount, (group + 1) * statCount);
  };
  const rowCounts = countGroupRows(groups, groupCount);
  const getCounts = accumulate();
  const { weighting } = targetColumn;
  if (!weighting) return Array.from(rowCounts, (rowCount, group) => ({ rowCount, values: getCounts(group) }));
  const getValues = accumulate(weighting.values);
  const totalWeights = sumGroupWeights(groups, groupCount, weighting.values, rows);
  const squaredWeights = new Float64Array(groupCount);
  const targetValues = getTargetValues(targetColumn);
  const minValue = getMinTargetValue(targetValues);
  for (let index = 0; index < groups.length; index++) {
    const row = rows ? rows[index] : index;
    const weight = targetValues[row] >= minValue ? weighting.values[row] : 0;
    squaredWeights[groups[index]] += weighting.type === 'sampling' ? weight * weight : weight;
  }
  return Array.from(rowCounts, (rowCount, group) => ({
    rowCount,
    values: getValues(group),
    weighted: {
      type: weighting.type,
      counts: getCounts(group),
      totalWeight: totalWeights[group],
      squaredWeight: squaredWeights[group],
    },
  }));
}

export function countGroupRows(groups: Int32Array, groupCount: number): Int32Array {
  const rowCounts = new Int32Array(groupCount);
  for (let index = 0; index < groups.length; index++) rowCounts[groups[index]]++;
  return rowCounts;
}

/** `weights` is indexed by row. */
export function sumGroupWeights(
  groups: Int32Array,
  groupCount: number,
  weights: Float64Array,
  rows?: Rows,
): Float64Array {
  const sums = new Float64Array(groupCount);
  for (let index = 0; index < groups.length; index++) sums[groups[index]] += weights[rows ? rows[index] : index];
  return sums;
}

/** The effective statistics with every row weighted by `factor`, padded for any classes that `target` has gained. */
export function scaleEffectiveStats(target: Target, stats: TargetStats, factor: number): Float64Array {
  const task = getTask(target);
  const padded = new Float64Array(task.getStatCount(target));
  padded.set(getEffectiveStats(target, stats));
  return task.scaleStats(padded, factor);
}

export function summarizeTarget(
  target: Target,
  stats: TargetStats,
  base: TargetStats,
  alpha: number = DEFAULT_SIGNIFICANCE_LEVEL,
): TargetSummary {
  const task = getTask(target);
  const sampleStats = toSampleStats(target, stats);
  return {
    task: target.task,
    rowCount: stats.rowCount,
    missingTarget: stats.rowCount - task.getWeight(sampleStats.counts),
    weight: task.getWeight(stats.values),
    weightType: stats.weighted?.type ?? null,
    ...task.summarize(target, sampleStats, base.values, alpha),
  } as TargetSummary;
}

/** Replaces the intervals of `summary` by those of `source`, widened where necessary to contain its own rates. */
export function withIntervalsFrom<Summary extends TargetSummary>(summary: Summary, source: TargetSummary): Summary {
  const task = getTask(summary);
  const sourceRates = task.listRates(source);
  const intervals = task.listRates(summary).map(({ rate }, output) => {
    const { low, high } = sourceRates[output];
    if (rate === null || low === null || high === null) return { low: null, high: null };
    return { low: Math.min(low, rate), high: Math.max(high, rate) };
  });
  return { ...summary, ...task.withIntervals(summary, intervals) };
}

/** The number of independent comparisons of two row sets: with two classes, one determines the other. */
export function getComparisonCount(target: Target): number {
  const rateCount = listRateLabels(target).length;
  return rateCount > 2 || target.task === 'treatment' ? rateCount : 1;
}
