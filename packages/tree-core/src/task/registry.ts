import { createOptionError, LeafwiseError } from '../runtime/errors.ts';
import { formatNames, matchName } from '../runtime/names.ts';
import type { Target, Task } from '../table/target-column.ts';
import { CLASSIFICATION_METRICS } from './classification/metrics.ts';
import { CLASSIFICATION_SEARCH } from './classification/search.ts';
import { CLASSIFICATION_STATS } from './classification/stats.ts';
import { CLASSIFICATION_SUMMARY } from './classification/summary.ts';
import { CLASSIFICATION_TARGET } from './classification/target.ts';
import { CLASSIFICATION_TREE } from './classification/tree.ts';
import { type Metrics, NO_METRICS } from './definition/metrics.ts';
import type { GroundTruth, RowPredictions } from './definition/row-predictions.ts';
import type { ImpurityTaskDefinition, ScoreTaskDefinition, TaskDefinition } from './definition/task-definition.ts';
import { REGRESSION_METRICS } from './regression/metrics.ts';
import { REGRESSION_SEARCH } from './regression/search.ts';
import { REGRESSION_STATS } from './regression/stats.ts';
import { REGRESSION_SUMMARY } from './regression/summary.ts';
import { REGRESSION_TARGET } from './regression/target.ts';
import { REGRESSION_TREE } from './regression/tree.ts';
import { SURVIVAL_METRICS } from './survival/metrics.ts';
import { SURVIVAL_SEARCH } from './survival/search.ts';
import { SURVIVAL_STATS } from './survival/stats.ts';
import { SURVIVAL_SUMMARY } from './survival/summary.ts';
import { SURVIVAL_TARGET } from './survival/target.ts';
import { SURVIVAL_TREE } from './survival/tree.ts';
import { TREATMENT_METRICS } from './treatment/metrics.ts';
import { TREATMENT_SEARCH } from './treatment/search.ts';
import { TREATMENT_STATS } from './treatment/stats.ts';
import { TREATMENT_SUMMARY } from './treatment/summary.ts';
import { TREATMENT_TARGET } from './treatment/target.ts';
import { TREATMENT_TREE } from './treatment/tree.ts';

/** The tasks of `ScoreTaskDefinition`. */
export const SCORE_TASKS = ['treatment', 'survival'] as const satisfies readonly Task[];
export type ScoreTask = (typeof SCORE_TASKS)[number];
export type ImpurityTask = Exclude<Task, ScoreTask>;

const TASK_DEFINITIONS: {
  readonly [T in Task]: T extends ScoreTask ? ScoreTaskDefinition<T> : ImpurityTaskDefinition<T>;
} = {
  classification: {
    ...CLASSIFICATION_TARGET,
    ...CLASSIFICATION_STATS,
    ...CLASSIFICATION_TREE,
    ...CLASSIFICATION_SUMMARY,
    ...CLASSIFICATION_SEARCH,
    ...CLASSIFICATION_METRICS,
  },
  regression: {
    ...REGRESSION_TARGET,
    ...REGRESSION_STATS,
    ...REGRESSION_TREE,
    ...REGRESSION_SUMMARY,
    ...REGRESSION_SEARCH,
    ...REGRESSION_METRICS,
  },
  treatment: {
    ...TREATMENT_TARGET,
    ...TREATMENT_STATS,
    ...TREATMENT_TREE,
    ...TREATMENT_SUMMARY,
    ...TREATMENT_SEARCH,
    ...TREATMENT_METRICS,
  },
  survival: {
    ...SURVIVAL_TARGET,
    ...SURVIVAL_STATS,
    ...SURVIVAL_TREE,
    ...SURVIVAL_SUMMARY,
    ...SURVIVAL_SEARCH,
    ...SURVIVAL_METRICS,
  },
};

/** The definition of the task of a target, a tree or a summary. Pass it only values of that task. */
export function getTask({ task }: { readonly task: Task }): TaskDefinition {
  return TASK_DEFINITIONS[task] as TaskDefinition;
}

export function hasScoreTask<Value extends { readonly task: Task }>(
  value: Value,
): value is Value & { readonly task: ScoreTask } {
  return value.task === 'treatment' || value.task === 'survival';
}

export function getScoreTask({ task }: { readonly task: ScoreTask }): ScoreTaskDefinition {
  return TASK_DEFINITIONS[task] as ScoreTaskDefinition;
}

/** The guard of a feature that needs a class or a number. `subject` names the feature in the error. */
export function assertImpurityTask(target: { readonly task: Task }, subject: string): void {
  if (hasScoreTask(target))
    throw new LeafwiseError('UNSUPPORTED', `${subject} does not apply to a ${target.task} target.`);
}

export function toImpurityTask(target: { readonly task: Task }): ImpurityTask {
  assertImpurityTask(target, 'This operation');
  return target.task as ImpurityTask;
}

export function getImpurityTask(target: { readonly task: Task }): ImpurityTaskDefinition {
  return TASK_DEFINITIONS[toImpurityTask(target)] as ImpurityTaskDefinition;
}

/** The label of each rate of a summary: a class or a treatment; empty if there is one rate without a label. */
export function listRateLabels(target: Target): readonly string[] {
  return target.task === 'treatment' ? target.arms.slice(1) : getClasses(target);
}

/** The classes whose probabilities a model estimates; empty if it estimates something else. */
export function getClasses(target: Target): readonly string[] {
  return getTask(target).getClasses(target);
}

/** The column name of each estimate; empty if the one estimate is the prediction. */
export function listEstimateNames(target: Target): string[] {
  return hasScoreTask(target)
    ? getScoreTask(target).listEstimateNames(target)
    : getClasses(target).map((label) => `p_${label}`);
}

/** The labels that a prediction chooses from; empty if it is a number. */
export function listChoices(target: Target): readonly string[] {
  return hasScoreTask(target) ? getScoreTask(target).listChoices(target) : getClasses(target);
}

/** The number of estimates per row or node. */
export function getOutputCount({ target }: { readonly target: Target }): number {
  const task = getTask(target);
  return task.countOutputs(task.getStatCount(target));
}

/** The index of a class, matched by `matchName`. Throws `UNKNOWN_CLASS`. */
export function getClassIndex(target: Target, label: string): number {
  const classes = getClasses(target);
  const index = matchName(classes, label);
  if (index >= 0) return index;
  const hint = classes.length > 0 ? `Its classes are ${formatNames(classes)}.` : `It is a ${target.task} target.`;
  throw new LeafwiseError('UNKNOWN_CLASS', `"${target.name}" has no class "${label}". ${hint}`);
}

/** The index among the treatments of `arm`, by default the first. Throws `BAD_OPTION`. */
export function getTreatmentIndex(target: Target, arm: string | undefined): number {
  if (target.task !== 'treatment') throw createOptionError('arm', `does not apply to a ${target.task} target.`);
  const treatments = listRateLabels(target);
  const index = arm === undefined ? 0 : matchName(treatments, arm);
  if (index >= 0) return index;
  throw createOptionError('arm', `is "${arm}"; expected one of the treatments ${formatNames(treatments)}.`);
}

export function computeMetrics(predictions: RowPredictions, groundTruth: GroundTruth): Metrics {
  const rowCount = predictions.rows.length;
  const metrics = rowCount > 0 && getTask(groundTruth.targetColumn).computeMetrics(predictions, groundTruth);
  return { rowCount, ...NO_METRICS, ...metrics };
}
