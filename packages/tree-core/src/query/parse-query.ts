import {
  type Condition,
  createConjunction,
  getColumnTests,
  getConditionColumns,
  TRUE_CONDITION,
} from '../condition/condition.ts';
import { describeCondition } from '../condition/describe.ts';
import { printQuery } from '../condition/print-query.ts';
import { joinSimplified, negateCondition, simplifyCondition } from '../condition/simplify.ts';
import { LeafwiseError } from '../runtime/errors.ts';
import { assertKnownOptions } from '../runtime/options.ts';
import type { Table } from '../table/table.ts';
import { joinTerms, parseTerms, type Term } from './grammar.ts';
import { NOR } from './keywords.ts';
import { parseQuestion } from './question.ts';
import type { QueryErrorDetails } from './syntax-error.ts';
import { createSyntaxError } from './syntax-error.ts';
import type { Span } from './token-stream.ts';
import {
  createReplacements,
  createTokenStream,
  getCurrentSpan,
  isAtEnd,
  LimitParseError,
  matchPhrase,
  ParseError,
  type TokenStream,
} from './token-stream.ts';
import { tokenize } from './tokens.ts';

/** In characters. Enough for a leaf that lists thousands of categories. */
export const MAX_QUERY_LENGTH = 100_000;

export interface QueryOptions {
  /** The table name. Its plural becomes a row noun, as `penguins` is in `female penguins`. */
  readonly tableName?: string;
  /** The target column. A question that asks about it, such as `churn among women`, does not filter on it. */
  readonly target?: string;
}

/** One top-level condition of a query. The `query` texts of any parts, joined by commas, form a valid query. */
export interface QueryPart {
  /** Its offsets in the query text. */
  readonly start: number;
  readonly end: number;
  readonly condition: Condition;
  readonly query: string;
  readonly description: string;
}

export interface ParsedQuery {
  readonly condition: Condition;
  /** The canonical form of the query. */
  readonly query: string;
  readonly parts: readonly QueryPart[];
  /** The column that the question groups by, as in `churn by contract`. */
  readonly by: string | null;
  /** The canonical query of the segment that the question compares with: a second one, or the other rows. */
  readonly versus: string | null;
  readonly notices: readonly string[];
}

interface ParseResult {
  readonly stream: TokenStream;
  readonly result: Term[] | ParseError;
  readonly by?: string;
  readonly versus?: Condition;
}

function parseStream(stream: TokenStream): ParseResult {
  try {
    const terms = isAtEnd(stream) ? [] : parseTerms(stream, 0);
    const span = getCurrentSpan(stream);
    if (matchPhrase(stream, NOR) > 0) throw new ParseError('"nor" needs "neither" before the first condition.', span);
    if (!isAtEnd(stream))
      throw new ParseError('This bracket closes nothing.', span, () => createReplacements(span, ['']));
    return { stream, result: terms };
  } catch (error) {
    if (!(error instanceof ParseError)) throw error;
    const { expressionError } = stream;
    const isInExpression =
      expressionError && error.span.start >= expressionError.start && error.span.start < expressionError.end;
    return { stream, result: isInExpression && !(error instanceof LimitParseError) ? expressionError.error : error };
  }
}

/** `text` with spaces for the characters of `spans`, which keeps every offset. */
function blankSpans(text: string, spans: readonly Span[]): string {
  return spans.reduce((result, { start, end }) => result.slice(0, start).padEnd(end) + result.slice(end), text);
}

/** Parses the conditions that remain without the frame of a question. */
function parseFramedText(
  stream: TokenStream,
  target: string | undefined,
  createStream: (text: string) => TokenStream,
): ParseResult {
  const { frame, by, versus, isComparison } = parseQuestion(stream, target);
  if (frame.length === 0) return parseStream(stream);
  const body = blankSpans(stream.text, frame);
  const first = parseStream(createStream(body.slice(0, versus?.start)));
  if (first.result instanceof ParseError) return first;
  const condition = joinTerms(first.result);
  if (!versus)
    return {
      ...first,
      by: by?.name,
      versus: isComparison && first.result.length > 0 ? negateCondition(simplifyCondition(condition)) : undefined,
    };
  const second = parseStream(createStream(blankSpans(body, [{ start: 0, end: versus.end }])));
  if (second.result instanceof ParseError) return second;
  if (first.result.length === 0 || second.result.length === 0)
    throw new ParseError('A comparison needs a condition on each side.', versus);
  return { ...second, result: first.result, by: by?.name, versus: joinTerms(second.result) };
}

/** The canonical grammar is tried first, so that no name in a table can change the meaning of a printed query. */
export function parseText(table: Table, text: string, { tableName = '', target }: QueryOptions): ParseResult {
  const name = tableName.toLowerCase();
  const shared = {
    rowNouns: [name.endsWith('s') ? name : `${name}s`].filter((noun) => noun.length > 3),
    notices: new Set<string>(),
    partialNames: new Map<string, string>(),
  };
  const tokens = tokenize(text);
  const createStream = (source: string, isCanonical = false): TokenStream => ({
    ...createTokenStream(table, source, source === text ? tokens : undefined),
    ...shared,
    isCanonical,
  });
  const canonical = parseStream(createStream(text, true));
  if (!(canonical.result instanceof ParseError) || canonical.result instanceof LimitParseError) return canonical;
  shared.notices.clear();
  const stream = createStream(text);
  try {
    return parseFramedText(stream, target, createStream);
  } catch (error) {
    if (error instanceof ParseError) return { stream, result: error };
    throw error;
  }
}

/** `Adelie and Gentoo` is valid and matches no rows, but the user usually means `or`. */
function findContradictionNotices(terms: readonly Term[]): string[] {
  const earlier = new Map<string, Condition>();
  return terms.flatMap(({ condition }) => {
    if (condition.kind !== 'set') return [];
    const other = earlier.get(condition.column);
    earlier.set(condition.column, condition);
    if (!other || getColumnTests(joinSimplified('and', [other, condition])).length > 0) return [];
    return [
      `A row has only one ${condition.column}. For either, write ${printQuery(joinSimplified('or', [other, condition]))}.`,
    ];
  });
}

export function assertQueryLength(text: string): void {
  if (text.length <= MAX_QUERY_LENGTH) return;
  const details = { start: MAX_QUERY_LENGTH, end: text.length, suggestions: [] } satisfies QueryErrorDetails;
  throw new LeafwiseError(
    'BAD_QUERY',
    `A query may have at most ${MAX_QUERY_LENGTH} characters; this one has ${text.length}.`,
    details,
  );
}

/** Parses a query against the names and labels of a table. An empty query matches every row. Throws `BAD_QUERY`. */
export function parseQuery(table: Table, text: string, options: QueryOptions = {}): ParsedQuery {
  assertKnownOptions(options, {}, 'tableName', 'target');
  assertQueryLength(text);
  const { stream, result, by = null, versus } = parseText(table, text, options);
  if (result instanceof ParseError) {
    throw createSyntaxError(text, result, (candidate) => {
      const parsed = parseText(table, candidate, options).result;
      return parsed instanceof ParseError ? parsed : parsed.length > 0;
    });
  }
  const conjunction = joinTerms(result);
  const usedColumns = getConditionColumns(createConjunction([conjunction, versus ?? TRUE_CONDITION]));
  const nameNotices = [...stream.partialNames]
    .filter(([, name]) => usedColumns.includes(name))
    .map(([typed, name]) => `"${typed}" is read as the column ${name}.`);
  const parts = result.map(({ start, end, condition }) => ({
    start,
    end,
    condition,
    query: printQuery(condition),
    description: describeCondition(condition, table),
  }));
  return {
    condition: conjunction,
    query: printQuery(conjunction),
    parts,
    by,
    versus: versus ? printQuery(versus) : null,
    notices: [...nameNotices, ...stream.notices, ...findContradictionNotices(result)],
  };
}
