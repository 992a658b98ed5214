import { getPresentRows } from '../table/bitmap/column-index.ts';
import { MILLISECONDS_PER_DAY } from '../table/cells.ts';
import { findLabelCode } from '../table/label-index.ts';
import { getSmallIntegerRange } from '../table/small-integers.ts';
import { hasUnknownLabels, isNumeric, type Table } from '../table/table.ts';
import type { RangeCondition } from './condition.ts';
import { type Bound, type ColumnCondition, type Condition, mapColumnTests, type SetCondition } from './condition.ts';
import { getTestColumn } from './test-column.ts';

/** `not LOW` is more readable than `HIGH or NORMAL` only if the positive list is longer than this. */
const MAX_SHORT_LIST_LENGTH = 3;

/**
 * Drops labels that the table lacks from each set, so that the printed query parses against it. It selects the same
 * rows.
 */
export function withKnownLabels(condition: Condition, table: Table): Condition {
  return mapColumnTests(condition, (test) => {
    if (test.kind !== 'set') return test;
    const column = getTestColumn(table, test);
    if (isNumeric(column) || hasUnknownLabels(column)) return test;
    const values = test.values.filter((value) => findLabelCode(column.labels, value) >= 0);
    return values.length === test.values.length ? test : { ...test, values };
  });
}

/** Converts a negated set to the list of remaining labels, if that is shorter. */
export function toPositiveSet(set: SetCondition, labels: readonly string[], allowsLongList = false): SetCondition {
  const remainingCount = labels.length - set.values.length;
  const isTooLong = !allowsLongList && remainingCount > Math.max(MAX_SHORT_LIST_LENGTH, set.values.length);
  if (!set.negated || remainingCount < 1 || isTooLong) return set;
  const excluded = new Set(set.values);
  return { ...set, negated: false, values: labels.filter((label) => !excluded.has(label)) };
}

const wholeDayCache = new WeakMap<Float64Array, boolean>();

export function hasOnlyWholeDays(values: Float64Array): boolean {
  return wholeDayCache.getOrInsertComputed(values, () => values.every((value) => !(value % MILLISECONDS_PER_DAY)));
}

/** The first midnight after a bound, which splits a column of whole days identically. */
function getNextMidnight({ value }: Bound, includesValue: boolean): number {
  return (
    (includesValue ? Math.ceil(value / MILLISECONDS_PER_DAY) : Math.floor(value / MILLISECONDS_PER_DAY) + 1) *
    MILLISECONDS_PER_DAY
  );
}

/** Replaces each bound between two integers by the integer inside it, so that `over 0.5` of 0 and 1 is `1`. */
export function snapToIntegers(range: RangeCondition, [min, max]: readonly [number, number]): RangeCondition {
  const snap = (bound: Bound | undefined, round: (value: number) => number): Bound | undefined =>
    bound && !Number.isInteger(bound.value) ? { value: round(bound.value) + 0, inclusive: true } : bound;
  const [lower, upper] = [snap(range.lower, Math.ceil), snap(range.upper, Math.floor)];
  if (lower === range.lower && upper === range.upper) return range;
  if (lower && upper && lower.value > upper.value) return range;
  const isSingle =
    (lower?.inclusive && lower.value === max && !upper) || (upper?.inclusive && upper.value === min && !lower);
  return isSingle ? { ...range, lower: lower ?? upper, upper: upper ?? lower } : { ...range, lower, upper };
}

/**
 * A shorter test that selects the same rows of `table`: no clause for missing values, labels or times of day that it
 * lacks.
 */
export function specializeTest(test: ColumnCondition, table: Table): ColumnCondition {
  if (test.kind === 'missing') return test;
  const column = getTestColumn(table, test);
  // The rows of a schema represent each of its columns, but not an expression of them.
  if (table.isSchema && !table.columns.includes(column)) return test;
  const orMissing = test.orMissing && getPresentRows(column).count < table.rowCount;
  if (test.kind === 'set') return { ...(isNumeric(column) ? test : toPositiveSet(test, column.labels)), orMissing };

  if (column.type !== 'date' || !hasOnlyWholeDays(column.values)) return { ...test, orMissing };
  const lower = test.lower && { value: getNextMidnight(test.lower, test.lower.inclusive), inclusive: true };
  const upper = test.upper && { value: getNextMidnight(test.upper, !test.upper.inclusive), inclusive: false };
  return { ...test, lower, upper, orMissing };
}

/** `specializeTest`, which also names the values of a column of a few integers instead of thresholds between them. */
export function toPlainTest(test: ColumnCondition, table: Table): ColumnCondition {
  const specialized = specializeTest(test, table);
  const column = getTestColumn(table, test);
  if (table.isSchema && !table.columns.includes(column)) return test;
  const integerRange = column.type === 'number' && !column.input?.notation && getSmallIntegerRange(column.values);
  return specialized.kind === 'range' && integerRange ? snapToIntegers(specialized, integerRange) : specialized;
}
