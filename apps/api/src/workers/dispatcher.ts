import { addAbortListener } from 'node:events';
import { availableParallelism } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { createPool, type Pool, type TaskOptions } from '@leafwise/compute/pool';
import type { Table } from '@leafwise/tree-core';
import { LRUCache } from 'lru-cache';
import { ASSETS } from '../config/assets.ts';
import type { Catalog } from '../config/catalog.ts';
import type { Settings } from '../config/settings.ts';
import type { OperationTarget, QueueName } from '../operations/define-operation.ts';
import type { OperationInput, OperationName, OperationOutput } from '../operations/registry.ts';
import { OPERATIONS } from '../operations/registry.ts';
import { isAttachment } from '../storage/attachment.ts';
import type { Store } from '../storage/store.ts';
import type { WorkerRequest, WorkerResponse } from './protocol.ts';
import { TableCache } from './table-cache.ts';

/** The `remote` pool runs the `interactive` and `analysis` operations that wait for a SQL engine. */
type PoolName = QueueName | 'remote';
type Call = Pick<WorkerRequest, 'name' | 'input' | 'files' | 'remote'>;

const REQUEST_THREAD_COUNT = Math.min(4, Math.ceil(availableParallelism() / 4));

export const POOL_SIZES: Readonly<Record<PoolName, number>> = {
  interactive: REQUEST_THREAD_COUNT,
  serving: REQUEST_THREAD_COUNT,
  analysis: 1,
  background: 3,
  // One training job uses all of `settings.threads`, so a second would take the core reserved for requests.
  training: 1,
  remote: 4,
};
const MAX_QUEUE_LENGTH = 2000;
/** The time that a cancelled operation has to cancel its SQL query before its thread is terminated. */
const CANCEL_TIMEOUT_MS = 6000;
const MAX_CACHED_CHARACTERS = 32 * 2 ** 20;

const isBackgroundPool = (name: PoolName): boolean => name === 'background' || name === 'training';

/** Runs operations in worker threads. The main thread reads no rows and no models. */
export class WorkerDispatcher {
  readonly tables: TableCache;
  readonly catalog: Catalog;
  /** Stored files are immutable, so only an output for an attached table can go stale, and a refresh renames its file. */
  private readonly outputCache = new LRUCache<string, { output: unknown }, () => Promise<unknown>>({
    maxSize: MAX_CACHED_CHARACTERS,
    sizeCalculation: (entry, key) => key.length + JSON.stringify(entry).length,
    ignoreFetchAbort: true,
    fetchMethod: async (_key, _stale, { context: dispatch }) => ({ output: await dispatch() }),
  });
  private readonly cancelFlags = new Set<Int32Array>();
  private readonly pools = new Map<PoolName, Pool<WorkerRequest, WorkerResponse>>();
  private readonly directory: string;
  private readonly settings: Settings;

  constructor(store: Store, settings: Settings, catalog: Catalog) {
    this.directory = store.directory;
    this.settings = settings;
    this.catalog = catalog;
    this.tables = new TableCache(store, settings.tableMemory);
  }

  private getPool(name: PoolName): Pool<WorkerRequest, WorkerResponse> {
    return this.pools.getOrInsertComputed(name, () =>
      createPool({
        workerUrl: ASSETS.worker,
        threadCount: POOL_SIZES[name],
        maxQueueLength: MAX_QUEUE_LENGTH,
        maxHeapMegabytes: this.settings.workerMemory,
        isBackground: isBackgroundPool(name),
      }),
    );
  }

  /** Starts the threads that the first request would otherwise wait for. */
  warmUp(): void {
    this.getPool('interactive');
    this.getPool('analysis');
  }

  /** `options` is ignored for a cached operation, whose one run may serve several requests. */
  async run<Name extends OperationName>(
    name: Name,
    target: OperationTarget,
    input: OperationInput<Name>,
    options: TaskOptions = {},
  ): Promise<OperationOutput<Name>> {
    const { queue: selectQueue, reads, isCached, connects } = OPERATIONS[name];
    const { tableFile, secondTableFile, modelFile } = target;
    const files = reads === 'model' ? { modelFile } : { tableFile, secondTableFile, modelFile };
    const queue = typeof selectQueue === 'function' ? selectQueue(target, input) : selectQueue;
    const isRemote = connects?.(input) || (reads === 'source' && isAttachment(tableFile));
    const dispatch = (taskOptions: TaskOptions): Promise<unknown> =>
      isRemote
        ? this.dispatchRemote(queue, { name, input, files }, taskOptions)
        : this.dispatch(queue, { name, input, files }, taskOptions);
    const { output } = (typeof isCached === 'function' ? isCached(input) : isCached)
      ? await this.outputCache.forceFetch(JSON.stringify([name, files, input]), { context: () => dispatch({}) })
      : { output: await dispatch(options) };
    return output as OperationOutput<Name>;
  }

  private async dispatch(pool: PoolName, call: Call, { signal, onProgress }: TaskOptions): Promise<unknown> {
    const { tableFile, secondTableFile } = call.files;
    const requiredTables = new Map<string, Table>();
    for (const file of [tableFile, secondTableFile])
      if (file && !isAttachment(file)) requiredTables.set(file, await this.tables.get(file));
    const isParallel = call.remote ? pool === 'training' : isBackgroundPool(pool);
    const request = {
      ...call,
      directory: this.directory,
      threadCount: isParallel ? this.settings.threads : 1,
      maxTableBytes: this.settings.tableMemory * 2 ** 20,
    };
    // Aborting terminates the thread, which would discard the indexes of a persistent worker.
    const options = { signal: isBackgroundPool(pool) || call.remote ? signal : undefined, onProgress };
    const send = (tables: WorkerRequest['tables']): Promise<WorkerResponse> =>
      this.getPool(pool).run({ ...request, tables, cachedFiles: this.tables.listFiles() }, options);
    // The worker usually has the table, and copying a million labels takes longer than most operations.
    let response = await send(new Map());
    while ('isTableMissing' in response) response = await send(requiredTables);
    if (tableFile && response.usage) this.tables.recordIndexUsage(tableFile, response.usage);
    return response.output;
  }

  /** Terminating a thread would leave its SQL query running, so cancellation is cooperative until a timeout. */
  private async dispatchRemote(queue: QueueName, call: Call, { signal, onProgress }: TaskOptions): Promise<unknown> {
    const cancelFlag = new Int32Array(new SharedArrayBuffer(4));
    const termination = new AbortController();
    using cleanup = new DisposableStack();
    const cancel = (): void => {
      Atomics.store(cancelFlag, 0, 1);
      if (!cleanup.disposed) cleanup.use(setTimeout(() => termination.abort(), CANCEL_TIMEOUT_MS));
    };
    if (signal?.aborted) cancel();
    else if (signal) cleanup.use(addAbortListener(signal, cancel));
    this.cancelFlags.add(cancelFlag);
    cleanup.defer(() => this.cancelFlags.delete(cancelFlag));
    const remoteCall = { ...call, remote: { catalog: this.catalog, cancelFlag } };
    const options = { signal: termination.signal, onProgress };
    return await this.dispatch(isBackgroundPool(queue) ? queue : 'remote', remoteCall, options);
  }

  async close(): Promise<void> {
    this.tables.close();
    for (const cancelFlag of this.cancelFlags) Atomics.store(cancelFlag, 0, 1);
    const deadline = Date.now() + CANCEL_TIMEOUT_MS;
    while (this.cancelFlags.size > 0 && Date.now() < deadline) await sleep(20);
    await Promise.all(this.pools.values().map((pool) => pool.close()));
  }
}
