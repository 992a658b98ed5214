import { LeafwiseError } from '@leafwise/tree-core';
import type { Engine, SqlRow } from './engines/engine.ts';

const SIZE_SAMPLE_ROWS = 100;

/** The queries of one stage of an operation. `bytes` estimates the size of the results as JSON. */
export interface StageStatistics {
  readonly stage: string;
  queries: number;
  rows: number;
  bytes: number;
  seconds: number;
}

/** Wraps an engine to translate its errors and record query statistics. */
export interface Session extends Pick<Engine, 'dialect' | 'relation'> {
  readonly costs: readonly StageStatistics[];
  beginStage(name: string): void;
  fetchPages(sql: string, isLarge?: boolean): AsyncIterable<readonly SqlRow[]>;
}

/** An engine's message may name hosts and paths, so it is kept in `cause`, for operators only. */
export function translateEngineError(error: unknown, signal?: AbortSignal): LeafwiseError {
  if (signal?.aborted) return new LeafwiseError('CANCELLED', 'The operation was cancelled.');
  if (error instanceof LeafwiseError) return error;
  const sourceError = new LeafwiseError('SOURCE_FAILED', 'The source could not be read.');
  sourceError.cause = error;
  return sourceError;
}

export function createSession(engine: Engine, signal?: AbortSignal): Session {
  const costs: StageStatistics[] = [];
  const beginStage = (name: string): void => {
    costs.push({ stage: name, queries: 0, rows: 0, bytes: 0, seconds: 0 });
  };
  beginStage('survey');
  return {
    dialect: engine.dialect,
    relation: engine.relation,
    costs,
    beginStage,
    async *fetchPages(sql, isLarge = false) {
      const statistics = costs[costs.length - 1];
      const start = performance.now();
      statistics.queries++;
      try {
        signal?.throwIfAborted();
        for await (const page of engine.query(sql, isLarge)) {
          signal?.throwIfAborted();
          statistics.rows += page.length;
          const sample = page.slice(0, SIZE_SAMPLE_ROWS);
          if (page.length > 0)
            statistics.bytes += Math.round((JSON.stringify(sample).length * page.length) / sample.length);
          yield page;
        }
        // An interrupted stream may end without an error, and must not be mistaken for a complete result.
        signal?.throwIfAborted();
      } catch (error) {
        throw translateEngineError(error, signal);
      } finally {
        statistics.seconds += (performance.now() - start) / 1000;
      }
    },
  };
}

export async function fetchAllRows(session: Session, sql: string): Promise<SqlRow[]> {
  return (await Array.fromAsync(session.fetchPages(sql))).flat();
}
