import { assertShapeWithinLimits, assertWithinLimit } from '../limits.ts';
import type { ReadLimits } from '../options.ts';
import { BlockList } from './block-list.ts';
import { createChunk } from './chunk.ts';
import type { Block } from './raw-table.ts';

/** Values by column index. A map holds a row that has few of the columns. */
export type Row = readonly unknown[] | Map<number, unknown>;

const BLOCK_VALUES = 2 ** 17;
const BLOCK_CHARACTERS = 2 ** 22;
const MIN_BLOCK_ROWS = 256;
/** Rows with fewer values per cell are not expanded before the end of the file, when the table's size is known. */
const MIN_DENSITY = 1 / 8;
/** The approximate size of a value in a pending row. */
const PENDING_VALUE_BYTES = 16;

/** Collects rows of typed values into blocks. */
export class RowCollector {
  private readonly blockList: BlockList;
  private rows: Row[] = [];
  private lines: number[] = [];
  private valueCount = 0;
  private characterCount = 0;
  private rowCount = 0;
  private columnCount = 0;
  private readonly limits: ReadLimits;
  private readonly defaults: readonly unknown[];

  /** `defaults` has the values of the columns that a map omits. */
  constructor(limits: ReadLimits, defaults: readonly unknown[] = []) {
    this.limits = limits;
    this.defaults = defaults;
    this.blockList = new BlockList(limits);
  }

  /** `characterCount` is the length of the row's text, if that is not in memory anyway. */
  add(row: Row, line: number, columnCount: number, characterCount = 0): void {
    this.columnCount = Math.max(this.columnCount, columnCount);
    assertShapeWithinLimits(this.limits, ++this.rowCount, this.columnCount);
    this.rows.push(row);
    this.lines.push(line);
    this.valueCount += row instanceof Map ? row.size : row.length;
    this.characterCount += characterCount;
    const isFull =
      this.characterCount >= BLOCK_CHARACTERS ||
      (this.valueCount >= BLOCK_VALUES && this.rows.length >= MIN_BLOCK_ROWS);
    if (!isFull) return;
    assertWithinLimit(this.limits, 'memoryBytes', this.valueCount * PENDING_VALUE_BYTES + this.characterCount);
    if (this.valueCount >= this.rows.length * this.columnCount * MIN_DENSITY) this.flush();
  }

  finish(): Block[] {
    this.flush();
    return this.blockList.blocks;
  }

  private flush(): void {
    const blockRowCount = Math.max(MIN_BLOCK_ROWS, Math.ceil((2 * BLOCK_VALUES) / this.columnCount));
    for (let start = 0; start < this.rows.length; start += blockRowCount) {
      const rows = this.rows.slice(start, start + blockRowCount);
      const chunks = Array.from({ length: this.columnCount }, (_, index) =>
        createChunk(rows.map((row) => (row instanceof Map ? (row.get(index) ?? this.defaults[index]) : row[index]))),
      );
      this.blockList.add({ lines: Int32Array.from(this.lines.slice(start, start + blockRowCount)), chunks });
    }
    this.rows = [];
    this.lines = [];
    this.valueCount = 0;
    this.characterCount = 0;
  }
}
