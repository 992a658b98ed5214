import { type DuckDBConnection, DuckDBInstance } from '@duckdb/node-api';
import { renderTextSql } from '@leafwise/tree-core/internal';
import type { ColumnHints, Engine, SqlRow } from '../engine.ts';
import { openCsv } from './csv.ts';
import { describeRelation } from './describe.ts';

const SETTINGS = { autoinstall_known_extensions: 'false', autoload_known_extensions: 'false', temp_directory: '' };

async function openParquet(connection: DuckDBConnection, path: string): Promise<Pick<Engine, 'relation' | 'columns'>> {
  // Otherwise every file of a glob is cast to the columns and types of the first.
  const relation = `read_parquet(${renderTextSql(path, 'duckdb')}, union_by_name = true)`;
  return { relation, columns: await describeRelation(connection, relation) };
}

/** Opens Parquet or CSV files by path or glob. */
export async function openDuckDb(
  path: string,
  isCsv: boolean,
  hints: ColumnHints,
  signal?: AbortSignal,
): Promise<Engine> {
  using cleanup = new DisposableStack();
  const instance = cleanup.adopt(await DuckDBInstance.create(':memory:', SETTINGS), (opened) => opened.closeSync());
  const connection = cleanup.adopt(await instance.connect(), (opened) => opened.closeSync());
  const interrupt = (): void => connection.interrupt();
  signal?.addEventListener('abort', interrupt);
  cleanup.defer(() => signal?.removeEventListener('abort', interrupt));
  await connection.run("SET TimeZone = 'UTC'; SET Calendar = 'gregorian'");
  const table = await (isCsv ? openCsv(connection, path, hints, signal) : openParquet(connection, path));
  const resources = cleanup.move();
  return {
    ...table,
    dialect: 'duckdb',
    async *query(sql) {
      const result = await connection.stream(sql);
      for await (const chunk of result) yield chunk.getRows() as SqlRow[];
    },
    close: async () => resources.dispose(),
  };
}
