import type { ColumnType } from '@leafwise/tree-core';
import type {
  DateOrder,
  DecimalSeparator,
  MissingMarkers,
  ParsedDate,
  ParsedNumber,
} from '@leafwise/tree-core/internal';
import {
  isDigitIdentifier,
  isMissingNumeric,
  isSymbolUnit,
  parseDate,
  parseNumber,
  parseTime,
  trimCell,
} from '@leafwise/tree-core/internal';
import { AMBIGUOUS_SEPARATOR_FLAG, COMMA_FLAG, DECIMALS_MASK } from '../raw/chunk.ts';
import { countNumbers, countStrings, type ValueCounts } from './value-counts.ts';

/** The possible interpretations of a column's cells. Each array is parallel to `valueCounts.strings`. */
export interface TypeEvidence {
  readonly valueCounts: ValueCounts;
  /** Trimmed; null for a missing-value marker of numeric and date columns. */
  readonly texts: readonly (string | null)[];
  /** In any unit. */
  readonly parsedNumbers: readonly (ParsedNumber | null)[];
  /** Those without a unit, or with that of the column. */
  readonly numbers: readonly (ParsedNumber | null)[];
  readonly dates: readonly (ParsedDate | null)[];
  readonly presentCount: number;
  readonly numberCount: number;
  readonly dateCount: number;
  /** Clock times and durations. */
  readonly timeCount: number;
  readonly unit: string;
  /** A cell that would lose digits as a number. */
  readonly digitIdentifier: string | null;
  /** The convention that more cells require, or null if all are ambiguous. */
  readonly decimalSeparator: DecimalSeparator | null;
  readonly dateOrder: DateOrder | null;
  /** Some cells require one convention, and others the other. */
  readonly hasMixedSeparators: boolean;
  readonly hasMixedDateOrders: boolean;
}

function selectMajority<T>(first: T, firstCount: number, second: T, secondCount: number): T | null {
  if (firstCount + secondCount === 0) return null;
  return firstCount >= secondCount ? first : second;
}

/** The dominant unit of the column. Cells in another unit are invalid: 5 kg is not 5 lb. */
function inferUnit(valueCounts: ValueCounts, numbers: readonly (ParsedNumber | null)[]): string {
  const counts = new Map<string, number>();
  for (let index = 0; index < numbers.length; index++) {
    const number = numbers[index];
    if (number) counts.set(number.unit, (counts.get(number.unit) ?? 0) + valueCounts.counts[index]);
  }
  const unitlessCount = countNumbers(valueCounts) + (counts.get('') ?? 0);
  counts.delete('');
  const [unit, count] = [...counts].sort((first, second) => second[1] - first[1])[0] ?? ['', 0];
  return isSymbolUnit(unit) || count > unitlessCount ? unit : '';
}

/** Stops parsing after `maxFailureCount` cells have failed, because the column then cannot have this type. */
function parseStrings<Parsed>(
  { counts }: ValueCounts,
  texts: readonly (string | null)[],
  parse: (text: string) => Parsed | null,
  maxFailureCount: number,
): (Parsed | null)[] {
  let failureCount = 0;
  return texts.map((text, index) => {
    if (text === null || failureCount > maxFailureCount) return null;
    const parsed = /\p{Nd}/u.test(text) ? parse(text) : null;
    if (parsed === null) failureCount += counts[index];
    return parsed;
  });
}

export function collectTypeEvidence(
  valueCounts: ValueCounts,
  markers: MissingMarkers,
  type?: ColumnType,
): TypeEvidence {
  const texts = valueCounts.strings.map(trimCell).map((text) => (isMissingNumeric(text, markers) ? null : text));
  const plainCount = countNumbers(valueCounts);
  const presentCount = plainCount + countStrings(valueCounts, (index) => texts[index] !== null);
  const maxFailureCount = type === 'number' || type === 'date' ? Infinity : presentCount / 2;
  const dates = parseStrings(valueCounts, texts, parseDate, type === 'number' ? -1 : maxFailureCount);
  const nonDates = texts.map((text, index) => (dates[index] ? null : text));
  const parsedNumbers = parseStrings(valueCounts, nonDates, parseNumber, maxFailureCount);
  const unit = inferUnit(valueCounts, parsedNumbers);
  const numbers = parsedNumbers.map((number) => (number?.unit === '' || number?.unit === unit ? number : null));
  const countRequiringSeparator = (separatorFlag: number, other: DecimalSeparator): number =>
    countNumbers(
      valueCounts,
      (format) => (format & DECIMALS_MASK) > 0 && (format & (COMMA_FLAG | AMBIGUOUS_SEPARATOR_FLAG)) === separatorFlag,
    ) + countStrings(valueCounts, (index) => numbers[index] !== null && Number.isNaN(numbers[index][other]));
  const countInvalidDates = (order: DateOrder): number =>
    countStrings(valueCounts, (index) => dates[index] !== null && Number.isNaN(dates[index][order]));
  const [pointCount, commaCount] = [countRequiringSeparator(0, 'comma'), countRequiringSeparator(COMMA_FLAG, 'point')];
  const [dmyCount, mdyCount] = [countInvalidDates('mdy'), countInvalidDates('dmy')];
  return {
    valueCounts,
    texts,
    parsedNumbers,
    numbers,
    dates,
    presentCount,
    numberCount: plainCount + countStrings(valueCounts, (index) => numbers[index] !== null),
    dateCount: countStrings(valueCounts, (index) => dates[index] !== null),
    timeCount: countStrings(
      valueCounts,
      (index) => nonDates[index]?.includes(':') === true && !Number.isNaN(parseTime(nonDates[index])),
    ),
    unit,
    digitIdentifier: texts.find((text, index) => numbers[index] && text !== null && isDigitIdentifier(text)) ?? null,
    decimalSeparator: selectMajority('point', pointCount, 'comma', commaCount),
    dateOrder: selectMajority('dmy', dmyCount, 'mdy', mdyCount),
    hasMixedSeparators: pointCount > 0 && commaCount > 0,
    hasMixedDateOrders: dmyCount > 0 && mdyCount > 0,
  };
}
