import { readFileSync } from 'node:fs';
import { createTeam } from '@leafwise/compute/team';
import { readTable } from '@leafwise/table-io';
import type { Table } from '@leafwise/tree-core';
import { type Algorithm, type Evaluation, evaluate, type Task } from '@leafwise/tree-core';
import { computeSum, formatNumber } from '@leafwise/tree-core/internal';
import { formatMarkdownRow, printHeader } from './comparison.ts';
import { getCheckoutPath } from './paths.ts';

interface PublicTable {
  readonly name: string;
  readonly file: string;
  readonly target: string;
  readonly task: Task;
  readonly rows: number;
  readonly categorical: string[];
  readonly ignore: string[];
}

const getSharedPath = (relative: string): string => getCheckoutPath(`../shared/${relative}`);
const computeMean = (values: readonly (number | null)[]): number =>
  computeSum(values.map((value) => value ?? Number.NaN)) / values.length;

export function listPublicTables(minRowCount: number): PublicTable[] {
  const datasets = JSON.parse(readFileSync(getSharedPath('data/datasets.json'), 'utf8')) as PublicTable[];
  return datasets.filter(({ rows }) => rows >= minRowCount);
}

export async function readPublicTable({
  name,
  file,
  categorical,
  ignore,
}: PublicTable): Promise<{ table: Table; foldOfRow: number[] }> {
  const { table } = await readTable(getSharedPath(`data/${file}`), { categorical, ignore });
  return {
    table,
    foldOfRow: readFileSync(getSharedPath(`folds/${name}.txt`), 'utf8')
      .trim()
      .split('\n')
      .map(Number),
  };
}

/** Prints 10-fold metrics with default options, on the folds that the reference implementations were scored on. */
export async function printAccuracy(algorithms: readonly Algorithm[]): Promise<void> {
  const team = createTeam();
  const results = new Map<PublicTable, Evaluation[]>();
  printHeader(['Table', ...algorithms.map((algorithm) => `${algorithm}: accuracy or RMSE, leaves`)]);
  for (const dataset of listPublicTables(100)) {
    const { table, foldOfRow } = await readPublicTable(dataset);
    const evaluations = algorithms.map((algorithm) =>
      evaluate(table, { target: dataset.target, task: dataset.task, algorithm, foldOfRow }, { team }),
    );
    results.set(dataset, evaluations);
    const cells = evaluations.map(
      ({ accuracy, rmse, meanLeaves }) =>
        `${accuracy === null ? formatNumber(rmse ?? 0) : `${(100 * accuracy).toFixed(1)}%`}, ${formatNumber(meanLeaves ?? 0, 3)}`,
    );
    console.log(formatMarkdownRow([dataset.name, ...cells]));
  }
  const classificationResults = [...results]
    .filter(([{ task }]) => task === 'classification')
    .map(([, evaluations]) => evaluations);
  printHeader([
    `Mean of ${classificationResults.length} tables`,
    'Accuracy',
    'Log-loss',
    'Brier',
    'Leaves (geometric)',
  ]);
  for (const [index, algorithm] of algorithms.entries()) {
    const computeMeanMetric = (getMetric: (evaluation: Evaluation) => number | null): number =>
      computeMean(classificationResults.map((evaluations) => getMetric(evaluations[index])));
    const leaves = Math.exp(computeMeanMetric(({ meanLeaves }) => Math.log(meanLeaves ?? 1)));
    console.log(
      formatMarkdownRow([
        algorithm,
        `${(100 * computeMeanMetric(({ accuracy }) => accuracy)).toFixed(2)}%`,
        computeMeanMetric(({ logLoss }) => logLoss).toFixed(4),
        computeMeanMetric(({ brier }) => brier).toFixed(4),
        formatNumber(leaves, 3),
      ]),
    );
  }
}
