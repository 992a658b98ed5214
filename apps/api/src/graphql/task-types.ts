import type { ClassRate, LogRankTest, Target, TargetSummary, Task } from '@leafwise/tree-core';
import type { ArmSummary, SurvivalPoint, SurvivalSummary, TreatmentEffect } from '@leafwise/tree-core/internal';
import { WEIGHT_OPTIONS } from '@leafwise/tree-core/internal';
import { Float, Int } from 'type-graphql';
import type { Fields } from './define-type.ts';
import { defineEnumType, defineInterfaceType, defineObjectType, nullable } from './define-type.ts';

type CommonSummaryKey = 'task' | 'rowCount' | 'missingTarget' | 'weight' | 'weightType';

/** The fields that only one task has. A task that is missing here fails to compile. */
type TaskFields = {
  readonly [T in Task]: {
    readonly target: Required<Fields<Omit<Target<T>, 'name' | 'task' | 'times' | 'checksum'>>>;
    readonly summary: Required<Fields<Omit<TargetSummary<T>, CommonSummaryKey>>>;
  };
};

export const WeightTypeEnum = defineEnumType(
  'WeightType',
  'A `frequency` weight repeats its row. With `sampling` weights, intervals and tests use the effective sample size.',
  WEIGHT_OPTIONS.weightType.choices,
);

const ClassRateType = defineObjectType<ClassRate>(
  'ClassRate',
  'The rate of one class. Without rows, every statistic except `count` and `weight` is null.',
  {
    label: [String, 'The class label.'],
    count: [Float, 'The number of rows of the class.'],
    weight: [Float, 'The total weight of those rows; `count` without weights.'],
    probability: [nullable(Float), 'The fraction of the rows with a target value, or of their weight.'],
    low: [nullable(Float), 'The lower bound of the 95% interval.'],
    high: [nullable(Float), 'The upper bound of the 95% interval.'],
    lift: [nullable(Float), '`probability` divided by that of the whole table.'],
  },
);

const ArmType = defineObjectType<ArmSummary>('Arm', 'The rows that got one treatment, or the control.', {
  arm: [String, 'The value of the treatment column.'],
  rowCount: [Float, 'The number of rows with an outcome.'],
  weight: [Float, 'Their total weight; `rowCount` without weights.'],
  outcome: [nullable(Float), 'The observed rate or mean.'],
});

const EffectType = defineObjectType<TreatmentEffect>(
  'Effect',
  "A treatment's outcome minus the control's. Null if an arm has under two rows.",
  {
    treatment: [String, 'The arm.'],
    effect: [nullable(Float), 'The estimate.'],
    low: [nullable(Float), 'The lower bound of the 95% interval.'],
    high: [nullable(Float), 'The upper bound of the 95% interval.'],
    isHarmful: [Boolean, 'Whether the whole interval is on the side opposite to the goal.'],
  },
);

const SurvivalPointType = defineObjectType<SurvivalPoint>('SurvivalPoint', 'A step of a Kaplan-Meier curve.', {
  time: [Float, 'The start of the step.'],
  probability: [Float, 'The survival from then on.'],
  low: [Float, 'The lower bound of the 95% band.'],
  high: [Float, 'The upper bound of the 95% band.'],
});

const SurvivalType = defineObjectType<SurvivalSummary>('Survival', 'The Kaplan-Meier estimate of a set of rows.', {
  eventCount: [Float, 'The number of rows with the event.'],
  median: [nullable(Float), 'Null if the curve stays above one half.'],
  horizon: [Float, 'The time of `probability` and `restrictedMean`.'],
  restrictedMean: [nullable(Float), 'The area under the curve up to `horizon`.'],
  probability: [nullable(Float), 'The survival at `horizon`; null if all rows that survive are censored before it.'],
  low: [nullable(Float), 'The lower bound of the 95% log-log interval.'],
  high: [nullable(Float), 'The upper bound of the 95% log-log interval.'],
  lift: [nullable(Float), 'The probability of an event by `horizon`, divided by that of the whole table.'],
  curve: [[SurvivalPointType], 'At most about 100 steps, for drawing.'],
});

export const LogRankType = defineObjectType<LogRankTest>('LogRank', 'The test that groups have one survival curve.', {
  chiSquare: [Float, 'The statistic.'],
  degrees: [Int, 'Its degrees of freedom.'],
  pValue: [Float, 'The p-value.'],
});

const LABEL_FIELD = [
  nullable(String),
  'The class whose rate a treatment affects, or the value that marks an event.',
] as const;
const GOAL_FIELD = [nullable(String), 'Whether a treatment should `maximize` or `minimize` the outcome.'] as const;

const TASK_FIELDS: TaskFields = {
  classification: {
    target: { classes: [nullable([String]), 'The order of every list of counts or estimates; null for regression.'] },
    summary: { classes: [nullable([ClassRateType]), 'One per class; null for regression.'] },
  },
  regression: {
    target: {},
    summary: {
      mean: [nullable(Float), 'The target mean; null for classification.'],
      low: [nullable(Float), 'The lower bound of the 95% interval of the mean.'],
      high: [nullable(Float), 'The upper bound of the 95% interval of the mean.'],
      deviation: [nullable(Float), 'The standard deviation of the target.'],
      lift: [nullable(Float), '`mean` divided by that of the whole table.'],
    },
  },
  treatment: {
    target: {
      treatment: [nullable(String), 'The column of arms, for a treatment target.'],
      arms: [nullable([String]), 'Its values, the control first.'],
      label: LABEL_FIELD,
      goal: GOAL_FIELD,
      treatmentCost: [nullable(Float), 'The cost of treating one row, in the unit of the outcome.'],
    },
    summary: {
      outcomeLabel: [nullable(String), 'The class whose rate is the outcome of the arms; null for a mean.'],
      goal: GOAL_FIELD,
      arms: [nullable([ArmType]), 'The control first; null without a treatment.'],
      effects: [nullable([EffectType]), 'One per treatment; null without a treatment.'],
      recommended: [nullable(String), 'The arm with the best effect net of its cost.'],
      estimator: [nullable(String), 'How `effects` are estimated: `difference` or `doubly-robust`.'],
      estimationRowCount: [
        nullable(Float),
        'The rows that they are estimated from. In a tree, those did not choose its splits.',
      ],
    },
  },
  survival: {
    target: {
      event: [nullable(String), 'The event column, for a survival target.'],
      label: LABEL_FIELD,
      horizon: [nullable(Float), 'The time at which survival is reported.'],
    },
    summary: { survival: [nullable(SurvivalType), 'Null unless the target is a time to an event.'] },
  },
};

export const TaskEnum = defineEnumType('Task', 'The kind of prediction problem.', Object.keys(TASK_FIELDS));

export const TargetType = defineObjectType<Target>('Target', 'The column to predict.', {
  name: [String, 'The column name.'],
  task: [TaskEnum, 'The task of the target.'],
  ...Object.assign({}, ...Object.values(TASK_FIELDS).map(({ target }) => target)),
});

export const FiguresInterface = defineInterfaceType<TargetSummary>(
  'Figures',
  'The target statistics of a set of rows.',
  {
    rowCount: [Float, 'The number of rows.'],
    missingTarget: [Float, 'The number of rows without a target value, which no probability or mean includes.'],
    weight: [Float, 'The total weight of the rows with a target value; their count without weights.'],
    weightType: [
      nullable(WeightTypeEnum),
      'Set if probabilities, means and lifts are weighted. Counts are always of rows.',
    ],
    ...Object.assign({}, ...Object.values(TASK_FIELDS).map(({ summary }) => summary)),
  },
);
