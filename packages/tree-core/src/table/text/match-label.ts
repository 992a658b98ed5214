import type { InputFormat } from '../input-format.ts';
import { addFormulaGuard } from './formula-guard.ts';
import { isMissingLabel } from './missing-markers.ts';
import {
  FALSE_WORDS,
  normalizeLabel,
  normalizeSpacing,
  normalizeSpelling,
  parseBoolean,
  TRUE_WORDS,
} from './normalize.ts';

export const NUMERIC_LABEL = /^[+-]?\d{1,15}(\.\d+)?$/;

/** The lookups that map a cell to a label, in order of priority. Every export is generated from them. */
export interface LabelLookup {
  /** By the cell as it is, and then trimmed. The missing-value markers are tested next. */
  readonly bySpelling: ReadonlyMap<string, string>;
  /** By `normalizeSpelling` or, if `isCaseSensitive`, by `normalizeSpacing`. */
  readonly byKey: ReadonlyMap<string, string>;
  readonly isCaseSensitive: boolean;
  /** By value, for a cell that matches `NUMERIC_LABEL`. */
  readonly byNumber: ReadonlyMap<number, string>;
}

/** The matching rules that keep all of a column's `labels` distinct. */
export function inferLabelRules(labels: readonly string[]): InputFormat {
  const spellings = new Set(labels.map(normalizeSpelling)).size < labels.length ? 'spacing' : 'case';
  const isBoolean = labels.length > 0 && labels.every((label) => parseBoolean(label) !== null);
  const notMissing = labels.filter((label) => label !== '' && isMissingLabel(label, {}));
  return { spellings, ...(isBoolean && { isBoolean }), ...(notMissing.length > 0 && { notMissing }) };
}

function parseNumericLabel(label: string): number | null {
  return NUMERIC_LABEL.test(label) ? Number(label) : null;
}

/** Omits a null key, and a key that several labels share. */
function indexByUniqueKey<Key>(labels: readonly string[], getKey: (label: string) => Key | null): Map<Key, string> {
  const index = new Map<Key, string>();
  for (const [key, group] of Map.groupBy(labels, getKey))
    if (key !== null && group.length === 1) index.set(key, group[0]);
  return index;
}

export function createLabelLookup(labels: readonly string[], format: InputFormat): LabelLookup {
  const { spellings = 'case', isBoolean, aliases = [] } = format;
  const bySpelling = new Map([...aliases, ...labels.map((label) => [label, label] as const)]);
  const isCaseSensitive = spellings !== 'case';
  if (spellings === 'exact') return { bySpelling, byKey: new Map(), isCaseSensitive, byNumber: new Map() };
  const byKey = indexByUniqueKey(labels, isCaseSensitive ? normalizeSpacing : normalizeSpelling);
  for (const [value, label] of isBoolean ? indexByUniqueKey(labels, parseBoolean) : []) {
    for (const word of value ? TRUE_WORDS : FALSE_WORDS)
      for (const key of isCaseSensitive ? listCaseVariants(word) : [word]) byKey.getOrInsert(key, label);
  }
  return { bySpelling, byKey, isCaseSensitive, byNumber: indexByUniqueKey(labels, parseNumericLabel) };
}

/** `text` in lower case, upper case and sentence case. */
export function listCaseVariants(text: string): string[] {
  const lowercase = text.toLowerCase();
  return [lowercase, text.toUpperCase(), lowercase.charAt(0).toUpperCase() + lowercase.slice(1)];
}

/** Adds the form in which CSV output writes each spelling, so that a written table is scored like its source. */
export function withGuardedAliases(labels: readonly string[], format: InputFormat): InputFormat {
  const { aliases = [] } = format;
  const guarded = [...labels.map((label) => [label, label]), ...aliases].flatMap(([spelling, label]) => {
    const text = addFormulaGuard(spelling);
    return text === spelling ? [] : [[text, label] as const];
  });
  return { ...format, aliases: [...guarded, ...aliases] };
}

/** Returns a function that maps a cell to one of `labels`, to null if it is missing, or to undefined if it is unseen. */
export function createLabelMatcher(
  labels: readonly string[],
  format: InputFormat,
): (cell: string) => string | null | undefined {
  const { bySpelling, byKey, isCaseSensitive, byNumber } = createLabelLookup(labels, format);
  const getKey = isCaseSensitive ? normalizeSpacing : normalizeSpelling;
  return (cell) => {
    const exact = bySpelling.get(cell);
    if (exact !== undefined) return exact;
    const text = normalizeLabel(cell);
    if (bySpelling.has(text)) return bySpelling.get(text);
    if (isMissingLabel(text, format)) return null;
    return byKey.get(getKey(text)) ?? byNumber.get(parseNumericLabel(text) ?? Number.NaN);
  };
}
