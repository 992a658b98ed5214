/**
 * The fixed-point scale of a numeric target: a residual is `round((value - origin) / unit) - offset`. Sums of residuals
 * stay below 2^53 and are exact, so they do not depend on row order, and histogram subtraction is exact.
 */
export interface FixedPointScale {
  readonly origin: number;
  readonly unit: number;
  readonly offset: number;
  readonly halfRange: number;
}

export const UNIT_SCALE: FixedPointScale = { origin: 0, unit: 1, offset: 0, halfRange: 0 };

/** The scale for values from `low` to `high` with a total weight of `weight`. */
export function createFixedPointScale(low: number, high: number, weight: number): FixedPointScale {
  const halfRange = high / 2 - low / 2;
  const exponent = Math.ceil(Math.log2(halfRange) + Math.log2(Math.max(weight, 1))) - 50;
  return {
    origin: low === high ? low : low / 2 + high / 2,
    unit: 2 ** Math.max(exponent, -1000),
    offset: 0,
    halfRange,
  };
}
