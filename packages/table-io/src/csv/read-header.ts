import { LeafwiseError } from '@leafwise/tree-core';
import { createParseError } from '../file-errors.ts';
import { assertShapeWithinLimits } from '../limits.ts';
import type { Header } from '../raw/header.ts';
import { findHeader, HEADER_SAMPLE_ROWS } from '../raw/header.ts';
import { isBlank, isNumberOrDate } from '../raw/row-access.ts';
import { createFieldCountError } from '../raw/short-rows.ts';
import type { ReadContext } from '../read-context.ts';
import { countNewlines, createLineTooLongError, MAX_LINE_LENGTH } from '../source/text.ts';
import type { LineSplitter } from './aligned-text.ts';
import { MAX_ALIGNED_LINE_LENGTH } from './aligned-text.ts';
import { selectDelimiter } from './delimiter.ts';
import type { CsvLayout, CsvSyntaxError } from './parse-block.ts';
import type { CsvRecord } from './records.ts';
import { assertRecordsWithinLimits, parseFirstRecords } from './records.ts';

const HEADER_SAMPLE_LENGTH = 2 ** 17;
const MAX_DETECTION_LENGTH = 2 ** 19;
const EXCEL_SEP_LINE = /^sep=(.)(?=\n)/i;
// biome-ignore lint/suspicious/noControlCharactersInRegex: they identify binary data
const CONTROL_CHARACTERS = /[\0-\x08\x0e-\x19]/g;

export function createSyntaxError(
  syntaxError: CsvSyntaxError,
  line: number,
  { columnCount }: CsvLayout,
): LeafwiseError {
  if (syntaxError.kind === 'quotes') {
    const hint = 'The file may be truncated; otherwise write a quote inside a quoted field twice ("").';
    return createParseError(line, `A quote in line ${line} is not closed at the end of a field. ${hint}`);
  }
  return createFieldCountError(line, syntaxError.fieldCount, columnCount);
}

function assertNotBinary(head: string): void {
  const sample = head.slice(0, 4096);
  if ((sample.match(CONTROL_CHARACTERS)?.length ?? 0) * 4 <= sample.length) return;
  const hint = 'If it is a table in UTF-16, use `encoding: utf-16le`.';
  throw new LeafwiseError('BAD_FILE', `The file is binary, not a table of text. ${hint}`, { option: 'encoding' });
}

export function ensureTrailingNewline(text: string): string {
  return text === '' || text.endsWith('\n') ? text : `${text}\n`;
}

function skipLines(text: string, count: number): string {
  let start = 0;
  for (let line = 0; line < count; line++) start = text.indexOf('\n', start) + 1 || text.length;
  return text.slice(start);
}

export function splitLines(text: string, split: LineSplitter, maxCount?: number): CsvRecord[] {
  return text
    .slice(0, -1)
    .split('\n', maxCount)
    .map((line, index) => {
      if (line.length <= MAX_ALIGNED_LINE_LENGTH)
        return { cells: split(line), line: index + 1, hasInvalidQuotes: false };
      const message = `A line of aligned columns exceeds the limit of ${MAX_ALIGNED_LINE_LENGTH} characters. Save the table as CSV.`;
      throw new LeafwiseError('LIMIT_EXCEEDED', message);
    });
}

/** R writes no name for its first column, which holds distinct row names. A comma may instead be a decimal separator. */
function omitsRowNameHeader([header, ...records]: readonly CsvRecord[], head: string, delimiter: string): boolean {
  const rows = records.filter(({ cells }) => !cells.every(isBlank));
  return (
    (delimiter !== ',' || head.startsWith('"')) &&
    rows.length > 1 &&
    (header.cells.length > 1 || head.startsWith('"')) &&
    !header.cells.some((cell) => isBlank(cell) || isNumberOrDate(cell)) &&
    rows.every(({ cells }) => cells.length === header.cells.length + 1) &&
    rows.some(({ cells }) => !isBlank(cells[cells.length - 1])) &&
    // A row of names below a title is not the first row of data.
    (/^\d+$/.test(rows[0].cells[0]) || head.startsWith('"') || rows[0].cells.some(isNumberOrDate)) &&
    new Set(rows.map(({ cells }) => cells[0])).size === rows.length
  );
}

/** Reads enough text to detect the layout: `HEADER_SAMPLE_LENGTH` characters and `minLineCount` lines. */
async function readSample(
  texts: AsyncIterator<string>,
  minLineCount: number,
): Promise<{ text: string; isWhole: boolean }> {
  let text = '';
  for (let lineCount = 0; text.length < HEADER_SAMPLE_LENGTH || lineCount <= minLineCount;) {
    if (text.length > MAX_LINE_LENGTH) throw createLineTooLongError(lineCount + 1);
    const next = await texts.next();
    if (next.done) return { text, isWhole: true };
    text += next.value;
    lineCount += countNewlines(next.value);
  }
  return { text, isWhole: false };
}

interface CsvStart {
  readonly header: Omit<Header, 'dataStart'>;
  readonly layout: CsvLayout;
  /** Replaces the layout's delimiter. */
  readonly splitter: LineSplitter | null;
  /** The text already consumed, from the first data line on. */
  readonly remainingText: string;
  readonly firstLine: number;
}

export async function readHeader(texts: AsyncIterator<string>, context: ReadContext): Promise<CsvStart> {
  const { settings } = context;
  const minLineCount = (settings.headerRow ?? 0) + (settings.headerRowCount ?? 1) + 2;
  const sample = await readSample(texts, minLineCount);
  assertNotBinary(sample.text);
  const sepLineDelimiter = EXCEL_SEP_LINE.exec(sample.text)?.[1];
  const text = sample.text.replace(EXCEL_SEP_LINE, '');
  const head = sample.isWhole ? ensureTrailingNewline(text) : text.slice(0, text.lastIndexOf('\n') + 1);

  const selected = selectDelimiter(
    ensureTrailingNewline(head.slice(0, MAX_DETECTION_LENGTH)),
    settings.delimiter ?? sepLineDelimiter,
    context,
  );
  const [delimiter, splitter] = typeof selected === 'string' ? [selected, null] : [' ', selected];
  if (!splitter) assertRecordsWithinLimits(head, delimiter, 1, context.limits);
  const recordCount = HEADER_SAMPLE_ROWS + minLineCount;
  const records = splitter ? splitLines(head, splitter, recordCount) : parseFirstRecords(head, delimiter, recordCount);
  for (const { cells } of records) assertShapeWithinLimits(context.limits, 0, cells.length);
  if (records.length > 0 && (settings.headerRow ?? 1) === 1 && omitsRowNameHeader(records, head, delimiter))
    records[0] = { ...records[0], cells: ['', ...records[0].cells] };
  const { dataStart, ...header } = findHeader(records, 'line', context);
  const { names } = header;
  const layout = {
    delimiter,
    columnCount: names.length,
    minFieldCount: names.findLastIndex((name) => !isBlank(name)) + 1,
    keepEmptyRows: context.featureNames !== null,
    hasSpaceAfterDelimiter: names.length > 1 && names.slice(1).every((name) => name.startsWith(' ')),
  };
  const invalidRecord = records.slice(0, dataStart).find((record) => record.hasInvalidQuotes);
  if (invalidRecord) throw createSyntaxError({ kind: 'quotes', line: invalidRecord.line }, invalidRecord.line, layout);
  const firstLine = records[dataStart]?.line ?? countNewlines(head) + 1;
  return { header, layout, splitter, remainingText: skipLines(text, firstLine - 1), firstLine };
}
