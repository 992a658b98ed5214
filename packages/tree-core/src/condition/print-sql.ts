import { renderExpressionSql, renderReferenceSql } from '../expression/expression-sql.ts';
import {
  renderDateComparisonSql,
  renderIdentifierSql,
  renderLabelColumnSql,
  renderNumberSql,
  renderTextSql,
  type SqlDialect,
} from '../sql/sql-dialect.ts';
import { renderSecondsSql } from '../sql/time-sql.ts';
import type { ColumnReference } from '../table/expression.ts';
import { isTimeNotation } from '../table/input-format.ts';
import { getExactBounds } from './bounds.ts';
import type { Condition, RangeCondition, SetCondition, TestSubject } from './condition.ts';

const SQL_TRUE = '1 = 1';
const SQL_FALSE = '1 = 0';

function renderRangeSql(range: RangeCondition, column: string, dialect: SqlDialect): string {
  const { lower, upper } = getExactBounds(range);
  const renderComparison = (operator: '<' | '<=' | '>' | '>=', value: number): string =>
    range.isDate
      ? renderDateComparisonSql(column, operator, value, dialect)
      : `${column} ${operator} ${renderNumberSql(value, dialect)}`;
  const sides = [
    lower && renderComparison(lower.inclusive ? '>=' : '>', lower.value),
    upper && renderComparison(upper.inclusive ? '<=' : '<', upper.value),
  ];
  return sides.filter(Boolean).join(' AND ') || SQL_TRUE;
}

function renderSetSql({ values, negated }: SetCondition, column: string, dialect: SqlDialect): string {
  if (values.length === 0) return negated ? SQL_TRUE : SQL_FALSE;
  const operand = renderLabelColumnSql(column, dialect);
  const list = values.map((value) => renderTextSql(value, dialect)).join(', ');
  return values.length === 1
    ? `${operand} ${negated ? '<>' : '='} ${list}`
    : `${operand} ${negated ? 'NOT IN' : 'IN'} (${list})`;
}

function renderTestSql(test: RangeCondition | SetCondition, value: string, dialect: SqlDialect): string {
  const comparison =
    test.kind === 'range'
      ? renderRangeSql(test.expression ? { ...test, isDate: false } : test, value, dialect)
      : renderSetSql(test, value, dialect);
  // An expression can be long, so it is not repeated for its missing values.
  if (test.expression && comparison !== SQL_TRUE && comparison !== SQL_FALSE)
    return `COALESCE(${comparison}, ${test.orMissing ? SQL_TRUE : SQL_FALSE})`;
  return test.orMissing ? `(${comparison} OR ${value} IS NULL)` : `(${comparison} AND ${value} IS NOT NULL)`;
}

/**
 * A `WHERE` clause without the keyword, safe to combine with `AND` or `OR`. It is never NULL, so `NOT` gives the exact
 * complement. `renderColumn` overrides the SQL for a column, by default its quoted name, and `renderReference` that for
 * its value in an expression.
 */
export function printSql(
  condition: Condition,
  dialect: SqlDialect,
  renderColumn: (name: string) => string = (name) => renderIdentifierSql(name, dialect),
  renderReference = (reference: ColumnReference): string =>
    renderReferenceSql(renderColumn(reference.name), reference, dialect),
): string {
  const renderSubject = ({ column, expression }: TestSubject): string =>
    expression ? renderExpressionSql(expression, dialect, renderReference) : renderColumn(column);
  const renderPart = (part: Condition): string => printSql(part, dialect, renderColumn, renderReference);
  switch (condition.kind) {
    case 'missing':
      return `${renderSubject(condition)} IS NULL`;
    case 'range':
    case 'set': {
      const cell = renderSubject(condition);
      const notation = condition.kind === 'range' && !condition.expression ? condition.notation : undefined;
      return renderTestSql(
        condition,
        isTimeNotation(notation) ? renderSecondsSql(cell, notation, dialect) : cell,
        dialect,
      );
    }
    case 'not': {
      const inner = condition.condition;
      return inner.kind === 'missing' ? `${renderSubject(inner)} IS NOT NULL` : `NOT (${renderPart(inner)})`;
    }
    default: {
      const parts = condition.conditions.map(renderPart);
      if (parts.length === 0) return condition.kind === 'and' ? SQL_TRUE : SQL_FALSE;
      return parts.length === 1 ? parts[0] : `(${parts.join(` ${condition.kind.toUpperCase()} `)})`;
    }
  }
}
