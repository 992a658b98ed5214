import type { BayesModel, Likelihood } from '../../model/model.ts';
import { NodeRows } from '../../split/input/node-rows.ts';
import { createSample } from '../../split/input/sample.ts';
import { createSplitTarget } from '../../split/input/split-target.ts';
import { computeSum } from '../../statistics/impurity.ts';
import { getModelBase, type Learner, type TrainingContext } from '../base/learner.ts';

/**
 * A floor on a class's standard deviation, relative to the column's, so that a constant class does not get zero
 * likelihood.
 */
const MIN_RELATIVE_DEVIATION = 1e-2;

function countLabels(node: NodeRows, codes: Int32Array, labelCount: number): Likelihood {
  const classCount = node.stats.length;
  const counts = new Float64Array(labelCount * classCount);
  for (let position = 0; position < node.count; position++) {
    const code = codes[node.sample.rows[position]];
    if (code >= 0) node.addRow(position, counts, code * classCount);
  }
  return { kind: 'counts', counts: Array.from(counts) };
}

/** Weighted means and sums of squares per class, updated online (West 1979). */
function fitNormals({ count, classCodes, increments, sample, stats }: NodeRows, values: Float64Array): Likelihood {
  const weights = new Float64Array(stats.length);
  const means = new Float64Array(stats.length);
  const squaredDeviations = new Float64Array(stats.length);
  for (let position = 0; position < count; position++) {
    const value = values[sample.rows[position]];
    if (Number.isNaN(value)) continue;
    const classIndex = classCodes[position];
    const delta = value - means[classIndex];
    weights[classIndex] += increments[position];
    means[classIndex] += delta * (increments[position] / weights[classIndex]);
    squaredDeviations[classIndex] += increments[position] * delta * (value - means[classIndex]);
  }
  const weight = computeSum(weights);
  const mean = computeSum(means.map((classValue, classIndex) => classValue * (weights[classIndex] / weight)));
  const deviation = Math.sqrt(
    computeSum(
      squaredDeviations.map(
        (classValue, classIndex) => classValue + weights[classIndex] * (means[classIndex] - mean) ** 2,
      ),
    ) / weight,
  );
  const isUninformative = !(deviation > 0 && deviation < Infinity);
  return {
    kind: 'normal',
    means: Array.from(means, (classValue, classIndex) =>
      isUninformative ? 0 : weights[classIndex] > 0 ? classValue : mean,
    ),
    deviations: Array.from(squaredDeviations, (classValue, classIndex) => {
      if (isUninformative) return 1;
      return weights[classIndex] > 1
        ? Math.max(Math.sqrt(classValue / (weights[classIndex] - 1)), MIN_RELATIVE_DEVIATION * deviation)
        : deviation;
    }),
  };
}

function fitNaiveBayes(context: TrainingContext): BayesModel {
  // Class weights would change only the priors, and the decision costs already account for them.
  const node = new NodeRows(createSplitTarget(context.targetColumn), context.rows.length);
  node.load(createSample(context.rows, context.weights));
  const likelihoods = context.binnedFeatures.map((binnedFeature) => {
    if (binnedFeature.kind === 'number') return fitNormals(node, binnedFeature.values);
    return binnedFeature.intervals
      ? fitNormals(node, binnedFeature.intervals.values)
      : countLabels(node, binnedFeature.codes, binnedFeature.labelCount);
  });
  return { kind: 'naive-bayes', ...getModelBase(context), classWeights: Array.from(node.stats), likelihoods };
}

export const NAIVE_BAYES_LEARNER: Learner = { tasks: ['classification'], options: ['smoothing'], fit: fitNaiveBayes };
