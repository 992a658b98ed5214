import { serializeTable, writeFileAtomic } from '@leafwise/table-io';
import { deriveColumns } from '@leafwise/tree-core';
import { isNumeric } from '@leafwise/tree-core/internal';
import { type Comparison, computeMedian, type Implementation, measureSeconds } from './comparison.ts';
import { getTempPath } from './paths.ts';
import { createTableFromCells, generateCells, type Shape } from './synthetic.ts';

const COLUMN_COUNT = 20;

/** Measures the median time of distinct expressions; `fit` is the sum of the last column, which is not timed. */
function createDeriveImplementation(
  derive: (expression: string) => unknown,
  sumColumn: () => number | Promise<number>,
): Implementation {
  return async () => {
    const times: number[] = [];
    for (let index = 0; index < COLUMN_COUNT; index++) {
      const [first, second, third] = [0, 7, 13].map((offset) => `x${(index + offset) % COLUMN_COUNT}`);
      times.push(await measureSeconds(() => derive(`(${first} + ${second} * 2) / (${third} + 10)`)));
    }
    return { seconds: computeMedian(times), fit: await sumColumn() };
  };
}

/** Both implementations parse the expression, and store the new column in memory. */
export function createDeriveComparison(shape: Shape): Comparison {
  const prepare: Comparison['prepare'] = async () => {
    const table = createTableFromCells(generateCells(shape), shape);
    const file = getTempPath('derive.parquet');
    await writeFileAtomic(file, serializeTable(table, 'parquet'));
    const { DuckDBInstance } = await import('@duckdb/node-api');
    const database = await (
      await DuckDBInstance.create(':memory:', { autoinstall_known_extensions: 'false' })
    ).connect();
    await database.run('CREATE TABLE rows AS FROM read_parquet($1)', [file]);
    let derived = table;
    return {
      leafwise: createDeriveImplementation(
        (expression) => {
          derived = deriveColumns(table, [`value = ${expression}`]);
        },
        () => {
          const column = derived.columns[table.columns.length];
          return isNumeric(column) ? column.values.reduce((sum, value) => sum + value, 0) : Number.NaN;
        },
      ),
      peer: createDeriveImplementation(
        (expression) => database.run(`CREATE OR REPLACE TABLE derived AS SELECT ${expression} AS value FROM rows`),
        async () => Number((await database.runAndReadAll('SELECT sum(value) FROM derived')).getRows()[0][0]),
      ),
    };
  };
  return {
    id: 'derive',
    title: 'An arithmetic column, 1M rows',
    peerName: 'DuckDB',
    targetRatio: 1,
    isEquivalent: ({ fit: ours = Number.NaN }, { fit: theirs = Number.NaN }) =>
      Math.abs(ours - theirs) <= 1e-9 * Math.abs(theirs),
    prepare,
  };
}
