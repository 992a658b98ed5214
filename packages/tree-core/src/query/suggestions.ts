import { distance } from 'fastest-levenshtein';
import { quoteValue } from '../expression/quote.ts';
import { getSpellingKey } from '../table/label-index.ts';
import { NEGATION_WORDS } from './keywords.ts';
import { getCurrentSpan, type Suggestion, type TokenStream } from './token-stream.ts';
import { splitName } from './vocabulary.ts';

/** Searching more names would add noticeable latency, and would find only more identifiers. */
export const MAX_SUGGESTION_CANDIDATES = 20_000;
const MAX_SUGGESTION_TOKENS = 5;
const MAX_SUGGESTION_LENGTH = 200;
const MAX_SUGGESTION_COUNT = 4;

const keyCache = new WeakMap<readonly string[], string[]>();

function getSpellingKeys(names: readonly string[]): string[] {
  return keyCache.getOrInsertComputed(names, () => names.slice(0, MAX_SUGGESTION_CANDIDATES).map(getSpellingKey));
}

/** From 0 to 1: high for a typo, lower for a substring, otherwise 0. */
function computeSimilarity(typed: string, name: string): number {
  const longer = Math.max(typed.length, name.length);
  const maxEdits = Math.floor(longer / 3);
  if (Math.abs(typed.length - name.length) <= maxEdits) {
    const edits = distance(typed, name);
    const isTransposition = edits === 2 && [...typed].sort().join('') === [...name].sort().join('');
    if (edits <= maxEdits || isTransposition) return 1 - (isTransposition ? 1 : edits) / longer;
  }
  // A short word occurs inside unrelated ones: `men` in `employment`.
  const isSubstring =
    typed.length > 3 ? name.includes(typed) : name.endsWith(typed) || (typed.length === 3 && name.startsWith(typed));
  const sharesStem = name.length >= 4 && typed.startsWith(name.slice(0, 5));
  return isSubstring || sharesStem
    ? (name.startsWith(typed) ? 0.45 : 0.3) + (0.3 * Math.min(typed.length, name.length)) / longer
    : 0;
}

const OPPOSITE_PREFIX = /^(un|non|in|im|ir|dis|ab|a|fe|wo)$/;

/** Whether `name` has the same negations and numbers as `typed`, and a word for each of its words. */
function keepsMeaning(typed: string, name: string): boolean {
  const [typedWords, nameWords] = [splitName(typed), splitName(name)];
  const countNegations = (words: string[]): number => words.filter((word) => NEGATION_WORDS.includes(word)).length;
  const [typedKey, nameKey] = [typedWords.join(''), nameWords.join('')];
  const isOpposite = (word: string, other: string): boolean =>
    other.length >= 4 && word.endsWith(other) && OPPOSITE_PREFIX.test(word.slice(0, -other.length));
  const hasCounterpart = (word: string): boolean =>
    /^\d+$/.test(word)
      ? nameWords.includes(word)
      : typedWords.length === 1 ||
        nameKey.includes(word) ||
        nameWords.some((other) => computeSimilarity(word, other) > 0);
  return (
    countNegations(typedWords) === countNegations(nameWords) &&
    typedWords.every(hasCounterpart) &&
    ![nameKey, ...nameWords].some((word) => isOpposite(typedKey, word) || isOpposite(word, typedKey))
  );
}

/** A name stays unquoted unless it contains a character that has a meaning in the grammar. */
export function quoteNameIfNeeded(name: string): string {
  return /^\p{L}[\p{L}\p{M}\p{N} _-]*$/u.test(name) ? name : quoteValue(name);
}

/** The names most similar to the next few tokens, each as an edit of the query. */
export function findSuggestions(stream: TokenStream, lists: readonly (readonly string[])[]): Suggestion[] {
  const { start } = getCurrentSpan(stream);
  const scored: (Suggestion & { score: number })[] = [];
  for (const [index, token] of stream.tokens
    .slice(stream.position, stream.position + MAX_SUGGESTION_TOKENS)
    .entries()) {
    if (token.kind === 'symbol') continue;
    const typedText = index === 0 ? token.text : stream.text.slice(start, token.end);
    if (typedText.length > MAX_SUGGESTION_LENGTH) break;
    const typed = getSpellingKey(typedText);
    for (const names of lists) {
      for (const [position, key] of getSpellingKeys(names).entries()) {
        const score = computeSimilarity(typed, key) * Math.sqrt(typed.length);
        if (score > 0 && keepsMeaning(typedText, names[position]))
          scored.push({ start, end: token.end, text: names[position], score });
      }
    }
  }
  const best = new Map<string, Suggestion>();
  for (const suggestion of scored.sort((first, second) => second.score - first.score)) {
    if (best.size < MAX_SUGGESTION_COUNT && !best.has(suggestion.text))
      best.set(suggestion.text, { ...suggestion, text: quoteNameIfNeeded(suggestion.text) });
  }
  return [...best.values()];
}
