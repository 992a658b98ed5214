import { existsSync, readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { gunzipSync } from 'node:zlib';
import { categoryColumn, numericColumn, type Table, type Task, tableFromColumns } from '@leafwise/tree-core';
import { csvParseRows } from 'd3-dsv';

export interface SharedDataset {
  name: string;
  file: string;
  target: string;
  task: Task;
  rows: number;
  categorical: string[];
  numeric: string[];
  ignore: string[];
}

/** The public tables and reference results are in `../shared`; tests that need them are skipped if it is absent. */
export function getSharedPath(relative: string): string {
  return fileURLToPath(new URL(`../../shared/${relative}`, import.meta.url));
}

export const hasShared = existsSync(getSharedPath('data/datasets.json'));

export function readSharedJson(relative: string) {
  return JSON.parse(readFileSync(getSharedPath(relative), 'utf8'));
}

export const sharedDatasets: SharedDataset[] = hasShared ? readSharedJson('data/datasets.json') : [];

function createTable([header, ...rows]: string[][], isCategory: (name: string, cells: string[]) => boolean): Table {
  return tableFromColumns(
    header.map((name, index) => {
      const cells = rows.map((row) => row[index]);
      const present = cells.map((cell) => (cell.trim() === '' ? null : cell));
      return isCategory(name, cells) ? categoryColumn(name, present) : numericColumn(name, present);
    }),
  );
}

/** Parses a clean CSV literal, in which ` / ` denotes a line break. */
export function parseCsv(text: string): Table {
  const rows = csvParseRows(text.replaceAll(' / ', '\n'));
  return createTable(rows, (_, cells) => cells.some((cell) => Number.isNaN(Number(cell))));
}

export function readSampleTable(name: 'drug200' | 'play-tennis' | 'profit'): Table {
  return parseCsv(readFileSync(new URL(`../samples/${name}.csv`, import.meta.url), 'utf8'));
}

/** A public table with the column types that the references used, without its ignored columns. */
export function readSharedTable(name: string): { dataset: SharedDataset; table: Table } {
  const dataset = sharedDatasets.find((candidate) => candidate.name === name);
  if (!dataset) throw new Error(`No shared table is named ${name}.`);
  const bytes = readFileSync(getSharedPath(`data/${dataset.file.replace(/^data\//, '')}`));
  const text = (dataset.file.endsWith('.gz') ? gunzipSync(bytes) : bytes).toString();
  const isClassColumn = (column: string) => column === dataset.target && dataset.task === 'classification';
  const { columns } = createTable(
    csvParseRows(text),
    (column) => dataset.categorical.includes(column) || isClassColumn(column),
  );
  return { dataset, table: tableFromColumns(columns.filter((column) => !dataset.ignore.includes(column.name))) };
}

export function readSharedFolds(name: string): Int32Array {
  return Int32Array.from(
    readFileSync(getSharedPath(`folds/${name}.txt`), 'utf8')
      .trim()
      .split('\n'),
    Number,
  );
}
