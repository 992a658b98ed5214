import { availableParallelism } from 'node:os';
import { extname } from 'node:path';
import { MessageChannel, type MessagePort, receiveMessageOnPort, resourceLimits, Worker } from 'node:worker_threads';
import { LeafwiseError, type OptionSpecs, type ParallelTask, type Team } from '@leafwise/tree-core';
import { allocateSharedInt32, SERIAL_EXECUTOR } from '@leafwise/tree-core/internal';
import { deserializeError } from './serialized-error.ts';
import {
  claimChunks,
  incrementCounter,
  REQUEST_COUNTER,
  RESPONSE_COUNTER,
  type TaskRequest,
  type WorkerResponse,
  waitForCounter,
} from './team-protocol.ts';

export const THREAD_OPTIONS = {
  threads: {
    type: 'integer',
    min: 1,
    max: 256,
    help: 'Number of threads; defaults to the number of cores. The result does not depend on it.',
  },
} as const satisfies OptionSpecs;

export interface ThreadTeam extends Team {
  /** Terminates the workers, and throws any worker failure that was reported after the last call to `map`. */
  close(): void;
}

interface WorkerHandle {
  readonly worker: Worker;
  readonly port: MessagePort;
}

/** A sibling of this module: `.ts` in the source tree, `.js` in a bundle. */
const WORKER_URL = new URL(`team-worker${extname(import.meta.filename)}`, import.meta.url);
/** Starting a worker takes longer than this, so workers are spawned only after `map` has run this long in total. */
const WORKER_SPAWN_DELAY_MS = 25;
/** The coordinator blocks in `Atomics.wait` and cannot receive `exit` events, so it detects a dead worker by timeout. */
const WORKER_TIMEOUT_FACTOR = 20;
const MIN_WORKER_TIMEOUT_MS = 120_000;

/** A blocked coordinator receives no `error` event either, so a failed import is posted to the port that it polls. */
const BOOTSTRAP_SCRIPT = `
  const { url, port } = require('node:worker_threads').workerData;
  import(url).catch((startupError) => port.postMessage({ startupError }));`;

function createWorkerError(cause: unknown): LeafwiseError {
  const message = 'A worker thread failed to start or crashed. Check the installation, or set threads to 1.';
  return Object.assign(new LeafwiseError('WORKER_FAILED', message), { cause });
}

/**
 * Creates a team of the calling thread (the coordinator) and `size - 1` workers. All claim chunks from one shared
 * counter, so a slow worker start delays nothing. `map` blocks the calling thread: in a server, call it in a worker.
 */
export function createTeam(size: number = availableParallelism(), workerUrl: URL = WORKER_URL): ThreadTeam {
  if (size <= 1) return { ...SERIAL_EXECUTOR, close: () => undefined };
  const counters = allocateSharedInt32(2);
  let workers: WorkerHandle[] = [];
  let workerError: LeafwiseError | undefined;
  let totalElapsedMs = 0;

  function spawnWorker(): WorkerHandle {
    const { port1, port2 } = new MessageChannel();
    const worker = new Worker(BOOTSTRAP_SCRIPT, {
      eval: true,
      workerData: { url: workerUrl.href, port: port2, counters },
      transferList: [port2],
      execArgv: ['--conditions=leafwise-source'],
      // A team inside a pool thread inherits that thread's heap limit.
      resourceLimits: { maxOldGenerationSizeMb: resourceLimits.maxOldGenerationSizeMb },
    });
    worker.on('error', (error) => {
      workerError = createWorkerError(error);
    });
    worker.unref();
    port1.unref();
    return { worker, port: port1 };
  }

  /** Moves the pending results into `outputs`, and throws the first error that a worker has reported. */
  function receiveResponses(outputs: Map<number, unknown>): void {
    if (workerError) throw workerError;
    for (const { port } of workers) {
      for (let received = receiveMessageOnPort(port); received; received = receiveMessageOnPort(port)) {
        const response: WorkerResponse = received.message;
        if ('startupError' in response) throw createWorkerError(response.startupError);
        if (!('chunkIndex' in response)) throw deserializeError(response);
        outputs.set(response.chunkIndex, response.output);
      }
    }
  }

  function terminateWorkers(): void {
    workerError = undefined;
    for (const { worker } of workers.splice(0)) void worker.terminate();
  }

  function map<Input, Output>(
    task: ParallelTask<Input, Output>,
    input: Input,
    chunkCount: number,
    onProgress?: (fraction: number) => void,
  ): Output[] {
    const request: TaskRequest = { taskName: task.name, input, chunkCount, nextChunkIndex: allocateSharedInt32(1) };
    const outputs = new Map<number, Output>();
    const startTime = performance.now();
    const getElapsedMs = (): number => performance.now() - startTime;
    let isDispatched = false;
    const dispatchRequest = (): void => {
      if (isDispatched || chunkCount - outputs.size < 2 || totalElapsedMs + getElapsedMs() < WORKER_SPAWN_DELAY_MS)
        return;
      if (workers.length === 0) workers = Array.from({ length: size - 1 }, spawnWorker);
      for (const { port } of workers.slice(0, chunkCount - 1)) port.postMessage(request);
      incrementCounter(counters, REQUEST_COUNTER);
      isDispatched = true;
    };
    const collectOutputs = (): void => {
      receiveResponses(outputs);
      onProgress?.(outputs.size / chunkCount);
    };
    try {
      dispatchRequest();
      const runChunk = task.prepare(input);
      for (const chunkIndex of claimChunks(request)) {
        outputs.set(chunkIndex, runChunk(chunkIndex));
        dispatchRequest();
        collectOutputs();
      }
      const timeoutMs = Math.max(MIN_WORKER_TIMEOUT_MS, WORKER_TIMEOUT_FACTOR * getElapsedMs());
      const deadline = performance.now() + timeoutMs;
      while (outputs.size < chunkCount && performance.now() < deadline) {
        const responseCount = Atomics.load(counters, RESPONSE_COUNTER);
        collectOutputs();
        if (outputs.size < chunkCount) waitForCounter(counters, RESPONSE_COUNTER, responseCount, 1000);
      }
      if (outputs.size < chunkCount) {
        const message = `A worker thread did not respond within ${Math.round(timeoutMs / 1000)} s; it probably ran out of memory.`;
        throw new LeafwiseError('WORKER_FAILED', message);
      }
      return Array.from({ length: chunkCount }, (_, chunkIndex) => outputs.get(chunkIndex) as Output);
    } catch (error) {
      // Otherwise late responses to this request would be read as responses to the next one.
      terminateWorkers();
      throw error;
    } finally {
      totalElapsedMs += getElapsedMs();
    }
  }

  function close(): void {
    try {
      receiveResponses(new Map());
    } finally {
      terminateWorkers();
    }
  }

  return { size, map, close };
}
