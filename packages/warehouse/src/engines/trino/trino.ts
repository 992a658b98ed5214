import { renderIdentifierSql } from '@leafwise/tree-core/internal';
import { type Engine, renderConvertedRelationSql, type SqlKind } from '../engine.ts';
import { createTrinoClient, type Page } from './client.ts';

type TypedColumns = NonNullable<Page['columns']>;

function toSqlKind(type: string): SqlKind {
  if (/^(bigint|decimal\(\d+, ?0\))/.test(type)) return 'long';
  if (/^(tinyint|smallint|integer|real|double|decimal)/.test(type)) return 'number';
  if (/^(date|timestamp)/.test(type)) return 'date';
  return /^(varchar|char|boolean|uuid|time|ipaddress)/.test(type) ? 'label' : 'other';
}

async function describeColumns(
  fetchPages: (sql: string) => AsyncIterable<Page>,
  relation: string,
): Promise<TypedColumns> {
  try {
    const pages = await Array.fromAsync(fetchPages(`SELECT * FROM ${relation} LIMIT 0`));
    return pages.findLast(({ columns }) => columns)?.columns ?? [];
  } catch (error) {
    if (Object(error).code !== 'PERMISSION_DENIED') throw error;
    // This lists only the columns that the user may select.
    const pages = await Array.fromAsync(fetchPages(`SHOW COLUMNS FROM ${relation}`));
    return pages.flatMap(({ data = [] }) => data.map(([name, type]) => ({ name: String(name), type: String(type) })));
  }
}

/** `address` is the URL of the coordinator, with the user and any password. */
export async function openTrino(address: URL, relation: string, signal?: AbortSignal): Promise<Engine> {
  const fetchPages = createTrinoClient(address, signal);
  const columns = (await describeColumns(fetchPages, relation)).map(({ name, type }) => ({
    name,
    kind: toSqlKind(type),
    // Trino ignores the padding of char(n) in comparisons, but keeps it in a cast to varchar.
    sql: type.startsWith('char') ? `rtrim(CAST(${renderIdentifierSql(name, 'trino')} AS varchar), ' ')` : undefined,
  }));
  return {
    dialect: 'trino',
    relation: renderConvertedRelationSql(relation, columns, 'trino'),
    columns,
    async *query(sql) {
      for await (const { data } of fetchPages(sql)) if (data) yield data;
    },
    close: async () => undefined,
  };
}
