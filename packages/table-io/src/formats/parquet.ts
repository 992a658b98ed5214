import { isUtf8 } from 'node:buffer';
import { computeSum, MILLISECONDS_PER_DAY } from '@leafwise/tree-core/internal';
import { type ColumnData, parquetMetadata, parquetRead, parquetSchema, type SchemaElement } from 'hyparquet';
import { compressors } from 'hyparquet-compressors';
import { assertShapeWithinLimits, assertWithinLimit } from '../limits.ts';
import { BlockList } from '../raw/block-list.ts';
import { type Chunk, createChunk } from '../raw/chunk.ts';
import type { DeclaredType, RawTable } from '../raw/raw-table.ts';
import { assertNotCancelled, type ReadContext } from '../read-context.ts';
import { type ByteStream, parseBinaryFile } from '../source/bytes.ts';
import { convertDecimal, convertFloat32, formatSeconds, reportSkippedColumn } from './typed-values.ts';

/** Timestamps stay numbers, which avoids a `Date` and a string per cell. */
const TIMESTAMP_PARSERS = {
  timestampFromMilliseconds: (count: bigint): number => Number(count),
  timestampFromMicroseconds: (count: bigint): number => Number(count / 1000n),
  timestampFromNanoseconds: (count: bigint): number => Number(count / 1_000_000n),
  dateFromDays: (days: number): number => days * MILLISECONDS_PER_DAY,
};
const UNITS_PER_SECOND: Readonly<Record<string, number>> = { MILLIS: 1e3, MICROS: 1e6, NANOS: 1e9 };

interface Field {
  readonly name: string;
  readonly declaredType?: DeclaredType;
  /** Converts a value that is not null. */
  readonly convert?: (value: never) => unknown;
  /** What the column holds, if it cannot be read. Old writers do not mark text, so only its bytes show it. */
  unreadableContents?: string;
}

/** Big-endian two's complement. */
function parseInteger(bytes: Uint8Array): bigint {
  return BigInt.asIntN(bytes.length * 8, BigInt(`0x0${bytes.toHex()}`));
}

function createBinaryField(name: string): Field {
  const decoder = new TextDecoder();
  const field: Field = {
    name,
    declaredType: 'string',
    convert(bytes: Uint8Array): string | null {
      if (isUtf8(bytes) && !bytes.includes(0)) return decoder.decode(bytes);
      field.unreadableContents = 'binary data';
      return null;
    },
  };
  return field;
}

/** Removes the annotation of a decimal from `element`, because hyparquet would round its digits twice. */
function createField(element: SchemaElement): Field {
  const { name, type, converted_type: convertedType, logical_type: logicalType } = element;
  const annotation = logicalType?.type ?? convertedType ?? '';
  if (type === 'INT96' || /^(DATE|TIMESTAMP)/.test(annotation)) return { name, declaredType: 'instant' };
  if (annotation === 'INTERVAL') return { name, unreadableContents: 'calendar intervals' };
  if (annotation === 'BSON') return { name, unreadableContents: 'binary data' };
  if (annotation === 'DECIMAL') {
    const scale = element.scale ?? (logicalType?.type === 'DECIMAL' ? logicalType.scale : 0);
    Object.assign(element, { converted_type: undefined, logical_type: undefined });
    const convert = (value: Uint8Array | bigint | number): unknown =>
      convertDecimal(value instanceof Uint8Array ? parseInteger(value) : value, scale);
    return { name, declaredType: scale > 0 ? 'number' : undefined, convert };
  }
  if (annotation.startsWith('TIME')) {
    const unit = UNITS_PER_SECOND[logicalType?.type === 'TIME' ? logicalType.unit : annotation.slice('TIME_'.length)];
    return { name, convert: (count: bigint | number) => formatSeconds(Number(count) / unit) };
  }
  if (type === 'FLOAT') return { name, declaredType: 'number', convert: convertFloat32 };
  if (type === 'DOUBLE') return { name, declaredType: 'number' };
  if (type?.endsWith('BYTE_ARRAY') && (annotation === '' || annotation === 'ENUM')) return createBinaryField(name);
  return { name, declaredType: type === 'BYTE_ARRAY' ? 'string' : undefined };
}

function concatenateParts(parts: readonly ColumnData[], { convert }: Field): Chunk {
  if (parts.length === 1 && !convert) return createChunk(parts[0].columnData);
  const values: unknown[] = [];
  for (const part of parts.toSorted((first, second) => first.rowStart - second.rowStart)) {
    for (const value of part.columnData) values.push(convert && value != null ? convert(value as never) : value);
  }
  return createChunk(values);
}

async function readRowGroups(file: ArrayBuffer, context: ReadContext): Promise<RawTable> {
  const { limits, signal } = context;
  const metadata = parquetMetadata(file);
  const allFields = parquetSchema(metadata).children.map((child) => createField(child.element));
  const fields = allFields.filter((field) => !field.unreadableContents);
  const columns = fields.map(({ name }) => name);
  assertShapeWithinLimits(limits, Number(metadata.num_rows), fields.length);
  assertWithinLimit(limits, 'bytes', computeSum(metadata.row_groups.map((group) => Number(group.total_byte_size))));
  const blockList = new BlockList(limits);
  let rowStart = 0;
  for (const group of metadata.row_groups) {
    assertNotCancelled(signal);
    const rowCount = Number(group.num_rows);
    if (rowCount === 0) continue;
    const rowEnd = rowStart + rowCount;
    assertShapeWithinLimits(limits, rowEnd, fields.length);
    assertWithinLimit(limits, 'memoryBytes', Number(group.total_byte_size));
    const parts = new Map(columns.map((name): [string, ColumnData[]] => [name, []]));
    const onChunk = (part: ColumnData): void => void parts.get(part.columnName)?.push(part);
    const decoding = { compressors, parsers: TIMESTAMP_PARSERS, utf8: false };
    await parquetRead({ file, metadata, columns, rowStart, rowEnd, onChunk, ...decoding });
    const chunks = fields.map((field) => concatenateParts(parts.get(field.name) ?? [], field));
    if (chunks.some((chunk) => chunk.formats.length !== rowCount))
      throw new RangeError('A column has fewer values than its row group has rows');
    blockList.add({ lines: new Int32Array(rowCount).map((_, row) => rowStart + row + 1), chunks });
    rowStart = rowEnd;
  }
  for (const { name, unreadableContents } of allFields)
    if (unreadableContents) reportSkippedColumn(context, name, unreadableContents);
  const isReadable = (_: unknown, index: number): boolean => !fields[index].unreadableContents;
  return {
    header: columns.filter(isReadable),
    declarations: fields.filter(isReadable).map(({ declaredType }) => ({ declaredType })),
    blocks: blockList.blocks.map(({ lines, chunks }) => ({ lines, chunks: chunks.filter(isReadable) })),
    locationUnit: 'row',
  };
}

/** The metadata is at the end, so the whole file is buffered. */
export function readParquet(bytes: ByteStream, context: ReadContext): Promise<RawTable> {
  return parseBinaryFile('Parquet', bytes, context.limits, (file) => readRowGroups(file, context));
}
