import { type AnyVariables, Client, cacheExchange, type DocumentInput, fetchExchange, mapExchange } from 'urql';
import { ApiError, toApiError } from './api-error.ts';
import { detectSessionExpiry } from './session-expiry.ts';

// Apollo's CSRF prevention rejects GET, which is urql's default.
const CLIENT_OPTIONS = { url: '/graphql', preferGetMethod: false };

const sessionExchange = mapExchange({ onError: (error) => void detectSessionExpiry(toApiError(error)) });

export function createCachingClient(): Client {
  return new Client({ ...CLIENT_OPTIONS, exchanges: [cacheExchange, sessionExchange, fetchExchange] });
}

const uncachedClient = new Client({ ...CLIENT_OPTIONS, exchanges: [sessionExchange, fetchExchange] });

/**
 * Runs a mutation and throws an `ApiError` on failure. Bypasses the cache, which would immediately refetch every active
 * query with node ids that the edit has renumbered.
 */
export async function runMutation<Data, Variables extends AnyVariables>(
  document: DocumentInput<Data, Variables>,
  variables: Variables,
  signal?: AbortSignal,
): Promise<Data> {
  const abortableFetch: typeof fetch = (url, init) => fetch(url, { ...init, signal });
  const { data, error } = await uncachedClient.mutation(document, variables, { fetch: abortableFetch });
  if (signal?.aborted) throw new ApiError('CANCELLED', 'The request was cancelled.');
  if (error || !data) throw toApiError(error);
  return data;
}
