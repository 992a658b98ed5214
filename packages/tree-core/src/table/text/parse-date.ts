import { MILLISECONDS_PER_DAY } from '../cells.ts';
import type { DateOrder, MonthNotation } from '../input-format.ts';

/** Milliseconds since the Unix epoch under each date order; NaN if the date is invalid in that order. */
export interface ParsedDate extends Readonly<Record<DateOrder, number>> {
  /** The year, if it was written with two digits. The instants are then in the century of `DEFAULT_MAX_YEAR`. */
  readonly shortYear?: number;
  /** Set if the text has no day. */
  readonly notation?: MonthNotation;
}

/** As in POSIX: 69 is 1969 and 68 is 2068. */
export const DEFAULT_MAX_YEAR = 2068;

export const MONTHS = 'january february march april may june july august september october november december'.split(
  ' ',
);
const TIME = /(?:t|,? +)(\d\d?):(\d\d)(?::(\d\d)(?:[.,](\d+))?)? ?([ap]m)? ?(?:z|utc|gmt)?(?:([+-]\d\d):?(\d\d)?)?$/;
const WEEKDAY = /^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? /;
const YEAR_FIRST = /^(\d{4})([-/.])(\d\d?)\2(\d\d?)$/;
const YEAR_LAST = /^(\d\d?)([-/])(\d\d?)\2(\d{4}|\d\d)$/;
/** Dotted dates are always day-first. A two-digit year requires six digits, to exclude versions such as 1.2.10. */
const DOTTED = /^(\d\d?)\. ?(\d\d?)\. ?(\d{4})$|^(\d\d)\.(\d\d)\.(\d\d)$/;
const DAY_THEN_NAME = /^(\d\d?)(?:st|nd|rd|th|\.)?[ /-]?([a-z]{3,9})\.?,?[ /-]?(\d{4}|\d\d)$/;
const NAME_THEN_DAY = /^([a-z]{3,9})\.?[ -](\d\d?)(?:st|nd|rd|th)?,?[ -](\d{4})$/;
const YEAR_THEN_MONTH = /^([12]\d{3})[-/](\d\d)$/;
/** `May 12` is a day, so a two-digit year requires a hyphen. */
const MONTH_THEN_YEAR = /^(\d\d?(?=[-/]\d{4})|[a-z]{3,9})(?:\.?,?[ /-]([12]\d{3})|-(\d\d))$/;
/** The grammar that the code exports embed. */
export const DATE_PATTERNS = {
  TIME,
  WEEKDAY,
  YEAR_FIRST,
  YEAR_LAST,
  DOTTED,
  DAY_THEN_NAME,
  NAME_THEN_DAY,
  YEAR_THEN_MONTH,
  MONTH_THEN_YEAR,
};
/** The fast path: nearly all high-cardinality timestamp columns are machine-written in this format. */
const ISO_TIMESTAMP = /^\d{4}-\d\d-\d\d[T ](?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:\.\d{3,9})?(?:Z|\+00(?::00)?)?$/;
/** A date starts with a digit, a month or a weekday. Non-ASCII forms are normalized later. */
const NON_DATE_PREFIX = /^(?!jan|feb|ma[ry]|apr|ju[nl]|aug|sep|oct|nov|dec|mon|tue|wed|thu|fri|sat|sun)[a-z][ -~]{2}/i;
const MAX_DATE_LENGTH = 60;
const MILLISECONDS_PER_MINUTE = 60_000;
/** The calendar's period. Shifting by it prevents `Date.UTC` from mapping years below 100 to the 1900s. */
const MILLISECONDS_PER_400_YEARS = 146_097 * MILLISECONDS_PER_DAY;

/** The year that ends in the digits of `shortYear`, among the hundred up to `maxYear`. */
export function expandYear(shortYear: number, maxYear = DEFAULT_MAX_YEAR): number {
  return maxYear - ((maxYear - shortYear) % 100);
}

function toEpochMilliseconds(yearText: string, month: number, day: number): number {
  const year = yearText.length > 2 ? Number(yearText) : expandYear(Number(yearText));
  const start = Date.UTC(year + 400, month - 1, day);
  const exists = month >= 1 && month <= 12 && day >= 1 && (day <= 28 || start < Date.UTC(year + 400, month, 1));
  return exists ? start - MILLISECONDS_PER_400_YEARS : Number.NaN;
}

/** Parses the number or the name of a month; 0 if it is neither. */
function parseMonth(text: string): number {
  return Number(text) || MONTHS.findIndex((month) => month.startsWith(text)) + 1;
}

/** The year, month and day of text that does not depend on the date order. */
function matchUnambiguousDate(text: string): string[] | undefined {
  const iso = YEAR_FIRST.exec(text);
  if (iso) return [iso[1], iso[3], iso[4]];
  const dayFirst = (DOTTED.exec(text) ?? DAY_THEN_NAME.exec(text))?.filter(Boolean);
  if (dayFirst) return [dayFirst[3], dayFirst[2], dayFirst[1]];
  const nameFirst = NAME_THEN_DAY.exec(text);
  return nameFirst ? [nameFirst[3], nameFirst[1], nameFirst[2]] : undefined;
}

function matchMonth(text: string): { fields: string[]; notation: MonthNotation } | undefined {
  const yearFirst = YEAR_THEN_MONTH.exec(text);
  if (yearFirst) return { fields: [yearFirst[1], yearFirst[2], '1'], notation: 'yyyy-mm' };
  const [, month, year, shortYear] = MONTH_THEN_YEAR.exec(text) ?? [];
  if (!month) return undefined;
  const notation = shortYear ? 'mmm-yy' : /\d/.test(month) ? 'mm/yyyy' : 'mmm yyyy';
  return { fields: [year ?? shortYear, month, '1'], notation };
}

function parseTimeOfDay(match: string[]): number {
  const [, hours, minutes, seconds = '0', fraction = '', meridiem, zoneHours, zoneMinutes] = match;
  if (Number(hours) > (meridiem ? 12 : 23) || Number(minutes) > 59 || Number(seconds) > 60) return Number.NaN;
  const hour = meridiem ? (Number(hours) % 12) + (meridiem === 'pm' ? 12 : 0) : Number(hours);
  const offset = zoneHours ? Number(zoneHours) * 60 + Number(zoneHours[0] + (zoneMinutes ?? 0)) : 0;
  const milliseconds = Number(seconds) * 1000 + Number(fraction.padEnd(3, '0').slice(0, 3));
  return (hour * 60 + Number(minutes) - offset) * MILLISECONDS_PER_MINUTE + milliseconds;
}

function parseIsoTimestamp(text: string): number {
  const parseTwoDigits = (index: number): number => text.charCodeAt(index) * 10 + text.charCodeAt(index + 1) - 528;
  const milliseconds = text[19] === '.' ? parseTwoDigits(20) * 10 + text.charCodeAt(22) - 48 : 0;
  const day = toEpochMilliseconds(text.slice(0, 4), parseTwoDigits(5), parseTwoDigits(8));
  const minutes = parseTwoDigits(11) * 60 + parseTwoDigits(14);
  return day + minutes * MILLISECONDS_PER_MINUTE + parseTwoDigits(17) * 1000 + milliseconds;
}

/** Parses trimmed text; returns null if it is not a date. A time without a zone is UTC. */
export function parseDate(input: string): ParsedDate | null {
  if (input.length < 6 || input.length > MAX_DATE_LENGTH || NON_DATE_PREFIX.test(input)) return null;
  if (ISO_TIMESTAMP.test(input)) {
    const instant = parseIsoTimestamp(input);
    return Number.isNaN(instant) ? null : { dmy: instant, mdy: instant };
  }
  const text = input.normalize('NFKC').toLowerCase().replace(WEEKDAY, '');
  const timeMatch = TIME.exec(text);
  const time = timeMatch ? parseTimeOfDay(timeMatch) : 0;
  const day = timeMatch ? text.slice(0, timeMatch.index) : text;
  const parts = YEAR_LAST.exec(day);
  const dayFields = parts ? [parts[4], parts[3], parts[1]] : matchUnambiguousDate(day);
  const { fields, notation } = (dayFields ? { fields: dayFields, notation: undefined } : matchMonth(day)) ?? {};
  if (!fields) return null;
  const [year, month, dayOfMonth] = fields;
  const dmy = time + toEpochMilliseconds(year, parseMonth(month), Number(dayOfMonth));
  const mdy = parts ? time + toEpochMilliseconds(year, Number(dayOfMonth), Number(month)) : dmy;
  if (Number.isNaN(dmy) && Number.isNaN(mdy)) return null;
  return { dmy, mdy, ...(year.length === 2 && { shortYear: Number(year) }), ...(notation && { notation }) };
}

/** Converts YYYYMMDD, or a spreadsheet serial date (days since 1899-12-30). */
export function convertNumberToDate(value: number): number {
  if (Number.isInteger(value) && value >= 1e7 && value < 1e8) {
    return toEpochMilliseconds(String(Math.floor(value / 1e4)), Math.floor(value / 100) % 100, value % 100);
  }
  // Smaller numbers are more likely years than days before 1909.
  return value >= 3000 && value < 200_000 ? Math.round((value - 25_569) * 86_400) * 1000 : Number.NaN;
}

/**
 * Parses a date in an option or a query; NaN if it is invalid or depends on the date order. A year or a month is its
 * first day.
 */
export function parseDateLiteral(text: string): number {
  const [, year, month = '1'] = /^(\d{4})(?:[-/](\d\d?))?$/.exec(text) ?? [];
  const date = parseDate(year ? `${year}-${month}-1` : text);
  const readings = new Set([date?.dmy, date?.mdy].filter((reading) => Number.isFinite(reading)));
  return (readings.size === 1 ? [...readings][0] : undefined) ?? Number.NaN;
}
