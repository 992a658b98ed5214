import { type Column, isNumeric, MISSING_CODE } from './table.ts';

export type Cell = number | string | null;

/** ISO 8601 in UTC; only the date at midnight. */
export function formatDate(milliseconds: number): string {
  return new Date(milliseconds).toISOString().replace(/T00:00:00\.000Z$|\.000(?=Z$)/, '');
}

/** A cell as a JSON value: a number, a label, an ISO date, or null if it is missing. */
export function getCell(column: Column, row: number): Cell {
  if (!isNumeric(column)) return column.codes[row] === MISSING_CODE ? null : column.labels[column.codes[row]];
  const value = column.values[row];
  if (Number.isNaN(value)) return null;
  return column.type === 'date' ? formatDate(value) : value;
}

export const MILLISECONDS_PER_DAY = 86_400_000;
