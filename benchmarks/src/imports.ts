import { execFileSync } from 'node:child_process';
import { mkdtempDisposableSync, readFileSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { join } from 'node:path';
import { importModel, numericColumn, predict, tableFromColumns } from '@leafwise/tree-core';
import { countModelLeaves, formatNumber } from '@leafwise/tree-core/internal';
import { formatMarkdownRow, printHeader } from './comparison.ts';
import { getCheckoutPath } from './paths.ts';

const PYTHON = process.env.LEAFWISE_BOOSTING_PYTHON ?? join(homedir(), '.cache/leafwise/boosting/bin/python');
const ROUND_COUNT = 3;

interface PeerResult {
  readonly name: string;
  readonly loadSeconds: number;
  readonly predictSeconds: number;
  readonly predictions: readonly number[];
}

/** The result, and the least CPU time of the calling thread in seconds. */
function measure<Result>(run: () => Result): [Result, number] {
  const rounds = Array.from({ length: ROUND_COUNT }, (): [Result, number] => {
    const start = process.threadCpuUsage();
    const result = run();
    const { user, system } = process.threadCpuUsage(start);
    return [result, (user + system) / 1e6];
  });
  return rounds.toSorted((first, second) => first[1] - second[1])[0];
}

/** Prints the time to import and to score a large model of each library, beside that library's own. */
export function printImports(): void {
  using directory = mkdtempDisposableSync(join(tmpdir(), 'leafwise-bench-'));
  execFileSync(PYTHON, [getCheckoutPath('benchmarks/peers/imports.py'), directory.path], { stdio: 'inherit' });
  const readFile = (name: string): Buffer => readFileSync(join(directory.path, name));
  const values = new Float64Array(new Uint8Array(readFile('columns.bin')).buffer);
  printHeader([
    'Model',
    'File',
    'Leaves',
    'Import',
    'Its own load',
    'Scoring',
    'Its own scoring',
    'Largest difference',
  ]);
  for (const { name, loadSeconds, predictSeconds, predictions } of JSON.parse(
    readFile('results.json').toString(),
  ) as PeerResult[]) {
    const [bytes, rowCount] = [readFile(name), predictions.length];
    const [model, importSeconds] = measure(() => importModel(bytes));
    const table = tableFromColumns(
      model.features.map((feature, index) =>
        numericColumn(feature.name, values.subarray(index * rowCount, (index + 1) * rowCount)),
      ),
    );
    const [{ estimates }, scoringSeconds] = measure(() => predict(model, table));
    const difference = predictions.reduce(
      (max, expected, row) => Math.max(max, Math.abs(estimates[2 * row + 1] - expected)),
      0,
    );
    const times = [importSeconds, loadSeconds, scoringSeconds, predictSeconds].map(
      (seconds) => `${formatNumber(seconds, 2)} s`,
    );
    const size = `${formatNumber(bytes.length / 1e6, 2)} MB`;
    console.log(
      formatMarkdownRow([
        name,
        size,
        formatNumber(countModelLeaves(model) ?? 0),
        ...times,
        difference.toExponential(0),
      ]),
    );
  }
}
