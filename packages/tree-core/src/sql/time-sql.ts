import type { TimeNotation } from '../table/input-format.ts';
import type { SqlDialect } from './sql-dialect.ts';
import {
  renderCastToDoubleSql,
  renderCastToTextSql,
  renderReplaceSql,
  renderSplitSql,
  renderTrimSql,
  startSteps,
} from './sql-text-functions.ts';

/** `parseTime` in SQL, for a column of text, times or intervals. Any other text is NULL, and never an error. */
export function renderSecondsSql(column: string, notation: TimeNotation, dialect: SqlDialect): string {
  const replace = (sql: string, searches: Iterable<string>, replacement = ''): string =>
    renderReplaceSql(sql, searches, replacement, dialect);
  const split = (sql: string, separator: string): [string, string] => renderSplitSql(sql, separator, dialect);
  const toNumber = (digits: string): string => renderCastToDoubleSql(`'0' || ${digits}`, dialect);
  return startSteps(dialect, { cell: `lower(${renderTrimSql(renderCastToTextSql(column, dialect), dialect)})` })
    .next(({ cell }) => ({
      sign: `CASE WHEN ${cell} LIKE '-%' THEN '-' ELSE '' END`,
      meridiem: `CASE WHEN ${cell} LIKE '%am' THEN '0' WHEN ${cell} LIKE '%pm' THEN '12' ELSE '' END`,
      body: `CASE WHEN ${cell} LIKE '%day%' THEN '' ELSE 'd' END || ${replace(replace(`ltrim(${cell}, '-')`, ['days,', 'days', 'day,', 'day'], 'd'), ['am', 'pm', ' ', '\u00a0', '\u202f'])}`,
    }))
    .next(({ sign, meridiem, body }) => {
      const [days, clock] = split(replace(body, ',', '.'), 'd');
      return { sign, meridiem, days, whole: split(clock, '.')[0], fraction: split(clock, '.')[1] };
    })
    .next(({ whole, ...parts }) => {
      const [first, rest] = split(whole, ':');
      return { ...parts, first, second: split(rest, ':')[0], third: split(rest, ':')[1] };
    })
    .end(({ sign, meridiem, days, first, second, third, fraction }) => {
      const isValid = [
        `ltrim(${days} || ${first} || ${second} || ${third} || ${fraction}, '0123456789') = ''`,
        `length(${days}) < 10 AND length(${first}) BETWEEN 1 AND 9 AND length(${fraction}) < 30`,
        `length(${second}) = 2 AND ${second} < '60' AND length(${third}) IN (0, 2) AND ${third} < '60'`,
      ].join(' AND ');
      const isMinutesFirst = `${third} = '' AND ${meridiem} = ''${notation === 'm:ss' ? '' : ` AND ${fraction} <> ''`}`;
      const hour = `CASE WHEN ${meridiem} = '' THEN ${toNumber(first)} WHEN ${first} = '12' THEN ${toNumber(meridiem)} WHEN ${toNumber(first)} < 12 THEN ${toNumber(meridiem)} + ${toNumber(first)} END`;
      const seconds = `${toNumber(days)} * 86400 + CASE WHEN ${isMinutesFirst} THEN ${toNumber(first)} * 60 + ${toNumber(second)} ELSE (${hour}) * 3600 + ${toNumber(second)} * 60 + ${toNumber(third)} END`;
      const text = `${sign} || ${renderCastToTextSql(`CAST(${seconds} AS bigint)`, dialect)} || '.' || ${fraction} || '0'`;
      return `CASE WHEN ${isValid} THEN ${renderCastToDoubleSql(text, dialect)} END`;
    });
}
