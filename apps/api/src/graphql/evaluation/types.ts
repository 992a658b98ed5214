import type { CalibrationBin, ClassReport, CurvePoint, Metrics, Residual, SizePoint } from '@leafwise/tree-core';
import type { QiniPoint } from '@leafwise/tree-core/internal';
import { Float, Int } from 'type-graphql';
import type { AssessmentReport, FitMetrics, StoredEvaluation } from '../../operations/evaluation.ts';
import { defineInterfaceType, defineObjectType, nullable } from '../define-type.ts';
import { ImportanceType } from '../models/types.ts';
import { JsonScalar } from '../scalars.ts';
import { WeightTypeEnum } from '../task-types.ts';

export const MetricsInterface = defineInterfaceType<Metrics>(
  'Metrics',
  'Summary metrics. Those that do not apply to the task are null.',
  {
    rowCount: [Float, 'The number of rows evaluated.'],
    accuracy: [nullable(Float), 'The fraction of correct predictions.'],
    baselineAccuracy: [nullable(Float), 'The accuracy of always predicting the majority class.'],
    kappa: [nullable(Float), "Cohen's kappa."],
    logLoss: [nullable(Float), "The mean negative natural logarithm of the true class's probability."],
    brier: [
      nullable(Float),
      'The Brier score, summed over the classes, from 0 to 2; or that of the survival at the horizon.',
    ],
    expectedCost: [nullable(Float), 'The mean misclassification cost per row, in an evaluation with `costs`.'],
    baselineCost: [nullable(Float), 'That of always predicting the one class that costs least.'],
    rmse: [nullable(Float), 'The root mean squared error.'],
    baselineRmse: [nullable(Float), 'The RMSE of always predicting the mean.'],
    mae: [nullable(Float), 'The mean absolute error.'],
    r2: [nullable(Float), 'The coefficient of determination.'],
    concordance: [nullable(Float), "Harrell's concordance of the risks; in a cross-validation, the mean of the folds."],
    baselineBrier: [nullable(Float), 'The Brier score of predicting the same survival for every row.'],
    qini: [nullable(Float), 'The area between the Qini curve and the line of a random order, in outcome per row.'],
    policyValue: [nullable(Float), 'The mean outcome if each row gets its recommended arm, net of `treatmentCost`.'],
    treatAllValue: [nullable(Float), 'That of giving every row the one best treatment.'],
    treatNoneValue: [nullable(Float), 'That of giving every row the control.'],
  },
);

const ScoresType = defineObjectType<Metrics>('Scores', 'The fields of `Metrics` only.', {}, [MetricsInterface]);

const CurvePointType = defineObjectType<CurvePoint>(
  'CurvePoint',
  'A point of the ROC, gains and lift curves. Rows at or above `threshold` are predicted positive.',
  {
    threshold: [Float, 'The probability threshold.'],
    truePositiveRate: [Float, 'The fraction of positive rows predicted positive.'],
    falsePositiveRate: [Float, 'The fraction of negative rows predicted positive.'],
    share: [Float, 'The fraction of all rows predicted positive.'],
    precision: [Float, 'The fraction of the rows predicted positive that are positive.'],
    lift: [Float, 'The precision divided by the base rate of the class.'],
  },
);

const CalibrationType = defineObjectType<CalibrationBin>('CalibrationBin', 'A bin of a calibration curve.', {
  predicted: [Float, 'The mean predicted probability.'],
  observed: [Float, 'The observed rate.'],
  weight: [Float, 'The row count or total weight.'],
});

const ClassReportType = defineObjectType<ClassReport>(
  'ClassReport',
  'One-vs-rest metrics of a class. A ratio with a zero denominator is null.',
  {
    label: [String, 'The class label.'],
    support: [Float, 'The number of rows of the class, or their weight if `weightType` is set.'],
    precision: [nullable(Float), 'True positives divided by predicted positives.'],
    recall: [nullable(Float), 'True positives divided by actual positives.'],
    f1: [nullable(Float), 'The harmonic mean of precision and recall.'],
    auc: [nullable(Float), 'The area under the ROC curve.'],
    ks: [nullable(Float), 'The largest gap between the true and the false positive rate.'],
    averagePrecision: [nullable(Float), 'The area under the precision-recall curve.'],
    bestThreshold: [
      nullable(Float),
      'The threshold of least cost, with `costs` and two classes; otherwise that of the greatest F1. Null if it is best never to predict the class.',
    ],
    curve: [[CurvePointType], 'In descending order of threshold; the curves start at (0, 0).'],
    calibration: [[CalibrationType], 'In ascending order of probability.'],
  },
);

const ResidualType = defineObjectType<Residual>('Residual', 'The actual and predicted value of a row.', {
  row: [Int, 'The zero-based row index.'],
  actual: [Float, 'The target value.'],
  predicted: [Float, 'The predicted value.'],
});

const QiniPointType = defineObjectType<QiniPoint>('QiniPoint', 'A point of the Qini curve.', {
  share: [Float, 'The fraction of rows that are treated, best predicted effect first.'],
  gain: [Float, 'The improvement in the mean outcome of all rows.'],
});

export const ReportInterface = defineInterfaceType<AssessmentReport>(
  'Report',
  'Metrics with diagnostics.',
  {
    weightType: [
      nullable(WeightTypeEnum),
      'Set if the metrics are weighted. `confusion` and `support` then sum weights.',
    ],
    auc: [nullable(Float), 'The one-vs-rest ROC AUC, weighted by support.'],
    confusion: [[[Float]], '`confusion[actual][predicted]`, in the order of `classes`.'],
    classes: [[ClassReportType], 'Empty for regression.'],
    qiniCurve: [nullable([QiniPointType]), 'By ascending share, from (0, 0); empty or null without a treatment.'],
    residuals: [[ResidualType], 'An evenly spaced sample of rows; empty for classification.'],
  },
  [MetricsInterface],
);

export const AssessmentType = defineObjectType<AssessmentReport>(
  'Assessment',
  'The performance of a stored model on a table. It is biased if the model was trained on those rows.',
  {},
  [ReportInterface, MetricsInterface],
);

export const EvaluationType = defineObjectType<StoredEvaluation>(
  'Evaluation',
  'The out-of-sample performance of a learner, pooled over all rounds.',
  {
    algorithm: [String, 'The learner.'],
    target: [String, 'The target column.'],
    options: [JsonScalar, 'The corresponding entry of `learners`.'],
    method: [String, 'A description of the resampling method.'],
    meanLeaves: [nullable(Float), 'The mean leaf count over the rounds; null for naive Bayes.'],
    rounds: [[ScoresType], 'The metrics of each fold or resample.'],
    outOfBag: [
      nullable(ScoresType),
      'Null except for the bootstrap, whose own metrics are .632+ estimates. These metrics, `confusion`, `classes` and `auc` are of the out-of-bag predictions.',
    ],
    permutationImportance: [[ImportanceType], 'Empty unless `permutation` is set.'],
    notices: [[String], 'Decisions and warnings of the learner.'],
  },
  [ReportInterface, MetricsInterface],
);

export const FitType = defineObjectType<FitMetrics>('Fit', "A model's metrics on its training table.", {
  training: [ScoresType, 'On the training rows, so optimistically biased.'],
  heldOut: [nullable(ScoresType), 'On the rows held out by `holdBack`; null if there are none.'],
});

export const SizePointType = defineObjectType<SizePoint>(
  'SizePoint',
  'One tree size. Errors are misclassification rates or mean squared errors.',
  {
    leafCount: [Int, 'The number of leaves.'],
    alpha: [Float, 'The `alpha` option that produces this size.'],
    trainingError: [Float, 'The error on the training rows.'],
    validationError: [Float, 'The cross-validated error.'],
    standardError: [Float, 'The standard error of `validationError`.'],
  },
);
