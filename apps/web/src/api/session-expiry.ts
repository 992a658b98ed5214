import type { ApiError } from './api-error.ts';

const listeners = new Set<() => void>();

/** Calls `listener` whenever a request of any kind fails for lack of a session. Returns the unsubscribe function. */
export function subscribeToSessionExpiry(listener: () => void): () => void {
  listeners.add(listener);
  return () => void listeners.delete(listener);
}

/** Every transport passes its errors through this function. */
export function detectSessionExpiry(error: ApiError): ApiError {
  if (error.code === 'UNAUTHENTICATED') for (const listener of listeners) listener();
  return error;
}
