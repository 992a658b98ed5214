import type { NodeCandidates } from '../../learn/edit/manual-split.ts';
import type { Feature } from '../../model/model.ts';
import { formatBranchLabel } from '../../model/node-conditions.ts';
import type { Split } from '../../model/tree.ts';
import type { Team } from '../../runtime/executor.ts';
import { getSampleSize, type Sample } from '../../split/input/sample.ts';
import type { Candidate } from '../../split/selection/candidate.ts';
import { type SplitProblem, Splitter } from '../../split/splitter.ts';
import type { EntropyUnit } from '../../statistics/impurity.ts';
import type { Table } from '../../table/table.ts';
import type { Target } from '../../table/target-column.ts';
import type { Impurities } from '../../task/definition/results.ts';
import type { ImpurityName } from '../../task/definition/task-definition.ts';
import { getImpurityTask } from '../../task/registry.ts';
import { type BranchStatsComputer, createBranchStatsComputer } from '../../tree/grow/branch-stats.ts';
import { formatSplitFormulas } from './formulas.ts';
import { computeBranchImpurity, computeChiSquare, measureSplit, type SplitMeasures } from './split-measures.ts';

export interface BranchReport extends Impurities {
  readonly label: string;
}

/** The split of a set of rows on one feature, with all the statistics behind its score. */
export interface SplitReport extends SplitMeasures {
  readonly name: string;
  readonly type: Feature['type'];
  /** Null if the feature cannot split these rows. */
  readonly split: Split | null;
  /** Set for a binary numeric split. */
  readonly threshold: number | null;
  /** The weight of the rows with a missing value that are assigned to no single branch. */
  readonly missing: number;
  /** The `MAX_REPORTED_BRANCHES` largest, in branch order. The measures cover all `branchCount`. */
  readonly branches: readonly BranchReport[];
  readonly branchCount: number;
  /** The weighted mean impurity of the branches, by the measure that `formulas` use. */
  readonly branchImpurity: number;
  readonly formulas: readonly string[];
}

const MAX_REPORTED_BRANCHES = 64;

export interface ReportContext {
  readonly features: readonly Feature[];
  readonly target: Target;
  readonly measure: ImpurityName;
  readonly unit: EntropyUnit;
  /** Rows in no branch are spread over all branches, as in Weka's rankers, or discount the gain, as in C4.5. */
  readonly missing: 'spread' | 'discount';
  readonly table?: Table;
}

/** A split with the statistics of each branch, followed by those of the distributed rows. */
export interface SplitStats {
  readonly feature: number;
  readonly split: Split | null;
  readonly stats: readonly ArrayLike<number>[];
  readonly logCandidateCount: number;
}

export function createSplitReport(
  { feature, split, stats, logCandidateCount }: SplitStats,
  reportContext: ReportContext,
): SplitReport {
  const { features, target, unit } = reportContext;
  const { computeImpurities, mergeStats } = getImpurityTask(target);
  const computeImpurity = (branchStats: ArrayLike<number>): Impurities => computeImpurities(branchStats, unit);
  const byBranch = stats.slice(0, -1);
  const distributed = stats[stats.length - 1];
  const presentStats = byBranch.reduce((sum, branchStats) => mergeStats(sum, branchStats));
  const present = computeImpurity(presentStats);
  const presentBranches = byBranch.map(computeImpurity);
  const missing = computeImpurity(distributed).weight;
  const imputesMissing = missing > 0 && reportContext.missing === 'spread';
  const parent = imputesMissing ? computeImpurity(mergeStats(presentStats, distributed)) : present;
  const branches = imputesMissing
    ? byBranch.map((branchStats, branch) =>
        computeImpurity(mergeStats(branchStats, distributed, presentBranches[branch].weight / present.weight)),
      )
    : presentBranches;
  const excludedWeight = imputesMissing ? 0 : missing;
  const measures = measureSplit(
    target,
    parent,
    branches,
    excludedWeight,
    unit,
    computeChiSquare(target, present, presentBranches, logCandidateCount),
  );
  const largestBranches = [...branches.keys()]
    .sort((first, second) => branches[second].weight - branches[first].weight)
    .slice(0, MAX_REPORTED_BRANCHES);
  const labeled = largestBranches
    .sort((first, second) => first - second)
    .map((branch) => ({
      label: split ? formatBranchLabel(features, split, branch, reportContext.table) : 'all rows',
      ...branches[branch],
    }));
  return {
    name: features[feature].name,
    type: features[feature].type,
    ...measures,
    split,
    threshold: split?.kind === 'cuts' && split.cuts.length === 1 ? split.cuts[0] : null,
    missing,
    branches: labeled,
    branchCount: branches.length,
    branchImpurity: computeBranchImpurity(parent, branches, reportContext.measure),
    formulas:
      labeled.length === branches.length
        ? formatSplitFormulas(parent, labeled, excludedWeight, measures, reportContext.measure, unit)
        : [],
  };
}

/** The test of a multiway split has its own degrees of freedom, so it needs no adjustment unless its labels were merged. */
export function toSplitStats(
  { feature, toSplit, logCandidateCount, branchWeights, chaid }: Candidate,
  computeBranchStats: BranchStatsComputer,
): SplitStats {
  const split = toSplit();
  return {
    feature,
    split,
    stats: computeBranchStats(split),
    logCandidateCount: branchWeights.length > 2 && !chaid ? 0 : logCandidateCount,
  };
}

/** The result of searching one node, in memory or in SQL. */
export interface NodeSplits {
  readonly stats: readonly number[];
  /** The best split on each feature that has one. */
  readonly splits: readonly SplitStats[];
  /** The candidates of `splits`, in the same order. Null for a pure node. */
  readonly search: Pick<NodeCandidates, 'criterion' | 'candidates' | 'unit'> | null;
  readonly computeBranchStats: BranchStatsComputer;
}

export function findNodeSplits(problem: SplitProblem, sample: Sample, team?: Team): NodeSplits {
  const splitter = new Splitter(problem, getSampleSize(sample), team);
  const { rows, allFeatures } = splitter;
  rows.load(sample);
  const computeBranchStats = createBranchStatsComputer(problem.binnedFeatures, rows);
  const candidates = rows.isPure ? [] : splitter.findCandidates(allFeatures, null, null, 0);
  return {
    stats: rows.getNodeStats(),
    splits: candidates.map((candidate) => toSplitStats(candidate, computeBranchStats)),
    search: rows.isPure ? null : { criterion: splitter.criterion, candidates, unit: rows.scale.unit },
    computeBranchStats,
  };
}
