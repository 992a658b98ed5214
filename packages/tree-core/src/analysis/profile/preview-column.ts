import type { Column } from '../../table/table.ts';
import type { TargetColumn } from '../../table/target-column.ts';
import type { ProfileScope } from './grouping.ts';
import { groupColumn, isShownGroup } from './grouping.ts';
import type { TargetGroup } from './target-distribution.ts';
import { summarizeGroups } from './target-distribution.ts';

export interface ColumnPreview {
  /** The number of rows without a value. */
  readonly missing: number;
  /** Without a target, each group has only its row count. */
  readonly distribution: readonly TargetGroup[];
}

const NO_TARGET_SUMMARY = { classCounts: null, classWeights: null, mean: null, deviation: null };

/** The histogram or frequencies of a column that need not be in a table yet. */
export function previewColumn(
  column: Column,
  targetColumn: TargetColumn | null,
  scope: ProfileScope = {},
): ColumnPreview {
  const grouping = groupColumn(column, scope);
  const { groups, groupByRow } = grouping;
  const counts = new Int32Array(groups.length);
  for (let row = 0; row < groupByRow.length; row++) counts[groupByRow[row]]++;
  const distribution = targetColumn
    ? summarizeGroups(grouping, targetColumn, scope.rows)
    : groups
        .map((group, index) => ({ ...group, ...NO_TARGET_SUMMARY, count: counts[index], weight: counts[index] }))
        .filter((group) => isShownGroup(group, group.count));
  return { missing: counts[groups.length - 1], distribution };
}
