import type { SplitReport, Target, WorkedSteps } from '@leafwise/tree-core';
import { formatCandidateName, formatNumber, listScoreColumns } from '@leafwise/tree-core/internal';
import { escapeInline } from '../terminal/output.ts';
import { formatTable } from '../terminal/text-table.ts';
import { getRenderer } from './task/registry.ts';
import { formatNullable } from './task/task-renderer.ts';

function formatSplit({ split, branches, branchCount }: SplitReport): string {
  return split === null ? '-' : branchCount === 2 ? branches[0].label : `${branchCount} ways`;
}

function formatScores(scores: readonly (number | null)[]): string[] {
  return scores.map((score) => score?.toFixed(6) ?? '-');
}

/** One row per column of a ranking. */
export function formatSplitReports(reports: readonly SplitReport[]): string {
  const rows = reports.map((report) => {
    const { name, gain, splitInfo, gainRatio, giniGain, chiSquare } = report;
    return [
      name,
      ...formatScores([gain, splitInfo, gainRatio, giniGain]),
      chiSquare.adjustedPValue < 1e-4 ? '<0.0001' : formatNumber(chiSquare.adjustedPValue, 2),
      formatSplit(report),
    ];
  });
  return formatTable(['Column', 'Gain', 'Split info', 'Gain ratio', 'Gini gain', 'Adjusted p', 'Split'], rows);
}

/** One row per candidate split of a node, with the quantities that its learner selects by. */
export function formatCandidates(steps: WorkedSteps): string {
  const columns = listScoreColumns(steps);
  const rows = steps.candidates.map((candidate) => [
    formatCandidateName(candidate, steps.isManual),
    ...formatScores(columns.map(({ key }) => candidate[key])),
    formatSplit(candidate),
  ]);
  return formatTable(['Column', ...columns.map(({ title }) => title), 'Split'], rows);
}

/** The branch statistics of a split, followed by its formulas. */
export function formatSplitCalculation({ name, branches, formulas }: SplitReport, target: Target): string {
  const { listBranchHeadings, listBranchValues } = getRenderer(target);
  const rows = branches.map((branch) => [
    branch.label,
    ...[...listBranchValues(branch), branch.weight].map((value) => formatNullable(value)),
  ]);
  return [formatTable([name, ...listBranchHeadings(target), 'Total'], rows), ...formulas.map(escapeInline)].join('\n');
}
