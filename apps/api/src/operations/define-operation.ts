import type { ReadOptions } from '@leafwise/table-io';
import type { ExecutionOptions, Model, Table } from '@leafwise/tree-core';
import type { DataSource } from '@leafwise/tree-core/internal';
import type { WarehouseOptions, WarehouseTable } from '@leafwise/warehouse';
import type { TableName } from '../config/catalog.ts';
import type { ModelSummary } from './model-summary.ts';

/**
 * Each queue has its own threads, so that a short operation never waits for a long one. `interactive` responds to
 * typing, and `analysis` makes a few passes over the rows; their threads persist with their indexes. `serving`
 * scores batches of rows, and persists with its models. `background`
 * (files, searches) and `training` run at low priority, and can be cancelled.
 */
export type QueueName = 'interactive' | 'analysis' | 'serving' | 'background' | 'training';

/** The stored files that an operation reads. A dataset, a stored model and a scope are all assignable to it. */
export interface OperationTarget extends Partial<Pick<ModelSummary, 'kind' | 'nodeCount'>> {
  readonly tableFile?: string | null;
  /** A newer table, a test set or stored predictions. */
  readonly secondTableFile?: string | null;
  readonly modelFile?: string;
}

/** Opens a table of the catalog for the duration of `callback`. */
export type Connect = <Result>(
  name: TableName,
  options: Omit<WarehouseOptions, 'signal'> & { readonly read?: ReadOptions },
  callback: (source: WarehouseTable) => Promise<Result>,
) => Promise<Result>;

export interface OperationContext {
  /** Throws if the target has no `modelFile`. */
  readonly model: Model;
  readonly execution: Required<ExecutionOptions>;
  readonly connect: Connect;
  /** The size of the table cache, which no table may exceed. */
  readonly maxTableBytes: number;
  getPath(file: string): string;
}

export interface TableContext extends OperationContext {
  /** Undefined for an attached table, and for a model without a dataset. */
  readonly table: Table | undefined;
  /** For names, types and labels, never for counts. Undefined for a model without a dataset. */
  readonly schema: Table | undefined;
  getSchema(): Table;
  /** `subject` names the operation in the `UNSUPPORTED` error that is thrown if the rows are not in memory. */
  getTable(subject: string): Table;
  getSecondTable(subject: string): Table;
}

/** The context for each value of `reads`. Only `source` opens a connection for an attached table. */
interface Contexts {
  readonly model: OperationContext;
  readonly table: TableContext;
  readonly source: TableContext & { readonly source: DataSource };
}

interface OperationOptions<Input, Reads = keyof Contexts> {
  readonly queue: QueueName | ((target: OperationTarget, input: Input) => QueueName);
  readonly reads: Reads;
  /** Whether to cache the output by files and input. Only for an operation that writes nothing. */
  readonly isCached?: boolean | ((input: Input) => boolean);
  /** Whether the table gets the derived columns of the model that it lacks, as for an imported model. Default: true. */
  readonly addsModelColumns?: (input: Input) => boolean;
  /** Whether the operation calls `connect` itself. */
  readonly connects?: (input: Input) => boolean;
}

export interface Operation<Input, Output> extends OperationOptions<Input> {
  readonly run: (context: Contexts['source'], input: Input) => Output | Promise<Output>;
}

/** Declares a function that runs in a worker. Its input and output must be structured-cloneable. */
export function defineOperation<Reads extends keyof Contexts, Output, Input = null>(
  options: OperationOptions<Input, Reads>,
  run: (context: Contexts[Reads], input: Input) => Output | Promise<Output>,
): Operation<Input, Output> {
  return { ...options, run };
}
