import type { Bound, Condition, RangeCondition } from '../../condition/condition.ts';
import { mapColumnTests } from '../../condition/condition.ts';
import type { Model } from '../model.ts';
import type { ModelOrigin } from '../origin.ts';

/** LightGBM and float32 put the threshold that separates 0 from its neighbors at a magnitude below this. */
const MAX_ZERO_MAGNITUDE = 2e-35;
const FLOAT64_TOLERANCE = 4 * Number.EPSILON;

function findShortDecimal(threshold: number, isFloat32: boolean): number {
  if (Math.abs(threshold) < MAX_ZERO_MAGNITUDE) return 0;
  const neighbors = [1 - FLOAT64_TOLERANCE, 1 + FLOAT64_TOLERANCE].map((factor) => Math.fround(threshold * factor));
  for (let digits = 1; digits < 17; digits++) {
    const decimal = Number(threshold.toPrecision(digits));
    const isEquivalent = isFloat32
      ? neighbors.includes(Math.fround(decimal))
      : Math.abs(decimal - threshold) <= FLOAT64_TOLERANCE * Math.abs(threshold);
    if (isEquivalent && Number.isFinite(decimal)) return decimal;
  }
  return threshold;
}

/**
 * Formats the thresholds of an imported model as its library does: `< 3` in place of `≤ 2.9999998807907104`. The short
 * decimal itself stays on its side of the split.
 */
export function shortenBounds(test: RangeCondition, { library }: ModelOrigin): RangeCondition {
  const shorten = (bound: Bound | undefined): Bound | undefined => {
    if (!bound) return bound;
    const value = findShortDecimal(bound.value, library !== 'lightgbm');
    return { value, inclusive: value > bound.value ? !bound.inclusive : bound.inclusive };
  };
  return { ...test, lower: shorten(test.lower), upper: shorten(test.upper) };
}

/** `shortenBounds` for each range of `condition`, if the model was imported. */
export function shortenThresholds({ origin }: Model, condition: Condition): Condition {
  return origin
    ? mapColumnTests(condition, (test) => (test.kind === 'range' ? shortenBounds(test, origin) : test))
    : condition;
}
