import { computeSum } from '../statistics/impurity.ts';
import { applySoftmax } from '../statistics/softmax.ts';
import { getClasses } from '../task/registry.ts';
import type { Model } from './model.ts';
import { getNodeEstimates, getNodeStats } from './tree.ts';

/** The fraction of each class in training, as the model's probabilities reflect it. */
export function getClassShares(model: Model): number[] {
  const weights = getClassWeights(model);
  const total = computeSum(weights);
  return weights.map((weight) => weight / total);
}

function getClassWeights(model: Model): number[] {
  // An imported model does not record them. A tie makes the second of two classes the default, as in its library.
  if (model.origin) return getClasses(model.target).map(() => 1);
  if (model.kind === 'naive-bayes') return [...model.classWeights];
  if (model.kind === 'tree') return Array.from(getNodeEstimates(model.tree, 0));
  if (model.link === 'identity')
    return model.base.map((_, output) =>
      computeSum(model.members.map(({ tree, weight }) => weight * tree.estimates[output])),
    );
  const firstTree = model.members.at(0)?.tree;
  return Array.from(
    firstTree?.task === 'classification'
      ? getNodeStats(firstTree, 0)
      : applySoftmax(Float64Array.from(model.base), model.base.length),
  );
}
