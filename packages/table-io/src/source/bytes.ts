import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { addAbortSignal, pipeline, Readable } from 'node:stream';
import { createGunzip, createZstdDecompress } from 'node:zlib';
import { LeafwiseError } from '@leafwise/tree-core';
import { getErrorCode, translateFileError } from '../file-errors.ts';
import { assertWithinLimit } from '../limits.ts';
import type { ReadLimits } from '../options.ts';
import { assertNotCancelled, type ReadContext } from '../read-context.ts';

/** A path, or a byte stream with its file name. */
export type TableSource =
  string | { readonly stream: AsyncIterable<Uint8Array>; readonly filename?: string; readonly size?: number };

export type ByteStream = AsyncIterable<Uint8Array>;

export interface OpenedBytes extends Disposable {
  /** The first bytes, which `bytes` also yields. */
  readonly head: Buffer;
  readonly bytes: ByteStream;
}

const READ_BUFFER_BYTES = 2 ** 20;
const HEAD_BYTES = 4096;

export function getSourceName(source: TableSource): string {
  return typeof source === 'string' ? source : (source.filename ?? '');
}

async function* readSourceBytes(source: TableSource, { signal, onProgress }: ReadContext): AsyncGenerator<Uint8Array> {
  try {
    const isPath = typeof source === 'string';
    const totalBytes = (isPath ? await stat(source) : source).size || null;
    const stream: ByteStream = isPath ? createReadStream(source, { highWaterMark: READ_BUFFER_BYTES }) : source.stream;
    if (signal && stream instanceof Readable) addAbortSignal(signal, stream);
    let bytesRead = 0;
    for await (const chunk of stream) {
      bytesRead += chunk.length;
      onProgress?.({ bytesRead, totalBytes });
      yield chunk;
    }
    if (!isPath && totalBytes !== null && bytesRead < totalBytes) {
      throw new LeafwiseError('BAD_FILE', `The file was truncated after ${bytesRead} of ${totalBytes} bytes.`);
    }
  } catch (error) {
    assertNotCancelled(signal);
    if (typeof source === 'string' || error instanceof LeafwiseError) {
      throw translateFileError(error, 'read', getSourceName(source));
    }
    throw new LeafwiseError('BAD_FILE', 'The file stream failed before its end. Send it again.');
  }
}

/** A zstd file may start with a skippable frame, as parallel compressors write. */
const COMPRESSIONS = [
  { name: 'gzip', signature: /^1f8b/, createStream: createGunzip },
  { name: 'zstd', signature: /^(28b52ffd|5.2a4d18)/, createStream: createZstdDecompress },
];

async function* decompressStream(
  bytes: ByteStream,
  { name, createStream }: (typeof COMPRESSIONS)[number],
): AsyncGenerator<Uint8Array> {
  try {
    // A pipeline destroys its last stream with any error, so iterating that stream reports all errors.
    yield* pipeline(bytes, createStream({ chunkSize: READ_BUFFER_BYTES }), () => {});
  } catch (error) {
    if (!/^Z(STD)?_/.test(String(getErrorCode(error)))) throw error;
    throw new LeafwiseError('BAD_FILE', `The ${name} file is truncated or damaged.`);
  }
}

async function* enforceByteLimit(bytes: ByteStream, { limits, signal }: ReadContext): AsyncGenerator<Uint8Array> {
  let byteCount = 0;
  for await (const chunk of bytes) {
    assertNotCancelled(signal);
    byteCount += chunk.length;
    assertWithinLimit(limits, 'bytes', byteCount);
    yield chunk;
  }
}

async function peek(rest: AsyncGenerator<Uint8Array>): Promise<{ head: Buffer; bytes: ByteStream }> {
  let head = Buffer.alloc(0);
  while (head.length < HEAD_BYTES) {
    const next = await rest.next();
    if (next.done) break;
    head = Buffer.concat([head, next.value]);
  }
  async function* replay(): AsyncGenerator<Uint8Array> {
    yield head;
    yield* rest;
  }
  return { head: head.subarray(0, HEAD_BYTES), bytes: replay() };
}

/** Opens a source with decompression, the byte limit and progress reports. */
export async function openBytes(source: TableSource, context: ReadContext): Promise<OpenedBytes> {
  const sourceBytes = readSourceBytes(source, context);
  const { head, bytes } = await peek(sourceBytes);
  const compression = COMPRESSIONS.find(({ signature }) => signature.test(head.toString('hex', 0, 4)));
  const close = (): void => void sourceBytes.return(undefined).catch(() => {});
  try {
    return {
      ...(await peek(enforceByteLimit(compression ? decompressStream(bytes, compression) : bytes, context))),
      [Symbol.dispose]: close,
    };
  } catch (error) {
    close();
    throw error;
  }
}

/** Buffers a file of a binary format and parses it. An error of the format's library becomes `BAD_FILE`. */
export async function parseBinaryFile<Result>(
  formatName: string,
  bytes: ByteStream,
  limits: ReadLimits,
  parse: (file: ArrayBuffer) => Result | Promise<Result>,
): Promise<Result> {
  const file = await readAllBytes(bytes, { ...limits, bytes: Math.min(limits.bytes, 2 ** 32 - 1) }, 'bytes');
  try {
    return await parse(file);
  } catch (error) {
    if (error instanceof LeafwiseError) throw error;
    const cause = error instanceof Error ? error.message : String(error);
    throw new LeafwiseError('BAD_FILE', `The ${formatName} file is truncated, damaged or not supported (${cause}).`);
  }
}

export async function readAllBytes(
  bytes: ByteStream,
  limits: ReadLimits,
  limit: keyof ReadLimits,
): Promise<ArrayBuffer> {
  const chunks: Uint8Array[] = [];
  let length = 0;
  for await (const chunk of bytes) {
    length += chunk.length;
    assertWithinLimit(limits, limit, length);
    assertWithinLimit(limits, 'memoryBytes', length);
    chunks.push(chunk);
  }
  const buffer = new Uint8Array(length);
  let offset = 0;
  for (const chunk of chunks) {
    buffer.set(chunk, offset);
    offset += chunk.length;
  }
  return buffer.buffer;
}
