import type { Column, Table } from '@leafwise/tree-core';
import { formatValue, isNumeric, MISSING_CODE } from '@leafwise/tree-core/internal';
import { CANONICAL_NUMBER, DECIMALS_MASK, POWERS_OF_TEN } from '../raw/chunk.ts';
import type { FormattedColumn } from '../read-to-score.ts';

/** The syntax of a line-oriented format. */
export interface RowSyntax {
  readonly formatPrefix: (name: string, index: number) => string;
  readonly formatText: (text: string) => string;
  readonly missing: string;
  readonly rowEnd: string;
}

const FLUSH_BYTES = 2 ** 18;
const MAX_NUMBER_LENGTH = 40;
/** The labels of a column with at most this many are encoded once. */
const MAX_CACHED_LABELS = 2 ** 16;
/** Predictions repeat one long fraction per leaf, and formatting it costs far more than a lookup. */
const CACHE_BITS = 12;
const cachedValues = new Float64Array(2 ** CACHE_BITS).fill(Number.NaN);
const cachedTexts = new Array<string>(2 ** CACHE_BITS).fill('');

function formatNumberCached(value: number): string {
  const slot = Math.imul((value * 2 ** 30) | 0, 0x9e3779b1) >>> (32 - CACHE_BITS);
  if (cachedValues[slot] !== value) {
    cachedValues[slot] = value;
    // The same digits as `String`, without V8's number cache, which retains strings until a major collection.
    cachedTexts[slot] = JSON.stringify(value);
  }
  return cachedTexts[slot];
}

class ByteSink {
  private bytes = Buffer.allocUnsafe(FLUSH_BYTES * 2);
  length = 0;

  flush(): Uint8Array {
    const flushed = this.bytes.subarray(0, this.length);
    this.bytes = Buffer.allocUnsafe(FLUSH_BYTES * 2);
    this.length = 0;
    return flushed;
  }

  private reserve(count: number): void {
    if (this.length + count > this.bytes.length) this.bytes = Buffer.concat([this.bytes], (this.length + count) * 2);
  }

  append(part: Uint8Array): void {
    this.reserve(part.length);
    const { bytes, length } = this;
    for (let index = 0; index < part.length; index++) bytes[length + index] = part[index];
    this.length += part.length;
  }

  appendText(text: string): void {
    this.reserve(text.length * 3);
    this.length += this.bytes.write(text, this.length);
  }

  appendAscii(text: string): void {
    this.reserve(text.length);
    const { bytes, length } = this;
    for (let index = 0; index < text.length; index++) bytes[length + index] = text.charCodeAt(index);
    this.length += text.length;
  }

  /** Writes `digits / 10 ** decimals`. `digits` must be an integer below 10 ** 15. */
  appendDecimal(digits: number, decimals: number, isNegative: boolean): void {
    this.reserve(MAX_NUMBER_LENGTH);
    const { bytes } = this;
    if (isNegative) bytes[this.length++] = 45;
    let count = decimals + 1;
    while (digits >= POWERS_OF_TEN[count]) count++;
    this.length += count + (decimals > 0 ? 1 : 0);
    let index = this.length;
    let remainder = digits;
    for (let digitIndex = 0; digitIndex < count; digitIndex++) {
      if (digitIndex === decimals && digitIndex > 0) bytes[--index] = 46;
      const next = remainder < 2 ** 31 ? ((remainder | 0) / 10) | 0 : Math.floor(remainder / 10);
      bytes[--index] = 48 + (remainder - next * 10);
      remainder = next;
    }
  }
}

type CellWriter = (sink: ByteSink, row: number) => void;

function createNumberWriter(values: Float64Array, formats: Uint8Array | null, missing: Uint8Array): CellWriter {
  return (sink, row) => {
    const value = values[row];
    const magnitude = Math.abs(value);
    if (!Number.isFinite(value)) return sink.append(missing);
    if (formats && formats[row] !== CANONICAL_NUMBER) {
      const decimals = formats[row] & DECIMALS_MASK;
      return sink.appendDecimal(Math.round(magnitude * POWERS_OF_TEN[decimals]), decimals, 1 / value < 0);
    }
    // A fast path for values with at most six decimals, which are the most common.
    if (magnitude < 1e9 && Math.round(magnitude * 1e6) / 1e6 === magnitude) {
      let decimals = 0;
      let digits = Math.round(magnitude);
      while (digits / POWERS_OF_TEN[decimals] !== magnitude) digits = Math.round(magnitude * POWERS_OF_TEN[++decimals]);
      return sink.appendDecimal(digits, decimals, value < 0);
    }
    sink.appendAscii(formatNumberCached(value));
  };
}

function createCellWriter(column: Column | FormattedColumn, syntax: RowSyntax): CellWriter {
  const missing = Buffer.from(syntax.missing);
  if (isNumeric(column)) {
    const { values } = column;
    if (column.type === 'number' && !column.input?.notation)
      return createNumberWriter(values, 'formats' in column ? column.formats : null, missing);
    return (sink, row) =>
      Number.isNaN(values[row])
        ? sink.append(missing)
        : sink.appendAscii(syntax.formatText(formatValue(column, values[row])));
  }
  const { codes, labels } = column;
  const encoded =
    labels.length <= MAX_CACHED_LABELS ? labels.map((label) => Buffer.from(syntax.formatText(label))) : null;
  return (sink, row) => {
    if (codes[row] === MISSING_CODE) sink.append(missing);
    else if (encoded) sink.append(encoded[codes[row]]);
    else sink.appendText(syntax.formatText(labels[codes[row]]));
  };
}

/** Yields UTF-8 chunks of complete lines. Numbers round-trip exactly. */
export function* serializeRows(table: Table, syntax: RowSyntax): Generator<Uint8Array> {
  const writers = table.columns.map((column) => createCellWriter(column, syntax));
  const prefixes = table.columns.map(({ name }, index) => Buffer.from(syntax.formatPrefix(name, index)));
  const rowEnd = Buffer.from(syntax.rowEnd);
  const sink = new ByteSink();
  const writeRowsFrom = (first: number): number => {
    let row = first;
    for (; row < table.rowCount && sink.length < FLUSH_BYTES; row++) {
      for (let column = 0; column < writers.length; column++) {
        sink.append(prefixes[column]);
        writers[column](sink, row);
      }
      sink.append(rowEnd);
    }
    return row;
  };
  for (let row = 0; row < table.rowCount;) {
    row = writeRowsFrom(row);
    yield sink.flush();
  }
}
