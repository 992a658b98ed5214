import { useCallback, useEffect, useId } from 'react';
import { type AnyVariables, type TypedDocumentNode, useQuery } from 'urql';
import { type ApiError, toApiError } from './api-error.ts';

export interface QueryResult<Data> {
  /** Keeps the previous result while a new request is in flight. */
  readonly data: Data | undefined;
  readonly error: ApiError | undefined;
  readonly isFetching: boolean;
  readonly refetch: () => void;
}

interface QueryOptions {
  readonly pause?: boolean;
  /** The queried model's version. It is part of the cache key, so an edit triggers a refetch. */
  readonly version?: number;
  /** Refetches on every mount, and returns the cached result in the meantime. */
  readonly revalidate?: boolean;
}

export interface ActiveQuery {
  readonly document: TypedDocumentNode<unknown, never>;
  readonly variables: AnyVariables;
}

/** The queries of the mounted components. */
export const activeQueries = new Map<string, ActiveQuery>();

export function useGraphqlQuery<Data, Variables extends AnyVariables>(
  document: TypedDocumentNode<Data, Variables>,
  variables: NoInfer<Variables>,
  { pause = false, version, revalidate }: QueryOptions = {},
): QueryResult<Data> {
  const [{ data, error, fetching }, executeQuery] = useQuery<Data>({
    query: document as TypedDocumentNode<Data, AnyVariables>,
    variables: { ...variables, version },
    pause,
    requestPolicy: revalidate ? 'cache-and-network' : 'cache-first',
  });
  const id = useId();
  useEffect(() => {
    if (!pause) activeQueries.set(id, { document, variables });
    return () => void activeQueries.delete(id);
  });
  const refetch = useCallback(() => executeQuery({ requestPolicy: 'network-only' }), [executeQuery]);
  return { data: data ?? undefined, error: error && toApiError(error), isFetching: fetching, refetch };
}

/** Runs a query with a `$model` variable, and refetches it when an edit changes the model's `version`. */
export function useModelQuery<Data, Variables extends { model: string }>(
  document: TypedDocumentNode<Data, Variables>,
  { id, version }: { readonly id: string; readonly version: number },
  variables: NoInfer<Omit<Variables, 'model'>>,
  pause = false,
): QueryResult<Data> {
  return useGraphqlQuery(document, { model: id, ...variables } as Variables, { version, pause });
}
