import type { ReadLimits } from '../options.ts';
import { type Chunk, createChunk } from './chunk.ts';

/** Consecutive rows. `lines` has the location of each in the file. Columns beyond the end of `chunks` are blank. */
export interface Block {
  readonly lines: Int32Array;
  readonly chunks: readonly Chunk[];
  /** By row index: the field count of each row of delimited text that has too few or too many fields. */
  readonly fieldCounts?: ReadonlyMap<number, number>;
}

/** The column type that a typed file format declares. `instant` is milliseconds since the Unix epoch. */
export type DeclaredType = 'number' | 'date' | 'instant' | 'category' | 'string';

/** What a typed file format says about a column. */
export interface ColumnDeclaration {
  readonly declaredType?: DeclaredType;
  /** A workbook displays the numbers as percentages. */
  readonly isPercentFormatted?: boolean;
  /** Labels that are values even if they are spelled like a missing-value marker. */
  readonly declaredLabels?: readonly string[];
  /** The message of the error that using the column causes. */
  readonly readError?: string;
}

/** The cells of a file before type inference. Every format is read into this. */
export interface RawTable {
  readonly header: readonly string[];
  readonly blocks: readonly Block[];
  /** The unit of `lines`. */
  readonly locationUnit: 'line' | 'row' | 'record';
  readonly declarations?: readonly (ColumnDeclaration | undefined)[];
  readonly delimiter?: string;
  readonly sheets?: readonly string[];
  readonly sheet?: string;
  /** False if the columns are numbered. */
  readonly hasHeader?: boolean;
  /** Set if the header has more than one row. */
  readonly headerRowCount?: number;
  /** The rows of the header as written, which a concatenation of files repeats. */
  readonly headerRows?: readonly (readonly string[])[];
  /** The last line of delimited text has no line ending. */
  readonly endsMidLine?: boolean;
}

export interface RawColumn extends ColumnDeclaration {
  readonly name: string;
  readonly rowCount: number;
  readonly chunks: readonly Chunk[];
  /** For example, "line 12". */
  readonly formatLocation: (row: number) => string;
  readonly limits: ReadLimits;
}

export function getRawColumn(table: RawTable, index: number, name: string, limits: ReadLimits): RawColumn {
  const chunks = table.blocks.map(({ chunks, lines }) => chunks[index] ?? createChunk(new Array(lines.length)));
  const formatLocation = (row: number): string => {
    let offset = row;
    for (const { lines } of table.blocks) {
      if (offset < lines.length) return `${table.locationUnit} ${lines[offset]}`;
      offset -= lines.length;
    }
    return `row ${row + 1}`;
  };
  return {
    name,
    rowCount: countRows(table.blocks),
    chunks,
    ...table.declarations?.[index],
    formatLocation,
    limits,
  };
}

export function countRows(blocks: readonly Block[]): number {
  return blocks.reduce((sum, block) => sum + block.lines.length, 0);
}
