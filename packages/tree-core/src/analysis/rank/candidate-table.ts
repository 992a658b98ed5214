import type { CandidateReport } from './worked-steps.ts';

// The layout of a node's table of candidates, which the CLI and the dashboard share.

/** The largest tree that has a worked solution. Each node costs a split search on the training rows. */
export const MAX_SOLUTION_LEAVES = 64;
const MAX_EXPLAINED_CANDIDATES = 12;

/** The candidates whose formulas a page shows: the best ones, the node's split and the one that the rule selects. */
export function selectExplainedCandidates<Candidate extends Pick<CandidateReport, 'chosen' | 'isPreferred'>>(
  candidates: readonly Candidate[],
): Candidate[] {
  return candidates.filter(
    ({ chosen, isPreferred }, index) => chosen || isPreferred || index < MAX_EXPLAINED_CANDIDATES,
  );
}

interface ScoreColumn {
  readonly key: 'branchImpurity' | 'score' | 'penalty' | 'selectionScore';
  readonly title: string;
}

/** The numeric columns, named as in the formulas. The last is the one that the learner maximizes. */
export function listScoreColumns(steps: {
  readonly measure: string;
  readonly gainName: string;
  readonly scoreName: string;
  readonly candidates: readonly Pick<CandidateReport, 'penalty'>[];
}): ScoreColumn[] {
  const { measure, gainName, scoreName, candidates } = steps;
  const columns: ScoreColumn[] = [
    { key: 'branchImpurity', title: `Weighted ${measure === 'gini' ? 'Gini' : measure}` },
    { key: 'score', title: gainName },
  ];
  if (candidates.some(({ penalty }) => penalty !== null)) columns.push({ key: 'penalty', title: 'Penalty' });
  return scoreName === gainName ? columns : [...columns, { key: 'selectionScore', title: scoreName }];
}

/** The column name with the candidate's status. `isManual` tells whether the user chose the node's split. */
export function formatCandidateName(
  candidate: Pick<CandidateReport, 'name' | 'chosen' | 'tied' | 'isPreferred' | 'isEligible'>,
  isManual: boolean,
): string {
  const { name, chosen, tied, isPreferred, isEligible } = candidate;
  if (chosen) return `${name} (${isManual ? 'split by hand' : isPreferred ? 'chosen' : 'in the tree'})`;
  if (isPreferred) return `${name} (best by the rule)`;
  if (!isEligible) return `${name} (not eligible)`;
  return tied ? `${name} (tied)` : name;
}
