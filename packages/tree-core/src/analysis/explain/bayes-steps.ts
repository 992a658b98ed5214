import type { BayesModel } from '../../model/model.ts';
import { bindFeatures } from '../../model/predict/bind-features.ts';
import { computeClassPriors, computePresentWeights, createLogLikelihood } from '../../model/predict/naive-bayes.ts';
import { predictBound } from '../../model/predict/predict.ts';
import { computeSum } from '../../statistics/impurity.ts';
import { takeRows } from '../../table/rows.ts';
import type { Table } from '../../table/table.ts';
import { requireClassification } from '../../task/classification/target.ts';
import { formatDecimal } from '../rank/formulas.ts';

export interface BayesFactor {
  /** The column; null for the prior. */
  readonly column: string | null;
  readonly value: number;
  readonly formula: string;
}

export interface BayesClassSteps {
  readonly label: string;
  /** The prior, then one likelihood per feature that has a known value. */
  readonly factors: readonly BayesFactor[];
  readonly product: number;
  readonly probability: number;
}

/** The naive Bayes computation for one row, factor by factor. */
export function bayesSteps(model: BayesModel, table: Table, row: number): BayesClassSteps[] {
  const { classes } = requireClassification(model.target, 'Naive Bayes', 'BAD_MODEL');
  const { featureValues } = bindFeatures(model, takeRows(table, Int32Array.of(row)));
  const { estimates } = predictBound(model, featureValues, 1);
  const { smoothing } = model.settings;
  const formatRatio = (count: number, total: number, categoryCount: number): string =>
    smoothing === 0
      ? `${formatDecimal(count)}/${formatDecimal(total)}`
      : `(${formatDecimal(count)} + ${smoothing})/(${formatDecimal(total)} + ${formatDecimal(smoothing * categoryCount)})`;
  const priors = computeClassPriors(model);
  return classes.map((label, index) => {
    const prior = `P(${label}) = ${formatRatio(model.classWeights[index], computeSum(model.classWeights), classes.length)}`;
    const factors: BayesFactor[] = [
      { column: null, value: priors[index], formula: `${prior} = ${formatDecimal(priors[index])}` },
    ];
    for (const [feature, { name, labels }] of model.features.entries()) {
      const [featureValue] = featureValues[feature];
      const likelihood = model.likelihoods[feature];
      if (likelihood.kind === 'counts' ? !(featureValue >= 0) : Number.isNaN(featureValue)) continue;
      const value = Math.exp(createLogLikelihood(model, feature)(featureValue, index));
      const expression =
        likelihood.kind === 'counts'
          ? `P(${name} = ${labels[featureValue]} | ${label}) = ${formatRatio(likelihood.counts[featureValue * classes.length + index], computePresentWeights(likelihood.counts, classes.length)[index], labels.length)}`
          : `f(${name} = ${formatDecimal(featureValue)} | ${label}) = normal(mean ${formatDecimal(likelihood.means[index])}, sd ${formatDecimal(likelihood.deviations[index])})`;
      factors.push({ column: name, value, formula: `${expression} = ${formatDecimal(value)}` });
    }
    return {
      label,
      factors,
      product: factors.reduce((product, { value }) => product * value, 1),
      probability: estimates[index],
    };
  });
}
