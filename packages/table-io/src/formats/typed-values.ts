import { formatTime } from '@leafwise/tree-core/internal';
import type { ReadContext } from '../read-context.ts';

// Conversions that the binary formats share.

const MAX_EXACT_POWER = 22;

/** The nearest double; an integer that no double holds is text, which keeps every digit. */
export function convertDecimal(unscaled: bigint | number, scale: number): number | string {
  const value = Number(unscaled);
  if (Number.isSafeInteger(value) && scale >= 0 && scale <= MAX_EXACT_POWER) return value / Number(`1e${scale}`);
  return scale === 0 ? String(unscaled) : Number(`${unscaled}e${-scale}`);
}

const POWERS_OF_TEN = Array.from({ length: MAX_EXACT_POWER + 1 }, (_, power) => Number(`1e${power}`));

/** The double of the shortest decimal that identifies a 32-bit float: 0.3, not 0.30000001192092896. */
export function convertFloat32(value: number): number {
  if (value === 0 || !Number.isFinite(value)) return value;
  const integerDigits = Math.floor(Math.log10(Math.abs(value))) + 1;
  // Every decimal of 6 digits has its own float, and 9 digits identify every float.
  for (let digits = 6; digits <= 9; digits++) {
    const power = POWERS_OF_TEN[digits - integerDigits];
    const rounded = power ? Math.round(value * power) / power : Number(value.toPrecision(digits));
    if (Math.fround(rounded) === value) return rounded;
  }
  return value;
}

/** A time of day or a duration as text, which type inference reads as a time. */
export function formatSeconds(seconds: number): string {
  return formatTime(Math.round(seconds * 1e6) / 1e6, 'h:mm');
}

export function reportSkippedColumn({ notices }: ReadContext, column: string, contents: string): void {
  const message = `The column "${column}" is excluded, because it holds ${contents}.`;
  notices.push({ kind: 'skipped-column', column, message, option: null });
}
