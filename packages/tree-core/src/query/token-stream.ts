import type { Column, Table } from '../table/table.ts';
import type { Comparison, Comparisons, Phrases } from './keywords.ts';
import { AND, CLOSE, COMMA, END_MARKS, NOR, OR, TERM_LINKS, WITHOUT } from './keywords.ts';
import type { Token } from './tokens.ts';
import { tokenize } from './tokens.ts';

/**
 * A position in a query. A `parse…` or `consume…` function advances past its match, and does not move if there is none.
 */
export interface TokenStream {
  readonly table: Table;
  readonly text: string;
  readonly tokens: readonly Token[];
  /** Additional nouns that mean "rows". */
  readonly rowNouns: readonly string[];
  /** Accept only the canonical grammar, in which no name can be confused with a keyword. */
  readonly isCanonical: boolean;
  readonly notices: Set<string>;
  /** The column of each partial name that was tried. Only those in the result are reported. */
  readonly partialNames: Map<string, string>;
  position: number;
  testCount: number;
  /** A noun for the rows has been read, so an unknown plural is not one. */
  hasRowNoun: boolean;
  /** Commas before this token are known not to end in `or`, so they are not scanned for a list again. */
  plainCommasEnd: number;
  /** The column whose test is cut off by the end of the text. Completion starts from it. */
  incompleteTest: { readonly column: Column; readonly hasOperator: boolean } | null;
  /** The last invalid expression. Its error replaces one that the plain grammar finds within it. */
  expressionError?: Span & { readonly error: ParseError };
}

export interface Span {
  readonly start: number;
  readonly end: number;
}

export interface Suggestion extends Span {
  readonly text: string;
}

/** Suggestions are computed lazily, only for the error that is reported. */
export class ParseError extends Error {
  readonly span: Span;
  readonly getSuggestions: () => Suggestion[];

  constructor(message: string, span: Span, getSuggestions: () => Suggestion[] = () => []) {
    super(message);
    this.span = span;
    this.getSuggestions = getSuggestions;
  }
}

/** An error within the test of a column, as opposed to one between conditions. */
export class ValueParseError extends ParseError {}

/** A number has a unit that its column does not have. */
export class UnitParseError extends ParseError {}

/** A limit was exceeded, so the query is not parsed again with the lenient grammar. */
export class LimitParseError extends ParseError {}

export function createReplacements({ start, end }: Span, texts: readonly string[]): Suggestion[] {
  return texts.map((text) => ({ start, end, text }));
}

export function isAtEnd(stream: TokenStream): boolean {
  return stream.position >= stream.tokens.length;
}

/** Whether no test of a preceding column name can start here. */
export function isAtTermEnd(stream: TokenStream): boolean {
  return (
    isAtEnd(stream) ||
    [COMMA, AND, OR, NOR, CLOSE, END_MARKS, WITHOUT, TERM_LINKS].some((phrases) => matchPhrase(stream, phrases) > 0)
  );
}

/** The next token, or the empty span at the end of the text. */
export function getCurrentSpan(stream: TokenStream): Span {
  return stream.tokens[stream.position] ?? { start: stream.text.length, end: stream.text.length };
}

/** From token `first` to the last consumed token. */
export function getSpanFrom(stream: TokenStream, first: number): Span {
  return { start: stream.tokens[first].start, end: stream.tokens[Math.max(first, stream.position - 1)].end };
}

export function getSpanText(stream: TokenStream, { start, end }: Span): string {
  return stream.text.slice(start, end);
}

/** The token count of the longest phrase that matches next; 0 if none does. */
export function matchPhrase({ tokens, position }: TokenStream, phrases: Phrases): number {
  const isWord = (word: string, token?: Token): boolean =>
    token?.text === word && (token.kind === 'word' || token.kind === 'symbol');
  return phrases.find((phrase) => phrase.every((word, offset) => isWord(word, tokens[position + offset])))?.length ?? 0;
}

export function consume(stream: TokenStream, phrases: Phrases): boolean {
  const length = matchPhrase(stream, phrases);
  stream.position += length;
  return length > 0;
}

export function consumeComparison(stream: TokenStream, comparisons: Comparisons): Comparison | null {
  return comparisons.find(([, phrases]) => consume(stream, phrases))?.[0] ?? null;
}

/** Runs `parse`, and backtracks if it finds nothing. */
export function tryParse<Result>(stream: TokenStream, parse: () => Result | null | false): Result | null {
  const { position } = stream;
  const result = parse();
  if (!result) stream.position = position;
  return result || null;
}

/** Runs `parse`, and always backtracks. */
export function peek<Result>(stream: TokenStream, parse: () => Result): Result {
  const { position } = stream;
  const result = parse();
  stream.position = position;
  return result;
}

/** The outcome of a parser that has been backtracked. `end` is the position that it reached. */
export interface Attempt<Result> {
  readonly end: number;
  readonly result?: Result | null;
  readonly error?: ParseError;
}

/** Runs `parse`, and backtracks whether it succeeds or fails. */
export function attemptParse<Result>(stream: TokenStream, parse: () => Result | null): Attempt<Result> {
  return peek(stream, () => {
    try {
      const result = parse();
      return { result, end: stream.position };
    } catch (error) {
      if (!(error instanceof ParseError) || error instanceof LimitParseError) throw error;
      return { error, end: stream.position };
    }
  });
}

/** Continues after an attempt, or throws its error. */
export function commitAttempt<Result>(stream: TokenStream, { end, result, error }: Attempt<Result>): Result | null {
  if (result || error) stream.position = end;
  if (error) throw error;
  return result ?? null;
}

export function createTokenStream(table: Table, text: string, tokens: readonly Token[] = tokenize(text)): TokenStream {
  return {
    table,
    text,
    tokens,
    rowNouns: [],
    isCanonical: false,
    notices: new Set(),
    partialNames: new Map(),
    position: 0,
    testCount: 0,
    hasRowNoun: false,
    plainCommasEnd: 0,
    incompleteTest: null,
  };
}

export function markIncompleteTest(stream: TokenStream, column: Column, hasOperator: boolean): void {
  if (isAtEnd(stream)) stream.incompleteTest ??= { column, hasOperator };
}
