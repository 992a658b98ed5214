import { GraphQLError, type GraphQLFormattedError } from 'graphql';
import type { Logger } from 'pino';
import { toFailure } from '../errors.ts';

/** Formats an error for a client: a stable code with its details, and no stack trace or internal message. */
export function formatError(error: unknown, log: Logger): GraphQLFormattedError {
  const position = error instanceof GraphQLError ? { locations: error.locations, path: error.path } : {};
  let cause = error;
  while (cause instanceof GraphQLError && cause.originalError) cause = cause.originalError;
  if (error instanceof GraphQLError && cause instanceof GraphQLError) {
    const isOverLimit =
      cause.extensions.code === 'LIMIT_EXCEEDED' ||
      /^(Syntax Error: Document contains more|Maximum .* exceeded)/.test(error.message);
    const code = isOverLimit
      ? 'LIMIT_EXCEEDED'
      : (error.extensions.code ?? (error.path ? 'INTERNAL' : 'BAD_USER_INPUT'));
    return {
      message: error.message,
      ...position,
      extensions: { code: code === 'INTERNAL_SERVER_ERROR' ? 'INTERNAL' : code },
    };
  }
  const { code, message, details } = toFailure(cause, log);
  return { message, ...position, extensions: { ...details, code } };
}
