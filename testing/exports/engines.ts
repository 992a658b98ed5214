import { DuckDBInstance } from '@duckdb/node-api';
import { exportModel, type Model, type SqlDialect, type Table } from '@leafwise/tree-core';
import { getClasses } from '@leafwise/tree-core/internal';
import { createClient } from '@libsql/client';
import pg from 'pg';
import { startPostgres } from '../services/postgres.ts';
import { startTrino } from '../services/trino.ts';
import { type ExportPrediction, getCells } from './cases.ts';

export interface Engine {
  readonly query: (sql: string, values?: (string | number | null)[]) => Promise<{ names: string[]; rows: unknown[][] }>;
  readonly stop: () => Promise<void> | void;
}

export const ENGINES: Readonly<Record<SqlDialect, () => Promise<Engine>>> = {
  trino: startTrino,
  async duckdb() {
    const connection = await (await DuckDBInstance.create()).connect();
    const query: Engine['query'] = async (sql) => {
      const result = await connection.runAndReadAll(sql);
      return { names: result.columnNames(), rows: result.getRowsJS() };
    };
    return { query, stop: () => connection.closeSync() };
  },
  async sqlite() {
    const client = createClient({ url: ':memory:' });
    const query: Engine['query'] = async (sql, args = []) => {
      const { columns, rows } = await client.execute({ sql, args });
      return { names: columns, rows: rows.map((row) => Array.from(row)) };
    };
    return { query, stop: () => client.close() };
  },
  async postgresql() {
    const server = await startPostgres();
    const client = new pg.Client(server.url);
    await client.connect();
    const query: Engine['query'] = async (text) => {
      const { fields, rows } = await client.query({ text, rowMode: 'array' });
      return { names: fields.map(({ name }) => name), rows };
    };
    return { query, stop: () => client.end().then(server.stop) };
  },
};

/**
 * Creates a table with the row index as its first column `id`. `sqlTypes` overrides the type of a column by its name.
 * It does not use the product's SQL quoting.
 */
export async function storeTable(
  engine: Engine,
  dialect: SqlDialect,
  name: string,
  table: Table,
  sqlTypes: ReadonlyMap<string, string> = new Map(),
): Promise<void> {
  const defaultTypes = { number: 'double precision', date: 'timestamp', category: 'varchar', text: 'varchar' };
  const types = table.columns.map((column) => sqlTypes.get(column.name) ?? defaultTypes[column.type]);
  const columnDefinitions = table.columns.map(
    (column, index) => `"${column.name.replaceAll('"', '""')}" ${types[index]}`,
  );
  await engine.query(`CREATE TABLE "${name}" (id integer, ${columnDefinitions.join(', ')})`);
  const columns = table.columns.map((column) =>
    getCells(table, column.name).map((cell) =>
      column.type === 'date' && cell !== null ? new Date(cell).toISOString().replace('T', ' ').slice(0, -1) : cell,
    ),
  );
  const rows = Array.from({ length: table.rowCount }, (_, row) => {
    const cells = types.map((type, index) => {
      const cell = columns[index][row];
      if (dialect === 'sqlite') return '?';
      return `CAST(${cell === null ? 'NULL' : `'${String(cell).replaceAll("'", "''")}'`} AS ${type})`;
    });
    return `(${row}, ${cells.join(', ')})`;
  });
  await engine.query(
    `INSERT INTO "${name}" VALUES ${rows.join(', ')}`,
    rows.flatMap((_, row) => columns.map((cells) => cells[row])),
  );
}

/** Runs the SQL export on a table of `storeTable`. */
export async function runSql(
  engine: Engine,
  dialect: SqlDialect,
  model: Model,
  table: string,
): Promise<ExportPrediction[]> {
  const { content } = exportModel(model, { format: 'sql', dialect, table });
  const outputs = [
    'prediction',
    ...getClasses(model.target).map((label) => `p_${label}`),
    ...(model.kind === 'tree' ? ['leaf'] : []),
  ];
  const list = outputs.map((name) => `"${name}"`).join(', ');
  const { rows } = await engine.query(`SELECT ${list} FROM (${content}) AS scored ORDER BY id`);
  return rows.map(([prediction, ...rest]) => ({
    prediction,
    probabilities: rest.slice(0, getClasses(model.target).length),
    leaf: rest[getClasses(model.target).length],
  }));
}
