import { printExpression, printSubject } from '../expression/print-expression.ts';
import type { Table } from '../table/table.ts';
import { formatBound, getExactBounds, getSingleValue } from './bounds.ts';
import { type Condition, mapColumnTests, type RangeCondition, type SetCondition } from './condition.ts';
import { toPlainTest } from './specialize.ts';
import { findAssertedCondition } from './test-column.ts';

const DEFAULT_LABEL_LIMIT = 12;

/** `a`, `a or b`, `a, b or c`; labels beyond `limit` are replaced by their count. */
export function formatAlternatives(labels: readonly string[], limit: number = DEFAULT_LABEL_LIMIT): string {
  const shown = labels.length > limit + 1 ? [...labels.slice(0, limit), `${labels.length - limit} others`] : labels;
  return shown.length < 2 ? shown.join('') : `${shown.slice(0, -1).join(', ')} or ${shown.at(-1)}`;
}

function describeRange(range: RangeCondition): string {
  const { lower, upper } = getExactBounds(range);
  const { isDate } = range;
  const from = lower && formatBound(lower, 'lower', range);
  const to = upper && formatBound(upper, 'upper', range);
  if (to && getSingleValue({ lower, upper })) return to;
  if (lower?.inclusive && upper?.inclusive) return `from ${from} to ${to}`;
  const [over, atLeast, under, atMost] = isDate
    ? ['after', 'on or after', 'before', 'on or before']
    : ['over', 'at least', 'under', 'at most'];
  const sides = [
    lower && `${lower.inclusive ? atLeast : over} ${from}`,
    upper && `${upper.inclusive ? atMost : under} ${to}`,
  ];
  return sides.filter(Boolean).join(' and ') || 'not missing';
}

function describeSet({ values, negated }: SetCondition, labelLimit: number): string {
  if (values.length === 0) return negated ? 'not missing' : 'no value';
  return (negated ? 'not ' : '') + formatAlternatives(values, labelLimit);
}

function describeNode(condition: Condition, isNested: boolean, labelLimit: number): string {
  switch (condition.kind) {
    case 'missing':
      return `${condition.column} is missing`;
    case 'range':
    case 'set': {
      const missing = condition.orMissing ? ' (or missing)' : '';
      const asserted = condition.kind === 'set' && !condition.negated && findAssertedCondition(condition);
      if (asserted && condition.column === printSubject(asserted)) return printExpression(asserted) + missing;
      const test = condition.kind === 'range' ? describeRange(condition) : describeSet(condition, labelLimit);
      return `${condition.column} is ${test}${missing}`;
    }
    case 'not': {
      const inner = condition.condition;
      return inner.kind === 'missing'
        ? `${inner.column} is not missing`
        : `not (${describeNode(inner, false, labelLimit)})`;
    }
    default: {
      const { kind, conditions } = condition;
      if (conditions.length === 0) return kind === 'and' ? 'all rows' : 'no rows';
      if (conditions.length === 1) return describeNode(conditions[0], isNested, labelLimit);
      const text = conditions.map((part) => describeNode(part, part.kind !== kind, labelLimit)).join(` ${kind} `);
      return isNested ? `(${text})` : text;
    }
  }
}

/** An English description. With `table`, clauses that do not affect its rows are omitted. */
export function describeCondition(
  condition: Condition,
  table?: Table,
  labelLimit: number = DEFAULT_LABEL_LIMIT,
): string {
  return describeNode(
    table ? mapColumnTests(condition, (test) => toPlainTest(test, table)) : condition,
    false,
    labelLimit,
  );
}
