import { quoteValue } from '../expression/quote.ts';
import type { Table } from '../table/table.ts';
import type { Completion, CompletionCandidate } from './complete-query.ts';
import { completeKeywords, completeOperand, completeTest, completeText } from './complete-query.ts';
import { matchColumnName } from './operand.ts';
import { consumeDefinitionName, parseColumnExpression } from './parse-definition.ts';
import type { TokenStream } from './token-stream.ts';
import { createTokenStream, getCurrentSpan, getSpanText, isAtEnd, ParseError } from './token-stream.ts';

const OPERATORS = ['+', '-', '*', '/'];
const COMPARISON_SYMBOLS = ['>', '>=', '<', '<=', '=', '!='];

function completeOperator(stream: TokenStream, prefix: string): CompletionCandidate[] {
  const name = { ...stream, position: stream.tokens.length - 1 };
  const column = matchColumnName(name)?.referents[0];
  if (column && column.type !== 'number') return completeTest(stream.table, column, false, prefix, quoteValue);
  return [
    ...completeKeywords('operator', [...OPERATORS, ...COMPARISON_SYMBOLS, 'is missing'], prefix),
    ...completeKeywords('keyword', ['and', 'or'], prefix),
  ];
}

function findCandidates(table: Table, before: string, prefix: string): CompletionCandidate[] {
  const stream = createTokenStream(table, before);
  const last = stream.tokens.at(-1);
  try {
    consumeDefinitionName(stream);
  } catch (error) {
    if (error instanceof ParseError) return [];
    throw error;
  }
  try {
    parseColumnExpression(stream);
  } catch (error) {
    if (!(error instanceof ParseError)) throw error;
    if (!isAtEnd(stream)) return [];
  }
  const { column, hasOperator } = stream.incompleteTest ?? {};
  const values = column && hasOperator ? completeTest(table, column, true, prefix, quoteValue) : [];
  if (values.length > 0) return values;
  const expectsOperand =
    last?.kind === 'symbol'
      ? last.text !== ')'
      : /^(and|or|not)$/.test(getSpanText(stream, last ?? getCurrentSpan(stream)));
  return expectsOperand ? completeOperand(table, prefix) : completeOperator(stream, prefix);
}

/** Completions at `cursor` in `NAME = EXPRESSION`. A function has the kind `keyword`, and its usage as label. */
export function completeDefinition(table: Table, text: string, cursor: number = text.length): Completion[] {
  return completeText(text, cursor, (before, prefix) => findCandidates(table, before, prefix));
}
