import { Worker } from 'node:worker_threads';
import { LeafwiseError } from '@leafwise/tree-core';
import { CSV_WORKER_URL } from '../worker-url.ts';
import { type CsvLayout, type ParsedBlock, parseBlock } from './parse-block.ts';

/** Parsing less text than this takes less time than starting a thread. */
const CHARACTERS_PER_WORKER = 3 * 2 ** 20;
/** The calling thread reads and decodes for all workers, and cannot supply more than this. */
const MAX_WORKERS = 7;
/** Keeps a worker busy while the calling thread parses a block itself. */
const MAX_QUEUE_LENGTH = 4;

interface WorkerHandle {
  readonly worker: Worker;
  readonly pending: ((result: ParsedBlock | LeafwiseError) => void)[];
}

/** Parses blocks on workers, which start as the input grows, or on the calling thread if every queue is full. */
export class ParserPool {
  private readonly workers: WorkerHandle[] = [];
  private characterCount = 0;
  private failure: LeafwiseError | null = null;
  private readonly layout: CsvLayout;
  private readonly threads: number;

  constructor(layout: CsvLayout, threads: number) {
    this.layout = layout;
    this.threads = threads;
  }

  /** Resolves with an error instead of rejecting, because the promise may settle long before it is awaited. */
  parse(fragments: readonly string[]): Promise<ParsedBlock | LeafwiseError> {
    if (this.failure) return Promise.resolve(this.failure);
    for (const fragment of fragments) this.characterCount += fragment.length;
    const usefulCount = Math.floor(this.characterCount / CHARACTERS_PER_WORKER);
    const workerCount = Math.min(this.threads - 1, MAX_WORKERS, usefulCount);
    if (this.workers.length < workerCount) this.workers.push(this.startWorker());
    const handle = this.workers.find(({ pending }) => pending.length < MAX_QUEUE_LENGTH);
    if (!handle) return Promise.resolve(parseBlock(fragments, this.layout));
    handle.worker.postMessage(fragments);
    return new Promise((resolve) => handle.pending.push(resolve));
  }

  [Symbol.dispose](): void {
    for (const { worker } of this.workers) void worker.terminate();
  }

  private startWorker(): WorkerHandle {
    const handle: WorkerHandle = {
      worker: new Worker(CSV_WORKER_URL, { workerData: this.layout, execArgv: ['--conditions=leafwise-source'] }),
      pending: [],
    };
    handle.worker.on('message', (block: ParsedBlock) => handle.pending.shift()?.(block));
    handle.worker.on('error', (error) => {
      const message = 'A CSV worker thread failed. Try `threads: 1`.';
      this.failure = new LeafwiseError('WORKER_FAILED', message, { option: 'threads' });
      this.failure.cause = error;
      for (const resolve of handle.pending.splice(0)) resolve(this.failure);
    });
    return handle;
  }
}
