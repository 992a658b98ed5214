import { isAscii } from 'node:buffer';
import { TextDecoder } from 'node:util';
import { LeafwiseError } from '@leafwise/tree-core';
import { getErrorCode } from '../file-errors.ts';
import type { ByteStream } from './bytes.ts';

export type TextStream = AsyncIterable<string>;

/** V8 allocates longer strings in large-object space, at several times the cost of the young generation. */
const FRAGMENT_BYTES = 2 ** 16;

async function* splitChunks(bytes: ByteStream): AsyncGenerator<Uint8Array> {
  for await (const chunk of bytes) {
    for (let start = 0; start < chunk.length; start += FRAGMENT_BYTES)
      yield chunk.subarray(start, start + FRAGMENT_BYTES);
  }
}

/** Whether `chunk` starts valid UTF-8 text. UTF-16 of ASCII characters is valid too, but has NULs. */
function isUtf8Text(chunk: Uint8Array): boolean {
  try {
    new TextDecoder('utf-8', { fatal: true }).decode(chunk, { stream: true });
    return !chunk.includes(0);
  } catch {
    return false;
  }
}

/**
 * Decodes `bytes` in fragments and normalizes line endings to LF. Without `explicitEncoding` the text is UTF-8, or
 * `fallbackEncoding` if the first fragment that is not ASCII is not UTF-8.
 */
export async function* decodeText(
  bytes: ByteStream,
  explicitEncoding?: string,
  fallbackEncoding?: string,
): AsyncGenerator<string> {
  let encoding = explicitEncoding ?? 'utf-8';
  let pendingFallback = explicitEncoding === undefined ? fallbackEncoding : undefined;
  let [previousChunk, currentChunk]: Uint8Array[] = [];
  let line = 1;
  try {
    let decoder = new TextDecoder(encoding, { fatal: true });
    let endsWithCarriageReturn = false;
    for await (const chunk of splitChunks(bytes)) {
      [previousChunk, currentChunk] = [currentChunk, chunk];
      if (pendingFallback !== undefined && (!isAscii(chunk) || chunk.includes(0))) {
        if (!isUtf8Text(chunk)) encoding = pendingFallback;
        decoder = new TextDecoder(encoding, { fatal: true });
        pendingFallback = undefined;
      }
      // A UTF-8 chunk that ends with an ASCII byte needs no decoder state, and decodes several times faster.
      const stream = decoder.encoding !== 'utf-8' || chunk[chunk.length - 1] >= 0x80;
      const decoded = decoder.decode(chunk, { stream });
      if (decoded === '') continue;
      const text = endsWithCarriageReturn && decoded[0] === '\n' ? decoded.slice(1) : decoded;
      endsWithCarriageReturn = decoded.endsWith('\r');
      const normalized = text.includes('\r') ? text.replace(/\r\n?/g, '\n') : text;
      line += countNewlines(normalized);
      yield normalized;
    }
    currentChunk = new Uint8Array();
    yield decoder.decode();
  } catch (error) {
    const details = { option: 'encoding' };
    if (getErrorCode(error) === 'ERR_ENCODING_NOT_SUPPORTED') {
      throw new LeafwiseError('BAD_OPTION', `"${encoding}" is not a supported value of \`encoding\`.`, details);
    }
    if (getErrorCode(error) !== 'ERR_ENCODING_INVALID_ENCODED_DATA') throw error;
    const hint =
      'If it is a table, save it as UTF-8 or name its encoding, such as `encoding: windows-1252` or `encoding: utf-16le`.';
    // The previous chunk has the start of a character that spans both.
    const lenientDecoder = new TextDecoder(encoding);
    lenientDecoder.decode(previousChunk, { stream: true });
    line +=
      lenientDecoder
        .decode(currentChunk)
        .split('\ufffd', 1)[0]
        .match(/\r\n?|\n/g)?.length ?? 0;
    const message = `The file is not ${encoding.toUpperCase()} text at line ${line}. ${hint}`;
    throw new LeafwiseError('BAD_FILE', message, { ...details, line });
  }
}

/** Bounds the memory used by a file without newlines. */
export const MAX_LINE_LENGTH = 2 ** 25;

export function createLineTooLongError(line: number): LeafwiseError {
  const limit = MAX_LINE_LENGTH.toLocaleString('en-US');
  const message = `The row at line ${line} exceeds the limit of ${limit} characters. Is a closing quote missing?`;
  return new LeafwiseError('LIMIT_EXCEEDED', message, { line });
}

/** Calls `visit` with each line and its 1-based number. */
export async function forEachLine(texts: TextStream, visit: (text: string, line: number) => void): Promise<void> {
  let partialLine = '';
  let line = 1;
  for await (const text of texts) {
    const lines = text.split('\n');
    lines[0] = partialLine + lines[0];
    if (lines[0].length > MAX_LINE_LENGTH) throw createLineTooLongError(line);
    partialLine = lines.pop() ?? '';
    for (const item of lines) visit(item, line++);
  }
  visit(partialLine, line);
}

export function countNewlines(text: string): number {
  let count = 0;
  for (let index = text.indexOf('\n'); index >= 0; index = text.indexOf('\n', index + 1)) count++;
  return count;
}
