import { formatNumber } from '../../statistics/format.ts';
import { createRowRange, filterRows } from '../../table/rows.ts';

const MAX_LISTED_ROWS = 5;

/** The rows that satisfy `predicate`, numbered from 1, for a message: `rows 3, 8 and 12 more`. */
export function formatRows(rowCount: number, predicate: (row: number) => boolean): string {
  const rows = filterRows(createRowRange(rowCount), predicate);
  const listed = Array.from(rows.subarray(0, MAX_LISTED_ROWS), (row) => row + 1).join(', ');
  const rest = rows.length > MAX_LISTED_ROWS ? ` and ${formatNumber(rows.length - MAX_LISTED_ROWS)} more` : '';
  return `${rows.length === 1 ? 'row' : 'rows'} ${listed}${rest}`;
}
