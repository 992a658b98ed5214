import { assertShapeWithinLimits } from '../limits.ts';
import { BlockList } from '../raw/block-list.ts';
import { createChunk } from '../raw/chunk.ts';
import type { DeclaredType, RawTable } from '../raw/raw-table.ts';
import { assertNotCancelled, type ReadContext } from '../read-context.ts';
import { type ByteStream, parseBinaryFile } from '../source/bytes.ts';
import { readEncoding, readLongStringMissingValues } from './sav-extensions.ts';
import { SavBufferReader } from './sav-reader.cjs';
import { formatSeconds } from './typed-values.ts';

type SavReader = InstanceType<typeof SavBufferReader>;
type Variable = SavReader['meta']['sysvars'][number];
type Value = string | number;
type DeclaredMissing = null | number | Value[] | { min: number; max: number; value?: number };

const DATE_FORMATS = new Set([20, 22, 23, 24, 28, 29, 30, 38, 39, 41]);
const TIME_FORMATS = new Set([21, 25, 40]);
/** Dates are seconds since the start of the Gregorian calendar. */
const EPOCH = Date.UTC(1582, 9, 14);
const SYSTEM_MISSING = -Number.MAX_VALUE;
/** A private-use block, whose characters are never trimmed as whitespace. The low byte is preserved. */
const HIGH_BYTE_OFFSET = 0xf700;

/**
 * The library decodes each 8 bytes of a string separately as UTF-8, and its stream waits forever at the end of a
 * truncated file. This replaces both: bytes come from `file`, and strings have one character per byte.
 */
function createReader(file: Buffer): SavReader {
  const savReader = new SavBufferReader(Buffer.alloc(0));
  let position = 0;
  const peek = (length: number): Buffer => file.subarray(position, position + length);
  const read = (length: number): Buffer => {
    if (length < 0 || position + length > file.length) throw new RangeError('it ends within a record');
    position += length;
    return file.subarray(position - length, position);
  };
  const readString = (length: number, trimEnd = false): string => {
    const text = read(length)
      .toString('latin1')
      .replace(/[\x80-\xff]/g, (byte) => String.fromCharCode(HIGH_BYTE_OFFSET + byte.charCodeAt(0)));
    return trimEnd ? text.trimEnd() : text;
  };
  const cursor = { peek, read, getPosition: () => position, isAtEnd: () => position >= file.length };
  Object.assign(savReader.reader, { reader: cursor, readString });
  return savReader;
}

/** The missing values of a string variable are its bytes, which the library has read as doubles. */
function createMissingTest(missing: DeclaredMissing, decode: (text: string) => string): (value: Value) => boolean {
  if (missing === null) return () => false;
  if (typeof missing === 'object' && !Array.isArray(missing))
    return (value) => value === missing.value || (Number(value) >= missing.min && Number(value) <= missing.max);
  const toText = (double: number): string => decode(Buffer.from(Float64Array.of(double).buffer).toString('latin1'));
  const values = new Set(
    [missing].flat().flatMap((value) => (typeof value === 'string' ? [decode(value)] : [value, toText(value)])),
  );
  return (value) => values.has(value);
}

/** A variable is a category if most of its distinct values have labels; otherwise those are notes on a scale. */
function convertVariable(
  { type, printFormat, missing }: Variable,
  labels: ReadonlyMap<Value, string>,
  rawValues: readonly (Value | null)[],
  decode: (text: string) => string,
): { declaredType?: DeclaredType; values: unknown[] } {
  const isMissing = createMissingTest(missing, decode);
  const values = rawValues.map((raw) => {
    const value = typeof raw === 'string' ? decode(raw) : raw;
    return value === null || value === SYSTEM_MISSING || isMissing(value) ? null : value;
  });
  const convert = (toCell: (value: Value) => unknown): unknown[] =>
    values.map((value) => (value === null ? null : toCell(value)));
  if (DATE_FORMATS.has(printFormat.type))
    return { declaredType: 'instant', values: convert((seconds) => EPOCH + Math.round(Number(seconds) * 1000)) };
  if (TIME_FORMATS.has(printFormat.type)) return { values: convert((seconds) => formatSeconds(Number(seconds))) };
  const distinct = labels.size > 0 ? [...new Set(values)].filter((value) => value !== null) : [];
  if (distinct.filter((value) => labels.has(value)).length * 2 > distinct.length)
    return { declaredType: 'category', values: convert((value) => labels.get(value) ?? value) };
  return { declaredType: type === 0 ? 'number' : 'string', values };
}

async function readVariables(file: ArrayBuffer, { limits, signal, settings }: ReadContext): Promise<RawTable> {
  const reader = createReader(Buffer.from(file));
  await reader.open();
  const { meta } = reader;
  const rowCount: number = meta.header.n_cases;
  assertShapeWithinLimits(limits, Math.max(0, rowCount), meta.sysvars.length);
  const dictionary = Buffer.from(file, 0, meta.firstRecordPosition);
  const decoder = new TextDecoder(settings.encoding ?? readEncoding(dictionary));
  const decode = (text: string): string =>
    (/^[ -~]*$/.test(text)
      ? text
      : decoder.decode(Uint8Array.from(text, (character) => character.charCodeAt(0)))
    ).trimEnd();
  const rawColumns = meta.sysvars.map((): (Value | null)[] => []);
  // The row count is -1 if the writer did not know it.
  while (reader.rowIndex !== rowCount && rawColumns.length > 0) {
    assertNotCancelled(signal);
    const row = await reader.readNextRow(true);
    if (!row && rowCount < 0) break;
    if (!row) throw new RangeError(`it has ${reader.rowIndex} of its ${rowCount} rows`);
    assertShapeWithinLimits(limits, reader.rowIndex, rawColumns.length);
    for (const [column, { name }] of meta.sysvars.entries()) rawColumns[column].push(row[name]);
  }
  const longStringMissing = new Map(
    readLongStringMissingValues(dictionary).map(([name, values]) => [decode(name), values]),
  );
  const columns = meta.sysvars.map((variable, column) => {
    variable.missing ??= longStringMissing.get(decode(variable.name)) ?? null;
    const entries = meta.getValueLabels(variable.name) ?? [];
    const labels = new Map(
      entries.map(({ val, label }) => [typeof val === 'string' ? decode(val) : val, decode(label)]),
    );
    return convertVariable(variable, labels, rawColumns[column], decode);
  });
  const blockList = new BlockList(limits);
  const lines = new Int32Array(reader.rowIndex).map((_, row) => row + 1);
  blockList.add({ lines, chunks: columns.map(({ values }) => createChunk(values)) });
  return {
    header: meta.sysvars.map(({ name }) => decode(name)),
    declarations: columns.map(({ declaredType }) => ({ declaredType })),
    blocks: blockList.blocks,
    locationUnit: 'row',
  };
}

/** Reads an SPSS system file, with its value labels and declared missing values. */
export function readSav(bytes: ByteStream, context: ReadContext): Promise<RawTable> {
  return parseBinaryFile('SPSS', bytes, context.limits, (file) => readVariables(file, context));
}
