const TABLE_SIZE = 1 << 16;
const X_LOG_X = new Float64Array(TABLE_SIZE);
for (let count = 2; count < TABLE_SIZE; count++) X_LOG_X[count] = count * Math.log(count);

/** x ln x, and 0 at 0. Most counts are small integers, and a table lookup is ten times faster than a logarithm. */
export function xLogX(value: number): number {
  const index = value & (TABLE_SIZE - 1);
  if (index === value) return X_LOG_X[index];
  return value > 0 ? value * Math.log(value) : 0;
}

export function computeSum(values: ArrayLike<number>): number {
  let sum = 0;
  for (let index = 0; index < values.length; index++) sum += values[index];
  return sum;
}

/** The index of the first maximum. */
export function argMax(values: ArrayLike<number>): number {
  let best = 0;
  for (let index = 1; index < values.length; index++) if (values[index] > values[best]) best = index;
  return best;
}

export type EntropyUnit = 'bits' | 'nats';

/** The entropy of class counts or weights; 0 if they sum to 0. */
export function computeEntropy(counts: ArrayLike<number>, unit: EntropyUnit = 'bits'): number {
  const total = computeSum(counts);
  let nats = 0;
  for (let index = 0; index < counts.length; index++) {
    if (counts[index] > 0) nats += (counts[index] / total) * Math.log(total / counts[index]);
  }
  return unit === 'bits' ? nats / Math.LN2 : nats;
}

export function computeGini(counts: ArrayLike<number>): number {
  const total = computeSum(counts);
  let impurity = 0;
  for (let index = 0; index < counts.length; index++) {
    if (counts[index] > 0) impurity += (counts[index] / total) * (1 - counts[index] / total);
  }
  return impurity;
}
