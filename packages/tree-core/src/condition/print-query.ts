import { printExpression, printSubject } from '../expression/print-expression.ts';
import { quoteColumn, quoteValue } from '../expression/quote.ts';
import { formatBound, getExactBounds, getSingleValue } from './bounds.ts';
import type { Bound, Condition, RangeCondition, SetCondition, TestSubject } from './condition.ts';
import { findAssertedCondition } from './test-column.ts';

function printName({ column, expression }: TestSubject): string {
  return expression ? printSubject(expression) : quoteColumn(column);
}

function printRange(range: RangeCondition): string {
  const name = printName(range);
  const { lower, upper } = getExactBounds(range);
  const formatOperator = (symbol: string, bound: Bound): string => symbol + (bound.inclusive ? '=' : '');
  const singleValue = getSingleValue({ lower, upper });
  if (singleValue) return `${name} = ${formatBound(singleValue, 'upper', range)}`;
  if (!upper)
    return lower
      ? `${name} ${formatOperator('>', lower)} ${formatBound(lower, 'lower', range)}`
      : `${name} is not missing`;
  const upperTest = `${name} ${formatOperator('<', upper)} ${formatBound(upper, 'upper', range)}`;
  return lower ? `${formatBound(lower, 'lower', range)} ${formatOperator('<', lower)} ${upperTest}` : upperTest;
}

function printSet(set: SetCondition): string {
  const { values, negated } = set;
  const asserted = !negated && findAssertedCondition(set);
  if (asserted) return printExpression(asserted);
  const name = printName(set);
  if (values.length === 0) return negated ? `${name} is not missing` : 'no rows';
  if (values.length === 1) return `${name} ${negated ? '!=' : '='} ${quoteValue(values[0])}`;
  return `${name} ${negated ? 'not in' : 'in'} (${values.map(quoteValue).join(', ')})`;
}

/** `context` is the enclosing junction; a different junction needs parentheses. */
function printNode(condition: Condition, context: 'and' | 'or' | null): string {
  const join = (junction: 'and' | 'or', parts: string[]): string =>
    context && context !== junction ? `(${parts.join(` ${junction} `)})` : parts.join(` ${junction} `);
  switch (condition.kind) {
    case 'missing':
      return `${printName(condition)} is missing`;
    case 'range':
    case 'set': {
      const denied =
        condition.kind === 'set' && condition.negated && condition.orMissing && findAssertedCondition(condition);
      if (denied) return `not (${printExpression(denied)})`;
      const test = condition.kind === 'range' ? printRange(condition) : printSet(condition);
      return condition.orMissing ? join('or', [test, `${printName(condition)} is missing`]) : test;
    }
    case 'not': {
      const inner = condition.condition;
      return inner.kind === 'missing' ? `${printName(inner)} is not missing` : `not (${printNode(inner, null)})`;
    }
    default: {
      const { kind, conditions } = condition;
      if (conditions.length === 0) return kind === 'and' ? 'all rows' : 'no rows';
      if (conditions.length === 1) return printNode(conditions[0], context);
      return join(
        kind,
        conditions.map((part) => printNode(part, kind)),
      );
    }
  }
}

/** The canonical query: it omits nothing, and `parseQuery` parses it back to the same rows. */
export function printQuery(condition: Condition): string {
  return printNode(condition, null);
}
