import { LeafwiseError } from '@leafwise/tree-core';
import { formatCount, isDefaultMissingMarker } from '@leafwise/tree-core/internal';
import { createParseError } from '../file-errors.ts';
import type { ReadContext } from '../read-context.ts';
import { formatCell, STRING_CELL } from './chunk.ts';
import type { Block, RawTable } from './raw-table.ts';
import { formatLines, getLastRows, isNumberOrDate, type RowReference } from './row-access.ts';

const TYPE_SAMPLE_CELLS = 50;

export function createFieldCountError(line: number, fieldCount: number, columnCount: number): LeafwiseError {
  const problem = `Line ${line} has ${formatCount(fieldCount, 'field')}, but the header has ${columnCount}.`;
  if (fieldCount < columnCount)
    return createParseError(line, `${problem} The file may be truncated, or a delimiter is missing.`);
  const message = `${problem} Quote values that contain the delimiter, or set \`delimiter\` or \`headerRow\`.`;
  return new LeafwiseError('BAD_FILE', message, { line, option: 'delimiter', relatedOptions: ['headerRow'] });
}

/** Whether a cell is a number or a date; null if it is missing. */
function isNumericCell(block: Block, column: number, index: number): boolean | null {
  if (block.chunks[column].formats[index] !== STRING_CELL) return true;
  const text = formatCell(block.chunks[column], index).trim();
  return text === '' || isDefaultMissingMarker(text) ? null : isNumberOrDate(text);
}

/** For each column, whether the first complete rows have only numbers, or only other text; null if neither. */
function sampleColumnTypes(block: Block): (boolean | null)[] {
  const indices = block.lines
    .keys()
    .filter((index) => !block.fieldCounts?.has(index))
    .take(TYPE_SAMPLE_CELLS)
    .toArray();
  return block.chunks.map((_, column) => {
    const types = new Set(indices.map((index) => isNumericCell(block, column, index)).filter((type) => type !== null));
    return types.size === 1 ? types.has(true) : null;
  });
}

/**
 * Accepts rows that omit trailing empty fields. Rejects a row with too many fields, a short row whose cells do not fit
 * their columns, which has lost a delimiter, and a short last row that nothing but truncation explains.
 */
export function validateFieldCounts(table: RawTable, { notices }: ReadContext): RawTable {
  const columnCount = table.header.length;
  const shortRows: RowReference[] = [];
  const [lastRow] = getLastRows(table.blocks, 1);
  let minFieldCount = columnCount;
  for (const block of table.blocks) {
    if (!block.fieldCounts?.size) continue;
    const types = sampleColumnTypes(block);
    for (const [index, fieldCount] of block.fieldCounts) {
      const isShifted = types.some((type, column) => type !== null && isNumericCell(block, column, index) === !type);
      const isLast = block === lastRow.block && index === lastRow.index;
      const isTruncated = isLast && (shortRows.length === 0 || (table.endsMidLine && fieldCount < minFieldCount));
      if (fieldCount > columnCount || isShifted || isTruncated)
        throw createFieldCountError(block.lines[index], fieldCount, columnCount);
      minFieldCount = Math.min(minFieldCount, fieldCount);
      shortRows.push({ block, index });
    }
  }
  if (shortRows.length > 0) {
    const message = `The last fields are omitted in ${formatLines(table.locationUnit, shortRows)}, and are read as missing.`;
    notices.push({ kind: 'short-rows', column: null, message, option: null });
  }
  return table;
}
