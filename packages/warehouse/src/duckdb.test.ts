import { DuckDBInstance } from '@duckdb/node-api';
import { countLeaves, renderTextSql } from '@leafwise/tree-core/internal';
import { expect, it } from 'vitest';
import { createTempDirectory } from '../../../testing/cli.ts';
import { describeDataSourceContract, type EngineFixture } from '../testing/data-source-contract.ts';
import { createPeopleTable, INSERT_ROW_SQL } from '../testing/people.ts';
import { withWarehouseTable } from './index.ts';

const getPath = createTempDirectory();

async function startDuckDb(path: string): Promise<EngineFixture> {
  const connection = await (await DuckDBInstance.create(':memory:')).connect();
  const writeFile = () => connection.run(`COPY people TO ${renderTextSql(path, 'duckdb')}`);
  await createPeopleTable((sql) => connection.run(sql), 'duckdb');
  await writeFile();
  return {
    location: { url: `duckdb:${path}` },
    insertRow: () => connection.run(INSERT_ROW_SQL).then(writeFile),
    stop: async () => connection.closeSync(),
  };
}

describeDataSourceContract('Parquet through DuckDB', () => startDuckDb(getPath('people.parquet')));
describeDataSourceContract('CSV through DuckDB', () => startDuckDb(getPath('people.csv')));

it('preserves the text of CSV labels in every query', async () => {
  const url = `duckdb:${getPath('plans.csv', `size,charge,left\n${'1.50,2.5,Yes\n2.0, ,No\n'.repeat(5)}`)}`;
  await withWarehouseTable({ url }, { categorical: ['size'], pullCells: 0 }, async (source) => {
    const { target, features, tree } = await source.train({ target: 'left', algorithm: 'cart' });
    expect(target.classes).toEqual(['No', 'Yes']);
    expect(features).toMatchObject([{ labels: ['1.50', '2.0'] }, { type: 'number' }]);
    expect(countLeaves(tree)).toBe(2);
    expect((await source.load()).rowCount).toBe(10);
  });
});
