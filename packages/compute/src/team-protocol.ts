import type { SerializedError } from './serialized-error.ts';

/** Posted by the coordinator to each worker, once for each call to `map`. */
export interface TaskRequest {
  readonly taskName: string;
  readonly input: unknown;
  readonly chunkCount: number;
  /** A shared counter of length 1: the lowest chunk index that no thread has claimed. */
  readonly nextChunkIndex: Int32Array;
}

export type WorkerResponse =
  { readonly chunkIndex: number; readonly output: unknown } | { readonly startupError: unknown } | SerializedError;

/** Indices into a team's shared `counters`. Each counts posted messages, so that the receiver can block on it. */
export const REQUEST_COUNTER = 0;
export const RESPONSE_COUNTER = 1;

/** Waking a blocked thread costs about as much as a small task, so a thread spins before it blocks. */
const SPIN_COUNT = 100_000;

/** Returns when `counters[index] !== previousValue`, or after `timeoutMs`. */
export function waitForCounter(counters: Int32Array, index: number, previousValue: number, timeoutMs: number): void {
  for (let spin = 0; spin < SPIN_COUNT; spin++) if (Atomics.load(counters, index) !== previousValue) return;
  Atomics.wait(counters, index, previousValue, timeoutMs);
}

export function incrementCounter(counters: Int32Array, index: number): void {
  Atomics.add(counters, index, 1);
  Atomics.notify(counters, index);
}

/** Yields the chunk indices that the calling thread claims. Each index goes to exactly one thread. */
export function* claimChunks({ nextChunkIndex, chunkCount }: TaskRequest): Generator<number> {
  for (let index = Atomics.add(nextChunkIndex, 0, 1); index < chunkCount; index = Atomics.add(nextChunkIndex, 0, 1))
    yield index;
}
