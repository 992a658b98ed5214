import type { Feature } from '../../model/model.ts';
import { FRACTIONAL_BRANCH, getBranchCount, type Split } from '../../model/tree.ts';
import { createMultiwayCandidate, findSubsetCandidate } from '../../split/categorical/categorical-candidates.ts';
import { findRunCandidate } from '../../split/categorical/run-candidate.ts';
import type { Criterion } from '../../split/criterion/criterion.ts';
import { createCriterion } from '../../split/criterion/registry.ts';
import type { SplitterParams } from '../../split/criterion/splitter-params.ts';
import { findInterval } from '../../split/input/binned-feature.ts';
import { BestThreshold } from '../../split/numeric/best-threshold.ts';
import { type BinStats, getMissingSides, markCandidateBins, scanEdges } from '../../split/numeric/scan-bins.ts';
import { createThresholdCandidate } from '../../split/numeric/threshold-candidate.ts';
import type { Candidate } from '../../split/selection/candidate.ts';
import { computePenaltyPerNat, initializeCriterion, NEAR_BEST_FRACTION } from '../../split/selection/select-split.ts';
import { MAX_VALUE_BINS } from '../../table/binning/binning.ts';
import { computeDateThreshold, computeNumberThreshold } from '../../table/binning/threshold.ts';
import { MISSING_CODE } from '../../table/table.ts';
import type { Target } from '../../table/target-column.ts';
import { getImpurityTask } from '../../task/registry.ts';
import {
  addSums,
  type ColumnHistogram,
  getSumCount,
  type NodeHistograms,
  refineBins,
  sumHistogram,
  toNodeStats,
} from './node-histograms.ts';

export interface SearchedNode {
  /** Set to the whole node. */
  readonly criterion: Criterion;
  readonly candidates: readonly Candidate[];
}

function toBinStats({ bins, missing }: ColumnHistogram): BinStats {
  return {
    histogram: Float64Array.from(missing.concat(bins.flatMap(({ sums }) => sums))),
    offset: 0,
    edges: Float64Array.from([Number.NaN, ...bins.map(({ high }) => high)]),
  };
}

/** Searches the current histograms of one node, and marks the bins that may still contain a relevant threshold. */
function searchNode(
  histograms: NodeHistograms,
  node: number,
  features: readonly Feature[],
  params: SplitterParams,
  minGainFraction: number,
): SearchedNode & { candidateBins: Uint8Array[] } {
  const nodeHistograms = histograms.byNode[node];
  const statCount = getSumCount(histograms.target);
  const criterion = createCriterion(params, statCount);
  const stats = Float64Array.from(sumHistogram(nodeHistograms[0]));
  const left = new Float64Array(statCount);
  const prepareMissingSides = ({ histogram }: BinStats): readonly number[] => {
    initializeCriterion(criterion, params, stats, 1);
    if (params.distributesMissing) criterion.setNode(stats, histogram, 0);
    return getMissingSides(!params.distributesMissing && criterion.getWeight(histogram, 0) > 0);
  };
  const columns = nodeHistograms.map(toBinStats);
  const bestByFeature = features.map(({ type, labels, isOrdered }, feature): Candidate | null => {
    const { bins } = nodeHistograms[feature];
    const { histogram, edges } = columns[feature];
    const sides = prepareMissingSides(columns[feature]);
    if (type === 'category') {
      const first = criterion.getWeight(histogram, 0) > 0 ? 0 : 1;
      const codes = [MISSING_CODE, ...bins.map(({ low }) => low)].slice(first);
      const labelStats = { codes, starts: codes.map((_, entry) => (entry + first) * statCount), histogram };
      if (isOrdered && !params.isMultiway) return findRunCandidate(criterion, feature, labelStats, labels.length, left);
      return params.isMultiway
        ? createMultiwayCandidate(
            criterion,
            params,
            feature,
            labelStats,
            { labelCount: labels.length, thresholds: undefined },
            left,
          )
        : findSubsetCandidate(criterion, params, feature, labelStats, left);
    }
    const best = new BestThreshold();
    best.reset(-Infinity);
    for (const side of sides) scanEdges(criterion, columns[feature], side, left, best);
    const isLowCardinality =
      (histograms.source.columnStatistics.get(features[feature].name)?.distinct ?? 0) <= MAX_VALUE_BINS;
    const candidateCount = isLowCardinality ? best.candidateCount : Math.min(MAX_VALUE_BINS, criterion.size - 1);
    const computeThreshold = (low: number): number =>
      (type === 'date' ? computeDateThreshold : computeNumberThreshold)(low, bins[edges.indexOf(low)].low);
    return best.isFound
      ? createThresholdCandidate(criterion, params, feature, best, candidateCount, computeThreshold)
      : null;
  });
  const candidates = bestByFeature.filter((candidate) => candidate !== null);
  initializeCriterion(criterion, params, stats, 1);
  const penaltyPerNat =
    params.selection === 'penalized' && minGainFraction === NEAR_BEST_FRACTION ? computePenaltyPerNat(criterion) : 0;
  const bestGain = Math.max(
    0,
    ...candidates.map(({ gain, logCandidateCount }) => gain - logCandidateCount * penaltyPerNat),
  );
  const candidateBins = nodeHistograms.map(({ bins }, feature) => {
    const marks = new Uint8Array(bins.length + 1);
    const isMixed = Uint8Array.from([0, ...bins.map(({ low, high }) => Number(low < high))]);
    for (const side of prepareMissingSides(columns[feature])) {
      const gainThreshold =
        Math.max(minGainFraction * bestGain, bestByFeature[feature]?.gain ?? 0) - 2 * criterion.tolerance;
      markCandidateBins(criterion, columns[feature], side, left, isMixed, gainThreshold, marks);
    }
    return marks.subarray(1);
  });
  initializeCriterion(criterion, params, stats, 1);
  return { criterion, candidates, candidateBins };
}

/**
 * The exact candidates of each node, equal to those of `Splitter.findCandidates`. The histogram columns must be
 * `features`.
 */
export async function searchHistograms(
  histograms: NodeHistograms,
  features: readonly Feature[],
  params: SplitterParams,
  minGainFraction: number,
): Promise<SearchedNode[]> {
  const searched: ReturnType<typeof searchNode>[] = [];
  await refineBins(histograms, (node) => {
    if (!searched[node] || searched[node].candidateBins.some((marks) => marks.includes(1)))
      searched[node] = searchNode(histograms, node, features, params, minGainFraction);
    return searched[node].candidateBins;
  });
  return searched;
}

/** The statistics of each branch, followed by those of the distributed rows. No bin may contain a threshold. */
export function sumBranchStats(
  histograms: NodeHistograms,
  { bins, missing }: ColumnHistogram,
  split: Split,
): number[][] {
  const count = getBranchCount(split);
  const parts = Array.from({ length: count + 1 }, (): number[][] => []);
  const branchByCode = new Map(
    split.kind === 'groups'
      ? split.groups.flatMap((group, branch) => group.map((code) => [code, branch] as const))
      : [],
  );
  const add = (branch: number, sums: number[]): number =>
    parts[branch === FRACTIONAL_BRANCH ? count : branch].push(sums);
  for (const { low, sums } of bins) {
    add(
      split.kind === 'presence'
        ? 0
        : split.kind === 'cuts'
          ? findInterval(split.cuts, low)
          : (branchByCode.get(low) ?? split.otherBranch),
      sums,
    );
  }
  add(split.kind === 'presence' ? 1 : split.missingBranch, missing);
  return parts.map((part) => toNodeStats(addSums(part, missing.length), histograms));
}

/** Refines bins until none contains one of the column's thresholds. */
export function refineAtThresholds(
  histograms: NodeHistograms,
  getThresholds: (column: number) => readonly number[],
): Promise<void> {
  return refineBins(histograms, (node) =>
    histograms.byNode[node].map(({ bins }, column) =>
      bins.map(({ low, high }) =>
        Number(findInterval(getThresholds(column), low) !== findInterval(getThresholds(column), high)),
      ),
    ),
  );
}

export function isPure(target: Target, stats: ArrayLike<number>): boolean {
  const task = getImpurityTask(target);
  return task.computeImpurities(stats, 'nats')[task.impurityNames[0]] === 0;
}
