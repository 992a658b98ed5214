/** A column of integers with at most this range is a code or a count, whose values are named rather than cut between. */
const MAX_SMALL_RANGE = 12;

const rangeCache = new WeakMap<Float64Array, readonly [number, number] | null>();

/** The minimum and maximum of a column of a few consecutive integers; null for any other column. */
export function getSmallIntegerRange(values: Float64Array): readonly [min: number, max: number] | null {
  return rangeCache.getOrInsertComputed(values, () => {
    let [min, max] = [Infinity, -Infinity];
    for (const value of values) {
      if (Number.isNaN(value)) continue;
      min = Math.min(min, value);
      max = Math.max(max, value);
      if (!Number.isInteger(value) || max - min > MAX_SMALL_RANGE) return null;
    }
    return min <= max ? [min, max] : null;
  });
}
