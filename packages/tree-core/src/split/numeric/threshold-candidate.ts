import { FRACTIONAL_BRANCH, type Split } from '../../model/tree.ts';
import { argMax } from '../../statistics/impurity.ts';
import type { Criterion } from '../criterion/criterion.ts';
import type { SplitterParams } from '../criterion/splitter-params.ts';
import type { Candidate } from '../selection/candidate.ts';
import { type BestThreshold, NO_SIDE } from './best-threshold.ts';

/** `computeThreshold` converts `low` and `high` to the threshold to store. */
export function createThresholdCandidate(
  criterion: Criterion,
  params: SplitterParams,
  feature: number,
  { gain, low, high, missingSide, leftWeight }: BestThreshold,
  candidateCount: number,
  computeThreshold: (low: number, high: number) => number,
): Candidate {
  const branchWeights = [leftWeight, criterion.weight - leftWeight];
  const toSplit = (): Split => {
    if (low === Infinity) return { kind: 'presence', feature };
    const defaultBranch = params.distributesMissing ? FRACTIONAL_BRANCH : argMax(branchWeights);
    return {
      kind: 'cuts',
      feature,
      cuts: [computeThreshold(low, high)],
      missingBranch: missingSide === NO_SIDE ? defaultBranch : missingSide,
    };
  };
  return { feature, gain, logCandidateCount: Math.log(Math.max(1, candidateCount)), branchWeights, toSplit };
}
