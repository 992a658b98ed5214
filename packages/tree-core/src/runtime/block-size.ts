/** Rows per call of a hot loop: V8 optimizes a frequently called function better than one long-running loop. */
export const BLOCK_SIZE = 8192;
/** Below this, a loop copies faster than `subarray` and `set`. */
export const MIN_ROWS_FOR_SUBARRAY_COPY = 100;
