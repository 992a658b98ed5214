import type { DuckDBConnection } from '@duckdb/node-api';
import type { EngineColumn, SqlKind } from '../engine.ts';

function toSqlKind(type: string): SqlKind {
  if (/[[(]/.test(type.replace(/^(DECIMAL|ENUM)\(.*\)$/s, '$1')) || /^(BLOB|BIT)$/.test(type)) return 'other';
  if (/^(U?(BIG|HUGE)INT|DECIMAL\(\d+,0\))$/.test(type)) return 'long';
  if (/^(U?(TINY|SMALL)INT|U?INTEGER|FLOAT|DOUBLE|DECIMAL.*)$/.test(type)) return 'number';
  return /^(DATE|TIMESTAMP.*)$/.test(type) ? 'date' : 'label';
}

export async function describeRelation(connection: DuckDBConnection, relation: string): Promise<EngineColumn[]> {
  const rows = (await connection.runAndReadAll(`DESCRIBE FROM ${relation}`)).getRows();
  return rows.map(([name, type]) => ({ name: String(name), kind: toSqlKind(String(type)) }));
}
