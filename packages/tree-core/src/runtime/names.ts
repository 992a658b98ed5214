import { distance } from 'fastest-levenshtein';

const MAX_LISTED_NAMES = 12;

/** The index of an exact match, else of the only name that differs just in case or spacing, else -1. */
export function matchName(names: readonly string[], name: string): number {
  const exact = names.indexOf(name);
  if (exact >= 0) return exact;
  for (const toKey of [normalizeName, compactName]) {
    const key = toKey(name);
    const matches = names.flatMap((candidate, index) => (toKey(candidate) === key ? [index] : []));
    if (matches.length > 0) return matches.length === 1 ? matches[0] : -1;
  }
  return -1;
}

/** Quotes names for a message, truncating a long list. */
export function formatNames(names: readonly string[]): string {
  const shown = names.slice(0, MAX_LISTED_NAMES).map((name) => `"${name}"`);
  return shown.join(', ') + (names.length > MAX_LISTED_NAMES ? ` and ${names.length - MAX_LISTED_NAMES} more` : '');
}

/** Removes differences in letter case, spaces, `_` and `-`. */
export function normalizeName(name: string): string {
  return name
    .normalize('NFC')
    .toLowerCase()
    .replace(/[\s_-]+/g, ' ')
    .trim();
}

/** `normalizeName` without word boundaries. A boundary between digits remains, because `q1_12` is not `q11_2`. */
export function compactName(name: string): string {
  return normalizeName(name).replace(/(?<!\d) | (?!\d)/g, '');
}

/** The candidate with the smallest edit distance to `name`, if that is at most a third of its length. */
export function findSimilarName(candidates: readonly string[], name: string): string | undefined {
  const distances = candidates.map((candidate) => distance(compactName(candidate), compactName(name)));
  const minDistance = Math.min(...distances);
  return minDistance <= Math.max(1, name.length / 3) ? candidates[distances.indexOf(minDistance)] : undefined;
}
