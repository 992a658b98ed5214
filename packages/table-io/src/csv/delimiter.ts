import { createOptionError } from '@leafwise/tree-core/internal';
import { findFeatureRow, HEADER_SAMPLE_ROWS } from '../raw/header.ts';
import { isBlank } from '../raw/row-access.ts';
import type { ReadContext } from '../read-context.ts';
import type { LineSplitter } from './aligned-text.ts';
import { detectAlignedColumns, detectPipeTable } from './aligned-text.ts';
import { parseFirstRecords } from './records.ts';

/** In order of priority on a tie. The comma is last because it is common inside fields. */
const CANDIDATES = ['\t', ';', '|', ','];
const MIN_CONSISTENCY = 0.5;
const DELIMITER_ALIASES = new Map([
  ['tab', '\t'],
  ['\\t', '\t'],
  ['space', ' '],
  ['comma', ','],
  ['semicolon', ';'],
]);

function parseDelimiter(name: string): string {
  const delimiter = DELIMITER_ALIASES.get(name.toLowerCase()) ?? name;
  if (delimiter.length === 1 && !'"\n\r'.includes(delimiter)) return delimiter;
  throw createOptionError('delimiter', `must be one character, "tab" or "space", not "${name}".`);
}

/** The fraction of sampled rows that have the most frequent field count above one. */
function computeConsistency(text: string, delimiter: string): number {
  if (!text.includes(delimiter)) return 0;
  const records = parseFirstRecords(text, delimiter, HEADER_SAMPLE_ROWS).filter(({ cells }) => !cells.every(isBlank));
  const counts = new Map<number, number>();
  for (const { cells, hasInvalidQuotes } of records) {
    if (cells.length > 1 && !hasInvalidQuotes) counts.set(cells.length, (counts.get(cells.length) ?? 0) + 1);
  }
  return Math.max(0, ...counts.values()) / Math.max(1, records.length);
}

/** Whether the delimiter of the training file yields a header that the model can use, or else consistent rows. */
function fitsModelDelimiter(text: string, delimiter: string, context: ReadContext): boolean {
  if (!context.featureNames?.length || context.modelLayout.hasHeader === false)
    return computeConsistency(text, delimiter) >= MIN_CONSISTENCY;
  return findFeatureRow(parseFirstRecords(text, delimiter, HEADER_SAMPLE_ROWS), context) >= 0;
}

function detectDelimiter(text: string, context: ReadContext): string {
  const { delimiter: modelDelimiter } = context.modelLayout;
  if (modelDelimiter !== undefined && fitsModelDelimiter(text, modelDelimiter, context)) return modelDelimiter;
  const scores = CANDIDATES.map((delimiter) => computeConsistency(text, delimiter));
  const bestScore = Math.max(...scores);
  if (bestScore >= MIN_CONSISTENCY) return CANDIDATES[scores.indexOf(bestScore)];
  const firstLine = text.slice(0, text.indexOf('\n'));
  return CANDIDATES.find((delimiter, index) => scores[index] === bestScore && firstLine.includes(delimiter)) ?? ',';
}

/** How the lines of `text` are divided: by a delimiter, or by a function that is sent to no worker. */
export function selectDelimiter(
  text: string,
  requested: string | undefined,
  context: ReadContext,
): string | LineSplitter {
  const delimiter = requested === undefined ? detectDelimiter(text, context) : parseDelimiter(requested);
  const pipeSplitter = requested === undefined || delimiter === '|' ? detectPipeTable(text) : null;
  if (pipeSplitter) return pipeSplitter;
  if (requested !== undefined && delimiter !== ' ') return delimiter;
  const isPadded = delimiter === ' ' && /^ | {2}\S.* {2}| {3}/m.test(text);
  const consistency = isPadded ? 0 : computeConsistency(text, delimiter);
  const splitter = consistency < 1 ? detectAlignedColumns(text, consistency, delimiter === ' ') : null;
  if (splitter && requested === undefined) {
    const message = 'The columns are read as separated by spaces. If each line is one cell, use `delimiter: tab`.';
    context.notices.push({ kind: 'layout', column: null, message, option: 'delimiter' });
  }
  return splitter ?? delimiter;
}
