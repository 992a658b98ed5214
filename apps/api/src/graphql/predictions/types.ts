import type {
  Alternative,
  BayesClassSteps,
  BayesFactor,
  Contributions,
  Explanation,
  ExplanationStep,
  Reason,
} from '@leafwise/tree-core';
import type { ColumnValue } from '@leafwise/tree-core/internal';
import { Float, Int } from 'type-graphql';
import type { Prediction, PredictionBatch } from '../../operations/predictions.ts';
import type { StoredScoring } from '../../services/scoring.ts';
import { defineInputType, defineObjectType, EstimateList, nullable } from '../define-type.ts';
import { CellScalar } from '../scalars.ts';
import { ESTIMATE_FIELDS } from '../segments/types.ts';

export const ColumnValueInput = defineInputType<ColumnValue>(
  'ColumnValue',
  'One feature value of a prediction input.',
  {
    column: [String, 'The column name.'],
    value: [nullable(CellScalar), 'Null or empty for a missing value. Text is read as a cell of the training file.'],
  },
);

const StepType = defineObjectType<ExplanationStep>('ExplanationStep', 'One split on the decision path.', {
  node: [Int, 'The id of the child node.'],
  column: [String, 'The split column.'],
  value: [nullable(CellScalar), 'The input value.'],
  description: [String, 'The condition in plain English.'],
  estimates: [EstimateList, 'The estimates at the child node.'],
  effects: [EstimateList, 'The change in each estimate.'],
});

const ReachedLeafType = defineObjectType<Explanation['leaves'][number]>(
  'ReachedLeaf',
  'A leaf that the input may reach.',
  {
    id: [Int, 'The node id.'],
    share: [Float, 'Its weight in the prediction.'],
    rowCount: [Float, 'The number of training rows that satisfy its condition.'],
    rate: [nullable(Float), 'Among those rows, the rate of its predicted class, or the mean.'],
    low: [nullable(Float), 'The lower end of the 95% interval of `rate`.'],
    high: [nullable(Float), 'The upper end of the 95% interval of `rate`.'],
    description: [String, 'The condition in plain English.'],
    ...ESTIMATE_FIELDS,
  },
);

const ValueChangeType = defineObjectType<Alternative['changes'][number]>(
  'ValueChange',
  'A change to one input value.',
  {
    column: [String, 'The column name.'],
    from: [nullable(CellScalar), 'The current value.'],
    description: [String, 'The required value, in plain English.'],
  },
);

const AlternativeType = defineObjectType<Alternative>(
  'Alternative',
  'A counterfactual: changes that alter the prediction.',
  {
    leaf: [Int, 'The id of the resulting leaf or, if several are averaged, of the one with the largest share.'],
    changes: [[ValueChangeType], 'One per changed column.'],
    ...ESTIMATE_FIELDS,
  },
);

export const ExplanationType = defineObjectType<Explanation>('Explanation', "The explanation of a tree's prediction.", {
  start: [EstimateList, 'The estimates at the root.'],
  steps: [[StepType], 'The decision path, up to the first undetermined split.'],
  leaves: [[ReachedLeafType], 'One leaf or, if a value is unknown or distributed, all leaves that are averaged.'],
  alternatives: [[AlternativeType], 'The smallest changes that alter the prediction.'],
});

const ProbabilityType = defineObjectType<NonNullable<Prediction['classes']>[number]>(
  'ClassProbability',
  'The predicted probability of one class.',
  {
    label: [String, 'The class label.'],
    probability: [Float, 'From 0 to 1.'],
  },
);

const ABSENT_COLUMNS_FIELD = [[String], 'The columns that the model needs and the input lacks.'] as const;

export const PredictionBatchType = defineObjectType<PredictionBatch>(
  'PredictionBatch',
  'The predictions for a list of rows, as lists in the same order.',
  {
    predictions: [[CellScalar], 'For each row, a class label or a number.'],
    classes: [nullable([String]), 'The class labels, in the order of the estimates; null for regression.'],
    estimates: [[[Float]], 'For each row, one probability per class, or the predicted number.'],
    leaves: [
      nullable([nullable(Int)]),
      'For each row, the leaf id, or null if several are averaged. Null unless the model is a single tree.',
    ],
    reasons: [
      nullable([[String]]),
      'For each row, its strongest reasons in words. Null unless `options` sets `reasons`.',
    ],
    absentColumns: ABSENT_COLUMNS_FIELD,
    notices: [[String], 'Warnings, such as absent columns and labels not seen in training.'],
  },
);

export const PredictionType = defineObjectType<Prediction>('Prediction', 'The prediction for one input.', {
  ...ESTIMATE_FIELDS,
  classes: [nullable([ProbabilityType]), 'The estimates with their class labels; null for regression.'],
  leaf: [nullable(Int), 'The leaf id; null if several are averaged or the model is not a single tree.'],
  path: [[Int], 'The node ids from the root to the first undetermined split; empty unless the model is a single tree.'],
  absentColumns: ABSENT_COLUMNS_FIELD,
  notices: [
    [String],
    "Warnings: a label not seen in training, or a value far outside the training range or outside the model's segment.",
  ],
});

const ContributionType = defineObjectType<Contributions['columns'][number]>(
  'Contribution',
  'The contribution of one feature.',
  {
    name: [String, 'The column name.'],
    values: [EstimateList, 'One per estimate.'],
  },
);

export const ContributionsType = defineObjectType<Contributions>(
  'Contributions',
  'The Shapley value of each feature for one input (TreeSHAP).',
  {
    scale: [String, 'What the values sum to: `estimate`, or `score`, whose softmax gives the probabilities.'],
    base: [EstimateList, 'The mean model output over the training rows.'],
    columns: [[ContributionType], 'One per feature.'],
  },
);

const FactorType = defineObjectType<BayesFactor>('BayesFactor', 'A prior or a likelihood.', {
  column: [nullable(String), 'Null for the prior.'],
  value: [Float, 'The value of the factor.'],
  formula: [String, 'The calculation of the factor.'],
});

export const BayesStepsType = defineObjectType<BayesClassSteps>('BayesSteps', 'The naive Bayes factors of one class.', {
  label: [String, 'The class label.'],
  factors: [[FactorType], 'The prior, then one likelihood per known value.'],
  product: [Float, 'The product of the factors.'],
  probability: [Float, '`product` normalized over all classes.'],
});

export type ScoredFile = StoredScoring & { readonly url: string };

export const ScoredFileType = defineObjectType<ScoredFile>(
  'ScoredFile',
  'A file of input rows with their predictions. `POST /upload/score?model=&filename=` creates one.',
  {
    url: [String, 'The download URL.'],
    filename: [String, 'The suggested filename.'],
    rowCount: [Float, 'The number of rows, equal to that of the input.'],
    notices: [[String], 'Read notices, and labels not seen in training.'],
  },
);

export const ReasonType = defineObjectType<Reason>('Reason', "A feature's effect on one prediction.", {
  column: [String, 'The feature.'],
  value: [nullable(CellScalar), 'Its value in the row; null if it is missing.'],
  effect: [
    Float,
    'On the probability of the predicted class, or on the number; for boosting and naive Bayes, on the log-odds.',
  ],
  sentence: [String, 'The same in words.'],
});
