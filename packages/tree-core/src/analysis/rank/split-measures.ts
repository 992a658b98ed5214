import { computeEntropy, computeSum, type EntropyUnit } from '../../statistics/impurity.ts';
import { computeChiSquareTail } from '../../statistics/significance.ts';
import type { Target } from '../../table/target-column.ts';
import type { Impurities } from '../../task/definition/results.ts';
import type { ImpurityName } from '../../task/definition/task-definition.ts';
import { getImpurityTask } from '../../task/registry.ts';

export interface ChiSquare {
  readonly statistic: number;
  readonly degrees: number;
  readonly pValue: number;
  /** Bonferroni-adjusted for the number of thresholds or subsets searched. */
  readonly adjustedPValue: number;
}

export interface SplitMeasures {
  /** Information gain for classification; variance reduction for regression. */
  readonly gain: number;
  /** The weighted mean entropy or variance of the branches. */
  readonly remainder: number;
  readonly splitInfo: number;
  readonly gainRatio: number;
  readonly giniGain: number | null;
  readonly varianceReduction: number | null;
  readonly chiSquare: ChiSquare;
}

export function computeChiSquare(
  target: Target,
  parent: Impurities,
  branches: readonly Impurities[],
  logCandidateCount: number,
): ChiSquare {
  const { statistic, degrees } = getImpurityTask(target).testIndependence(
    parent,
    branches.filter(({ weight }) => weight > 0),
  );
  const pValue = degrees > 0 ? computeChiSquareTail(statistic, degrees) : 1;
  return { statistic, degrees, pValue, adjustedPValue: Math.min(1, Math.exp(Math.log(pValue) + logCandidateCount)) };
}

export function computeBranchImpurity(parent: Impurities, branches: readonly Impurities[], key: ImpurityName): number {
  return computeSum(branches.map((branch) => (branch.weight / parent.weight) * (branch[key] ?? 0)));
}

/**
 * Measures a split from its branches, whose union is `parent`. `excludedWeight` is the weight of rows in no branch: as
 * in C4.5, it scales the gain down and counts as one more branch in the split information.
 */
export function measureSplit(
  target: Target,
  parent: Impurities,
  branches: readonly Impurities[],
  excludedWeight: number,
  unit: EntropyUnit,
  chiSquare: ChiSquare,
): SplitMeasures {
  const presentFraction = parent.weight / (parent.weight + excludedWeight);
  const computeDecrease = (key: ImpurityName): number => {
    const decrease = (parent[key] ?? 0) - computeBranchImpurity(parent, branches, key);
    return decrease > (parent[key] ?? 0) * 1e-14 ? presentFraction * decrease : 0;
  };
  const [impurityName] = getImpurityTask(target).impurityNames;
  const gain = computeDecrease(impurityName);
  const splitInfo = computeEntropy([...branches.map(({ weight }) => weight), excludedWeight], unit);
  return {
    gain,
    remainder: computeBranchImpurity(parent, branches, impurityName),
    splitInfo,
    gainRatio: splitInfo > 0 ? gain / splitInfo : 0,
    giniGain: parent.gini === null ? null : computeDecrease('gini'),
    varianceReduction: parent.variance === null ? null : computeDecrease('variance'),
    chiSquare,
  };
}
