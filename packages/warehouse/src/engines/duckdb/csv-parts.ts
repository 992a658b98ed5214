import { createReadStream } from 'node:fs';
import { pipeline } from 'node:stream';
import { createGunzip, createZstdDecompress } from 'node:zlib';

export interface CsvPart {
  /** Whole records. A first line that repeats that of the first file is omitted. */
  readonly bytes: Buffer;
  readonly firstLine: Buffer;
  /** Whether any file so far starts with another line than the first file. */
  readonly hasOtherFirstLine: boolean;
  readonly isLast: boolean;
}

const CHUNK_BYTES = 2 ** 20;
const [QUOTE, NEWLINE] = Buffer.from('"\n');

/** Decompresses by extension, as DuckDB does. */
function openFile(path: string): AsyncIterable<Buffer> {
  const stream = createReadStream(path, { highWaterMark: CHUNK_BYTES });
  const createDecompressor = path.endsWith('.gz') ? createGunzip : path.endsWith('.zst') && createZstdDecompress;
  // A pipeline destroys its last stream with any error, so iterating that stream reports all errors.
  return createDecompressor ? pipeline(stream, createDecompressor({ chunkSize: CHUNK_BYTES }), () => {}) : stream;
}

/** The end of the last line outside quotes or, if a stray quote hides them all, of the last line. */
function findRecordEnd(bytes: Buffer): number {
  let end = 0;
  let isQuoted = false;
  for (let offset = 0; offset < bytes.length; offset++) {
    if (bytes[offset] === QUOTE) isQuoted = !isQuoted;
    else if (bytes[offset] === NEWLINE && !isQuoted) end = offset + 1;
  }
  return end || bytes.lastIndexOf(NEWLINE) + 1 || bytes.length;
}

/** Concatenates `files`, and splits the result into parts of about `partBytes`. */
export async function* readCsvParts(files: readonly string[], partBytes: number): AsyncGenerator<CsvPart> {
  let chunks: Buffer[] = [];
  let length = 0;
  let firstLine = Buffer.alloc(0);
  let hasOtherFirstLine = false;
  for (const file of files) {
    let isFileStart = true;
    for await (let chunk of openFile(file)) {
      if (length >= partBytes) {
        const bytes = Buffer.concat(chunks);
        const end = findRecordEnd(bytes);
        [chunks, length] = [[Buffer.from(bytes.subarray(end))], bytes.length - end];
        yield { bytes: bytes.subarray(0, end), firstLine, hasOtherFirstLine, isLast: false };
      }
      if (isFileStart) {
        const line = chunk.subarray(0, chunk.indexOf(NEWLINE) + 1 || chunk.length);
        if (firstLine.length === 0) firstLine = Buffer.from(line);
        // `trim` also removes a byte-order mark.
        else if (String(line).trim() === String(firstLine).trim()) chunk = chunk.subarray(line.length);
        else hasOtherFirstLine = true;
      }
      isFileStart = false;
      chunks.push(chunk);
      length += chunk.length;
    }
    const lastByte = chunks.findLast((chunk) => chunk.length > 0)?.at(-1) ?? NEWLINE;
    if (lastByte !== NEWLINE && file !== files.at(-1)) chunks.push(Buffer.of(NEWLINE));
  }
  yield { bytes: Buffer.concat(chunks), firstLine, hasOtherFirstLine, isLast: true };
}
