import { LeafwiseError } from '@leafwise/tree-core';
import type { ErrorRequestHandler, Response } from 'express';
import type { Logger } from 'pino';
import { type Failure, toFailure } from '../errors.ts';
import { QUERY_LIMITS } from '../graphql/limits.ts';

/** An upload or a streamed download that transfers nothing for this long is closed. */
export const IDLE_TIMEOUT_MS = 120_000;

const HTTP_STATUSES: Partial<Record<Failure['code'], number>> = {
  UNAUTHENTICATED: 401,
  FORBIDDEN: 403,
  NOT_FOUND: 404,
  NAME_TAKEN: 409,
  CONFLICT: 409,
  CANCELLED: 409,
  LIMIT_EXCEEDED: 413,
  BUSY: 429,
  INTERNAL: 500,
  WORKER_FAILED: 500,
  DISK_FULL: 507,
};

export function getHttpStatus(code: Failure['code']): number {
  return HTTP_STATUSES[code] ?? 400;
}

/** Every route uses the GraphQL error format, so that a client needs only one error parser. */
export function sendFailure(response: Response, { code, message, details }: Failure): void {
  if (code === 'UNAUTHENTICATED') response.set('WWW-Authenticate', 'Bearer');
  if (details.retryAfter) response.set('Retry-After', String(details.retryAfter));
  response.removeHeader('Content-Disposition');
  response
    .status(getHttpStatus(code))
    .type('json')
    .json({ errors: [{ message, extensions: { ...details, code } }] });
}

/** Express and its body parser mark a client error with a `status` property. */
function explainRequestError(error: unknown): unknown {
  const status = error instanceof Error && 'status' in error ? Number(error.status) : 500;
  if (status === 413)
    return new LeafwiseError(
      'LIMIT_EXCEEDED',
      `A request may have at most ${QUERY_LIMITS.bodyBytes / 2 ** 20} MB. Send files to /upload.`,
    );
  if (status === 404) return new LeafwiseError('NOT_FOUND', 'The file no longer exists.');
  return status < 500
    ? new LeafwiseError('BAD_OPTION', 'The request is malformed. Check its URL, and that its body is JSON in UTF-8.')
    : error;
}

export function createErrorHandler(log: Logger): ErrorRequestHandler {
  return (error: unknown, _request, response, _next) => {
    if (response.headersSent || response.destroyed) response.destroy();
    else sendFailure(response, toFailure(explainRequestError(error), log));
  };
}

/** Aborts if the client disconnects before the response is complete. */
export function createDisconnectSignal(response: Response): AbortSignal {
  const controller = new AbortController();
  response.once('close', () => response.writableFinished || controller.abort());
  return controller.signal;
}
