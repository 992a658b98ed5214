import { DEFAULT_MAX_YEAR, expandYear } from '@leafwise/tree-core/internal';
import { quoteCell } from '../notice.ts';
import type { InferenceContext } from './conventions.ts';
import type { TypeEvidence } from './type-evidence.ts';

/** The last year that counts as the present. It is fixed, so that a table depends only on its bytes and options. */
const LAST_PRESENT_YEAR = 2035;
const PAST_NAME = /birth|born|\bdob\b|geburt|naissance|nacimiento/i;
const FUTURE_NAME = /expir|matur|due|until|deadline|retire|(^|[^a-z])end/i;

/** The years of the column as one run, which starts after the longest gap and at most at `DEFAULT_MAX_YEAR`. */
function findYearRun(shortYears: readonly number[]): { first: number; last: number } {
  const gaps = shortYears.map((year, index) => (year - (shortYears.at(index - 1) ?? 0) + 99) % 100);
  const startIndex = gaps.indexOf(Math.max(...gaps));
  const first = expandYear(shortYears[startIndex]);
  return { first, last: first + 99 - gaps[startIndex] };
}

/** A column with four-digit years decides the century of two-digit years in a file to score. */
function getMaxYearOfFullYears({ dates }: TypeEvidence): number | undefined {
  let [min, max] = [Infinity, -Infinity];
  for (const date of dates) {
    const instant = date?.dmy || date?.mdy;
    if (instant) [min, max] = [Math.min(min, instant), Math.max(max, instant)];
  }
  const [first, last] = [min, max].map((instant) => new Date(instant).getUTCFullYear());
  return first >= 1000 && first < 2000 && last <= LAST_PRESENT_YEAR
    ? Math.max(last, Math.min(LAST_PRESENT_YEAR, first + 99))
    : undefined;
}

/**
 * The `maxYear` of a date column. Its years are in the past, unless they start in the present or the column's name
 * refers to the future.
 */
export function inferMaxYear(evidence: TypeEvidence, { settings, notices }: InferenceContext): number | undefined {
  if (settings.maxYear) return settings.maxYear;
  const { dates, texts, valueCounts } = evidence;
  const shortYears = [...new Set(dates.map((date) => date?.shortYear))]
    .filter((year) => year !== undefined)
    .sort((a, b) => a - b);
  if (shortYears.length === 0) return getMaxYearOfFullYears(evidence);
  const { name } = valueCounts.column;
  const run = findYearRun(shortYears);
  const startsInFuture = run.first > LAST_PRESENT_YEAR && !FUTURE_NAME.test(name);
  const isPast =
    startsInFuture ||
    run.last > DEFAULT_MAX_YEAR ||
    (PAST_NAME.test(name) && run.last > LAST_PRESENT_YEAR - 10 && run.first >= 2000);
  const [first, last] = isPast ? [run.first - 100, run.last - 100] : [run.first, run.last];
  const maxYear = Math.min(first + 99, last > LAST_PRESENT_YEAR ? DEFAULT_MAX_YEAR : LAST_PRESENT_YEAR);
  const doubtfulYear = first <= DEFAULT_MAX_YEAR - 100 ? first : last > LAST_PRESENT_YEAR ? last : null;
  if (doubtfulYear !== null) {
    const text = texts[dates.findIndex((date) => date?.shortYear === doubtfulYear % 100)] ?? '';
    const reading = `${quoteCell(text)} in "${name}" is read as ${doubtfulYear}: two-digit years run from ${maxYear - 99} to ${maxYear}`;
    notices.push({
      kind: 'century',
      column: name,
      message: `${reading}. \`maxYear\` sets the last one.`,
      option: 'maxYear',
    });
  }
  return maxYear;
}
