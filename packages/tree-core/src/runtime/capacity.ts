/**
 * Returns `array` if `array.length >= minLength`; otherwise a copy of length `max(minLength, 2 * array.length)`.
 * Scratch arrays start empty, because most need far less than their worst case and page faults are expensive.
 */
export function ensureCapacity<Values extends Int32Array | Float64Array>(array: Values, minLength: number): Values {
  if (array.length >= minLength) return array;
  const larger = new (array.constructor as new (minLength: number) => Values)(Math.max(minLength, 2 * array.length));
  larger.set(array);
  return larger;
}
