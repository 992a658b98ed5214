import { FRACTIONAL_BRANCH, type Split } from '../../model/tree.ts';
import { argMax } from '../../statistics/impurity.ts';
import { computeLogSubsetCount } from '../../statistics/significance.ts';
import { MISSING_CODE } from '../../table/table.ts';
import { addStats, type Criterion, clearStats } from '../criterion/criterion.ts';
import type { SplitterParams } from '../criterion/splitter-params.ts';
import type { Candidate } from '../selection/candidate.ts';
import type { LabelStats } from './label-stats.ts';
import { findBestSubset } from './subset-search.ts';

/** With more labels than this, the labels absent from a node go to one empty branch instead of one each. */
const MAX_EMPTY_BRANCHES = 64;
const SINGLETON_GROUPS: readonly (readonly number[])[] = Array.from({ length: MAX_EMPTY_BRANCHES }, (_, code) => [
  code,
]);

/** A binary partition of the labels, with missing as one more label. The first label is always on the left. */
export function findSubsetCandidate(
  criterion: Criterion,
  params: SplitterParams,
  feature: number,
  labels: LabelStats,
  scratch: Float64Array,
): Candidate | null {
  const { gain, entries } = findBestSubset(criterion, labels, scratch, params.isExact);
  if (entries.length === 0) return null;
  const { codes, starts, histogram } = labels;
  const hasMissing = codes[0] === MISSING_CODE;
  const chosenBranch = entries.includes(Number(hasMissing)) ? 0 : 1;
  const chosenWeight = entries.reduce((weight, entry) => weight + criterion.getWeight(histogram, starts[entry]), 0);
  const branchWeights = [criterion.weight - chosenWeight, criterion.weight - chosenWeight];
  branchWeights[chosenBranch] = chosenWeight;
  const toSplit = (): Split => {
    const branches = codes.map(() => 1 - chosenBranch);
    for (const entry of entries) branches[entry] = chosenBranch;
    const groups = [0, 1].map((branch) =>
      codes.filter((code, entry) => code !== MISSING_CODE && branches[entry] === branch),
    );
    if (groups[1].length === 0) return { kind: 'presence', feature };
    const otherBranch = argMax(branchWeights);
    return { kind: 'groups', feature, groups, otherBranch, missingBranch: hasMissing ? branches[0] : otherBranch };
  };
  return { feature, gain, logCandidateCount: computeLogSubsetCount(codes.length), branchWeights, toSplit };
}

/** The entry that loses least by absorbing the missing rows (entry 0), and the proxy improvement that they add. */
function findBestMissingBranch(
  criterion: Criterion,
  { starts, histogram }: LabelStats,
  scratch: Float64Array,
): { entry: number; improvement: number } {
  let best = { entry: 1, improvement: -Infinity };
  for (let entry = 1; entry < starts.length; entry++) {
    clearStats(scratch);
    addStats(scratch, histogram, starts[0]);
    addStats(scratch, histogram, starts[entry]);
    const improvement = criterion.computeProxy(scratch, 0) - criterion.computeProxy(histogram, starts[entry]);
    if (improvement > best.improvement + criterion.tolerance) best = { entry, improvement };
  }
  return best;
}

/**
 * One branch per label, or per interval if `cuts` is set. The criterion must already exclude distributed rows.
 */
export function createMultiwayCandidate(
  criterion: Criterion,
  params: SplitterParams,
  feature: number,
  labels: LabelStats,
  { labelCount, thresholds }: { labelCount: number; thresholds: readonly number[] | undefined },
  scratch: Float64Array,
): Candidate | null {
  const first = Number(labels.codes[0] === MISSING_CODE);
  const branchCount = labels.codes.length - first;
  if (branchCount < 2) return null;
  const { histogram, starts } = labels;
  const branchWeights: number[] = [];
  let proxyImprovement = 0;
  let validBranchCount = 0;
  for (let entry = first; entry < starts.length; entry++) {
    branchWeights.push(criterion.getWeight(histogram, starts[entry]));
    proxyImprovement += criterion.computeProxy(histogram, starts[entry]);
    validBranchCount += +(criterion.getSize(histogram, starts[entry]) >= criterion.minSize);
  }
  let gain = proxyImprovement - criterion.proxyImprovement;
  let missingIndex = -1;
  if (first === 1 && !params.distributesMissing) {
    const { entry, improvement } = findBestMissingBranch(criterion, labels, scratch);
    missingIndex = entry - 1;
    gain += improvement;
    branchWeights[missingIndex] += criterion.getWeight(histogram, starts[0]);
    const branchSize = criterion.getSize(histogram, starts[entry]);
    validBranchCount += +(
      branchSize < criterion.minSize && branchSize + criterion.getSize(histogram, starts[0]) >= criterion.minSize
    );
  }
  if (validBranchCount < (params.selection === 'c45' ? 2 : branchCount)) return null;
  const toSplit = (): Split => {
    const codes = labels.codes.slice(first);
    const listsAllLabels = thresholds !== undefined || labelCount <= MAX_EMPTY_BRANCHES;
    const getBranch = (entry: number): number => (listsAllLabels ? codes[entry] : entry);
    const otherBranch = params.distributesMissing ? FRACTIONAL_BRANCH : getBranch(argMax(branchWeights));
    const missingBranch = missingIndex < 0 ? otherBranch : getBranch(missingIndex);
    if (thresholds) return { kind: 'cuts', feature, cuts: thresholds, missingBranch };
    const groups = listsAllLabels ? SINGLETON_GROUPS.slice(0, labelCount) : codes.map((code) => [code]);
    if (listsAllLabels || codes.length === labelCount)
      return { kind: 'groups', feature, groups, otherBranch, missingBranch };
    return { kind: 'groups', feature, groups: [...groups, []], otherBranch: codes.length, missingBranch };
  };
  return {
    feature,
    gain,
    logCandidateCount: ((branchCount - 2) * criterion.degreesPerBranch) / 2,
    branchWeights,
    toSplit,
  };
}
