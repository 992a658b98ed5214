import { quoteCell } from '../notice.ts';
import type { ReadContext } from '../read-context.ts';
import { formatCell } from './chunk.ts';
import type { RawTable } from './raw-table.ts';
import {
  findRows,
  formatLines,
  getLastRows,
  getLine,
  getRowCells,
  isNumberOrDate,
  type RowReference,
  removeRows,
} from './row-access.ts';
import { validateFieldCounts } from './short-rows.ts';

const RULE_CELL = /^[-=_*~:+|\s─━═┼┬┴├┤┌┐└┘]+$/;
const CODE_FENCE = /^(```|~~~)\w*$/;
const NOTE =
  /^(\*+ ?\p{L}|©|\(\d+ rows?\)$|\d+ rows? in set|\[\d+ rows x |\p{L}[\p{L} ()]{2,30} ?: \S|(notes?|sources?):$)/iu;
const MAX_FOOTER_ROWS = 50;
/** A table between pipes starts with an empty column. */
const LEADING_COLUMN_COUNT = 2;

/** Whether the cells draw a line, as in Markdown or psql. One or two hyphens are a missing value. */
export function isRuleRow(cells: readonly string[]): boolean {
  const filled = cells.map((cell) => cell.trim()).filter((cell) => cell !== '');
  if (filled.length === 1 && CODE_FENCE.test(filled[0])) return true;
  return filled.every((cell) => RULE_CELL.test(cell)) && filled.some((cell) => /[-=_─━═]{3}|:-|-:/.test(cell));
}

function getFilledCells(row: RowReference): string[] {
  return getRowCells(row).filter((cell) => cell !== '');
}

/** `#1`, `#N/A` and `#ff0000` are values, so a comment must also differ in shape from a row of data. */
function isCommentRow(cells: readonly string[], hasOtherFieldCount: boolean): boolean {
  const [first, ...others] = cells.map((cell) => cell.trim());
  if (!first.startsWith('#')) return false;
  if (!/^#+(\s|$)/.test(first)) return hasOtherFieldCount && !/^#(\d+|[\da-f]{3,8}|[A-Z/\d]+[!?]?)$/.test(first);
  // Prose has a space after each comma.
  return hasOtherFieldCount || cells.slice(1).every((cell, index) => others[index] === '' || /^ \D/.test(cell));
}

/** The rows that rule off, comment on or repeat the header, at any position. */
function findInterspersedRows({ blocks, header, headerRows = [] }: RawTable): RowReference[] {
  const headerCells = new Set(
    headerRows.flatMap((cells) => cells.slice(0, LEADING_COLUMN_COUNT)).map((cell) => cell.trim()),
  );
  headerCells.delete('');
  const mayAnnotate = (text: string): boolean => {
    const cell = text.trim();
    return cell.startsWith('#') || RULE_CELL.test(cell) || CODE_FENCE.test(cell) || headerCells.has(cell);
  };
  const classify = (row: RowReference): 'annotation' | 'header' | 'own-name' | 'data' => {
    const cells = getRowCells(row);
    const rawCells = row.block.chunks.map((chunk) => formatCell(chunk, row.index));
    if (isCommentRow(rawCells, row.block.fieldCounts?.has(row.index) ?? false)) return 'annotation';
    // In a single column, a line of hyphens or the column's name may be a value.
    if (header.length === 1) return CODE_FENCE.test(cells[0]) ? 'annotation' : 'data';
    if (isRuleRow(cells)) return 'annotation';
    if (headerRows.some((names) => cells.every((cell, column) => cell === (names[column] ?? '').trim())))
      return 'header';
    return cells[0] !== '' && cells[0] === header[0].trim() ? 'own-name' : 'data';
  };
  const rowsByKind = Object.groupBy(findRows(blocks, LEADING_COLUMN_COUNT, mayAnnotate), classify);
  // The columns of a multiple-choice question hold their own names, so a row of data can equal the header.
  const repeatedHeaders = rowsByKind['own-name'] ? [] : (rowsByKind.header ?? []);
  return [...(rowsByKind.annotation ?? []), ...repeatedHeaders];
}

/** Rows such as `Source: town office`, unless complete rows of data have the same form. */
function findNoteRows({ blocks, header }: RawTable): RowReference[] {
  const candidates = header.length > 1 ? findRows(blocks, 1, (text) => NOTE.test(text.trim())) : [];
  const isNote = (row: RowReference): boolean =>
    row.block.fieldCounts?.has(row.index) ||
    row.block.chunks.slice(1).every((chunk) => /^( |$)/.test(formatCell(chunk, row.index)));
  return candidates.length <= MAX_FOOTER_ROWS && candidates.every(isNote) ? candidates : [];
}

/** The last rows, if they have one cell each and start with a note, or with a sentence after an empty row. */
function findFooterRows({ blocks, header }: RawTable, noteRows: readonly RowReference[]): RowReference[] {
  const rows = getLastRows(blocks, MAX_FOOTER_ROWS);
  const noteLines = new Set(noteRows.map(getLine));
  const isProse = (row: RowReference): boolean =>
    noteLines.has(getLine(row)) ||
    getFilledCells(row).length <= 1 ||
    (row.block.fieldCounts?.get(row.index) ?? 0) > header.length;
  const lastDataIndex = rows.findLastIndex((row) => !isProse(row));
  if (lastDataIndex < 0) return [];
  const followsGap = (index: number): boolean =>
    index > 0 && (getLine(rows[index]) > getLine(rows[index - 1]) + 1 || getFilledCells(rows[index - 1]).length === 0);
  const isDoubleSpaced = followsGap(lastDataIndex) && followsGap(lastDataIndex - 1);
  const start = rows.findIndex((row, index) => {
    if (index <= lastDataIndex) return false;
    const [text = ''] = getFilledCells(row);
    const isSentence = /\p{L}{2}\S* \S/u.test(text) && !isNumberOrDate(text);
    return noteLines.has(getLine(row)) || (isSentence && followsGap(index) && !isDoubleSpaced);
  });
  if (start < 0) return [];
  // A file to score keeps its empty rows, except those that separate the footer.
  const first = rows.findLastIndex((row, index) => index < start && getFilledCells(row).length > 0) + 1;
  return rows.slice(first);
}

/** Drops comments, footnotes, rule lines and repeats of the header, then validates the field counts of the rest. */
export function dropAnnotationRows(table: RawTable, context: ReadContext): RawTable {
  if (context.settings.keepNotes) return validateFieldCounts(table, context);
  const interspersedRows = findInterspersedRows(table);
  const remaining = { ...table, blocks: removeRows(table.blocks, interspersedRows) };
  const noteRows = findNoteRows(remaining);
  const footerRows = [...noteRows, ...findFooterRows(remaining, noteRows)];
  const rowsByLine = new Map([...interspersedRows, ...footerRows].map((row) => [getLine(row), row]));
  const reported = [...rowsByLine.values()]
    .filter((row) => getFilledCells(row).length > 0 && !isRuleRow(getRowCells(row)))
    .sort((first, second) => getLine(first) - getLine(second));
  if (reported.length > 0) {
    const skipped = `Skipped ${formatLines(table.locationUnit, reported)}, starting ${quoteCell(getFilledCells(reported[0])[0])}`;
    const message = `${skipped}: a note or a repeat of the header is not data. \`keepNotes\` keeps such rows.`;
    context.notices.push({ kind: 'skipped-rows', column: null, message, option: 'keepNotes' });
  }
  return validateFieldCounts({ ...table, blocks: removeRows(remaining.blocks, footerRows) }, context);
}
