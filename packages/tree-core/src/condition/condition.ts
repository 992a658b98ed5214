import { listSourceNames } from '../expression/sources.ts';
import type { Expression } from '../table/expression.ts';
import type { Notation } from '../table/input-format.ts';
import type { ValueFormat } from '../table/text/format-value.ts';

export interface Bound {
  readonly value: number;
  readonly inclusive: boolean;
}

/** The values that a test reads. */
export interface TestSubject {
  /** With `expression`, this is only a name for display: that of a derived column, or the text of the expression. */
  readonly column: string;
  /** Computed from raw columns, so the test needs no derived column in its table. Never boolean. */
  readonly expression?: Expression;
}

/** Numbers or dates between two bounds; an absent bound is open. */
export interface RangeCondition extends TestSubject {
  readonly kind: 'range';
  readonly lower?: Bound;
  readonly upper?: Bound;
  /** Set if the bounds are dates, so that the condition can be printed without its table. */
  readonly isDate?: boolean;
  /** Set if the column holds times or months. */
  readonly notation?: Notation;
  /** Whether a missing cell meets the condition. */
  readonly orMissing: boolean;
}

/** Labels in `values` or, if `negated`, all other labels, including unseen ones. */
export interface SetCondition extends TestSubject {
  readonly kind: 'set';
  readonly values: readonly string[];
  readonly negated: boolean;
  /** Whether a missing cell meets the condition. */
  readonly orMissing: boolean;
}

/**
 * The single row predicate behind leaves, queries, findings and SQL. It is two-valued, so `not` is the exact
 * complement. An empty `and` is true and an empty `or` is false.
 */
export type Condition =
  | RangeCondition
  | SetCondition
  | ({ readonly kind: 'missing' } & TestSubject)
  | { readonly kind: 'not'; readonly condition: Condition }
  | { readonly kind: 'and' | 'or'; readonly conditions: readonly Condition[] };

export const TRUE_CONDITION: Condition = { kind: 'and', conditions: [] };
export const FALSE_CONDITION: Condition = { kind: 'or', conditions: [] };

/** A test on one column. */
export type ColumnCondition = Extract<Condition, { column: string }>;

/** The fields of a range that determine how its bounds are printed. */
export function getRangeFormat({ type, input }: ValueFormat): Pick<RangeCondition, 'isDate' | 'notation'> {
  return { isDate: type === 'date', ...(input?.notation && { notation: input.notation }) };
}

/** Flattens nested `and`s. */
export function getConjuncts(condition: Condition): Condition[] {
  return condition.kind === 'and' ? condition.conditions.flatMap(getConjuncts) : [condition];
}

export function createConjunction(conditions: readonly Condition[]): Condition {
  const parts = conditions.flatMap(getConjuncts);
  return parts.length === 1 ? parts[0] : { kind: 'and', conditions: parts };
}

export function getColumnTests(condition: Condition): ColumnCondition[] {
  if ('column' in condition) return [condition];
  return condition.kind === 'not' ? getColumnTests(condition.condition) : condition.conditions.flatMap(getColumnTests);
}

export function toSubject({ column, expression }: TestSubject): TestSubject {
  return expression ? { column, expression } : { column };
}

/** The distinct names of the columns that a condition reads: for a test of an expression, its raw columns. */
export function getConditionSources(condition: Condition): string[] {
  return [
    ...new Set(getColumnTests(condition).flatMap(({ column, expression }) => listSourceNames(column, expression))),
  ];
}

/** The distinct `column` of each test. */
export function getConditionColumns(condition: Condition): string[] {
  return [...new Set(getColumnTests(condition).map((test) => test.column))];
}

export function mapColumnTests(condition: Condition, transform: (test: ColumnCondition) => Condition): Condition {
  if ('column' in condition) return transform(condition);
  if (condition.kind === 'not') return { kind: 'not', condition: mapColumnTests(condition.condition, transform) };
  return { kind: condition.kind, conditions: condition.conditions.map((part) => mapColumnTests(part, transform)) };
}
