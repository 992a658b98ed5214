import pLimit from 'p-limit';

/** Resolves with the function that releases the permit. Rejects immediately when `signal` aborts. */
export type Acquire = (signal: AbortSignal) => Promise<() => void>;

/** Grants at most `permitCount` permits at a time, in FIFO order. */
export function createSemaphore(permitCount: number): Acquire {
  const limit = pLimit(permitCount);
  return (signal) =>
    new Promise((resolve, reject) => {
      signal.throwIfAborted();
      const onAbort = (): void => reject(signal.reason);
      signal.addEventListener('abort', onAbort);
      void limit(() => {
        signal.removeEventListener('abort', onAbort);
        return signal.aborted ? undefined : new Promise<void>(resolve);
      });
    });
}
