import type { Condition } from '../condition/condition.ts';
import { type CodedColumn, hasUnknownLabels } from '../table/table.ts';
import { DOES_NOT, TEXT_TESTS } from './keywords.ts';
import { createSetCondition } from './set-phrase.ts';
import type { Span } from './token-stream.ts';
import { consume, getCurrentSpan, ParseError, type TokenStream, tryParse } from './token-stream.ts';
import { matchAt } from './tokens.ts';

/** The canonical form lists each label, and must itself be a valid query. */
const MAX_LISTED_CHARACTERS = 80_000;
const MATCHERS = {
  contains: (label: string, text: string): boolean => label.includes(text),
  'starts with': (label: string, text: string): boolean => label.startsWith(text),
  'ends with': (label: string, text: string): boolean => label.endsWith(text),
};

interface TextPhrase {
  readonly operator: keyof typeof MATCHERS;
  readonly negated: boolean;
  readonly word: string;
  readonly span: Span;
}

/** `contains automatic`, `does not start with "Dr. "`. The text is one word unless it is quoted. */
export function parseTextOperator(stream: TokenStream): TextPhrase | null {
  return tryParse(stream, () => {
    const negated = consume(stream, DOES_NOT);
    const [operator] = TEXT_TESTS.find(([, phrases]) => consume(stream, phrases)) ?? [];
    if (!operator) return null;
    const token = stream.tokens[stream.position];
    const word =
      token?.kind === 'quoted'
        ? token.text
        : token && token.kind !== 'unclosed' && matchAt(/[^\s,;()?]+/y, stream.text, token.start)?.[0];
    if (!word) throw new ParseError(`"${operator}" needs a word or quoted text.`, getCurrentSpan(stream));
    const span = { start: token.start, end: token.kind === 'quoted' ? token.end : token.start + word.length };
    while (stream.tokens[stream.position]?.start < span.end) stream.position++;
    return { operator, negated, word, span };
  });
}

/** The labels that a text phrase matches, in any case. */
export function parseTextTest(stream: TokenStream, column: CodedColumn): Condition | null {
  const phrase = parseTextOperator(stream);
  if (!phrase) return null;
  const { operator, negated, word, span } = phrase;
  if (hasUnknownLabels(column))
    throw new ParseError(`${column.name} is free text in a warehouse: give its exact value in double quotes.`, span);
  const text = word.normalize('NFC').toLowerCase();
  const labels = column.labels.filter((label) => MATCHERS[operator](label.toLowerCase(), text));
  if (labels.length === 0) throw new ParseError(`No value of ${column.name} ${operator} "${word}".`, span);
  if (labels.reduce((length, label) => length + label.length + 4, 0) > MAX_LISTED_CHARACTERS)
    throw new ParseError(
      `${labels.length} values of ${column.name} match, which is more than a query can list. Use a longer text.`,
      span,
    );
  return { ...createSetCondition(column, labels), negated };
}
