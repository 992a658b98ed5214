import { parseNumber } from '@leafwise/tree-core/internal';
import { quoteCell } from '../notice.ts';
import type { ReadContext } from '../read-context.ts';
import { getValue, STRING_CELL } from './chunk.ts';
import { type Block, countRows, type RawTable } from './raw-table.ts';
import {
  findRows,
  formatLines,
  getLastRows,
  getLine,
  getRowCells,
  type RowReference,
  removeRows,
} from './row-access.ts';

const SUM_WORD =
  '(?:grand |sub[ -]?)?totals?|sum|summe|gesamt(?:ergebnis|summe)?|ergebnis|totaal|totale|[合总總小][计計]';
/** `Total`, `North Total`, `Total North`, `North Average`. */
const TOTAL_LABEL = new RegExp(`(?:^| )(${SUM_WORD}|average|mean|count):?$|^(${SUM_WORD}):? `, 'i');
const MAX_LABEL_LENGTH = 100;
const MAX_LABEL_COLUMNS = 5;
const MAX_GROUP_DEPTH = 4;
/** Spreadsheets round displayed values, in the total and in each cell. */
const RELATIVE_TOLERANCE = 1e-3;
/** A word is a value of the data if fewer of its rows than this are confirmed by arithmetic. */
const MIN_CONFIRMED_FRACTION = 0.75;

/** The sum and the count of the numbers of each column, in the rows of data above some position. */
interface RunningTotals {
  readonly rowCount: number;
  readonly sums: Float64Array;
  readonly counts: Float64Array;
}

function parseCellNumber(text: string): number {
  const number = parseNumber(text.trim());
  return number && Number.isNaN(number.point) ? number.comma : (number?.point ?? Number.NaN);
}

function getTotalWord(text: string): string | undefined {
  const match = text.length <= MAX_LABEL_LENGTH ? TOTAL_LABEL.exec(text.trim()) : null;
  return (match?.[1] ?? match?.[2])?.toLowerCase();
}

/** The totals at the start, at each candidate and at the end. Candidates are not counted. */
function computeRunningTotals(
  blocks: readonly Block[],
  candidates: readonly RowReference[],
  columnCount: number,
): RunningTotals[] {
  const [sums, counts] = [new Float64Array(columnCount), new Float64Array(columnCount)];
  const candidatesByBlock = Map.groupBy(candidates, ({ block }) => block);
  let rowCount = 0;
  const takeSnapshot = (): RunningTotals => ({ rowCount, sums: sums.slice(), counts: counts.slice() });
  const totals = [takeSnapshot()];
  for (const block of blocks) {
    const stringValues = block.chunks.map(({ strings }) => strings.map(parseCellNumber));
    let start = 0;
    for (const end of [...(candidatesByBlock.get(block) ?? []).map(({ index }) => index), block.lines.length]) {
      for (const [column, chunk] of block.chunks.entries()) {
        for (let row = start; row < end; row++) {
          const value =
            chunk.formats[row] === STRING_CELL ? stringValues[column][chunk.values[row]] : getValue(chunk, row);
          if (Number.isNaN(value)) continue;
          sums[column] += value;
          counts[column]++;
        }
      }
      rowCount += end - start;
      start = end + 1;
      if (end < block.lines.length) totals.push(takeSnapshot());
    }
  }
  return [...totals, takeSnapshot()];
}

/** For each non-zero number of `cells`, whether it aggregates the rows between two positions as `word` says. */
function checkAggregates(cells: readonly string[], word: string, from: RunningTotals, to: RunningTotals): boolean[] {
  return cells.flatMap((cell, column) => {
    const value = parseCellNumber(cell);
    if (!value) return [];
    const [sum, count] = [to.sums[column] - from.sums[column], to.counts[column] - from.counts[column]];
    const expected =
      word === 'count' ? to.rowCount - from.rowCount : word === 'average' || word === 'mean' ? sum / count : sum;
    return [Math.abs(expected - value) <= Math.abs(value) * RELATIVE_TOLERANCE];
  });
}

/** The labelled rows that aggregate their group, an enclosing group or the table, above or below them. */
function findLabelledTotals({ blocks, header }: RawTable): RowReference[] {
  const candidates = findRows(blocks, MAX_LABEL_COLUMNS, (text) => getTotalWord(text) !== undefined);
  // Each total needs a row of data, so more candidates than this are ordinary values.
  if (candidates.length === 0 || candidates.length > countRows(blocks) * MIN_CONFIRMED_FRACTION) return [];
  const totals = computeRunningTotals(blocks, candidates, header.length);
  const [start, end] = [totals[0], totals[totals.length - 1]];
  const groupStarts: RunningTotals[] = [];
  const checks = candidates.map((row, position) => {
    const cells = getRowCells(row);
    const word = cells.map(getTotalWord).find(Boolean) ?? '';
    const [previous, current, next] = totals.slice(position, position + 3);
    const ranges = [previous, ...groupStarts.slice(-MAX_GROUP_DEPTH), start].map((from) => [from, current]);
    // Adjacent totals end an enclosing group.
    if (current.rowCount === previous.rowCount) groupStarts.push(current);
    const minRowCount = candidates.length > 1 ? 1 : 2;
    const isAggregate = [...ranges, [current, next], [start, end]].some(
      ([from, to]) =>
        to.rowCount - from.rowCount >= minRowCount && checkAggregates(cells, word, from, to).includes(true),
    );
    const isLast = current.rowCount === end.rowCount && end.rowCount >= 2;
    const isOnlyValue =
      cells.length > 2 &&
      cells
        .filter((cell) => cell !== '')
        .join()
        .toLowerCase()
        .replace(':', '') === word;
    return { row, word, isConfirmed: isAggregate || (isLast && isOnlyValue) };
  });
  return [...Map.groupBy(checks, ({ word }) => word).values()].flatMap((group) => {
    const confirmed = group.filter(({ isConfirmed }) => isConfirmed);
    return confirmed.length >= group.length * MIN_CONFIRMED_FRACTION ? confirmed.map(({ row }) => row) : [];
  });
}

/** A last row that starts with an empty cell, and has only the sums of its columns. */
function findUnlabelledTotal({ blocks, header }: RawTable): RowReference[] {
  const rows = getLastRows(blocks, 1);
  const cells = rows.flatMap(getRowCells);
  if (cells[0] !== '' || cells.some((cell) => cell !== '' && Number.isNaN(parseCellNumber(cell)))) return [];
  const [start, end] = computeRunningTotals(blocks, rows, header.length);
  const checks = checkAggregates(cells, 'sum', start, end);
  return end.rowCount >= 3 && checks.length > 0 && !checks.includes(false) ? rows : [];
}

/** Drops the rows of totals and subtotals. */
export function dropTotalRows(table: RawTable, { settings, notices }: ReadContext): RawTable {
  if (settings.keepTotals) return table;
  const labelledRows = findLabelledTotals(table);
  const rows = labelledRows.length > 0 ? labelledRows : findUnlabelledTotal(table);
  if (rows.length === 0) return table;
  rows.sort((first, second) => getLine(first) - getLine(second));
  const label = getRowCells(rows[0]).find(getTotalWord);
  const description = `${rows.length > 1 ? 'rows' : 'a row'} of totals${label ? ` marked ${quoteCell(label)}` : ''}`;
  const message = `Skipped ${formatLines(table.locationUnit, rows)}, ${description}. \`keepTotals\` keeps ${rows.length > 1 ? 'them' : 'it'}.`;
  notices.push({ kind: 'skipped-rows', column: null, message, option: 'keepTotals' });
  return { ...table, blocks: removeRows(table.blocks, rows) };
}
