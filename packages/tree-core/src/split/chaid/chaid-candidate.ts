import type { Split } from '../../model/tree.ts';
import { argMax, computeSum } from '../../statistics/impurity.ts';
import { MISSING_CODE } from '../../table/table.ts';
import type { LabelStats } from '../categorical/label-stats.ts';
import { extendRuns } from '../categorical/run-candidate.ts';
import type { Criterion } from '../criterion/criterion.ts';
import type { SplitterParams } from '../criterion/splitter-params.ts';
import type { CategoricalFeature } from '../input/binned-feature.ts';
import type { Candidate } from '../selection/candidate.ts';
import { computeLogMultiplier } from './bonferroni.ts';
import { getGroupWeight, testGroups } from './group-test.ts';
import type { LabelGroup } from './merge-labels.ts';
import { isMissingGroup, mergeLabels } from './merge-labels.ts';

/** Merging takes time cubic in the number of unordered labels, so the rarest beyond this many start as one group. */
const MAX_FREE_LABELS = 128;

/** One group per label, with the missing label last. */
function createInitialGroups(
  params: SplitterParams,
  statCount: number,
  { codes, starts, histogram }: LabelStats,
  isOrdered: boolean,
): LabelGroup[] {
  const groups = codes.map((code, entry): LabelGroup => {
    const sums: number[] = [];
    for (let statIndex = 0; statIndex < statCount; statIndex++) sums.push(histogram[starts[entry] + statIndex]);
    return { codes: [code], sums };
  });
  const missing = groups.splice(0, Number(codes[0] === MISSING_CODE));
  if (isOrdered || groups.length <= MAX_FREE_LABELS) return [...groups, ...missing];
  const rarest = new Set<LabelGroup>(
    groups
      .toSorted((first, second) => getGroupWeight(params, second.sums) - getGroupWeight(params, first.sums))
      .slice(MAX_FREE_LABELS - 1),
  );
  const pooled = groups.filter((group) => rarest.has(group));
  const pool = {
    codes: pooled.map(({ codes: [code] }) => code),
    sums: pooled[0].sums.map((_, statIndex) => computeSum(pooled.map(({ sums }) => sums[statIndex]))),
  };
  return [...groups.filter((group) => !rarest.has(group)), pool, ...missing];
}

function createSplit(
  feature: number,
  { labelCount, isOrdered, intervals }: CategoricalFeature,
  groups: readonly LabelGroup[],
  branchWeights: readonly number[],
): Split {
  const present = groups
    .filter((group) => !isMissingGroup(group))
    .map(({ codes }) => codes.filter((code) => code !== MISSING_CODE));
  if (present.length === 1) return { kind: 'presence', feature };
  const otherBranch = argMax(branchWeights.slice(0, present.length));
  const branchWithMissing = groups.findIndex(({ codes }) => codes[0] === MISSING_CODE);
  const missingBranch = branchWithMissing < 0 ? otherBranch : branchWithMissing;
  const codes = isOrdered ? extendRuns(present, labelCount) : present;
  if (intervals)
    return {
      kind: 'cuts',
      feature,
      cuts: codes.slice(1).map(([first]) => intervals.thresholds[first - 1]),
      missingBranch,
    };
  return {
    kind: 'groups',
    feature,
    groups: groups.map((_, branch) => codes[branch] ?? []),
    otherBranch,
    missingBranch,
  };
}

/** CHAID's split on one feature. Its `logCandidateCount` is the Bonferroni multiplier. */
export function findChaidCandidate(
  criterion: Criterion,
  params: SplitterParams,
  feature: number,
  labels: LabelStats,
  binnedFeature: CategoricalFeature,
): Candidate | null {
  const { isOrdered } = binnedFeature;
  const initialGroups = createInitialGroups(params, criterion.statCount, labels, isOrdered);
  const { groups, merges } = mergeLabels(params, criterion.minSize, initialGroups, isOrdered);
  const branchSums = groups.map(({ sums }) => sums);
  const branchWeights = branchSums.map((sums) => getGroupWeight(params, sums));
  if (branchWeights.some((weight) => weight < criterion.minSize)) return null;
  const orderedKind = labels.codes[0] === MISSING_CODE ? 'floating' : 'monotonic';
  return {
    feature,
    gain:
      computeSum(branchSums.map((sums) => criterion.computeProxy(Float64Array.from(sums), 0))) -
      criterion.proxyImprovement,
    logCandidateCount: computeLogMultiplier(isOrdered ? orderedKind : 'free', initialGroups.length, groups.length),
    branchWeights,
    chaid: { merges, test: testGroups(params, branchSums), thresholds: binnedFeature.intervals?.thresholds },
    toSplit: () => createSplit(feature, binnedFeature, groups, branchWeights),
  };
}
