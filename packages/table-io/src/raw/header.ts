import { LeafwiseError } from '@leafwise/tree-core';
import {
  compactName,
  createOptionError,
  formatCount,
  isDefaultMissingMarker,
  removeFormulaGuard,
} from '@leafwise/tree-core/internal';
import { quoteCell } from '../notice.ts';
import type { ReadContext } from '../read-context.ts';
import { isRuleRow } from './annotation-rows.ts';
import type { SampleRow } from './header-rows.ts';
import {
  combineHeaderRows,
  getCell,
  isDataRow,
  isMissing,
  isUnitsRow,
  MIN_DESCRIPTION_SCORE,
  scoreDescriptionRow,
} from './header-rows.ts';
import type { RawTable } from './raw-table.ts';
import { isBlank, isNumberOrDate } from './row-access.ts';

export interface Header extends Pick<RawTable, 'hasHeader' | 'headerRowCount' | 'headerRows'> {
  readonly names: readonly string[];
  /** The index of the first data row in the sample. */
  readonly dataStart: number;
}

/** The number of rows that header detection examines. An explicit `headerRow` may be larger. */
export const HEADER_SAMPLE_ROWS = 100;

const MAX_DETECTED_HEADER_ROWS = 4;

function countNonBlank({ cells }: SampleRow): number {
  return cells.filter((cell) => !isBlank(cell)).length;
}

/** The indices of numeric and date columns, inferred from the last sampled rows, which are below any title. */
function findNumericColumns(rows: readonly SampleRow[]): number[] {
  // Footnotes are not evidence.
  const end = rows.findLastIndex((row) => countNonBlank(row) > 1) + 1 || rows.length;
  const lastRows = rows.slice(Math.ceil(end / 2), end).slice(-10);
  const columnCount = Math.max(0, ...lastRows.map(({ cells }) => cells.length));
  return Array.from({ length: columnCount }, (_, column) => column).filter((column) => {
    const cells = lastRows.map((row) => getCell(row, column)).filter((cell) => !isMissing(cell));
    return cells.filter(isNumberOrDate).length * 2 > cells.length;
  });
}

/** The row above the data with the most non-blank cells. On a tie, one after a blank line wins, else the first. */
function selectHeaderIndex(rows: readonly SampleRow[], numericColumns: readonly number[]): number {
  const maxFieldCount = Math.max(...rows.map(countNonBlank));
  // Export metadata, such as "Date,2024-03-01", can resemble data, but consists of pairs above a full header.
  const firstWideRow = rows.findIndex((row) => countNonBlank(row) > 2);
  const isName = (cell = ''): boolean =>
    !isBlank(cell) && !isNumberOrDate(cell) && !isDefaultMissingMarker(cell.trim());
  const isFull =
    firstWideRow > 0 &&
    countNonBlank(rows[firstWideRow]) === maxFieldCount &&
    rows.slice(firstWideRow + 1).some((row) => countNonBlank(row) > 2);
  if (isFull && numericColumns.length > 0 && rows[firstWideRow].cells.filter(isName).length === maxFieldCount)
    return firstWideRow;
  const isTitle = (row: SampleRow): boolean => countNonBlank(row) <= 2 && countNonBlank(row) * 2 < maxFieldCount;
  const hasData = (row: SampleRow): boolean =>
    !isTitle(row) && numericColumns.some((column) => isNumberOrDate(row.cells[column]));
  const firstData = rows.findIndex(hasData);
  const namesNumericColumn = ({ cells }: SampleRow): boolean =>
    numericColumns.some((column) => !isBlank(cells[column] ?? '') && !isDefaultMissingMarker(cells[column].trim()));
  let best = rows.findIndex((row) => !isTitle(row));
  if (best === 1 && firstData === 1 && rows[0].line === rows[1].line - 1) {
    // A single short row directly above the data is the header of a ragged file, or has unnamed columns.
    if (numericColumns.every((column) => isNumberOrDate(rows[best].cells[column]))) return 0;
  }
  if (firstData < 0) {
    const hasGap = rows.length > 2 && rows[1].line > rows[0].line + 1;
    const isShort = countNonBlank(rows[0]) === 1 && maxFieldCount > 1 && (hasGap || rows[0].cells.length === 1);
    return best === 0 && isShort && rows.length > 2 ? 1 : best;
  }
  for (let index = best + 1; index < firstData; index++) {
    const afterGap = rows[index].line > rows[index - 1].line + 1;
    const minFieldCount = countNonBlank(rows[best]) + (afterGap ? 0 : 1);
    if (namesNumericColumn(rows[index]) && countNonBlank(rows[index]) >= minFieldCount) best = index;
  }
  return best;
}

function createDefaultHeader(rows: readonly SampleRow[], dataStart: number): Header {
  return { names: rows[dataStart].cells.map((_, index) => `column_${index + 1}`), dataStart, hasHeader: false };
}

function hasRepeatedNames({ cells }: SampleRow): boolean {
  const names = cells.map((cell) => cell.trim()).filter((cell) => cell !== '');
  return new Set(names).size < names.length;
}

/** Whether the row above `rows[index]` names groups of its columns, while that row alone does not name every column. */
function hasGroupRowAbove(rows: readonly SampleRow[], index: number): boolean {
  const [above, row] = [rows[index - 1], rows[index]];
  if (!above || above.line !== row.line - 1 || countNonBlank(above) < 2) return false;
  const fillsGap = above.cells.some((cell, column) => !isBlank(cell) && isBlank(row.cells[column] ?? ''));
  const isPair = countNonBlank(above) === 2 && !isBlank(above.cells[0]) && !isBlank(above.cells[1]);
  return fillsGap || (hasRepeatedNames(row) && !isPair);
}

/** The number of rows of the header that starts at `rows[0]` and has at least `minCount`. */
function countHeaderRows(
  rows: readonly SampleRow[],
  minCount: number,
  numericColumns: readonly number[],
  { featureNames, modelLayout }: ReadContext,
): number {
  // A row to score with unseen labels is data, unless the training file had a header row there.
  const maxCount = Math.min(
    rows.length - 1,
    featureNames ? (modelLayout.headerRowCount ?? 1) : MAX_DETECTED_HEADER_ROWS,
  );
  let count = minCount;
  for (; count < maxCount; count++) {
    const score = scoreDescriptionRow(rows[count], rows.slice(count + 1), numericColumns);
    // Repeated names are groups if the next row distinguishes their columns; that row needs less other evidence.
    const isGrouped = count === 1 && hasRepeatedNames(rows[0]) && !hasRepeatedNames(rows[1]);
    const isSparse = countNonBlank(rows[count]) * 2 <= rows[0].cells.length;
    const minScore = featureNames || (count > 1 && isSparse) ? 1 : MIN_DESCRIPTION_SCORE - Number(isGrouped);
    if (score < minScore && !(count === 1 && isUnitsRow(rows[count], numericColumns))) break;
  }
  return count;
}

/** The first row that is not a title, in a file without a header. */
function selectFirstDataIndex(rows: readonly SampleRow[]): number {
  return rows.findIndex(({ cells }) => cells.length === rows[rows.length - 1].cells.length);
}

/** The index of the first row that has the name of every feature that the file is read for, or -1. */
export function findFeatureRow(rows: readonly SampleRow[], { featureNames }: ReadContext): number {
  const requiredNames = new Set(featureNames?.map(compactName));
  const hasRequiredNames = ({ cells }: SampleRow): boolean => {
    const names = new Set([...cells, ...cells.map(removeFormulaGuard)].map(compactName));
    return requiredNames.isSubsetOf(names);
  };
  return requiredNames.size > 0 ? rows.findIndex(hasRequiredNames) : -1;
}

/** Detects the header among the first rows of a sheet or a delimited file. */
export function findHeader(allRows: readonly SampleRow[], locationUnit: string, context: ReadContext): Header {
  const { headerRow, headerRowCount } = context.settings;
  const rows = allRows.filter((row) => countNonBlank(row) > 0 && !isRuleRow(row.cells)).slice(0, HEADER_SAMPLE_ROWS);
  const getNextIndex = (row: SampleRow): number => allRows.indexOf(row) + 1;
  const createHeader = (headerRows: readonly SampleRow[]): Header => ({
    names: combineHeaderRows(headerRows),
    dataStart: getNextIndex(headerRows[headerRows.length - 1]),
    headerRows: headerRows.map(({ cells }) => cells),
    headerRowCount: headerRows.length > 1 ? headerRows.length : undefined,
  });
  const takeRows = (first: SampleRow, count: number): SampleRow[] =>
    allRows.slice(allRows.indexOf(first), allRows.indexOf(first) + count);
  const addNotice = (kind: 'header' | 'skipped-rows', message: string): void => {
    context.notices.push({ kind, column: null, message, option: 'headerRow' });
  };
  if (rows.length === 0) throw new LeafwiseError('EMPTY_TABLE', 'The file is empty.');
  if (headerRow === 0) return createDefaultHeader(allRows, getNextIndex(rows[0]) - 1);
  if (headerRow !== undefined) {
    const row = allRows.find(({ line }) => line === headerRow);
    if (row && countNonBlank(row) > 0) return createHeader(takeRows(row, headerRowCount ?? 1));
    throw createOptionError('headerRow', `is ${headerRow}, but that ${locationUnit} has no column names.`);
  }
  const numericColumns = findNumericColumns(rows);
  const matchIndex = findFeatureRow(rows, context);
  if (matchIndex < 0 && context.modelLayout.hasHeader === false)
    return createDefaultHeader(allRows, getNextIndex(rows[selectFirstDataIndex(rows)]) - 1);
  const namesIndex = matchIndex >= 0 ? matchIndex : selectHeaderIndex(rows, numericColumns);
  const hasGroupRow =
    matchIndex < 0 &&
    headerRowCount !== 1 &&
    hasGroupRowAbove(rows, namesIndex) &&
    !isDataRow(rows[namesIndex], rows.slice(namesIndex + 1), numericColumns);
  const index = namesIndex - Number(hasGroupRow);
  const header = rows[index];
  const location = `${locationUnit} ${header.line}`;
  if (index > 0) {
    const first = quoteCell(rows[0].cells.find((cell) => !isBlank(cell)) ?? '');
    const skipped = `Skipped ${formatCount(index, 'row')} above the table, starting ${first}`;
    addNotice('skipped-rows', `${skipped}. If it does not start at ${location}, set \`headerRow\`.`);
  }
  if (headerRowCount !== undefined) return createHeader(takeRows(header, headerRowCount));
  if (matchIndex < 0 && !hasGroupRow && isDataRow(header, rows.slice(index + 1), numericColumns)) {
    const hint = `If ${location} is the header, use \`headerRow: ${header.line}\`.`;
    addNotice('header', `The file seems to have no header, so its columns are numbered. ${hint}`);
    return createDefaultHeader(allRows, getNextIndex(header) - 1);
  }
  const hasNumericNames =
    numericColumns.length > 0 && numericColumns.every((column) => isNumberOrDate(header.cells[column]));
  if (matchIndex < 0 && hasNumericNames)
    addNotice('header', `The names in ${location} look like data. If they are, use \`headerRow: 0\`.`);
  const rowCount = countHeaderRows(rows.slice(index), 1 + Number(hasGroupRow), numericColumns, context);
  if (rowCount > 1) {
    const lines = `${locationUnit}s ${header.line} to ${rows[index + rowCount - 1].line}`;
    const message = `The header takes ${lines}, with units or descriptions below the names. If it is one row, use \`headerRowCount: 1\`.`;
    context.notices.push({ kind: 'skipped-rows', column: null, message, option: 'headerRowCount' });
  }
  return createHeader(rows.slice(index, index + rowCount));
}
