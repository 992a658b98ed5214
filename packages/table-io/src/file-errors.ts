import { type ErrorCode, LeafwiseError } from '@leafwise/tree-core';

const FILE_ERRORS = new Map<unknown, readonly [ErrorCode, string]>([
  ['ENOENT', ['NOT_FOUND', 'there is no such file or directory']],
  ['ENOTDIR', ['NOT_FOUND', 'there is no such file or directory']],
  ['EISDIR', ['BAD_FILE', 'it is a directory']],
  ['EACCES', ['FORBIDDEN', 'permission is denied']],
  ['EPERM', ['FORBIDDEN', 'permission is denied']],
  ['EROFS', ['FORBIDDEN', 'the disk is read-only']],
  ['ENOSPC', ['DISK_FULL', 'the disk is full. Free some space and try again']],
  ['EDQUOT', ['DISK_FULL', 'the disk quota is exceeded. Free some space and try again']],
]);

export function getErrorCode(error: unknown): unknown {
  return error instanceof Error && 'code' in error ? error.code : undefined;
}

/** Converts a file system error that the user can fix to a `LeafwiseError`. Returns any other error unchanged. */
export function translateFileError(error: unknown, action: 'open' | 'read' | 'write', name: string): unknown {
  const cause = FILE_ERRORS.get(getErrorCode(error));
  return cause ? new LeafwiseError(cause[0], `Cannot ${action} "${name}": ${cause[1]}.`) : error;
}

/** `line` is the 1-based line, row or record. */
export function createParseError(line: number, message: string): LeafwiseError {
  return new LeafwiseError('BAD_FILE', message, { line });
}
