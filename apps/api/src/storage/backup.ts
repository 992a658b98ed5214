import { existsSync } from 'node:fs';
import { mkdir, readdir, readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { translateFileError, writeFileAtomic } from '@leafwise/table-io';
import { LeafwiseError } from '@leafwise/tree-core';
import type { Prisma } from '../../generated/sqlite/client/client.ts';
import type { StorageSettings } from '../config/settings.ts';
import { copyAndHash, hasValidFormat } from './checksums.ts';
import {
  createStoreMismatchError,
  FILES_DIRECTORY,
  readStoreId,
  STORE_ID_KEY,
  STORED_FILENAME_PATTERN,
} from './data-directory.ts';
import { type Database, openDatabase, type Transaction } from './database.ts';
import { restrictDataDirectory, restrictToOwner, setOwnerOnlyUmask } from './permissions.ts';
import { listDatasetFiles, listReferencedFiles, Store } from './store.ts';

const MANIFEST_FILE = 'backup.json';
/** Version 2 adds `weight` and `weightType` to the dataset rows, and the checksum rows. Version 3 adds `appended`, and 4 aliases. */
const BACKUP_VERSION = 4;
const MAX_SNAPSHOT_ATTEMPTS = 5;

/** Rows rather than a native dump, so that a backup restores into either database. */
interface DatabaseRows {
  readonly setting: Prisma.SettingCreateManyInput[];
  readonly dataset: Prisma.DatasetCreateManyInput[];
  readonly savedSegment: Prisma.SavedSegmentCreateManyInput[];
  readonly model: Prisma.ModelCreateManyInput[];
  readonly revision: Prisma.RevisionCreateManyInput[];
  readonly aliasEntry?: Prisma.AliasEntryCreateManyInput[];
  readonly job: Prisma.JobCreateManyInput[];
  readonly jobResult: Prisma.JobResultCreateManyInput[];
  readonly checksum?: Prisma.ChecksumCreateManyInput[];
}

interface Manifest {
  readonly version: number;
  readonly rows: DatabaseRows;
  /** The SHA-256 of each file. */
  readonly files: Record<string, string>;
}

export interface BackupSummary {
  readonly datasets: number;
  readonly models: number;
}

function summarizeBackup({ dataset, model }: DatabaseRows): BackupSummary {
  return { datasets: dataset.length, models: model.length };
}

async function readRows(tx: Transaction): Promise<{ rows: DatabaseRows; files: Set<string> }> {
  const files = await listReferencedFiles(tx);
  const rows = {
    setting: await tx.setting.findMany({ where: { key: { not: STORE_ID_KEY } } }),
    dataset: await tx.dataset.findMany(),
    savedSegment: await tx.savedSegment.findMany(),
    model: await tx.model.findMany(),
    revision: await tx.revision.findMany(),
    aliasEntry: await tx.aliasEntry.findMany(),
    job: await tx.job.findMany(),
    jobResult: await tx.jobResult.findMany(),
    checksum: (await tx.checksum.findMany()).filter(({ file }) => files.has(file)),
  };
  return { rows, files };
}

/** Names what the operator must delete or replace to remove `file`. */
function describeOwner(rows: DatabaseRows, file: string): string {
  const dataset = rows.dataset.find((row) => listDatasetFiles(row).includes(file));
  if (dataset) return `the dataset "${dataset.name}"`;
  const modelId = [...rows.revision, ...(rows.aliasEntry ?? [])].find(({ modelFile }) => modelFile === file)?.modelId;
  const model = rows.model.find(({ id, tableFile }) => id === modelId || tableFile === file);
  if (model) return `the model "${model.name}"`;
  return `the job ${rows.job.find((job) => [job.inputFile, job.testFile, job.outputFile].includes(file))?.id}`;
}

function createDamagedFilesError(rows: DatabaseRows, files: readonly string[], problem: string): LeafwiseError {
  const list = files.map((file) => `"${file}" of ${describeOwner(rows, file)}`).join(', ');
  const hint = 'Copy each file from an earlier backup, or delete what it belongs to.';
  return new LeafwiseError('DAMAGED_FILE', `No backup was made. ${problem} in the data directory: ${list}. ${hint}`);
}

/** Compares each copy in `directory` with the checksum from when it was stored. */
async function verifyCopies({ rows, files }: Manifest, directory: string): Promise<void> {
  const expectedHashes = new Map(rows.checksum?.map(({ file, sha256 }) => [file, sha256]));
  const damagedFiles: string[] = [];
  for (const [file, hash] of Object.entries(files)) {
    const expected = expectedHashes.get(file);
    if (!(expected ? hash === expected : await hasValidFormat(join(directory, file)))) damagedFiles.push(file);
  }
  if (damagedFiles.length > 0) throw createDamagedFilesError(rows, damagedFiles, 'Damaged');
}

/**
 * Files are immutable, so a snapshot is consistent unless a running server deletes a file before it is copied. Then it
 * is retried.
 */
async function createSnapshot(db: Database, from: string, to: string): Promise<Manifest> {
  const copiedHashes = new Map<string, string>();
  for (let attempt = 1; ; attempt++) {
    const { rows, files } = await db.$transaction(readRows, { isolationLevel: 'Serializable' });
    let missingFile: string | undefined;
    for (const file of files) {
      try {
        if (!copiedHashes.has(file)) copiedHashes.set(file, await copyAndHash(join(from, file), join(to, file)));
      } catch (error) {
        if (existsSync(join(from, file))) throw error;
        missingFile = file;
      }
    }
    if (missingFile === undefined) {
      for (const file of copiedHashes.keys()) if (!files.has(file)) await rm(join(to, file));
      return {
        version: BACKUP_VERSION,
        rows,
        files: Object.fromEntries([...copiedHashes].filter(([file]) => files.has(file))),
      };
    }
    if (attempt === MAX_SNAPSHOT_ATTEMPTS) throw createDamagedFilesError(rows, [missingFile], 'Missing');
  }
}

/** Writes all stored data except tokens to a new directory. The server may be running. */
export async function backUp(settings: StorageSettings, directory: string): Promise<BackupSummary> {
  const id = await readStoreId(settings.dataDir);
  if (id === null)
    throw new LeafwiseError('NOT_FOUND', `"${settings.dataDir}" is not a Leafwise data directory. Set \`dataDir\`.`, {
      option: 'dataDir',
    });
  if ((await readdir(directory).catch(() => [])).length > 0)
    throw new LeafwiseError('NAME_TAKEN', `"${directory}" is not empty. A backup requires a new or empty directory.`);
  setOwnerOnlyUmask();
  const db = await openDatabase(settings, 'deferred');
  const copyDirectory = join(directory, FILES_DIRECTORY);
  const existedBefore = existsSync(copyDirectory);
  try {
    if ((await db.setting.findUnique({ where: { key: STORE_ID_KEY } }))?.value !== id)
      throw createStoreMismatchError(settings.dataDir);
    await mkdir(copyDirectory, { recursive: true, mode: 0o700 }).catch((error: unknown) =>
      Promise.reject(translateFileError(error, 'write', directory)),
    );
    await restrictToOwner(directory);
    const manifest = await createSnapshot(db, join(settings.dataDir, FILES_DIRECTORY), copyDirectory);
    await verifyCopies(manifest, copyDirectory);
    // The manifest is written last, so a directory without one is an incomplete backup.
    await writeFileAtomic(join(directory, MANIFEST_FILE), JSON.stringify(manifest));
    return summarizeBackup(manifest.rows);
  } catch (error) {
    // `directory` was empty, and must be so for another attempt.
    if (!existedBefore) await rm(copyDirectory, { recursive: true, force: true }).catch(() => undefined);
    throw error;
  } finally {
    await db.$disconnect();
  }
}

async function readManifest(directory: string): Promise<Manifest> {
  if (!existsSync(join(directory, MANIFEST_FILE)))
    throw new LeafwiseError('NOT_FOUND', `"${directory}" has no ${MANIFEST_FILE}, so it is not a complete backup.`);
  const manifest = await readFile(join(directory, MANIFEST_FILE), 'utf8')
    .then(JSON.parse)
    .catch(() => null);
  if (manifest?.version > BACKUP_VERSION) {
    throw new LeafwiseError(
      'NEWER_FORMAT',
      `The backup has format version ${manifest.version}, and this release reads up to ${BACKUP_VERSION}. Upgrade Leafwise to restore it.`,
    );
  }
  if (
    manifest?.version &&
    manifest.rows &&
    manifest.files &&
    Object.keys(manifest.files).every((file) => STORED_FILENAME_PATTERN.test(file))
  )
    return manifest;
  throw new LeafwiseError('DAMAGED_FILE', `The backup's ${MANIFEST_FILE} is damaged.`);
}

async function writeRows(tx: Transaction, rows: DatabaseRows): Promise<void> {
  await tx.setting.deleteMany({ where: { key: { not: STORE_ID_KEY } } });
  await tx.setting.createMany({ data: rows.setting });
  await tx.dataset.createMany({ data: rows.dataset });
  await tx.savedSegment.createMany({ data: rows.savedSegment });
  await tx.model.createMany({ data: rows.model });
  await tx.revision.createMany({ data: rows.revision });
  await tx.aliasEntry.createMany({ data: rows.aliasEntry ?? [] });
  await tx.job.createMany({ data: rows.job });
  await tx.jobResult.createMany({ data: rows.jobResult });
  await tx.checksum.deleteMany();
  await tx.checksum.createMany({ data: rows.checksum ?? [] });
}

/** Restores atomically into a data directory and database that have no dataset or model. */
export async function restore(settings: StorageSettings, directory: string): Promise<BackupSummary> {
  const { rows, files } = await readManifest(directory);
  const store = await Store.open(settings);
  try {
    if ((await store.db.dataset.count()) + (await store.db.model.count()) > 0) {
      throw new LeafwiseError(
        'CONFLICT',
        `"${settings.dataDir}" already has datasets or models. Restore into a new data directory and, with PostgreSQL, an empty database.`,
      );
    }
    await restrictDataDirectory(settings.dataDir);
    for (const [file, hash] of Object.entries(files)) {
      const from = join(directory, FILES_DIRECTORY, file);
      if (!existsSync(from) || (await copyAndHash(from, store.getPath(file))) !== hash)
        throw new LeafwiseError('DAMAGED_FILE', `The backup's file "${file}" is missing or damaged.`);
    }
    await store.transaction(async (tx) => {
      await writeRows(tx, rows);
      for (const file of await listReferencedFiles(tx))
        if (!Object.hasOwn(files, file))
          throw new LeafwiseError(
            'DAMAGED_FILE',
            `The backup's ${MANIFEST_FILE} references the file "${file}", which the backup does not contain.`,
          );
    });
    return summarizeBackup(rows);
  } finally {
    await store.collectGarbage();
    await store.close();
  }
}
