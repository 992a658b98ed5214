import { stat } from 'node:fs/promises';
import { BroadcastChannel } from 'node:worker_threads';
import { openTable } from '@leafwise/table-io';
import { LeafwiseError, type Table } from '@leafwise/tree-core';
import { computeSum } from '@leafwise/tree-core/internal';
import { LRUCache } from 'lru-cache';
import { createNotFoundError } from '../errors.ts';
import type { Store } from '../storage/store.ts';
import { addStoredReadOptions } from '../storage/stored-input.ts';
import type { IndexUsage } from './protocol.ts';
import { CACHED_FILES_CHANNEL } from './protocol.ts';

interface CacheEntry {
  readonly table: Table;
  readonly tableBytes: number;
  /** By thread id. An exited thread is still counted until the table is evicted. */
  readonly indexBytes: Map<number, number>;
}

/** An LRU cache of stored tables in shared memory. */
export class TableCache {
  private readonly cache: LRUCache<string, CacheEntry>;
  private readonly pendingLoads = new Map<string, Promise<Table>>();
  private readonly channel = new BroadcastChannel(CACHED_FILES_CHANNEL);
  private readonly store: Store;

  constructor(store: Store, maxMegabytes: number) {
    this.store = store;
    this.cache = new LRUCache({
      maxSize: maxMegabytes * 2 ** 20,
      noDisposeOnSet: true,
      disposeAfter: () => this.channel.postMessage(this.listFiles()),
    });
    store.onDelete = (file) => this.cache.delete(file);
  }

  listFiles(): string[] {
    return [...this.cache.keys()];
  }

  getByteLength(): number {
    return this.cache.calculatedSize;
  }

  /** Returns the size of `file`, which approximates that of the table in memory. Throws if it exceeds the cache size. */
  async validateSize(file: string): Promise<number> {
    const { size } = await stat(this.store.getPath(file));
    if (size <= this.cache.maxSize) return size;
    const message = `The table needs ${Math.ceil(size / 2 ** 20)} MB, and the server's table cache has ${this.cache.maxSize / 2 ** 20} MB. Omit columns, or raise --table-memory.`;
    throw new LeafwiseError('LIMIT_EXCEEDED', message);
  }

  async get(file: string): Promise<Table> {
    const load = (): Promise<Table> => this.load(file).finally(() => this.pendingLoads.delete(file));
    return this.cache.get(file)?.table ?? this.pendingLoads.getOrInsertComputed(file, load);
  }

  private async load(file: string): Promise<Table> {
    const tableBytes = await this.validateSize(file).catch((error: unknown) => {
      throw error instanceof LeafwiseError ? error : createNotFoundError('stored table', file);
    });
    const table = await addStoredReadOptions(this.store, file, await openTable(this.store.getPath(file)));
    this.setEntry(file, { table, tableBytes, indexBytes: new Map() });
    return table;
  }

  /** The size is capped, so that a table is never evicted by its own indexes. */
  private setEntry(file: string, entry: CacheEntry): void {
    const byteLength = entry.tableBytes + computeSum([...entry.indexBytes.values()]);
    // lru-cache updates a size only when the value changes, hence the copy.
    this.cache.set(file, { ...entry }, { size: Math.max(1, Math.min(this.cache.maxSize, byteLength)) });
  }

  recordIndexUsage(file: string, { threadId, byteLength }: IndexUsage): void {
    const entry = this.cache.peek(file);
    if (!entry || entry.indexBytes.get(threadId) === byteLength) return;
    entry.indexBytes.set(threadId, byteLength);
    this.setEntry(file, entry);
  }

  close(): void {
    this.store.onDelete = () => undefined;
    this.channel.close();
  }
}
