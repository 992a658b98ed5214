import { computeSum } from '../../statistics/impurity.ts';
import type { BayesModel } from '../model.ts';

export function computeClassPriors({ classWeights, settings }: BayesModel): number[] {
  const total = computeSum(classWeights) + settings.smoothing * classWeights.length;
  return classWeights.map((weight) => (weight + settings.smoothing) / total);
}

/** The weight of each class among the rows that have a value of a categorical feature. */
export function computePresentWeights(counts: readonly number[], classCount: number): number[] {
  const weights = new Array<number>(classCount).fill(0);
  for (let index = 0; index < counts.length; index++) weights[index % classCount] += counts[index];
  return weights;
}

/** ln P(value | class) for one feature. A missing value or an unseen label gives 0. */
export function createLogLikelihood(model: BayesModel, feature: number): (value: number, classIndex: number) => number {
  const likelihood = model.likelihoods[feature];
  const classCount = model.classWeights.length;
  if (likelihood.kind === 'normal') {
    const { means, deviations } = likelihood;
    const logScales = deviations.map((deviation) => Math.log(deviation * Math.sqrt(2 * Math.PI)));
    return (value, classIndex) =>
      Number.isNaN(value)
        ? 0
        : -0.5 * ((value - means[classIndex]) / deviations[classIndex]) ** 2 - logScales[classIndex];
  }
  const { smoothing } = model.settings;
  const present = computePresentWeights(likelihood.counts, classCount);
  const labelCount = likelihood.counts.length / classCount;
  const logs = Float64Array.from(likelihood.counts, (count, index) => {
    const total = present[index % classCount] + smoothing * labelCount;
    return Math.log(total > 0 ? (count + smoothing) / total : 1 / labelCount);
  });
  return (value, classIndex) => (value >= 0 ? logs[value * classCount + classIndex] : 0);
}

/** ln(prior * likelihoods) per row and class. A row with zero likelihood under every class gets the priors. */
export function computeBayesScores(
  model: BayesModel,
  featureValues: readonly Float64Array[],
  rowCount: number,
): Float64Array {
  const logPriors = computeClassPriors(model).map(Math.log);
  const classCount = logPriors.length;
  const scores = new Float64Array(rowCount * classCount);
  for (const [feature, column] of featureValues.entries()) {
    const getLogLikelihood = createLogLikelihood(model, feature);
    for (let row = 0; row < rowCount; row++) {
      for (let classIndex = 0; classIndex < classCount; classIndex++)
        scores[row * classCount + classIndex] += getLogLikelihood(column[row], classIndex);
    }
  }
  for (let start = 0; start < scores.length; start += classCount) {
    let isPossible = false;
    for (let classIndex = 0; classIndex < classCount; classIndex++) {
      scores[start + classIndex] += logPriors[classIndex];
      isPossible ||= scores[start + classIndex] > -Infinity;
    }
    if (!isPossible) scores.set(logPriors, start);
  }
  return scores;
}
