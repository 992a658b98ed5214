import { argMax, computeEntropy, computeGini, computeSum } from '../../statistics/impurity.ts';
import type { ImpurityName, ImpurityOperations, NodeLoss, TreeOperations } from '../definition/task-definition.ts';

/** Keeps the log loss finite for a class that a validation fold was not trained on. */
const MIN_PROBABILITY = 1e-6;

const computeZeroOneLoss: NodeLoss = ({ statCount, estimates }, observed, node) => {
  const counts = observed.subarray(node * statCount, (node + 1) * statCount);
  return computeSum(counts) - counts[argMax(estimates.subarray(node * statCount, (node + 1) * statCount))];
};

/** The Brier score has low variance, and the log loss penalizes the confident errors that it tolerates. */
const computeBrierAndLogLoss: NodeLoss = ({ statCount, estimates }, observed, node) => {
  let weight = 0;
  let squares = 0;
  let agreement = 0;
  let logLoss = 0;
  for (let index = node * statCount; index < (node + 1) * statCount; index++) {
    weight += observed[index];
    squares += estimates[index] ** 2;
    agreement += observed[index] * estimates[index];
    if (observed[index] > 0) logLoss -= observed[index] * Math.log(Math.max(MIN_PROBABILITY, estimates[index]));
  }
  return weight * (1 + squares) - 2 * agreement + logLoss * 0.5;
};

function computeTotalImpurity(stats: Float64Array, impurityName: ImpurityName): number {
  return computeSum(stats) * (impurityName === 'gini' ? computeGini(stats) : computeEntropy(stats));
}

export const CLASSIFICATION_TREE: TreeOperations & ImpurityOperations = {
  impurityNames: ['entropy', 'gini'],
  computeImpurities: (stats, unit) => ({
    weight: computeSum(stats),
    counts: Array.from(stats),
    entropy: computeEntropy(stats, unit),
    gini: computeGini(stats),
    mean: null,
    variance: null,
  }),
  computeTotalImpurity,
  computeSplitGain(parent, children, impurityName, rootWeight) {
    const computeRisk = (stats: Float64Array): number => computeTotalImpurity(stats, impurityName) / rootWeight;
    return computeRisk(parent) - computeSum(children.map(computeRisk));
  },
  // Pearson's test.
  testIndependence(parent, branches) {
    let statistic = 0;
    for (const { counts, weight } of branches) {
      for (const [code, count] of counts.entries()) {
        const expected = (weight * parent.counts[code]) / parent.weight;
        if (expected > 0) statistic += (count - expected) ** 2 / expected;
      }
    }
    const classCount = parent.counts.filter((count) => count > 0).length;
    return { statistic, degrees: Math.max(0, branches.length - 1) * (classCount - 1) };
  },
  // The G statistic.
  computeDeviance(parent, children) {
    const computeNats = (stats: Float64Array): number => computeSum(stats) * computeEntropy(stats, 'nats');
    return 2 * (computeNats(parent) - computeSum(children.map(computeNats)));
  },
  withRates(stats, rates) {
    const total = computeSum(stats);
    const clamped = Float64Array.from(rates, (rate) => Math.max(0, rate));
    const sum = computeSum(clamped);
    return clamped.map((rate) => (total * rate) / sum);
  },
  countOutputs: (statCount) => statCount,
  writeNodeValue({ statCount, stats, estimates }, node, { laplace, costFactors }) {
    const offset = node * statCount;
    let sum = 0;
    for (let code = 0; code < statCount; code++) {
      estimates[offset + code] = stats[offset + code] / (costFactors[code] ?? 1) + Number(laplace);
      sum += estimates[offset + code];
    }
    for (let code = 0; code < statCount; code++) estimates[offset + code] /= sum;
  },
  computeError: computeZeroOneLoss,
  computeValidationLoss: computeBrierAndLogLoss,
  computeErrorVariance: (error, weight) => (error * (1 - error)) / weight,
};
