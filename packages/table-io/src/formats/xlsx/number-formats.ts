import { formatDate, MILLISECONDS_PER_DAY } from '@leafwise/tree-core/internal';
import { formatSeconds } from '../typed-values.ts';
import { listElements } from './xml.ts';

/** What a number format shows its cell to be. */
export type NumberKind = 'number' | 'percent' | 'date' | 'month' | 'time';

/** ECMA-376 part 1, section 18.8.30. The ranges from 27 and 50 are East Asian. */
function getBuiltInKind(id: number): NumberKind {
  if (id === 9 || id === 10) return 'percent';
  if (id === 17) return 'month';
  if ([18, 19, 20, 21, 32, 33, 45, 46, 47].includes(id)) return 'time';
  return (id >= 14 && id <= 22) || (id >= 27 && id <= 36) || (id >= 50 && id <= 58) ? 'date' : 'number';
}

function getCustomKind(code: string): NumberKind {
  // Quoted text, escapes, padding, colors and locales are not tokens. `[h]` is.
  const tokens = code.replace(/"[^"]*"|[\\_*].|\[(?![hms]+\])[^[\]]*\]|general|am\/pm/gi, '').toLowerCase();
  if (tokens.includes('d')) return 'date';
  if (/[hs]|\[m/.test(tokens)) return tokens.includes('y') ? 'date' : 'time';
  if (/[ym]/.test(tokens)) return /y/.test(tokens) && /m/.test(tokens) ? 'month' : 'date';
  return tokens.includes('%') ? 'percent' : 'number';
}

/** The kind of each cell style, by index. */
export function readNumberKinds(stylesXml: string): NumberKind[] {
  const codes = new Map(
    listElements(stylesXml, 'numFmt', 'numFmts').map(({ numFmtId, formatCode }) => [numFmtId, formatCode]),
  );
  return listElements(stylesXml, 'xf', 'cellXfs').map(({ numFmtId }) => {
    const code = codes.get(numFmtId);
    return code === undefined ? getBuiltInKind(Number(numFmtId)) : getCustomKind(code);
  });
}

/** The serial number of 1970-01-01. */
export const SERIAL_EPOCHS = { 1900: 25_569, 1904: 24_107 };
const MAX_SERIAL_DATE = 2_958_466;
/** No duration of this many days is plausible: the cell is a date that shows only its time. */
const MIN_SERIAL_TIMESTAMP = 10_000;

/** The text of a date, a month or a time, which is stored as days; any other number is unchanged. */
export function convertSerial(value: number, kind: NumberKind, serialEpoch: number): number | string {
  if (kind === 'number' || kind === 'percent' || !(Math.abs(value) < MAX_SERIAL_DATE)) return value;
  // A fraction of a day is inexact, so an exact second can be off by a millisecond.
  const toMilliseconds = (days: number): number => Math.round((days * MILLISECONDS_PER_DAY) / 10) * 10;
  if (kind === 'time' && value < MIN_SERIAL_TIMESTAMP) return formatSeconds(toMilliseconds(value) / 1000);
  const text = formatDate(toMilliseconds(value - serialEpoch));
  return kind === 'month' ? text.replace(/-01$/, '') : text;
}
