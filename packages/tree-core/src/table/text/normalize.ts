export const TRUE_WORDS = ['true', 'yes', 'y', 't', '1'];
export const FALSE_WORDS = ['false', 'no', 'n', 'f', '0'];

function isPadding(codeUnit: number): boolean {
  return codeUnit === 0 || codeUnit === 0x200b;
}

/** Strips whitespace, zero-width spaces and NUL padding. */
export function trimCell(text: string): string {
  let start = 0;
  let end = text.length;
  while (start < end && isPadding(text.charCodeAt(start))) start++;
  while (end > start && isPadding(text.charCodeAt(end - 1))) end--;
  return text.slice(start, end).trim();
}

export function normalizeLabel(text: string): string {
  return trimCell(text).normalize('NFC');
}

/** Normalizes whitespace, a trailing period after a letter, and an integer's `.0`. */
export function normalizeSpacing(label: string): string {
  return label
    .normalize('NFKC')
    .replace(/\s+/g, ' ')
    .replace(/(?<=\p{L})\.$/u, '')
    .replace(/^(-?\d+)\.0+$/, '$1');
}

/** `normalizeSpacing`, case-insensitive. */
export function normalizeSpelling(label: string): string {
  return normalizeSpacing(label).toLowerCase();
}

export function parseBoolean(label: string): boolean | null {
  const key = normalizeSpelling(label);
  return TRUE_WORDS.includes(key) || (FALSE_WORDS.includes(key) ? false : null);
}
