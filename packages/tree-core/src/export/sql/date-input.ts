import type { Feature } from '../../model/model.ts';
import type { SqlDialect } from '../../sql/sql-dialect.ts';
import { renderFiniteSql, renderInstantSql, SQLITE_EPOCH } from '../../sql/sql-dialect.ts';
import {
  renderCastToDoubleSql,
  renderCastToTextSql,
  renderHasTypeSql,
  renderMatchSql,
  renderPositionSql,
  renderReplaceSql,
  renderSplitSql,
  renderTextListSql,
  renderTrimSql,
  startSteps,
} from '../../sql/sql-text-functions.ts';
import { MILLISECONDS_PER_DAY } from '../../table/cells.ts';
import type { DateOrder } from '../../table/input-format.ts';
import type { DateRules } from '../model-terms/input-rules.ts';
import { createDateRules } from '../model-terms/input-rules.ts';
import { renderPlainNumberSql } from './number-input.ts';

/** `WHEN` clauses that give the milliseconds since 1970 of a typed column. None depends on the session's time zone. */
function listTypedCases(column: string, dialect: SqlDialect): [test: string, value: string][] {
  const hasType = (...types: string[]): string => renderHasTypeSql(column, types, dialect);
  if (dialect === 'sqlite') {
    const day = `substr(${column}, 1, 10)`;
    const isIsoText = `date(${day}, '+0 days') = ${day} AND julianday(${column}) IS NOT NULL`;
    const isJulianDay = `${hasType('integer', 'real')} AND ${column} BETWEEN 1e6 AND 5e6`;
    return [[`(${isIsoText}) OR (${isJulianDay})`, renderInstantSql(column, dialect)]];
  }
  if (dialect === 'trino') {
    return [
      [
        hasType('timestamp.* with time zone'),
        `round(to_unixtime(CAST(${column} AS timestamp(3) with time zone)) * 1000)`,
      ],
      [
        hasType('date', 'timestamp.*'),
        `date_diff('millisecond', TIMESTAMP '1970-01-01 00:00:00', CAST(${column} AS timestamp(3)))`,
      ],
    ];
  }
  const renderEpoch = (type: string): string =>
    dialect === 'duckdb'
      ? `epoch_ms(CAST(${column} AS ${type}))`
      : `floor(extract(epoch FROM CAST(${column} AS ${type})) * 1000)`;
  return [
    [hasType(dialect === 'duckdb' ? 'timestamp.*(tz.*|with time zone)' : 'timestamptz'), renderEpoch('timestamptz')],
    [hasType('date', dialect === 'duckdb' ? 'timestamp.*' : 'timestamp'), renderEpoch('timestamp')],
  ];
}

/** The days since 1970 of YYYY-MM-DD text; any other text is NULL, and never an error. */
function renderEpochDaySql(text: string, dialect: SqlDialect): string {
  if (dialect === 'sqlite')
    return `CASE WHEN date(${text}, '+0 days') = ${text} THEN julianday(${text}) - ${SQLITE_EPOCH} END`;
  const isWellFormed = renderMatchSql(text, '^[1-9][0-9]{3}-(0[1-9]|1[0-2])-[0-3][0-9]$', dialect);
  if (dialect !== 'postgresql')
    return `CASE WHEN ${isWellFormed} THEN date_diff('day', DATE '1970-01-01', TRY_CAST(${text} AS date)) END`;
  const date = `CAST(left(${text}, 8) || '01' AS date) + (CAST(right(${text}, 2) AS integer) - 1)`;
  return `CASE WHEN ${isWellFormed} THEN CASE WHEN to_char(${date}, 'YYYY-MM-DD') = ${text} THEN ${date} - DATE '1970-01-01' END END`;
}

function renderIsoDaySql(maxYear: number, year: string, month: string, day: string): string {
  const pad = (part: string): string => `CASE WHEN length(${part}) = 1 THEN '0' ELSE '' END || ${part}`;
  const [lastCentury, lastYear] = [Math.floor(maxYear / 100), String(maxYear).slice(-2)];
  const century = `CASE WHEN length(${year}) <> 2 THEN '' WHEN ${year} <= '${lastYear}' THEN '${lastCentury}' ELSE '${lastCentury - 1}' END`;
  return `${century} || ${year} || '-' || ${pad(month)} || '-' || ${pad(day)}`;
}

/** `parseDate` and `resolveDate` in SQL, for dates without names. Digits alone are converted as `convertNumberToDate` does. */
function renderParsedDateSql(text: string, rules: DateRules, dialect: SqlDialect): string {
  const replace = (sql: string, searches: Iterable<string>, replacement = ''): string =>
    renderReplaceSql(sql, searches, replacement, dialect);
  const split = (sql: string, separator: string): [string, string] => renderSplitSql(sql, separator, dialect);
  const toNumber = (digits: string): string => renderCastToDoubleSql(`'0' || ${digits}`, dialect);
  const isDigits = (sql: string): string => `ltrim(${sql}, '0123456789') = ''`;
  return startSteps(dialect, { cell: renderTrimSql(text, dialect) })
    .next(({ cell }) => {
      const cleaned = replace(
        replace(replace(`lower(${cell})`, ['utc', 'gmt', 'z']), ['t', ', ', '\u202f'], ' '),
        ['. '],
        '.',
      );
      const isMissing = `${cell} IN ${renderTextListSql(['', ...rules.missing], dialect)}`;
      return { cell: `CASE WHEN NOT ${isMissing} THEN ${cleaned} END` };
    })
    .next(({ cell }) => ({ day: split(cell, ' ')[0], time: replace(replace(split(cell, ' ')[1], [' ']), ',', '.') }))
    .next(({ day, time }) => {
      const zoneStart = renderPositionSql(replace(time, '-', '+'), '+', dialect);
      const parts = split(replace(day, './', '-'), '-');
      return {
        day,
        first: parts[0],
        rest: parts[1],
        clock: `substr(${time}, 1, ${zoneStart} - 1)`,
        zone: replace(`substr(${time}, ${zoneStart})`, ':'),
      };
    })
    .next(({ day, first, rest, clock, zone }) => {
      const [hour, afterHour] = split(replace(clock, ['am', 'pm']), ':');
      const meridiem = `CASE WHEN ${clock} LIKE '%am' THEN '0' WHEN ${clock} LIKE '%pm' THEN '12' ELSE '' END`;
      return { day, first, middle: split(rest, '-')[0], last: split(rest, '-')[1], hour, afterHour, meridiem, zone };
    })
    .next(({ day, first, middle, last, hour, afterHour, meridiem, zone }) => {
      const isCompact = rules.acceptsSerials ? `length(${day}) = 8 AND ${middle} = ''` : '1 = 0';
      const renderReading = (order: DateOrder): string => {
        const dayFirst = renderIsoDaySql(rules.maxYear, last, middle, first);
        const yearLast =
          order === 'dmy'
            ? dayFirst
            : `CASE WHEN ${day} LIKE '%.%' THEN ${dayFirst} ELSE ${renderIsoDaySql(rules.maxYear, last, first, middle)} END`;
        const compact = `substr(${day}, 1, 4) || '-' || substr(${day}, 5, 2) || '-' || substr(${day}, 7)`;
        const month = `CASE WHEN length(${middle}) = 4 THEN ${renderIsoDaySql(rules.maxYear, middle, first, "'1'")} ELSE ${first} || '-' || ${middle} || '-01' END`;
        return `CASE WHEN ${isCompact} THEN ${compact} WHEN ${last} = '' AND ${day} NOT LIKE '%.%' THEN ${month} WHEN length(${first}) = 4 THEN ${renderIsoDaySql(rules.maxYear, first, middle, last)} ELSE ${yearLast} END`;
      };
      const [second, fraction] = split(`substr(${afterHour}, 4)`, '.');
      return {
        preferred: renderReading(rules.orders[0]),
        fallback: rules.orders.length > 1 ? renderReading(rules.orders[1]) : "''",
        serial: rules.acceptsSerials ? `CASE WHEN ${last} = '' AND ${hour} = '' THEN ${day} END` : "''",
        hour,
        minute: `substr(${afterHour}, 1, 2)`,
        second,
        millisecond: `substr(${fraction} || '000', 1, 3)`,
        meridiem,
        zone,
      };
    })
    .next(({ preferred, fallback, serial, hour, minute, second, millisecond, meridiem, zone }) => {
      const [preferredDay, fallbackDay] = [preferred, fallback].map((reading) => renderEpochDaySql(reading, dialect));
      const isAmbiguous = rules.hasOrder ? '1 = 0' : `${preferredDay} <> ${fallbackDay}`;
      const hours = `CASE WHEN ${meridiem} = '' THEN ${toNumber(hour)} ELSE ${toNumber(meridiem)} + CASE WHEN ${hour} = '12' THEN 0 ELSE ${toNumber(hour)} END END`;
      const offset = `CASE WHEN ${zone} LIKE '-%' THEN -1 ELSE 1 END * (${toNumber(`substr(${zone}, 2, 2)`)} * 60 + ${toNumber(`substr(${zone}, 4, 2)`)})`;
      const hasDigits = `${isDigits(`${hour} || ${minute} || ${second} || ${millisecond} || substr(${zone}, 2)`)} AND length(${hour}) < 3 AND length(${second}) < 3`;
      const isValidTime = `${toNumber(hour)} < 24 AND ${toNumber(minute)} < 60 AND ${toNumber(second)} <= 60`;
      const time = `((${hours}) * 60 + ${toNumber(minute)} - ${offset}) * 60000 + ${toNumber(second)} * 1000 + ${toNumber(millisecond)}`;
      const toText = (sql: string): string => renderCastToTextSql(`CAST(${sql} AS bigint)`, dialect);
      return {
        days: toText(`CASE WHEN ${isAmbiguous} THEN NULL ELSE COALESCE(${preferredDay}, ${fallbackDay}) END`),
        time: toText(`CASE WHEN ${hasDigits} THEN CASE WHEN ${isValidTime} THEN ${time} END END`),
        serial,
      };
    })
    .end(({ days, time, serial }) => {
      const instant = `${renderCastToDoubleSql(days, dialect)} * ${MILLISECONDS_PER_DAY} + ${renderCastToDoubleSql(time, dialect)}`;
      const serialDay = renderPlainNumberSql(serial, [], dialect);
      const serialInstant = `CASE WHEN ${serialDay} BETWEEN 3000 AND 199999.999 THEN round((${renderCastToDoubleSql(serial, dialect)} - 25569) * 86400) * 1000 END`;
      return renderFiniteSql(
        rules.acceptsSerials ? `COALESCE(${instant}, ${serialInstant})` : `(${instant})`,
        rules.sentinels,
        dialect,
      );
    });
}

/** The value of a date feature as milliseconds since 1970, from a column of dates, timestamps or text. */
export function renderDateInputSql(column: string, feature: Feature, dialect: SqlDialect): string {
  const rules = createDateRules(feature);
  // A numeric column has no cast to a timestamp, and the text of a typed one is parsed like any other.
  const typedCases = rules.hasSerials ? [] : listTypedCases(column, dialect);
  const whenClauses = typedCases.map(
    ([test, value]) =>
      `WHEN ${test} THEN ${renderFiniteSql(renderCastToDoubleSql(value, dialect), rules.sentinels, dialect)}\n    `,
  );
  const parsed = renderParsedDateSql(renderCastToTextSql(column, dialect), rules, dialect);
  return `CASE ${whenClauses.join('')}WHEN ${column} IS NOT NULL THEN ${parsed} END`;
}
