import { isCallTo, removeConversion } from '../expression/create-call.ts';
import { getExpressionColumn } from '../expression/derived-column.ts';
import { hasSources, listSources } from '../expression/sources.ts';
import type { Expression } from '../table/expression.ts';
import { findColumn, getColumn } from '../table/lookup.ts';
import type { Column, Table } from '../table/table.ts';
import type { Condition, SetCondition, TestSubject } from './condition.ts';
import { mapColumnTests } from './condition.ts';

/** The values that a test reads; undefined if the table lacks a column. It may hold a derived one without its sources. */
export function findTestColumn(table: Table, { column, expression }: TestSubject): Column | undefined {
  return expression && hasSources(table, expression)
    ? getExpressionColumn(table, expression)
    : findColumn(table, column);
}

/** Like `findTestColumn`, but throws `UNKNOWN_COLUMN` for the raw column that is absent. */
export function getTestColumn(table: Table, test: TestSubject): Column {
  const { column, expression } = test;
  return (
    findTestColumn(table, test) ?? (expression ? getExpressionColumn(table, expression) : getColumn(table, column))
  );
}

/** Adds its expression to each test of a derived column, so that the condition selects the same rows from raw columns. */
export function withDefinitions(condition: Condition, table: Table): Condition {
  if (!table.columns.some(({ derivation }) => derivation)) return condition;
  return mapColumnTests(condition, (test) => {
    const expression = test.expression ?? findColumn(table, test.column)?.derivation?.expression;
    return expression ? { ...test, expression } : test;
  });
}

/** The comparison or text test whose `yes` a set selects, if that is a query by itself: `a > b`, `contains(a, 'x')`. */
export function findAssertedCondition({ expression, values }: SetCondition): Expression | undefined {
  const inner = expression && removeConversion(expression);
  if (!inner || values.length !== 1 || values[0] !== 'yes') return undefined;
  const isComparison =
    isCallTo(inner, '=', '!=', '<', '<=', '>', '>=') && inner.operands.every((side) => listSources(side).length > 0);
  return isComparison || isCallTo(inner, 'contains', 'starts_with', 'ends_with') ? inner : undefined;
}
