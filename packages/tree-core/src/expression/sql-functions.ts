import type { SqlDialect } from '../sql/sql-dialect.ts';
import { renderDoubleSql, renderFiniteSql, renderTextSql } from '../sql/sql-dialect.ts';
import { renderCastToDoubleSql, renderReplaceSql, startSteps } from '../sql/sql-text-functions.ts';
import { MILLISECONDS_PER_DAY } from '../table/cells.ts';
import type { ArithmeticOperator, TextTest } from '../table/expression.ts';
import type { Rounding } from './kernels.ts';
import { foldCase } from './value-labels.ts';

// Each function takes SQL that can be an operand as it is, and returns such SQL. Trino binds a value with a lambda, and
// its planning time doubles with each nested one, so it gets a form that uses the operand once wherever there is one.

/** Longer SQL is bound to a name instead of repeated, so that the size of the whole is linear in that of the expression. */
export const MAX_REPEATED_LENGTH = 400;

/** The SQL of `render`, which may use each of `values` many times. They must have one type. */
export function bindValues(
  values: readonly string[],
  dialect: SqlDialect,
  render: (...values: string[]) => string,
): string {
  if (values.every(({ length }) => length <= MAX_REPEATED_LENGTH)) return render(...values);
  const step = Object.fromEntries(values.map((sql, index) => [`v${index}`, sql]));
  return startSteps(dialect, step).end((references) => render(...Object.values(references)));
}

/** The logarithms of the least and the greatest positive double, rounded toward each other. */
const LOG_RANGE = '-744.44, 709.78271';

/** PostgreSQL fails where IEEE 754 gives an infinity or rounds to zero, so those cases are tested first. */
export function renderCheckedArithmeticSql(operator: ArithmeticOperator, operands: readonly string[]): string {
  return bindValues(operands, 'postgresql', (left, right) => {
    if (operator === '+' || operator === '-') {
      const cancels = `sign(${left}) ${operator === '+' ? '<>' : '='} sign(${right})`;
      return `CASE WHEN ${cancels} OR abs(${left}) < ${Number.MAX_VALUE} - abs(${right}) THEN ${left} ${operator} ${right} END`;
    }
    const [leftLog, rightLog] = [left, right].map((sql) => `ln(abs(NULLIF(${sql}, 0)))`);
    const magnitude = `${leftLog} ${operator === '*' ? '+' : '-'} ${rightLog}`;
    const result = operator === '*' ? `${left} * ${right}` : `${left} / NULLIF(${right}, 0)`;
    return `CASE width_bucket(${magnitude}, ${LOG_RANGE}, 1) WHEN 0 THEN 0 WHEN 2 THEN NULL ELSE ${result} END`;
  });
}

/** NULL for an infinity or, except in Trino, for NaN. */
export function renderFiniteResultSql(result: string, dialect: SqlDialect): string {
  if (dialect === 'trino') return `NULLIF(NULLIF(${result}, infinity()), -infinity())`;
  return bindValues([result], dialect, (value) => renderFiniteSql(value, [], dialect));
}

/** The operand of `log` or `sqrt`, or NULL if it is outside the domain. */
export function renderDomainSql(operand: string, includesZero: boolean, dialect: SqlDialect): string {
  const limit = includesZero ? -Number.MIN_VALUE : '0e0';
  if (dialect === 'trino') return `NULLIF(GREATEST(${operand}, ${limit}), ${limit})`;
  return bindValues(
    [operand],
    dialect,
    (value) => `CASE WHEN ${value} ${includesZero ? '>=' : '>'} 0 THEN ${value} END`,
  );
}

export function renderRoundSql(operand: string, { multiplier, divisor, limit }: Rounding, dialect: SqlDialect): string {
  const [scale, half] = [multiplier * divisor, 0.5].map((value) => renderDoubleSql(value, dialect));
  const [up, down] =
    multiplier * divisor === 1
      ? ['', '']
      : multiplier > 1
        ? [` * ${scale}`, ` / ${scale}`]
        : [` / ${scale}`, ` * ${scale}`];
  return bindValues([operand], dialect, (value) => {
    const rounded = `sign(${value}) * floor(abs(${value})${up} + ${half})${down}`;
    // The division could round to zero, which PostgreSQL treats as an error.
    const tiny = divisor > 1 ? ` WHEN abs(${value}) < 1 THEN ${renderDoubleSql(0, dialect)}` : '';
    return `CASE WHEN abs(${value}) >= ${renderDoubleSql(limit, dialect)} THEN ${value}${tiny} ELSE ${rounded} END`;
  });
}

/** `floor(value / unit) + offset`, modulo `period`. */
export function renderCycleSql(
  operand: string,
  unit: number,
  offset: number,
  period: number,
  dialect: SqlDialect,
): string {
  const renderCount = (value: string): string => `(floor(${value} / ${renderDoubleSql(unit, dialect)}) + ${offset})`;
  if (dialect === 'trino') return `((${renderCount(operand)} % ${period} + ${period}) % ${period})`;
  return bindValues([operand], dialect, (value) => {
    const count = renderCount(value);
    return `(${count} - ${period} * floor(${count} / ${renderDoubleSql(period, dialect)}))`;
  });
}

/** From the day number, so that no conversion depends on the session's time zone. */
export function renderCalendarPartSql(
  part: 'year' | 'quarter' | 'month',
  instant: string,
  dialect: SqlDialect,
): string {
  const days = `CAST(floor(${instant} / ${renderDoubleSql(MILLISECONDS_PER_DAY, dialect)}) AS integer)`;
  if (dialect !== 'sqlite') {
    const date = dialect === 'trino' ? `date_add('day', ${days}, DATE '1970-01-01')` : `DATE '1970-01-01' + ${days}`;
    return renderCastToDoubleSql(`extract(${part} FROM ${date})`, dialect);
  }
  const value = `CAST(strftime('${part === 'year' ? '%Y' : '%m'}', ${days} * 86400, 'unixepoch') AS integer)`;
  return renderCastToDoubleSql(part === 'quarter' ? `(${value} + 2) / 3` : value, dialect);
}

/** `foldCase` for at least the characters of `text`, because SQLite and the C collation lowercase only ASCII. */
function renderFoldSql(operand: string, text: string, dialect: SqlDialect): string {
  const variants = [...new Set(text)].flatMap((character) => {
    const special = { i: 'İ', σ: 'ς', ß: 'ẞ' }[character] ?? [];
    const upper = character > '\x7f' ? character.toUpperCase() : [];
    return [special, upper].flat().filter((variant) => variant !== character && foldCase(variant) === character);
  });
  const replaceVariants = (sql: string, characters: readonly string[]): string =>
    characters.reduce((result, variant) => renderReplaceSql(result, [variant], foldCase(variant), dialect), sql);
  return `lower(${replaceVariants(operand, variants)})`;
}

export function renderTextTestSql(test: TextTest, operand: string, text: string, dialect: SqlDialect): string {
  const folded = foldCase(text);
  const [value, literal] = [renderFoldSql(operand, folded, dialect), renderTextSql(folded, dialect)];
  const { length } = [...folded];
  if (test === 'contains') return `(${dialect === 'sqlite' ? 'instr' : 'strpos'}(${value}, ${literal}) > 0)`;
  if (test === 'starts_with') return `(substr(${value}, 1, ${length}) = ${literal})`;
  const hasRight = dialect === 'postgresql' || dialect === 'duckdb';
  return `(${hasRight ? `right(${value}, ${length})` : `substr(${value}, -${length})`} = ${literal})`;
}

/** Missing if any operand is. PostgreSQL and DuckDB would skip it. */
export function renderExtremeSql(name: 'min' | 'max', operands: readonly string[], dialect: SqlDialect): string {
  const render = (values: readonly string[]): string =>
    `${dialect === 'sqlite' ? name : name === 'min' ? 'LEAST' : 'GREATEST'}(${values.join(', ')})`;
  if (dialect === 'sqlite' || dialect === 'trino') return render(operands);
  return bindValues(
    operands,
    dialect,
    (...values) =>
      `CASE WHEN ${values.map((value) => `${value} IS NOT NULL`).join(' AND ')} THEN ${render(values)} END`,
  );
}
