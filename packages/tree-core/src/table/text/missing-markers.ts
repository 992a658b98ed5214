import type { MissingMarkers } from '../input-format.ts';

const SPREADSHEET_ERRORS = ['#n/a', '#div/0!', '#value!', '#ref!', '#name?', '#num!', '#null!'];
/** Missing in any column. */
export const MARKERS = new Set([
  'na',
  'n/a',
  'n.a.',
  'nan',
  'null',
  '?',
  '\\n',
  '<na>',
  '(null)',
  ...SPREADSHEET_ERRORS,
]);
/** Missing in numeric and date columns, but valid labels: a garage type can be "None". */
const NUMERIC_MARKERS = new Set(['none', 'nil', 'nat', 'missing', 'unknown', '-', '--', '---', '–', '—', '.', '..']);
/** The symbol of sodium, and a given name. */
export const CASE_SENSITIVE_EXCEPTIONS = new Set(['Na', 'Nan']);
const MAX_MARKER_LENGTH = 7;

export function isDefaultMissingMarker(text: string): boolean {
  if (text.length > MAX_MARKER_LENGTH) return false;
  const lowercase = text.toLowerCase();
  return MARKERS.has(lowercase) || NUMERIC_MARKERS.has(lowercase);
}

export function isMissingNumeric(text: string, { missing, notMissing }: MissingMarkers): boolean {
  if (text === '' || missing?.includes(text)) return true;
  return isDefaultMissingMarker(text) && !notMissing?.includes(text);
}

export function isMissingLabel(text: string, { missing, notMissing }: MissingMarkers): boolean {
  if (text === '' || missing?.includes(text)) return true;
  if (text.length > MAX_MARKER_LENGTH || CASE_SENSITIVE_EXCEPTIONS.has(text) || notMissing?.includes(text))
    return false;
  return MARKERS.has(text.toLowerCase());
}

/** Among two-letter codes or sales regions, NA is Namibia or North America. */
export function isNaRegionCode(otherLabels: readonly string[]): boolean {
  if (otherLabels.some((label) => /^(EU|EMEA|APAC|LATAM)$/.test(label))) return true;
  return otherLabels.length > 0 && otherLabels.every((label) => /^[A-Z]{2}$/.test(label));
}
