import type { ProfileScope } from '../analysis/profile/grouping.ts';
import type { ProfileOptions, TableProfile } from '../analysis/profile/profile.ts';
import type { TargetGroup } from '../analysis/profile/target-distribution.ts';
import type { Ranking, RankRequest } from '../analysis/rank/rank.ts';
import type { WorkedSteps } from '../analysis/rank/worked-steps.ts';
import type { SegmentComparison } from '../analysis/segment/compare.ts';
import type { PAGE_OPTIONS, RowPage } from '../analysis/segment/row-page.ts';
import type { SegmentCard } from '../analysis/segment/segment.ts';
import type { ModelView } from '../analysis/segment/segment-in-model.ts';
import type { Condition } from '../condition/condition.ts';
import type { TrainRequest } from '../learn/create-context.ts';
import type { TreeEdit } from '../learn/edit/tree-edit.ts';
import type { TreeRequest } from '../learn/train.ts';
import type { Model, TreeModel } from '../model/model.ts';
import type { Algorithm, LearnerOptions } from '../model/settings.ts';
import { LeafwiseError } from '../runtime/errors.ts';
import type { ExecutionOptions } from '../runtime/executor.ts';
import type { OptionValues } from '../runtime/options.ts';
import type { EntropyUnit } from '../statistics/impurity.ts';
import type { Table } from '../table/table.ts';
import type { Target } from '../table/target-column.ts';
import type { TargetOptions } from '../task/definition/target-options.ts';

export interface SourceCapabilities {
  /** Whether the rows are in memory. Without it, `getTable`, sorting and the profile of a segment are `UNSUPPORTED`. */
  readonly randomAccess: boolean;
  /** The learners and options that work on a table of any size. Anything that is not listed is rejected. */
  readonly algorithms: readonly Algorithm[];
  readonly options: readonly (keyof LearnerOptions)[];
}

/** Restricts an operation to a segment. */
export interface Scoped {
  readonly within?: Condition;
}

export type ProfileRequest = Omit<ProfileOptions, 'rows'> & Scoped;
export type DistributionRequest = TargetOptions & Omit<ProfileScope, 'rows'> & Scoped;
export type SourceTrainRequest = Omit<TrainRequest, 'rows'>;
export type PageOptions = OptionValues<typeof PAGE_OPTIONS>;

/**
 * A table in memory or in a SQL engine. Each method gives the result of the library function that it names, on the same
 * rows. Call one method at a time.
 */
export interface DataSource {
  readonly capabilities: SourceCapabilities;
  readonly rowCount: number;
  /** For column names, types, labels and wording, such as in `parseQuery`. Never count its rows. */
  readonly schema: Table;
  /** The rows in memory. `subject` names the operation in the error of a source that has none. */
  getTable(subject: string): Table;
  getTarget(options: TargetOptions): Promise<Target>;
  profileTable(request?: ProfileRequest): Promise<TableProfile>;
  computeTargetDistribution(column: string, request: DistributionRequest): Promise<TargetGroup[]>;
  rankAttributes(request: Omit<RankRequest, 'rows'>, execution?: ExecutionOptions): Promise<Ranking>;
  segmentCard(condition: Condition, options: TargetOptions): Promise<SegmentCard>;
  compareSegments(first: Condition, second: Condition, options: TargetOptions): Promise<SegmentComparison>;
  segmentInModel(model: Model, condition: Condition): Promise<ModelView>;
  /** In SQL, a row's index is only its position in the engine's result. */
  segmentRows(condition: Condition, options?: PageOptions): Promise<RowPage>;
  /** The rows of a segment, in one or more batches with the same columns. */
  streamRows(condition: Condition, order?: Pick<PageOptions, 'sortBy' | 'descending'>): AsyncIterable<Table>;
  train(request: SourceTrainRequest, execution?: ExecutionOptions): Promise<Model>;
  startTree(request: Omit<TreeRequest, 'rows'>, execution?: ExecutionOptions): Promise<TreeModel>;
  editTree(model: TreeModel, edit: TreeEdit, execution?: ExecutionOptions): Promise<TreeModel>;
  workedSteps(model: TreeModel, node: number, unit?: EntropyUnit, execution?: ExecutionOptions): Promise<WorkedSteps>;
}

/** `details.rowsRequiredBy` is `subject`, so that an interface can word its own advice. */
export function createRowsRequiredError(subject: string, details?: Readonly<Record<string, unknown>>): LeafwiseError {
  const message = `${subject} needs the rows in memory. Import the table.`;
  return new LeafwiseError('UNSUPPORTED', message, { ...details, rowsRequiredBy: subject });
}
