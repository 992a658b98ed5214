import { getConjuncts } from '../condition/condition.ts';
import { readCondition } from '../condition/read-condition.ts';
import type { Model } from '../model/model.ts';
import { assertTrainedHere } from '../model/origin.ts';
import type { ExecutionOptions } from '../runtime/executor.ts';
import { findColumn } from '../table/lookup.ts';
import type { Table } from '../table/table.ts';
import { getClasses } from '../task/registry.ts';
import type { TrainRequest } from './create-context.ts';
import { filterApplicableOptions } from './learner-options.ts';
import { train } from './train.ts';

/** The request that trains a model like `model` on a table with the columns of `schema`. */
export function createRetrainRequest(model: Model, schema: Table): TrainRequest {
  assertTrainedHere(model, 'Retraining');
  const { settings, target, within } = model;
  const selectPresent = (names?: readonly string[]): string[] | undefined =>
    names?.filter((name) => findColumn(schema, name));
  return {
    ...filterApplicableOptions(settings),
    ignore: selectPresent(settings.ignore),
    include: selectPresent(settings.include),
    target: target.name,
    task: target.task,
    within: getConjuncts(within).length > 0 ? readCondition(within, schema) : undefined,
  };
}

/** Carries over the threshold of `original`, and adds a notice if it has manual edits, which no setting reproduces. */
export function completeRetraining(trained: Model, original: Model): Model {
  const { threshold } = original;
  const retrained =
    threshold && getClasses(trained.target).includes(threshold.label) ? { ...trained, threshold } : trained;
  if (original.kind !== 'tree' || !original.isEdited) return retrained;
  const notice = 'The manual edits of the original tree were not repeated: the learner chose every split.';
  return { ...retrained, notices: [notice, ...retrained.notices] };
}

/** Trains a new model on `table` with the target, the settings and the segment of `model`. */
export function retrain(model: Model, table: Table, execution?: ExecutionOptions): Model {
  return completeRetraining(train(table, createRetrainRequest(model, table), execution), model);
}
