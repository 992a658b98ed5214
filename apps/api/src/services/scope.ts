import type { Condition, TargetOptions, Task } from '@leafwise/tree-core';
import type { OutcomeOptions, WeightOptions, WeightType } from '@leafwise/tree-core/internal';
import {
  createOptionError,
  getModelTargetOptions,
  matchName,
  resolveOptions,
  SCORE_TARGET_OPTIONS,
  TRUE_CONDITION,
} from '@leafwise/tree-core/internal';
import type { Dataset } from './datasets.ts';
import type { StoredModel } from './models.ts';

/** The rows of a stored table that satisfy `condition`, with their default target and weights. */
export interface Scope extends WeightOptions, OutcomeOptions {
  readonly tableFile: string | null;
  readonly condition: Condition;
  readonly tableName?: string;
  readonly target?: string;
  readonly task?: Task;
  /** The URL parameters that identify the table in `/download/rows`. */
  readonly downloadParameters: Readonly<Record<string, string>>;
}

export function getDatasetScope({ tableFile, name, target, task, weight, weightType }: Dataset): Scope {
  return {
    tableFile,
    condition: TRUE_CONDITION,
    tableName: name,
    target: target ?? undefined,
    task: (task as Task | null) ?? undefined,
    weight: weight ?? undefined,
    weightType: (weightType as WeightType | null) ?? undefined,
    downloadParameters: { dataset: name },
  };
}

export function getModelScope(model: StoredModel): Scope {
  const { reference, tableFile } = model;
  return {
    tableFile,
    condition: TRUE_CONDITION,
    ...getModelTargetOptions(model),
    downloadParameters: { model: reference },
  };
}

/**
 * An empty `weight` disables the default weights, as does a `target` that is the default weight column.
 * `defaults.weightType` applies only to `defaults.weight`.
 */
export function resolveWeights(
  defaults: WeightOptions,
  { target, weight, weightType }: Partial<TargetOptions>,
): WeightOptions {
  const isDefaultColumn = (name: string | undefined): boolean =>
    name !== undefined && defaults.weight !== undefined && matchName([defaults.weight], name) === 0;
  if (weight === '' || (weight === undefined && isDefaultColumn(target)))
    return { weight: undefined, weightType: undefined };
  const usesDefault = weight === undefined || isDefaultColumn(weight);
  return {
    weight: weight ?? defaults.weight,
    weightType: weightType ?? (usesDefault ? defaults.weightType : undefined),
  };
}

/** `resolveWeights` for an operation on a model, which needs an empty `weight` to disable the model's own default. */
export function resolveModelWeights(defaults: WeightOptions, provided: Partial<TargetOptions>): WeightOptions {
  return provided.weight === '' ? { weight: '' } : resolveWeights(defaults, provided);
}

/** `scope.task` applies only to `scope.target`, and the scope's outcome options only to both. */
export function resolveOptionalTarget(scope: Scope, provided: Partial<TargetOptions> = {}): Partial<TargetOptions> {
  const { target = scope.target, task = target === scope.target ? scope.task : undefined } = provided;
  const inheritsOutcome =
    target === scope.target && task === scope.task && (provided.treatment ?? provided.event) === undefined;
  const outcome = {
    ...(inheritsOutcome && resolveOptions(SCORE_TARGET_OPTIONS, scope)),
    ...resolveOptions(SCORE_TARGET_OPTIONS, provided),
  };
  return { ...outcome, target, task, ...resolveWeights(scope, { ...provided, target }) };
}

export function resolveTarget(scope: Scope, provided?: Partial<TargetOptions>): TargetOptions {
  const { target, ...options } = resolveOptionalTarget(scope, provided);
  if (target !== undefined) return { ...options, target };
  throw createOptionError('target', 'is required, because the dataset has no default target.');
}
