/**
 * Quickselect: returns the value at `rank` and leaves it there, with no larger value before it. `values` must not
 * contain NaN.
 */
export function selectRank(values: Float64Array, rank: number): number {
  for (let low = 0, high = values.length - 1; low < high;) {
    // A random pivot keeps the expected time linear on every input; the result does not depend on it.
    const pivot = values[low + Math.floor(Math.random() * (high - low + 1))];
    let left = low;
    let right = high;
    while (left <= right) {
      while (values[left] < pivot) left++;
      while (values[right] > pivot) right--;
      if (left > right) break;
      const swapped = values[left];
      values[left++] = values[right];
      values[right--] = swapped;
    }
    if (rank >= left) low = left;
    else high = rank <= right ? right : low;
  }
  return values[rank];
}

/** A quantile of one or more values, interpolated as R, NumPy and spreadsheets do (Hyndman and Fan 1996, type 7). */
export function computeQuantile(count: number, probability: number, getValueAtRank: (rank: number) => number): number {
  const position = (count - 1) * probability;
  const rank = Math.floor(position);
  const value = getValueAtRank(rank);
  if (position === rank) return value;
  const [next, fraction] = [getValueAtRank(rank + 1), position - rank];
  return Number.isFinite(next - value) ? value + (next - value) * fraction : value * (1 - fraction) + next * fraction;
}
