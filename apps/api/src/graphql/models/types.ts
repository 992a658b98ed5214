import type { DependencePoint, Importance, ModelOrigin } from '@leafwise/tree-core';
import type { DecisionThreshold } from '@leafwise/tree-core/internal';
import { Float, ID, Int } from 'type-graphql';
import type { ModelFeature } from '../../operations/models.ts';
import type { StoredModel } from '../../services/models.ts';
import { ColumnTypeEnum, NOTATION_FIELD } from '../datasets/types.ts';
import { arg } from '../decorators.ts';
import { defineEnumType, defineObjectType, EstimateList, nullable } from '../define-type.ts';
import { LearnerInput } from '../options/types.ts';
import { CellScalar, JsonScalar, TimeScalar } from '../scalars.ts';
import { CONDITION_TEXT_FIELDS, ESTIMATES_HELP } from '../segments/types.ts';
import { TargetType } from '../task-types.ts';

export const modelArg = arg('model', ID, 'The model id or, unless the model is changed, a `reference`.');
export const modelNameArg = arg(
  'name',
  nullable(String),
  'The model name. Default: generated from the target and algorithm.',
);
export const learnerArg = arg('options', nullable(LearnerInput), 'The learner and its options. Default: `auto`.');

export const ModelKindEnum = defineEnumType('ModelKind', 'The structure of a model.', ['tree', 'ensemble', 'bayes']);

const WithinType = defineObjectType<NonNullable<StoredModel['within']>>(
  'Within',
  'The segment that a model was trained on.',
  CONDITION_TEXT_FIELDS,
);

const ThresholdType = defineObjectType<DecisionThreshold>('DecisionThreshold', 'The rule by which a model decides.', {
  label: [String, 'The class.'],
  probability: [Float, 'It is predicted where its probability is at least this.'],
});

const OriginType = defineObjectType<ModelOrigin>('ModelOrigin', 'The source of a model that another library trained.', {
  library: [String, 'One of `lightgbm`, `xgboost` and `onnx`.'],
  objective: [String, "The library's objective, or the ONNX operator."],
  cover: [
    String,
    'What the size of a node measures: `training-rows`, `hessian`, `table-rows`, or `uniform` if it is unknown.',
  ],
});

export const ModelType = defineObjectType<StoredModel>(
  'Model',
  'A stored tree, ensemble or naive Bayes model. Fields that require a single tree fail with `UNSUPPORTED` on other kinds. `POST /upload/model?name=&dataset=` imports a Leafwise, LightGBM, XGBoost or ONNX model file.',
  {
    id: [ID, 'The model id.'],
    reference: [
      ID,
      '`ID@VERSION` for a version that an alias pins, and else `id`. It is accepted wherever a model is read.',
    ],
    name: [String, 'The model name.'],
    kind: [ModelKindEnum, 'The kind of model.'],
    algorithm: [String, 'The learner, as in `LearnerOptions`, or `origin.library`.'],
    origin: [
      nullable(OriginType),
      'Null if Leafwise trained the model. Otherwise `settings` do not describe its training.',
    ],
    target: [TargetType, 'The predicted target.'],
    settings: [JsonScalar, 'The resolved `LearnerOptions`.'],
    within: [nullable(WithinType), 'Null if the model was trained on the whole table.'],

    leafCount: [nullable(Int), 'The number of leaves, summed over an ensemble; null for naive Bayes.'],
    depth: [nullable(Int), 'The maximum depth of a single tree.'],
    nodeCount: [nullable(Int), 'The number of nodes of a single tree.'],
    memberCount: [nullable(Int), 'The number of trees of an ensemble.'],
    outOfBagError: [nullable(Float), 'The out-of-bag error rate or RMSE of a bagged ensemble.'],
    threshold: [nullable(ThresholdType), 'Set by `setThreshold`.'],
    isEdited: [Boolean, 'Whether manual edits changed the splits, so that `settings` train another tree.'],
    version: [Int, 'Incremented by every edit, undo and redo, each of which must pass the current version.'],
    canUndo: [Boolean, 'Whether there is an edit to undo.'],
    canRedo: [Boolean, 'Whether there is an undone edit to redo.'],
    createdAt: [TimeScalar, 'When the model was created.'],
  },
);

export const FeatureType = defineObjectType<ModelFeature>('Feature', 'An input column of a model.', {
  name: [String, 'The column name.'],
  type: [ColumnTypeEnum, 'The column type.'],
  labels: [[String], 'The first 1,000 labels of a category column.'],
  labelCount: [Int, 'The total number of labels.'],
  notation: NOTATION_FIELD,
  hasTime: [Boolean, 'Whether it is a date whose values may have a time of day.'],
  isUsed: [Boolean, 'Whether predictions depend on it.'],
});

export const ImportanceType = defineObjectType<Importance>('Importance', 'The importance of a feature.', {
  name: [String, 'The column name.'],
  importance: [Float, 'Higher is more important.'],
});

export const DependenceType = defineObjectType<DependencePoint>(
  'DependencePoint',
  'The mean prediction with one feature set to `value` in every row.',
  {
    value: [nullable(CellScalar), 'The feature value.'],
    estimates: [EstimateList, ESTIMATES_HELP],
  },
);
