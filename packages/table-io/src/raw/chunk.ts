import { formatDate } from '@leafwise/tree-core/internal';
import { StringDictionary } from './string-dictionary.ts';

/**
 * Consecutive cells of one column, before type inference. A plain number is stored as its value and a format byte that
 * reproduces its text, so a numeric column holds no strings and any column can still be read as labels.
 */
export interface Chunk {
  /**
   * For a `STRING_CELL`, its index in `strings`. For a number, see `getValue`: if every significand fits in 32 bits,
   * the chunk stores those, in half the memory.
   */
  readonly values: Float64Array | Int32Array;
  readonly formats: Uint8Array;
  readonly strings: readonly string[];
}

/** The low bits of a format byte are the number of decimal places. */
export const DECIMALS_MASK = 15;
/** The separator is a comma. */
export const COMMA_FLAG = 16;
/** The separator may be a thousands separator, as in 1.234. */
export const AMBIGUOUS_SEPARATOR_FLAG = 32;
/** A number that is formatted by `String`: from a typed file format, or with an exponent or over 15 digits. */
export const CANONICAL_NUMBER = 64;
export const STRING_CELL = 128;

export const POWERS_OF_TEN = Float64Array.from({ length: 16 }, (_, power) => Number(`1e${power}`));

const MAX_EXACT_DIGITS = 15;
const LONG_DECIMAL = /^-?(0|[1-9]\d*)(\.\d+([eE][+-]?\d+)?|[eE][+-]\d+)$/;

export function formatNumberCell(value: number, format: number): string {
  if (format === CANONICAL_NUMBER) return String(value);
  const text = (Object.is(value, -0) ? '-' : '') + value.toFixed(format & DECIMALS_MASK);
  return format & COMMA_FLAG ? text.replace('.', ',') : text;
}

/** The numeric value of a cell, or its index in `strings`. */
export function getValue({ values, formats }: Omit<Chunk, 'strings'>, row: number): number {
  // Up to 15 digits and a power of ten are both exact, so their quotient is correctly rounded (Clinger 1990).
  return values instanceof Int32Array ? values[row] / POWERS_OF_TEN[formats[row] & DECIMALS_MASK] : values[row];
}

/** `getValue` for every row. */
export function copyValues({ values, formats }: Omit<Chunk, 'strings'>, target: Float64Array): Float64Array {
  if (values instanceof Float64Array) target.set(values);
  else
    for (let row = 0; row < target.length; row++)
      target[row] = values[row] / POWERS_OF_TEN[formats[row] & DECIMALS_MASK];
  return target;
}

/** Rows must be set in order, each once. */
export class ChunkBuilder {
  private readonly digits: Int32Array;
  /** Replaces `digits` from the first number that does not fit in 32 bits. */
  private floats: Float64Array | null = null;
  private readonly formats: Uint8Array;
  private readonly dictionary = new StringDictionary();

  constructor(capacity: number) {
    this.digits = new Int32Array(capacity);
    this.formats = new Uint8Array(capacity);
  }

  setText(row: number, text: string): void {
    const { length } = text;
    const start = length > 0 && text.charCodeAt(0) === 45 ? 1 : 0;
    let significand = 0;
    let separatorIndex = -1;
    let index = start;
    for (; index < length; index++) {
      const digit = text.charCodeAt(index) - 48;
      if (digit >>> 0 <= 9) significand = significand * 10 + digit;
      else if (separatorIndex < 0 && (digit === -2 || digit === -4)) separatorIndex = index;
      else break;
    }
    const integerDigits = (separatorIndex < 0 ? index : separatorIndex) - start;
    const decimals = separatorIndex < 0 ? 0 : index - separatorIndex - 1;
    if (integerDigits === 0) return void this.setString(row, text);
    const startsWithZero = text.charCodeAt(start) === 48;
    if (index < length || (startsWithZero && integerDigits > 1) || separatorIndex === length - 1)
      return void this.setIrregular(row, text);
    if (integerDigits + decimals > MAX_EXACT_DIGITS) {
      // A long integer may be an identifier, so it is kept as a string.
      return void this.setNumberOrString(row, text, separatorIndex < 0 ? Number.NaN : Number(text));
    }
    this.store(row, significand * (1 - 2 * start), decimals);
    if (separatorIndex < 0) return;
    const ambiguityFlag = decimals === 3 && integerDigits <= 3 && !startsWithZero ? AMBIGUOUS_SEPARATOR_FLAG : 0;
    this.formats[row] = decimals | ambiguityFlag | (text.charCodeAt(separatorIndex) === 44 ? COMMA_FLAG : 0);
  }

  /** Sets a cell from a typed file format. */
  setValue(row: number, value: unknown): void {
    if (typeof value === 'string') this.setText(row, value);
    else if (typeof value === 'number' && Number.isFinite(value)) this.setNumber(row, value);
    else this.setText(row, stringifyValue(value));
  }

  private setIrregular(row: number, text: string): void {
    this.setNumberOrString(row, text, LONG_DECIMAL.test(text) ? Number(text) : Number.NaN);
  }

  private setNumberOrString(row: number, text: string, value: number): void {
    if (Number.isFinite(value)) this.setNumber(row, value);
    else this.setString(row, text);
  }

  private setNumber(row: number, value: number): void {
    this.store(row, value, 0);
    this.formats[row] = CANONICAL_NUMBER;
  }

  private setString(row: number, text: string): void {
    this.store(row, this.dictionary.encode(text), 0);
    this.formats[row] = STRING_CELL;
  }

  private store(row: number, digits: number, decimals: number): void {
    if (!this.floats && Object.is(digits | 0, digits)) this.digits[row] = digits;
    else {
      this.floats ??= copyValues({ values: this.digits, formats: this.formats }, new Float64Array(this.digits.length));
      this.floats[row] = digits / POWERS_OF_TEN[decimals];
    }
  }

  finish(rowCount: number): Chunk {
    return {
      values: (this.floats ?? this.digits).subarray(0, rowCount),
      formats: this.formats.subarray(0, rowCount),
      // A substring retains its whole parent string; a clone does not.
      strings: this.dictionary.strings.length === 0 ? [] : structuredClone(this.dictionary.strings),
    };
  }
}

export function stringifyValue(value: unknown): string {
  if (value === null || value === undefined || Number.isNaN(value)) return '';
  if (value instanceof Date) return Number.isNaN(value.getTime()) ? '' : formatDate(value.getTime());
  if (typeof value !== 'object') return String(value);
  return JSON.stringify(value, (_, inner: unknown) => (typeof inner === 'bigint' ? String(inner) : inner));
}

function areFinite(values: Float64Array): boolean {
  for (let row = 0; row < values.length; row++) if (!Number.isFinite(values[row])) return false;
  return true;
}

/** The chunk may take ownership of `values`. */
export function createChunk(values: ArrayLike<unknown>): Chunk {
  if (values instanceof Float64Array && areFinite(values))
    return { values, formats: new Uint8Array(values.length).fill(CANONICAL_NUMBER), strings: [] };
  const builder = new ChunkBuilder(values.length);
  for (let row = 0; row < values.length; row++) builder.setValue(row, values[row]);
  return builder.finish(values.length);
}

export function formatCell(chunk: Chunk, row: number): string {
  const value = getValue(chunk, row);
  return chunk.formats[row] === STRING_CELL ? chunk.strings[value] : formatNumberCell(value, chunk.formats[row]);
}
