import { assertShapeWithinLimits, assertWithinLimit } from '../limits.ts';
import type { ReadLimits } from '../options.ts';
import { type Chunk, STRING_CELL } from './chunk.ts';
import type { Block } from './raw-table.ts';

/** The size of the chunk's cells in a table: as labels if its first and last cells are strings, and else as numbers. */
function estimateChunkBytes({ formats, strings }: Chunk): number {
  const cellBytes = formats[0] === STRING_CELL && formats.at(-1) === STRING_CELL ? 4 : 8;
  return strings.reduce((sum, string) => sum + string.length, formats.length * cellBytes);
}

/** The blocks of a file, checked against the limits as they are read. */
export class BlockList {
  readonly blocks: Block[] = [];
  private rowCount = 0;
  private byteCount = 0;
  private readonly limits: ReadLimits;

  constructor(limits: ReadLimits) {
    this.limits = limits;
  }

  add(block: Block): void {
    this.rowCount += block.lines.length;
    assertShapeWithinLimits(this.limits, this.rowCount, block.chunks.length);
    for (const chunk of block.chunks) this.byteCount += estimateChunkBytes(chunk);
    assertWithinLimit(this.limits, 'memoryBytes', this.byteCount);
    this.blocks.push(block);
  }
}
