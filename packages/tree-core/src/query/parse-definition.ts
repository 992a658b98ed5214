import { toColumnExpression } from '../expression/create-call.ts';
import { getExpressionColumn } from '../expression/derived-column.ts';
import { quoteColumn } from '../expression/quote.ts';
import { getExpressionScope, listSources } from '../expression/sources.ts';
import type { Derivation } from '../table/expression.ts';
import { findColumn } from '../table/lookup.ts';
import type { Column, Table } from '../table/table.ts';
import { createUnexpectedTokenError, parseExpression } from './expression-grammar.ts';
import { COMMA } from './keywords.ts';
import { suggestColumnNames } from './operand.ts';
import { createSyntaxError } from './syntax-error.ts';
import type { Span, TokenStream } from './token-stream.ts';
import {
  attemptParse,
  consume,
  createReplacements,
  createTokenStream,
  getSpanFrom,
  getSpanText,
  isAtEnd,
  matchPhrase,
  ParseError,
} from './token-stream.ts';

/** In characters. */
const MAX_DEFINITION_LENGTH = 10_000;
const MAX_NAME_LENGTH = 200;

/** A parsed `NAME = EXPRESSION`. */
export interface Definition extends Derivation {
  readonly name: string;
}

/** Consumes the name and its `=`. The name is quoted, or else any text without a comparison or a quote. */
export function consumeDefinitionName(stream: TokenStream): Span & { name: string } {
  const { tokens, text } = stream;
  const equals = tokens.findIndex((token) => token.kind === 'symbol' && /[=<>]/.test(token.text));
  if (equals < 1 || tokens[equals].text !== '=')
    throw new ParseError('A derived column is written NAME = EXPRESSION.', { start: 0, end: text.length });
  const span = { start: tokens[0].start, end: tokens[equals - 1].end };
  const name = equals === 1 && tokens[0].kind === 'quoted' ? tokens[0].text.trim() : getSpanText(stream, span);
  if (name === '' || name.length > MAX_NAME_LENGTH || /\p{Cc}/u.test(name))
    throw new ParseError(`A column name needs 1 to ${MAX_NAME_LENGTH} characters, and no control characters.`, span);
  stream.position = equals + 1;
  return { ...span, name: name.normalize('NFC') };
}

/** The name that `NAME = EXPRESSION` defines; undefined if it has no valid one. */
export function findDefinitionName(text: string): string | undefined {
  const stream = createTokenStream({ rowCount: 0, columns: [] }, text.slice(0, MAX_DEFINITION_LENGTH));
  return attemptParse(stream, () => consumeDefinitionName(stream)).result?.name;
}

function assertTextLength({ text }: TokenStream): void {
  if (text.length <= MAX_DEFINITION_LENGTH) return;
  const message = `An expression may have at most ${MAX_DEFINITION_LENGTH} characters; this one has ${text.length}.`;
  throw new ParseError(message, { start: MAX_DEFINITION_LENGTH, end: text.length });
}

/** Parses an expression that uses a column, in the form in which it is one. */
export function parseColumnExpression(stream: TokenStream, isArgument = false): Derivation {
  const operand = parseExpression({ stream, depth: 0, isArgument });
  if (!isAtEnd(stream) && !(isArgument && matchPhrase(stream, COMMA) > 0)) throw createUnexpectedTokenError(stream);
  const { quoted, expression } = operand;
  if (listSources(expression).length > 0)
    return { text: getSpanText(stream, operand), expression: toColumnExpression(expression) };
  throw new ParseError('The expression must use a column of this table.', operand, () =>
    quoted ? suggestColumnNames(stream, stream.tokens.indexOf(quoted)) : [],
  );
}

function parseNamedExpression(stream: TokenStream): Definition {
  const { name, ...span } = consumeDefinitionName(stream);
  const taken = findColumn(getExpressionScope(stream.table), name);
  if (taken)
    throw new ParseError(`The table already has a column "${taken.name}". Choose another name.`, span, () =>
      createReplacements(span, [quoteColumn(`${name}_2`)]),
    );
  return { name, ...parseColumnExpression(stream) };
}

/** Runs `parse` on all of `text`. Throws `BAD_QUERY`, with the position of the error and suggestions. */
function parseExpressionText<Result>(table: Table, text: string, parse: (stream: TokenStream) => Result): Result {
  const parseCandidate = (candidate: string): Result | ParseError => {
    try {
      const stream = createTokenStream(table, candidate, candidate.length > MAX_DEFINITION_LENGTH ? [] : undefined);
      assertTextLength(stream);
      return parse(stream);
    } catch (error) {
      if (error instanceof ParseError) return error;
      throw error;
    }
  };
  const result = parseCandidate(text);
  if (!(result instanceof ParseError)) return result;
  throw createSyntaxError(text, result, (candidate) => {
    const repaired = parseCandidate(candidate);
    return repaired instanceof ParseError ? repaired : true;
  });
}

/** Parses `NAME = EXPRESSION` for a new column of `table`. Throws `BAD_QUERY`. */
export function parseDefinition(table: Table, text: string): Definition {
  return parseExpressionText(table, text, parseNamedExpression);
}

/** Parses one to `maxCount` expressions, separated by commas, and returns the column of each. Throws `BAD_QUERY`. */
export function parseColumnList(table: Table, text: string, maxCount: number): Column[] {
  return parseExpressionText(table, text, (stream) => {
    const columns: Column[] = [];
    do {
      const first = stream.position;
      const { text: typed, expression } = parseColumnExpression(stream, true);
      if (columns.length === maxCount)
        throw new ParseError(`At most ${maxCount} columns can be listed.`, getSpanFrom(stream, first));
      const named = expression.kind === 'column' ? findColumn(table, expression.name) : findColumn(table, typed);
      columns.push(named ?? getExpressionColumn(table, expression));
    } while (consume(stream, COMMA));
    return columns;
  });
}
