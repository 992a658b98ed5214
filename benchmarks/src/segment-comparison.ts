import { serializeTable, writeFileAtomic } from '@leafwise/table-io';
import { indexTable, parseQuery, segmentCard } from '@leafwise/tree-core';
import { type Comparison, computeMedian, type Implementation } from './comparison.ts';
import { getTempPath } from './paths.ts';
import { createTableFromCells, generateCells, type Shape } from './synthetic.ts';

const QUERY_COUNT = 60;

/** Measures the median time of distinct queries; `fit` is the total number of matched rows. */
function createQueryImplementation(countRows: (query: string) => number | Promise<number>): Implementation {
  let queryIndex = 0;
  return async () => {
    const times: number[] = [];
    let fit = 0;
    for (const last = queryIndex + QUERY_COUNT; queryIndex < last; queryIndex++) {
      const query = `x${queryIndex % 20} > ${(queryIndex % 97) / 100}, x${(queryIndex + 7) % 20} <= ${(queryIndex % 89) / 100}, x${(queryIndex + 13) % 20} > -0.${queryIndex + 1}`;
      const start = performance.now();
      fit += await countRows(query);
      times.push((performance.now() - start) / 1000);
    }
    return { seconds: computeMedian(times), fit };
  };
}

/** Both implementations hold the table in memory, as the server does. */
export function createSegmentComparison(shape: Shape): Comparison {
  const prepare: Comparison['prepare'] = async () => {
    const table = createTableFromCells(generateCells(shape), shape);
    indexTable(table);
    const file = getTempPath('segments.parquet');
    await writeFileAtomic(file, serializeTable(table, 'parquet'));
    const { DuckDBInstance } = await import('@duckdb/node-api');
    const database = await (
      await DuckDBInstance.create(':memory:', { autoinstall_known_extensions: 'false' })
    ).connect();
    await database.run('CREATE TABLE rows AS FROM read_parquet($1)', [file]);
    return {
      leafwise: createQueryImplementation(
        (query) => segmentCard(table, parseQuery(table, query).condition, { target: 'y' }).rowCount,
      ),
      peer: createQueryImplementation(async (query) =>
        Number(
          (
            await database.runAndReadAll(`SELECT count(*) FROM rows WHERE ${query.replaceAll(',', ' AND')}`)
          ).getRows()[0][0],
        ),
      ),
    };
  };
  return {
    id: 'segment',
    title: 'A three-condition segment, 1M rows',
    peerName: 'DuckDB',
    targetRatio: 2,
    isEquivalent: (ours, theirs) => ours.fit === theirs.fit,
    prepare,
  };
}
