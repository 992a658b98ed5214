import { type Condition, createConjunction, TRUE_CONDITION } from '../condition/condition.ts';
import { printQuery } from '../condition/print-query.ts';
import { MAX_CONDITION_TESTS, MAX_QUERY_DEPTH } from '../condition/read-condition.ts';
import { negateCondition, simplifyCondition } from '../condition/simplify.ts';
import { parseExpressionTest } from './expression-test.ts';
import { ALL_ROWS, AND, CLOSE, COMMA, END_MARKS, LINKS, NEITHER, NOR, NOT, OPEN, OR, WITHOUT } from './keywords.ts';
import { matchBareValue } from './names.ts';
import { consumeRowNoun, consumeUnknownPlural, createUnknownWordError, parseTest } from './term.ts';
import {
  consume,
  createReplacements,
  getCurrentSpan,
  getSpanFrom,
  getSpanText,
  isAtEnd,
  LimitParseError,
  matchPhrase,
  ParseError,
  type Span,
  type TokenStream,
} from './token-stream.ts';
import type { Token } from './tokens.ts';

//   query       = alternatives { "," alternatives }
//   alternatives = chain { "or" chain }
//   chain       = term { ["and"] term }
//   term        = { linking word } ( "not" term | "(" query ")" | test )

export interface Term extends Span {
  readonly condition: Condition;
  /** Starts with `no` or `without`. */
  readonly isNegatedNoun: boolean;
}

interface Chain {
  readonly terms: Term[];
  /** Whether two terms are adjacent without `and`. */
  readonly hasImplicitAnd: boolean;
}

function isAtBoundary(stream: TokenStream): boolean {
  return isAtEnd(stream) || [COMMA, AND, OR, NOR, CLOSE].some((phrases) => matchPhrase(stream, phrases) > 0);
}

/** Whether a connective here is actually the start of a value, as in `OR` for Oregon. */
function startsValue(stream: TokenStream): boolean {
  const value = stream.isCanonical || stream.tokens[stream.position]?.kind !== 'word' ? null : matchBareValue(stream);
  return (
    value !== null &&
    (value.length > 1 || value.referents[0].labels[0] === value.text) &&
    value.text !== value.text.toLowerCase()
  );
}

function createMissingConditionError(stream: TokenStream): ParseError {
  const span = isAtEnd(stream) ? stream.tokens[stream.position - 1] : getCurrentSpan(stream);
  const side = isAtEnd(stream) ? 'after' : 'before';
  const isNegation = [NOT, WITHOUT, NEITHER, NOR].some(
    (phrases) => matchPhrase({ ...stream, tokens: [span as Token], position: 0 }, phrases) > 0,
  );
  return new ParseError(`A condition is needed ${side} "${getSpanText(stream, span)}".`, span, () =>
    createReplacements(span, isNegation ? [] : ['']),
  );
}

function parseGroup(stream: TokenStream, depth: number, opening: Span): Condition {
  const terms = parseTerms(stream, depth + 1);
  if (consume(stream, CLOSE)) return createConjunction(terms.map((term) => term.condition));
  throw new ParseError('This bracket is never closed.', opening, () =>
    createReplacements(getCurrentSpan(stream), [')']),
  );
}

/** `a nor b nor c`, after `neither`. */
function parseNeither(stream: TokenStream, depth: number): Condition {
  const conditions: Condition[] = [];
  do {
    const term = parseTerm(stream, depth + 1, true);
    if (!term) throw createMissingConditionError(stream);
    conditions.push(negateCondition(term.condition));
  } while (consume(stream, NOR));
  if (conditions.length === 1)
    throw new ParseError('"neither" needs "nor" after its first condition.', getCurrentSpan(stream));
  return createConjunction(conditions);
}

/** Returns null if there are only linking words and row nouns. */
function parseTerm(stream: TokenStream, depth: number, isFirst: boolean): Term | null {
  if (depth > MAX_QUERY_DEPTH) {
    throw new ParseError(`A query may nest at most ${MAX_QUERY_DEPTH} levels deep.`, getCurrentSpan(stream));
  }
  let needsMore = false;
  for (
    let mayStartValue = isFirst;
    !isAtBoundary(stream) || (mayStartValue && startsValue(stream));
    mayStartValue = false
  ) {
    const first = stream.position;
    const createTerm = (condition: Condition, isNegatedNoun: boolean): Term => ({
      ...getSpanFrom(stream, first),
      condition: simplifyCondition(condition),
      isNegatedNoun,
    });
    if (stream.isCanonical && consume(stream, ALL_ROWS)) return createTerm(TRUE_CONDITION, false);
    const isNegatedNoun = matchPhrase(stream, WITHOUT) > 0 && !stream.isCanonical;
    const test = parseExpressionTest(stream) ?? parseTest(stream);
    if (test && ++stream.testCount > MAX_CONDITION_TESTS) {
      throw new LimitParseError(
        `A query may have at most ${MAX_CONDITION_TESTS} conditions.`,
        getSpanFrom(stream, first),
      );
    }
    if (test) return createTerm(test, isNegatedNoun);
    if (consume(stream, OPEN)) return createTerm(parseGroup(stream, depth, stream.tokens[first]), false);
    if (!stream.isCanonical && consume(stream, NEITHER)) return createTerm(parseNeither(stream, depth), false);
    if (consume(stream, NOT) || (isNegatedNoun && consume(stream, WITHOUT))) {
      const inner = parseTerm(stream, depth + 1, true);
      if (!inner) throw createMissingConditionError(stream);
      return createTerm(negateCondition(inner.condition), isNegatedNoun);
    }
    if (stream.isCanonical) throw createUnknownWordError(stream);
    const isLast = first === stream.tokens.length - 1;
    if (consumeRowNoun(stream)) [needsMore, stream.hasRowNoun] = [false, true];
    else if (consume(stream, LINKS))
      needsMore = stream.tokens[first].text !== 'all' && !stream.tokens.slice(0, 2).some(({ text }) => text === 'many');
    else if (isLast && consume(stream, END_MARKS)) break;
    else if (stream.testCount === 0 && !stream.hasRowNoun && depth === 0 && consumeUnknownPlural(stream))
      [needsMore, stream.hasRowNoun] = [false, true];
    else throw createUnknownWordError(stream);
  }
  if (needsMore) throw createMissingConditionError(stream);
  return null;
}

function parseChain(stream: TokenStream, depth: number): Chain {
  const terms: Term[] = [];
  let hasImplicitAnd = false;
  do {
    const start = stream.position;
    const term = parseTerm(stream, depth, true);
    if (stream.position === start) throw createMissingConditionError(stream);
    if (term) terms.push(term);
    while (!isAtBoundary(stream)) {
      if (stream.isCanonical) throw createUnknownWordError(stream);
      const next = parseTerm(stream, depth, false);
      if (next) terms.push(next);
      hasImplicitAnd ||= next !== null;
    }
  } while (consume(stream, AND));
  return { terms, hasImplicitAnd };
}

export function joinTerms(terms: readonly Term[]): Condition {
  return createConjunction(terms.map((term) => term.condition));
}

/** `women with a or b` and `without a or b` have different scopes in English and in logic, so both are rejected. */
function assertUnambiguousOr(left: Chain, right: Chain, operatorSpan: Span): void {
  const [last, next] = [left.terms[left.terms.length - 1], right.terms[0]];
  const isNegationAmbiguous = last.isNegatedNoun && !next.isNegatedNoun;
  const isScopeAmbiguous =
    (left.hasImplicitAnd && right.terms.length === 1) || (right.hasImplicitAnd && left.terms.length === 1);
  if (!isNegationAmbiguous && !isScopeAmbiguous) return;
  const pair: Condition = isNegationAmbiguous
    ? createConjunction([last.condition, negateCondition(next.condition)])
    : { kind: 'or', conditions: [last.condition, next.condition] };
  const narrowReading = createConjunction([joinTerms(left.terms.slice(0, -1)), pair, joinTerms(right.terms.slice(1))]);
  const wideReading: Condition = { kind: 'or', conditions: [joinTerms(left.terms), joinTerms(right.terms)] };
  const fullSpan = { start: left.terms[0].start, end: right.terms[right.terms.length - 1].end };
  throw new ParseError('This "or" can be read two ways. Add brackets to say what it joins.', operatorSpan, () =>
    createReplacements(fullSpan, [printQuery(narrowReading), printQuery(wideReading)]),
  );
}

function parseDisjunction(stream: TokenStream, depth: number): Term[] {
  const first = stream.position;
  const chains = [parseChain(stream, depth)];
  for (let operatorSpan = getCurrentSpan(stream); consume(stream, OR); operatorSpan = getCurrentSpan(stream)) {
    const [left, right] = [chains[chains.length - 1], parseChain(stream, depth)];
    if (left.terms.length === 0 || right.terms.length === 0) {
      throw new ParseError('"or" needs a condition on each side.', operatorSpan, () =>
        createReplacements(operatorSpan, ['']),
      );
    }
    assertUnambiguousOr(left, right, operatorSpan);
    chains.push(right);
  }
  if (chains.length === 1) return chains[0].terms;
  const condition = simplifyCondition({ kind: 'or', conditions: chains.map((chain) => joinTerms(chain.terms)) });
  return [{ ...getSpanFrom(stream, first), condition, isNegatedNoun: false }];
}

/** The top-level conjuncts, up to the end of the text or a closing parenthesis. */
export function parseTerms(stream: TokenStream, depth: number): Term[] {
  const terms = parseDisjunction(stream, depth);
  while (consume(stream, COMMA)) {
    if (!startsValue(stream)) consume(stream, AND);
    terms.push(...parseDisjunction(stream, depth));
  }
  return terms;
}
