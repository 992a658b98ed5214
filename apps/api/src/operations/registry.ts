import { DATASET_OPERATIONS } from './datasets.ts';
import { DECISION_OPERATIONS } from './decisions.ts';
import { defineOperation, type Operation } from './define-operation.ts';
import { DEFINITION_OPERATIONS } from './definitions.ts';
import { DIAGNOSIS_OPERATIONS } from './diagnosis.ts';
import { EDITING_OPERATIONS } from './editing.ts';
import { EVALUATION_OPERATIONS } from './evaluation.ts';
import { EXPORT_OPERATIONS } from './exports.ts';
import { previewUpload } from './file-preview.ts';
import { MODEL_OPERATIONS } from './models.ts';
import { PREDICTION_OPERATIONS } from './predictions.ts';
import { PROFILE_OPERATIONS } from './profiles.ts';
import { SEGMENT_OPERATIONS } from './segments.ts';
import { SOLUTION_OPERATIONS } from './solutions.ts';
import { TABLE_CHANGE_OPERATIONS } from './table-changes.ts';
import { TREE_OPERATIONS } from './trees.ts';

const DEFINITIONS = {
  ...DATASET_OPERATIONS,
  ...DECISION_OPERATIONS,
  ...DEFINITION_OPERATIONS,
  ...DIAGNOSIS_OPERATIONS,
  ...TABLE_CHANGE_OPERATIONS,
  previewUpload: defineOperation({ queue: 'background', reads: 'model' }, previewUpload),
  ...EDITING_OPERATIONS,
  ...EVALUATION_OPERATIONS,
  ...EXPORT_OPERATIONS,
  ...MODEL_OPERATIONS,
  ...PREDICTION_OPERATIONS,
  ...PROFILE_OPERATIONS,
  ...SEGMENT_OPERATIONS,
  ...TREE_OPERATIONS,
  ...SOLUTION_OPERATIONS,
};

export type OperationName = keyof typeof DEFINITIONS;
export type OperationInput<Name extends OperationName> = Parameters<(typeof DEFINITIONS)[Name]['run']>[1];
export type OperationOutput<Name extends OperationName> = Awaited<ReturnType<(typeof DEFINITIONS)[Name]['run']>>;

/** The mapped type keeps input and output correlated when it is indexed with a generic name. */
export const OPERATIONS: { [Name in OperationName]: Operation<OperationInput<Name>, OperationOutput<Name>> } =
  DEFINITIONS;
