import { getExpressionKey } from '../expression/sources.ts';
import type { TestSubject } from './condition.ts';
import {
  type Bound,
  type ColumnCondition,
  type Condition,
  FALSE_CONDITION,
  type RangeCondition,
  type SetCondition,
  TRUE_CONDITION,
  toSubject,
} from './condition.ts';

type Junction = 'and' | 'or';

/** The tighter of two lower bounds (`sign` 1) or upper bounds (-1). */
function selectTighterBound(first: Bound | undefined, second: Bound | undefined, sign: number): Bound | undefined {
  if (!first || !second) return first ?? second;
  if (first.value === second.value) return first.inclusive ? second : first;
  return first.value * sign > second.value * sign ? first : second;
}

function selectLooserBound(first: Bound | undefined, second: Bound | undefined, sign: number): Bound | undefined {
  return selectTighterBound(first, second, sign) === first ? second : first;
}

function complementBound(bound: Bound | undefined): Bound | undefined {
  return bound && { value: bound.value, inclusive: !bound.inclusive };
}

function isEmptyRange(lower: Bound | undefined, upper: Bound | undefined): boolean {
  if (!lower || !upper) return false;
  return lower.value > upper.value || (lower.value === upper.value && !(lower.inclusive && upper.inclusive));
}

/** A range or set that accepts all values, or none, tests only whether the value is missing. */
function createPresenceTest(subject: TestSubject, acceptsValues: boolean, orMissing: boolean): Condition {
  if (acceptsValues === orMissing) return acceptsValues ? TRUE_CONDITION : FALSE_CONDITION;
  const missing: Condition = { kind: 'missing', ...toSubject(subject) };
  return orMissing ? missing : { kind: 'not', condition: missing };
}

function normalizeRange(range: RangeCondition): Condition {
  const { column, expression, lower, upper, isDate, notation, orMissing } = range;
  if ((!lower && !upper) || isEmptyRange(lower, upper)) return createPresenceTest(range, !lower, orMissing);
  return {
    kind: 'range',
    column,
    ...(expression && { expression }),
    ...(lower && { lower }),
    ...(upper && { upper }),
    ...(isDate && { isDate }),
    ...(notation && { notation }),
    orMissing,
  };
}

function normalizeSet(set: SetCondition): Condition {
  return set.values.length > 0 ? set : createPresenceTest(set, set.negated, set.orMissing);
}

/** The exact complement, as a single-column test if possible. */
export function negateCondition(condition: Condition): Condition {
  if (condition.kind === 'not') return condition.condition;
  if (condition.kind === 'set') return { ...condition, negated: !condition.negated, orMissing: !condition.orMissing };
  if (condition.kind === 'range' && !condition.lower !== !condition.upper) {
    const { lower, upper, orMissing } = condition;
    return normalizeRange({
      ...condition,
      lower: complementBound(upper),
      upper: complementBound(lower),
      orMissing: !orMissing,
    });
  }
  if ('conditions' in condition && condition.conditions.length === 0) {
    return condition.kind === 'and' ? FALSE_CONDITION : TRUE_CONDITION;
  }
  return { kind: 'not', condition };
}

function intersectSets(first: SetCondition, second: SetCondition): Condition {
  const orMissing = first.orMissing && second.orMissing;
  if (first.negated && second.negated) {
    return normalizeSet({ ...first, values: [...new Set([...first.values, ...second.values])], orMissing });
  }
  const [listed, other] = first.negated ? [second, first] : [first, second];
  const others = new Set(other.values);
  return normalizeSet({
    ...listed,
    values: listed.values.filter((value) => others.has(value) !== other.negated),
    orMissing,
  });
}

function mergeRanges(first: RangeCondition, second: RangeCondition, junction: Junction): Condition | null {
  const hasGap = (left: RangeCondition, right: RangeCondition): boolean =>
    !!left.upper && !!right.lower && !isEmptyRange(complementBound(left.upper), complementBound(right.lower));
  if (junction === 'or' && (hasGap(first, second) || hasGap(second, first))) return null;
  const selectBound = junction === 'and' ? selectTighterBound : selectLooserBound;
  const orMissing = junction === 'and' ? first.orMissing && second.orMissing : first.orMissing || second.orMissing;
  const [lower, upper] = [selectBound(first.lower, second.lower, 1), selectBound(first.upper, second.upper, -1)];
  return normalizeRange({ ...first, lower, upper, orMissing });
}

/** The single-column test of a condition, including `is not missing`. */
function getColumnTest(condition: Condition): ColumnCondition | null {
  if (condition.kind === 'not') return condition.condition.kind === 'missing' ? condition.condition : null;
  return 'column' in condition ? condition : null;
}

function mergeWithPresence(presence: Condition, other: Condition, subject: TestSubject, junction: Junction): Condition {
  const requiresMissing = presence.kind === 'missing';
  const acceptsMissing = 'orMissing' in other ? other.orMissing : other.kind === 'missing';
  const orMissing = junction === 'and' ? requiresMissing && acceptsMissing : requiresMissing || acceptsMissing;
  const decidesValues = requiresMissing === (junction === 'and');
  if (decidesValues) return createPresenceTest(subject, !requiresMissing, orMissing);
  return 'orMissing' in other ? { ...other, orMissing } : createPresenceTest(subject, other.kind === 'not', orMissing);
}

/** Merges two tests on one column; null if no single test is equivalent. */
function mergeTests(first: Condition, second: Condition, subject: TestSubject, junction: Junction): Condition | null {
  if (!('orMissing' in first)) return mergeWithPresence(first, second, subject, junction);
  if (!('orMissing' in second)) return mergeWithPresence(second, first, subject, junction);
  if (first.kind === 'range' && second.kind === 'range') return mergeRanges(first, second, junction);
  if (first.kind !== 'set' || second.kind !== 'set') return null;
  if (junction === 'and') return intersectSets(first, second);
  const complementSet = (set: SetCondition): SetCondition => ({
    ...set,
    negated: !set.negated,
    orMissing: !set.orMissing,
  });
  return negateCondition(intersectSets(complementSet(first), complementSet(second)));
}

/** Joins simplified conditions. Each column keeps the position of its first test. */
export function joinSimplified(junction: Junction, conditions: readonly Condition[]): Condition {
  const kept: Condition[] = [];
  const [indexByColumn, indexByExpression] = [new Map<string, number>(), new Map<string, number>()];
  for (const part of conditions.flatMap((condition) =>
    condition.kind === junction ? condition.conditions : [condition],
  )) {
    const test = getColumnTest(part);
    const indices = test?.expression ? indexByExpression : indexByColumn;
    const key = test?.expression ? getExpressionKey(test.expression) : test?.column;
    const index = key === undefined ? undefined : indices.get(key);
    const merged = test === null || index === undefined ? null : mergeTests(kept[index], part, test, junction);
    const result = merged ?? part;
    if (result.kind !== junction && 'conditions' in result && result.conditions.length === 0) return result;
    if (merged && index !== undefined) kept[index] = merged;
    else {
      if (key !== undefined) indices.set(key, kept.length);
      kept.push(part);
    }
  }
  return kept.length === 1 ? kept[0] : { kind: junction, conditions: kept };
}

/** An equivalent condition, with one range or set per column where possible. */
export function simplifyCondition(condition: Condition): Condition {
  switch (condition.kind) {
    case 'range':
      return normalizeRange(condition);
    case 'set':
      return normalizeSet({ ...condition, values: [...new Set(condition.values)] });
    case 'missing':
      return condition;
    case 'not':
      return negateCondition(simplifyCondition(condition.condition));
    default:
      return joinSimplified(condition.kind, condition.conditions.map(simplifyCondition));
  }
}
