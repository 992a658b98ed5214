import { randomUUID } from 'node:crypto';
import { type ErrorCode, LeafwiseError } from '@leafwise/tree-core';
import type { Logger } from 'pino';

/** The serializable form of an error, shared by GraphQL, HTTP routes and jobs. */
export interface Failure {
  readonly code: ErrorCode | 'INTERNAL';
  readonly message: string;
  readonly details: Readonly<Record<string, unknown>>;
}

/**
 * An internal error's message may contain a path or a secret, so only its name is logged unless `LEAFWISE_DEBUG` is
 * set.
 */
export function toFailure(error: unknown, log: Logger): Failure {
  if (error instanceof LeafwiseError) return { code: error.code, message: error.message, details: error.details };
  const incident = randomUUID().slice(0, 8);
  const { name, code, stack }: Partial<NodeJS.ErrnoException> = error instanceof Error ? error : {};
  log.error({ incident, error: name, code, stack: process.env.LEAFWISE_DEBUG ? stack : undefined }, 'internal error');
  return {
    code: 'INTERNAL',
    message: `Internal error. See incident ${incident} in the server log.`,
    details: { incident },
  };
}

export function createNotFoundError(kind: string, name: string): LeafwiseError {
  return new LeafwiseError('NOT_FOUND', `There is no ${kind} "${name.slice(0, 200)}".`);
}
