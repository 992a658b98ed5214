/**
 * Binary search for the first index in `0 .. count` at which the monotonic `predicate` is true; `count` if there is
 * none.
 */
export function findFirstIndex(count: number, predicate: (index: number) => boolean): number {
  let low = 0;
  for (let high = count; low < high;) {
    const middle = (low + high) >>> 1;
    if (predicate(middle)) high = middle;
    else low = middle + 1;
  }
  return low;
}
