import { LeafwiseError } from '../runtime/errors.ts';
import { MILLISECONDS_PER_DAY } from '../table/cells.ts';

// The only module that converts names and values to SQL text.

export const SQL_DIALECTS = ['postgresql', 'sqlite', 'duckdb', 'trino'] as const;
export type SqlDialect = (typeof SQL_DIALECTS)[number];

function assertNoNul(text: string): string {
  if (!text.includes('\0')) return text;
  throw new LeafwiseError(
    'UNSUPPORTED',
    `${JSON.stringify(text)} contains a NUL character, which SQL cannot represent.`,
  );
}

/** SQLite gets backticks, because it silently reads an unknown double-quoted name as a string. */
export function renderIdentifierSql(name: string, dialect: SqlDialect): string {
  const quote = dialect === 'sqlite' ? '`' : '"';
  return quote + assertNoNul(name).replaceAll(quote, quote + quote) + quote;
}

/** In PostgreSQL a string with a backslash uses the `E` form, which is independent of `standard_conforming_strings`. */
export function renderTextSql(text: string, dialect: SqlDialect): string {
  const quoted = `'${assertNoNul(text).replaceAll("'", "''")}'`;
  return dialect === 'postgresql' && text.includes('\\') ? `E${quoted.replaceAll('\\', '\\\\')}` : quoted;
}

/** An integer times powers of two, which every engine evaluates exactly. */
function renderBinaryProductSql(value: number): string {
  let integerPart = value;
  let exponent = 0;
  for (; !Number.isInteger(integerPart); exponent--) integerPart *= 2;
  for (; !Number.isSafeInteger(integerPart); exponent++) integerPart /= 2;
  let product = `CAST(${integerPart} AS REAL)`;
  for (let remaining = Math.abs(exponent); remaining > 0; remaining -= 62) {
    product += ` ${exponent < 0 ? '/' : '*'} ${2n ** BigInt(Math.min(remaining, 62))}`;
  }
  return `(${product})`;
}

/**
 * Exactly this double, typed as a double. A plain `0.1` is a decimal in most engines, and SQLite may parse it
 * inexactly.
 */
export function renderDoubleSql(value: number, dialect: SqlDialect): string {
  if (!Number.isFinite(value)) throw new LeafwiseError('UNSUPPORTED', `${value} cannot be written in SQL.`);
  const text = String(value);
  if (dialect === 'postgresql') return `CAST(${text} AS double precision)`;
  if (dialect === 'sqlite' && (text.includes('e') || text.length > 15)) return renderBinaryProductSql(value);
  if (dialect === 'sqlite' && !Number.isInteger(value * 1024)) {
    // Dividing two exact numbers gives the nearest double, which SQLite's decimal parser sometimes does not.
    const [integerPart, fraction] = text.split('.');
    return `(${Number(integerPart + fraction)} / 1e${fraction.length})`;
  }
  return text.includes('e') ? text : `${text}e0`;
}

/** A literal for comparisons. Integers stay plain, so that an index on an integer column is used. */
export function renderNumberSql(value: number, dialect: SqlDialect): string {
  return Number.isSafeInteger(value) ? String(value) : renderDoubleSql(value, dialect);
}

/**
 * An instant, to compare with `renderDateColumnSql`. In PostgreSQL and DuckDB it is an untyped literal with an offset,
 * which takes the type of the column: no conversion depends on the session's time zone, and an index is still used.
 */
function renderDateSql(milliseconds: number, dialect: SqlDialect): string {
  const text = new Date(milliseconds)
    .toISOString()
    .replace('T', ' ')
    .replace(/(\.000)?Z$/, '');
  if (dialect === 'sqlite') return `julianday('${text}')`;
  return dialect === 'trino' ? `TIMESTAMP '${text}'` : `'${text}+00'`;
}

/**
 * SQLite stores dates as ISO text in several formats, which do not compare correctly as text. Trino has no untyped
 * literals, so a column with a zone is converted to UTC.
 */
function renderDateColumnSql(expression: string, dialect: SqlDialect): string {
  if (dialect === 'sqlite') return `julianday(${expression})`;
  if (dialect !== 'trino') return expression;
  const utc = `CAST(at_timezone(CAST(${expression} AS timestamp(6) with time zone), 'UTC') AS timestamp(6))`;
  return `IF(typeof(${expression}) LIKE '%with time zone', ${utc}, CAST(${expression} AS timestamp(6)))`;
}

/** The Julian day of 1970-01-01. */
export const SQLITE_EPOCH = 2440587.5;

/** The milliseconds since 1970 of a column of dates, or of timestamps with or without a zone. No zone means UTC. */
export function renderInstantSql(column: string, dialect: SqlDialect): string {
  if (dialect === 'postgresql') return `floor(extract(epoch FROM ${column}) * 1000)`;
  if (dialect === 'duckdb') return `epoch_ms(${column})`;
  const operand = renderDateColumnSql(column, dialect);
  return dialect === 'sqlite'
    ? `round((${operand} - ${SQLITE_EPOCH}) * ${MILLISECONDS_PER_DAY})`
    : `date_diff('millisecond', TIMESTAMP '1970-01-01 00:00:00', ${operand})`;
}

/** Compares a column of dates, or of timestamps with or without a zone, with an instant. No zone means UTC. */
export function renderDateComparisonSql(
  expression: string,
  operator: '<' | '<=' | '>' | '>=',
  milliseconds: number,
  dialect: SqlDialect,
): string {
  const operand = renderDateColumnSql(expression, dialect);
  const isUntyped = dialect === 'postgresql' || dialect === 'duckdb';
  if (!isUntyped || operator === '>' || operator === '<=' || milliseconds % MILLISECONDS_PER_DAY === 0)
    return `${operand} ${operator} ${renderDateSql(milliseconds, dialect)}`;
  // A date column truncates the literal to its day, which preserves the result of only > and <=.
  const precedingMicrosecond = new Date(milliseconds - 1).toISOString().replace('T', ' ').replace('Z', '999+00');
  return `${operand} ${operator === '<' ? '<=' : '>'} '${precedingMicrosecond}'`;
}

/** A column to compare with labels. Only Trino refuses to compare a number or a boolean with text. */
export function renderLabelColumnSql(expression: string, dialect: SqlDialect): string {
  return dialect === 'trino' ? `CAST(${expression} AS varchar)` : expression;
}

/** `sql`, or NULL if it is NaN, infinite or one of `sentinels`. */
export function renderFiniteSql(sql: string, sentinels: readonly number[], dialect: SqlDialect): string {
  const literals = sentinels.map((value) => renderNumberSql(value, dialect));
  if (dialect === 'postgresql')
    return ["'NaN'", "'Infinity'", "'-Infinity'", ...literals].reduce(
      (result, literal) => `NULLIF(${result}, ${literal})`,
      sql,
    );
  const finiteTest = { sqlite: `abs(${sql}) < 9e999`, duckdb: `isfinite(${sql})`, trino: `is_finite(${sql})` }[dialect];
  return `CASE WHEN ${finiteTest}${literals.length > 0 ? ` AND ${sql} NOT IN (${literals.join(', ')})` : ''} THEN ${sql} END`;
}
