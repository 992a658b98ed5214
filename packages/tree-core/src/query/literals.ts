import type { Bound } from '../condition/condition.ts';
import { computeQuantile } from '../statistics/quantiles.ts';
import { MILLISECONDS_PER_DAY } from '../table/cells.ts';
import { isTimeNotation } from '../table/input-format.ts';
import type { Column, NumericColumn } from '../table/table.ts';
import { formatApproximateValue, getMonthStart } from '../table/text/format-value.ts';
import { parseDate, parseDateLiteral } from '../table/text/parse-date.ts';
import { parseTime } from '../table/text/parse-time.ts';
import { resolveDate } from '../table/text/read-value.ts';
import { getSortedValues } from './column-values.ts';
import { NUMBER_WORDS } from './keywords.ts';
import { matchBareValue } from './names.ts';
import {
  consume,
  createReplacements,
  getSpanFrom,
  ParseError,
  type Span,
  type TokenStream,
  tryParse,
} from './token-stream.ts';
import { matchAt } from './tokens.ts';
import { applyUnit } from './units.ts';

/** The range that a number or date literal covers: one value, or a whole day, month or year. */
export interface Literal {
  readonly lower: Bound;
  readonly upper: Bound;
}

const createNumberPattern = (digits: string): RegExp =>
  new RegExp(
    `([-+−]?)[$€£]?((?:${digits})(?:\\.\\d+)?|\\.\\d+)(?:(e[-+]?\\d+)|((?:k|bn)(?!\\p{L})| (?:thousand|million|billion)\\b|(?<=[$€£][\\d.,]+)[mb](?!\\p{L})))?`,
    'iuy',
  );
const MAGNITUDE_EXPONENTS: Readonly<Record<string, string>> = { k: 'e3', t: 'e3', m: 'e6', b: 'e9' };
const NUMBER = createNumberPattern('[1-9]\\d{0,2}(?:,\\d{3})+(?!\\d)|\\d+');
const LISTED_NUMBER = createNumberPattern('\\d+');
const DATE =
  /(\d{4})(?:[-/](\d\d?)(?!\d)(?:[-/](\d\d?)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d{1,3})?)?)(Z|[-+]\d\d:\d\d)?)?)?)?/iy;

const MONTH = /[a-z]{3,9}(?:\.? \d{4}|-\d{4}|-\d\d)(?!\d)|\d\d?\/\d{4}(?![\d/])/iy;
const TIME = /-?\d+:\d\d(?::\d\d)?(?:\.\d+)?(?: ?[ap]m)?|\d\d? ?[ap]m/iy;

function createPointLiteral(value: number): Literal {
  return { lower: { value, inclusive: true }, upper: { value, inclusive: true } };
}

function parseNumberMatch([, sign, digits, exponent = '', suffix]: RegExpExecArray, span: Span): number {
  const magnitude = Number(
    digits.replaceAll(',', '') + (suffix ? MAGNITUDE_EXPONENTS[suffix.trim()[0].toLowerCase()] : exponent),
  );
  if (!Number.isFinite(magnitude)) throw new ParseError('This number is too large.', span);
  return sign && sign !== '+' && magnitude !== 0 ? -magnitude : magnitude;
}

/** A number in words, or `the average` or `the median` of the column. */
function parseWordLiteral(stream: TokenStream, column: NumericColumn): Literal | null {
  const first = stream.position;
  const { text } = stream.tokens[first];
  if (NUMBER_WORDS.includes(text) && !matchBareValue(stream)) {
    stream.position++;
    return createPointLiteral(applyUnit(stream, first, column, NUMBER_WORDS.indexOf(text), '') ?? Number.NaN);
  }
  const statistic = tryParse(stream, () => {
    consume(stream, [['the']]);
    const word = stream.tokens[stream.position++]?.text;
    return ['average', 'mean', 'median'].includes(word) && word;
  });
  if (!statistic) return null;
  const values = getSortedValues(stream, column, getSpanFrom(stream, first));
  if (values.length === 0) throw new ParseError(`${column.name} has no values.`, getSpanFrom(stream, first));
  const value =
    statistic === 'median'
      ? computeQuantile(values.length, 0.5, (rank) => values[rank])
      : values.reduce((sum, cell) => sum + cell / values.length, 0);
  stream.notices.add(
    `The ${statistic} of ${column.name} is ${formatApproximateValue(column, value)}, in the whole table.`,
  );
  return createPointLiteral(value);
}

function createDateLiteral([typed, year, month, day, time, zone = 'Z']: RegExpExecArray, span: Span): Literal {
  const date = `${year}-${month ?? 1}-${day ?? 1}`;
  const start = parseDateLiteral(time ? `${date}T${time}${zone}` : date);
  if (Number.isNaN(start)) {
    throw new ParseError(`${typed} is not a date. Write year-month-day, as in 2024-03-01.`, span);
  }
  if (time) return createPointLiteral(start);
  const midnight = new Date(start);
  const end = day ? start + MILLISECONDS_PER_DAY : midnight.setUTCMonth(midnight.getUTCMonth() + (month ? 1 : 12));
  return { lower: { value: start, inclusive: true }, upper: { value: end, inclusive: false } };
}

/** `Jan-24`, `January 2024` or `01/2024`. */
function createMonthLiteral(text: string, column: Column): Literal | null {
  const date = parseDate(text);
  if (!date) return null;
  const value = resolveDate(date, column.input ?? {});
  return { lower: { value, inclusive: true }, upper: { value: getMonthStart(value, 1), inclusive: false } };
}

/** Parses a time in a column of times, or a month that does not start with its year in a date column. */
function parseNotationLiteral(stream: TokenStream, column: Column): Literal | null {
  const { tokens, text, position } = stream;
  const notation = column.input?.notation;
  const isQuoted = tokens[position].kind === 'quoted';
  const start = tokens[position].start + Number(isQuoted);
  const typed = matchAt(isTimeNotation(notation) ? TIME : MONTH, text, start)?.[0];
  if (!typed) return null;
  let last = position;
  const end = start + typed.length + Number(isQuoted);
  while (last + 1 < tokens.length && tokens[last].end < end) last++;
  const literal = isTimeNotation(notation)
    ? createPointLiteral(parseTime(typed.replace(/^\d+(?= ?[ap])/i, '$&:00'), notation))
    : createMonthLiteral(typed, column);
  if (tokens[last].end !== end || !literal || Number.isNaN(literal.lower.value)) return null;
  stream.position = last + 1;
  return literal;
}

/**
 * Parses a number or, for a date column, a date, with the column's unit if it follows. In a list, a comma is only a
 * separator.
 */
export function parseLiteral(stream: TokenStream, column: Column | null, isInList = false): Literal | null {
  const { tokens, text } = stream;
  const token = tokens[stream.position];
  if (!token || token.kind === 'unclosed') return null;
  const isDate = column?.type === 'date';
  const isTime = isTimeNotation(column?.input?.notation);
  const notationLiteral = column && (isDate || isTime) ? parseNotationLiteral(stream, column) : null;
  // A plain number could be hours, minutes or seconds.
  if (notationLiteral || isTime) return notationLiteral;
  const pattern = isDate ? DATE : isInList ? LISTED_NUMBER : NUMBER;
  const isQuoted = token.kind === 'quoted';
  const match = isQuoted ? matchAt(pattern, token.text, 0) : matchAt(pattern, text, token.start);
  if (!match && token.kind === 'word' && column?.type === 'number' && !stream.isCanonical)
    return parseWordLiteral(stream, column);
  if (!match || (isQuoted && match[0] !== token.text)) return null;
  const span = { start: token.start, end: isQuoted ? token.end : token.start + match[0].length };
  let last = stream.position;
  while (last + 1 < tokens.length && tokens[last].end < span.end) last++;
  if (tokens[last].end < span.end) return null;
  const suffix = text.slice(span.end, tokens[last].end).toLowerCase();
  if (suffix !== '' && (isDate || !column)) return null;
  const decimals = isDate || isInList ? null : matchAt(/,(\d+)(?![\d.]|,\d|\s*or\b)/y, text, span.end);
  if (decimals) {
    const fullSpan = { start: span.start, end: span.end + decimals[0].length };
    const readings = [`${match[0]}.${decimals[1]}`, `${match[0]} or ${decimals[1]}`];
    throw new ParseError('Write a decimal with a point, and two numbers with "or".', fullSpan, () =>
      createReplacements(fullSpan, readings),
    );
  }
  return tryParse(stream, () => {
    const first = stream.position;
    stream.position = last + 1;
    if (isDate) return createDateLiteral(match, span);
    const number = parseNumberMatch(match, span);
    const value =
      column && !stream.isCanonical ? applyUnit(stream, first, column, number, suffix) : suffix === '' ? number : null;
    return value !== null && createPointLiteral(value);
  });
}
