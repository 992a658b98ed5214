/** A chained hash table in two typed arrays: a million labels cost 8 MB and no string is copied. */
interface LabelIndex {
  readonly first: Int32Array;
  readonly next: Int32Array;
}

const indexes = new WeakMap<readonly string[], LabelIndex>();

function toNormalizedLowerCase(text: string): string {
  return text.normalize('NFKC').toLowerCase();
}

/** Ignores case, spaces, `_` and `-`, so that all spellings of a label have the same hash. */
function hashSpelling(text: string, isNormalized = false): number {
  let hash = 0x811c9dc5;
  for (let index = 0; index < text.length; index++) {
    const codeUnit = text.charCodeAt(index);
    if (codeUnit > 127 && !isNormalized) return hashSpelling(toNormalizedLowerCase(text), true);
    if (codeUnit > 32 && codeUnit !== 45 && codeUnit !== 95) hash = Math.imul(hash ^ (codeUnit | 32), 0x01000193);
  }
  return hash ^ (hash >>> 15);
}

function getLabelIndex(labels: readonly string[]): LabelIndex {
  const cached = indexes.get(labels);
  if (cached) return cached;
  const first = new Int32Array(2 ** Math.ceil(Math.log2(labels.length + 1))).fill(-1);
  const next = new Int32Array(labels.length);
  for (let code = labels.length - 1; code >= 0; code--) {
    const bucket = hashSpelling(labels[code]) & (first.length - 1);
    next[code] = first[bucket];
    first[bucket] = code;
  }
  indexes.set(labels, { first, next });
  return { first, next };
}

function getBucket(labels: readonly string[], hash: number): number[] {
  const { first, next } = getLabelIndex(labels);
  const codes: number[] = [];
  for (let code = first[hash & (first.length - 1)]; code >= 0; code = next[code]) codes.push(code);
  return codes;
}

/** The index of exactly this label, or -1. */
export function findLabelCode(labels: readonly string[], label: string): number {
  return getBucket(labels, hashSpelling(label)).find((code) => labels[code] === label) ?? -1;
}

/**
 * The canonical spelling: `Senior Citizen`, `senior_citizen` and `SeniorCitizen` have the same key. Meaningful
 * separators are kept, so `A-` is not `A`, `-5` is not `5` and `1-2` is not `12`.
 */
export function getSpellingKey(text: string): string {
  return toNormalizedLowerCase(text)
    .replace(/(?<=\p{N})[ _-]+(?=\p{N})/gu, '-')
    .replace(/(?<=[\p{L}\p{M}])[\s_-]+(?=[\p{L}\p{N}])|(?<=\p{N})[\s_-]+(?=\p{L})|[\s_]+/gu, '');
}

/** The labels that match `text`: an exact match, else those that differ only in case, else in spacing too. */
export function findLabelsBySpelling(labels: readonly string[], text: string): string[] {
  const hash = hashSpelling(text);
  const bucket = getBucket(labels, hash).map((code) => labels[code]);
  if (bucket.length === 0) return bucket;
  if (bucket.includes(text)) return [text];
  const matches = bucket.filter(
    (label) => hashSpelling(label) === hash && getSpellingKey(label) === getSpellingKey(text),
  );
  const sameSpacing = matches.filter((label) => toNormalizedLowerCase(label) === toNormalizedLowerCase(text));
  return sameSpacing.length > 0 ? sameSpacing : matches;
}
