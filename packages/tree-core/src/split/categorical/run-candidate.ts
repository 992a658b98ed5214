import type { Split } from '../../model/tree.ts';
import { argMax } from '../../statistics/impurity.ts';
import { MISSING_CODE } from '../../table/table.ts';
import type { Criterion } from '../criterion/criterion.ts';
import { addStats, isFeasible, isSizeValid } from '../criterion/criterion.ts';
import { BestThreshold, NO_SIDE } from '../numeric/best-threshold.ts';
import { getMissingSides, resetLeft } from '../numeric/scan-bins.ts';
import type { Candidate } from '../selection/candidate.ts';
import type { LabelStats } from './label-stats.ts';

/**
 * Divides all `labelCount` codes into one run per element of `runs`, which lists the ascending codes that a node has. A
 * code between two runs joins the nearer one.
 */
export function extendRuns(runs: readonly (readonly number[])[], labelCount: number): number[][] {
  const starts = runs.map(([first], index) => (index === 0 ? 0 : ((runs[index - 1].at(-1) ?? 0) + first + 2) >> 1));
  return starts.map((start, index) =>
    Array.from({ length: (starts[index + 1] ?? labelCount) - start }, (_, offset) => start + offset),
  );
}

/** The best division of an ordered feature into lower and higher labels. Missing rows are placed as for a number. */
export function findRunCandidate(
  criterion: Criterion,
  feature: number,
  { codes, starts, histogram }: LabelStats,
  labelCount: number,
  left: Float64Array,
): Candidate | null {
  const first = Number(codes[0] === MISSING_CODE);
  const best = new BestThreshold();
  best.reset(-Infinity);
  for (const side of getMissingSides(first === 1)) {
    resetLeft(left, histogram, starts[0], side);
    for (let entry = first; entry < codes.length; entry++) {
      addStats(left, histogram, starts[entry]);
      if (!isSizeValid(criterion, criterion.getSize(left, 0))) continue;
      best.candidateCount++;
      const gain = criterion.computeGain(left);
      if (gain >= best.gain - criterion.tolerance && isFeasible(criterion, left, entry === codes.length - 1))
        best.update(
          gain,
          codes[entry],
          codes[entry + 1] ?? Infinity,
          side,
          criterion.getWeight(left, 0),
          criterion.tolerance,
        );
    }
  }
  if (!best.isFound) return null;
  const branchWeights = [best.leftWeight, criterion.weight - best.leftWeight];
  const toSplit = (): Split => {
    if (best.high === Infinity) return { kind: 'presence', feature };
    const otherBranch = argMax(branchWeights);
    const missingBranch = best.missingSide === NO_SIDE ? otherBranch : best.missingSide;
    return {
      kind: 'groups',
      feature,
      groups: extendRuns([[best.low], [best.high]], labelCount),
      otherBranch,
      missingBranch,
    };
  };
  return { feature, gain: best.gain, logCandidateCount: Math.log(best.candidateCount), branchWeights, toSplit };
}
