import { parseDate, parseNumber, parseTime } from '@leafwise/tree-core/internal';
import { type Chunk, formatCell, STRING_CELL } from './chunk.ts';
import type { Block } from './raw-table.ts';

export interface RowReference {
  readonly block: Block;
  readonly index: number;
}

export function isBlank(cell: string): boolean {
  return cell.trim() === '';
}

export function isNumberOrDate(cell = ''): boolean {
  const text = cell.trim();
  return parseNumber(text) !== null || parseDate(text) !== null || !Number.isNaN(parseTime(text));
}

export function getLine({ block, index }: RowReference): number {
  return block.lines[index];
}

/** The trimmed text of each cell. */
export function getRowCells({ block, index }: RowReference): string[] {
  return block.chunks.map((chunk) => formatCell(chunk, index).trim());
}

/** The rows, in order, with a matching string in one of their first `columnCount` columns. */
export function findRows(
  blocks: readonly Block[],
  columnCount: number,
  matches: (text: string) => boolean,
): RowReference[] {
  return blocks.flatMap((block) => {
    const indices = new Set<number>();
    for (const { strings, values, formats } of block.chunks.slice(0, columnCount)) {
      if (!strings.some(matches)) continue;
      const isMatch = strings.map(matches);
      for (let index = 0; index < formats.length; index++)
        if (formats[index] === STRING_CELL && isMatch[values[index]]) indices.add(index);
    }
    return Array.from(Int32Array.from(indices).sort(), (index) => ({ block, index }));
  });
}

/** The last `count` rows, in order. */
export function getLastRows(blocks: readonly Block[], count: number): RowReference[] {
  const rows: RowReference[] = [];
  for (const block of blocks.toReversed()) {
    for (let index = block.lines.length - 1; index >= 0 && rows.length < count; index--) rows.push({ block, index });
  }
  return rows.reverse();
}

function removeBlockRows({ lines, chunks, fieldCounts }: Block, removed: ReadonlySet<number>): Block {
  const isKept = (_: number, index: number): boolean => !removed.has(index);
  const keptIndices = lines.map((_, index) => index).filter(isKept);
  const keptCounts = new Map<number, number>();
  for (const [index, oldIndex] of fieldCounts ? keptIndices.entries() : []) {
    const count = fieldCounts?.get(oldIndex);
    if (count !== undefined) keptCounts.set(index, count);
  }
  const filterChunk = ({ values, formats, strings }: Chunk): Chunk => ({
    values: values.filter(isKept),
    formats: formats.filter(isKept),
    strings,
  });
  return { lines: lines.filter(isKept), chunks: chunks.map(filterChunk), fieldCounts: keptCounts };
}

export function removeRows(blocks: readonly Block[], rows: readonly RowReference[]): Block[] {
  const rowsByBlock = Map.groupBy(rows, ({ block }) => block);
  return blocks.map((block) => {
    const removed = rowsByBlock.get(block);
    return removed ? removeBlockRows(block, new Set(removed.map(({ index }) => index))) : block;
  });
}

const MAX_LISTED_LINES = 3;

/** `line 4`, or `lines 4, 9, 12 and 5 more`. */
export function formatLines(locationUnit: string, rows: readonly RowReference[]): string {
  const listed = rows.slice(0, MAX_LISTED_LINES).map(getLine).join(', ');
  const suffix = rows.length > MAX_LISTED_LINES ? ` and ${rows.length - MAX_LISTED_LINES} more` : '';
  return `${locationUnit}${rows.length > 1 ? 's' : ''} ${listed}${suffix}`;
}
