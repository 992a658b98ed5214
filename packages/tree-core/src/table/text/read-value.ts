import type { InputFormat } from '../input-format.ts';
import { isTimeNotation } from '../input-format.ts';
import { removeFormulaGuard } from './formula-guard.ts';
import { isMissingNumeric } from './missing-markers.ts';
import { trimCell } from './normalize.ts';
import { convertNumberToDate, expandYear, type ParsedDate, parseDate } from './parse-date.ts';
import { offsetBound, type ParsedNumber, parseNumber } from './parse-number.ts';
import { parseTime } from './parse-time.ts';

const COMMON_SYMBOLS = ['%', '$', '€', '£', '¥', '₹'];

/** `value * 10 ** exponent` without rounding error: 12.3% is the double that 0.123 parses to. */
export function shiftDecimalPoint(value: number, exponent: number): number {
  if (!Number.isFinite(value)) return value;
  const [significand, power] = value.toExponential().split('e');
  return Number(`${significand}e${Number(power) + exponent}`);
}

/** The units that a number may have: that of the training data or, if it had none, a common symbol. */
export function listAcceptedUnits({ unit, isStrict, isFraction }: InputFormat): readonly string[] {
  if (unit) return [unit];
  if (isStrict) return isFraction ? ['%'] : [];
  return COMMON_SYMBOLS;
}

/** The value of a parsed number in `format`; NaN if its unit or separator is not accepted. */
export function resolveNumber(number: ParsedNumber, format: InputFormat, units = listAcceptedUnits(format)): number {
  if (number.unit !== '' && !units.includes(number.unit)) return Number.NaN;
  const [preferred, fallback] =
    format.decimal === 'comma' ? [number.comma, number.point] : [number.point, number.comma];
  const value = Number.isNaN(preferred) && !format.isStrict ? fallback : preferred;
  const scaled = number.unit === '%' && format.isFraction ? shiftDecimalPoint(value, -2) : value;
  return number.boundSide ? offsetBound(scaled, number.boundSide) : scaled;
}

/** The instant of a parsed date in `format`; NaN if it is invalid, or ambiguous while `format` has no date order. */
export function resolveDate(
  { dmy, mdy, shortYear }: ParsedDate,
  { dateOrder, isStrict, maxYear }: InputFormat,
): number {
  if (!dateOrder && Math.abs(dmy - mdy) > 0) return Number.NaN;
  const [preferred, fallback] = dateOrder === 'mdy' ? [mdy, dmy] : [dmy, mdy];
  const instant = Number.isNaN(preferred) && !(isStrict && dateOrder) ? fallback : preferred;
  const yearOffset = shortYear === undefined ? 0 : expandYear(shortYear, maxYear) - expandYear(shortYear);
  if (yearOffset === 0) return instant;
  const date = new Date(instant);
  return date.setUTCFullYear(date.getUTCFullYear() + yearOffset);
}

export function acceptsSerialDates({ hasSerialDates, isStrict }: InputFormat): boolean {
  return hasSerialDates || !isStrict;
}

function parseValue(text: string, type: 'number' | 'date', format: InputFormat): number {
  if (type === 'number') {
    const number = parseNumber(text);
    if (number) return resolveNumber(number, format);
    return isTimeNotation(format.notation) ? parseTime(text, format.notation) : Number.NaN;
  }
  const date = parseDate(text);
  if (date) return resolveDate(date, format);
  return /^\d+(\.\d+)?$/.test(text) && acceptsSerialDates(format) ? convertNumberToDate(Number(text)) : Number.NaN;
}

/** The values that `format.missing` denotes, such as -999 or 9999-12-31, however a cell spells or stores them. */
export function listSentinels(type: 'number' | 'date', format: InputFormat): number[] {
  // Unless the training dates were serial numbers, a marker such as 9999 does not denote a day.
  const markerFormat = type === 'date' ? { ...format, isStrict: true } : format;
  return (format.missing ?? []).map((text) => parseValue(text, type, markerFormat)).filter(Number.isFinite);
}

/** Returns a function that reads the text of one cell: NaN if it is missing, and null if it is invalid. */
export function createValueReader(type: 'number' | 'date', format: InputFormat): (cell: string) => number | null {
  const sentinels = listSentinels(type, format);
  return (cell) => {
    const text = trimCell(removeFormulaGuard(cell));
    if (isMissingNumeric(text, format)) return Number.NaN;
    const value = parseValue(text, type, format);
    if (Number.isNaN(value)) return null;
    return sentinels.includes(value) ? Number.NaN : value;
  };
}
