import { LeafwiseError } from '@leafwise/tree-core';

/** Structured cloning drops an error's class and own properties, so a `LeafwiseError` is posted as plain data. */
export type SerializedError =
  { readonly userError: Pick<LeafwiseError, 'code' | 'message' | 'details'> } | { readonly internalError: unknown };

export function serializeError(error: unknown): SerializedError {
  if (error instanceof LeafwiseError)
    return { userError: { code: error.code, message: error.message, details: error.details } };
  if (!(error instanceof RangeError && /allocation failed/i.test(error.message))) return { internalError: error };
  return {
    userError: { code: 'WORKER_FAILED', message: `The system is out of memory: ${error.message}.`, details: {} },
  };
}

export function deserializeError(serialized: SerializedError): unknown {
  if ('internalError' in serialized) return serialized.internalError;
  const { code, message, details } = serialized.userError;
  return new LeafwiseError(code, message, details);
}
