import {
  convertExpression,
  createConstant,
  isMissingConstant,
  MAX_EXPRESSION_DEPTH,
  MISSING_CONSTANT,
} from '../expression/create-call.ts';
import { evaluateExpression } from '../expression/evaluate.ts';
import { quoteColumn } from '../expression/quote.ts';
import { getParameterType, isNamedFunction, NAMED_FUNCTIONS } from '../expression/signatures.ts';
import { getExpressionScope, listSources } from '../expression/sources.ts';
import { getCell } from '../table/cells.ts';
import type { ArithmeticOperator, ComparisonOperator, FunctionName, NamedFunction } from '../table/expression.ts';
import { isNumeric } from '../table/table.ts';
import { convertCondition } from './convert-condition.ts';
import { AND, CLOSE, COMMA, COMPARISONS, EQUALS, OPEN, OR, SYMBOLS, tokenizePhrases } from './keywords.ts';
import type { ExpressionContext, Operand } from './operand.ts';
import {
  buildCall,
  createOperand,
  createUnknownFunctionError,
  getOperandColumn,
  locateCallError,
  matchColumnName,
  matchFunctionName,
  parseAtom,
} from './operand.ts';
import { createUnknownLabelError, parseLabel } from './set-phrase.ts';
import { parseSubjectTest, parseWithinArgument } from './subject-test.ts';
import { parseTextOperator } from './text-phrase.ts';
import type { Span, TokenStream } from './token-stream.ts';
import {
  attemptParse,
  commitAttempt,
  consume,
  consumeComparison,
  createReplacements,
  getCurrentSpan,
  getSpanFrom,
  getSpanText,
  isAtEnd,
  LimitParseError,
  matchPhrase,
  ParseError,
  tryParse,
} from './token-stream.ts';
import type { Token } from './tokens.ts';

//   expression = conjunction { "or" conjunction }
//   conjunction = negation { "and" negation }
//   negation   = "not" negation | sum [ comparison sum [ comparison sum ] | a test of the query language ]
//   sum        = product { ( "+" | "-" ) product }
//   product    = factor { ( "*" | "/" ) factor }
//   factor     = "-" factor | "(" expression ")" | function "(" expression { "," expression } ")" | atom

/** The canonical text of an expression has up to two levels for each operation: `not (…)`. */
const MAX_NESTING = 2 * MAX_EXPRESSION_DEPTH + 2;
const NEGATION = tokenizePhrases('not / !');
const MINUS = tokenizePhrases('- / −');
const NOT_EQUAL = tokenizePhrases('!= / <> / ≠');
const TEXT_FUNCTIONS = { contains: 'contains', 'starts with': 'starts_with', 'ends with': 'ends_with' } as const;

function enterLevel(context: ExpressionContext, isArgument = context.isArgument): ExpressionContext {
  if (context.depth < MAX_NESTING) return { ...context, depth: context.depth + 1, isArgument };
  const message = `An expression may nest at most ${MAX_EXPRESSION_DEPTH} operations.`;
  throw new LimitParseError(message, getCurrentSpan(context.stream));
}

export function createUnexpectedTokenError(stream: TokenStream): ParseError {
  const span = getCurrentSpan(stream);
  const problem = matchPhrase(stream, CLOSE) > 0 ? 'closes nothing' : 'needs an operator before it, or is not one';
  return new ParseError(`"${getSpanText(stream, span)}" ${problem}.`, span);
}

function consumeClosing(stream: TokenStream, opening: Span): void {
  if (consume(stream, CLOSE)) return;
  if (!isAtEnd(stream)) throw createUnexpectedTokenError(stream);
  throw new ParseError('This bracket is never closed.', opening, () =>
    createReplacements(getCurrentSpan(stream), [')']),
  );
}

function isAtOperandEnd(stream: TokenStream): boolean {
  return isAtEnd(stream) || [COMMA, AND, OR, CLOSE].some((phrases) => matchPhrase(stream, phrases) > 0);
}

/** Quoted text where a column could stand too. Single quotes are always text, and so is a name that is not exact. */
function parseQuotedText(stream: TokenStream, mayBeColumn: boolean): Operand | null {
  const token: Token | undefined = stream.tokens[stream.position];
  if (token?.kind !== 'quoted' || !isAtOperandEnd({ ...stream, position: stream.position + 1 })) return null;
  const isText = !mayBeColumn || stream.text[token.start] === "'";
  if (!isText && getExpressionScope(stream.table).columns.some(({ name }) => name === token.text)) {
    if (quoteColumn(token.text) !== token.text) return null;
    throw new ParseError(`${getSpanText(stream, token)} may be text or the column of that name.`, token, () =>
      createReplacements(token, [token.text, `'${token.text}'`]),
    );
  }
  const constant = createConstant(token.text.normalize('NFC'));
  return { ...createOperand(stream, stream.position++, constant), quoted: token };
}

/** A label that `recode` replaces. It must exist, unless it is in single quotes. */
function parseOldLabel(context: ExpressionContext, subject: Operand): Operand | null {
  const { stream } = context;
  const first = stream.position;
  const column = getOperandColumn(stream, subject);
  if (isNumeric(column)) return null;
  const label = parseWithinArgument(context, (limited) => parseLabel(limited, column));
  if (label) return createOperand(stream, first, createConstant(label[0]));
  const isVerbatim = stream.text[stream.tokens[first]?.start] === "'";
  if (isVerbatim || stream.tokens[first]?.text === 'missing') return null;
  throw createUnknownLabelError(stream, column);
}

function parseArgument(context: ExpressionContext, name: NamedFunction, previous: readonly Operand[]): Operand {
  const { stream } = context;
  const signature = NAMED_FUNCTIONS[name];
  const index = previous.length;
  const isLast = stream.tokens[stream.position + 1]?.text === ')' && stream.tokens[stream.position].kind === 'quoted';
  const isOldLabel = name === 'recode' && index % 2 === 1 && !(isLast && index > 1);
  const isConstant = index > 0 && signature.hasConstants === true;
  const mayBeText = isConstant || (signature.result === 'common' && getParameterType(signature, index) === 'common');
  return (
    (isOldLabel ? parseOldLabel(context, previous[0]) : null) ??
    (mayBeText ? parseQuotedText(stream, !isConstant) : null) ??
    parseExpression(context)
  );
}

function parseCall(context: ExpressionContext, name: string): Operand {
  const { stream } = context;
  if (!isNamedFunction(name)) throw createUnknownFunctionError(stream);
  const first = stream.position;
  stream.position += 2;
  const inner = enterLevel(context, true);
  const operands: Operand[] = [];
  if (matchPhrase(stream, CLOSE) === 0) {
    do operands.push(parseArgument(inner, name, operands));
    while (consume(stream, COMMA));
  }
  consumeClosing(stream, stream.tokens[first + 1]);
  return buildCall(stream, name, operands, getSpanFrom(stream, first));
}

/** Arithmetic on constants is done here, so that `1 - 3` is never printed where a query would read a range. */
function buildArithmetic(
  stream: TokenStream,
  name: FunctionName,
  operands: readonly Operand[],
  first: number,
): Operand {
  const operand = buildCall(stream, name, operands, getSpanFrom(stream, first));
  const { expression } = operand;
  if (operands.some((part) => part.expression.kind !== 'constant')) return operand;
  const value = getCell(evaluateExpression({ rowCount: 1, columns: [] }, '', { text: '', expression }), 0);
  return { ...operand, expression: value === null ? MISSING_CONSTANT : createConstant(value) };
}

function parseFactor(context: ExpressionContext): Operand {
  const { stream } = context;
  const first = stream.position;
  if (consume(stream, MINUS)) return buildArithmetic(stream, 'negate', [parseFactor(enterLevel(context))], first);
  if (consume(stream, OPEN)) {
    const inner = parseExpression(enterLevel(context));
    consumeClosing(stream, stream.tokens[first]);
    return { ...inner, ...getSpanFrom(stream, first) };
  }
  const name = matchFunctionName(stream);
  return name === null ? parseAtom(context) : parseCall(context, name);
}

function parseOperations(
  context: ExpressionContext,
  operators: readonly ArithmeticOperator[],
  parsePart: (context: ExpressionContext) => Operand,
): Operand {
  const { stream } = context;
  const first = stream.position;
  const consumeOperator = (): ArithmeticOperator | undefined =>
    operators.find((operator) => consume(stream, operator === '-' ? MINUS : [[operator]]));
  let left = parsePart(context);
  for (let operator = consumeOperator(); operator; operator = consumeOperator())
    left = buildArithmetic(stream, operator, [left, parsePart(context)], first);
  return left;
}

export function parseSum(context: ExpressionContext): Operand {
  return parseOperations(context, ['+', '-'], () => parseOperations(context, ['*', '/'], parseFactor));
}

export function consumeComparisonOperator(stream: TokenStream): ComparisonOperator | null {
  return tryParse(stream, () => {
    consume(stream, [['is']]);
    if (consume(stream, NOT_EQUAL)) return '!=';
    return consume(stream, EQUALS) ? '=' : consumeComparison(stream, COMPARISONS);
  });
}

function buildComparison(stream: TokenStream, operator: ComparisonOperator, left: Operand, right: Operand): Operand {
  const span = { start: left.start, end: right.end };
  const absent = [left, right].find(({ expression }) => isMissingConstant(expression));
  if (absent) throw new ParseError('A comparison with a missing value is always missing. Write "is missing".', absent);
  const [subject, other] = left.expression.kind === 'constant' ? [right, left] : [left, right];
  const isLabelTest =
    other.expression.kind === 'constant' &&
    [subject, other].every((side) => convertExpression(side.expression, 'label'));
  if (!isLabelTest || (operator !== '=' && operator !== '!=')) return buildCall(stream, operator, [left, right], span);
  const test = buildCall(stream, 'in', [subject, other], span);
  return operator === '=' ? test : buildCall(stream, 'not', [test], span);
}

/** An operator and a second expression after `left`, or two as in `0 < x <= 1`. `right` is the second expression. */
export function parseComparison(context: ExpressionContext, left: Operand): (Operand & { right: Operand }) | null {
  const { stream } = context;
  const operator = consumeComparisonOperator(stream);
  if (!operator) return null;
  const isSingleQuoted = stream.text[getCurrentSpan(stream).start] === "'";
  const right = (isSingleQuoted && parseQuotedText(stream, false)) || parseSum(context);
  const comparison = buildComparison(stream, operator, left, right);
  const second = tryParse(stream, () => {
    const next = consumeComparison(stream, SYMBOLS);
    return next?.[0] === operator[0] && next;
  });
  if (!second) return { ...comparison, right };
  const upper = buildComparison(stream, second, right, parseSum(context));
  return { ...buildCall(stream, 'and', [comparison, upper], { start: left.start, end: upper.end }), right };
}

/** `notes contains refund`. A query lists the matching labels, but a derived column must also match new ones. */
function parseTextPhrase(stream: TokenStream, left: Operand): Operand | null {
  const phrase = left.expression.type === 'label' && parseTextOperator(stream);
  if (!phrase) return null;
  const span = { start: left.start, end: phrase.span.end };
  const text = { ...phrase.span, expression: createConstant(phrase.word.normalize('NFC')) };
  const test = buildCall(stream, TEXT_FUNCTIONS[phrase.operator], [left, text], span);
  return phrase.negated ? buildCall(stream, 'not', [test], span) : test;
}

/**
 * What follows `left` is a comparison with an expression or a test of the query language, whichever reads further. In a
 * tie the query language decides what a constant or a label means, such as a date that covers its whole day.
 */
function parsePredicate(context: ExpressionContext, left: Operand): Operand {
  const { stream } = context;
  const textTest = parseTextPhrase(stream, left);
  if (textTest) return textTest;
  const comparison = attemptParse(stream, () => parseComparison(context, left));
  const right = comparison.result?.right;
  const hasColumn = right !== undefined && listSources(right.expression).length > 0;
  const isPlain = hasColumn ? left.expression.type !== 'label' : right?.expression.type === 'number';
  const isComplete =
    isAtOperandEnd({ ...stream, position: comparison.end }) && stream.tokens[comparison.end]?.text !== 'or';
  const isRange = !hasColumn && right !== undefined && /\d\s*-/.test(getSpanText(stream, right));
  if (left.expression.kind === 'constant' || (isPlain && !isRange && (hasColumn || isComplete)))
    return commitAttempt(stream, comparison) ?? left;
  const test = attemptParse(stream, () => {
    const parsed = parseSubjectTest(context, left);
    const span = { start: left.start, end: stream.tokens[stream.position - 1].end };
    return (
      parsed &&
      locateCallError(span, () => ({ ...span, expression: convertCondition(parsed.condition, parsed.subject) }))
    );
  });
  const isMistypedLabel =
    right !== undefined && !hasColumn && right.expression.type === 'label' && stream.text[right.start] !== "'";
  const prefersComparison = comparison.result
    ? test.result
      ? comparison.end > test.end
      : !isMistypedLabel
    : !test.result && comparison.error !== undefined && (left.expression.type !== 'label' || comparison.end > test.end);
  return commitAttempt(stream, prefersComparison ? comparison : test) ?? left;
}

function parseNegation(context: ExpressionContext): Operand {
  const { stream } = context;
  const first = stream.position;
  if ((matchColumnName(stream)?.length ?? 0) <= 1 && consume(stream, NEGATION))
    return buildCall(stream, 'not', [parseNegation(enterLevel(context))], getSpanFrom(stream, first));
  const left = parseSum(context);
  return isAtOperandEnd(stream) ? left : parsePredicate(context, left);
}

function parseJunction(stream: TokenStream, junction: 'and' | 'or', parsePart: () => Operand): Operand {
  const first = stream.position;
  const parts = [parsePart()];
  while (consume(stream, junction === 'and' ? AND : OR)) parts.push(parsePart());
  return parts.length === 1 ? parts[0] : buildCall(stream, junction, parts, getSpanFrom(stream, first));
}

export function parseExpression(context: ExpressionContext): Operand {
  const { stream } = context;
  return parseJunction(stream, 'or', () => parseJunction(stream, 'and', () => parseNegation(context)));
}
