import { DuckDBInstance } from '@duckdb/node-api';
import { renderTextSql } from '@leafwise/tree-core/internal';
import pg from 'pg';
import { startPostgres } from './services/postgres.ts';

export const PEOPLE_ROW_COUNT = 3000;

/** Generates the same rows in both engines. The ids exceed double precision. */
const CREATE_PEOPLE_SQL = `CREATE TABLE people AS SELECT CAST(9100000000000000000 + n AS bigint) AS id, age, plan,
  CAST(n * 13 % 101 AS double precision) / 100 AS share,
  CASE WHEN (age > 50 AND plan = 'basic') OR n % 17 = 0 THEN 'left' ELSE 'stayed' END AS outcome
  FROM (SELECT n, 18 + n * 7 % 61 AS age, CASE n % 5 WHEN 0 THEN NULL WHEN 1 THEN 'plus' WHEN 2 THEN 'pro' ELSE 'basic' END AS plan
  FROM generate_series(1, ${PEOPLE_ROW_COUNT}) AS numbers(n)) AS made`;

export interface WarehouseFixture {
  /** The CLI arguments that name the table. */
  readonly args: readonly string[];
  /** The entry for the `--sources` file. */
  readonly source: { readonly url: string; readonly tables: Readonly<Record<string, string>> };
  /** Runs a statement and persists its effect. */
  run(sql: string): Promise<Record<string, unknown>[]>;
  stop(): Promise<unknown>;
}

/** Writes the table `people` to a CSV or Parquet file, and again after each statement. */
export async function createDuckDbFixture(path: string): Promise<WarehouseFixture> {
  const connection = await (await DuckDBInstance.create(':memory:')).connect();
  const run: WarehouseFixture['run'] = async (sql) => {
    const rows = (await connection.runAndReadAll(sql)).getRowObjects();
    await connection.run(`COPY people TO ${renderTextSql(path, 'duckdb')}`);
    return rows;
  };
  await run(CREATE_PEOPLE_SQL);
  const source = { url: 'duckdb:', tables: { people: path, absent: `${path}-absent.parquet` } };
  return { args: [`duckdb:${path}`], source, run, stop: async () => connection.closeSync() };
}

export async function createPostgresFixture(): Promise<WarehouseFixture> {
  const server = await startPostgres();
  const client = new pg.Client(server.url);
  await client.connect();
  await client.query(CREATE_PEOPLE_SQL);
  const url = server.url.replace('@', ':hunter2@');
  return {
    args: [url, '--table', 'public.people'],
    source: { url, tables: { people: 'public.people', absent: 'public.hunter2' } },
    run: async (sql) => (await client.query(sql)).rows,
    stop: () => client.end().then(server.stop),
  };
}

/** With the rows in memory, a description also omits the labels that no row of its node has. */
export function omitDescriptions(json: unknown): unknown {
  return JSON.parse(JSON.stringify(json, (key, value) => (key === 'description' ? undefined : value)));
}
