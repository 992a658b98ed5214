function allocateBuffer(byteLength: number): ArrayBufferLike {
  return typeof SharedArrayBuffer === 'undefined' ? new ArrayBuffer(byteLength) : new SharedArrayBuffer(byteLength);
}

/** A zeroed array that worker threads can share, if the platform has SharedArrayBuffer. */
export function allocateSharedFloat64(length: number): Float64Array {
  return new Float64Array(allocateBuffer(length * 8));
}

export function allocateSharedInt32(length: number): Int32Array {
  return new Int32Array(allocateBuffer(length * 4));
}

export function allocateSharedUint8(length: number): Uint8Array {
  return new Uint8Array(allocateBuffer(length));
}

/**
 * Returns an allocator that reuses one array between calls, because page faults cost more than a pass over it. The
 * contents are undefined, and the array is weakly held.
 */
export function createScratchBuffer<Values extends Float64Array | Int32Array>(
  ArrayType: new (length: number) => Values,
): (length: number) => Values {
  let cached: WeakRef<Values> | undefined;
  return (length) => {
    let array = cached?.deref();
    if (!array || array.length < length) {
      array = new ArrayType(length);
      cached = new WeakRef(array);
    }
    return array.subarray(0, length) as Values;
  };
}
