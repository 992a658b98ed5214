import type { Criterion, CriterionName } from './criterion.ts';
import { ImpurityCriterion } from './impurity-criterion.ts';
import type { SplitterParams } from './splitter-params.ts';

type CriterionFactory = (params: SplitterParams, statCount: number, classWeights: Float64Array | null) => Criterion;

const createImpurityCriterion: CriterionFactory = ({ criterion, l2Regularization }, statCount, classWeights) =>
  new ImpurityCriterion(criterion, statCount, classWeights, l2Regularization);

const CRITERIA: Record<CriterionName, CriterionFactory> = {
  gini: createImpurityCriterion,
  entropy: createImpurityCriterion,
  variance: createImpurityCriterion,
};

export function createCriterion(
  params: SplitterParams,
  statCount: number,
  classWeights: Float64Array | null = null,
): Criterion {
  return CRITERIA[params.criterion](params, statCount, classWeights);
}
