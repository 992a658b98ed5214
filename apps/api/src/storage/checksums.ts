import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { extname } from 'node:path';
import { openTable, writeFileAtomic } from '@leafwise/table-io';
import { LeafwiseError } from '@leafwise/tree-core';
import { ATTACHMENT_EXTENSION, openAttachment } from './attachment.ts';
import { openModel } from './model-files.ts';

const READ_OPTIONS = { highWaterMark: 2 ** 20 };
const OPENERS = new Map<string, (path: string) => Promise<unknown>>([
  ['.table', openTable],
  ['.model', openModel],
  [`.${ATTACHMENT_EXTENSION}`, openAttachment],
]);

/** The SHA-256 of a file. */
export async function hashFile(path: string, signal?: AbortSignal): Promise<string> {
  const hash = createHash('sha256');
  for await (const chunk of createReadStream(path, { ...READ_OPTIONS, signal })) hash.update(chunk);
  return hash.digest('hex');
}

/** Copies a file durably and returns its SHA-256. */
export async function copyAndHash(from: string, to: string): Promise<string> {
  const hash = createHash('sha256');
  async function* readChunks(): AsyncGenerator<Uint8Array> {
    for await (const chunk of createReadStream(from, READ_OPTIONS)) {
      hash.update(chunk);
      yield chunk;
    }
  }
  await writeFileAtomic(to, readChunks());
  return hash.digest('hex');
}

/** Verifies a file without a recorded checksum by opening it. An upload or a scored file has no format to verify. */
export async function hasValidFormat(path: string): Promise<boolean> {
  try {
    await OPENERS.get(extname(path))?.(path);
    return true;
  } catch (error) {
    if (error instanceof LeafwiseError) return false;
    throw error;
  }
}
