import { parseDate } from '@leafwise/tree-core/internal';
import { isRuleRow } from '../raw/annotation-rows.ts';
import { HEADER_SAMPLE_ROWS } from '../raw/header.ts';
import { isNumberOrDate } from '../raw/row-access.ts';

/** Splits a line of a table that is laid out for reading: between pipes, or in columns aligned by spaces. */
export type LineSplitter = (line: string) => string[];

interface Span {
  readonly start: number;
  readonly end: number;
}

/** A quoted field, or words joined by single spaces. */
const PHRASE = /"(?:[^"\\]|\\.|"")*"(?!\S)|\S+(?: \S+)*/g;
const WORD = /"(?:[^"\\]|\\.|"")*"(?!\S)|\S+/g;
const MIN_CONSISTENCY = 0.8;
/** Bounds the cost of the patterns above, which rescan a line after an unclosed quote. */
export const MAX_ALIGNED_LINE_LENGTH = 2 ** 15;

function unquote(field: string): string {
  return /^".*"$/.test(field) ? field.slice(1, -1).replace(/[\\"]"/g, '"') : field;
}

function isPipeRule(line: string): boolean {
  return /[|+┼]/.test(line) && /[-─=]/.test(line) && /^[-─=:|+┼├┤\s]+$/.test(line);
}

function splitAtPipes(line: string): string[] {
  if (isPipeRule(line)) return ['---'];
  const cells = line
    .trim()
    .replace(/^[|│]|(?<!\\)[|│]$/g, '')
    .split(/(?<!\\)[|│]/);
  return cells.map((cell) => cell.trim().replaceAll('\\|', '|'));
}

function getMode(counts: readonly number[]): number {
  return [...Map.groupBy(counts, Number).values()].reduce((best, group) =>
    group.length >= best.length ? group : best,
  )[0];
}

function findSpans(text: string, pattern: RegExp, offset = 0): (Span & { text: string })[] {
  return Array.from(text.matchAll(pattern), (match) => ({
    text: match[0],
    start: offset + match.index,
    end: offset + match.index + match[0].length,
  }));
}

/** A line with fewer phrases than columns has either empty cells, or cells separated by single spaces. */
function createAlignedSplitter(lines: readonly string[], columnCount: number): LineSplitter {
  const completeLines = lines
    .map((line) => findSpans(line, PHRASE))
    .filter((phrases) => phrases.length === columnCount);
  const columns = Array.from(
    { length: completeLines.length > 0 ? columnCount : 0 },
    (_, column): Span => ({
      start: Math.min(...completeLines.map((phrases) => phrases[column].start)),
      end: Math.max(...completeLines.map((phrases) => phrases[column].end)),
    }),
  );
  const findColumns = ({ start, end }: Span): number[] =>
    columns.flatMap((column, index) => (column.start < end && start < column.end ? [index] : []));
  return (line) => {
    const phrases = findSpans(line, PHRASE);
    const texts = phrases.map(({ text }) => unquote(text));
    if (phrases.length >= columnCount || /^\s*#/.test(line)) return texts;
    const parts = phrases.flatMap((phrase) =>
      findColumns(phrase).length > 1 ? findSpans(phrase.text, WORD, phrase.start) : [phrase],
    );
    const words = line.match(WORD)?.map(unquote) ?? [];
    const partsByColumn = Map.groupBy(parts, (part) => (findColumns(part).length === 1 ? findColumns(part)[0] : -1));
    const isAligned = !partsByColumn.has(-1) && (partsByColumn.size === parts.length || words.length !== columnCount);
    if (isAligned)
      return columns.map(
        (_, column) =>
          partsByColumn
            .get(column)
            ?.map(({ text }) => unquote(text))
            .join(' ') ?? '',
      );
    return words.length === columnCount || (words.length === columnCount - 1 && line === lines[0]) ? words : texts;
  };
}

function sampleLines(text: string): string[] {
  const lines = text.split('\n', HEADER_SAMPLE_ROWS).filter((line) => line.trim() !== '');
  return lines.some((line) => line.length > MAX_ALIGNED_LINE_LENGTH) ? [] : lines;
}

/** The splitter of a Markdown table, or of one that a database client prints; null for other text. */
export function detectPipeTable(text: string): LineSplitter | null {
  const lines = sampleLines(text);
  return lines.some((line, index) => isPipeRule(line) && /[|│]/.test(lines[index - 1] ?? '')) ? splitAtPipes : null;
}

/**
 * The splitter of text whose columns are separated by whitespace, if it gives more consistent rows than
 * `delimiterConsistency`. Unless `isRequested`, single spaces must not be explicable as those of one column's text.
 */
export function detectAlignedColumns(
  text: string,
  delimiterConsistency: number,
  isRequested: boolean,
): LineSplitter | null {
  const lines = sampleLines(text).filter((line) => !isRuleRow([line]) && !line.startsWith('#'));
  if (lines.length < 2) return null;
  const countFields = (pattern: RegExp): number[] => lines.map((line) => line.match(pattern)?.length ?? 0);
  const [phraseCounts, wordCounts] = [countFields(PHRASE), countFields(WORD)];
  const [phraseCount, wordCount] = [getMode(phraseCounts), getMode(wordCounts)];
  // R omits the name of the first column.
  const hasRegularWords = wordCounts.every(
    (count, index) => count === wordCount || (index === 0 && count === wordCount - 1),
  );
  const hasRegularPhrases = phraseCount > 1 && phraseCounts.every((count) => count === phraseCount);
  const isPadded = phraseCounts.filter((count) => count > 1).length * 2 >= lines.length;
  const isListOfValues = wordCount > 2 || lines.slice(1).every((line) => line.trim().split(' ').every(isNumberOrDate));
  const isOneColumn =
    delimiterConsistency >= 0.5 || !isListOfValues || lines.slice(1).some((line) => parseDate(line.trim()));
  if (!isPadded && !isRequested && (isOneColumn || !hasRegularWords)) return null;
  const usesWords = !isPadded || (hasRegularWords && !hasRegularPhrases);
  const columnCount = usesWords ? wordCount : Math.max(phraseCount, Math.min(phraseCounts[0], wordCount + 1));
  const split = createAlignedSplitter(lines, columnCount);
  const isComplete = (line: string, index: number): boolean =>
    split(line).length === columnCount || (index === 0 && hasRegularWords);
  const consistency = lines.filter(isComplete).length / lines.length;
  const minConsistency = isRequested || (delimiterConsistency === 0 && isPadded) ? 0.5 : MIN_CONSISTENCY;
  return columnCount > 1 && consistency >= minConsistency && consistency > delimiterConsistency ? split : null;
}
