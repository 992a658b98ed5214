import { parseNumber, parseTime, type TimeNotation } from '@leafwise/tree-core/internal';

/**
 * Reads a number as a table cell is read, so `1,500`, `1 500` and `1e3` are accepted. A comma is a decimal mark only
 * where it cannot separate thousands, as in `1,5`. With `notation`, the text is a time, and the result is in seconds.
 * Returns undefined for blank text, and NaN for invalid text.
 */
export function parseTypedNumber(text: string, notation?: TimeNotation): number | undefined {
  if (text.trim() === '') return undefined;
  if (notation) return parseTime(text.trim(), notation);
  const parsed = parseNumber(text.trim());
  // Whether 5% is 5 or 0.05 depends on the column, and another unit may not be the column's.
  if (!parsed || parsed.boundSide !== null || !/^\p{Sc}?$/u.test(parsed.unit)) return Number.NaN;
  return (Number.isNaN(parsed.point) ? parsed.comma : parsed.point) + 0;
}
