import type { Table } from '@leafwise/tree-core';
import type { Catalog } from '../config/catalog.ts';
import type { OperationTarget } from '../operations/define-operation.ts';
import type { OperationInput, OperationName } from '../operations/registry.ts';

export interface WorkerRequest<Name extends OperationName = OperationName> {
  readonly name: Name;
  readonly input: OperationInput<Name>;
  readonly files: Pick<OperationTarget, 'tableFile' | 'secondTableFile' | 'modelFile'>;
  readonly directory: string;
  readonly threadCount: number;
  readonly maxTableBytes: number;
  /** Tables that the worker may not have. Their values are shared, but their labels are copied on every send. */
  readonly tables: ReadonlyMap<string, Table>;
  /** The files in the server's table cache. The worker releases all other tables. */
  readonly cachedFiles: readonly string[];
  /** Set if the operation queries a SQL engine. Storing 1 in `cancelFlag` cancels the query. */
  readonly remote?: { readonly catalog: Catalog; readonly cancelFlag: Int32Array };
}

/** The size of the bins and indexes that one worker has for the table of a request. */
export interface IndexUsage {
  readonly threadId: number;
  readonly byteLength: number;
}

export type WorkerResponse =
  { readonly output: unknown; readonly usage?: IndexUsage } | { readonly isTableMissing: true };

/** Broadcasts `cachedFiles` to idle workers. */
export const CACHED_FILES_CHANNEL = 'leafwise-cached-files';
