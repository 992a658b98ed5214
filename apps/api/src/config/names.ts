import { LeafwiseError } from '@leafwise/tree-core';

const MAX_NAME_LENGTH = 200;

/** Returns `text` trimmed, if it is a valid name for a dataset, model, segment or alias. */
export function validateName(text: string, option = 'name'): string {
  const name = text.trim();
  if (name !== '' && name.length <= MAX_NAME_LENGTH && !/[\p{Cc}\p{Cs}]/u.test(name)) return name;
  throw new LeafwiseError(
    'BAD_OPTION',
    `A name must have 1 to ${MAX_NAME_LENGTH} characters and no control character.`,
    { option },
  );
}

/** Replaces NUL, which PostgreSQL rejects in a query, with another character that no stored name contains. */
export function toLookupKey(text: string): string {
  return text.replaceAll('\0', '\u0001');
}
