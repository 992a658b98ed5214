import { removeFormulaGuard } from '@leafwise/tree-core/internal';
import { assertWithinLimit } from '../limits.ts';
import { quoteCell } from '../notice.ts';
import type { ReadContext } from '../read-context.ts';
import { type Chunk, STRING_CELL } from './chunk.ts';
import { getRawColumn, type RawColumn, type RawTable } from './raw-table.ts';
import { isBlank } from './row-access.ts';

/** `strings` may include those of dropped rows. */
function isBlankChunk({ formats, strings, values }: Chunk): boolean {
  return formats.every((format, row) => format === STRING_CELL && isBlank(strings[values[row]]));
}

function assertCellLengths(column: RawColumn, context: ReadContext): void {
  let firstRow = 0;
  for (const { strings, values, formats } of column.chunks) {
    const code = strings.findIndex((string) => string.length > context.limits.cellCharacters);
    if (code >= 0) {
      const row = firstRow + formats.findIndex((format, index) => format === STRING_CELL && values[index] === code);
      const subject = `"${column.name}" at ${column.formatLocation(row)}`;
      assertWithinLimit(context.limits, 'cellCharacters', strings[code].length, subject);
    }
    firstRow += formats.length;
  }
}

/** Normalizes and deduplicates the column names. Drops columns that have neither a name nor a value. */
export function createNamedColumns(table: RawTable, context: ReadContext): RawColumn[] {
  const originalNames = table.header.map((name) => name.normalize('NFC').replace(/\s+/g, ' ').trim());
  const reserved = new Set(originalNames);
  const occurrences = new Map<string, number>();
  return originalNames.flatMap((originalName, index) => {
    assertWithinLimit(context.limits, 'cellCharacters', originalName.length, `The name of column ${index + 1}`);
    const column = getRawColumn(table, index, originalName, context.limits);
    if (originalName === '' && column.chunks.every(isBlankChunk)) return [];
    const baseName = originalName || `unnamed_${index + 1}`;
    let occurrence = (occurrences.get(baseName) ?? 0) + 1;
    let name = occurrence === 1 ? baseName : `${baseName}_${occurrence}`;
    while (name !== originalName && reserved.has(name)) name = `${baseName}_${++occurrence}`;
    occurrences.set(baseName, occurrence);
    reserved.add(name);
    if (name !== originalName) {
      const cause = originalName === '' ? 'has no name' : `repeats the name ${quoteCell(originalName)}`;
      const message = `Column ${index + 1} ${cause}; it is renamed to "${name}".`;
      context.notices.push({ kind: 'renamed', column: name, message, option: null });
    }
    assertCellLengths({ ...column, name }, context);
    return [{ ...column, name }];
  });
}

/** Removes the apostrophes with which CSV output prevents formulas, from the name and the cells. */
export function removeFormulaGuards(column: RawColumn): RawColumn {
  const chunks = column.chunks.map((chunk) =>
    chunk.strings.some((text) => text.includes("'"))
      ? { ...chunk, strings: chunk.strings.map(removeFormulaGuard) }
      : chunk,
  );
  return { ...column, name: removeFormulaGuard(column.name), chunks };
}
