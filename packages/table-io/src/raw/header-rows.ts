import { isDefaultMissingMarker } from '@leafwise/tree-core/internal';
import { isBlank, isNumberOrDate } from './row-access.ts';

export interface SampleRow {
  readonly cells: readonly string[];
  readonly line: number;
}

/** The score from which a row below the names is a second row of the header. */
export const MIN_DESCRIPTION_SCORE = 3;
/** Fewer rows do not show that a label is foreign to its column. */
const MIN_ROWS_FOR_LABELS = 8;
const DESCRIPTION = /[?:]$|^\{.*\}$|^\S+( \S+){3}/;

export function getCell({ cells }: SampleRow, column: number): string {
  return cells[column]?.trim() ?? '';
}

export function isMissing(cell: string): boolean {
  return cell === '' || isDefaultMissingMarker(cell);
}

/** The labels of a column in `rows`, and whether they recur enough for a new one to be unusual. */
function sampleLabels(rows: readonly SampleRow[], column: number): { labels: Set<string>; isCategorical: boolean } {
  const labels = new Set(rows.map((row) => getCell(row, column)).filter((cell) => !isMissing(cell)));
  return { labels, isCategorical: labels.size * 2 <= rows.length };
}

/**
 * Whether a header candidate is data: its numeric columns hold numbers or missing values, and it has a non-integer
 * number or labels that recur below.
 */
export function isDataRow(
  row: SampleRow,
  allRowsBelow: readonly SampleRow[],
  numericColumns: readonly number[],
): boolean {
  const numericCells = numericColumns.map((column) => getCell(row, column));
  if (!numericCells.every((cell) => isMissing(cell) || isNumberOrDate(cell))) return false;
  // A concatenation of files repeats its header.
  const rowsBelow = allRowsBelow.filter(({ cells }) => cells.join() !== row.cells.join());
  let [recurringCount, newCount] = [0, 0];
  for (const column of row.cells.keys()) {
    if (numericColumns.includes(column) || isMissing(getCell(row, column))) continue;
    const { labels, isCategorical } = sampleLabels(rowsBelow, column);
    // A column of a multiple-choice question holds only its own name.
    if (labels.has(getCell(row, column))) recurringCount += Number(labels.size > 1 || numericColumns.length > 0);
    else if (isCategorical) newCount++;
  }
  if (numericColumns.length === 0) return recurringCount > newCount && recurringCount >= 2;
  const isMeasurement = (cell: string): boolean => /^-?\d+[.,]\d+$/.test(cell) || cell === '?';
  return recurringCount > newCount || (newCount === 0 && numericCells.some(isMeasurement));
}

/** The evidence that `row` describes the columns; 0 if one of its cells is like the data in `rowsBelow`. */
export function scoreDescriptionRow(
  row: SampleRow,
  rowsBelow: readonly SampleRow[],
  numericColumns: readonly number[],
): number {
  const cells = row.cells.map((cell) => cell.trim());
  const repeatedCells = new Set(
    [...Map.groupBy(cells, String)].flatMap(([cell, group]) => (group.length > 1 ? [cell] : [])),
  );
  let score = 0;
  for (const [column, cell] of cells.entries()) {
    if (isMissing(cell)) continue;
    if (isNumberOrDate(cell)) return 0;
    const { labels, isCategorical } = sampleLabels(rowsBelow, column);
    const isNumeric = numericColumns.includes(column);
    if (labels.has(cell) && !isNumeric) return 0;
    const isProse =
      DESCRIPTION.test(cell) && [...labels].filter((label) => DESCRIPTION.test(label)).length * 2 < labels.size;
    const isForeignLabel = isCategorical && rowsBelow.length >= MIN_ROWS_FOR_LABELS;
    score +=
      (isNumeric ? 2 : Number(isForeignLabel)) +
      Number(isProse || (repeatedCells.has(cell) && (isNumeric || isForeignLabel)));
  }
  return score;
}

export function isUnitsRow({ cells }: SampleRow, numericColumns: readonly number[]): boolean {
  const isBracketed = (cell: string): boolean => /^(\(.*\)|\[.*\])$/.test(cell) && !isNumberOrDate(cell);
  const nonBlankCells = cells.flatMap((cell, column) => (isBlank(cell) ? [] : [{ cell: cell.trim(), column }]));
  const isUnit = ({ cell, column }: (typeof nonBlankCells)[number]): boolean =>
    isBracketed(cell) ||
    /^[-–—]+$/.test(cell) ||
    (numericColumns.includes(column) && cell.length <= 12 && !isNumberOrDate(cell) && !isDefaultMissingMarker(cell));
  return numericColumns.length > 0 && nonBlankCells.length > 0 && nonBlankCells.every(isUnit);
}

/**
 * The column names of a header of several rows. A name of the first row that spans several columns, or repeats, is
 * joined with the cell below it, as in `Channels - Email`, unless the second row alone names every column.
 */
export function combineHeaderRows([top, ...others]: readonly SampleRow[]): string[] {
  if (others.length === 0) return [...top.cells];
  const columnCount = Math.max(top.cells.length, others[0].cells.length);
  let groupName = '';
  const groupNames = Array.from({ length: columnCount }, (_, column) => {
    if (getCell(top, column) !== '' || getCell(others[0], column) === '') groupName = getCell(top, column);
    return groupName;
  });
  const columnsByName = Map.groupBy(groupNames, String);
  const lowerNames = groupNames.map((_, column) => getCell(others[0], column));
  if (columnsByName.size < columnCount && new Set(['', ...lowerNames]).size > columnCount) return lowerNames;
  return groupNames.map((name, column) => {
    const parts = name !== '' && columnsByName.get(name)?.length === 1 ? [name] : [name, getCell(others[0], column)];
    return [...new Set(parts)].filter((part) => part !== '').join(' - ');
  });
}
