import type { Condition } from '../condition/condition.ts';
import { createCall, removeConversion, toColumnExpression } from '../expression/create-call.ts';
import { getExpressionColumn } from '../expression/derived-column.ts';
import { createReference } from '../expression/sources.ts';
import { DATE_PART_LABELS, findEnumeration } from '../expression/value-labels.ts';
import type { DatePart, Expression } from '../table/expression.ts';
import { findLabelsBySpelling } from '../table/label-index.ts';
import type { Column } from '../table/table.ts';
import { parseColumnTest } from './column-phrase.ts';
import { BETWEEN, COMPARISONS, EQUALS, IN, IS, IS_NOT, OPEN_LIST } from './keywords.ts';
import type { ExpressionContext, Operand } from './operand.ts';
import { getOperandColumn, locateCallError } from './operand.ts';
import type { TokenStream } from './token-stream.ts';
import { matchPhrase } from './token-stream.ts';
import type { Token } from './tokens.ts';
import { matchAt } from './tokens.ts';

/** A test of the query language on the values of an expression. */
export interface SubjectTest {
  readonly column: Column;
  readonly subject: Expression;
  readonly condition: Condition;
}

/** How far past a subject its first value can be: `is not in (`. */
const MAX_OPERATOR_TOKENS = 6;
const OPERATOR_PHRASES = [IS, IS_NOT, EQUALS, IN, OPEN_LIST, BETWEEN, ...COMPARISONS.map(([, phrases]) => phrases)];

/** The token after the operator words at the stream's position; undefined if there are none. */
function findFirstValue(stream: TokenStream): { token: Token; next?: Token } | undefined {
  const ahead = { ...stream };
  while (ahead.position < stream.position + MAX_OPERATOR_TOKENS) {
    const length = Math.max(...OPERATOR_PHRASES.map((phrases) => matchPhrase(ahead, phrases)));
    if (length === 0) break;
    ahead.position += length;
  }
  const [token, next] = ahead.tokens.slice(ahead.position, ahead.position + 2);
  return token && ahead.position > stream.position ? { token, next } : undefined;
}

/**
 * The expression that the test ahead is about, if that is not the column of `expression`: the month in `signup in
 * March`, or its number in `month(signup) > 6`.
 */
export function findImpliedSubject(stream: TokenStream, expression: Expression): Expression | undefined {
  const value = removeConversion(expression);
  const isDatePart = value.type === 'number' && findEnumeration(value) !== undefined;
  const first = isDatePart || value.type === 'date' ? findFirstValue(stream) : undefined;
  if (!first) return undefined;
  if (isDatePart) return first.token.kind !== 'quoted' && /^[-\d]/.test(first.token.text) ? value : undefined;
  // `March 2024` and `Mar-24` are single months.
  if (matchAt(/["']?\.?[ -]\d/y, stream.text, first.token.end)) return undefined;
  const part = Object.entries(DATE_PART_LABELS).find(
    ([, { labels }]) => findLabelsBySpelling(labels, first.token.text).length > 0,
  );
  return part && locateCallError(first.token, () => toColumnExpression(createCall(part[0] as DatePart, [value])));
}

/** The stream up to the comma or parenthesis that ends the current argument. */
function limitToArgument(stream: TokenStream): TokenStream {
  let depth = 0;
  const end = stream.tokens.findIndex(({ kind, text }, index) => {
    if (index < stream.position || kind !== 'symbol') return false;
    if ('([{'.includes(text)) depth++;
    return (')]}'.includes(text) && --depth < 0) || (text === ',' && depth === 0);
  });
  if (end < 0) return stream;
  return { ...stream, tokens: stream.tokens.slice(0, end), text: stream.text.slice(0, stream.tokens[end].start) };
}

/** Runs a parser of the query language, which would otherwise read the next argument as one more value. */
export function parseWithinArgument<Result>(
  { stream, isArgument }: ExpressionContext,
  parse: (limited: TokenStream) => Result,
): Result {
  const limited = isArgument ? limitToArgument(stream) : stream;
  try {
    return parse(limited);
  } finally {
    stream.position = limited.position;
  }
}

/** Any test that a query allows after a column: `between 1 and 5`, `in (a, b)`, `is missing`. */
export function parseSubjectTest(context: ExpressionContext, operand: Operand): SubjectTest | null {
  const { stream } = context;
  const start = stream.position;
  const implied = findImpliedSubject(stream, operand.expression);
  const column = implied ? getExpressionColumn(stream.table, implied) : getOperandColumn(stream, operand);
  const condition = parseWithinArgument(context, (limited) => parseColumnTest(limited, column));
  return stream.position > start ? { column, subject: createReference(column), condition } : null;
}
