import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { writeTable } from '@leafwise/table-io';
import { type Cell, type Table, type TreeModel, train } from '@leafwise/tree-core';
import { getCell } from '@leafwise/tree-core/internal';
import { strToU8, zipSync } from 'fflate';

export const TARGET = 'y';
export const SMALL_TREE = { algorithm: 'cart', maxDepth: 8 } as const;

/**
 * The input of a feature. `tree` is trained on `table` with `SMALL_TREE`, and `directory` contains the table's files.
 */
export interface Fixture {
  readonly table: Table;
  readonly tree: TreeModel;
  readonly directory: string;
}

export function createFixture(table: Table, directory: string): Fixture {
  return { table, tree: train(table, { target: TARGET, ...SMALL_TREE }), directory };
}

function listRows({ rowCount, columns }: Table): Cell[][] {
  return Array.from({ length: rowCount }, (_, row) => columns.map((column) => getCell(column, row)));
}

function formatArff(table: Table): string {
  const attributeLines = table.columns.map(
    (column) => `@attribute ${column.name} ${column.type === 'number' ? 'numeric' : 'string'}`,
  );
  const rows = listRows(table).map((cells) => cells.map((cell) => cell ?? '?').join(','));
  return ['@relation generated', ...attributeLines, '@data', ...rows].join('\n');
}

function createWorkbook(table: Table): Uint8Array {
  const formatColumnLetters = (index: number): string =>
    index < 0 ? '' : formatColumnLetters(Math.floor(index / 26) - 1) + String.fromCharCode(65 + (index % 26));
  const formatCell = (cell: Cell, reference: string): string =>
    cell === null ? '' : `<c r="${reference}" t="${typeof cell === 'string' ? 'str' : 'n'}"><v>${cell}</v></c>`;
  const rows = [table.columns.map(({ name }) => name), ...listRows(table)].map((cells, row) =>
    cells.map((cell, index) => formatCell(cell, `${formatColumnLetters(index)}${row + 1}`)).join(''),
  );
  const relations = 'http://schemas.openxmlformats.org/officeDocument/2006/relationships';
  const parts = {
    'xl/workbook.xml': `<workbook xmlns:r="${relations}"><sheets><sheet name="generated" sheetId="1" r:id="s"/></sheets></workbook>`,
    'xl/_rels/workbook.xml.rels': `<Relationships><Relationship Id="s" Type="${relations}/worksheet" Target="worksheets/sheet1.xml"/></Relationships>`,
    'xl/worksheets/sheet1.xml': `<worksheet><sheetData>${rows.map((cells, row) => `<row r="${row + 1}">${cells}</row>`).join('')}</sheetData></worksheet>`,
  };
  return zipSync(Object.fromEntries(Object.entries(parts).map(([name, text]) => [name, strToU8(text)])), { level: 1 });
}

/** Writers for the formats that Leafwise reads but does not write, or as with xlsx not at this size. */
const READ_ONLY_WRITERS: Readonly<
  Record<string, (fixture: Fixture) => Promise<string | Uint8Array> | string | Uint8Array>
> = {
  'csv.gz': async (fixture) => gzipSync(readFileSync(await ensureTableFile(fixture, 'csv')), { level: 1 }),
  json: async (fixture) =>
    `[${readFileSync(await ensureTableFile(fixture, 'jsonl'), 'utf8')
      .trimEnd()
      .replaceAll('\n', ',\n')}]`,
  arff: ({ table }) => formatArff(table),
  xlsx: ({ table }) => createWorkbook(table),
};

export const READ_ONLY_FORMATS = Object.keys(READ_ONLY_WRITERS);

/** Returns the path of the table's file in this format, writing it on first use. */
export async function ensureTableFile(fixture: Fixture, extension: string): Promise<string> {
  const path = join(fixture.directory, `table.${extension}`);
  if (existsSync(path)) return path;
  if (extension in READ_ONLY_WRITERS) writeFileSync(path, await READ_ONLY_WRITERS[extension](fixture));
  else await writeTable(path, fixture.table);
  return path;
}
