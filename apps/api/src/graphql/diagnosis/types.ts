import type { CalibrationGroup, ErrorSegment, SurrogateLeaf } from '@leafwise/tree-core';
import { ERROR_KINDS } from '@leafwise/tree-core/internal';
import { Float, Int } from 'type-graphql';
import type { DiagnosisReport, SurrogateReport } from '../../operations/diagnosis.ts';
import { defineEnumType, defineObjectType, nullable } from '../define-type.ts';
import { MetricsInterface, ReportInterface } from '../evaluation/types.ts';
import { CellScalar } from '../scalars.ts';
import { CONDITION_TEXT_FIELDS } from '../segments/types.ts';
import { TargetType } from '../task-types.ts';
import { TreeSketchType } from '../trees/types.ts';

const CalibrationGroupType = defineObjectType<CalibrationGroup>('CalibrationGroup', 'A decile of the predictions.', {
  rowCount: [Float, 'The number of rows.'],
  predicted: [Float, 'The mean predicted probability or number.'],
  observed: [Float, 'The observed rate or mean.'],
});

const SIZE_FIELDS = {
  ...CONDITION_TEXT_FIELDS,
  rowCount: [Float, 'The number of rows.'],
  share: [Float, 'The fraction of the diagnosed rows.'],
} as const;

const SurrogateLeafType = defineObjectType<SurrogateLeaf>('SurrogateLeaf', 'A leaf of a surrogate tree.', {
  id: [Int, 'The node id.'],
  ...SIZE_FIELDS,
  prediction: [CellScalar, "The tree's imitation of the prediction."],
});

const SurrogateType = defineObjectType<SurrogateReport>(
  'Surrogate',
  'A small tree that is trained on the predictions instead of the target.',
  {
    target: [TargetType, 'What it imitates: a probability, a number or the predicted class.'],
    sketch: [TreeSketchType, 'The tree, with the counts of the rows that it was trained on.'],
    leaves: [[SurrogateLeafType], 'From left to right, with the counts of all rows.'],
    fidelity: [
      nullable(Float),
      'R² against the predictions or, for a tree of classes, `agreement`. Null if they are constant.',
    ],
    agreement: [nullable(Float), 'The fraction of rows in which it decides for the same class; null for regression.'],
    testRowCount: [Int, 'The number of held-out rows that both are measured on.'],
  },
);

const ErrorSegmentType = defineObjectType<ErrorSegment>(
  'ErrorSegment',
  'A subgroup in which the predictions are wrong beyond chance.',
  {
    ...SIZE_FIELDS,
    kind: [
      defineEnumType('ErrorKind', 'The way in which predictions are wrong.', ERROR_KINDS),
      '`inaccuracy` is a larger error than the probabilities imply or, for regression, than in the other rows.',
    ],
    label: [nullable(String), 'The class that `predicted` and `observed` refer to.'],
    predicted: [nullable(Float), 'The mean predicted probability or number.'],
    observed: [nullable(Float), 'The observed rate or mean.'],
    loss: [Float, 'The Brier score or the RMSE.'],
    pValue: [Float, 'On the rows that confirmed it, adjusted for all candidates.'],
  },
);

export const DiagnosisType = defineObjectType<DiagnosisReport>(
  'Diagnosis',
  'The metrics of predictions, what they depend on, and where they are wrong. It is biased on the rows that a model was trained on.',
  {
    label: [
      nullable(String),
      "The class that `calibration` and `surrogate` refer to. Without one, each row's most probable class.",
    ],
    calibration: [[CalibrationGroupType], 'In ascending order of prediction.'],
    surrogate: [nullable(SurrogateType), 'Null for fewer than 40 rows, or without a column to split on.'],
    errorSegments: [[ErrorSegmentType], 'The strongest first.'],
    notices: [[String], 'How the scores were read and the segments confirmed.'],
  },
  [ReportInterface, MetricsInterface],
);
