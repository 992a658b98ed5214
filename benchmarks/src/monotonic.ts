import type { NumericColumn } from '@leafwise/tree-core';
import { evaluate } from '@leafwise/tree-core';
import { computeSum, formatNumber, getColumn, isNumeric, takeRows, toCodedColumn } from '@leafwise/tree-core/internal';
import { listPublicTables, readPublicTable } from './accuracy.ts';
import { createProcessImplementation, formatMarkdownRow, printHeader } from './comparison.ts';
import { getCheckoutPath, getPeerProgram } from './paths.ts';

const MAX_CONSTRAINT_COUNT = 4;
const MIN_ROW_COUNT = 700;
/** Of the ten shared folds. */
const TEST_FOLD_COUNT = 3;

/** The sign of the covariance, over the rows that have a value. */
function findDirection(values: Float64Array, targetValues: ArrayLike<number>): number {
  const rows = [...values.keys()].filter((row) => !Number.isNaN(values[row]));
  const mean = computeSum(rows.map((row) => values[row])) / rows.length;
  return computeSum(rows.map((row) => (values[row] - mean) * targetValues[row])) < 0 ? -1 : 1;
}

/** Prints held-out losses with the first numeric columns of each table constrained in the direction of their trend. */
export async function printMonotonicLosses(): Promise<void> {
  printHeader(['Table', 'auto: free, monotonic', 'boost: free, monotonic', 'LightGBM, monotonic', 'boost / LightGBM']);
  for (const dataset of listPublicTables(MIN_ROW_COUNT)) {
    const { table, foldOfRow } = await readPublicTable(dataset);
    const target = getColumn(table, dataset.target);
    const classColumn = dataset.task === 'classification' ? toCodedColumn(target) : null;
    const numeric = table.columns.filter(isNumeric).filter((column) => column !== target);
    if (numeric.length === 0 || (classColumn && classColumn.labels.length > 2)) continue;
    const targetValues = classColumn?.codes ?? (target as NumericColumn).values;
    const directions = numeric
      .slice(0, MAX_CONSTRAINT_COUNT)
      .map(({ name, values }) => [name, findDirection(values, targetValues)] as const);
    const monotonic = directions.map(([name, direction]) => `${name}=${direction > 0 ? 'increasing' : 'decreasing'}`);
    const [trainTable, testTable] = [false, true].map((isTest) =>
      takeRows(
        table,
        Int32Array.from(foldOfRow.keys()).filter((row) => foldOfRow[row] < TEST_FOLD_COUNT === isTest),
      ),
    );
    const request = { target: dataset.target, task: dataset.task, class: classColumn?.labels[1], testTable };
    const [auto, boost] = (['auto', 'boost'] as const).map((algorithm) =>
      [[], monotonic].map((entries) => {
        const { logLoss, rmse } = evaluate(trainTable, { ...request, algorithm, monotonic: entries });
        return logLoss ?? rmse ?? Number.NaN;
      }),
    );
    const job = {
      ...dataset,
      file: getCheckoutPath(`../shared/data/${dataset.file}`),
      foldFile: getCheckoutPath(`../shared/folds/${dataset.name}.txt`),
      class: request.class ?? null,
      numeric: numeric.map(({ name }) => name),
      directions: Object.fromEntries(directions),
      testFoldCount: TEST_FOLD_COUNT,
    };
    const script = getCheckoutPath('benchmarks/peers/monotonic.py');
    const { fit = Number.NaN } = await createProcessImplementation(
      getPeerProgram('python'),
      script,
      JSON.stringify(job),
    )();
    const cells = [auto, boost, [fit], [boost[1] / fit]].map((losses) =>
      losses.map((loss) => formatNumber(loss)).join(', '),
    );
    console.log(formatMarkdownRow([dataset.name, ...cells]));
  }
}
