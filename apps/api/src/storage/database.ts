import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { type ErrorCode, LeafwiseError } from '@leafwise/tree-core';
import type { PrismaLibSql } from '@prisma/adapter-libsql';
import type { Prisma, PrismaClient } from '../../generated/sqlite/client/client.ts';
import { ASSETS } from '../config/assets.ts';
import type { StorageSettings } from '../config/settings.ts';

export type {
  AliasEntry as AliasEntryRow,
  Dataset as DatasetRow,
  Job as JobRow,
  Model as ModelRow,
  SavedSegment as SavedSegmentRow,
} from '../../generated/sqlite/client/client.ts';
export type Database = PrismaClient;
export type Transaction = Prisma.TransactionClient;
/** `write` takes SQLite's write lock first. A transaction that has read does not wait for it, but fails at once. */
type TransactionMode = 'write' | 'deferred';

const DATABASE_FILE = 'leafwise.db';
/** How long a statement waits for a lock that another process holds. */
const BUSY_TIMEOUT_MS = 5000;
const transactionOptions = { maxWait: 30_000, timeout: 300_000 };

/** P1008 is Prisma's code for a lock timeout, P2003 for a foreign key violation and P2025 for a missing row. */
const KNOWN_ERRORS: readonly (readonly [RegExp, ErrorCode, string])[] = [
  [
    /SQLITE_FULL|SQLITE_IOERR_SHMSIZE|disk is full|No space left on device/,
    'DISK_FULL',
    'Cannot write to the database: the disk is full. Free some space and try again.',
  ],
  [/^P1008 |SQLITE_BUSY/, 'BUSY', 'Another process has locked the database. Try again.'],
  [/^P20(03|25) /, 'NOT_FOUND', 'The dataset or model was deleted during the request.'],
];

interface Connection {
  executeScript(sql: string): Promise<void>;
  queryRaw(query: { sql: string; args: []; argTypes: [] }): Promise<{ rows: unknown[][] }>;
  dispose(): Promise<void>;
}

/** Applies each pending migration in its own transaction. */
async function migrate(connection: Connection, provider: 'sqlite' | 'postgresql'): Promise<void> {
  try {
    if (provider === 'sqlite') await connection.executeScript('PRAGMA journal_mode = WAL');
    const migrationTable = provider === 'sqlite' ? 'leafwise_migration' : 'public.leafwise_migration';
    await connection.executeScript(`CREATE TABLE IF NOT EXISTS ${migrationTable} (name TEXT PRIMARY KEY)`);
    const { rows } = await connection.queryRaw({ sql: `SELECT name FROM ${migrationTable}`, args: [], argTypes: [] });
    const applied = rows.map(([name]) => String(name));
    const available = (await readdir(ASSETS.migrations)).sort();
    const unknownMigration = applied.find((name) => !available.includes(name));
    if (unknownMigration)
      throw new LeafwiseError(
        'NEWER_FORMAT',
        `The database has the migration "${unknownMigration}" of a newer release. Upgrade Leafwise to open it.`,
      );
    // SQLite alters a table by copying and dropping it, which would cascade; the pragma has no effect in a transaction.
    // On PostgreSQL, Prisma looks for its tables in `public` whatever the role's search path is.
    const begin =
      provider === 'sqlite' ? 'PRAGMA foreign_keys = OFF; BEGIN;' : 'BEGIN; SET LOCAL search_path TO public;';
    for (const name of available.filter((migration) => !applied.includes(migration))) {
      const sql = await readFile(join(ASSETS.migrations, name, `${provider}.sql`), 'utf8');
      await connection.executeScript(`${begin}\n${sql}\nINSERT INTO ${migrationTable} VALUES ('${name}'); COMMIT;`);
    }
  } finally {
    await connection.dispose();
  }
}

async function openEmbedded(dataDir: string, transactionMode: TransactionMode): Promise<Database> {
  const { PrismaLibSql } = await import('@prisma/adapter-libsql');
  const { PrismaClient } = await import('../../generated/sqlite/client/client.ts');
  class Adapter extends PrismaLibSql {
    override createClient(...args: Parameters<PrismaLibSql['createClient']>): ReturnType<PrismaLibSql['createClient']> {
      const client = super.createClient(...args);
      const begin = client.transaction.bind(client);
      // libSQL does not reset a BEGIN that timed out, and no later transaction on its connection could commit.
      const reconnect = async (error: unknown): Promise<never> => {
        await client.reconnect();
        throw error;
      };
      return Object.assign(client, { transaction: () => begin(transactionMode).catch(reconnect) });
    }
  }
  const adapter = new Adapter({ url: pathToFileURL(join(dataDir, DATABASE_FILE)).href, timeout: BUSY_TIMEOUT_MS });
  await migrate(await adapter.connect(), 'sqlite');
  return new PrismaClient({ adapter, transactionOptions });
}

async function openPostgres(url: string): Promise<Database> {
  const { PrismaPg } = await import('@prisma/adapter-pg');
  const { PrismaClient } = await import('../../generated/postgresql/client/client.ts');
  // The pool keeps to the host and the transport that the first connection selects.
  const { client, config } = await (await import('@leafwise/warehouse/postgres')).connectPostgres(url);
  await client.end();
  const adapter = new PrismaPg(config);
  const connection = await adapter.connect();
  // The adapter would send the statements of a script separately through a pool, and so outside their transaction.
  const executeScript = async (sql: string): Promise<void> => void (await connection.underlyingDriver().query(sql));
  await migrate(Object.assign(connection, { executeScript }), 'postgresql');
  // Both clients are generated from one schema, and their types differ only in unused features.
  return new PrismaClient({ adapter, transactionOptions }) as unknown as Database;
}

/** Converts a full disk, a lock timeout or a concurrent deletion to a `LeafwiseError`. Returns others unchanged. */
export function explainDatabaseError(error: unknown): unknown {
  if (!(error instanceof Error) || error instanceof LeafwiseError) return error;
  const text = `${Reflect.get(error, 'code')} ${Reflect.get(error, 'extendedCode')} ${error.message}`;
  const known = KNOWN_ERRORS.find(([pattern]) => pattern.test(text));
  return known ? new LeafwiseError(known[1], known[2]) : error;
}

/** Opens the metadata database and applies pending migrations. */
export async function openDatabase(
  { dataDir, databaseUrl }: StorageSettings,
  transactionMode: TransactionMode = 'write',
): Promise<Database> {
  try {
    return await (databaseUrl === undefined ? openEmbedded(dataDir, transactionMode) : openPostgres(databaseUrl));
  } catch (error) {
    const explained = explainDatabaseError(error);
    if (explained instanceof LeafwiseError || !(error instanceof Error)) throw explained;
    if (databaseUrl === undefined)
      throw new LeafwiseError('DAMAGED_FILE', `Cannot open "${DATABASE_FILE}" in the data directory: ${error.message}`);
    throw new LeafwiseError(
      'SOURCE_FAILED',
      `Cannot use the PostgreSQL database that DATABASE_URL names: ${error.message || 'no connection'}.`,
    );
  }
}
