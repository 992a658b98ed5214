import { type Condition, getConjuncts } from '../../condition/condition.ts';
import { describeCondition } from '../../condition/describe.ts';
import { printQuery } from '../../condition/print-query.ts';
import { intersectCondition, selectBitset } from '../../condition/select-rows.ts';
import { withKnownLabels } from '../../condition/specialize.ts';
import { withDefinitions } from '../../condition/test-column.ts';
import { resolveTargetColumn } from '../../learn/resolve-target.ts';
import { assertKnownOptions } from '../../runtime/options.ts';
import { countBits, createFullBitset } from '../../table/bitmap/bitset.ts';
import type { Table } from '../../table/table.ts';
import type { Target } from '../../table/target-column.ts';
import type { TargetStats, TargetSummary } from '../../task/definition/results.ts';
import type { TargetOptions } from '../../task/definition/target-options.ts';
import { TARGET_KEYS, TARGET_OPTIONS } from '../../task/definition/target-options.ts';
import { getTargetNotices } from '../../task/read-target.ts';
import { computeTargetStats, getBaselineStats, getTotalWeight, summarizeTarget } from '../../task/target-stats.ts';

export type Segment = TargetSummary & {
  readonly query: string;
  readonly description: string;
  readonly condition: Condition;
  /** The fraction of the table's rows. */
  readonly share: number;
  /** The fraction of the table's weight; `share` without weights. */
  readonly weightShare: number;
};

/** The conjunct that excludes the last remaining rows. */
export interface EmptyingPart {
  readonly index: number;
  readonly query: string;
  readonly description: string;
  readonly rowsBefore: number;
}

export type SegmentCard = Segment & {
  readonly target: string;
  /** The whole table, the baseline for lift. */
  readonly base: TargetSummary;
  readonly emptiedBy: EmptyingPart | null;
  /** How the columns of a treatment or survival target were interpreted. */
  readonly notices: readonly string[];
};

export function computeShares(stats: TargetStats, base: TargetStats): Pick<Segment, 'share' | 'weightShare'> {
  return { share: stats.rowCount / base.rowCount || 0, weightShare: getTotalWeight(stats) / getTotalWeight(base) || 0 };
}

export function createSegment(
  condition: Condition,
  target: Target,
  stats: TargetStats,
  base: TargetStats,
  table?: Table,
): Segment {
  return {
    query: printQuery(table ? withKnownLabels(condition, table) : condition),
    description: describeCondition(condition, table),
    ...summarizeTarget(target, stats, base),
    ...computeShares(stats, base),
    condition: table ? withDefinitions(condition, table) : condition,
  };
}

/**
 * `prefixCounts[i]` is the number of rows that satisfy the first `i` conjuncts, up to the first 0. It is empty unless the
 * segment is. `table` is only used for wording.
 */
export function createSegmentCard(
  table: Table,
  target: Target,
  condition: Condition,
  { stats, base, prefixCounts }: { stats: TargetStats; base: TargetStats; prefixCounts: readonly number[] },
): SegmentCard {
  const index = prefixCounts.indexOf(0, 1) - 1;
  const part = index >= 0 && getConjuncts(condition)[index];
  return {
    ...createSegment(condition, target, stats, base, table),
    target: target.name,
    base: summarizeTarget(target, base, base),
    notices: [],
    emptiedBy: part
      ? { index, query: printQuery(part), description: describeCondition(part, table), rowsBefore: prefixCounts[index] }
      : null,
  };
}

function countPrefixRows(table: Table, condition: Condition): number[] {
  const bits = createFullBitset(table.rowCount);
  return [table.rowCount, ...getConjuncts(condition).map((part) => countBits(intersectCondition(table, part, bits)))];
}

/** The target statistics of a segment. */
export function segmentCard(table: Table, condition: Condition, options: TargetOptions): SegmentCard {
  assertKnownOptions(options, TARGET_OPTIONS, ...TARGET_KEYS);
  const targetColumn = resolveTargetColumn(table, options);
  const stats = computeTargetStats(targetColumn, selectBitset(table, condition));
  const prefixCounts = stats.rowCount === 0 ? countPrefixRows(table, condition) : [];
  const base = getBaselineStats(targetColumn);
  return {
    ...createSegmentCard(table, targetColumn, condition, { stats, base, prefixCounts }),
    notices: getTargetNotices(targetColumn),
  };
}
