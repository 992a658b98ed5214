import { randomUUID } from 'node:crypto';
import { open, realpath, rename, rm, stat, writeFile } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { translateFileError } from '../file-errors.ts';

/** A file with this suffix is an incomplete write, and is safe to delete at startup. */
export const PARTIAL_SUFFIX = '.partial';

export type FileContent = string | Uint8Array | Iterable<string | Uint8Array> | AsyncIterable<string | Uint8Array>;

async function writeSynced(path: string, content: FileContent, mode: number | undefined): Promise<void> {
  await using file = await open(path, 'wx', mode);
  await writeFile(file, content);
  await file.sync();
}

/** Makes a rename in the directory durable. Windows does not support this. */
async function syncDirectory(path: string): Promise<void> {
  if (process.platform === 'win32') return;
  await using directory = await open(path, 'r');
  await directory.sync();
}

/** After a crash at any point, `path` has either its previous content or all of `content`. */
export async function writeFileAtomic(path: string, content: FileContent, mode?: number): Promise<void> {
  const existing = await stat(path).catch(() => null);
  try {
    // A device or a pipe must not be replaced.
    if (existing && !existing.isFile()) return await writeFile(path, content);
    const target = existing ? await realpath(path) : path;
    const temporaryPath = join(dirname(target), `.${randomUUID()}${PARTIAL_SUFFIX}`);
    try {
      await writeSynced(temporaryPath, content, mode ?? existing?.mode);
      await rename(temporaryPath, target);
    } finally {
      await rm(temporaryPath, { force: true });
    }
    await syncDirectory(dirname(target));
  } catch (error) {
    throw translateFileError(error, 'write', basename(path));
  }
}
