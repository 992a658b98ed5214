import { readTable, writeTable } from '@leafwise/table-io';
import type { Table } from '@leafwise/tree-core';
import { categoryColumn, joinTables, numericColumn, tableFromColumns } from '@leafwise/tree-core';
import { createRandom, createRowRange, getCell, getColumn } from '@leafwise/tree-core/internal';
import type { Comparison } from './comparison.ts';
import { computeMedian, measureSeconds } from './comparison.ts';
import { getTempPath } from './paths.ts';

const ROW_COUNT = 1_000_000;
const RUN_COUNT = 5;

/** Both tables have shuffled keys, and nine in ten left keys have a match. */
function createTables(keyType: 'integer' | 'text'): Table[] {
  const random = createRandom(1);
  return [0, ROW_COUNT / 10].map((firstId, side) => {
    const ids = Array.from(random.shuffle(createRowRange(ROW_COUNT)), (row) => firstId + row);
    const drawValues = (): number[] => ids.map(() => random.nextInt(1000));
    return tableFromColumns([
      keyType === 'text'
        ? categoryColumn(
            'id',
            ids.map((id) => `CUS-${id}`),
          )
        : numericColumn('id', ids),
      numericColumn(`a${side}`, drawValues()),
      numericColumn(`b${side}`, drawValues()),
      categoryColumn(
        `c${side}`,
        drawValues().map((value) => `plan ${value % 8}`),
      ),
    ]);
  });
}

async function measureMedian(operation: () => unknown): Promise<number> {
  const times: number[] = [];
  while (times.length < RUN_COUNT) times.push(await measureSeconds(operation));
  return computeMedian(times);
}

/** Each implementation reads the same CSV files beforehand, and builds the joined table in memory. `fit` is a checksum. */
export function createJoinComparison(keyType: 'integer' | 'text'): Comparison {
  const prepare: Comparison['prepare'] = async () => {
    const { DuckDBInstance } = await import('@duckdb/node-api');
    const database = await (
      await DuckDBInstance.create(':memory:', { autoinstall_known_extensions: 'false' })
    ).connect();
    const tables: Table[] = [];
    for (const [side, table] of createTables(keyType).entries()) {
      const file = getTempPath(`join-${keyType}-${side}.csv`);
      await writeTable(file, table);
      await database.run(`CREATE TABLE t${side} AS FROM read_csv($1)`, [file]);
      tables.push((await readTable(file)).table);
    }
    const join = (): Table => joinTables(tables[0], tables[1], { on: ['id'] }).table;
    return {
      async leafwise() {
        const seconds = await measureMedian(join);
        const table = join();
        const [first, second] = ['a0', 'a1'].map((name) => getColumn(table, name));
        let fit = 0;
        for (let row = 0; row < ROW_COUNT; row++) fit += Number(getCell(first, row)) * Number(getCell(second, row));
        return { seconds, fit };
      },
      async peer() {
        const seconds = await measureMedian(() =>
          database.run('CREATE OR REPLACE TABLE joined AS FROM t0 LEFT JOIN t1 USING (id)'),
        );
        return {
          seconds,
          fit: Number((await database.runAndReadAll('SELECT sum(a0 * a1) FROM joined')).getRows()[0][0]),
        };
      },
    };
  };
  return {
    id: `join-${keyType}`,
    title: `A left join on ${keyType} keys, 1M × 1M rows`,
    peerName: 'DuckDB',
    targetRatio: 1,
    isEquivalent: (leafwise, peer) => leafwise.fit === peer.fit,
    prepare,
  };
}
