import { renderIdentifierSql } from '@leafwise/tree-core/internal';
import pg from 'pg';
import { type ColumnHints, type EngineColumn, matchNames, type SqlKind } from '../engine.ts';

const { builtins } = pg.types;
const KINDS: readonly [SqlKind, readonly number[]][] = [
  ['number', [builtins.INT2, builtins.INT4, builtins.FLOAT4, builtins.FLOAT8, builtins.MONEY]],
  ['long', [builtins.INT8, builtins.NUMERIC]],
  ['date', [builtins.DATE, builtins.TIMESTAMP, builtins.TIMESTAMPTZ]],
  ['other', [builtins.BYTEA, builtins.JSON, builtins.JSONB, builtins.XML]],
];
const PRIVILEGES_SQL = `SELECT attname AS name, has_column_privilege(attrelid, attnum, 'SELECT') AS granted
FROM pg_catalog.pg_attribute WHERE attrelid = $1::regclass AND attnum > 0 AND NOT attisdropped ORDER BY attnum`;

/** An expression for a column that cannot be cast to a double as it is. */
function renderConversionSql({ name, dataTypeID, dataTypeModifier }: pg.FieldDef): string | undefined {
  const column = renderIdentifierSql(name, 'postgresql');
  if (dataTypeID === builtins.MONEY) return `CAST(${column} AS numeric)`;
  if (dataTypeID !== builtins.NUMERIC || dataTypeModifier >= 0) return undefined;
  return `CASE WHEN abs(${column}) < ${Number.MIN_VALUE} THEN 0 WHEN abs(${column}) <= ${Number.MAX_VALUE} THEN ${column} END`;
}

/** `SELECT *` needs a privilege on every column, so this selects only those that are granted. */
export async function describeColumns(
  client: pg.Client,
  relation: string,
  hints: ColumnHints,
): Promise<(EngineColumn & { sql?: string })[]> {
  const { rows } = await client.query<{ name: string; granted: boolean }>(PRIVILEGES_SQL, [relation]);
  const selected = rows.filter(({ granted }) => granted).map(({ name }) => renderIdentifierSql(name, 'postgresql'));
  const { fields } = await client.query(`SELECT ${selected.join(', ') || '*'} FROM ${relation} LIMIT 0`);
  const names = rows.map(({ name }) => name);
  const categoricalNames = matchNames(names, hints.categorical);
  return names.map((name) => {
    const field = fields.find((candidate) => candidate.name === name);
    if (!field) return { name, kind: 'denied' };
    const kind = KINDS.find(([, types]) => types.includes(field.dataTypeID))?.[0] ?? 'label';
    return { name, kind, sql: categoricalNames.has(name) ? undefined : renderConversionSql(field) };
  });
}
