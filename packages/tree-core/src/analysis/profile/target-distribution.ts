import type { Column, Rows } from '../../table/table.ts';
import type { Target, TargetColumn } from '../../table/target-column.ts';
import type { GroupSummary, TargetStats } from '../../task/definition/results.ts';
import { getTask } from '../../task/registry.ts';
import { computeGroupStats, toSampleStats } from '../../task/target-stats.ts';
import { type Grouping, groupColumn, isShownGroup, type ProfileScope, type ValueGroup } from './grouping.ts';

/** A group of a column's values with the target inside it. Rows without a target value are not counted. */
export interface TargetGroup extends ValueGroup, GroupSummary {
  readonly count: number;
  /** The total weight of those rows; `count` without weights. */
  readonly weight: number;
}

/** `groupStats` holds the statistics of each of `groups`. */
export function createTargetGroups(
  target: Target,
  groups: readonly ValueGroup[],
  groupStats: readonly TargetStats[],
): TargetGroup[] {
  const task = getTask(target);
  return groups
    .map((group, index) => {
      const stats = toSampleStats(target, groupStats[index]);
      return {
        ...group,
        count: task.getWeight(stats.counts),
        weight: task.getWeight(stats.weighted),
        ...task.summarizeGroup(stats, target),
      };
    })
    .filter((group) => isShownGroup(group, group.count));
}

export function summarizeGroups(
  { groups, groupByRow }: Grouping,
  targetColumn: TargetColumn,
  rows?: Rows,
): TargetGroup[] {
  return createTargetGroups(targetColumn, groups, computeGroupStats(targetColumn, groupByRow, groups.length, rows));
}

/** The histogram or frequencies of a column, with the target's distribution in each group. */
export function computeTargetDistribution(
  column: Column,
  targetColumn: TargetColumn,
  scope: ProfileScope = {},
): TargetGroup[] {
  return summarizeGroups(groupColumn(column, scope), targetColumn, scope.rows);
}
