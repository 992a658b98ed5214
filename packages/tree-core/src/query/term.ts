import { type Condition, FALSE_CONDITION } from '../condition/condition.ts';
import { quoteColumn } from '../expression/quote.ts';
import { formatNames } from '../runtime/names.ts';
import type { NumericColumn } from '../table/table.ts';
import { isNumeric } from '../table/table.ts';
import { parseColumnTest } from './column-phrase.ts';
import {
  parseBareValue,
  parseLeadingRange,
  parseMissingThenColumn,
  parseNoThenColumn,
  parseOrdinalThenColumn,
  parseValueThenColumn,
} from './inverted-phrases.ts';
import {
  BETWEEN,
  COMPARISONS,
  EQUALS,
  FEMALE,
  GROUP_NOUNS,
  IS,
  LINKS,
  MALE,
  NO_ROWS,
  NOT,
  OPEN,
  ORDINALS,
  POSSESSIVES,
  ROW_NOUNS,
  SYMBOLS,
  WITHOUT,
} from './keywords.ts';
import { parseLiteral } from './literals.ts';
import { consumeColumn, matchBareValue, matchColumn } from './names.ts';
import { parseTailThenColumn } from './quantile-phrase.ts';
import { findSuggestions, MAX_SUGGESTION_CANDIDATES } from './suggestions.ts';
import type { Suggestion } from './token-stream.ts';
import {
  consume,
  consumeComparison,
  createReplacements,
  getCurrentSpan,
  getSpanFrom,
  getSpanText,
  matchPhrase,
  ParseError,
  peek,
  type TokenStream,
} from './token-stream.ts';
import { isUnitWord } from './units.ts';
import { findImpliedLabels, getVocabulary, isBooleanColumn } from './vocabulary.ts';

const MAX_RANGE_CHECKS = 20;

/** Whether a table name or label here takes precedence over a keyword. At equal length a label must match exactly. */
function hasNamePrecedence(stream: TokenStream): boolean {
  const keywordLength = Math.max(...[LINKS, NOT, WITHOUT, OPEN].map((phrases) => matchPhrase(stream, phrases)));
  const value = stream.isCanonical ? null : matchBareValue(stream);
  if (Math.max(keywordLength - 1, 0) < (matchColumn(stream)?.length ?? 0) && matchPhrase(stream, NOT) === 0)
    return true;
  if (!value || value.length !== keywordLength)
    return Math.max(value?.length ?? 0, matchColumn(stream)?.length ?? 0) > keywordLength;
  return (
    value.referents[0].labels[0] === value.text &&
    value.text !== value.text.toLowerCase() &&
    matchPhrase(stream, WITHOUT) === 0
  );
}

/** A word that only means "rows", such as `patients`. A column or value of that name takes precedence. */
export function consumeRowNoun(stream: TokenStream): boolean {
  const token = stream.tokens[stream.position];
  const isNoun =
    token?.kind === 'word' &&
    (stream.rowNouns.includes(token.text) ||
      [token.text, token.text.replace(/s$/, '')].some((word) => ROW_NOUNS.includes(word)));
  if (isNoun) stream.position++;
  return isNoun;
}

/** The names that the next words may be misspellings or parts of. */
function suggestNames(stream: TokenStream): Suggestion[] {
  const { names, categories } = getVocabulary(stream.table);
  let budget = MAX_SUGGESTION_CANDIDATES;
  const synonyms = ['female', 'male', 'women', 'men'].filter((synonym) =>
    categories.some((column) =>
      findImpliedLabels(column, synonym).some((label) => label.length === 1 || synonym.endsWith('men')),
    ),
  );
  const labelLists = categories.map((column) => column.labels).sort((first, second) => first.length - second.length);
  const lists = [names, synonyms, ...labelLists].filter((list) => {
    budget -= list.length;
    return budget >= 0;
  });
  return findSuggestions(stream, lists);
}

/** A plural that opens a query and resembles no name of the table, such as `subscribers`, names the rows. */
export function consumeUnknownPlural(stream: TokenStream): boolean {
  const token = stream.tokens[stream.position];
  const isPlural =
    token.kind === 'word' &&
    /^\p{L}{2,}[^\P{L}sui]s$/u.test(token.text) &&
    ![...FEMALE, ...MALE, ...GROUP_NOUNS].includes(token.text);
  const next = { ...stream, position: stream.position + 1 };
  // Before a test, the word is meant as a column: `earnings > 5`.
  const hasTest =
    [IS, EQUALS, ...SYMBOLS.map(([, phrases]) => phrases)].some((phrases) => matchPhrase(next, phrases) > 0) &&
    !['of', 'at', 'on'].includes(next.tokens[next.position].text);
  if (!isPlural || hasTest || isUnitWord(token.text)) return false;
  const isSimilar = (text: string): boolean =>
    suggestNames({ ...stream, tokens: [{ ...token, text }], position: 0 }).length > 0;
  if (isSimilar(token.text) || isSimilar(token.text.slice(0, -1))) return false;
  stream.notices.add(`"${getSpanText(stream, token)}" is not a column or value, so it is read as a name for the rows.`);
  stream.position++;
  return true;
}

/** `over 60` or `paying more than $100`: a test without a column. */
function createMissingColumnError(stream: TokenStream, testStart: number): ParseError | null {
  const test = { ...stream, position: testStart };
  const hasOperator = consumeComparison(test, COMPARISONS) !== null || consume(test, BETWEEN);
  const value = (hasOperator || testStart === stream.position) && parseLiteral(test, null)?.lower.value;
  if (typeof value !== 'number') return null;
  const columns = stream.table.columns.filter(isNumeric).filter((column) => !isBooleanColumn(column));
  const span = getSpanFrom(test, testStart);
  const word = getSpanText(stream, getCurrentSpan(stream));
  const problem = testStart > stream.position ? `"${word}" is not a column. ` : '';
  const list =
    columns.length > 0 ? ` The columns of numbers and dates are ${formatNames(columns.map(({ name }) => name))}.` : '';
  const snapshot = { ...stream };
  return new ParseError(
    `${problem}Which column is "${getSpanText(stream, span)}" about?${list}`,
    getSpanFrom(test, stream.position),
    () => {
      if (problem) return suggestNames(snapshot);
      const isInRange = ({ values }: NumericColumn): boolean =>
        values.some((cell) => cell <= value) && values.some((cell) => cell >= value);
      const names = columns
        .slice(0, MAX_RANGE_CHECKS)
        .filter(isInRange)
        .map(({ name }) => `${quoteColumn(name)} `);
      return [
        ...suggestNames(snapshot).slice(0, 1),
        ...createReplacements({ start: span.start, end: span.start }, hasOperator ? names : []),
      ];
    },
  );
}

/** No suggestion deletes a word, which may be a condition. */
export function createUnknownWordError(stream: TokenStream): ParseError {
  const snapshot = { ...stream };
  const span = getCurrentSpan(stream);
  const word = getSpanText(stream, span);
  const token = stream.tokens[stream.position];
  if (token.kind === 'unclosed') {
    const closing = { '“': '”', '‘': '’' }[word[0]] ?? word[0];
    return new ParseError('This quote is never closed.', span, () =>
      createReplacements(span, [word.trimEnd() + closing]),
    );
  }
  const missingColumnError = stream.isCanonical
    ? null
    : (createMissingColumnError(stream, stream.position) ?? createMissingColumnError(stream, stream.position + 1));
  if (missingColumnError) return missingColumnError;
  const rank = ORDINALS.findIndex((spellings) => spellings.includes(token.text)) + 1;
  const next = stream.tokens[stream.position + 1];
  const ordinalSuggestions =
    rank > 0 && next?.kind === 'word' ? [{ ...span, end: next.end, text: `${getSpanText(stream, next)} ${rank}` }] : [];
  return new ParseError(
    `${token.kind === 'quoted' ? word : `"${word}"`} is not a column or value of this table.`,
    span,
    () => {
      if (token.kind !== 'symbol') return [...ordinalSuggestions, ...suggestNames(snapshot)];
      return /^[-<>=≤≥≠~¬%]/.test(token.text) ? [] : createReplacements(span, ['']);
    },
  );
}

/** Whether the words before this token say that a row has or lacks it: `with`, `has a`, `without any`. */
function followsPossessive({ tokens, position }: TokenStream): boolean {
  const previous = tokens[position - (['a', 'an'].includes(tokens[position - 1]?.text) ? 2 : 1)];
  return previous?.kind === 'word' && POSSESSIVES.includes(previous.text);
}

/** Parses one test if a name, label or range starts here. Returns null to leave the token to the grammar. */
export function parseTest(stream: TokenStream): Condition | null {
  if (stream.isCanonical && consume(stream, NO_ROWS)) return FALSE_CONDITION;
  const start = stream.position;
  const value = stream.isCanonical ? null : matchBareValue(stream);
  const columnLength = matchColumn(stream)?.length ?? 0;
  const isNamed = hasNamePrecedence(stream);
  if (!stream.isCanonical && columnLength <= (value?.length ?? 0)) {
    const phrase =
      parseNoThenColumn(stream, value) ??
      parseValueThenColumn(stream, value) ??
      parseMissingThenColumn(stream, value !== null) ??
      parseOrdinalThenColumn(stream) ??
      parseTailThenColumn(stream);
    if (phrase) return phrase;
  }
  const range = parseLeadingRange(stream);
  if (range && stream.position - start > Math.max(columnLength, value?.length ?? 0)) return range;
  stream.position = start;
  if (!isNamed) return consume(stream, NO_ROWS) ? FALSE_CONDITION : null;
  const isPossessed = !stream.isCanonical && followsPossessive(stream);
  const column = columnLength >= (value?.length ?? 0) ? consumeColumn(stream) : null;
  try {
    if (column) return parseColumnTest(stream, column, isPossessed);
  } catch (error) {
    // A column name without a test may still be a value, a row noun or a keyword.
    stream.position = start;
    const isKeyword = peek(stream, () => consumeRowNoun(stream) || consume(stream, LINKS));
    if (!(error instanceof ParseError) || stream.isCanonical || (value?.length !== columnLength && !isKeyword))
      throw error;
    if (!value && /^\p{L}$/u.test(stream.tokens[start].text)) throw error;
  }
  return value && parseBareValue(stream, value);
}
