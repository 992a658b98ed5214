import type { EnsembleMember, EnsembleModel, Model, TreeModel } from '../../model/model.ts';
import { bindFeatures } from '../../model/predict/bind-features.ts';
import { createLogLikelihood } from '../../model/predict/naive-bayes.ts';
import { getNodeEstimates, listLeaves } from '../../model/tree.ts';
import { LeafwiseError } from '../../runtime/errors.ts';
import { takeRows } from '../../table/rows.ts';
import type { Table } from '../../table/table.ts';
import { getOutputCount } from '../../task/registry.ts';
import { addShapleyValues } from './tree-shap.ts';

export interface Contributions {
  /** What the values sum to: the prediction itself, or the raw scores before the link function. */
  readonly scale: 'estimate' | 'score';
  /** The mean model output over the training rows, per output. */
  readonly base: readonly number[];
  /** The contribution of each feature to each output. */
  readonly columns: readonly { readonly name: string; readonly values: readonly number[] }[];
}

function listMembers(model: TreeModel | EnsembleModel): readonly EnsembleMember[] {
  return model.kind === 'tree' ? [{ tree: model.tree, weight: 1, firstOutput: 0 }] : model.members;
}

export function getContributionScale(model: Model): Contributions['scale'] {
  return model.kind === 'tree' || (model.kind === 'ensemble' && model.link === 'identity') ? 'estimate' : 'score';
}

/** `[row][feature][output]`: Shapley values or, for naive Bayes, log-likelihoods. */
export function computeContributionValues(
  model: Model,
  featureValues: readonly Float64Array[],
  rowCount: number,
): Float64Array {
  const outputCount = getOutputCount(model);
  const values = new Float64Array(rowCount * featureValues.length * outputCount);
  if (model.kind !== 'naive-bayes') {
    for (const member of listMembers(model)) addShapleyValues(member, featureValues, rowCount, outputCount, values);
    return values;
  }
  for (const [feature, column] of featureValues.entries()) {
    const getLogLikelihood = createLogLikelihood(model, feature);
    for (let row = 0; row < rowCount; row++)
      for (let output = 0; output < outputCount; output++)
        values[(row * featureValues.length + feature) * outputCount + output] = getLogLikelihood(column[row], output);
  }
  return values;
}

/** The exact Shapley value of each feature for one row. */
export function contributions(model: Model, table: Table, row: number): Contributions {
  if (model.kind === 'naive-bayes')
    throw new LeafwiseError(
      'UNSUPPORTED',
      'Contributions require a tree model, not naive-bayes. Use its worked steps instead.',
    );
  const { featureValues } = bindFeatures(model, takeRows(table, Int32Array.of(row)));
  const outputCount = getOutputCount(model);
  const base: number[] = model.kind === 'tree' ? new Array(outputCount).fill(0) : [...model.base];
  for (const { tree, weight, firstOutput } of listMembers(model))
    for (const leaf of listLeaves(tree))
      for (const [output, estimate] of getNodeEstimates(tree, leaf).entries())
        base[firstOutput + output] += (weight * estimate * tree.cover[leaf]) / tree.cover[0];
  const values = computeContributionValues(model, featureValues, 1);
  return {
    scale: getContributionScale(model),
    base,
    columns: model.features.map(({ name }, feature) => ({
      name,
      values: Array.from(values.subarray(feature * outputCount, (feature + 1) * outputCount)),
    })),
  };
}
