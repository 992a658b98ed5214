import { LeafwiseError } from '@leafwise/tree-core';
import { createParseError } from '../file-errors.ts';
import { assertWithinLimit } from '../limits.ts';
import type { ReadLimits } from '../options.ts';
import { stringifyValue } from '../raw/chunk.ts';
import type { RawTable } from '../raw/raw-table.ts';
import { RowCollector } from '../raw/row-collector.ts';
import type { ReadContext } from '../read-context.ts';
import { countNewlines, forEachLine, type TextStream } from '../source/text.ts';
import type { JsonObject } from './json-records.ts';
import { findRecords, isObject } from './json-records.ts';

const MAY_NEED_QUOTES = /(?:^|[\s:,[-])\d{16}|NaN|Infinity/;
/** An unclosed string takes the rest of the text, so that no text is scanned twice. */
const STRING_OR_UNSAFE = /".*?(?:(?<!\\)(?:\\\\)*"|$)|(?<![\w.+-])-?(?:\d{16,}(?![\d.eE])|NaN|Infinity)/gs;
/** A record is stored as an array up to this many columns. */
const MAX_ARRAY_COLUMNS = 64;
/** Objects nested deeper than this are stored as JSON text. */
const MAX_FLATTEN_DEPTH = 4;
const V8_ERROR_CONTEXT_LENGTH = 10;
/** A document is in memory twice: as text and as objects. */
const PARSED_BYTES_PER_CHARACTER = 2;

/** Runs before `JSON.parse`, which allocates about 50 bytes for each opening bracket. */
function assertDepthWithinLimit(text: string, limits: ReadLimits): void {
  if (text.length <= limits.depth) return;
  let [depth, isInString] = [0, false];
  for (let index = 0; index < text.length; index++) {
    const code = text.charCodeAt(index);
    if (code === 34) isInString = !isInString;
    else if (isInString) index += Number(code === 92);
    else if (code === 93 || code === 125) depth--;
    else if ((code === 91 || code === 123) && ++depth > limits.depth) assertWithinLimit(limits, 'depth', depth);
  }
}

/** V8's message has an offset, or quotes the text around the error, or reports the end of the input. */
function findErrorOffset(text: string, cause: string): number {
  const offsetMatch = /at position (\d+)/.exec(cause);
  if (offsetMatch) return Number(offsetMatch[1]);
  const quoted = /, (\.\.\.)?"(.*)"(?:\.\.\.)? is not valid JSON$/s.exec(cause);
  if (!quoted) return text.trimEnd().length;
  return quoted[1] ? text.indexOf(quoted[2]) + V8_ERROR_CONTEXT_LENGTH : 0;
}

/** Quotes long integers first, to preserve their digits, and Python's NaN and Infinity. */
function parseJson(text: string, firstLine: number, limits: ReadLimits): unknown {
  assertDepthWithinLimit(text, limits);
  const quote = (token: string): string => (token[0] === '"' ? token : `"${token}"`);
  const safe = MAY_NEED_QUOTES.test(text) ? text.replace(STRING_OR_UNSAFE, quote) : text;
  try {
    return JSON.parse(safe);
  } catch (error) {
    const cause = error instanceof Error ? error.message : String(error);
    const line = firstLine + countNewlines(safe.slice(0, findErrorOffset(safe, cause)));
    const reason = cause.replace(/( in JSON)? at position.*| is not valid JSON$/s, '').replace(/\s+/g, ' ');

    throw createParseError(line, `The file is truncated or is not valid JSON near line ${line}: ${reason}.`);
  }
}

/** Builds rows from objects, whose keys are the column names, or from arrays, the first of which is the header. */
class RecordCollector {
  private readonly columnIndices = new Map<string, number>();
  private readonly collector: RowCollector;
  private arrayHeader: readonly string[] | null = null;
  private readonly locationUnit: RawTable['locationUnit'];

  constructor({ limits }: ReadContext, locationUnit: RawTable['locationUnit']) {
    this.locationUnit = locationUnit;

    this.collector = new RowCollector(limits);
  }

  add(record: unknown, line: number, characterCount?: number): void {
    if (isObject(record) && !this.arrayHeader) {
      const { size } = this.columnIndices;
      const row = size > MAX_ARRAY_COLUMNS && Object.keys(record).length * 2 < size ? new Map<number, unknown>() : [];
      this.addFields(row, record, '', 1);
      this.collector.add(row, line, this.columnIndices.size, characterCount);
    } else if (Array.isArray(record) && !this.arrayHeader && this.columnIndices.size === 0) {
      this.arrayHeader = record.map(stringifyValue);
    } else if (Array.isArray(record) && record.length === this.arrayHeader?.length) {
      this.collector.add(record, line, record.length, characterCount);
    } else {
      const expected = this.arrayHeader ? `a list of ${this.arrayHeader.length} values` : 'an object of fields';
      throw createParseError(line, `Each row must be ${expected}, and ${this.locationUnit} ${line} is not.`);
    }
  }

  finish(): RawTable {
    return {
      header: this.arrayHeader ?? [...this.columnIndices.keys()],
      blocks: this.collector.finish(),
      locationUnit: this.locationUnit,
    };
  }

  private addFields(row: unknown[] | Map<number, unknown>, record: JsonObject, prefix: string, depth: number): void {
    for (const key of Object.keys(record)) {
      const value = record[key];
      if (depth < MAX_FLATTEN_DEPTH && isObject(value)) {
        this.addFields(row, value, `${prefix}${key}.`, depth + 1);
        continue;
      }

      const index = this.columnIndices.getOrInsert(prefix + key, this.columnIndices.size);
      if (Array.isArray(row)) row[index] = value;
      else row.set(index, value);
    }
  }
}

export async function readJson(texts: TextStream, context: ReadContext): Promise<RawTable> {
  let text = '';
  for await (const fragment of texts) {
    assertWithinLimit(context.limits, 'documentBytes', text.length + fragment.length);
    assertWithinLimit(context.limits, 'memoryBytes', (text.length + fragment.length) * PARSED_BYTES_PER_CHARACTER);
    text += fragment;
  }
  if (text.trim() === '') throw new LeafwiseError('EMPTY_TABLE', 'The file is empty.');
  const records = new RecordCollector(context, 'record');
  let recordCount = 0;
  for (const record of findRecords(parseJson(text, 1, context.limits), context)) records.add(record, ++recordCount);
  return records.finish();
}

export async function readJsonLines(texts: TextStream, context: ReadContext): Promise<RawTable> {
  const records = new RecordCollector(context, 'line');
  await forEachLine(texts, (text, line) => {
    if (text.trim() !== '') records.add(parseJson(text, line, context.limits), line, text.length);
  });
  return records.finish();
}
