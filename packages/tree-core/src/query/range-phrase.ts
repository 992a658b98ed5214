import type { Bound, Condition, RangeCondition } from '../condition/condition.ts';
import { getRangeFormat } from '../condition/condition.ts';
import { joinSimplified, negateCondition, simplifyCondition } from '../condition/simplify.ts';
import { quoteColumn } from '../expression/quote.ts';
import type { Column } from '../table/table.ts';
import {
  AGE_COMPARISONS,
  AND,
  ARITHMETIC,
  BARE_AGE_COMPARISONS,
  BETWEEN,
  CLOSE_LIST,
  COMMA,
  COMPARISONS,
  type Comparison,
  NO,
  OPEN_LIST,
  OR,
  SYMBOLS,
  TO,
  TRAILING_COMPARISONS,
  YES,
} from './keywords.ts';
import { type Literal, parseLiteral } from './literals.ts';
import { matchColumn } from './names.ts';
import {
  consume,
  consumeComparison,
  createReplacements,
  getSpanFrom,
  getSpanText,
  matchPhrase,
  ParseError,
  peek,
  type TokenStream,
  tryParse,
} from './token-stream.ts';
import { findAgeColumn, isBooleanColumn } from './vocabulary.ts';

export function createRange(column: Column, lower?: Bound, upper?: Bound): RangeCondition {
  return { kind: 'range', column: column.name, lower, upper, ...getRangeFormat(column), orMissing: false };
}

export function createComparisonRange(
  column: Column,
  comparison: Comparison,
  { lower, upper }: Literal,
): RangeCondition {
  if (comparison === '>') return createRange(column, { value: upper.value, inclusive: !upper.inclusive });
  if (comparison === '<') return createRange(column, undefined, { value: lower.value, inclusive: false });
  return comparison === '>=' ? createRange(column, lower) : createRange(column, undefined, upper);
}

export function createEqualityRange(column: Column, value: number): RangeCondition {
  return createRange(column, { value, inclusive: true }, { value, inclusive: true });
}

/** The complement of a test among present values. As with any comparison, a missing value does not match. */
export function complementPresent(test: Condition, column: Column): Condition {
  if (test.kind === 'or')
    return joinSimplified(
      'and',
      test.conditions.map((part) => complementPresent(part, column)),
    );
  if (test.kind === 'range' && test.lower && test.upper) {
    const sides = [createRange(column, test.lower), createRange(column, undefined, test.upper)];
    return joinSimplified(
      'or',
      sides.map((side) => complementPresent(side, column)),
    );
  }
  return joinSimplified('and', [
    negateCondition(simplifyCondition(test)),
    negateCondition({ kind: 'missing', column: column.name }),
  ]);
}

function parseComparison(stream: TokenStream, column: Column): RangeCondition | null {
  return tryParse(stream, () => {
    const isAge = column === findAgeColumn(stream.table);
    const comparison = consumeComparison(stream, isAge ? [...COMPARISONS, ...AGE_COMPARISONS] : COMPARISONS);
    const literal = comparison && parseLiteral(stream, column);
    return comparison && literal && createComparisonRange(column, comparison, literal);
  });
}

/** `30`, `30-40`, `between 30 and 40`, `30 or more`. */
function parseInterval(stream: TokenStream, column: Column, isInList: boolean): RangeCondition | null {
  return tryParse(stream, () => {
    const isBetween = consume(stream, BETWEEN);
    const first = stream.position;
    const from = parseLiteral(stream, column, isInList);
    if (!from) return null;
    const fromText = getSpanText(stream, getSpanFrom(stream, first));
    const second = tryParse(stream, () => {
      const position = (consume(stream, TO) || (isBetween && consume(stream, AND))) && stream.position;
      const to = position && parseLiteral(stream, column, isInList);
      return to ? { to, text: getSpanText(stream, getSpanFrom(stream, position)) } : null;
    });
    if (second && second.to.upper.value < from.lower.value) {
      const span = getSpanFrom(stream, first);
      throw new ParseError(
        `The range from ${fromText} to ${second.text} is reversed; write the lower bound first.`,
        span,
        () => createReplacements(span, [`${second.text} to ${fromText}`]),
      );
    }
    if (second) return createRange(column, from.lower, second.to.upper);
    const trailing = tryParse(stream, () => {
      const comparison = consumeComparison(stream, TRAILING_COMPARISONS);
      return !consume(stream, [['than']]) && !parseLiteral(stream, column) && comparison;
    });
    return trailing
      ? createComparisonRange(column, trailing, from)
      : !isBetween && createRange(column, from.lower, from.upper);
  });
}

function parseRange(stream: TokenStream, column: Column, isInList = false): RangeCondition | null {
  const truthValue = isBooleanColumn(column)
    ? [NO, YES].findIndex((words) =>
        consume(
          stream,
          words.map((word) => [word]),
        ),
      )
    : -1;
  return truthValue >= 0
    ? createEqualityRange(column, truthValue)
    : (parseComparison(stream, column) ?? parseInterval(stream, column, isInList));
}

/** One more range for the same column, unless another column follows: `… or 30 <= Fare`, `… over 40 hours`. */
function parseNextRange(stream: TokenStream, column: Column): RangeCondition | null {
  const isWord = stream.tokens[stream.position]?.kind === 'word' && !/^\d/.test(stream.tokens[stream.position].text);
  const range = isWord && isBooleanColumn(column) ? null : parseRange(stream, column);
  const hasOwnColumn = peek(stream, () => consumeComparison(stream, SYMBOLS) !== null || matchColumn(stream) !== null);
  // The number may start an expression: `… or 2 * x > 9`. A plus has been read as "or more".
  const continuesSum =
    stream.tokens[stream.position - 1]?.text === '+' &&
    stream.tokens.slice(stream.position, stream.position + 2).some(({ text }) => text === '(');
  return hasOwnColumn || continuesSum || matchPhrase(stream, ARITHMETIC) > 0 ? null : range;
}

function parseRangeList(stream: TokenStream, column: Column): Condition | null {
  if (!consume(stream, OPEN_LIST)) return null;
  const ranges: Condition[] = [];
  do {
    const range = parseRange(stream, column, true);
    if (!range) return null;
    ranges.push(simplifyCondition(range));
  } while (consume(stream, COMMA) || consume(stream, OR));
  return consume(stream, CLOSE_LIST) ? joinSimplified('or', ranges) : null;
}

/** The test after a number or date column and its `is` or `=`: `> 35`, `30-40`, `1, 2 or 3`, `over 30 and under 40`. */
export function parseRanges(stream: TokenStream, column: Column): Condition | null {
  const first = parseRange(stream, column);
  if (!first) return tryParse(stream, () => parseRangeList(stream, column));
  if (stream.isCanonical) return first;
  const closed = tryParse(stream, () => {
    const isJoined = consume(stream, AND) || !consume(stream, COMMA);
    const start = stream.position;
    const mayBeAge = peek(stream, () => consumeComparison(stream, BARE_AGE_COMPARISONS)) !== null;
    const other = parseNextRange(stream, column);
    const closesRange = other && (first.lower ? !first.upper && !other.lower : !other.upper);
    const age = findAgeColumn(stream.table);
    if (closesRange && mayBeAge && !isJoined && age && age !== column) {
      const span = getSpanFrom(stream, start);
      const words = getSpanText(stream, span);
      throw new ParseError(`"${words}" may refer to ${column.name} or to ${age.name}. Name one.`, span, () =>
        createReplacements(
          span,
          [age, column].map(({ name }) => `${quoteColumn(name)} ${words}`),
        ),
      );
    }
    return closesRange ? joinSimplified('and', [simplifyCondition(first), simplifyCondition(other)]) : null;
  });
  const ranges = [closed ?? simplifyCondition(first)];
  const isPoint = (range: RangeCondition): boolean => !!range.lower && !!range.upper;
  while (matchPhrase(stream, OR) + matchPhrase(stream, COMMA) > 0) {
    const range = tryParse(stream, () => {
      const isComma = consume(stream, COMMA);
      const isOr = consume(stream, OR);
      const next = parseNextRange(stream, column);
      return next && (isOr || (isComma && isPoint(first) && isPoint(next))) ? next : null;
    });
    if (!range) break;
    ranges.push(simplifyCondition(range));
  }
  return joinSimplified('or', ranges);
}
