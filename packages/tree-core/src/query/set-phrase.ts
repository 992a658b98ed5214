import type { Condition, SetCondition } from '../condition/condition.ts';
import { quoteValue } from '../expression/quote.ts';
import { formatNames } from '../runtime/names.ts';
import { type CodedColumn, hasUnknownLabels } from '../table/table.ts';
import { CLOSE_LIST, COMMA, OPEN_LIST, OR } from './keywords.ts';
import { matchColumn, matchLabels } from './names.ts';
import { findSuggestions } from './suggestions.ts';
import {
  consume,
  createReplacements,
  getCurrentSpan,
  getSpanFrom,
  getSpanText,
  isAtEnd,
  markIncompleteTest,
  ParseError,
  type TokenStream,
  tryParse,
  ValueParseError,
} from './token-stream.ts';

export function createSetCondition(column: CodedColumn, values: readonly string[]): SetCondition {
  return { kind: 'set', column: column.name, values, negated: false, orMissing: false };
}

export function parseLabel(stream: TokenStream, column: CodedColumn): string[] | null {
  markIncompleteTest(stream, column, true);
  if (hasUnknownLabels(column) && stream.tokens[stream.position]?.kind === 'quoted')
    return [stream.tokens[stream.position++].text];
  const match = matchLabels(stream, column);
  if (!match) return null;
  const first = stream.position;
  stream.position += match.length;
  if (match.referents.length === 1) return [...match.referents];
  const span = getSpanFrom(stream, first);
  const { referents } = match;
  throw new ParseError(
    `"${match.text}" matches several values of ${column.name}: ${formatNames(referents)}.`,
    span,
    () => createReplacements(span, [`in (${referents.map(quoteValue).join(', ')})`, ...referents.map(quoteValue)]),
  );
}

export function createUnknownLabelError(stream: TokenStream, column: CodedColumn): ParseError {
  const span = getCurrentSpan(stream);
  const snapshot = { ...stream };
  const problem = isAtEnd(stream)
    ? 'needs a value'
    : hasUnknownLabels(column)
      ? 'is free text: give its exact value in double quotes'
      : `has no value ${quoteValue(getSpanText(stream, span).replace(/^"|"$/g, ''))}`;
  const knownLabels = column.labels.length > 0 ? ` Its values are ${formatNames(column.labels)}.` : '';
  return new ValueParseError(`${column.name} ${problem}.${knownLabels}`, span, () =>
    findSuggestions(snapshot, [column.labels]),
  );
}

/** A list written for another table may quote values that this one lacks. They are kept, with a notice. */
function parseLabelList(stream: TokenStream, column: CodedColumn): string[] | null {
  if (!consume(stream, OPEN_LIST)) return null;
  const start = stream.position;
  const values: string[] = [];
  const absent: string[] = [];
  do {
    const label = parseLabel(stream, column);
    if (label) values.push(...label);
    else if (stream.tokens[stream.position]?.kind === 'quoted') absent.push(stream.tokens[stream.position++].text);
    else if (values.length > 0 || isAtEnd(stream) || !matchColumn(stream))
      throw createUnknownLabelError(stream, column);
    else return null;
  } while (consume(stream, COMMA) || consume(stream, OR));
  if (values.length === 0) throw createUnknownLabelError({ ...stream, position: start }, column);
  if (!consume(stream, CLOSE_LIST)) {
    const span = getCurrentSpan(stream);
    throw new ParseError('This list needs a closing bracket.', span, () => [{ ...span, end: span.start, text: ') ' }]);
  }
  if (absent.length > 0) stream.notices.add(`No row has ${column.name} ${formatNames(absent)}.`);
  return [...values, ...absent];
}

/** One more value of the same column, unless it names or belongs to another column: `… or high cholesterol`. */
function parseNextLabel(stream: TokenStream, column: CodedColumn): string[] | null {
  const start = stream.position;
  const columnMatchLength = matchColumn(stream)?.length ?? 0;
  const label = parseLabel(stream, column);
  if (!label || columnMatchLength >= stream.position - start) return null;
  const next = matchColumn(stream);
  const other = next?.referents[0];
  if (!next || !other || other === column || other.type !== 'category') return label;
  const otherHasLabel = matchLabels({ ...stream, position: start }, other) !== null;
  return otherHasLabel && !matchLabels({ ...stream, position: stream.position + next.length }, other) ? null : label;
}

/** Values joined by `or`, or by commas that end in `or`: `high, low or normal`. */
export function parseLabelAlternatives(stream: TokenStream, column: CodedColumn, first: readonly string[]): string[] {
  const values = [...first];
  let end = stream.position;
  let committed = { count: values.length, position: stream.position };
  while (!stream.isCanonical && stream.position >= stream.plainCommasEnd) {
    const isComma = consume(stream, COMMA);
    const isOr = consume(stream, OR);
    const label = isComma || isOr ? parseNextLabel(stream, column) : null;
    if (!label) break;
    values.push(...label);
    end = stream.position;
    if (isOr) committed = { count: values.length, position: stream.position };
  }
  if (end > committed.position) stream.plainCommasEnd = end;
  stream.position = committed.position;
  return values.slice(0, committed.count);
}

/** The test after a category or text column and its `is` or `=`: a value, alternatives, or a bracketed list. */
export function parseLabels(stream: TokenStream, column: CodedColumn): Condition | null {
  const first = parseLabel(stream, column);
  if (first) return createSetCondition(column, parseLabelAlternatives(stream, column, first));
  const values = tryParse(stream, () => parseLabelList(stream, column));
  return values && createSetCondition(column, values);
}
