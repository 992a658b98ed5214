import type { Condition } from '../condition/condition.ts';
import { mapColumnTests } from '../condition/condition.ts';
import { convertExpression, toColumnExpression } from '../expression/create-call.ts';
import { getExpressionColumn } from '../expression/derived-column.ts';
import { printSubject } from '../expression/print-expression.ts';
import { getExpressionScope, isDerivedBy, listSources } from '../expression/sources.ts';
import type { Column } from '../table/table.ts';
import { hasUnknownLabels, isNumeric } from '../table/table.ts';
import { consumeComparisonOperator, parseComparison, parseSum } from './expression-grammar.ts';
import { parseComparisonChain } from './inverted-phrases.ts';
import { ARITHMETIC, CLOSE, OPEN, SYMBOLS, tokenizePhrases } from './keywords.ts';
import type { NameMatch } from './names.ts';
import { matchBareValue, matchColumn, matchLabels } from './names.ts';
import type { ExpressionContext, Operand } from './operand.ts';
import { getOperandColumn, matchColumnName, matchFunctionName } from './operand.ts';
import { findImpliedSubject, parseSubjectTest } from './subject-test.ts';
import type { TokenStream } from './token-stream.ts';
import {
  attemptParse,
  commitAttempt,
  getCurrentSpan,
  getSpanText,
  isAtEnd,
  matchPhrase,
  ParseError,
} from './token-stream.ts';
import { matchAt } from './tokens.ts';
import { findColumnsByName } from './vocabulary.ts';

/** What may follow a parenthesis that is the subject of a test, rather than a group of conditions. */
const SUBJECT_CONTINUATIONS = [
  ARITHMETIC,
  ...SYMBOLS.map(([, phrases]) => phrases),
  tokenizePhrases('= / == / != / <> / is missing / is not missing / in ( / not in ( / between'),
];
/** Symbols that no plain query has between two words. */
const ARITHMETIC_TEXT = /[*/]|\s[-+−]\s|\w\(/;

const LEADING_BOUND = /[\d.]+ <=? (?=[\p{L}"])/uy;
const FINAL_NUMBER = /-?[\d.]+(?:$|, |\)| and | or )/y;

function isParenthesizedSubject(stream: TokenStream): boolean {
  const ahead = { ...stream };
  let depth = 0;
  do depth += matchPhrase(ahead, OPEN) - matchPhrase(ahead, CLOSE);
  while (++ahead.position < ahead.tokens.length && depth > 0);
  return SUBJECT_CONTINUATIONS.some((phrases) => matchPhrase(ahead, phrases) > 0);
}

/** A quick test for the commonest conditions, in which a column is followed by no expression: `age > 35`, `sex = "F"`. */
function isPlainTest(stream: TokenStream, { length, text, referents: [column] }: NameMatch<Column>): boolean {
  const ahead = { ...stream, position: stream.position + length };
  if (column.type === 'date' || column.derivation || text.includes('-') || matchPhrase(ahead, ARITHMETIC) > 0)
    return false;
  if (!consumeComparisonOperator(ahead) || isAtEnd(ahead)) return true;
  const { kind, start } = ahead.tokens[ahead.position];
  if (isNumeric(column)) return matchAt(FINAL_NUMBER, stream.text, start) !== null;
  return (
    kind === 'quoted' &&
    findColumnsByName(getExpressionScope(stream.table), ahead.tokens[ahead.position].text).length === 0
  );
}

function mayStartExpression(stream: TokenStream): boolean {
  const { kind, text, start } = stream.tokens[stream.position];
  if (kind === 'symbol') return text === '(' ? isParenthesizedSubject(stream) : '-−.$€£'.includes(text);
  const lowerBound = matchAt(LEADING_BOUND, stream.text, start)?.[0];
  if (lowerBound) {
    const position = stream.tokens.findIndex(
      (token, index) => index > stream.position && token.start >= start + lowerBound.length,
    );
    return position >= 0 && mayStartExpression({ ...stream, position });
  }
  if (/^\d/.test(text) || matchFunctionName(stream) !== null) return true;
  const match = stream.table.hiddenColumns ? matchColumnName(stream) : matchColumn(stream);
  return match !== null && !isPlainTest(stream, match);
}

/** Whether the tokens from `first` are also a name or label, such as `total-charges` or `a/b`, which takes precedence. */
function isSpelledName(stream: TokenStream, first: number, operand: Operand): boolean {
  const start = { ...stream, isCanonical: false, position: first };
  const nameLength = Math.max(matchColumn(start)?.length ?? 0, matchBareValue(start)?.length ?? 0);
  const isCanonical = printSubject(operand.expression) === getSpanText(stream, operand);
  return (
    nameLength > stream.position - first || (nameLength === stream.position - first && !operand.column && !isCanonical)
  );
}

function attachSubject(condition: Condition, { derivation }: Column): Condition {
  return mapColumnTests(condition, (test) => ({ ...test, expression: derivation?.expression }));
}

function createYesTest({ table }: TokenStream, { expression }: Operand): Condition {
  const subject = toColumnExpression(expression);
  const column = table.columns.find((candidate) => isDerivedBy(candidate, subject))?.name ?? printSubject(subject);
  return { kind: 'set', column, expression: subject, values: ['yes'], negated: false, orMissing: false };
}

/** `10 < a / b <= 20`. The subject is found first, because it determines how the bounds are read. */
function parseLeadingConstant(context: ExpressionContext, first: number, left: Operand): Condition | null {
  const { stream } = context;
  const comparison = parseComparison(context, left);
  if (!comparison || listSources(comparison.right.expression).length === 0) return null;
  const { right } = comparison;
  const end = stream.position;
  const column =
    right.column ??
    getExpressionColumn(stream.table, convertExpression(right.expression, 'number') ?? right.expression);
  stream.position = first;
  const chain = parseComparisonChain(stream, column, () => parseSum(context).end === right.end);
  if (chain && stream.position >= end) return right.column ? null : attachSubject(chain, column);
  stream.position = end;
  return right.column && comparison.end === right.end ? null : createYesTest(stream, comparison);
}

/** `a > b` or `a > 1 / 3`. Null for any other constant, which the tests of a column read with its unit or as a range. */
function parseExpressionComparison(context: ExpressionContext, left: Operand): Condition | null {
  const { stream } = context;
  const comparison = parseComparison(context, left);
  if (!comparison) return null;
  const { right } = comparison;
  if (listSources(right.expression).length === 0) {
    const isComputed = right.expression.type === 'number' && /[*/]|\s\+\s\d/.test(getSpanText(stream, right));
    return isComputed ? createYesTest(stream, comparison) : null;
  }
  const column = left.expression.type === 'label' ? getOperandColumn(stream, left) : null;
  if (!column || isNumeric(column)) return createYesTest(stream, comparison);
  const position = stream.tokens.findIndex(({ start }) => start === right.start);
  const isLabel = hasUnknownLabels(column)
    ? stream.tokens[position].kind === 'quoted'
    : matchLabels({ ...stream, isCanonical: false, position }, column) !== null;
  return isLabel ? null : createYesTest(stream, comparison);
}

function parseTestOfExpression(stream: TokenStream): Condition | null {
  const context = { stream, depth: 0, isArgument: false };
  const first = stream.position;
  const left = parseSum(context);
  if (isSpelledName(stream, first, left)) return null;
  if (listSources(left.expression).length === 0) return parseLeadingConstant(context, first, left);
  const comparison = attemptParse(stream, () => parseExpressionComparison(context, left));
  if (comparison.result) return commitAttempt(stream, comparison);
  if (left.column && !findImpliedSubject(stream, left.expression)) return commitAttempt(stream, comparison);
  const isCondition = left.expression.type === 'boolean';
  if (isCondition && !SUBJECT_CONTINUATIONS.some((phrases) => matchPhrase(stream, phrases) > 0))
    return createYesTest(stream, left);
  const test = attemptParse(stream, () => parseSubjectTest(context, left));
  if (!test.result && comparison.error && comparison.end > test.end) commitAttempt(stream, comparison);
  const parsed = commitAttempt(stream, test);
  if (!parsed) throw new ParseError(`${getSpanText(stream, left)} needs a value to compare with.`, left);
  return attachSubject(parsed.condition, parsed.column);
}

/**
 * A test that needs an expression: `a / b > 80`, `a > b`, `signup in March`. An invalid one may still be a plain query,
 * so its error is only recorded.
 */
export function parseExpressionTest(stream: TokenStream): Condition | null {
  if (!mayStartExpression(stream)) return null;
  const { incompleteTest } = stream;
  const { start } = getCurrentSpan(stream);
  const attempt = attemptParse(stream, () => parseTestOfExpression(stream));
  if (attempt.result) return commitAttempt(stream, attempt);
  const end = stream.tokens[attempt.end + 1]?.end ?? stream.text.length;
  const { error } = attempt;
  if (
    error &&
    ARITHMETIC_TEXT.test(stream.text.slice(start, end)) &&
    !(stream.expressionError && stream.expressionError.end >= start)
  )
    stream.expressionError = { start, end: Math.max(error.span.end, stream.tokens[attempt.end - 1]?.end ?? 0), error };
  else stream.incompleteTest = incompleteTest;
  return null;
}
