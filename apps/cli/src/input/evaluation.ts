import { readFile } from 'node:fs/promises';
import type { Target } from '@leafwise/tree-core';
import {
  type EvaluationRequest,
  LEARNER_OPTIONS,
  LeafwiseError,
  type OptionSpecs,
  type Table,
} from '@leafwise/tree-core';
import {
  EVALUATION_OPTIONS,
  getRequestedTask,
  getTargetColumn,
  listSourceFeatures,
  toFeature,
} from '@leafwise/tree-core/internal';
import type { Flags } from '../terminal/flags.ts';
import { parseRequest, readWhere } from './request.ts';
import { loadFeatures, loadTable } from './table.ts';

export const RESAMPLING_OPTIONS = {
  ...EVALUATION_OPTIONS,
  foldFile: { type: 'text', placeholder: 'FILE', help: 'Use predefined folds: one fold number per row.' },
  test: { type: 'text', placeholder: 'FILE', help: 'Train on all rows and test on this file.' },
} as const satisfies OptionSpecs;

async function readFolds(path: string): Promise<number[]> {
  const lines = new TextDecoder().decode(await readFile(path)).split(/\r\n|\r|\n/);
  return lines.flatMap((line, index) => {
    if (line.trim() === '') return [];
    if (Number.isInteger(Number(line))) return [Number(line)];
    const message = `Line ${index + 1} of the fold file is "${line.slice(0, 40)}", not a fold number.`;
    throw new LeafwiseError('BAD_FILE', message);
  });
}

/** Reads the raw columns as in `trainingTable`. The model computes the derived ones. */
async function loadTestTable(file: string, flags: Flags, trainingTable: Table): Promise<Table> {
  const { columns, layout } = trainingTable;
  const features = [
    ...columns.filter(({ type, derivation }) => type !== 'text' && !derivation).map(toFeature),
    ...listSourceFeatures(
      trainingTable,
      columns.flatMap(({ derivation }) => derivation?.expression ?? []),
    ),
  ];
  const distinct = [...new Map(features.map((feature) => [feature.name, feature])).values()];
  return (await loadFeatures(file, { ...flags, derive: undefined, ordinal: undefined }, [], distinct, { layout }))
    .table;
}

export async function loadEvaluation(
  file: string,
  flags: Flags,
): Promise<{ table: Table; target: Target; request: EvaluationRequest }> {
  const { foldFile, test, ...options } = parseRequest({ ...RESAMPLING_OPTIONS, ...LEARNER_OPTIONS }, flags);
  const foldOfRow = foldFile === undefined ? undefined : await readFolds(foldFile);
  const { table } = await loadTable(file, flags);
  const testTable = test === undefined ? undefined : await loadTestTable(test, flags, table);
  const target = getTargetColumn(table, { ...options, task: getRequestedTask(options), weight: undefined });
  return { table, target, request: { ...options, foldOfRow, testTable, within: readWhere(table, file, flags) } };
}
