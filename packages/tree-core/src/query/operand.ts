import {
  CallError,
  convertExpression,
  createCall,
  createConstant,
  MISSING_CONSTANT,
  toColumnExpression,
} from '../expression/create-call.ts';
import { getExpressionColumn } from '../expression/derived-column.ts';
import { quoteColumn } from '../expression/quote.ts';
import { getParameterType, isNamedFunction, NAMED_FUNCTIONS, SIGNATURES } from '../expression/signatures.ts';
import { createReference, getExpressionScope } from '../expression/sources.ts';
import { findSimilarName } from '../runtime/names.ts';
import { numericColumn } from '../table/create-table.ts';
import type { Constant, Expression, FunctionName } from '../table/expression.ts';
import type { Column } from '../table/table.ts';
import { createBooleanTest } from './column-phrase.ts';
import { convertCondition } from './convert-condition.ts';
import { parseLiteral } from './literals.ts';
import type { NameMatch } from './names.ts';
import { consumeMatchedColumn, findLongestMatch } from './names.ts';
import { findSuggestions } from './suggestions.ts';
import { createUnknownWordError } from './term.ts';
import type { Span, Suggestion, TokenStream } from './token-stream.ts';
import { createReplacements, getCurrentSpan, getSpanFrom, getSpanText, ParseError } from './token-stream.ts';
import type { Token } from './tokens.ts';
import { matchAt } from './tokens.ts';
import { findColumnsByName, getVocabulary, isBooleanColumn } from './vocabulary.ts';

/** An expression being parsed. */
export interface ExpressionContext {
  readonly stream: TokenStream;
  /** The number of enclosing parentheses and prefix operators. */
  readonly depth: number;
  /** A comma ends the expression, so it cannot group digits or list values. */
  readonly isArgument: boolean;
}

/** A parsed expression with its position in the text. */
export interface Operand extends Span {
  readonly expression: Expression;
  /** Set if the text is only the name of this column. */
  readonly column?: Column;
  /** Set if the text is only this quoted token, and it names no column. */
  readonly quoted?: Token;
}

const FULL_DATE = /\d{4}-\d\d-\d\d(?!\d)/y;
const FUNCTION_NAMES = Object.keys(NAMED_FUNCTIONS);
const DATE_COLUMN = numericColumn('', [], 'date');

export function createOperand(stream: TokenStream, first: number, expression: Expression): Operand {
  return { ...getSpanFrom(stream, first), expression };
}

/** The column that the tests of the query language see for an operand. */
export function getOperandColumn({ table }: TokenStream, { column, expression }: Operand): Column {
  return column ?? getExpressionColumn(table, toColumnExpression(expression));
}

/** Whether `text` differs from `name` by a hyphen, which a name ignores but an expression reads as a minus. */
function hasExtraHyphen(text: string, { name }: Column): boolean {
  const listHyphens = (source: string): string => source.match(/\s*-\s*/g)?.join() ?? '';
  return text.includes('-') && listHyphens(text) !== listHyphens(name);
}

/** A whole column name. Unlike a query, an expression accepts no part or plural of one. */
export function matchColumnName(stream: TokenStream): NameMatch<Column> | null {
  const isQuoted = stream.tokens[stream.position]?.kind === 'quoted';
  return findLongestMatch(stream, (text) =>
    findColumnsByName(getExpressionScope(stream.table), text).filter(
      (column) => isQuoted || !hasExtraHyphen(text, column),
    ),
  );
}

/** The word before a parenthesis, unless both belong to a column's name, as in `length (cm)`. */
export function matchFunctionName(stream: TokenStream): string | null {
  const [token, next] = [stream.tokens[stream.position], stream.tokens[stream.position + 1]];
  if (token?.kind !== 'word' || next?.kind !== 'symbol' || next.text !== '(') return null;
  const nameLength = matchColumnName(stream)?.length ?? 0;
  return nameLength === 0 || (nameLength === 1 && isNamedFunction(token.text)) ? token.text : null;
}

export function createUnknownFunctionError(stream: TokenStream): ParseError {
  const span = getCurrentSpan(stream);
  const typed = getSpanText(stream, span);
  const similar = findSimilarName(FUNCTION_NAMES, typed);
  return new ParseError(`"${typed}" is not a function. The functions are ${FUNCTION_NAMES.join(', ')}.`, span, () =>
    createReplacements(span, similar ? [similar] : []),
  );
}

export function suggestColumnNames(stream: TokenStream, position: number): Suggestion[] {
  const { names } = getVocabulary(getExpressionScope(stream.table));
  return findSuggestions({ ...stream, position }, [names]).map((suggestion) => ({
    ...suggestion,
    text: suggestion.text.startsWith('"') ? suggestion.text : quoteColumn(suggestion.text),
  }));
}

function createUnknownOperandError(stream: TokenStream): ParseError {
  const { position, tokens } = stream;
  const token: Token | undefined = tokens[position];
  if (!token) {
    const last = tokens.at(-1);
    const problem = last ? `A value is needed after "${getSpanText(stream, last)}".` : 'The expression is empty.';
    return new ParseError(problem, last ?? getCurrentSpan(stream));
  }
  const text = getSpanText(stream, token);
  if (token.kind === 'unclosed') return createUnknownWordError(stream);
  if (token.kind === 'symbol') return new ParseError(`A value is needed before "${text}".`, token);
  return new ParseError(`"${text}" is not a column of this table. Write text in quotes.`, token, () => [
    ...suggestColumnNames(stream, position),
    ...createReplacements(token, [`'${text}'`]),
  ]);
}

function parseConstant({ stream, isArgument }: ExpressionContext): Constant | null {
  const token: Token | undefined = stream.tokens[stream.position];
  if (!token || token.kind === 'quoted') return null;
  const isDate = matchAt(FULL_DATE, stream.text, token.start) !== null;
  const literal = parseLiteral(stream, isDate ? DATE_COLUMN : null, isArgument);
  if (!literal) return null;
  return createConstant(literal.lower.value, isDate ? 'date' : 'number');
}

/** A column, a number, a date, quoted text, `yes`, `no` or `missing`. */
export function parseAtom(context: ExpressionContext): Operand {
  const { stream } = context;
  const first = stream.position;
  const token: Token | undefined = stream.tokens[first];
  const match = matchColumnName(stream);
  const constant = parseConstant(context);
  if (constant && stream.position - first >= (match?.length ?? 0)) return createOperand(stream, first, constant);
  stream.position = first;
  if (match) {
    const column = consumeMatchedColumn(stream, match);
    return { ...createOperand(stream, first, createReference(column)), column };
  }
  const isWord = token?.kind === 'word' && ['yes', 'no', 'missing'].includes(token.text);
  if (token?.kind !== 'quoted' && !isWord) throw createUnknownOperandError(stream);
  stream.position++;
  if (!isWord) return { ...createOperand(stream, first, createConstant(token.text.normalize('NFC'))), quoted: token };
  return createOperand(stream, first, token.text === 'missing' ? MISSING_CONSTANT : createConstant(token.text));
}

/** A yes/no column is a condition by itself, as in a query. */
function toConditionExpression(operand: Operand): Expression {
  const { expression, column } = operand;
  if (convertExpression(expression, 'boolean') || !column || !isBooleanColumn(column)) return expression;
  return convertCondition(createBooleanTest(column, 'yes'), expression);
}

/** Runs `create`, and reports an invalid call at `span`. */
export function locateCallError<Result>(span: Span, create: () => Result): Result {
  try {
    return create();
  } catch (error) {
    throw error instanceof CallError ? new ParseError(error.message, span) : error;
  }
}

/** `createCall` on parsed operands, with its error located in the text. */
export function buildCall(stream: TokenStream, name: FunctionName, operands: readonly Operand[], span: Span): Operand {
  const isCondition = (index: number): boolean => getParameterType(SIGNATURES[name], index) === 'boolean';
  try {
    const expressions = operands.map((operand, index) =>
      isCondition(index) ? toConditionExpression(operand) : operand.expression,
    );
    return { start: span.start, end: span.end, expression: createCall(name, expressions) };
  } catch (error) {
    if (!(error instanceof CallError)) throw error;
    const operand: Operand | undefined = operands[error.operandIndex ?? -1];
    const { quoted } = operand ?? {};
    if (!quoted || stream.text[quoted.start] === "'" || (SIGNATURES[name].hasConstants && operand !== operands[0]))
      throw new ParseError(error.message, operand ?? span);
    throw new ParseError(`${getSpanText(stream, quoted)} is not a column of this table.`, quoted, () =>
      suggestColumnNames(stream, stream.tokens.indexOf(quoted)),
    );
  }
}
