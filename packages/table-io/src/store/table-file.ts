import { type FileHandle, open } from 'node:fs/promises';
import { basename } from 'node:path';
import { crc32 } from 'node:zlib';
import { type Column, LeafwiseError, type Table } from '@leafwise/tree-core';
import {
  allocateSharedFloat64,
  allocateSharedInt32,
  fileLayoutSchema,
  inputFormatSchema,
  isNumeric,
  MISSING_CODE,
  readExpression,
} from '@leafwise/tree-core/internal';
import * as v from 'valibot';
import { translateFileError } from '../file-errors.ts';
import { writeFileAtomic } from './atomic-write.ts';

/* The magic number, a 32-bit version, then frames: each a 32-bit length, the CRC-32 of its bytes, and the bytes, all little-endian. The first frame is the `TableHeader` as JSON. Each column follows: its cells in frames of `FRAME_BYTES`, then its labels in frames of JSON arrays. */
const MAGIC = Buffer.from('LEAFWTBL');
export const TABLE_FILE_VERSION = 1;
const FRAME_BYTES = 2 ** 24;

const countSchema = v.pipe(v.number(), v.safeInteger(), v.minValue(0));
const derivationSchema = v.object({
  text: v.string(),
  expression: v.pipe(
    v.unknown(),
    v.transform((input) => readExpression(input, 'A stored derived column', 'DAMAGED_FILE')),
  ),
});
const headerSchema = v.pipe(
  v.string(),
  v.parseJson(),
  v.object({
    rowCount: countSchema,
    columns: v.array(
      v.object({
        name: v.string(),
        type: v.picklist(['number', 'date', 'category', 'text']),
        labelCount: countSchema,
        isOrdered: v.optional(v.boolean()),
        input: v.optional(inputFormatSchema),
        derivation: v.optional(derivationSchema),
      }),
    ),
    // Absent only in a file of release 0.1.0, which has no input formats either.
    layout: v.optional(fileLayoutSchema),
  }),
);
const labelsSchema = v.pipe(
  v.string(),
  v.parseJson(),
  v.custom<string[]>((labels) => Array.isArray(labels) && labels.every((label) => typeof label === 'string')),
);
/** The range of `Date`. */
const MAX_INSTANT = 8.64e15;

/** Kernels index arrays by code, and assume that values are finite. */
function hasValidCells(column: Column): boolean {
  const cells = isNumeric(column) ? column.values : column.codes;
  const maxValue = column.type === 'date' ? MAX_INSTANT : Number.MAX_VALUE;
  const [min, max] = isNumeric(column) ? [-maxValue, maxValue] : [MISSING_CODE, column.labels.length - 1];
  for (let row = 0; row < cells.length; row++) if (cells[row] < min || cells[row] > max) return false;
  return true;
}

function encodeUint32(...values: number[]): Buffer {
  const bytes = Buffer.alloc(values.length * 4);
  for (const [index, value] of values.entries()) bytes.writeUInt32LE(value, index * 4);
  return bytes;
}

function encodeFrame(bytes: Uint8Array): Uint8Array[] {
  return [encodeUint32(bytes.length, crc32(bytes)), bytes];
}

function* sliceCells({ buffer, byteOffset, byteLength }: Float64Array | Int32Array): Generator<Uint8Array> {
  for (let start = 0; start < byteLength; start += FRAME_BYTES) {
    yield new Uint8Array(buffer, byteOffset + start, Math.min(FRAME_BYTES, byteLength - start));
  }
}

function* encodeLabelFrames(labels: readonly string[]): Generator<Uint8Array> {
  for (let start = 0, end = 0; start < labels.length; start = end) {
    for (let size = 0; end < labels.length && size < FRAME_BYTES; end++) size += labels[end].length + 3;
    yield* encodeFrame(Buffer.from(JSON.stringify(labels.slice(start, end))));
  }
}

function* encodeTable({ rowCount, columns, layout = {} }: Table): Generator<Uint8Array> {
  const header = {
    rowCount,
    columns: columns.map((column) => ({
      name: column.name,
      type: column.type,
      labelCount: isNumeric(column) ? 0 : column.labels.length,
      isOrdered: isNumeric(column) ? undefined : column.isOrdered,
      input: column.input,
      derivation: column.derivation,
    })),
    layout,
  };
  yield Buffer.concat([MAGIC, encodeUint32(TABLE_FILE_VERSION), ...encodeFrame(Buffer.from(JSON.stringify(header)))]);
  for (const column of columns) {
    for (const slice of sliceCells(isNumeric(column) ? column.values : column.codes)) yield* encodeFrame(slice);
    if (!isNumeric(column)) yield* encodeLabelFrames(column.labels);
  }
}

/** Writes atomically, and resolves once the file is synced. */
export function saveTable(path: string, table: Table): Promise<void> {
  return writeFileAtomic(path, encodeTable(table));
}

async function decodeTable(file: FileHandle, name: string): Promise<Table> {
  const createDamagedError = (cause: string): LeafwiseError =>
    new LeafwiseError('DAMAGED_FILE', `The stored table "${name}" ${cause}. Restore it, or import the data again.`);
  let remainingBytes = (await file.stat()).size;

  async function readInto<Target extends Uint8Array>(target: Target): Promise<Target> {
    for (let offset = 0; offset < target.length;) {
      const { bytesRead } = await file.read(target, offset, target.length - offset, null);
      if (bytesRead === 0) throw createDamagedError('is truncated');
      offset += bytesRead;
    }
    remainingBytes -= target.length;
    return target;
  }

  async function readFrame(target?: Uint8Array): Promise<Uint8Array> {
    const prefix = await readInto(Buffer.alloc(8));
    const length = prefix.readUInt32LE(0);
    if (length > remainingBytes) throw createDamagedError('is truncated');
    const bytes = await readInto(target ?? new Uint8Array(length));
    if (length === 0 || length !== bytes.length || crc32(bytes) !== prefix.readUInt32LE(4)) {
      throw createDamagedError('fails its checksum');
    }
    return bytes;
  }

  async function readJson<Value>(schema: v.GenericSchema<string, Value>): Promise<Value> {
    const result = v.safeParse(schema, new TextDecoder().decode(await readFrame()), { abortEarly: true });
    if (result.success) return result.output;
    throw createDamagedError('has an invalid header or invalid labels');
  }

  if (!MAGIC.equals(await readInto(Buffer.alloc(MAGIC.length))))
    throw createDamagedError('is not a Leafwise table file');
  const version = (await readInto(Buffer.alloc(4))).readUInt32LE(0);
  if (version > TABLE_FILE_VERSION) {
    const versions = `has format version ${version}, and this release reads up to ${TABLE_FILE_VERSION}`;
    throw new LeafwiseError('NEWER_FORMAT', `The stored table "${name}" ${versions}. Upgrade Leafwise to open it.`);
  }
  if (version === 0) throw createDamagedError('has no format version');
  const { columns: entries, ...header } = await readJson(headerSchema);
  if (header.rowCount * entries.length * Int32Array.BYTES_PER_ELEMENT > remainingBytes)
    throw createDamagedError('is truncated');
  const columns: Column[] = [];
  for (const { type, labelCount, ...fields } of entries) {
    const labels: string[] = [];
    const column: Column =
      type === 'number' || type === 'date'
        ? { ...fields, type, values: allocateSharedFloat64(header.rowCount) }
        : { ...fields, type, codes: allocateSharedInt32(header.rowCount), labels };
    for (const slice of sliceCells(isNumeric(column) ? column.values : column.codes)) await readFrame(slice);
    while (labels.length < labelCount) for (const label of await readJson(labelsSchema)) labels.push(label);
    if (!hasValidCells(column)) throw createDamagedError(`has an invalid cell in "${column.name}"`);
    columns.push(column);
  }
  if (remainingBytes > 0) throw createDamagedError('has trailing bytes after its last column');
  return { ...header, columns };
}

/** Reads a stored table into shared memory. Fails with `NEWER_FORMAT`, `DAMAGED_FILE` or `NOT_FOUND`. */
export async function openTable(path: string): Promise<Table> {
  try {
    await using file = await open(path, 'r');
    return await decodeTable(file, basename(path));
  } catch (error) {
    throw translateFileError(error, 'read', basename(path));
  }
}
