import type { OptionSpecs } from '../../runtime/options.ts';
import type { TargetSummary } from '../../task/definition/results.ts';

export const REPORT_OPTIONS = {
  minCount: {
    type: 'integer',
    min: 0,
    max: 1_000_000,
    default: 5,
    help: 'The html report suppresses counts of fewer rows than this; 0 shows all.',
  },
} as const satisfies OptionSpecs;

export function isSuppressed(count: number, minCount: number): boolean {
  return count > 0 && count < minCount;
}

/** Whether the statistics of a node or a segment describe fewer than `minCount` rows. A frequency weight stands for rows. */
export function isSmallSummary(
  { rowCount, missingTarget, weight, weightType }: TargetSummary,
  minCount: number,
): boolean {
  if (weightType === 'frequency' && weight > 0) return isSuppressed(weight, minCount);
  return isSuppressed(rowCount, minCount) || isSuppressed(rowCount - missingTarget, minCount);
}

export function formatSuppressedRows(minCount: number): string {
  return `Fewer than ${minCount} rows`;
}
