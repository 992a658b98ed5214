/** Stable codes: the CLI prints the message, GraphQL returns the code in `extensions.code`. */
export type ErrorCode =
  | 'UNKNOWN_COLUMN'
  | 'UNKNOWN_CLASS'
  | 'EMPTY_TABLE'
  | 'EMPTY_TARGET'
  | 'BAD_TARGET'
  | 'BAD_OPTION'
  | 'BAD_QUERY'
  | 'BAD_FILE'
  | 'AMBIGUOUS_FILE'
  | 'BAD_MODEL'
  | 'BAD_EDIT'
  | 'COLUMN_TYPE'
  | 'COLUMN_MISMATCH'
  | 'DUPLICATE_KEY'
  | 'NEWER_FORMAT'
  | 'DAMAGED_FILE'
  | 'LIMIT_EXCEEDED'
  | 'UNSUPPORTED'
  | 'NOT_FOUND'
  | 'NAME_TAKEN'
  | 'CONFLICT'
  | 'CANCELLED'
  | 'BUSY'
  | 'DISK_FULL'
  | 'WORKER_FAILED'
  | 'UNAUTHENTICATED'
  | 'FORBIDDEN'
  | 'SOURCE_FAILED'
  | 'SOURCE_CHANGED';

/**
 * An error that the user can act on. Its message is safe to show, and `details` is plain JSON. If the message refers to
 * options, `details` carries their keys; see `formatOptionReferences`.
 */
export class LeafwiseError extends Error {
  override readonly name = 'LeafwiseError';
  readonly code: ErrorCode;
  readonly details: Readonly<Record<string, unknown>>;

  constructor(code: ErrorCode, message: string, details: Readonly<Record<string, unknown>> = {}) {
    super(message);
    this.code = code;
    this.details = details;
  }
}

/** A `BAD_OPTION` error whose message starts with a reference to `option`. */
export function createOptionError(option: string, problem: string, ...relatedOptions: string[]): LeafwiseError {
  const details = relatedOptions.length > 0 ? { option, relatedOptions } : { option };
  return new LeafwiseError('BAD_OPTION', `\`${option}\` ${problem}`, details);
}
