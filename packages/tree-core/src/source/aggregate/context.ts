import type { TrainingContext } from '../../learn/base/learner.ts';
import { type ContextOptions, createTrainingContext, type TrainRequest } from '../../learn/create-context.ts';
import { describeIgnoredOptions, optionApplies } from '../../learn/learner-options.ts';
import { LEARNERS } from '../../learn/registry.ts';
import { findSchemaMismatch, getRestoredInput } from '../../learn/restore-context.ts';
import { restoreLabels } from '../../model/feature-labels.ts';
import type { Model } from '../../model/model.ts';
import { assertTrainedHere } from '../../model/origin.ts';
import { type LearnerOptions, SETTING_SPECS } from '../../model/settings.ts';
import { LeafwiseError } from '../../runtime/errors.ts';
import { type OptionSpecs, resolveOptions } from '../../runtime/options.ts';
import { getColumn } from '../../table/lookup.ts';
import { isNumeric } from '../../table/table.ts';
import type { Target } from '../../table/target-column.ts';
import { describeInferredTask, describeMissingTargets } from '../../task/read-target.ts';
import { createRowsRequiredError, type SourceCapabilities } from '../data-source.ts';
import { type AggregateSource, isIdentifierInSource } from './aggregate-source.ts';
import { queryRowCount } from './segments.ts';
import { encodeTarget } from './target.ts';

export const SQL_CAPABILITIES: SourceCapabilities = {
  randomAccess: false,
  algorithms: ['auto', 'cart', 'id3'],
  options: [
    'algorithm',
    'task',
    'ignore',
    'include',

    'class',
    'criterion',
    'maxDepth',
    'minLeaf',
    'minGain',
    'prune',
    'alpha',
    'laplace',
    'seed',
  ],
};

/** Throws unless the learner, the pruning method and every option that has an effect work from aggregates. */
export function assertGrowsFromAggregates(request: LearnerOptions): void {
  const { algorithm, ...settings } = resolveOptions(SETTING_SPECS, request);
  const reject = (option: string, value?: string): never => {
    const supported = option === 'algorithm' ? `, unlike ${SQL_CAPABILITIES.algorithms.join(', ')},` : '';
    throw createRowsRequiredError(`\`${option}${value ? `: ${value}` : ''}\`${supported}`, { option });
  };
  if (!SQL_CAPABILITIES.algorithms.includes(algorithm)) reject('algorithm', algorithm);
  const { prune, alpha } = settings;
  const hasFixedAlpha = prune === 'cost-complexity' && alpha !== undefined;
  if (prune && prune !== 'none' && prune !== LEARNERS[algorithm].pruning && !hasFixedAlpha) reject('prune', prune);
  for (const [key, value] of Object.entries(settings)) {
    const isSet = Array.isArray(value)
      ? value.length > 0
      : value && value !== (SETTING_SPECS as OptionSpecs)[key].default;
    if (isSet && optionApplies(key, request) && !SQL_CAPABILITIES.options.some((option) => option === key)) reject(key);
  }
}

/** A context over the schema alone. It validates the request and defines the model's features; it has no usable rows. */
export function createSourceContext(
  source: AggregateSource,
  request: TrainRequest,
  target: Target,
  options: Pick<ContextOptions, 'features' | 'findLeak'> = {},
): TrainingContext {
  assertGrowsFromAggregates(request);

  return createTrainingContext(
    encodeTarget(source.schema, target),
    { ...request, task: target.task, rows: Int32Array.of(0) },
    { ...options, isIdentifierColumn: (column) => isIdentifierInSource(source, column) },
  );
}

/**
 * Adds the notices of `createTrainingContext` that it cannot give for a source, where it receives a resolved task and no
 * row without a target value. `usableRowCount` is the number of selected rows that have one.
 */
export async function addTargetNotices<T extends Pick<Model, 'settings' | 'target' | 'within' | 'notices'>>(
  source: AggregateSource,
  result: T,
  request: LearnerOptions,
  usableRowCount: number,
): Promise<T> {
  const { settings, target, within, notices } = result;
  const added: string[] = [];
  if (!request.task && isNumeric(getColumn(source.schema, target.name))) added.push(describeInferredTask(target));
  const isComplete = source.columnStatistics.get(target.name)?.count === source.rowCount;
  const missingCount = isComplete ? 0 : (await queryRowCount(source, within)) - usableRowCount;
  if (missingCount > 0) added.push(describeMissingTargets(target, missingCount));
  return { ...result, notices: notices.toSpliced(describeIgnoredOptions(settings).length, 0, ...added) };
}

/** `restoreTrainingContext` for a source. */
export function restoreSourceContext(source: AggregateSource, model: Model): TrainingContext {
  assertTrainedHere(model, 'This operation');
  const { settings, target, within, features, notices } = model;
  const context = createSourceContext(source, { ...settings, target: target.name, within }, target, { features });
  const mismatch = findSchemaMismatch(restoreLabels(model, source.schema), context);
  if (mismatch) throw new LeafwiseError('SOURCE_CHANGED', `${mismatch} Train the tree again.`);
  return { ...context, ...getRestoredInput(model, context), notices };
}
