import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { readdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { PARTIAL_SUFFIX } from '@leafwise/table-io';
import { LeafwiseError } from '@leafwise/tree-core';
import pLimit from 'p-limit';
import type { StorageSettings } from '../config/settings.ts';
import { hashFile } from './checksums.ts';
import {
  FILES_DIRECTORY,
  lockDataDirectory,
  pairWithDatabase,
  readStoreId,
  STORED_FILENAME_PATTERN,
} from './data-directory.ts';
import { type Database, explainDatabaseError, openDatabase, type Transaction } from './database.ts';
import { DiskReserve } from './disk-reserve.ts';
import { setOwnerOnlyUmask } from './permissions.ts';

/**
 * Generates the name of a file to write. The file is deleted when the callback ends, unless a row references it by
 * then.
 */
export type CreateFilename = (extension: string) => string;

/** How long `close` waits for the checksums that are being computed. */
const CHECKSUM_TIMEOUT_MS = 5000;

export function listDatasetFiles(row: { uploadFile: string; tableFile: string; appended?: string }): string[] {
  const appended: { file: string }[] = JSON.parse(row.appended ?? '[]');
  return [row.uploadFile, row.tableFile, ...appended.map(({ file }) => file)];
}

export async function listReferencedFiles(db: Transaction): Promise<Set<string>> {
  const datasets = await db.dataset.findMany({ select: { uploadFile: true, tableFile: true, appended: true } });
  const rows = [
    ...datasets.map(listDatasetFiles),
    ...(await db.model.findMany({ select: { tableFile: true } })),
    ...(await db.revision.findMany({ select: { modelFile: true } })),
    ...(await db.aliasEntry.findMany({ where: { modelId: { not: null } }, select: { modelFile: true } })),
    ...(await db.job.findMany({ select: { inputFile: true, testFile: true, outputFile: true } })),
  ];
  return new Set(rows.flatMap((row) => Object.values(row)).filter((file) => file !== null));
}

/**
 * The metadata database and the files that it references. A file is written and synced before any row references it, is
 * immutable, and is deleted only when unreferenced. A crash can therefore leave an orphan file, but no dangling
 * reference.
 */
export class Store {
  readonly directory: string;
  onDelete: (file: string) => void = () => undefined;
  /** One process owns the directory, so running writes sequentially makes them serializable on any database. */
  private readonly serialize = pLimit(1);
  private readonly pendingFiles = new Set<string>();
  private readonly checksumQueue = pLimit(1);
  private readonly checksumController = new AbortController();
  readonly db: Database;
  private readonly reserve: DiskReserve;
  private readonly unlock: () => void;

  private constructor(db: Database, dataDir: string, reserve: DiskReserve, unlock: () => void) {
    this.db = db;
    this.reserve = reserve;
    this.unlock = unlock;
    this.directory = join(dataDir, FILES_DIRECTORY);
  }

  static async open(settings: StorageSettings): Promise<Store> {
    setOwnerOnlyUmask();
    const unlock = await lockDataDirectory(settings.dataDir);
    const directoryId = await readStoreId(settings.dataDir);
    const reserve = new DiskReserve(settings.dataDir);
    // SQLite creates its log files on opening, which must succeed on a full disk.
    return reserve.withReleased(async () => {
      const db = await openDatabase(settings);
      await pairWithDatabase(settings.dataDir, directoryId, db);
      return new Store(db, settings.dataDir, reserve, unlock);
    });
  }

  getPath(file: string): string {
    return join(this.directory, file);
  }

  private commit<Result>(write: (tx: Transaction) => Promise<Result>): Promise<Result> {
    return this.db.$transaction(write).catch((error: unknown) => Promise.reject(explainDatabaseError(error)));
  }

  transaction<Result>(write: (tx: Transaction) => Promise<Result>): Promise<Result> {
    return this.serialize(() => this.commit(write));
  }

  /** A transaction that deletes rows or releases files. It succeeds on a full disk, where `write` runs twice. */
  cleanupTransaction<Result>(write: (tx: Transaction) => Promise<Result>): Promise<Result> {
    return this.serialize(() =>
      this.commit(write).catch((error: unknown) => {
        if (!(error instanceof LeafwiseError && error.code === 'DISK_FULL')) throw error;
        return this.reserve.withReleased(() => this.commit(write));
      }),
    );
  }

  /** For a transaction that references a file which was looked up earlier, and may have been collected since. */
  assertFileExists(file: string | null | undefined): void {
    if (file && !existsSync(this.getPath(file)))
      throw new LeafwiseError('CONFLICT', 'The dataset was reread or deleted during the request. Retry it.');
  }

  async withPendingFiles<Result>(callback: (createFilename: CreateFilename) => Promise<Result>): Promise<Result> {
    const createdFiles: string[] = [];
    try {
      return await callback((extension) => {
        const file = `${randomUUID()}.${extension}`;
        createdFiles.push(file);
        this.pendingFiles.add(file);
        return file;
      });
    } finally {
      for (const file of createdFiles) this.pendingFiles.delete(file);
      await this.collectGarbage();
      // No request waits for a checksum. A file without one is verified by its format.
      for (const file of createdFiles) this.checksumQueue(() => this.recordChecksum(file)).catch(() => undefined);
    }
  }

  private async recordChecksum(file: string): Promise<void> {
    const path = this.getPath(file);
    const sha256 = await hashFile(path, this.checksumController.signal);
    await this.transaction(async (tx) => existsSync(path) && tx.checksum.create({ data: { file, sha256 } }));
  }

  /** Deletes the files that are neither referenced nor pending. A failed deletion is retried by the next call. */
  collectGarbage(): Promise<void> {
    return this.serialize(async () => {
      const referenced = await listReferencedFiles(this.db);
      const deletedFiles: string[] = [];
      for (const file of await readdir(this.directory)) {
        // A partial file of a killed thread or process has no known owner, so it is deleted only when no file is
        // pending.
        const isGarbage = STORED_FILENAME_PATTERN.test(file)
          ? !referenced.has(file) && !this.pendingFiles.has(file)
          : file.endsWith(PARTIAL_SUFFIX) && this.pendingFiles.size === 0;
        if (!isGarbage) continue;
        this.onDelete(file);
        await rm(this.getPath(file), { force: true });
        deletedFiles.push(file);
      }
      if (deletedFiles.length === 0) return;
      await this.reserve.fill();
      await this.commit((tx) => tx.checksum.deleteMany({ where: { file: { in: deletedFiles } } }));
    }).catch(() => undefined);
  }

  async close(): Promise<void> {
    using _timer = setTimeout(() => this.checksumController.abort(), CHECKSUM_TIMEOUT_MS);
    await this.checksumQueue(() => undefined);
    await this.serialize(() => this.db.$disconnect());
    this.unlock();
  }
}
