import type { InputFormat } from '@leafwise/tree-core';
import {
  formatApproximateValue,
  formatCount,
  formatNumber as formatPresentNumber,
  formatPercent as formatPresentPercent,
} from '@leafwise/tree-core/internal';
import type { Cell, ColumnType } from '../api/graphql.ts';

type OptionalNumber = number | null | undefined;

const PLACEHOLDER = '–';

export function formatNumber(value: OptionalNumber, digits?: number): string {
  return value == null ? PLACEHOLDER : formatPresentNumber(value, digits);
}

export function formatPercent(fraction: OptionalNumber): string {
  return fraction == null ? PLACEHOLDER : formatPresentPercent(fraction);
}

/** A row count and the total weight of those rows. Either is omitted if it is null. */
export function formatSize(rowCount: number | null, weight: number | null): string {
  const parts = [
    rowCount !== null && formatCount(rowCount, 'row'),
    weight !== null && `weight ${formatPresentNumber(weight)}`,
  ];
  return parts.filter(Boolean).join(' · ');
}

/** Marks the title of a weighted statistic. */
export function markWeighted(title: string, isWeighted: boolean): string {
  return isWeighted ? `Weighted ${title.charAt(0).toLowerCase()}${title.slice(1)}` : title;
}

export function formatLift(lift: OptionalNumber): string {
  return lift == null ? PLACEHOLDER : `${formatPresentNumber(lift, lift < 1 ? 2 : 3)}×`;
}

export function formatInterval(
  low: OptionalNumber,
  high: OptionalNumber,
  format: (value: OptionalNumber) => string,
): string {
  return low == null || high == null ? PLACEHOLDER : `${format(low)} to ${format(high)}`;
}

/** Formats a difference of two fractions as percentage points. */
export function formatPoints(difference: OptionalNumber): string {
  return difference == null ? PLACEHOLDER : `${formatSigned(Math.round(difference * 1000) / 10)} pts`;
}

export function formatSigned(value: OptionalNumber): string {
  return value == null ? PLACEHOLDER : `${value > 0 ? '+' : ''}${formatPresentNumber(value)}`;
}

/** Formats a timestamp as ISO 8601 in UTC, omitting the time at midnight. */
export function formatDate(milliseconds: number): string {
  return new Date(milliseconds).toISOString().replace('T00:00:00.000Z', '');
}

/** What determines how the values of a column are written. */
export interface ColumnFormat {
  readonly type: ColumnType;
  readonly notation?: string | null;
}

export function toValueFormat({ type, notation }: ColumnFormat): { type: 'number' | 'date'; input: InputFormat } {
  return {
    type: type === 'date' ? type : 'number',
    input: { notation: (notation ?? undefined) as InputFormat['notation'] },
  };
}

/** Rounds `value` for display as a number, a date, a month or a time. */
export function formatColumnValue(value: OptionalNumber, column: ColumnFormat): string {
  return value == null ? PLACEHOLDER : formatApproximateValue(toValueFormat(column), value);
}

/** The tick labels of an axis of times. Undefined for any other column, whose default labels are right. */
export function createTickFormat(column: ColumnFormat): ((value: number) => string) | undefined {
  return column.type === 'number' && column.notation ? (value) => formatColumnValue(value, column) : undefined;
}

export function formatCell(cell: Cell | null): string {
  return typeof cell === 'number' ? formatPresentNumber(cell) : (cell ?? 'missing');
}

export function truncateText(text: string, length: number): string {
  const characters = [...text];
  return characters.length > length ? `${characters.slice(0, length - 1).join('')}…` : text;
}

export function capitalize(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

export function formatTimestamp(isoText: string): string {
  return new Date(isoText).toLocaleString('en', { dateStyle: 'medium', timeStyle: 'short' });
}
