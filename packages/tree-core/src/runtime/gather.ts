/** Sets `out[index] = column[rows[index + shift]]` for each index in `from .. to`. */
export function gatherValues(
  column: Float64Array,
  rows: Int32Array,
  shift: number,
  out: Float64Array,
  from: number,
  to: number,
): void {
  for (let index = from; index < to; index++) out[index] = column[rows[(index + shift) | 0]];
}

/** A copy of `gatherValues` for Int32Array, which keeps both functions monomorphic. */
export function gatherCodes(
  column: Int32Array,
  rows: Int32Array,
  shift: number,
  out: Int32Array,
  from: number,
  to: number,
): void {
  for (let index = from; index < to; index++) out[index] = column[rows[(index + shift) | 0]];
}

/** A new array of `column[rows[index]]`. */
export function takeValues(column: Float64Array, rows: Int32Array): Float64Array {
  const out = new Float64Array(rows.length);
  gatherValues(column, rows, 0, out, 0, rows.length);
  return out;
}

export function takeCodes(column: Int32Array, rows: Int32Array): Int32Array {
  const out = new Int32Array(rows.length);
  gatherCodes(column, rows, 0, out, 0, rows.length);
  return out;
}
