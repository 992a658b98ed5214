import { countLabels } from '../../table/frequencies.ts';
import { mixHash } from '../../table/join/hash-index.ts';
import { compareLabels } from '../../table/labels.ts';
import type { CodedColumn } from '../../table/table.ts';

/** Words are counted in about this many distinct texts, and in this many characters of each. */
const MAX_SAMPLED_LABELS = 4000;
const MAX_TEXT_LENGTH = 1000;
/** A word in fewer rows than this, or absent from fewer, separates too little. */
const MIN_ROW_FRACTION = 0.01;
const MIN_ROW_COUNT = 2;

/** `contains` matches inside words too, where a short word is mostly a coincidence. Ideographic words are short. */
const WORD_PATTERN = /^(\p{L}[\p{L}\p{M}]{2,29}|[\p{sc=Han}\p{sc=Hangul}]{2})$/u;
/** English function words. `not` is absent, because negation is often the signal. */
const STOP_WORDS = new Set(
  `about after all also and any are been but can could did does for from had has have her him his how its just our out she
  than that the their them then there they this was were what when which who will with would you your`.split(/\s+/),
);

/** FNV-1a as a fraction, so that the sample does not depend on the order of the rows. */
function hashToFraction(text: string): number {
  let hash = 0x811c9dc5;
  for (let index = 0; index < text.length; index++) hash = Math.imul(hash ^ text.charCodeAt(index), 0x01000193);
  return (mixHash(hash) >>> 0) / 2 ** 32;
}

/** The lower-case words that occur in the most rows of a column, most frequent first. */
export function findCommonWords(column: CodedColumn, maxCount: number): string[] {
  const segmenter = new Intl.Segmenter('en', { granularity: 'word' });
  const rowCounts = countLabels(column);
  const samplingFraction = Math.min(1, MAX_SAMPLED_LABELS / column.labels.length);
  const wordCounts = new Map<string, number>();
  let totalCount = 0;
  for (const [code, label] of column.labels.entries()) {
    // A repeated text is sampled in proportion to its rows, and weighted to compensate.
    const probability = Math.min(1, samplingFraction * rowCounts[code]);
    if (probability < 1 && hashToFraction(label) >= probability) continue;
    const weight = (rowCounts[code] * samplingFraction) / probability;
    const words = Array.from(
      segmenter.segment(label.slice(0, MAX_TEXT_LENGTH).toLowerCase()),
      ({ segment }) => segment,
    );
    for (const word of new Set(words)) wordCounts.set(word, (wordCounts.get(word) ?? 0) + weight);
    totalCount += weight;
  }
  const minCount = Math.max(MIN_ROW_COUNT, MIN_ROW_FRACTION * totalCount);
  return [...wordCounts]
    .filter(
      ([word, count]) =>
        count >= minCount && totalCount - count >= minCount && WORD_PATTERN.test(word) && !STOP_WORDS.has(word),
    )
    .sort(
      ([firstWord, first], [secondWord, second]) =>
        Math.fround(second) - Math.fround(first) || compareLabels(firstWord, secondWord),
    )
    .slice(0, maxCount)
    .map(([word]) => word);
}
