import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import type { ReadControls, ReadOptions, TableSource } from '@leafwise/table-io';
import { LeafwiseError } from '@leafwise/tree-core';
import type { OperationContext } from './define-operation.ts';

export interface Upload {
  readonly file: string;
  readonly filename: string;
  readonly options: ReadOptions;
}

/** Type inference and writing account for the rest of the progress. */
const READ_PROGRESS_FRACTION = 0.8;

/** Calls `read` with an upload under its original filename, so that no message contains a server path. */
export async function readUpload<Result>(
  { getPath, execution, maxTableBytes }: OperationContext,
  { file, filename, options }: Upload,
  read: (source: TableSource, options: ReadOptions & ReadControls) => Promise<Result>,
): Promise<Result> {
  const { size } = await stat(getPath(file));
  async function* readChunks(): AsyncGenerator<Uint8Array> {
    yield* createReadStream(getPath(file), { highWaterMark: 2 ** 20 });
  }
  const controls: ReadControls = {
    threads: execution.team.size,
    limits: { memoryBytes: maxTableBytes },
    onProgress: ({ bytesRead }) => execution.onProgress((READ_PROGRESS_FRACTION * bytesRead) / size),
  };
  try {
    return await read({ stream: readChunks(), filename, size }, { ...options, ...controls });
  } catch (error) {
    if (!(error instanceof LeafwiseError) || error.details.limit !== 'memoryBytes') throw error;
    const message = `The table needs more than the ${maxTableBytes / 2 ** 20} MB of the server's table cache. Send fewer rows or columns, or raise --table-memory.`;
    throw new LeafwiseError('LIMIT_EXCEEDED', message, error.details);
  }
}
