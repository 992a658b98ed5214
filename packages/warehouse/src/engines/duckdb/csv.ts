import { stat } from 'node:fs/promises';
import { DOUBLE, type DuckDBConnection, LIST, listValue, VARCHAR } from '@duckdb/node-api';
import { renderIdentifierSql } from '@leafwise/tree-core/internal';
import type { ColumnHints, Engine, EngineColumn } from '../engine.ts';
import {
  type CsvColumn,
  type CsvPlan,
  getFieldSql,
  renderDefaultSql,
  renderScanSql,
  renderStringSql,
} from './csv-plan.ts';
import { type CsvSource, createVerifiedPlan, throwMismatch } from './csv-verify.ts';
import { describeRelation } from './describe.ts';

/** The reader holds one part in memory at a time. */
const PART_BYTES = 128 * 2 ** 20;
const MAX_CACHED_PLANS = 8;
const KINDS = { number: 'number', date: 'date', category: 'label', text: 'text' } as const;

/** A server opens an attached table for each operation. The key changes with the files. */
const planCache = new Map<string, CsvPlan>();

async function getPlan(connection: DuckDBConnection, source: CsvSource, signal?: AbortSignal): Promise<CsvPlan> {
  const versions = await Array.fromAsync(source.files, (file) =>
    stat(file).then(({ size, ctimeMs }) => [size, ctimeMs]),
  );
  const key = JSON.stringify([source, versions]);
  const plan = planCache.get(key) ?? (await createVerifiedPlan(connection, source, signal));
  planCache.delete(key);
  planCache.set(key, plan);
  for (const staleKey of [...planCache.keys()].slice(0, -MAX_CACHED_PLANS)) planCache.delete(staleKey);
  return plan;
}

/** Returns the expression of a column. A cast to an enum is a hash lookup that, unlike a join, keeps the row order. */
async function defineColumn(connection: DuckDBConnection, column: CsvColumn, index: number): Promise<string> {
  const { type, overrides } = column;
  let sql = renderDefaultSql(column, index);
  if (overrides.size > 0) {
    const valueType = type === 'number' || type === 'date' ? DOUBLE : VARCHAR;
    const setList = (
      name: string,
      items: Iterable<number | string | null>,
      itemType: typeof valueType,
    ): Promise<unknown> =>
      connection.run(`SET VARIABLE ${name}_${index} = $1`, [listValue([...items])], [LIST(itemType)]);
    await setList('texts', overrides.keys(), VARCHAR);
    await setList('values', overrides.values(), valueType);
    await connection.run(`CREATE TYPE texts_${index} AS ENUM (SELECT unnest(getvariable('texts_${index}')))`);
    const code = `CAST(enum_code(TRY_CAST(${getFieldSql(index)} AS texts_${index})) AS BIGINT)`;
    sql = `CASE WHEN ${code} IS NULL THEN ${sql} ELSE getvariable('values_${index}')[${code} + 1] END`;
  }
  return type === 'date' ? `epoch_ms(TRY_CAST(${sql} AS BIGINT))` : sql;
}

/** Defines a view of the CSV files at `path` with the names, types and values that table-io's reader gives them. */
export async function openCsv(
  connection: DuckDBConnection,
  path: string,
  hints: ColumnHints,
  signal?: AbortSignal,
  partBytes = PART_BYTES,
): Promise<Pick<Engine, 'relation' | 'columns' | 'notices'>> {
  // This optimizer moves a TRY_CAST into the scan, where it fails like a CAST.
  await connection.run("SET disabled_optimizers = 'type_pushdown'");
  const files = (await connection.runAndReadAll(`FROM glob(${renderStringSql(path)})`)).getRows().map(String);
  if (files.length === 0) throw new Error(`No files found that match "${path}"`);
  const plan = await getPlan(connection, { path, files, hints, partBytes }, signal);
  const foldedNames = new Set(plan.columns.map(({ name }) => name.toLowerCase()));
  if (foldedNames.size < plan.columns.length) throwMismatch('two column names differ only in case');
  const scan = renderScanSql(path, plan);
  const partitions = (await describeRelation(connection, scan))
    .slice(plan.columns.length)
    .filter(({ name }) => !foldedNames.has(name.toLowerCase()));
  const selected = await Array.fromAsync(
    plan.columns,
    async (column, index) =>
      `${await defineColumn(connection, column, index)} AS ${renderIdentifierSql(column.name, 'duckdb')}`,
  );
  selected.push(...partitions.map(({ name }) => renderIdentifierSql(name, 'duckdb')));
  await connection.run(`CREATE VIEW csv AS SELECT ${selected.join(', ')} FROM ${scan}`);
  const columns = plan.columns.map(({ name, type }): EngineColumn => ({ name, kind: KINDS[type] }));
  return { relation: 'csv', columns: [...columns, ...partitions], notices: plan.notices };
}
