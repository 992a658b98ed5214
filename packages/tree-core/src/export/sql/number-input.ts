import type { Feature } from '../../model/model.ts';
import type { SqlDialect } from '../../sql/sql-dialect.ts';
import { renderFiniteSql, renderTextSql } from '../../sql/sql-dialect.ts';
import {
  renderCastToDoubleSql,
  renderCastToTextSql,
  renderHasTypeSql,
  renderMatchSql,
  renderReplaceSql,
  renderTrimSql,
  startSteps,
} from '../../sql/sql-text-functions.ts';
import { renderSecondsSql } from '../../sql/time-sql.ts';
import type { DecimalSeparator } from '../../table/input-format.ts';
import { MAGNITUDE_EXPONENTS, WITH_COMMA, WITH_POINT } from '../../table/text/parse-number.ts';
import type { NumberRules } from '../model-terms/input-rules.ts';
import { createNumberRules } from '../model-terms/input-rules.ts';

/** A 32-bit float is read from its text, which is its shortest decimal: 0.3, not 0.30000001192. */
const NUMERIC_TYPES: Readonly<Record<SqlDialect, readonly string[]>> = {
  postgresql: ['int2', 'int4', 'int8', 'numeric', 'float8'],
  sqlite: ['integer', 'real'],
  duckdb: ['u?(tiny|small|big|huge)?int(eger)?', 'double', 'decimal.*'],
  trino: ['(tiny|small|big)int', 'integer', 'double', 'decimal.*'],
};
const SEPARATORS = {
  point: { mark: '.', grouping: ",' ", pattern: WITH_POINT },
  comma: { mark: ',', grouping: ".' ", pattern: WITH_COMMA },
};
/** The exponent is limited so that PostgreSQL can convert the text to `numeric`. */
const PLAIN_NUMBER = '^[+-]?([0-9]+[.]?[0-9]*|[.][0-9]+)(e[+-]?[0-9]{1,3})?$';
const MAX_DOUBLE = '1.7976931348623157e308';

/** Whether unsigned digits are grouped validly for `decimal`. SQLite has no regular expressions. */
function renderIsGroupedSql(digits: string, decimal: DecimalSeparator, dialect: SqlDialect): string {
  const { mark, grouping, pattern } = SEPARATORS[decimal];
  if (dialect !== 'sqlite')
    return renderMatchSql(digits, pattern.source.replaceAll('\\d', '[0-9]').replaceAll('\\.', '[.]'), dialect);
  const [group, digit] = [`[${grouping}]`, '[0-9]'];
  const invalidPatterns = [
    `*${mark}*[.,' ]*`,
    `${group}*`,
    `0*${group}*`,
    `*${digit.repeat(4)}${group}*`,
    `*${group}${digit.repeat(4)}*`,
    `*${group}[^0-9]*`,
    `*${group}${digit}[^0-9]*`,
    // Indian grouping has two digits between commas.
    `*${group}${digit.repeat(2)}[^0-9${decimal === 'point' ? ',' : ''}]*`,
  ];
  return `NOT (${invalidPatterns.map((glob) => `${digits} || ';' GLOB ${renderTextSql(glob, dialect)}`).join(' OR ')})`;
}

/** Converts text in plain notation to a double; any other text is NULL, and never an error. */
export function renderPlainNumberSql(text: string, sentinels: readonly number[], dialect: SqlDialect): string {
  const value = renderFiniteSql(renderCastToDoubleSql(text, dialect), sentinels, dialect);
  // In a comparison with a number, SQLite converts only well-formed text.
  if (dialect === 'sqlite') return `CASE WHEN CAST(${text} AS REAL) = ${text} THEN ${value} END`;
  const magnitude = `abs(CAST(${text} AS numeric))`;
  const checked =
    dialect === 'postgresql'
      ? `CASE WHEN ${magnitude} < 1e-323 THEN 0 WHEN ${magnitude} <= ${MAX_DOUBLE} THEN ${value} END`
      : value;
  return `CASE WHEN ${renderMatchSql(text, PLAIN_NUMBER, dialect)} THEN ${checked} END`;
}

/** `parseNumber` and `resolveNumber` in SQL. */
function renderParsedNumberSql(
  text: string,
  { decimals, units, isFraction, sentinels }: NumberRules,
  dialect: SqlDialect,
): string {
  const replace = (sql: string, searches: Iterable<string>, replacement = ''): string =>
    renderReplaceSql(sql, searches, replacement, dialect);
  const renderPlainSql = (digits: string, decimal: DecimalSeparator): string => {
    const ungrouped = replace(digits, SEPARATORS[decimal].grouping);
    return decimal === 'point' ? ungrouped : replace(ungrouped, ',', '.');
  };
  return startSteps(dialect, {
    cell: replace(replace(replace(renderTrimSql(text, dialect), '\u00a0\u202f', ' '), '−–', '-'), '’', "'"),
  })
    .next(({ cell }) => {
      // A leading apostrophe is the formula guard of CSV output.
      const unguarded = `CASE WHEN ${cell} LIKE '''-%' OR ${cell} LIKE '''+%' THEN substr(${cell}, 2) ELSE ${cell} END`;
      return {
        side: `CASE WHEN ${cell} LIKE '_=%' THEN '0' WHEN ${cell} LIKE '>%' THEN '1' WHEN ${cell} LIKE '<%' THEN '-1' ELSE '0' END`,
        body: `trim(rtrim(ltrim(${replace(unguarded, units)}, '<>=≤≥ '), '+'))`,
        hasUnit: `CASE WHEN ${replace(cell, units)} <> ${cell} THEN 'y' ELSE '' END`,
        scale: isFraction ? `CASE WHEN replace(${cell}, '%', '') <> ${cell} THEN 'e-2' ELSE '' END` : "''",
      };
    })
    .next(({ side, body, hasUnit, scale }) => {
      const letters = Object.keys(MAGNITUDE_EXPONENTS).join('');
      const number = `rtrim(${body}, '${letters}')`;
      const scales = Object.entries(MAGNITUDE_EXPONENTS).map(
        ([suffix, exponent]) =>
          `WHEN '${suffix}' THEN ${suffix === 'm' ? `CASE WHEN ${hasUnit} <> '' THEN 'e6' END` : `'e${exponent}'`}`,
      );
      return {
        side,
        body: `lower(${number})`,
        scale: `CASE substr(${body}, length(${number}) + 1) WHEN '' THEN ${scale} ${scales.join(' ')} END`,
      };
    })
    .next(({ side, body, scale }) => ({
      side,
      sign: `CASE WHEN ${body} LIKE '-%' OR ${body} LIKE '%-' OR ${body} LIKE '(%)' THEN '-' ELSE '' END`,
      digits: `trim(CASE WHEN ${body} LIKE '(%)' THEN substr(${body}, 2, length(${body}) - 2) WHEN ${body} LIKE '-%' OR ${body} LIKE '+%' THEN substr(${body}, 2) WHEN ${body} LIKE '%-' THEN substr(${body}, 1, length(${body}) - 1) ELSE ${body} END)`,
      scale,
    }))
    .next(({ side, sign, digits, scale }) => {
      const readings = decimals.map(
        (decimal) => `WHEN ${renderIsGroupedSql(digits, decimal, dialect)} THEN ${renderPlainSql(digits, decimal)}`,
      );
      return {
        side,
        plain: `${sign} || CASE WHEN ${digits} LIKE '-%' OR ${digits} LIKE '+%' THEN NULL ${readings.join(' ')} END || ${scale}`,
      };
    })
    .end(({ side, plain }) => {
      const bound = renderPlainNumberSql(plain, [], dialect);
      const offset = `${renderCastToDoubleSql(side, dialect)} * (abs(${bound}) / ${2 ** 52} + 1e-300)`;
      return `CASE WHEN ${side} = '0' THEN ${renderPlainNumberSql(plain, sentinels, dialect)} ELSE ${bound} + ${offset} END`;
    });
}

/** The value of a number feature as a double, from a column of any numeric or text type. */
export function renderNumberInputSql(column: string, feature: Feature, dialect: SqlDialect): string {
  const rules = createNumberRules(feature);
  const parsed = renderParsedNumberSql(renderCastToTextSql(column, dialect), rules, dialect);
  // A column of times has no cast to a double.
  if (rules.timeNotation) return `COALESCE(${renderSecondsSql(column, rules.timeNotation, dialect)}, ${parsed})`;
  const typed = renderFiniteSql(renderCastToDoubleSql(column, dialect), rules.sentinels, dialect);
  return `CASE WHEN ${renderHasTypeSql(column, NUMERIC_TYPES[dialect], dialect)} THEN ${typed}\n    WHEN ${column} IS NOT NULL THEN ${parsed} END`;
}
