import { BLOCK_SIZE } from '../../runtime/block-size.ts';
import { createFixedPointScale, type FixedPointScale, UNIT_SCALE } from './fixed-point-scale.ts';

/** A node whose range has shrunk by this factor gets a finer scale. */
const RESCALE_RATIO = 64;
/** 1.5 * 2^52. Adding and then subtracting it rounds any number below 2^51 to an integer, without a branch. */
const ROUNDING_CONSTANT = 6_755_399_441_055_744;

/** Indices into the accumulator that is carried between blocks of rows. */
const LOW = 0;
const HIGH = 1;
const TOTAL = 2;
const RESIDUAL_SUM = 3;
const RESIDUAL_SQUARES = 4;

// In these loops, null `weights` means all 1.

/** Accumulates the minimum, maximum and weight of `values[from .. to]`, and the weighted sum of their residuals. */
function measureValues(
  values: Float64Array,
  weights: Float64Array | null,
  from: number,
  to: number,
  { origin, unit, offset }: FixedPointScale,
  accumulator: Float64Array,
): void {
  const inverseUnit = 1 / unit;
  let low = accumulator[LOW];
  let high = accumulator[HIGH];
  let total = accumulator[TOTAL];
  let sum = accumulator[RESIDUAL_SUM];
  for (let position = from; position < to; position++) {
    const value = values[position];
    const weight = weights === null ? 1 : weights[position];
    if (value < low) low = value;
    if (value > high) high = value;
    total += weight;
    sum +=
      ((value - origin) * inverseUnit + ROUNDING_CONSTANT - ROUNDING_CONSTANT - offset) * weight +
      ROUNDING_CONSTANT -
      ROUNDING_CONSTANT;
  }
  accumulator[LOW] = low;
  accumulator[HIGH] = high;
  accumulator[TOTAL] = total;
  accumulator[RESIDUAL_SUM] = sum;
}

/** Replaces values by weighted residuals, and accumulates their sum and squared deviations from `center`. */
function computeWeightedResiduals(
  values: Float64Array,
  weights: Float64Array | null,
  from: number,
  to: number,
  { origin, unit, offset }: FixedPointScale,
  center: number,
  accumulator: Float64Array,
): void {
  const inverseUnit = 1 / unit;
  let sum = accumulator[RESIDUAL_SUM];
  let sumSquaredDeviations = accumulator[RESIDUAL_SQUARES];
  for (let position = from; position < to; position++) {
    const residual = (values[position] - origin) * inverseUnit + ROUNDING_CONSTANT - ROUNDING_CONSTANT - offset;
    const weight = weights === null ? 1 : weights[position];
    const increment = residual * weight + ROUNDING_CONSTANT - ROUNDING_CONSTANT;
    values[position] = increment;
    sum += increment;
    sumSquaredDeviations += weight * (residual - center) * (residual - center);
  }
  accumulator[RESIDUAL_SUM] = sum;
  accumulator[RESIDUAL_SQUARES] = sumSquaredDeviations;
}

/** Converts a node's numeric target values to fixed-point weighted residuals, and holds their statistics. */
export class Residuals {
  scale = UNIT_SCALE;
  weight = 0;
  /** The weighted sums of the residuals and of their squares. */
  sum = 0;
  squares = 0;
  /** These two are in target units. */
  mean = 0;
  sumSquaredDeviations = 0;
  isPure = false;
  private readonly accumulator = new Float64Array(RESIDUAL_SQUARES + 1);

  /** Whether a scale is precise enough for the values last loaded. */
  isPreciseEnough({ halfRange }: FixedPointScale): boolean {
    return (this.accumulator[HIGH] / 2 - this.accumulator[LOW] / 2) * RESCALE_RATIO >= halfRange;
  }

  /** Works in place. `parentScale` is kept if its precision suffices or if `forceParentScale` is set. */
  load(
    values: Float64Array,
    weights: Float64Array | null,
    count: number,
    parentScale: FixedPointScale | null,
    forceParentScale: boolean,
  ): void {
    const { accumulator } = this;
    this.measureRange(values, weights, count, parentScale ?? UNIT_SCALE);
    const weight = accumulator[TOTAL];
    this.weight = weight;
    this.isPure = !(accumulator[LOW] < accumulator[HIGH]);
    this.mean = count > 0 ? accumulator[LOW] : 0;
    this.sumSquaredDeviations = 0;
    this.sum = 0;
    this.squares = 0;
    if (this.isPure && !forceParentScale) return;
    const keepsScale = parentScale !== null && (forceParentScale || this.isPreciseEnough(parentScale));
    const scale = keepsScale ? parentScale : createFixedPointScale(accumulator[LOW], accumulator[HIGH], weight);
    if (!keepsScale) this.measureRange(values, weights, count, scale);
    const { origin, unit, halfRange } = scale;
    const mean = accumulator[RESIDUAL_SUM] / weight + scale.offset;
    this.scale = keepsScale ? scale : { origin, unit, offset: Math.round(mean), halfRange };
    accumulator[RESIDUAL_SUM] = 0;
    accumulator[RESIDUAL_SQUARES] = 0;
    for (let from = 0; from < count; from += BLOCK_SIZE)
      computeWeightedResiduals(
        values,
        weights,
        from,
        Math.min(count, from + BLOCK_SIZE),
        this.scale,
        mean - this.scale.offset,
        accumulator,
      );
    this.sum = accumulator[RESIDUAL_SUM];
    this.squares = accumulator[RESIDUAL_SQUARES] + (this.sum * this.sum) / weight;
    this.mean = origin + mean * unit;
    this.sumSquaredDeviations = Math.min(accumulator[RESIDUAL_SQUARES] * unit * unit, Number.MAX_VALUE);
  }

  private measureRange(
    values: Float64Array,
    weights: Float64Array | null,
    count: number,
    scale: FixedPointScale,
  ): void {
    const { accumulator } = this;
    accumulator[LOW] = Infinity;
    accumulator[HIGH] = -Infinity;
    accumulator[TOTAL] = 0;
    accumulator[RESIDUAL_SUM] = 0;
    for (let from = 0; from < count; from += BLOCK_SIZE)
      measureValues(values, weights, from, Math.min(count, from + BLOCK_SIZE), scale, accumulator);
  }
}
