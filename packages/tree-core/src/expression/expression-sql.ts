import type { SqlDialect } from '../sql/sql-dialect.ts';
import { renderDoubleSql, renderFiniteSql, renderInstantSql, renderTextSql } from '../sql/sql-dialect.ts';
import { renderCastToDoubleSql, renderCastToTextSql } from '../sql/sql-text-functions.ts';
import { renderSecondsSql } from '../sql/time-sql.ts';
import { MILLISECONDS_PER_DAY } from '../table/cells.ts';
import type { Call, ColumnReference, Constant, Expression } from '../table/expression.ts';
import { isCallTo } from './create-call.ts';
import { getHourLength, getRounding } from './kernels.ts';
import {
  bindValues,
  MAX_REPEATED_LENGTH,
  renderCalendarPartSql,
  renderCheckedArithmeticSql,
  renderCycleSql,
  renderDomainSql,
  renderExtremeSql,
  renderFiniteResultSql,
  renderRoundSql,
  renderTextTestSql,
} from './sql-functions.ts';
import { getConstants, getEnumeration, getRecoding, listBandLabels } from './value-labels.ts';

interface SqlTarget {
  readonly dialect: SqlDialect;
  /** A finite double, a date as milliseconds in a double, text that compares bytewise, or NULL. */
  readonly renderReference: (reference: ColumnReference) => string;
  /** For SQLite: the values that are computed before the result, each from the earlier ones. */
  readonly steps: string[];
}

/** Before 3.46, SQLite's parser has a stack of 100 entries, and each level takes several. */
const MAX_SQLITE_NESTING = 6;

function measureNesting(sql: string): number {
  let [depth, maxDepth] = [0, 0];
  for (const [token] of sql.matchAll(/'[^']*'|`[^`]*`|[()]|\bCASE\b|\bEND\b/g)) {
    depth += Number(token === '(' || token === 'CASE') - Number(token === ')' || token === 'END');
    maxDepth = Math.max(maxDepth, depth);
  }
  return maxDepth;
}

/** `sql`, or in SQLite the name of a new step if it is deep or long, so that the nesting does not grow with the expression. */
function limitNesting(sql: string, { dialect, steps }: SqlTarget): string {
  if (dialect !== 'sqlite' || (sql.length <= MAX_REPEATED_LENGTH && measureNesting(sql) <= MAX_SQLITE_NESTING))
    return sql;
  return `leafwise_value_${steps.push(sql)}`;
}

/** The value of a typed column of a table, for an expression. */
export function renderReferenceSql(column: string, { type, notation }: ColumnReference, dialect: SqlDialect): string {
  if (type === 'label') return renderCastToTextSql(column, dialect);
  if (notation) return renderSecondsSql(column, notation, dialect);
  const value = renderCastToDoubleSql(type === 'date' ? renderInstantSql(column, dialect) : column, dialect);
  return type === 'date' && dialect !== 'postgresql' ? value : renderFiniteSql(value, [], dialect);
}

function renderConstantSql({ type, value }: Pick<Constant, 'type' | 'value'>, dialect: SqlDialect): string {
  if (typeof value === 'string') return renderTextSql(value, dialect);
  if (value !== null) return value < 0 ? `(${renderDoubleSql(value, dialect)})` : renderDoubleSql(value, dialect);
  if (type === 'label') return renderCastToTextSql('NULL', dialect);
  return type === 'boolean' ? 'CAST(NULL AS boolean)' : renderCastToDoubleSql('NULL', dialect);
}

/** NULL if `condition` is. */
function renderChoiceSql(condition: string, value: string, other: string, dialect: SqlDialect): string {
  // In SQLite, TRUE would be a column if the table had one of that name.
  const [yes, no] = dialect === 'sqlite' ? ['1', '0'] : ['TRUE', 'FALSE'];
  return `CASE ${condition} WHEN ${yes} THEN ${value} WHEN ${no} THEN ${other} END`;
}

/**
 * An infinity stays one or becomes NaN through a sum, a product or a dividend, so only the last result is tested. That
 * test does not see NaN in Trino, so there the operands that could produce one are tested too.
 */
function renderUncheckedSql(expression: Expression, target: SqlTarget): string {
  if (!isCallTo(expression, '+', '-', '*', '/')) return renderNodeSql(expression, target);
  const [left, right] = expression.operands;
  const { name } = expression;
  const isTrino = target.dialect === 'trino';
  const leftSql = (isTrino && name === '*' ? renderNodeSql : renderUncheckedSql)(left, target);
  const rightSql = (isTrino || name === '/' ? renderNodeSql : renderUncheckedSql)(right, target);
  return limitNesting(`(${leftSql} ${name} ${isTrino && name === '/' ? `NULLIF(${rightSql}, 0)` : rightSql})`, target);
}

function renderLabelsSql(call: Call, operand: string, dialect: SqlDialect): string {
  const { first, labels } = getEnumeration(call);
  const literals = labels.map((label) => renderTextSql(label, dialect));
  if (call.operands[0].type === 'boolean') return renderChoiceSql(operand, literals[1], literals[0], dialect);
  return `CASE ${operand} ${literals.map((label, index) => `WHEN ${first + index} THEN ${label}`).join(' ')} END`;
}

function renderBandsSql(call: Call, [operand, ...thresholds]: readonly string[], dialect: SqlDialect): string {
  return bindValues([operand], dialect, (value) => {
    const cases = listBandLabels(call).map((label, band) => {
      const test = band < thresholds.length ? `< ${thresholds[band]}` : 'IS NOT NULL';
      return `WHEN ${value} ${test} THEN ${renderTextSql(label, dialect)}`;
    });
    return `CASE ${cases.join(' ')} END`;
  });
}

function renderRecodeSql(call: Call, operand: string, dialect: SqlDialect): string {
  const { pairs, other } = getRecoding(call);
  const renderLabel = (value: string | null): string => renderConstantSql({ type: 'label', value }, dialect);
  const cases = pairs
    .map(([old, replacement]) => `WHEN ${renderLabel(old)} THEN ${renderLabel(replacement)}`)
    .join(' ');
  return bindValues([operand], dialect, (value) => {
    const rest = other === undefined ? value : `CASE WHEN ${value} IS NOT NULL THEN ${renderLabel(other)} END`;
    return `CASE ${value} ${cases} ELSE ${rest} END`;
  });
}

function renderCallSql(call: Call, target: SqlTarget): string {
  const { dialect } = target;
  if (dialect !== 'postgresql' && isCallTo(call, '+', '-', '*', '/'))
    return renderFiniteResultSql(renderUncheckedSql(call, target), dialect);
  const { name } = call;
  const operands = call.operands.map((operand) => renderNodeSql(operand, target));
  const [first, second, third] = operands;
  const renderDouble = (value: number): string => renderDoubleSql(value, dialect);
  switch (name) {
    case '+':
    case '-':
    case '*':
    case '/':
      return renderCheckedArithmeticSql(name, operands);
    case '=':
    case '!=':
    case '<':
    case '<=':
    case '>':
    case '>=':
      return `(${first} ${name === '!=' ? '<>' : name} ${second})`;
    case 'and':
    case 'or':
      return `(${operands.join(` ${name.toUpperCase()} `)})`;
    case 'not':
      return `(NOT ${first})`;
    case 'negate':
      return `(${renderDouble(0)} - ${first})`;
    case 'is_missing':
      return `(${first} IS NULL)`;
    case 'in':
      return `(${first} IN (${operands.slice(1).join(', ')}))`;
    case 'if':
      return renderChoiceSql(first, second, third, dialect);
    case 'to_number':
      return renderChoiceSql(first, renderDouble(1), renderDouble(0), dialect);
    case 'to_label':
      return renderLabelsSql(call, first, dialect);
    case 'abs':
    case 'coalesce':
      return `${name}(${operands.join(', ')})`;
    case 'min':
    case 'max':
      return renderExtremeSql(name, operands, dialect);
    case 'round':
      return renderRoundSql(first, getRounding(call), dialect);
    case 'log':
      return `ln(${renderDomainSql(first, false, dialect)})`;
    case 'sqrt':
      return `sqrt(${renderDomainSql(first, true, dialect)})`;
    case 'year':
    case 'quarter':
    case 'month':
      return renderCalendarPartSql(name, first, dialect);
    case 'weekday':
      return `(${renderCycleSql(first, MILLISECONDS_PER_DAY, 3, 7, dialect)} + 1)`;
    case 'hour':
      return renderCycleSql(first, getHourLength(call), 0, 24, dialect);
    case 'days_between':
      return `((${second} - ${first}) / ${renderDouble(MILLISECONDS_PER_DAY)})`;
    case 'bands':
      return renderBandsSql(call, operands, dialect);
    case 'recode':
      return renderRecodeSql(call, first, dialect);
    case 'length':
      return renderCastToDoubleSql(`length(${first})`, dialect);
    default:
      return renderTextTestSql(name, first, getConstants<string>(call)[0], dialect);
  }
}

function renderNodeSql(expression: Expression, target: SqlTarget): string {
  if (expression.kind === 'constant') return renderConstantSql(expression, target.dialect);
  return limitNesting(
    expression.kind === 'call' ? renderCallSql(expression, target) : target.renderReference(expression),
    target,
  );
}

/**
 * SQL with the value that `evaluateExpression` gives, which can be an operand without parentheses. A date is
 * milliseconds in a double, and missing is NULL. No value makes it fail.
 */
export function renderExpressionSql(
  expression: Expression,
  dialect: SqlDialect,
  renderReference: SqlTarget['renderReference'],
): string {
  const steps: string[] = [];
  const result = renderNodeSql(expression, { dialect, renderReference, steps });
  if (steps.length <= 1 && result === 'leafwise_value_1') return steps[0];
  if (steps.length === 0) return result;
  // OFFSET keeps the planner from inlining a step at each of its uses.
  const definitions = steps.map((sql, index) => {
    const value = `${sql} AS leafwise_value_${index + 1}`;
    return `s${index + 1} AS (SELECT ${index > 0 ? `*, ${value} FROM s${index}` : value} LIMIT 1 OFFSET 0)`;
  });
  return `(WITH ${definitions.join(',\n    ')}\n    SELECT ${result} FROM s${steps.length})`;
}
