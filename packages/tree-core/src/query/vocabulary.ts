import { findLabelsBySpelling, getSpellingKey } from '../table/label-index.ts';
import { type CodedColumn, type Column, isNumeric, type Table } from '../table/table.ts';
import {
  AGE_NAMES,
  COMPARISONS,
  FEMALE,
  LINKS,
  MALE,
  NEGATION_WORDS,
  NO,
  NUMBER_WORDS,
  ORDINALS,
  ROW_NOUNS,
  SEX_NAMES,
  UNITS,
  YES,
} from './keywords.ts';

/** The names and aliases of a table's columns. */
interface Vocabulary {
  readonly names: readonly string[];
  readonly aliases: readonly string[];
  readonly columnByName: ReadonlyMap<string, Column>;
  readonly columnsByAlias: ReadonlyMap<string, readonly Column[]>;
  /** By each run of consecutive words of a name, other than the whole name. */
  readonly columnsByWords: ReadonlyMap<string, readonly Column[]>;
  /** Yes/no columns, by the stem of their name. */
  readonly columnsByStem: ReadonlyMap<string, readonly Column[]>;
  /** The columns searched for a value without a column name. Free text is excluded, because it contains every word. */
  readonly categories: readonly CodedColumn[];
  /** The `getPrefixKey` of every name, word of a name and category label. */
  readonly prefixKeys: ReadonlySet<string>;
}

const vocabularies = new WeakMap<readonly Column[], Vocabulary>();

const SYNONYMS = new Set([...YES, ...NO, ...FEMALE, ...MALE]);
const NUMBER_SPELLINGS = new Map(
  [...ORDINALS, ...NUMBER_WORDS.map((word, number) => [word, String(number)])].flatMap(([word, digits]) => [
    [word, digits],
    [digits, word],
  ]),
);
const MAX_NAME_WORDS = 6;
const MIN_PARTIAL_NAME_LENGTH = 4;
/** These words of a name do not say what it measures. */
const GENERIC_WORDS = new Set(
  [
    ...LINKS,
    ...COMPARISONS.flatMap(([, phrases]) => phrases),
    ROW_NOUNS,
    NEGATION_WORDS,
    [...UNITS].map((unit) => unit.replace(/s$/, '')),
  ].flat(),
);

/** What the inflections of a word share: `churn`, `churned` and `churners`; `survived` and `survival`. */
function getStem(word: string): string {
  return word.toLowerCase().replace(/(?<=\p{L}{4})(e?s|e|ed|ing|[eo]rs?|al)$/u, '');
}

export function splitName(name: string): string[] {
  return (
    name
      .replace(/(\p{Ll})(\p{Lu})/gu, '$1 $2')
      .toLowerCase()
      .match(/[\p{L}\p{M}\p{N}]+/gu) ?? []
  );
}

export function getUnit(column: Pick<Column, 'name' | 'type'>): string | null {
  const words = splitName(column.name);
  const last = words[words.length - 1];
  return column.type === 'number' && words.length > 1 && UNITS.has(last) ? last : null;
}

export function getAliases(column: Pick<Column, 'name' | 'type'>): string[] {
  const words = splitName(column.name);
  const stem = (getUnit(column) ? words.slice(0, -1) : words).join(' ');
  const synonyms = [AGE_NAMES, SEX_NAMES].find((group) => group.includes(stem));
  return synonyms ?? (getUnit(column) ? [stem] : []);
}

function getPrefixKey(text: string): string {
  return text
    .slice(0, 32)
    .normalize('NFKC')
    .toLowerCase()
    .replace(/[\s_-]/g, '')
    .slice(0, 4);
}

/** A quick test that rejects most phrases of several words, before they are looked up in each column. */
export function mayBeName(table: Table, text: string): boolean {
  const { prefixKeys } = getVocabulary(table);
  const respelled = respellNumber(text);
  return prefixKeys.has(getPrefixKey(text)) || (respelled !== text && prefixKeys.has(getPrefixKey(respelled)));
}

function listWordRuns(words: readonly string[]): Set<string> {
  const runs = new Set<string>();
  for (let start = 0; start < words.length && words.length <= MAX_NAME_WORDS; start++) {
    for (let end = start + 1; end <= words.length; end++) runs.add(words.slice(start, end).join(' '));
  }
  return runs;
}

export function getVocabulary({ columns }: Table): Vocabulary {
  const cached = vocabularies.get(columns);
  if (cached) return cached;
  const columnsByAlias = new Map<string, Column[]>();
  const columnsByWords = new Map<string, Column[]>();
  const columnsByStem = new Map<string, Column[]>();
  for (const column of columns) {
    for (const alias of getAliases(column)) columnsByAlias.getOrInsert(alias, []).push(column);
    const words = splitName(column.name);
    for (const run of listWordRuns(words)) columnsByWords.getOrInsert(run, []).push(column);
    const verb = words[0] === 'is' || words[0] === 'has' ? words.slice(1) : words;
    if (verb.length === 1) columnsByStem.getOrInsert(getStem(verb[0]), []).push(column);
  }
  const categories = columns.filter((column): column is CodedColumn => column.type === 'category');
  const texts = [
    ...columns.map(({ name }) => name),
    ...columnsByWords.keys(),
    ...categories.flatMap(({ labels }) => labels),
  ];
  const vocabulary = {
    names: columns.map((column) => column.name),
    aliases: [...columnsByAlias.keys()],
    columnByName: new Map(columns.map((column) => [column.name, column])),
    columnsByAlias,
    columnsByWords,
    columnsByStem,
    categories,
    prefixKeys: new Set(texts.map(getPrefixKey)),
  };
  vocabularies.set(columns, vocabulary);
  return vocabulary;
}

/** The columns that `text` names: directly, or else by an alias. */
export function findColumnsByName(table: Table, text: string): Column[] {
  const { names, aliases, columnByName, columnsByAlias } = getVocabulary(table);
  const directMatches = findLabelsBySpelling(names, text).flatMap((name) => columnByName.get(name) ?? []);
  return directMatches.length > 0
    ? directMatches
    : findLabelsBySpelling(aliases, text).flatMap((alias) => columnsByAlias.get(alias) ?? []);
}

/** The only column whose name has the words of `text`, or the yes/no column whose name it inflects. */
export function findColumnByWords(table: Table, text: string): Column | undefined {
  const { columnsByWords, columnsByStem } = getVocabulary(table);
  const words = text.toLowerCase().split(/[\s_-]+/);
  const key = words.join(' ');
  if (key.length < MIN_PARTIAL_NAME_LENGTH || !/^\p{L}/u.test(key)) return undefined;
  if (words.every((word) => GENERIC_WORDS.has(word) || ROW_NOUNS.includes(word.replace(/s$/, '')))) return undefined;
  const verbColumns = columnsByStem.get(getStem(key));
  const columns =
    columnsByWords.get(key) ??
    columnsByWords.get(key.replace(/s$/, '')) ??
    (verbColumns?.every(isBooleanColumn) ? verbColumns : undefined);
  return columns?.length === 1 ? columns[0] : undefined;
}

export function findAgeColumn(table: Table): Column | null {
  const columns = findColumnsByName(table, 'age');
  return columns.length === 1 && columns[0].type === 'number' ? columns[0] : null;
}

function findLabelsAmong(column: CodedColumn, words: readonly string[]): string[] {
  return [...new Set(words.flatMap((word) => findLabelsBySpelling(column.labels, word)))];
}

/**
 * A single letter abbreviates a word only next to its opposite and few other labels: F is also a grade, and M a size.
 */
function findSynonymLabels(column: CodedColumn, word: string): string[] {
  for (const [group, opposite] of [
    [YES, NO],
    [NO, YES],
    [FEMALE, MALE],
    [MALE, FEMALE],
  ]) {
    if (!group.includes(word)) continue;
    const isPair = column.labels.length <= 3 && findLabelsAmong(column, opposite).length > 0;
    const isSex = SEX_NAMES.includes(column.name.toLowerCase());
    const labels = findLabelsAmong(column, group).filter((label) => label.length > 1 || isPair || isSex);
    const isBinary = column.labels.length === 2 && column.labels.includes('0') && column.labels.includes('1');
    return isBinary && (group === YES || group === NO) ? [group === YES ? '1' : '0'] : labels;
  }
  return [];
}

const UNQUALIFIED_LABELS = new WeakMap<readonly string[], Map<string, string[]>>();
const MAX_QUALIFIED_LABELS = 1000;

/** `credit card` for `Credit card (automatic)`. */
function findQualifiedLabels({ labels }: CodedColumn, text: string): string[] {
  const labelsByKey = UNQUALIFIED_LABELS.getOrInsertComputed(labels, () =>
    Map.groupBy(
      labels.length <= MAX_QUALIFIED_LABELS ? labels.filter((label) => /\S \([^()]+\)$/.test(label)) : [],
      (label) => getSpellingKey(label.slice(0, label.lastIndexOf(' ('))),
    ),
  );
  return labelsByKey.size > 0 ? (labelsByKey.get(getSpellingKey(text)) ?? []) : [];
}

/** `2 year` for `two year`, `1st` for `first`, and the reverse. */
function respellNumber(text: string): string {
  const word = /^\w+/.exec(text)?.[0].toLowerCase() ?? '';
  const respelled = NUMBER_SPELLINGS.get(word);
  // A number alone is a value of its own.
  const isWhole = word.length === text.length && !ORDINALS.flat().includes(word);
  return respelled === undefined || isWhole ? text : respelled + text.slice(word.length);
}

/** The other spellings of a label that `text` may be: its singular, or with a number in words or digits. */
export function listImpliedSpellings(text: string): string[] {
  const singular = /\p{L}{4}s$/iu.test(text.slice(-5)) ? text.replace(/(?<=i)ves$/i, 'fes').slice(0, -1) : text;
  return [...new Set([singular, respellNumber(text), respellNumber(singular)])].filter((spelling) => spelling !== text);
}

/** The labels that `text` implies if none matches its spelling: a synonym, one of `spellings`, or one with a remark. */
export function findImpliedLabels(column: CodedColumn, text: string, spellings = listImpliedSpellings(text)): string[] {
  const synonyms = SYNONYMS.has(text.toLowerCase()) ? findSynonymLabels(column, text.toLowerCase()) : [];
  if (synonyms.length > 0) return synonyms;
  const labels = spellings.length > 0 ? findLabelsAmong(column, spellings) : [];
  return labels.length > 0 ? labels : findQualifiedLabels(column, text);
}

/** The labels that say a row lacks what the column names, such as `No` in `InternetService` or `none` in `garage`. */
export function findAbsenceLabels(column: CodedColumn): string[] {
  const labels = column.type === 'category' ? findLabelsAmong(column, ['no', 'none']) : [];
  return labels.length < column.labels.length ? labels : [];
}

const binaryCache = new WeakMap<Float64Array, boolean>();

/** Whether the column name alone can mean yes: it holds yes and no, or only 0 and 1. */
export function isBooleanColumn(column: Column): boolean {
  if (!isNumeric(column)) {
    return column.type === 'category' && column.labels.length <= 4 && findSynonymLabels(column, 'yes').length > 0;
  }
  const isBinary = binaryCache.getOrInsertComputed(column.values, (values) =>
    values.every((value) => !value || value === 1),
  );
  return isBinary && column.type === 'number';
}
