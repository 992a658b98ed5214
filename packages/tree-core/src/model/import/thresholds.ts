import type { SourceInput } from './source-model.ts';

const float64 = new Float64Array(1);
const float64Bits = new BigInt64Array(float64.buffer);
const float32 = new Float32Array(1);
const float32Bits = new Int32Array(float32.buffer);
/** The rank of float32 infinity. */
const INFINITY_RANK = 0x7f800000;

/** The largest float64 below `value`. */
export function getPreviousFloat64(value: number): number {
  if (value === 0) return -Number.MIN_VALUE;
  if (value === -Infinity) return value;
  float64[0] = value;
  float64Bits[0] += value > 0 ? -1n : 1n;
  return float64[0];
}

/** Consecutive float32 numbers have consecutive ranks, and 0 has rank 0. */
function toRank(value: number): number {
  float32[0] = Math.abs(value);
  return value < 0 ? -float32Bits[0] : float32Bits[0];
}

function fromRank(rank: number): number {
  float32Bits[0] = Math.abs(rank);
  return rank < 0 ? -float32[0] : float32[0];
}

/** The rank of the largest finite float32 that `passes`, by bisection; that of -Infinity if none does. */
function findLastRank(passes: (value: number) => boolean): number {
  let [low, high] = [-INFINITY_RANK, INFINITY_RANK];
  while (high - low > 1) {
    const middle = Math.floor((low + high) / 2);
    if (passes(fromRank(middle))) low = middle;
    else high = middle;
  }
  return low;
}

/**
 * The largest float64 cell whose input value passes the comparison. `cell <= result` is then exactly the source's test,
 * including its rounding to float32 and its scaling, so neither prediction nor any export needs float32 arithmetic.
 */
export function findRawThreshold({ isFloat32, transform }: SourceInput, threshold: number, isStrict: boolean): number {
  if (!isFloat32) return isStrict ? getPreviousFloat64(threshold) : threshold;
  const passes = (value: number): boolean => (isStrict ? value < threshold : value <= threshold);
  const rank = transform
    ? findLastRank((value) => passes(transform(value)))
    : toRank(threshold) - Number(!passes(Math.fround(threshold)));
  if (rank <= -INFINITY_RANK) return -Infinity;
  if (rank >= INFINITY_RANK - 1) return Infinity;
  const last = fromRank(rank);
  // The midpoint rounds to whichever neighbor has an even mantissa.
  const midpoint = (last + fromRank(rank + 1)) / 2;
  return Math.fround(midpoint) === last ? midpoint : getPreviousFloat64(midpoint);
}
