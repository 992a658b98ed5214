import { quoteColumn, quoteValue } from '../expression/quote.ts';
import { NAMED_FUNCTIONS } from '../expression/signatures.ts';
import { getExpressionScope } from '../expression/sources.ts';
import { assertKnownOptions } from '../runtime/options.ts';
import { getPresentRows } from '../table/bitmap/column-index.ts';
import { type CodedColumn, type Column, isNumeric, type Table } from '../table/table.ts';
import { assertQueryLength, parseText, type QueryOptions } from './parse-query.ts';
import { quoteNameIfNeeded } from './suggestions.ts';
import { ParseError, ValueParseError } from './token-stream.ts';
import { tokenize } from './tokens.ts';
import { getVocabulary } from './vocabulary.ts';

const MAX_COMPLETIONS = 20;
/** Completion parses the text several times, and nobody types this much. */
const MAX_COMPLETED_LENGTH = 5000;
/** The maximum number of tokens before the cursor that can belong to the name being typed. */
const MAX_PREFIX_TOKENS = 6;
const OPERATORS = {
  number: ['>', '>=', '<', '<=', '=', '!=', 'between'],
  date: ['after', 'before', 'on', 'since', 'between'],
  category: ['=', '!=', 'in ('],
  text: ['=', '!=', 'in ('],
};

/** Applying it replaces the range `start .. end` with `text`. */
export interface Completion {
  readonly kind: 'column' | 'operator' | 'value' | 'keyword';
  readonly label: string;
  readonly text: string;
  readonly start: number;
  readonly end: number;
  readonly column: string | null;
  /** The number of rows with this value. */
  readonly count: number | null;
}

export type CompletionCandidate = Omit<Completion, 'start' | 'end'>;

const frequencyCache = new WeakMap<Int32Array, { counts: Int32Array; order: Int32Array }>();

/** Codes by descending count. Labels that occur once stay unsorted, which avoids sorting a column of identifiers. */
function getLabelFrequencies({ codes, labels }: CodedColumn): { counts: Int32Array; order: Int32Array } {
  const cached = frequencyCache.get(codes);
  if (cached) return cached;
  const counts = new Int32Array(labels.length);
  for (let row = 0; row < codes.length; row++) if (codes[row] >= 0) counts[codes[row]]++;
  const order = new Int32Array(labels.length);
  let length = 0;
  for (let code = 0; code < counts.length; code++) if (counts[code] > 1) order[length++] = code;
  order.subarray(0, length).sort((first, second) => counts[second] - counts[first] || first - second);
  for (let code = 0; code < counts.length; code++) if (counts[code] <= 1) order[length++] = code;
  frequencyCache.set(codes, { counts, order });
  return { counts, order };
}

/** Matches at the start of any word of a name, ignoring case and separators. */
function createPrefixPattern(prefix: string): RegExp {
  const letters = Array.from(prefix.replace(/[\s_-]+/g, ''), RegExp.escape);
  return new RegExp(`(?:^|[\\s_(-])${letters.join('[\\s_-]*')}`, 'iu');
}

function completeValues(
  column: CodedColumn,
  pattern: RegExp,
  formatLabel: (label: string) => string,
): CompletionCandidate[] {
  const { counts, order } = getLabelFrequencies(column);
  const candidates: CompletionCandidate[] = [];
  for (let rank = 0; rank < order.length && candidates.length < MAX_COMPLETIONS; rank++) {
    const label = column.labels[order[rank]];
    if (pattern.test(label))
      candidates.push({
        kind: 'value',
        label,
        text: formatLabel(label),
        column: column.name,
        count: counts[order[rank]],
      });
  }
  return candidates;
}

export function completeKeywords(
  kind: CompletionCandidate['kind'],
  words: readonly string[],
  prefix: string,
): CompletionCandidate[] {
  const matching = words.filter((word) => word.startsWith(prefix.toLowerCase()));
  return matching.map((word) => ({ kind, label: word, text: word, column: null, count: null }));
}

export function completeTest(
  table: Table,
  column: Column,
  hasOperator: boolean,
  prefix: string,
  formatLabel = quoteNameIfNeeded,
): CompletionCandidate[] {
  const values = isNumeric(column) ? [] : completeValues(column, createPrefixPattern(prefix), formatLabel);
  if (hasOperator) return values;
  const present = getPresentRows(column).count;
  const presence = completeKeywords(
    'operator',
    present < table.rowCount ? ['is missing', 'is not missing'] : [],
    prefix,
  );
  const counted = presence.map((candidate) => ({
    ...candidate,
    count: candidate.text === 'is missing' ? table.rowCount - present : present,
  }));
  const operators = [...completeKeywords('operator', OPERATORS[column.type], prefix), ...counted];
  return [...values.slice(0, MAX_COMPLETIONS - operators.length), ...operators];
}

function completeColumns(table: Table, prefix: string): CompletionCandidate[] {
  const pattern = createPrefixPattern(prefix);
  return table.columns
    .filter(({ name }) => pattern.test(name))
    .map(
      ({ name }): CompletionCandidate => ({
        kind: 'column',
        label: name,
        text: quoteColumn(name),
        column: name,
        count: null,
      }),
    );
}

function completeTerm(table: Table, prefix: string): CompletionCandidate[] {
  const pattern = createPrefixPattern(prefix);
  const columns = completeColumns(table, prefix);
  if (prefix === '') return columns;
  const values = getVocabulary(table).categories.flatMap((column) =>
    completeValues(column, pattern, (label) => `${quoteColumn(column.name)} = ${quoteValue(label)}`),
  );
  values.sort((first, second) => (second.count ?? 0) - (first.count ?? 0));
  return [...columns, ...values, ...completeKeywords('keyword', ['not'], prefix)];
}

function findCandidates(table: Table, before: string, prefix: string, options: QueryOptions): CompletionCandidate[] {
  const { stream, result } = parseText(table, before, options);
  const isValid = !(result instanceof ParseError);
  const { expressionError } = stream;
  if (expressionError?.error === result && !stream.incompleteTest && /[-+*/(,]\s*$/.test(before))
    return expressionError.end >= before.trimEnd().length ? completeOperand(table, prefix) : [];
  if (!isValid && !stream.incompleteTest && stream.position < stream.tokens.length) return [];
  const { incompleteTest } = stream;
  const tests = incompleteTest ? completeTest(table, incompleteTest.column, incompleteTest.hasOperator, prefix) : [];
  const needsValue = result instanceof ValueParseError;
  const connectives = isValid && result.length > 0 ? completeKeywords('keyword', ['and', 'or'], prefix) : [];
  return needsValue ? tests : [...tests, ...connectives, ...completeTerm(table, prefix)];
}

/** Completions at `cursor`: columns, operators, and values with their counts, most likely first. */
export function completeQuery(
  table: Table,
  text: string,
  cursor: number = text.length,
  options: QueryOptions = {},
): Completion[] {
  assertKnownOptions(options, {}, 'tableName', 'target');
  assertQueryLength(text);
  return completeText(text, cursor, (before, prefix) => findCandidates(table, before, prefix, options));
}

/** Tries each start of the name being typed. `find` lists what may follow the text `before` it, and matches `prefix`. */
export function completeText(
  text: string,
  cursor: number,
  find: (before: string, prefix: string) => CompletionCandidate[],
): Completion[] {
  const typed = text.slice(0, Math.max(0, cursor));
  if (typed.length > MAX_COMPLETED_LENGTH) return [];
  const tokens = tokenize(typed).slice(-MAX_PREFIX_TOKENS);
  const last = tokens.at(-1);
  const isInWord = last?.end === typed.length && (last.kind === 'word' || last.kind === 'unclosed');
  const rest = last?.kind === 'unclosed' ? /^[^"]*"/ : /^[\p{L}\p{M}\p{N}_]*/u;
  const end = typed.length + (isInWord ? (rest.exec(text.slice(typed.length))?.[0].length ?? 0) : 0);
  const starts = tokens.filter(({ kind }) => kind === 'word' || kind === 'unclosed').map((token) => token.start);
  const completions = new Map<string, Completion>();
  for (const start of isInWord ? starts : [...starts, typed.length]) {
    const prefix = typed.slice(start).replace(/^["'`“‘]/, '');
    if (prefix.length > 100) continue;
    const isAlreadyTyped = (candidate: CompletionCandidate): boolean =>
      !isInWord && candidate.label.length <= prefix.trim().length;
    for (const candidate of find(typed.slice(0, start), prefix)) {
      const key = JSON.stringify([candidate.kind, candidate.column, candidate.label]);
      if (!isAlreadyTyped(candidate) && !completions.has(key)) completions.set(key, { ...candidate, start, end });
    }
  }
  return [...completions.values()].slice(0, MAX_COMPLETIONS);
}

export function completeOperand(table: Table, prefix: string): CompletionCandidate[] {
  const functions = Object.entries(NAMED_FUNCTIONS)
    .filter(([name]) => name.startsWith(prefix.toLowerCase()))
    .map(
      ([name, { usage }]): CompletionCandidate => ({
        kind: 'keyword',
        label: usage,
        text: `${name}(`,
        column: null,
        count: null,
      }),
    );
  return [...completeColumns(getExpressionScope(table), prefix), ...functions];
}
