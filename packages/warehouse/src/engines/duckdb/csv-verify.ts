import type { DuckDBConnection, DuckDBDataChunk } from '@duckdb/node-api';
import { type ReadResult, readTable, serializeTable } from '@leafwise/table-io';
import { type Column, categoryColumn, LeafwiseError, type Table, tableFromColumns } from '@leafwise/tree-core';
import { isNumeric, MISSING_CODE } from '@leafwise/tree-core/internal';
import type { ColumnHints } from '../engine.ts';
import { type CsvPart, readCsvParts } from './csv-parts.ts';
import { type CsvColumn, type CsvPlan, getFieldSql, renderDefaultSql, renderScanSql } from './csv-plan.ts';
import { listUsedNames, readPart } from './csv-read.ts';

// table-io's reader defines what a CSV means. None of its rules are repeated here: it reads the files, one part at a
// time, and every cell is compared with DuckDB's. A text that differs becomes an override; any other difference is an
// error.

export interface CsvSource {
  readonly path: string;
  readonly files: readonly string[];
  readonly hints: ColumnHints;
  readonly partBytes: number;
}

const MAX_OVERRIDES_PER_COLUMN = 100_000;
const ROW_MISMATCH = 'it has rows that are not data, such as a title or totals, or irregular fields';

export function throwMismatch(cause: string): never {
  const message = `DuckDB cannot read this CSV as Leafwise does: ${cause}.`;
  throw new LeafwiseError('BAD_FILE', `${message} Read it as a file, without duckdb:, or convert it to Parquet.`);
}

function createPlan({ table, notices, format }: ReadResult, isWhole: boolean, usedNames: ReadonlySet<string>): CsvPlan {
  const { delimiter, hasHeader = true } = table.layout ?? {};
  if (format !== 'csv' || delimiter === undefined) throwMismatch('it is not delimited text');
  return {
    delimiter,
    hasHeader,
    columns: table.columns.map(({ name, type, input }) => {
      return {
        name,
        type,
        decimal: input?.decimal,
        dateOrder: input?.dateOrder,
        maxYear: input?.maxYear,
        overrides: new Map(),
      };
    }),
    notices: notices
      .filter(({ column }) => column === null || usedNames.has(column))
      .map(({ message }) => (isWhole ? message : `In the first ${table.rowCount} rows: ${message}`)),
  };
}

function assertSameNotation(expected: CsvColumn, column: Column): void {
  const isEmpty = isNumeric(column) ? column.values.every(Number.isNaN) : column.labels.length === 0;
  const isSameType = isNumeric(column) ? column.type === expected.type : ['category', 'text'].includes(expected.type);
  const isSameFormat = (['decimal', 'dateOrder', 'maxYear'] as const).every(
    (key) => !expected[key] || (column.input?.[key] ?? expected[key]) === expected[key],
  );
  if (!isEmpty && !(isSameType && isSameFormat)) throwMismatch(`"${expected.name}" changes its type or notation`);
}

function getValue(column: Column, row: number): number | string | null {
  if (isNumeric(column)) return Number.isNaN(column.values[row]) ? null : column.values[row];
  return column.codes[row] === MISSING_CODE ? null : column.labels[column.codes[row]];
}

/** Consumes DuckDB's rows, whose columns `2 * i` and `2 * i + 1` are the text and default value of `indices[i]`. */
function createComparer(
  fetchChunk: () => Promise<DuckDBDataChunk | undefined>,
  plan: CsvPlan,
  indices: readonly number[],
): (table: Table, isLast: boolean) => Promise<void> {
  let chunk: DuckDBDataChunk | undefined;
  let offset = 0;
  const findUnreadChunk = async (): Promise<DuckDBDataChunk | undefined> => {
    if (!chunk || offset === chunk.rowCount) [chunk, offset] = [await fetchChunk(), 0];
    return chunk;
  };
  const compareCells = (
    rows: DuckDBDataChunk,
    position: number,
    column: Column,
    start: number,
    count: number,
  ): void => {
    const { name, overrides } = plan.columns[indices[position]];
    const [texts, values] = [rows.getColumnVector(2 * position), rows.getColumnVector(2 * position + 1)];
    for (let row = 0; row < count; row++) {
      const expected = getValue(column, start + row);
      const isDefault = values.getItem(offset + row) === expected;
      if (isDefault && overrides.size === 0) continue;
      const text = texts.getItem(offset + row);
      if (typeof text !== 'string') {
        if (expected !== null) throwMismatch(ROW_MISMATCH);
      } else if (overrides.has(text)) {
        if (overrides.get(text) !== expected) throwMismatch(`one text in "${name}" has two values, or ${ROW_MISMATCH}`);
      } else if (!isDefault && overrides.set(text, expected).size > MAX_OVERRIDES_PER_COLUMN)
        throwMismatch(`"${name}" has more than ${MAX_OVERRIDES_PER_COLUMN} values in a notation that DuckDB lacks`);
    }
  };
  return async ({ columns, rowCount }, isLast) => {
    for (let start = 0; start < rowCount;) {
      const rows = (await findUnreadChunk()) ?? throwMismatch(ROW_MISMATCH);
      const count = Math.min(rows.rowCount - offset, rowCount - start);
      for (const [position, index] of indices.entries()) compareCells(rows, position, columns[index], start, count);
      start += count;
      offset += count;
    }
    if (isLast && (await findUnreadChunk())) throwMismatch(ROW_MISMATCH);
  };
}

async function startComparison(
  connection: DuckDBConnection,
  path: string,
  plan: CsvPlan,
  indices: readonly number[],
): Promise<ReturnType<typeof createComparer>> {
  const selected = indices.map((index) => `${getFieldSql(index)}, ${renderDefaultSql(plan.columns[index], index)}`);
  // The reader has accepted these bytes, so DuckDB fails only by splitting them differently.
  const rejectScan = (): never => throwMismatch(ROW_MISMATCH);
  const sql = `SELECT ${[...selected, '0'].join(', ')} FROM ${renderScanSql(path, plan)}`;
  const result = await connection.stream(sql).catch(rejectScan);
  const chunks = result[Symbol.asyncIterator]();
  return createComparer(async () => (await chunks.next().catch(rejectScan)).value, plan, indices);
}

/** Two parts may each have one spelling of a label, which the reader would merge if it saw both. */
async function assertLabelsDistinct(name: string, labels: ReadonlySet<string>): Promise<void> {
  const stream = serializeTable(tableFromColumns([categoryColumn('label', [...labels])]), 'csv');
  const [column] = (await readTable({ stream }, { categorical: ['label'], headerRow: 1, delimiter: ',' })).table
    .columns;
  if (!isNumeric(column) && column.labels.length < labels.size) throwMismatch(`"${name}" changes its spellings`);
}

/** Throws `BAD_FILE` unless the plan gives the reader's value in every cell that is not ignored. */
export async function createVerifiedPlan(
  connection: DuckDBConnection,
  { path, files, hints, partBytes }: CsvSource,
  signal?: AbortSignal,
): Promise<CsvPlan> {
  await using parts = readCsvParts(files, partBytes);
  let part: CsvPart = (await parts.next()).value;
  let result = await readPart(part, undefined, hints, signal);
  const isWhole = part.isLast;
  const usedNames = listUsedNames(
    result.table.columns.map(({ name }) => name),
    hints,
  );
  const plan = createPlan(result, isWhole, usedNames);
  const indices = [...plan.columns.keys()].filter((index) => usedNames.has(plan.columns[index].name));
  const labelSets = new Map<string, Set<string>>();
  const compareRows = await startComparison(connection, path, plan, indices);
  for (;;) {
    const { columns } = result.table;
    if (plan.hasHeader && part.hasOtherFirstLine) throwMismatch('its files have different headers');
    if (columns.length !== plan.columns.length) throwMismatch(ROW_MISMATCH);
    for (const index of isWhole ? [] : indices) {
      const [expected, column] = [plan.columns[index], columns[index]];
      assertSameNotation(expected, column);
      if (expected.type !== 'category' || column.type !== 'category') continue;
      const labels = labelSets.getOrInsertComputed(expected.name, () => new Set());
      for (const label of column.labels) labels.add(label);
    }
    await compareRows(result.table, part.isLast);
    if (part.isLast) break;
    part = (await parts.next()).value;
    result = await readPart(part, plan, hints, signal);
  }
  for (const [name, labels] of labelSets) if (labels.size > 1) await assertLabelsDistinct(name, labels);
  return plan;
}
