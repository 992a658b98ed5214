import type { OptionSpecs, OptionValues } from '@leafwise/tree-core';
import type { ResolvedOptions } from '@leafwise/tree-core/internal';
import { ORDINAL_OPTIONS } from '@leafwise/tree-core/internal';

export const FILE_FORMATS = ['csv', 'xlsx', 'parquet', 'json', 'jsonl', 'arff', 'arrow', 'sav'] as const;
export type FileFormat = (typeof FILE_FORMATS)[number];

export const READ_OPTIONS = {
  ignore: { type: 'list', placeholder: 'A,B', help: 'Columns to exclude.' },
  categorical: { type: 'list', placeholder: 'A,B', help: 'Columns to read as categories.' },
  numeric: { type: 'list', placeholder: 'A,B', help: 'Columns to read as numbers; other cells become missing.' },
  date: { type: 'list', placeholder: 'A,B', help: 'Columns to read as dates; other cells become missing.' },
  text: { type: 'list', placeholder: 'A,B', help: 'Columns to read as free text.' },
  ...ORDINAL_OPTIONS,
  inputFormat: {
    type: 'choice',
    choices: FILE_FORMATS,
    help: 'The file format. Default: detected from the content and the file name.',
  },
  sheet: { type: 'text', placeholder: 'NAME', help: 'The sheet of a workbook, by name or 1-based index.' },
  delimiter: { type: 'text', placeholder: 'CHAR', help: 'The field delimiter: one character, "tab" or "space".' },
  decimal: { type: 'choice', choices: ['point', 'comma'], help: 'The decimal separator.' },
  dateOrder: { type: 'choice', choices: ['dmy', 'mdy'], help: 'Whether 01/02/2024 has its day or its month first.' },
  maxYear: {
    type: 'integer',
    min: 1099,
    max: 9999,
    help: 'The last year that two digits can denote: with 2030, 31 is 1931. Default: inferred from the column.',
  },
  encoding: { type: 'text', placeholder: 'NAME', help: 'The text encoding, such as windows-1252. Default: UTF-8.' },
  headerRow: { type: 'integer', min: 0, max: 1000, help: 'The line number of the header; 0 if there is none.' },
  headerRowCount: { type: 'integer', min: 1, max: 20, help: 'The number of rows of the header. Default: detected.' },
  jsonKeys: {
    type: 'choice',
    choices: ['columns', 'rows'],
    help: 'What the outer keys name in a JSON object of objects. Default: detected.',
  },
  missing: { type: 'list', placeholder: 'A,B', help: 'Additional missing-value markers, such as -999.' },
  notMissing: { type: 'list', placeholder: 'A,B', help: 'Missing-value markers, such as NA, to read as values.' },
  spellings: {
    type: 'choice',
    choices: ['auto', 'merge', 'keep'],
    default: 'auto',
    help: 'Whether to merge labels that differ in case or spacing. auto merges all except short codes.',
  },
  keepTotals: { type: 'boolean', default: false, help: 'Keep rows of totals and subtotals.' },
  keepNotes: {
    type: 'boolean',
    default: false,
    help: 'Keep rows that look like comments, footnotes, rule lines or repeats of the header.',
  },
} as const satisfies OptionSpecs;

/** The read options that name columns. */
export const COLUMN_OPTION_KEYS = ['ignore', 'categorical', 'numeric', 'date', 'text', 'ordinal'] as const;

export type ReadOptions = OptionValues<typeof READ_OPTIONS>;
export type ReadSettings = ResolvedOptions<typeof READ_OPTIONS>;

export interface ReadProgress {
  /** Before decompression. */
  readonly bytesRead: number;
  /** null for a stream of unknown length. */
  readonly totalBytes: number | null;
}

/** Execution options. Only `limits` can affect the result. */
export interface ReadControls {
  /** The number of threads that parse a large CSV, including the calling thread. Default: all cores. */
  readonly threads?: number;
  readonly signal?: AbortSignal;
  readonly onProgress?: (progress: ReadProgress) => void;
  readonly limits?: Partial<ReadLimits>;
}

export const READ_LIMITS = {
  /** After decompression. */
  bytes: 8 * 2 ** 30,
  /** A JSON document or the XML of a workbook, which cannot be streamed. */
  documentBytes: 500 * 2 ** 20,
  /** The estimated size of the table, and the size of a file that must be held whole. */
  memoryBytes: 8 * 2 ** 30,
  /** Of the objects and arrays of JSON. */
  depth: 100,
  rows: 100_000_000,
  columns: 20_000,
  cells: 1_000_000_000,
  cellCharacters: 1_000_000,
  /** Per column. Plain numbers count only if they are read as labels. */
  distinctTexts: 10_000_000,
};
export type ReadLimits = Readonly<typeof READ_LIMITS>;
