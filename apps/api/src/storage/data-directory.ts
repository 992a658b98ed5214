import { randomUUID } from 'node:crypto';
import { mkdir, readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { translateFileError, writeFileAtomic } from '@leafwise/table-io';
import { LeafwiseError } from '@leafwise/tree-core';
import Libsql from 'libsql';
import type { Database } from './database.ts';

export const FILES_DIRECTORY = 'files';
const MARKER_FILE = 'leafwise.json';
export const STORE_ID_KEY = 'store-id';
const DIRECTORY_VERSION = 1;
/** Matches the filenames that the server generates. No other file is ever deleted or restored. */
export const STORED_FILENAME_PATTERN = /^[0-9a-f-]{36}\.[a-z]+$/;

/**
 * Creates `dataDir` if necessary, and locks it until the returned function is called. SQLite uses an operating system
 * lock, which is released however the process exits.
 */
export async function lockDataDirectory(dataDir: string): Promise<() => void> {
  await mkdir(join(dataDir, FILES_DIRECTORY), { recursive: true, mode: 0o700 }).catch((error: unknown) => {
    throw translateFileError(error, 'write', dataDir);
  });
  try {
    const lock = new Libsql(join(dataDir, 'leafwise.lock'), { timeout: 0 });
    lock.exec('PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE');
    return () => void lock.close();
  } catch (error) {
    if (!(error instanceof Error && /locked/.test(error.message)))
      throw new LeafwiseError('FORBIDDEN', `Cannot write to the data directory "${dataDir}". Check its permissions.`);
    const message = `Another Leafwise server is using "${dataDir}". Stop it, or choose another \`dataDir\`.`;
    throw new LeafwiseError('BUSY', message, { option: 'dataDir' });
  }
}

export function createStoreMismatchError(dataDir: string): LeafwiseError {
  const hint = 'Check `dataDir` and DATABASE_URL; to change databases, use backup and restore.';
  const message = `The data directory "${dataDir}" and the database do not belong together. ${hint}`;
  return new LeafwiseError('CONFLICT', message, { option: 'dataDir' });
}

/** The store id in the marker file, or null if there is no marker file. */
export async function readStoreId(dataDir: string): Promise<string | null> {
  if (!(await readdir(dataDir).catch((): string[] => [])).includes(MARKER_FILE)) return null;
  const marker = await readFile(join(dataDir, MARKER_FILE), 'utf8')
    .then(JSON.parse)
    .catch(() => null);
  if (marker?.version > DIRECTORY_VERSION) {
    throw new LeafwiseError(
      'NEWER_FORMAT',
      `The data directory has format version ${marker.version}, and this release reads up to ${DIRECTORY_VERSION}. Upgrade Leafwise to open it.`,
    );
  }
  if (typeof marker?.id === 'string') return marker.id;
  throw new LeafwiseError('DAMAGED_FILE', `"${MARKER_FILE}" in the data directory is damaged. Restore a backup.`);
}

/**
 * Stores one id in both the directory and the database. With another database, every stored file would be collected as
 * garbage.
 */
export async function pairWithDatabase(dataDir: string, directoryId: string | null, db: Database): Promise<void> {
  const databaseId = (await db.setting.findUnique({ where: { key: STORE_ID_KEY } }))?.value ?? null;
  if (databaseId !== null && databaseId === directoryId) return;
  if (databaseId !== null || (await readdir(join(dataDir, FILES_DIRECTORY))).length > 0)
    throw createStoreMismatchError(dataDir);
  const id = randomUUID();
  await writeFileAtomic(join(dataDir, MARKER_FILE), `${JSON.stringify({ version: DIRECTORY_VERSION, id })}\n`);
  await db.setting.create({ data: { key: STORE_ID_KEY, value: id } });
}
