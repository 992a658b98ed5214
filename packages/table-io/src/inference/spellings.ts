import { compareLabels, normalizeSpelling, parseBoolean } from '@leafwise/tree-core/internal';
import type { ReadSettings } from '../options.ts';

/** A variant is frequent if its count is at least this fraction of the most frequent variant's. */
const MIN_VARIANT_FRACTION = 0.1;

/** Single letters may be arbitrary codes, so at least one label must be a word. */
function isBooleanColumn(labels: readonly string[]): boolean {
  return labels.every((label) => parseBoolean(label) !== null) && labels.some((label) => /^\p{L}{2}/u.test(label));
}

/** `Aa` and `AaBb` are codes, in which case may be significant; `Low` and `LOW` are words. */
function isShortCode(label: string): boolean {
  return /^\p{L}{1,2}$/u.test(label) || (label.length <= 6 && /^\p{L}*\p{Ll}\p{Lu}\p{L}*$/u.test(label));
}

function groupBy(labels: Iterable<string>, getKey: (label: string) => unknown): string[][] {
  return [...Map.groupBy(labels, getKey).values()];
}

export interface SpellingGroups {
  /** Groups of two or more variants, with the canonical label first. */
  readonly merged: readonly (readonly string[])[];
  /** Codes that differ only in case and are not merged. */
  readonly kept: readonly (readonly string[])[];
}

/** Groups the labels that are one category. The most frequent variant is canonical. */
export function groupSpellings(counts: ReadonlyMap<string, number>, mode: ReadSettings['spellings']): SpellingGroups {
  if (mode === 'keep') return { merged: [], kept: [] };
  const getCount = (label: string): number => counts.get(label) ?? 0;
  const findVariantGroups = (labels: Iterable<string>, getKey: (label: string) => unknown): string[][] =>
    groupBy(labels, getKey)
      .filter((group) => group.length > 1)
      .map((group) => group.sort((a, b) => getCount(b) - getCount(a) || a.length - b.length || compareLabels(a, b)));
  const labels = [...counts.keys()];
  if (isBooleanColumn(labels)) return { merged: findVariantGroups(labels, parseBoolean), kept: [] };
  const groups = findVariantGroups(labels, normalizeSpelling);
  const isCodeGroup = (group: string[]): boolean => group.some(isShortCode) && normalizeSpelling(group[0]) !== 'no';
  const hasFrequentVariant = ([first, second]: string[]): boolean =>
    getCount(second) >= getCount(first) * MIN_VARIANT_FRACTION;
  // If case distinguishes some codes of a column, it also distinguishes the rare ones.
  const isCaseSensitive = mode === 'auto' && groups.some((group) => isCodeGroup(group) && hasFrequentVariant(group));
  if (!isCaseSensitive) return { merged: groups, kept: [] };
  return { merged: groups.filter((group) => !isCodeGroup(group)), kept: groups.filter(isCodeGroup) };
}
