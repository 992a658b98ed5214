import { quoteColumn } from '../expression/quote.ts';
import { formatNames } from '../runtime/names.ts';
import { findLabelsBySpelling } from '../table/label-index.ts';
import type { CodedColumn, Column } from '../table/table.ts';
import type { TokenStream } from './token-stream.ts';
import { createReplacements, getSpanFrom, ParseError } from './token-stream.ts';
import type { Token } from './tokens.ts';
import {
  findColumnByWords,
  findColumnsByName,
  findImpliedLabels,
  getVocabulary,
  isBooleanColumn,
  listImpliedSpellings,
  mayBeName,
} from './vocabulary.ts';

/** A name with more tokens must be quoted. */
const MAX_NAME_TOKENS = 24;
/** An unquoted name with more characters must be quoted, which keeps the matching of a long token linear. */
const MAX_NAME_LENGTH = 500;
const PREFIX_TOKENS = 5;

/** What the next `length` tokens refer to. Matching never advances the stream. */
export interface NameMatch<Referent> {
  readonly length: number;
  readonly text: string;
  readonly referents: readonly Referent[];
  /** The text is only a part or an inflection of a column's name. */
  readonly isPartial?: boolean;
}

export interface ColumnValues {
  readonly column: CodedColumn;
  readonly labels: readonly string[];
}

export function findLongestMatch<Referent>(
  stream: TokenStream,
  findMatches: (text: string) => Referent[],
  isInVocabulary = true,
): NameMatch<Referent> | null {
  const ahead = stream.tokens.slice(stream.position, stream.position + (stream.isCanonical ? 1 : MAX_NAME_TOKENS));
  const quote = ahead.findIndex(({ kind }) => kind === 'quoted' || kind === 'unclosed');
  // Only a name of a few tokens can be shorter than a prefix, or a code in free text.
  const prefix =
    ahead.length > PREFIX_TOKENS ? stream.text.slice(ahead[0].start, ahead[0].start + MAX_NAME_LENGTH) : '';
  const maxLength = prefix && isInVocabulary && !mayBeName(stream.table, prefix) ? PREFIX_TOKENS : ahead.length;
  for (let length = Math.min(maxLength, quote < 0 ? ahead.length : Math.max(quote, 1)); length > 0; length--) {
    if (ahead[0].kind === 'unclosed') return null;
    if (quote !== 0 && ahead[length - 1].end - ahead[0].start > MAX_NAME_LENGTH) continue;
    const text = quote === 0 ? ahead[0].text : stream.text.slice(ahead[0].start, ahead[length - 1].end);
    const referents = findMatches(text);
    if (referents.length > 0) return { length, text, referents };
  }
  return null;
}

/**
 * The parser backtracks, and asks for the names at one position many times. A match depends only on the text ahead, so
 * a repeated phrase is matched once too.
 */
function memoize<Match>(match: (stream: TokenStream) => Match): (stream: TokenStream) => Match {
  const caches = new WeakMap<readonly Token[], Map<number | string, Match>>();
  return (stream) => {
    const { tokens, position, text, isCanonical } = stream;
    const cache = caches.getOrInsertComputed(tokens, () => new Map());
    return cache.getOrInsertComputed(position * 2 + Number(isCanonical), () => {
      const end = tokens[Math.min(position + 2 * MAX_NAME_TOKENS, tokens.length) - 1]?.end;
      return cache.getOrInsertComputed(
        `${Number(isCanonical)}${text.slice(tokens[position]?.start ?? text.length, end)}`,
        () => match(stream),
      );
    });
  };
}

const matchWholeName = memoize((stream) =>
  findLongestMatch(stream, (text) => {
    const columns = findColumnsByName(stream.table, text);
    if (columns.length > 0 || !text.endsWith('s')) return columns;
    const singular = text.slice(0, -1);
    return findColumnsByName(stream.table, singular).filter((column) => singular.length > 3 || isBooleanColumn(column));
  }),
);

function matchPartialName(stream: TokenStream): NameMatch<Column> | null {
  if (stream.isCanonical || stream.tokens[stream.position]?.kind !== 'word') return null;
  const match = findLongestMatch(stream, (text) => [findColumnByWords(stream.table, text) ?? []].flat());
  return match && match.length > Math.max(matchBareValue(stream)?.length ?? 0, matchWholeName(stream)?.length ?? 0)
    ? { ...match, isPartial: true }
    : null;
}

/** A whole name, or else words of only one name. Two such parts in a row may be one unknown term: `phone support`. */
export const matchColumn = memoize((stream): NameMatch<Column> | null => {
  const partial = matchPartialName(stream);
  const isCompound = partial && matchPartialName({ ...stream, position: stream.position + partial.length });
  return partial && !isCompound ? partial : matchWholeName(stream);
});

/** Labels of one column. Several mean that the text is an alternative spelling of each. */
export function matchLabels(stream: TokenStream, column: CodedColumn): NameMatch<string> | null {
  if (stream.isCanonical && stream.tokens[stream.position]?.kind !== 'quoted') return null;
  return findLongestMatch(
    stream,
    (text) => {
      const labels = findLabelsBySpelling(column.labels, text);
      return labels.length > 0 ? labels : findImpliedLabels(column, text);
    },
    column.type === 'category',
  );
}

/**
 * A value without a column name, in every category that has it. A bare number never matches. Free text is searched only
 * for a quoted value, or a code of letters and digits.
 */
export const matchBareValue = memoize((stream): NameMatch<ColumnValues> | null => {
  const { categories } = getVocabulary(stream.table);
  const findInColumns = (
    columns: readonly CodedColumn[],
    findMatches: (column: CodedColumn) => string[],
  ): ColumnValues[] =>
    columns.flatMap((column) => {
      const labels = findMatches(column);
      return labels.length > 0 ? [{ column, labels }] : [];
    });
  return findLongestMatch(stream, (text) => {
    if (/^[-+.\d]*$/.test(text)) return [];
    const candidates = /^[\p{L}\p{N}]+$/u.test(text) || mayBeName(stream.table, text) ? categories : [];
    const spelled = findInColumns(candidates, (column) => findLabelsBySpelling(column.labels, text));
    const exact = spelled.filter(({ labels }) => labels[0] === text);
    if (spelled.length > 0) return exact.length > 0 ? exact : spelled;
    const spellings = candidates.length > 0 ? listImpliedSpellings(text) : [];
    const implied =
      text.length > 1 ? findInColumns(candidates, (column) => findImpliedLabels(column, text, spellings)) : [];
    const mayBeIdentifier =
      stream.tokens[stream.position].kind === 'quoted' || /^(?=\S*\d)(?=\S*\p{L})\S{3,}$/u.test(text);
    if (implied.length > 0 || !mayBeIdentifier) return implied;
    const textColumns = stream.table.columns.filter((column): column is CodedColumn => column.type === 'text');
    return findInColumns(textColumns, (column) => findLabelsBySpelling(column.labels, text));
  });
});

export function consumeColumn(stream: TokenStream): Column | null {
  const match = matchColumn(stream);
  return match && consumeMatchedColumn(stream, match);
}

export function consumeMatchedColumn(stream: TokenStream, match: NameMatch<Column>): Column {
  const first = stream.position;
  stream.position += match.length;
  if (match.isPartial) stream.partialNames.set(match.text, match.referents[0].name);
  if (match.referents.length === 1) return match.referents[0];
  const names = match.referents.map((column) => column.name);
  const span = getSpanFrom(stream, first);
  throw new ParseError(`"${match.text}" matches several columns: ${formatNames(names)}.`, span, () =>
    createReplacements(span, names.map(quoteColumn)),
  );
}
