import { computeEntropy, computeSum } from '../../statistics/impurity.ts';
import type { ImpurityOperations, NodeLoss, TreeOperations } from '../definition/task-definition.ts';
import { MEAN, SUM_SQUARED_DEVIATIONS, WEIGHT } from './layout.ts';

export const computeSquaredError: NodeLoss = ({ statCount, estimates }, observed, node) => {
  const offset = node * statCount;
  const bias = observed[offset + MEAN] - estimates[node];
  return observed[offset + SUM_SQUARED_DEVIATIONS] + observed[offset + WEIGHT] * bias ** 2;
};

function computeBetweenSumOfSquares(parent: Float64Array, children: readonly Float64Array[]): number {
  return computeSum(children.map((child) => child[WEIGHT] * (child[MEAN] - parent[MEAN]) ** 2));
}

export const REGRESSION_TREE: TreeOperations & ImpurityOperations = {
  impurityNames: ['variance'],
  computeImpurities(stats) {
    const weight = stats[WEIGHT];
    const mean = weight > 0 ? stats[MEAN] : null;
    const variance = weight > 0 ? stats[SUM_SQUARED_DEVIATIONS] / weight : 0;
    return { weight, counts: [], entropy: null, gini: null, mean, variance };
  },
  computeTotalImpurity: (stats) => stats[SUM_SQUARED_DEVIATIONS],
  // The between-group sum of squares, because a boosted tree stores no squared deviations.
  computeSplitGain: computeBetweenSumOfSquares,
  // The score test of equal means.
  testIndependence({ mean: parentMean, variance }, branches) {
    const between = computeSum(branches.map(({ weight, mean }) => weight * ((mean ?? 0) - (parentMean ?? 0)) ** 2));
    return { statistic: variance ? between / variance : 0, degrees: Math.max(0, branches.length - 1) };
  },
  // The score statistic, which unlike the likelihood ratio is finite for pure children. An outlier inflates it, so it is
  // capped at what a permutation test can give for these branch sizes.
  computeDeviance: (parent, children) =>
    Math.min(
      computeBetweenSumOfSquares(parent, children) / (parent[SUM_SQUARED_DEVIATIONS] / parent[WEIGHT]) || 0,
      2 *
        parent[WEIGHT] *
        computeEntropy(
          children.map((child) => child[WEIGHT]),
          'nats',
        ),
    ),
  withRates: (stats, [mean]) => stats.with(MEAN, mean),
  countOutputs: () => 1,
  writeNodeValue({ statCount, stats, estimates }, node) {
    estimates[node] = stats[node * statCount + MEAN];
  },
  computeError: computeSquaredError,
  computeValidationLoss: computeSquaredError,
  computeErrorVariance: (_error, _weight, foldVariance) => foldVariance,
};
