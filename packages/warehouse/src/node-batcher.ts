import { QueryTooLargeError } from './engines/engine.ts';

/** Yields the result pages for the nodes from `start` to `end`, exclusive. */
type BatchQuery<Page> = (start: number, end: number) => AsyncIterable<Page>;

/**
 * Queries all nodes at once, and halves the batch size whenever the engine cannot compile the query. Trino compiles row
 * routing into one JVM method, whose size depends on the conditions and the Trino version.
 */
export function createNodeBatcher(): <Page>(nodeCount: number, query: BatchQuery<Page>) => AsyncIterable<Page> {
  let maxBatchSize = Infinity;
  return async function* inRuns(nodeCount, query) {
    for (let start = 0; start < nodeCount;) {
      const end = Math.min(nodeCount, start + maxBatchSize);
      let hasPages = false;
      try {
        for await (const page of query(start, end)) {
          hasPages = true;
          yield page;
        }
        start = end;
      } catch (error) {
        if (hasPages || end - start === 1 || !(error instanceof Error && error.cause instanceof QueryTooLargeError))
          throw error;
        maxBatchSize = Math.ceil((end - start) / 2);
      }
    }
  };
}
