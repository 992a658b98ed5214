import { formatDate, MILLISECONDS_PER_DAY } from '../table/cells.ts';
import { isTimeNotation } from '../table/input-format.ts';
import { formatMonth, getMonthStart } from '../table/text/format-value.ts';
import { formatTime } from '../table/text/parse-time.ts';
import type { Bound, RangeCondition } from './condition.ts';

/** Dates are integer milliseconds, so a fractional date bound is rounded toward the inside of the range. */
export function getExactBounds({ lower, upper, isDate }: RangeCondition): { lower?: Bound; upper?: Bound } {
  const roundBound = (bound: Bound | undefined, round: (value: number) => number): Bound | undefined =>
    bound && isDate && !Number.isInteger(bound.value) ? { value: round(bound.value), inclusive: true } : bound;
  return { lower: roundBound(lower, Math.ceil), upper: roundBound(upper, Math.floor) };
}

/** The bound of a range that contains exactly one value; otherwise null. */
export function getSingleValue({ lower, upper }: { lower?: Bound; upper?: Bound }): Bound | null {
  return lower?.inclusive && upper?.inclusive && lower.value === upper.value ? lower : null;
}

/**
 * Formats a bound with full precision. A date without a time means the whole day in a query, so midnight is printed as
 * a date only for an inclusive lower bound or an exclusive upper bound. In a column of months or whole minutes, a bound
 * is rounded to the one that selects the same values.
 */
export function formatBound(bound: Bound, side: 'lower' | 'upper', { isDate, notation }: RangeCondition): string {
  const startsDay = bound.inclusive === (side === 'lower');
  if (isTimeNotation(notation)) {
    const minutes = (startsDay ? Math.ceil : Math.floor)(bound.value / 60);
    return formatTime(notation.includes('ss') ? bound.value : minutes * 60, notation);
  }
  if (!isDate) return String(bound.value);
  if (notation) return formatMonth(startsDay ? getMonthStart(bound.value - 1, 1) : bound.value, notation);
  return formatDate(bound.value) + (bound.value % MILLISECONDS_PER_DAY === 0 && !startsDay ? 'T00:00:00Z' : '');
}
