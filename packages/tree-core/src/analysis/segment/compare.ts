import type { Condition } from '../../condition/condition.ts';
import { selectBitset } from '../../condition/select-rows.ts';
import { resolveTargetColumn } from '../../learn/resolve-target.ts';
import { assertKnownOptions } from '../../runtime/options.ts';
import type { Difference } from '../../statistics/difference.ts';
import type { LogRankTest } from '../../statistics/log-rank.ts';
import { testLogRank } from '../../statistics/log-rank.ts';
import { intersectBitsets } from '../../table/bitmap/bitset.ts';
import type { Table } from '../../table/table.ts';
import type { Target } from '../../table/target-column.ts';
import type { TargetStats } from '../../task/definition/results.ts';
import type { TargetOptions } from '../../task/definition/target-options.ts';
import { TARGET_KEYS, TARGET_OPTIONS } from '../../task/definition/target-options.ts';
import { getTask } from '../../task/registry.ts';
import { getLifeTable } from '../../task/survival/stats.ts';
import {
  computeTargetStats,
  getBaselineStats,
  getComparisonCount,
  getEffectiveStats,
  mergeTargetStats,
} from '../../task/target-stats.ts';
import { createSegment, type Segment } from './segment.ts';

export interface SegmentComparison {
  readonly first: Segment;
  readonly second: Segment;
  /** The number of rows in both segments, which the intervals account for. */
  readonly sharedRows: number;
  /** `first - second`. */
  readonly differences: readonly Difference[];
  /** For a survival target. A row in both segments is left out or, if one contains the other, counts in the smaller. */
  readonly logRank: LogRankTest | null;
}

export function compareSegments(
  table: Table,
  first: Condition,
  second: Condition,
  options: TargetOptions,
): SegmentComparison {
  assertKnownOptions(options, TARGET_OPTIONS, ...TARGET_KEYS);
  const targetColumn = resolveTargetColumn(table, options);
  const [firstBits, secondBits] = [selectBitset(table, first), selectBitset(table, second)];
  const sides = [computeTargetStats(targetColumn, firstBits), computeTargetStats(targetColumn, secondBits)];
  const intersection = computeTargetStats(targetColumn, intersectBitsets(firstBits, secondBits));
  return createComparison(table, targetColumn, first, second, [...sides, intersection, getBaselineStats(targetColumn)]);
}

/** The log-rank test of disjoint row sets; null unless the target is a time to an event. */
export function testSurvivalDifference(target: Target, groups: readonly TargetStats[]): LogRankTest | null {
  if (target.task !== 'survival' || groups.length < 2) return null;
  return testLogRank(groups.map((stats) => getLifeTable(getEffectiveStats(target, stats))));
}

/**
 * Takes the statistics of the first segment, the second, their intersection and all rows. `table` is only used for
 * wording.
 */
export function createComparison(
  table: Table,
  target: Target,
  first: Condition,
  second: Condition,
  [firstStats, secondStats, intersection, base]: readonly TargetStats[],
): SegmentComparison {
  return {
    first: createSegment(first, target, firstStats, base, table),
    second: createSegment(second, target, secondStats, base, table),
    sharedRows: intersection.rowCount,
    logRank: testSurvivalDifference(
      target,
      [firstStats, secondStats].map((stats) =>
        stats.rowCount > intersection.rowCount || firstStats.rowCount === secondStats.rowCount
          ? mergeTargetStats(target, stats, intersection, -1)
          : stats,
      ),
    ),
    differences: getTask(target).computeDifferences(
      target,
      getEffectiveStats(target, firstStats),
      getEffectiveStats(target, secondStats),
      getComparisonCount(target),
      getEffectiveStats(target, intersection),
    ),
  };
}
