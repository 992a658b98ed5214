import { assertShapeWithinLimits, assertWithinLimit } from '../../limits.ts';
import type { ReadLimits } from '../../options.ts';
import { isBlank } from '../../raw/row-access.ts';
import { convertSerial, type NumberKind } from './number-formats.ts';
import type { Workbook } from './workbook.ts';
import { unescapeCellText, visitXml } from './xml.ts';

type CellValue = string | number | boolean;

/** Only the cells that have a value are stored, so that memory does not depend on their addresses. */
export interface Sheet {
  /** By 1-based row number; each row is a sparse array by column index. */
  readonly rows: Map<number, CellValue[]>;
  /** By the index of each column that has a value: its numbers shown as percentages, less its other numbers. */
  readonly percentMajorities: Map<number, number>;
  /** By column index: the address of the first formula that has no result. */
  readonly uncalculatedCells: Map<number, string>;
}

function parseAddress(address: string): { column: number; row: number } {
  let [column, index] = [0, 0];
  for (; address.charCodeAt(index) >= 65 && index < 3; index++) column = column * 26 + address.charCodeAt(index) - 64;
  return { column: column - 1, row: Number(address.slice(index)) };
}

/** A merged cell is repeated in each of its rows and, unless it is a title or a note, in each of its columns. */
function fillMergedCells({ rows, percentMajorities }: Sheet, ranges: readonly string[], limits: ReadLimits): void {
  const lastRow = rows.keys().reduce((max, row) => Math.max(max, row), 0);
  const columns = [...percentMajorities.keys()];
  let filledCount = 0;
  for (const range of ranges) {
    const [first, last = first] = range.split(':').map(parseAddress);
    const cells = rows.get(first.row);
    const value = cells?.[first.column];
    if (!cells || value === undefined || Object.keys(cells).length === 1) continue;
    const mergedColumns = columns.filter((column) => column >= first.column && column <= last.column);
    for (let row = first.row; row <= Math.min(last.row, lastRow); row++) {
      filledCount += mergedColumns.length;
      assertShapeWithinLimits(limits, filledCount, 1);
      for (const column of mergedColumns) rows.getOrInsertComputed(row, () => [])[column] = value;
    }
  }
}

function convertCell(
  text: string,
  type: string,
  kind: NumberKind,
  { sharedStrings, serialEpoch }: Workbook,
): CellValue {
  if (type === 's') return sharedStrings[Number(text)] ?? '';
  if (type === 'b') return text === '1' || text === 'true';
  // An ISO date has no zone, and a time alone is on the first day of the calendar.
  if (type === 'd') return text.replace(/^(1899-12-3.|1904-01-01)?T/, '').replace(/T00:00:00(\.0+)?Z?$/, '');
  return type === 'n' && Number.isFinite(Number(text))
    ? convertSerial(Number(text), kind, serialEpoch)
    : unescapeCellText(text);
}

export function parseSheet(xml: string, workbook: Workbook, limits: ReadLimits): Sheet {
  const sheet: Sheet = { rows: new Map(), percentMajorities: new Map(), uncalculatedCells: new Map() };
  const { rows, percentMajorities, uncalculatedCells } = sheet;
  const mergedRanges: string[] = [];
  const formulaCells = new Map<number, string>();
  let [row, column, slotCount] = [0, -1, 0];
  let cell: Record<string, string | undefined> = {};
  let text = '';
  let [isInValue, isPhonetic, hasFormula, hasFormulaResult] = [false, false, false, false];

  function addCell(): void {
    const { t: type = 'n', s: style = '0', r: address = `row ${row}` } = cell;
    if (hasFormula) {
      (text === '' && type !== 'str' ? uncalculatedCells : formulaCells).getOrInsert(column, address);
      hasFormulaResult ||= text !== '0';
    }
    const kind = workbook.numberKinds[Number(style)] ?? 'number';
    const value = text === '' ? '' : convertCell(text, type, kind, workbook);
    if (typeof value === 'string' && isBlank(value)) return;
    const cells = rows.getOrInsertComputed(row, () => []);
    // V8 allocates the gaps of an array, unless they are long.
    slotCount += column - cells.length < 1024 ? Math.max(0, column + 1 - cells.length) : 1;
    cells[column] = value;
    const vote = typeof value === 'number' ? (kind === 'percent' ? 1 : -1) : 0;
    percentMajorities.set(column, (percentMajorities.get(column) ?? 0) + vote);
  }

  visitXml(xml, {
    open(name, getAttributes) {
      isInValue = name === 'v' || name === 't';
      if (name === 'c') {
        cell = getAttributes();
        column = cell.r ? Math.max(0, parseAddress(cell.r).column) : column + 1;
        [text, hasFormula] = ['', false];
      } else if (name === 'row') [row, column] = [Number(getAttributes().r) || row + 1, -1];
      else if (name === 'f') hasFormula = true;
      else if (name === 'rPh') isPhonetic = true;
      else if (name === 'mergeCell') mergedRanges.push(getAttributes().ref ?? '');
    },
    text(value) {
      if (isInValue && !isPhonetic) text += value;
    },
    close(name) {
      isInValue = false;
      if (name === 'c') addCell();
      else if (name === 'rPh') isPhonetic = false;
      else if (name === 'row') {
        assertShapeWithinLimits(limits, rows.size, percentMajorities.size);
        assertWithinLimit(limits, 'memoryBytes', slotCount * 8);
      }
    },
  });
  // A writer that cannot calculate may store 0 for every formula.
  if (workbook.needsCalculation && !hasFormulaResult)
    for (const [index, address] of formulaCells) uncalculatedCells.getOrInsert(index, address);
  fillMergedCells(sheet, mergedRanges, limits);
  return sheet;
}
