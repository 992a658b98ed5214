import { computeSum } from '@leafwise/tree-core/internal';
import { initParser } from 'udsv';
import { ChunkBuilder } from '../raw/chunk.ts';
import type { Block } from '../raw/raw-table.ts';
import { isBlank } from '../raw/row-access.ts';
import { countNewlines } from '../source/text.ts';
import type { CsvRecord } from './records.ts';
import { forEachRecord } from './records.ts';

export interface CsvLayout {
  readonly delimiter: string;
  readonly columnCount: number;
  /** A row may omit trailing unnamed columns. */
  readonly minFieldCount: number;
  readonly keepEmptyRows: boolean;
  /** The header has a space after each delimiter, so that space is not part of a cell. */
  readonly hasSpaceAfterDelimiter: boolean;
}

export type CsvSyntaxError =
  | { readonly kind: 'quotes'; readonly line: number }
  | { readonly kind: 'too-long'; readonly line: number; readonly fieldCount: number };

/** Line numbers are 1-based and relative to the block. */
export interface ParsedBlock extends Block {
  readonly lineCount: number;
  readonly syntaxError: CsvSyntaxError | null;
}

/** Appended to each line of a block with quotes, to distinguish a short row from one with empty fields. */
const ROW_SENTINEL = '\0';
const TEXT_FIELD = { name: '', type: 's', repl: { empty: '' } };

/** udsv misparses a field with text after its closing quote or a space before its opening quote. */
function hasMisplacedQuotes(text: string, delimiter: string): boolean {
  const isFieldBoundary = (index: number): boolean =>
    index < 0 || text[index] === delimiter || text[index] === '\n' || text[index] === '"';
  for (let open = text.indexOf('"'); open >= 0;) {
    const close = text.indexOf('"', open + 1);
    if (close < 0 || !isFieldBoundary(open - 1) || !isFieldBoundary(close + 1)) return true;
    open = text.indexOf('"', close + 1);
  }
  return false;
}

function createBuilders(columnCount: number, capacity: number): ChunkBuilder[] {
  return Array.from({ length: columnCount }, () => new ChunkBuilder(capacity));
}

/** udsv does not validate field counts, so this stops at the first irregular row. Returns the number of rows added. */
function addRegularRows(text: string, delimiter: string, builders: readonly ChunkBuilder[], firstRow: number): number {
  const columnCount = builders.length;
  const hasQuotes = text.includes('"');
  if (hasQuotes && (text.includes(ROW_SENTINEL) || hasMisplacedQuotes(text, delimiter))) return 0;
  const cols = new Array(hasQuotes ? columnCount + 1 : columnCount).fill(TEXT_FIELD);
  const schema = { col: delimiter, row: '\n', encl: hasQuotes ? '"' : '', esc: '"', trim: false, skip: 0, cols };
  const parser = initParser(schema);
  let row = firstRow;
  const source = hasQuotes ? text.replaceAll('\n', `${delimiter}${ROW_SENTINEL}\n`) : text;
  parser.chunk<string[]>(source, parser.stringArrs, (cells) => {
    const isComplete = hasQuotes
      ? cells.length === columnCount + 1 && cells.pop() === ROW_SENTINEL
      : !cells[columnCount - 1].includes(delimiter);
    if (!isComplete || cells.every(isBlank)) return false;
    for (let column = 0; column < columnCount; column++) builders[column].setText(row, cells[column]);
    row++;
    return true;
  });
  return row - firstRow;
}

/** The fast path, for one complete row per line. Returns null for any other block. */
function parseRegular(
  fragments: readonly string[],
  { delimiter, columnCount }: CsvLayout,
  lineCounts: readonly number[],
): Block | null {
  if (fragments.some((text, index) => lineCounts[index] * columnCount > text.length)) return null;
  const builders = createBuilders(columnCount, computeSum(lineCounts));
  let rowCount = 0;
  for (const [index, text] of fragments.entries()) {
    if (addRegularRows(text, delimiter, builders, rowCount) !== lineCounts[index]) return null;
    rowCount += lineCounts[index];
  }
  const lines = new Int32Array(rowCount);
  for (let row = 0; row < rowCount; row++) lines[row] = row + 1;
  return { lines, chunks: builders.map((builder) => builder.finish(rowCount)) };
}

/** The general path. `visitRecords` stops when its argument returns false. */
export function parseRecords(
  visitRecords: (visit: (record: CsvRecord) => boolean) => void,
  { columnCount, minFieldCount, keepEmptyRows }: CsvLayout,
): Omit<ParsedBlock, 'lineCount'> {
  const rows: (readonly string[])[] = [];
  const lines: number[] = [];
  const fieldCounts = new Map<number, number>();
  let syntaxError: CsvSyntaxError | null = null;
  visitRecords(({ cells, line, hasInvalidQuotes }) => {
    const isTooLong = cells.length > columnCount && !cells.slice(columnCount).every(isBlank);
    const hasValidLength = cells.length >= minFieldCount && !isTooLong;
    if (hasInvalidQuotes) syntaxError = { kind: 'quotes', line };
    else if (cells.every(isBlank) && !(keepEmptyRows && hasValidLength)) return true;
    // Only a comment or prose, which has a space after a comma, may later be dropped as a note.
    else if (isTooLong && !cells[0].startsWith('#') && !cells[1].startsWith(' '))
      syntaxError = { kind: 'too-long', line, fieldCount: cells.length };
    if (!hasValidLength) fieldCounts.set(rows.length, cells.length);
    rows.push(cells);
    lines.push(line);
    return syntaxError === null;
  });
  const chunks = createBuilders(columnCount, rows.length).map((builder, column) => {
    for (let row = 0; row < rows.length; row++) builder.setText(row, rows[row][column] ?? '');
    return builder.finish(rows.length);
  });
  return { lines: Int32Array.from(lines), chunks, fieldCounts, syntaxError };
}

/** Each fragment must consist of complete records and end with a newline. */
export function parseBlock(rawFragments: readonly string[], layout: CsvLayout): ParsedBlock {
  const { delimiter, hasSpaceAfterDelimiter } = layout;
  // Cells are trimmed later, but until then a padded number would be stored as a string.
  const fragments = rawFragments.map((text) =>
    hasSpaceAfterDelimiter && !text.includes('"') ? text.replaceAll(`${delimiter} `, delimiter) : text,
  );
  const lineCounts = fragments.map(countNewlines);
  const isEmpty = !layout.keepEmptyRows && fragments.every(isBlank);
  const regular = isEmpty ? parseRegular([], layout, []) : parseRegular(fragments, layout, lineCounts);
  const block = regular
    ? { ...regular, syntaxError: null }
    : parseRecords((visit) => forEachRecord(fragments.join(''), delimiter, visit), layout);
  return { ...block, lineCount: computeSum(lineCounts) };
}
