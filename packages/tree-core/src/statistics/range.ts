/** Ignores missing values. If there are only missing values, `min > max`. */
export function computeRange(values: Float64Array): { min: number; max: number } {
  let min = Infinity;
  let max = -Infinity;
  for (let index = 0; index < values.length; index++) {
    if (values[index] < min) min = values[index];
    if (values[index] > max) max = values[index];
  }
  return { min: min + 0, max: max + 0 };
}
