import { chmod, readdir, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { FILES_DIRECTORY, STORED_FILENAME_PATTERN } from './data-directory.ts';

const GROUP_AND_OTHER_BITS = 0o077;
const OWN_ENTRY_PATTERN = /^(leafwise\.(db(-wal|-shm|-journal)?|json|lock|reserve)|files|(read-)?token)$/;

/** The umask applies to every thread and to SQLite, so no writer needs to pass a mode. */
export function setOwnerOnlyUmask(): void {
  process.umask(GROUP_AND_OTHER_BITS);
}

/** Returns false if the mode cannot be changed, as for a file of another user. */
export async function restrictToOwner(path: string): Promise<boolean> {
  try {
    const { mode } = await stat(path);
    if ((mode & GROUP_AND_OTHER_BITS) !== 0) await chmod(path, mode & 0o700);
    return true;
  } catch (error) {
    return Object(error).code === 'ENOENT';
  }
}

/**
 * Restricts the existing files of the server to their owner, and returns whether that succeeded for all of them. A
 * `dataDir` that also has other entries, such as a home directory, keeps its own mode.
 */
export async function restrictDataDirectory(dataDir: string): Promise<boolean> {
  const entries = await readdir(dataDir);
  const ownEntries = entries.filter((name) => OWN_ENTRY_PATTERN.test(name));
  const storedFiles = (await readdir(join(dataDir, FILES_DIRECTORY))).filter((name) =>
    STORED_FILENAME_PATTERN.test(name),
  );
  const paths = [
    ...(ownEntries.length === entries.length ? [dataDir] : []),
    ...ownEntries.map((name) => join(dataDir, name)),
    ...storedFiles.map((name) => join(dataDir, FILES_DIRECTORY, name)),
  ];
  return (await Promise.all(paths.map(restrictToOwner))).every(Boolean);
}
