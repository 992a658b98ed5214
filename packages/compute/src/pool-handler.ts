import type { MessagePort } from 'node:worker_threads';
import { type SerializedError, serializeError } from './serialized-error.ts';

export interface PoolRequest<Input> {
  readonly input: Input;
  readonly progressPort?: MessagePort;
}

export type PoolResponse<Output> = { readonly output: Output } | SerializedError;

const PROGRESS_INTERVAL_MS = 100;

/** Wraps `runTask` as the default export of a pool's worker module. Calls to `onProgress` are throttled. */
export function createPoolHandler<Input, Output>(
  runTask: (input: Input, onProgress: (fraction: number) => void) => Output | Promise<Output>,
): (request: PoolRequest<Input>) => Promise<PoolResponse<Output>> {
  return async ({ input, progressPort }) => {
    let lastProgressTime = -Infinity;
    const onProgress = (fraction: number): void => {
      if (performance.now() - lastProgressTime < PROGRESS_INTERVAL_MS) return;
      lastProgressTime = performance.now();
      progressPort?.postMessage(fraction);
    };
    try {
      return { output: await runTask(input, onProgress) };
    } catch (error) {
      return serializeError(error);
    } finally {
      progressPort?.close();
    }
  };
}
