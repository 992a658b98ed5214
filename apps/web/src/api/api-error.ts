import { CombinedError } from 'urql';

/** An error from the GraphQL endpoint or any other HTTP route. */
export class ApiError extends Error {
  readonly code: string;
  readonly details: Readonly<Record<string, unknown>>;

  constructor(code: string, message: string, details: Readonly<Record<string, unknown>> = {}) {
    super(message);
    this.code = code;
    this.details = details;
  }
}

export interface ResponseError {
  readonly message: string;
  readonly extensions?: Readonly<Record<string, unknown>>;
}

export function parseResponseError(error: ResponseError | undefined): ApiError {
  return error
    ? new ApiError(String(error.extensions?.code), error.message, error.extensions)
    : new ApiError('OFFLINE', 'The server did not respond. Check that Leafwise is still running.');
}

export function toApiError(error: unknown): ApiError {
  if (error instanceof ApiError) return error;
  if (error instanceof CombinedError) return parseResponseError(error.graphQLErrors[0]);
  return new ApiError('INTERNAL', error instanceof Error ? error.message : String(error));
}
