import type { CodedColumn, Column, Table } from '@leafwise/tree-core';
import { isNumeric } from '@leafwise/tree-core/internal';
import { ByteWriter, type ColumnSource, ParquetWriter, schemaFromColumnData } from 'hyparquet-writer';
import { snappyCompressor } from 'hysnappy';

const ROW_GROUP_SIZE = 100_000;

type Cells = Pick<ColumnSource, 'data' | 'type' | 'encoding'>;

function encodeLabels({ type, codes, labels }: CodedColumn, start: number, end: number): Cells {
  // Free text does not benefit from a dictionary, and `Buffer` encodes short strings much faster than the writer.
  const isFreeText = type === 'text' && labels.length * 2 > codes.length;
  const data = new Array<unknown>(end - start);
  for (let row = start; row < end; row++) {
    const label = labels[codes[row]] ?? null;
    data[row - start] = isFreeText && label !== null ? Buffer.from(label) : label;
  }
  return { data, type: 'STRING', encoding: isFreeText ? 'PLAIN' : undefined };
}

function encodeNumbers(values: Float64Array, isDate: boolean): Cells {
  // A plain array would box each number.
  if (!isDate && !values.includes(Number.NaN)) return { data: values, type: 'DOUBLE', encoding: 'PLAIN' };
  const data = new Array<unknown>(values.length);
  for (let row = 0; row < values.length; row++) {
    const value = values[row];
    data[row] = Number.isNaN(value) ? null : isDate ? BigInt(Math.trunc(value)) : value;
  }
  return { data, type: isDate ? 'TIMESTAMP' : 'DOUBLE', encoding: 'PLAIN' };
}

function toColumnSource(column: Column, start: number, end: number): ColumnSource {
  const cells = isNumeric(column)
    ? encodeNumbers(column.values.subarray(start, end), column.type === 'date')
    : encodeLabels(column, start, end);
  return { name: column.name, nullable: true, ...cells };
}

/** Holds one row group in memory at a time. */
export async function* serializeParquet(batches: Iterable<Table> | AsyncIterable<Table>): AsyncGenerator<Uint8Array> {
  const writer = new ByteWriter();
  const drain = (): Uint8Array => {
    const bytes = new Uint8Array(writer.buffer.slice(0, writer.index));
    writer.index = 0;
    return bytes;
  };
  let parquet: ParquetWriter | undefined;
  for await (const { rowCount, columns } of batches) {
    const schema = schemaFromColumnData({ columnData: columns.map((column) => toColumnSource(column, 0, 0)) });
    parquet ??= new ParquetWriter({ writer, schema, compressors: { SNAPPY: snappyCompressor() } });
    for (let start = 0; start < rowCount; start += ROW_GROUP_SIZE) {
      const end = Math.min(rowCount, start + ROW_GROUP_SIZE);
      const columnData = columns.map((column) => toColumnSource(column, start, end));
      await parquet.write({ columnData, rowGroupSize: ROW_GROUP_SIZE });
      yield drain();
    }
  }
  await parquet?.finish();
  yield drain();
}
