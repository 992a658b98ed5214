import type { SqlDialect } from '../../sql/sql-dialect.ts';
import { renderDoubleSql, renderTextSql } from '../../sql/sql-dialect.ts';
import {
  OTHER_SPACES,
  renderCastToDoubleSql,
  renderCastToTextSql,
  renderMatchSql,
  renderReplaceSql,
  renderTextListSql,
  renderTrimSql,
  startSteps,
} from '../../sql/sql-text-functions.ts';
import { MARKERS } from '../../table/text/missing-markers.ts';
import type { LabelRules } from '../model-terms/input-rules.ts';
import { listSuffixedKeys } from '../model-terms/input-rules.ts';
import { createFragment, splitIntoLambdas } from './query-builder.ts';

/** Trino compiles a longer `IN` list of one `WHEN` clause to too large a method. */
const MAX_LIST_LENGTH = 100;
const NON_ASCII = /[^\0-\x7f]/;

/** The label of the first entry whose test holds, or NULL. */
function renderLookupSql(
  entries: readonly (readonly [test: string, resultSql: string])[],
  dialect: SqlDialect,
): string[] {
  if (entries.length === 0) return [];
  const whenClauses = entries.map(([test, resultSql]) => createFragment(`\n      WHEN ${test} THEN ${resultSql}`));
  const join = (run: string[]): string => `CASE${run.join('')} END`;
  return (
    splitIntoLambdas(whenClauses, dialect, join)?.map(({ sql }) => sql) ?? [join(whenClauses.map(({ sql }) => sql))]
  );
}

function listInTests(sql: string, texts: readonly string[], dialect: SqlDialect): string[] {
  const length = dialect === 'trino' ? MAX_LIST_LENGTH : texts.length;
  return Array.from(
    { length: Math.ceil(texts.length / length) || 0 },
    (_, index) => `${sql} IN ${renderTextListSql(texts.slice(index * length, (index + 1) * length), dialect)}`,
  );
}

/** One entry per label, which tests for any of its `texts`. */
function listTextEntries(
  sql: string,
  pairs: readonly (readonly [text: string, label: string])[],
  dialect: SqlDialect,
): [string, string][] {
  // No SQL text contains NUL.
  const groups = Map.groupBy(
    pairs.filter(([text]) => !text.includes('\0')),
    ([, label]) => label,
  );
  return [...groups].flatMap(([label, group]) =>
    listInTests(
      sql,
      group.map(([text]) => text),
      dialect,
    ).map((test): [string, string] => [test, renderTextSql(label, dialect)]),
  );
}

function renderNormalizeSql(sql: string, form: 'NFC' | 'NFKC', dialect: SqlDialect): string {
  if (dialect === 'sqlite') return sql;
  return dialect === 'duckdb' ? `nfc_normalize(${sql})` : `normalize(${sql}, ${form})`;
}

function toUpperCharacter(character: string): string {
  const upper = character === 'ß' ? 'ẞ' : character.toUpperCase();
  return [...upper].length === 1 ? upper : character;
}

/** Lowercases at least the characters of `keys`. PostgreSQL's `lower` with the C collation changes only ASCII. */
function renderLowerSql(sql: string, keys: readonly string[], dialect: SqlDialect): string {
  // A final sigma is lowercased by context, which engines do not all apply.
  const lowered =
    keys.some((key) => /[σς]/.test(key)) && dialect !== 'sqlite' ? `replace(lower(${sql}), 'ς', 'σ')` : `lower(${sql})`;
  const characters = [...new Set(keys.join('').replaceAll('ς', 'σ'))].filter(
    (character) => NON_ASCII.test(character) && toUpperCharacter(character) !== character,
  );
  if (dialect !== 'postgresql' || characters.length === 0) return lowered;
  return `translate(${lowered}, '${characters.map(toUpperCharacter).join('')}', '${characters.join('')}')`;
}

/** `normalizeSpelling` without the suffixes, which `listSuffixedKeys` adds to the keys instead. */
function renderKeySql(text: string, rules: LabelRules, dialect: SqlDialect): string {
  const spaced = renderReplaceSql(renderNormalizeSql(text, 'NFKC', dialect), OTHER_SPACES, ' ', dialect);
  const collapsed =
    dialect === 'sqlite'
      ? `replace(replace(replace(${spaced}, ' ', ' ' || char(1)), char(1) || ' ', ''), char(1), '')`
      : `regexp_replace(${spaced}, ' +', ' '${dialect === 'trino' ? '' : ", 'g'"})`;
  return rules.isCaseSensitive
    ? collapsed
    : renderLowerSql(
        collapsed,
        rules.byKey.map(([key]) => key),
        dialect,
      );
}

/** SQLite neither lowercases nor composes characters outside ASCII, so such a key is matched by patterns. */
function listGlobEntries(keySql: string, key: string, label: string, isCaseSensitive: boolean): [string, string][] {
  const toClass = (character: string): string => {
    const upper = isCaseSensitive || !NON_ASCII.test(character) ? character : toUpperCharacter(character);
    if (upper !== character) return `[${character}${upper}]`;
    return '*?['.includes(character) ? `[${character}]` : character;
  };
  return [...new Set([key, key.normalize('NFD')])].map((form) => [
    `${keySql} GLOB ${renderTextSql(Array.from(form, toClass).join(''), 'sqlite')}`,
    renderTextSql(label, 'sqlite'),
  ]);
}

function listKeyEntries(keySql: string, rules: LabelRules, dialect: SqlDialect): [string, string][] {
  const pairs = listSuffixedKeys(rules);
  if (dialect !== 'sqlite')
    return listTextEntries(
      keySql,
      rules.isCaseSensitive ? pairs : pairs.map(([key, label]) => [key.replaceAll('ς', 'σ'), label]),
      dialect,
    );
  const { ascii = [], other = [] } = Object.groupBy(pairs, ([key]) => (NON_ASCII.test(key) ? 'other' : 'ascii'));
  return [
    ...listTextEntries(keySql, ascii, dialect),
    ...other.flatMap(([key, label]) => listGlobEntries(keySql, key, label, rules.isCaseSensitive)),
  ];
}

function listNumberEntries(text: string, { byNumber }: LabelRules, dialect: SqlDialect): [string, string][] {
  if (byNumber.length === 0) return [];
  // Trino writes a double as 7.0E0.
  const isDecimal =
    dialect === 'sqlite'
      ? `${text} NOT GLOB '*[^0-9.+-]*' AND CAST(${text} AS REAL) = ${text}`
      : renderMatchSql(
          text,
          `^[+-]?[0-9]{1,15}([.][0-9]{1,99}${dialect === 'trino' ? '(E-?[0-9]{1,2})?' : ''})?$`,
          dialect,
        );
  const value = renderCastToDoubleSql(text, dialect);
  const entries = byNumber.map(
    ([number, label]) => [`${value} = ${renderDoubleSql(number, dialect)}`, renderTextSql(label, dialect)] as const,
  );
  return renderLookupSql(entries, dialect).map((lookup) => [isDecimal, lookup]);
}

/** `createLabelMatcher` in SQL: the label that a cell matches, NULL if it is missing, or else its text. */
export function renderLabelInputSql(
  column: string,
  labels: readonly string[],
  rules: LabelRules,
  dialect: SqlDialect,
): string {
  const cell = renderCastToTextSql(column, dialect);
  const aliases = rules.bySpelling.filter(([spelling, label]) => spelling !== label);
  const listSpellingEntries = (sql: string): [string, string][] => [
    ...listInTests(sql, labels, dialect).map((test): [string, string] => [test, sql]),
    ...listTextEntries(sql, aliases, dialect),
  ];
  const coalesce = (values: readonly string[]): string =>
    values.length === 1 ? values[0] : `COALESCE(${values.join(', ')})`;
  const normalized = startSteps(dialect, { text: renderNormalizeSql(renderTrimSql(cell, dialect), 'NFC', dialect) })
    .next(({ text }) => ({ text, key: renderKeySql(text, rules, dialect) }))
    .end(({ text, key }) => {
      const isMarker = `lower(${text}) IN ${renderTextListSql(MARKERS, dialect)} AND ${text} NOT IN ${renderTextListSql(rules.notMissing, dialect)}`;
      const isMissing = `${text} IN ${renderTextListSql(rules.missing, dialect)} OR (${isMarker})`;
      const numberLookups = listNumberEntries(text, rules, dialect).map(
        ([test, lookup]) => `CASE WHEN ${test} THEN ${lookup} END`,
      );
      const matched = coalesce([
        ...renderLookupSql(listKeyEntries(key, rules, dialect), dialect),
        ...numberLookups,
        text,
      ]);
      return coalesce([
        ...renderLookupSql(listSpellingEntries(text), dialect),
        `CASE WHEN ${isMissing} THEN NULL ELSE ${matched} END`,
      ]);
    });
  return coalesce([...renderLookupSql(listSpellingEntries(cell), dialect), normalized]);
}
