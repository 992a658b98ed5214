/// <reference path="./untyped-modules.d.ts" />
import { zstdDecompressSync } from 'node:zlib';
import { CompressionType, type DataType, Precision, setCompressionCodec, Type, tableFromIPC } from '@uwdata/flechette';
import lz4 from 'lz4js';
import { assertShapeWithinLimits, assertWithinLimit } from '../limits.ts';
import type { ReadLimits } from '../options.ts';
import { BlockList } from '../raw/block-list.ts';
import { createChunk } from '../raw/chunk.ts';
import type { DeclaredType, RawTable } from '../raw/raw-table.ts';
import type { ReadContext } from '../read-context.ts';
import { type ByteStream, parseBinaryFile } from '../source/bytes.ts';
import { convertDecimal, convertFloat32, formatSeconds, reportSkippedColumn } from './typed-values.ts';

interface Conversion {
  readonly declaredType?: DeclaredType;
  /** Converts a value that is not null. */
  readonly convert?: (value: never) => unknown;
}

/** A string is a description of values that cannot be read. */
function getConversion(type: DataType): Conversion | string {
  switch (type.typeId) {
    case Type.Dictionary:
      return getConversion(type.dictionary);
    case Type.Float:
      return { declaredType: 'number', convert: type.precision === Precision.SINGLE ? convertFloat32 : undefined };
    case Type.Decimal:
      return {
        declaredType: type.scale > 0 ? 'number' : undefined,
        convert: (unscaled: bigint | number) => convertDecimal(unscaled, type.scale),
      };
    case Type.Date:
    case Type.Timestamp:
      return { declaredType: 'instant', convert: Math.floor };
    case Type.Time:
    case Type.Duration:
      return { convert: (count: bigint | number) => formatSeconds(Number(count) / 1000 ** type.unit) };
    case Type.Utf8:
    case Type.LargeUtf8:
    case Type.Utf8View:
      return { declaredType: 'string' };
    case Type.Binary:
    case Type.LargeBinary:
    case Type.BinaryView:
    case Type.FixedSizeBinary:
      return 'binary data';
    case Type.Interval:
      return 'calendar intervals';
    default:
      return {};
  }
}

/** The registry of codecs is global, so this must be called in the same synchronous step as the decoding. */
function registerCodecs(limits: ReadLimits): void {
  let totalLength = 0;
  const register = (type: 0 | 1, decompress: (bytes: Uint8Array, length: number) => Uint8Array): void =>
    setCompressionCodec(type, {
      decode(bytes, length) {
        totalLength += length;
        assertWithinLimit(limits, 'memoryBytes', totalLength);
        // A copy is aligned for every element type.
        return Uint8Array.from(decompress(bytes, length));
      },
      encode: (bytes) => bytes,
    });
  register(CompressionType.LZ4_FRAME, lz4.decompress);
  register(CompressionType.ZSTD, (bytes, length) =>
    zstdDecompressSync(bytes, { maxOutputLength: Math.max(1, length) }),
  );
}

function readColumns(file: ArrayBuffer, context: ReadContext): RawTable {
  registerCodecs(context.limits);
  const table = tableFromIPC(file, { useBigInt: true, useDecimalInt: true });
  const columns = table.schema.fields.flatMap(({ name, type }, index) => {
    const conversion = getConversion(type);
    if (typeof conversion !== 'string') return [{ name, index, ...conversion }];
    reportSkippedColumn(context, name, conversion);
    return [];
  });
  assertShapeWithinLimits(context.limits, table.numRows, columns.length);
  const chunks = columns.map(({ index, convert }) => {
    const values: ArrayLike<unknown> = table.getChildAt(index).toArray();
    return createChunk(
      convert ? Array.from(values, (value) => (value === null ? null : convert(value as never))) : values,
    );
  });
  const blockList = new BlockList(context.limits);
  blockList.add({ lines: new Int32Array(table.numRows).map((_, row) => row + 1), chunks });
  return {
    header: columns.map(({ name }) => name),
    declarations: columns.map(({ declaredType }) => ({ declaredType })),
    blocks: blockList.blocks,
    locationUnit: 'row',
  };
}

/** Reads an Arrow IPC file or stream. Feather version 2 is the same format. */
export function readArrow(bytes: ByteStream, context: ReadContext): Promise<RawTable> {
  return parseBinaryFile('Arrow', bytes, context.limits, (file) => readColumns(file, context));
}
