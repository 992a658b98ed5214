import type { PredictionDifference } from '@leafwise/tree-core';
import type { PredictionChange } from '@leafwise/tree-core/internal';
import { Float, Int } from 'type-graphql';
import type { AliasEntryRow } from '../../storage/database.ts';
import { arg } from '../decorators.ts';
import type { Fields } from '../define-type.ts';
import { defineObjectType, nullable } from '../define-type.ts';
import { CellScalar, TimeScalar } from '../scalars.ts';

export const aliasArg = arg('alias', String, 'The alias name.');

export const AliasEntryType = defineObjectType<AliasEntryRow>('AliasEntry', 'One change of an alias.', {
  step: [Int, 'Its position in the history, from 1.'],
  isRollback: [Boolean, 'Whether `rollbackModelAlias` made it.'],
  rollbackStep: [nullable(Int), 'The step whose version a rollback from this one restores; null if there is none.'],
  modelName: [String, 'The name of the model when it was pinned.'],
  version: [Int, 'The pinned version of the model.'],
  createdAt: [TimeScalar, 'When the change was made.'],
});

/** An alias is represented by its current entry. */
export const ModelAliasType = defineObjectType<AliasEntryRow>(
  'ModelAlias',
  'A name that serves one immutable version of a model.',
  { step: [Int, 'The number of changes so far.'] },
);

const CHANGE_FIELDS: Fields<PredictionChange> = {
  before: [CellScalar, 'The prediction of the baseline.'],
  after: [CellScalar, 'The prediction of the model.'],
};

const TransitionType = defineObjectType<PredictionDifference['transitions'][number]>(
  'PredictionTransition',
  'A change of the predicted label.',
  { ...CHANGE_FIELDS, rowCount: [Float, 'The number of rows with this change.'] },
);

const ChangedRowType = defineObjectType<PredictionDifference['rows'][number]>(
  'ChangedRow',
  'A row on which two models differ.',
  { ...CHANGE_FIELDS, row: [Float, 'The zero-based row index.'], difference: [Float, 'The difference of the row.'] },
);

export const PredictionDifferenceType = defineObjectType<PredictionDifference>(
  'PredictionDifference',
  'How two models differ on a dataset. The difference of a row is the largest absolute change of a probability, or that of the predicted number.',
  {
    rowCount: [Float, 'The number of rows compared.'],
    changedCount: [Float, 'The number of rows with another prediction.'],
    meanDifference: [Float, 'The mean difference of the rows.'],
    maxDifference: [Float, 'The largest difference of a row.'],
    transitions: [[TransitionType], 'The 20 most frequent changes of label; empty if the prediction is a number.'],
    rows: [[ChangedRowType], 'Up to 10 rows with the largest difference.'],
    addedColumns: [[String], 'The input columns that the model needs and the baseline does not.'],
    notices: [[String], 'Changes that may break a caller: of the target, the classes or the input columns.'],
  },
);
