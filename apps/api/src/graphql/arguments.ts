import { arg } from './decorators.ts';
import { nullable } from './define-type.ts';
import { ConditionScalar } from './scalars.ts';
import { TaskEnum, WeightTypeEnum } from './task-types.ts';
export const datasetArg = arg('dataset', String, 'The dataset name or id.');
export const targetArg = arg('target', nullable(String), 'The target column. Default: that of the segment or dataset.');
export const taskArg = arg('task', nullable(TaskEnum), 'Default: inferred from the target values.');
export const weightArg = arg(
  'weight',
  nullable(String),
  'A column of row weights; an empty string for none. Default: that of the segment, dataset or model.',
);
export const weightTypeArg = arg(
  'weightType',
  nullable(WeightTypeEnum),
  'Default: the type stored with the weight column, or `frequency` if all weights are integers.',
);
export const queryArg = arg(
  'query',
  nullable(String),
  'A segment query, such as `female, BP high`. Default: all rows.',
);
export const conditionArg = arg('condition', nullable(ConditionScalar), 'A structured condition, instead of `query`.');
