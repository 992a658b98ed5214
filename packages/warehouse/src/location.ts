import { unescape as decodePercents } from 'node:querystring';
import { LeafwiseError, type SqlDialect } from '@leafwise/tree-core';
import { createOptionError, renderIdentifierSql } from '@leafwise/tree-core/internal';
import type { ColumnHints, Engine } from './engines/engine.ts';
import { parsePostgresUrl } from './engines/postgres/url.ts';
import { isCsvUrl, isWarehouseUrl } from './options.ts';

/** Names a host or a path, so it must come from an operator and never from an API caller. */
export interface Location {
  /** `postgresql://...`, `trino://user@host:port` (`trinos://` for HTTPS), or `duckdb:PATH` for Parquet or CSV files. */
  readonly url: string;
  /** `[[catalog.]schema.]table`, with double quotes around a part that contains a dot. Unused for files. */
  readonly table?: string;
  /** Takes precedence over a password in `url` or in the environment. */
  readonly password?: string;
}

function renderRelationSql(table: string | undefined, dialect: SqlDialect): string {
  if (!table || !/^("([^"]|"")+"|[^."]+)(\.("([^"]|"")+"|[^."]+)){0,2}$/.test(table)) {
    throw createOptionError('table', `must be table, schema.table or catalog.schema.table, not "${table ?? ''}".`);
  }
  return [...table.matchAll(/"((?:[^"]|"")+)"|[^."]+/g)]
    .map(([bare, quoted]) => renderIdentifierSql(quoted?.replaceAll('""', '"') ?? bare, dialect))
    .join('.');
}

/** Validates the syntax only, without connecting. */
export function assertValidLocation({ url, table }: Location): void {
  if (url.startsWith('duckdb:')) return;
  if (/^postgres(ql)?:\/\//.test(url)) parsePostgresUrl(url);
  else if (!isWarehouseUrl(url) || !URL.canParse(url.replace(/^trino/, 'http'))) {
    const schemes = 'postgresql://..., trino://user@host:port, trinos://... or duckdb:PATH';
    throw new LeafwiseError('BAD_OPTION', `A source URL must be ${schemes}, with any password percent-encoded.`);
  }
  renderRelationSql(table, 'postgresql');
}

/** Imports the driver on demand. */
export async function openEngine(location: Location, hints: ColumnHints, signal?: AbortSignal): Promise<Engine> {
  const { url, table, password } = location;
  assertValidLocation(location);
  if (url.startsWith('duckdb:'))
    return (await import('./engines/duckdb/duckdb.ts')).openDuckDb(
      url.slice('duckdb:'.length),
      isCsvUrl(url),
      hints,
      signal,
    );
  if (url.startsWith('postgres')) {
    const { openPostgres } = await import('./engines/postgres/postgres.ts');
    const connection = await (await import('./engines/postgres/connect.ts')).connectPostgres(url, password);
    return openPostgres(connection, renderRelationSql(table, 'postgresql'), hints, signal);
  }
  const address = new URL(url.replace(/^trino/, 'http'));
  if (password) address.password = encodeURIComponent(password);
  // The password from the environment is sent only over HTTPS.
  if (address.protocol === 'https:') address.password ||= encodeURIComponent(process.env.TRINO_PASSWORD ?? '');
  return (await import('./engines/trino/trino.ts')).openTrino(address, renderRelationSql(table, 'trino'), signal);
}

/** The engine's message for a `SOURCE_FAILED`, without passwords. It may name hosts and paths: for operators only. */
export function formatEngineError(sourceError: Error, url: string): string {
  const messages: string[] = [];
  for (let error = sourceError.cause; error instanceof Error; error = error.cause)
    messages.push(error.message || String(Reflect.get(error, 'code')));
  const urlPasswords = [/^\w+:\/\/[^:/?]*:([^/]*)@/, /[?&]password=([^&]*)/].map(
    (pattern) => pattern.exec(url)?.[1] ?? '',
  );
  const { PGPASSWORD, TRINO_PASSWORD } = process.env;
  const secrets = [...urlPasswords, ...urlPasswords.map((text) => decodePercents(text)), PGPASSWORD, TRINO_PASSWORD];
  return secrets.reduce<string>(
    (text, secret) => (secret ? text.replaceAll(secret, '***') : text),
    messages.join(': '),
  );
}
