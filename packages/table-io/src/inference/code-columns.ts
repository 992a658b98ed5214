import { quoteCell } from '../notice.ts';
import { COMMA_FLAG, DECIMALS_MASK, getValue, STRING_CELL } from '../raw/chunk.ts';
import type { InferenceContext } from './conventions.ts';
import type { TypeEvidence } from './type-evidence.ts';
import { countNumbers, countStrings } from './value-counts.ts';

// Columns whose cells parse as numbers or dates, but are labels.

/** With at most this many distinct numbers, a recurring string is another category, as in 1, 2, "3+". */
export const MAX_ORDINAL_VALUES = 12;
export const MAX_ORDINAL_INVALID_COUNT = 3;
const MAX_MINOR_VERSION = 40;

/** A version such as 3.10 beside 3.1. Unlike decimals, minor versions are small and never start with 0. */
function findVersionPair({ valueCounts }: TypeEvidence): string | null {
  if (valueCounts.formatCounts[1] === 0 || valueCounts.formatCounts[2] === 0) return null;
  const valuesByDecimals = [new Set<number>(), new Set<number>(), new Set<number>()];
  for (const chunk of valueCounts.column.chunks) {
    for (let row = 0; row < chunk.formats.length; row++) {
      const format = chunk.formats[row];
      if (format === STRING_CELL || format === 0) continue;
      const value = getValue(chunk, row);
      const minor = Math.round(value * 100) % 100;
      if (format > 2 || (format === 2 && (minor < 10 || minor > MAX_MINOR_VERSION))) return null;
      valuesByDecimals[format].add(value);
    }
  }
  const [value] = valuesByDecimals[1].intersection(valuesByDecimals[2]);
  return value === undefined ? null : `"${value.toFixed(1)}" and "${value.toFixed(2)}" may be different versions`;
}

/** `1,2` is a list of choices in a file whose other numbers have decimal points. */
function findChoiceList({ decimalSeparator, valueCounts }: TypeEvidence, context: InferenceContext): string | null {
  const hasCommas =
    countNumbers(valueCounts, (format) => (format & COMMA_FLAG) > 0 && (format & DECIMALS_MASK) > 0) > 0;
  const isForeign = decimalSeparator === 'comma' && context.hasDecimalPoints && context.delimiter !== ';';
  return hasCommas && isForeign && !context.settings.decimal
    ? 'it has commas where other columns have decimal points'
    : null;
}

/** `<=50K` and `>50K`, or 1, 2 and `3+`, are bands and not censored measurements. */
function findBands({ numbers, texts, valueCounts, numberCount }: TypeEvidence): string | null {
  const isBound = (index: number): boolean => (numbers[index]?.boundSide ?? null) !== null;
  const boundCount = countStrings(valueCounts, isBound);
  if (boundCount <= MAX_ORDINAL_INVALID_COUNT && boundCount * 2 < numberCount) return null;
  const distinct = new Set<number | undefined>(
    numbers.map((number) => (number?.boundSide === null ? number.point : undefined)),
  );
  for (const chunk of valueCounts.column.chunks) {
    for (let row = 0; row < chunk.formats.length && distinct.size <= MAX_ORDINAL_VALUES + 1; row++)
      if (chunk.formats[row] !== STRING_CELL) distinct.add(getValue(chunk, row));
  }
  const isOrdinal =
    distinct.size <= MAX_ORDINAL_VALUES + 1 && distinct.values().every((value) => Number.isInteger(value ?? 0));
  const hasRepeats = distinct.size * 2 <= numberCount - boundCount || boundCount * 2 >= numberCount;
  return isOrdinal && hasRepeats
    ? `${quoteCell(texts.find((_, index) => isBound(index)) ?? '')} is one of a few bands`
    : null;
}

/** Why a column of numbers is read as labels; null if it is not. */
export function explainNumericLabels(evidence: TypeEvidence, context: InferenceContext): string | null {
  if (evidence.digitIdentifier !== null) return `to keep every digit of ${quoteCell(evidence.digitIdentifier)}`;
  const cause = findVersionPair(evidence) ?? findChoiceList(evidence, context) ?? findBands(evidence);
  return cause && `because ${cause}`;
}

/** Whether each date is a pair of consecutive years, such as the season 2009-10, and not a month. */
export function areSeasons({ texts, dates }: TypeEvidence): boolean {
  return texts.every(
    (text, index) =>
      !dates[index] ||
      (/^\d{4}[-/]\d\d$/.test(text ?? '') && (Number(text?.slice(0, 4)) + 1) % 100 === Number(text?.slice(5))),
  );
}
