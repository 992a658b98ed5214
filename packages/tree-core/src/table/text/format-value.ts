import { formatNumber } from '../../statistics/format.ts';
import { type Cell, formatDate, getCell } from '../cells.ts';
import { isTimeNotation, type MonthNotation, type Notation } from '../input-format.ts';
import { type Column, isNumeric } from '../table.ts';
import { MONTHS } from './parse-date.ts';
import { formatTime } from './parse-time.ts';

/** A number or date column, or a feature. */
export interface ValueFormat {
  readonly type: string;
  readonly input?: { readonly notation?: Notation };
}

/** The first instant of the month that is `offset` months after the month of `instant`. */
export function getMonthStart(instant: number, offset = 0): number {
  const date = new Date(instant);
  date.setUTCMonth(date.getUTCMonth() + offset, 1);
  return date.setUTCHours(0, 0, 0, 0);
}

export function formatMonth(instant: number, notation: MonthNotation): string {
  const [year, month] = formatDate(instant).split('-');
  if (notation === 'yyyy-mm') return `${year}-${month}`;
  if (notation === 'mm/yyyy') return `${month}/${year}`;
  const name = MONTHS[new Date(instant).getUTCMonth()].replace(
    /^(.)(..).*/,
    (_, first, rest) => first.toUpperCase() + rest,
  );
  return notation === 'mmm-yy' ? `${name}-${year.slice(2)}` : `${name} ${year}`;
}

/** The exact text of a value, in the notation of its column. */
export function formatValue({ type, input }: ValueFormat, value: number): string {
  const notation = input?.notation;
  if (isTimeNotation(notation)) return formatTime(value, notation);
  if (type !== 'date') return String(value);
  return notation && getMonthStart(value) === value ? formatMonth(value, notation) : formatDate(value);
}

/** A statistic of a column, rounded for display: to the day or month, to the minute or second, or to a few digits. */
export function formatApproximateValue({ type, input }: ValueFormat, value: number): string {
  const notation = input?.notation;
  if (isTimeNotation(notation))
    return formatTime(notation.includes('ss') ? Math.round(value) : Math.round(value / 60) * 60, notation);
  if (type !== 'date') return formatNumber(value);
  return notation ? formatMonth(value, notation) : formatDate(Math.round(value)).slice(0, 10);
}

/** `getCell`, with a time or a month as the text that its file had. */
export function getDisplayCell(column: Column, row: number): Cell {
  const hasNotation = isNumeric(column) && column.input?.notation && !Number.isNaN(column.values[row]);
  return hasNotation ? formatValue(column, column.values[row]) : getCell(column, row);
}
