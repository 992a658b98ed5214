import { setFlagsFromString } from 'node:v8';
import { MessageChannel } from 'node:worker_threads';
import { LeafwiseError } from '@leafwise/tree-core';
import { Piscina } from 'piscina';
import type { PoolRequest, PoolResponse } from './pool-handler.ts';
import { deserializeError } from './serialized-error.ts';

export interface PoolOptions {
  /** A module whose default export is the result of `createPoolHandler`. */
  readonly workerUrl: URL;
  readonly threadCount: number;
  /** `run` rejects with `BUSY` when this many tasks are already queued. */
  readonly maxQueueLength: number;
  /** Limit on each thread's old-generation heap. Typed arrays are allocated outside it. */
  readonly maxHeapMegabytes: number;
  /** Background threads run at low priority (on Linux) and exit when idle. Other threads persist with their caches. */
  readonly isBackground?: boolean;
}

export interface TaskOptions {
  /** Aborting terminates the thread that runs the task, and rejects the task with `CANCELLED`. */
  readonly signal?: AbortSignal;
  readonly onProgress?: (fraction: number) => void;
}

export interface Pool<Input, Output> {
  /** A thread that crashes or exceeds `maxHeapMegabytes` rejects its own task with `WORKER_FAILED`, and is replaced. */
  run(input: Input, options?: TaskOptions): Promise<Output>;
  close(): Promise<void>;
}

const BACKGROUND_NICE_INCREMENT = 10;
const BACKGROUND_IDLE_TIMEOUT_MS = 20_000;

function createWorkerError(cause: unknown, maxHeapMegabytes: number): LeafwiseError {
  const isOutOfMemory = cause instanceof Error && 'code' in cause && cause.code === 'ERR_WORKER_OUT_OF_MEMORY';
  const message = isOutOfMemory
    ? `The worker thread ran out of memory (heap limit: ${maxHeapMegabytes} MB). Use fewer rows or a smaller model, or raise the worker memory limit.`
    : 'The worker thread exited before the task completed. Retry the task.';
  return Object.assign(new LeafwiseError('WORKER_FAILED', message), { cause });
}

export function createPool<Input, Output>(options: PoolOptions): Pool<Input, Output> {
  const { workerUrl, threadCount, maxQueueLength, maxHeapMegabytes, isBackground } = options;
  // The heap limit and cancellation both terminate a thread at its next interrupt check. V8 14.6's loop unrolling removes
  // that check from a loop that calls `new Array(n)` with a constant `n` below 5000. The flag applies to the process.
  setFlagsFromString('--no-turboshaft-loop-unrolling');
  const piscina = new Piscina<PoolRequest<Input>, PoolResponse<Output>>({
    filename: workerUrl.href,
    minThreads: isBackground ? 0 : threadCount,
    maxThreads: threadCount,
    idleTimeout: BACKGROUND_IDLE_TIMEOUT_MS,
    niceIncrement: isBackground ? BACKGROUND_NICE_INCREMENT : 0,
    resourceLimits: { maxOldGenerationSizeMb: maxHeapMegabytes },
    // A thread blocked in `Atomics.wait` runs no event loop, and so no idle garbage collection.
    atomics: 'disabled',
    // Otherwise a task that finds every thread busy is requeued at the tail, and can starve.
    stricterFIFO: true,
    recordTiming: false,
    execArgv: [],
  });
  // Emitted for a thread that has no task. piscina replaces the thread, and a load error also rejects the next task.
  piscina.on('error', () => undefined);
  let pendingCount = 0;

  async function run(input: Input, { signal, onProgress }: TaskOptions = {}): Promise<Output> {
    if (pendingCount >= threadCount + maxQueueLength)
      throw new LeafwiseError('BUSY', `The task queue is full (limit: ${maxQueueLength}). Retry later.`);
    const channel = onProgress && new MessageChannel();
    if (onProgress) channel?.port1.on('message', onProgress);
    pendingCount++;
    const response = await piscina
      // @ts-expect-error piscina infers `transferList` from the last overload of `postMessage`, which takes options.
      .run({ input, progressPort: channel?.port2 }, { signal, transferList: channel && [channel.port2] })
      .catch((error: unknown) => {
        if (signal?.aborted) throw new LeafwiseError('CANCELLED', 'The task was cancelled.');
        throw createWorkerError(error, maxHeapMegabytes);
      })
      .finally(() => {
        pendingCount--;
        channel?.port1.close();
      });
    if ('output' in response) return response.output;
    throw deserializeError(response);
  }

  return { run, close: () => piscina.destroy() };
}
