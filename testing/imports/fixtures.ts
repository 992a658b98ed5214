import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, mkdtempSync, readdirSync, readFileSync, renameSync, rmSync, statSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { join } from 'node:path';
import {
  type ImportOptions,
  importModel,
  type Model,
  type Table,
  tableFromRecords,
} from '../../packages/tree-core/src/index.ts';

/** A Python that has conda-forge's LightGBM, XGBoost, skl2onnx and ONNX Runtime. */
const PYTHON = process.env.LEAFWISE_BOOSTING_PYTHON ?? join(homedir(), '.cache/leafwise/boosting/bin/python');
const SCRIPT = join(import.meta.dirname, 'train-fixtures.py');
export const hasBoosting = existsSync(PYTHON);

/** The test files share one run of the script for each version of it and of the environment. */
function trainFixtures(): string {
  const key = createHash('sha256')
    .update(readFileSync(SCRIPT))
    .update(String(statSync(PYTHON).ctimeMs))
    .digest('hex');
  const directory = join(tmpdir(), `leafwise-imports-${key.slice(0, 16)}`);
  if (existsSync(directory)) return directory;
  const pending = mkdtempSync(`${directory}-`);
  try {
    execFileSync(PYTHON, [SCRIPT, pending], { stdio: 'pipe' });
    if (!existsSync(directory)) renameSync(pending, directory);
  } finally {
    rmSync(pending, { recursive: true, force: true });
  }
  return directory;
}

export function getFixturePath(filename: string): string {
  return join(trainFixtures(), filename);
}

/** The names of the cases that have predictions. */
export function listCases(): string[] {
  return hasBoosting
    ? readdirSync(trainFixtures()).flatMap((filename) => /^(.+)\.json$/.exec(filename)?.[1] ?? [])
    : [];
}

export function readModelFile(name: string): Uint8Array {
  return readFileSync(getFixturePath(`${name}.model`));
}

export interface ImportCase {
  readonly model: Model;
  readonly table: Table;
  /** The library's output for each row. For two classes it may be only the second probability. */
  readonly predictions: number[][];
  readonly contributions?: number[][];
  readonly gains?: number[];
}

export function loadCase(name: string, options: ImportOptions = {}): ImportCase {
  const { columns, ...expected } = JSON.parse(readFileSync(getFixturePath(`${name}.json`), 'utf8'));
  const features = Object.keys(columns);
  const table = tableFromRecords(
    expected.predictions.map((_: unknown, row: number) =>
      Object.fromEntries(features.map((feature) => [feature, columns[feature][row]])),
    ),
  );
  return { ...expected, table, model: importModel(readModelFile(name), { features, ...options }) };
}

/** The largest difference from the library's predictions, relative to those above 1. */
export function computeMaxError(estimates: ArrayLike<number>, predictions: readonly number[][]): number {
  const outputCount = estimates.length / predictions.length;
  const errors = predictions.flatMap((values, row) =>
    values.map(
      (value, index) =>
        Math.abs(estimates[(row + 1) * outputCount - values.length + index] - value) / Math.max(1, Math.abs(value)),
    ),
  );
  return Math.max(...errors);
}
