/** Keywords that open or join conditions, and so must be quoted as column names. */
const RESERVED = /^(and|or|not|no|all|but|is|in|missing)$/i;

export function quoteValue(text: string): string {
  return `"${text.replaceAll('"', '""')}"`;
}

export function quoteColumn(name: string): string {
  return /^\p{L}[\p{L}\p{M}\p{N}]*(_[\p{L}\p{M}\p{N}]+)*$/u.test(name) && !RESERVED.test(name)
    ? name
    : quoteValue(name);
}
