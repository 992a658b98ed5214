import { createOptionError, LeafwiseError } from '../runtime/errors.ts';
import { findColumn, getColumn } from '../table/lookup.ts';
import { createRowRange } from '../table/rows.ts';
import { type Column, isMissing, isNumeric, type Table } from '../table/table.ts';
import { selectRowsWithTarget, type Target, type TargetColumn, type Task } from '../table/target-column.ts';
import { readWeighting, type Weighting, type WeightOptions, type WeightType } from '../table/weighting.ts';
import { MAX_CLASSES } from './classification/target.ts';
import type { TargetOptions } from './definition/target-options.ts';
import type { ScoreTask } from './registry.ts';
import { getImpurityTask, getScoreTask, hasScoreTask, SCORE_TASKS } from './registry.ts';

/** A numeric target with at most this many distinct values, all integers, is inferred to be classes. */
const MAX_INFERRED_CLASSES = 10;

function inferTask(column: Column): Task {
  if (!isNumeric(column)) return 'classification';
  const distinct = new Set<number>();
  for (const value of column.values) {
    if (Number.isNaN(value)) continue;
    if (!Number.isInteger(value) || distinct.add(value).size > MAX_INFERRED_CLASSES) return 'regression';
  }
  return 'classification';
}

/**
 * The task of a column of which only an estimate of the distinct count is known, which is trusted to within a factor of
 * two. Returns undefined if the distinct values are needed, to infer the task or to list the classes.
 */
export function resolveTaskByCount({ name, type }: Column, distinctCount: number, task?: Task): Task | undefined {
  const mayBeClasses = distinctCount <= 2 * (task === 'classification' ? MAX_CLASSES : MAX_INFERRED_CLASSES);
  if (distinctCount > 0 && (type === 'text' || (task === 'classification' && !mayBeClasses)))
    throw new LeafwiseError(
      'BAD_TARGET',
      `The target "${name}" has about ${distinctCount} distinct values, too many for classes.`,
    );
  if (type === 'category' || type === 'text') return task ?? 'classification';
  if (mayBeClasses && (task ?? 'classification') === 'classification') return undefined;
  return task ?? 'regression';
}

function hasAnyValue(column: Column, rowCount: number): boolean {
  for (let row = 0; row < rowCount; row++) if (!isMissing(column, row)) return true;
  return false;
}

const targetColumns = new WeakMap<Column, Map<Task | undefined, TargetColumn>>();

const weightedColumns = new WeakMap<TargetColumn, WeakMap<Column, Map<WeightType | undefined, TargetColumn>>>();

function withWeighting(targetColumn: TargetColumn, table: Table, { weight, weightType }: WeightOptions): TargetColumn {
  if (weight === undefined) return targetColumn;
  const column = getColumn(table, weight);
  const byType = weightedColumns.getOrInsert(targetColumn, new WeakMap()).getOrInsert(column, new Map());
  return byType.getOrInsertComputed(weightType, () => ({
    ...targetColumn,
    weighting: readWeighting(column, weightType, selectRowsWithTarget(targetColumn)),
  }));
}

/** The option that selects each score task, and the options that need it. */
const TASK_OPTIONS = {
  treatment: ['treatment', 'control', 'goal', 'treatmentCost', 'adjust'],
  survival: ['event', 'horizon'],
} as const satisfies Record<ScoreTask, readonly (keyof TargetOptions)[]>;

/** The score task that the options select, if any. Throws if they are inconsistent. */
export function findRequestedScoreTask(options: Omit<TargetOptions, 'target'>): ScoreTask | undefined {
  if (options.treatment !== undefined && options.event !== undefined)
    throw createOptionError('treatment', 'cannot be combined with `event`. Compare the arms as segments.', 'event');
  let requested: ScoreTask | undefined;
  for (const task of SCORE_TASKS) {
    const [selector, ...dependents] = TASK_OPTIONS[task];
    const dependent = options.task === task ? 'task' : dependents.find((key) => options[key] !== undefined);
    if (options[selector] !== undefined) requested = task;
    else if (dependent) throw createOptionError(dependent, `requires \`${selector}\` to name a column.`, selector);
  }
  return requested;
}

export function getNonEmptyColumn(table: Table, name: string): Column {
  const column = getColumn(table, name);
  if (hasAnyValue(column, table.rowCount)) return column;
  throw new LeafwiseError('EMPTY_TARGET', `The target "${column.name}" has no values.`);
}

/** A dashboard asks about one target at a time, so only the most recent one of each table is kept. */
const lastCompositeTargets = new WeakMap<Table['columns'], { key: string; targetColumn: TargetColumn }>();

function getCompositeTarget(table: Table, task: ScoreTask, options: TargetOptions): TargetColumn {
  const key = JSON.stringify([options.target, options.class, ...TASK_OPTIONS[task].map((name) => options[name])]);
  const last = lastCompositeTargets.get(table.columns);
  if (last?.key === key) return last.targetColumn;
  const columns = [options.target, options[TASK_OPTIONS[task][0]] ?? ''].map((name) => getNonEmptyColumn(table, name));
  if (columns[0] === columns[1])
    throw createOptionError(TASK_OPTIONS[task][0], `names the target "${columns[0].name}"; expected another column.`);
  const targetColumn = getScoreTask({ task }).readTarget(columns, options);
  lastCompositeTargets.set(table.columns, { key, targetColumn });
  return targetColumn;
}

/**
 * Throws if a column is unknown, empty or unsuitable for the task. Cached, because inference reads every row. The effects
 * of a treatment are not yet adjusted for the other columns: see `resolveTargetColumn`.
 */
export function getTargetColumn(table: Table, options: TargetOptions): TargetColumn {
  const { target, task } = options;
  const scoreTask = findRequestedScoreTask(options);
  if (scoreTask) return withWeighting(getCompositeTarget(table, scoreTask, options), table, options);
  const targetColumn = targetColumns.getOrInsert(getColumn(table, target), new Map()).getOrInsertComputed(task, () => {
    const column = getNonEmptyColumn(table, target);
    return getImpurityTask({ task: task ?? inferTask(column) }).readTarget(column);
  });
  return withWeighting(targetColumn, table, options);
}

/** The options that read `target` from a table. */
export function getTargetOptions(target: Target): TargetOptions {
  return {
    target: target.name,
    task: target.task,
    ...(hasScoreTask(target) && getScoreTask(target).toOptions(target)),
  };
}

/** The names of the columns that a target reads. */
export function listTargetNames(target: Target): string[] {
  const { treatment, event } = getTargetOptions(target);
  return [target.name, treatment, event].filter((name) => name !== undefined);
}

/** Those that another column can leak. One that determines the arm is a confounder instead. */
export function listOutcomeNames(target: Target): string[] {
  return target.task === 'treatment' ? [target.name] : listTargetNames(target);
}

export function getTargetNotices(targetColumn: TargetColumn): readonly string[] {
  return 'notices' in targetColumn ? targetColumn.notices : [];
}

/**
 * Reads `target` from another table, where it may be absent or empty. Its classes keep their order; new ones follow.
 * Throws `UNKNOWN_CLASS` if the table has values and none of them is a class of `target`.
 */
export function alignTargetColumn(target: Target, table: Table, options: WeightOptions = {}): TargetColumn {
  const columns = listTargetNames(target).flatMap((name) => {
    const column = findColumn(table, name);
    return column && hasAnyValue(column, table.rowCount) ? column : [];
  });
  if (hasScoreTask(target))
    return withWeighting(getScoreTask(target).alignTarget(target, columns, table.rowCount), table, options);
  const targetColumn = columns.length > 0 ? getTargetColumn(table, getTargetOptions(target)) : undefined;
  const task = getImpurityTask(target);
  return withWeighting(task.alignTarget(task.toTarget(target), targetColumn, table.rowCount), table, options);
}

/** `options` if they name a weight column; otherwise `defaults`, if the table has their column. */
export function resolveWeightOptions(
  table: Table,
  defaults: WeightOptions,
  options: WeightOptions = {},
): WeightOptions {
  if (options.weight !== undefined) return options;
  const isPresent = defaults.weight !== undefined && findColumn(table, defaults.weight);
  return isPresent ? { weight: defaults.weight, weightType: options.weightType ?? defaults.weightType } : {};
}

/** The weighting of an analysis whose target is optional. With a target, only the rows that have one need a weight. */
export function getTableWeighting(table: Table, options: Partial<TargetOptions>): Weighting | undefined {
  const { target, weight, weightType } = options;
  if (weight === undefined) return undefined;
  if (target !== undefined) return getTargetColumn(table, { ...options, target }).weighting;
  return readWeighting(getColumn(table, weight), weightType, createRowRange(table.rowCount));
}

export function describeInferredTask(target: Target): string {
  return `"${target.name}" is taken as ${getImpurityTask(target).describeTarget(target)}; \`task\` overrides that.`;
}

export function describeMissingTargets(target: Target, rowCount: number): string {
  return `Rows left out because "${listTargetNames(target).join('" or "')}" is missing: ${rowCount}.`;
}
