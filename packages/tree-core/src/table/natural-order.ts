import { MONTHS } from './text/parse-date.ts';

/** A column with more labels has no natural order, and cannot be given one. */
export const MAX_ORDERED_LABELS = 1000;

/** The values that a label stands for: a band, one number, or the index of a month or a weekday. */
export interface LabelRange {
  readonly low: number;
  readonly high: number;
}

interface Band extends LabelRange {
  /** The word after the number, in the singular; empty if there is none. */
  readonly unit: string;
}

const WEEKDAYS = ['monday', 'tuesday', 'wednesday', 'thursday', 'friday', 'saturday', 'sunday'];
const MAGNITUDES: Readonly<Record<string, number>> = { k: 1e3, m: 1e6 };
const MAX_BAND_LENGTH = 60;

const NUMBER = String.raw`[$€£]?(-?\d+(?:[.,]\d+)*) ?([km]\b)?`;
const UNIT = String.raw`(?: ?(?!or\b|and\b|to\b)([\p{L}%€]+))?`;
const VARIABLE = String.raw`(?:\p{L}+ ?)?`;
const createPattern = (source: string): RegExp => new RegExp(`^(?:${source})$`, 'u');

const INTERVAL = createPattern(
  String.raw`[(\[]?${NUMBER}%?(?: ?[-–—] ?| to <?|\.\.|[,;] | ?(?:<=?|≤) ?\p{L}+ ?(?:<=?|≤) ?)${NUMBER}[)\]]?${UNIT}`,
);
/** Without brackets, `10,20` is a decimal. */
const BRACKETED_INTERVAL = createPattern(String.raw`[(\[](-?[\d.]+)(),(-?[\d.]+)()[)\]]`);
const UPPER_BOUNDS = [
  createPattern(`(?:${VARIABLE}(?:<=?|≤)|under|below|up to|(?:less|fewer) than) ?${NUMBER}${UNIT}`),
  createPattern(`${NUMBER}${UNIT} (?:or|and) (?:less|fewer|under|below|younger)`),
];
const LOWER_BOUNDS = [
  createPattern(`(?:${VARIABLE}(?:>=?|≥)|over|above|at least|(?:more|greater) than) ?${NUMBER}${UNIT}`),
  createPattern(`${NUMBER}${UNIT} (?:or|and) (?:more|over|above|older|up)`),
  createPattern(String.raw`${NUMBER} ?\+${UNIT}`),
  createPattern(String.raw`${NUMBER}${UNIT} ?\+`),
];
const POINT = createPattern(NUMBER + UNIT);

/** A comma or a point before exactly three digits separates thousands. */
function parseBound(digits: string, magnitude = ''): number {
  const isGrouped = /^-?[1-9]\d{0,2}([.,]\d{3})+$/.test(digits);
  return Number(isGrouped ? digits.replace(/[.,]/g, '') : digits.replace(',', '.')) * (MAGNITUDES[magnitude] ?? 1);
}

function createBand(low: number, high: number, unit = ''): Band | null {
  return low <= high ? { low, high, unit: unit.replace(/s$/, '') } : null;
}

function parseBand(label: string): Band | null {
  if (label.length > MAX_BAND_LENGTH || !/\d/.test(label)) return null;
  const text = label.toLowerCase().trim();
  const interval = BRACKETED_INTERVAL.exec(text) ?? INTERVAL.exec(text);
  if (interval) {
    const [, lowDigits, lowMagnitude, highDigits, highMagnitude, unit] = interval;
    const high = parseBound(highDigits, highMagnitude);
    // In `10-20k` the magnitude applies to both bounds, and in `500-2k` it does not.
    const scaledLow = parseBound(lowDigits, lowMagnitude ?? highMagnitude);
    return createBand(scaledLow <= high ? scaledLow : parseBound(lowDigits, lowMagnitude), high, unit);
  }
  for (const pattern of [...UPPER_BOUNDS, ...LOWER_BOUNDS, POINT]) {
    const [, digits, magnitude, unit] = pattern.exec(text) ?? [];
    if (digits === undefined) continue;
    const bound = parseBound(digits, magnitude);
    return createBand(
      UPPER_BOUNDS.includes(pattern) ? -Infinity : bound,
      LOWER_BOUNDS.includes(pattern) ? Infinity : bound,
      unit,
    );
  }
  return null;
}

/** Null unless the labels have a band or a unit, and no two units, since `6 months` is not above `1 year`. */
function parseBands(labels: readonly string[]): (Band | null)[] | null {
  const bands = labels.map(parseBand);
  const parsed = bands.filter((band) => band !== null);
  const units = new Set(parsed.map(({ unit }) => unit).filter((unit) => unit !== ''));
  const hasBand = units.size > 0 || parsed.some(({ low, high }) => low < high);
  return hasBand && units.size <= 1 && parsed.length >= 2 && 2 * parsed.length >= labels.length ? bands : null;
}

/** Null unless most labels are one of `names`, or its first three or more letters. */
function parseNames(labels: readonly string[], names: readonly string[]): (LabelRange | null)[] | null {
  const ranges = labels.map((label) => {
    const prefix = label.toLowerCase().replace(/\.$/, '');
    const index = prefix.length >= 3 ? names.findIndex((name) => name.startsWith(prefix)) : -1;
    return index < 0 ? null : { low: index, high: index };
  });
  return 2 * ranges.filter((range) => range !== null).length > Math.max(2, labels.length) ? ranges : null;
}

const rangesCache = new WeakMap<readonly string[], readonly (LabelRange | null)[] | null>();

/**
 * The range of each label if the labels are mostly bands, months or weekdays, with null for a label such as `unknown`.
 * Null for any other labels.
 */
export function findLabelRanges(labels: readonly string[]): readonly (LabelRange | null)[] | null {
  if (labels.length > MAX_ORDERED_LABELS) return null;
  return rangesCache.getOrInsertComputed(
    labels,
    () => parseBands(labels) ?? parseNames(labels, MONTHS) ?? parseNames(labels, WEEKDAYS),
  );
}

/** Whether all labels are bands, months or weekdays, and they ascend without overlap. */
export function hasNaturalOrder(labels: readonly string[]): boolean {
  return (
    findLabelRanges(labels)?.every(
      (range, index, ranges) => range && range.low >= (ranges[index - 1]?.high ?? -Infinity),
    ) ?? false
  );
}

/** Like `hasNaturalOrder`, but false for months and weekdays, whose order is a cycle. */
export function areAscendingBands(labels: readonly string[]): boolean {
  return (
    hasNaturalOrder(labels) && (findLabelRanges(labels)?.some((range) => range && range.low < range.high) ?? false)
  );
}
