import { getExactBounds, getSingleValue } from '../condition/bounds.ts';
import type { Bound, Condition, RangeCondition, SetCondition } from '../condition/condition.ts';
import { createCall, createConstant } from '../expression/create-call.ts';
import type { ComparisonOperator, Expression } from '../table/expression.ts';

const END_OF_YEAR_9999 = Date.UTC(10_000, 0);

function joinExpressions(junction: 'and' | 'or', parts: readonly Expression[]): Expression {
  return parts.length === 1 ? parts[0] : createCall(junction, parts);
}

/** Yes for every value or, without `acceptsValues`, for none. It is missing for a missing one. */
function createTrivialTest(subject: Expression, acceptsValues: boolean): Expression {
  return createCall(acceptsValues ? '=' : '!=', [subject, subject]);
}

function convertRange(range: RangeCondition, subject: Expression): Expression {
  const { lower, upper } = getExactBounds(range);
  // The end of 9999-12-31, a common "never", cannot be written as a date, so its last instant is used instead.
  const compare = (operator: ComparisonOperator, { value }: Bound): Expression =>
    range.isDate && value === END_OF_YEAR_9999
      ? createCall(operator === '<' ? '<=' : '>', [subject, createConstant(value - 1, 'date')])
      : createCall(operator, [subject, createConstant(value, range.isDate ? 'date' : 'number')]);
  const singleValue = getSingleValue({ lower, upper });
  if (singleValue) return compare('=', singleValue);
  const sides = [
    ...(lower ? [compare(lower.inclusive ? '>=' : '>', lower)] : []),
    ...(upper ? [compare(upper.inclusive ? '<=' : '<', upper)] : []),
  ];
  return sides.length > 0 ? joinExpressions('and', sides) : createTrivialTest(subject, true);
}

function convertSet({ values, negated }: SetCondition, subject: Expression): Expression {
  if (values.length === 0) return createTrivialTest(subject, negated);
  const test = createCall('in', [subject, ...values.map((value) => createConstant(value))]);
  return negated ? createCall('not', [test]) : test;
}

/** A test of the query language on one column, as an expression on `subject`. A comparison is missing if `subject` is. */
export function convertCondition(condition: Condition, subject: Expression): Expression {
  switch (condition.kind) {
    case 'missing':
      return createCall('is_missing', [subject]);
    case 'range':
    case 'set': {
      const test = condition.kind === 'range' ? convertRange(condition, subject) : convertSet(condition, subject);
      return condition.orMissing ? createCall('or', [test, createCall('is_missing', [subject])]) : test;
    }
    case 'not':
      return createCall('not', [convertCondition(condition.condition, subject)]);
    default: {
      const parts = condition.conditions.map((part) => convertCondition(part, subject));
      return parts.length > 0
        ? joinExpressions(condition.kind, parts)
        : createTrivialTest(subject, condition.kind === 'and');
    }
  }
}
