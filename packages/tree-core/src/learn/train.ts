import type { Model, TreeModel } from '../model/model.ts';
import type { ExecutionOptions } from '../runtime/executor.ts';
import type { Table } from '../table/table.ts';
import { withSuspectNotices } from './base/leak-screening.ts';
import { describeRowCopies } from './base/row-dependence.ts';
import { createTrainingContext, type TrainRequest } from './create-context.ts';
import type { TREE_ALGORITHMS } from './registry.ts';

export type TreeRequest = TrainRequest & { readonly algorithm?: (typeof TREE_ALGORITHMS)[number] };

/**
 * Trains a model of `request.target` on the other columns. The same table, options and seed give the same model on any
 * number of threads. An invalid or unknown option, or an unsuitable target, throws a `LeafwiseError`.
 */
export function train(table: Table, request: TreeRequest, execution?: ExecutionOptions): TreeModel;
export function train(table: Table, request: TrainRequest, execution?: ExecutionOptions): Model;
export function train(table: Table, request: TrainRequest, execution: ExecutionOptions = {}): Model {
  const context = createTrainingContext(table, request, execution);
  const model = context.learner.fit(context, execution);
  return withSuspectNotices({ ...model, notices: [...model.notices, ...describeRowCopies(context)] }, context);
}
