import { existsSync } from 'node:fs';
import { userInfo } from 'node:os';
import pg from 'pg';
// @ts-expect-error pgpass has no type declarations.
import readPasswordFile from 'pgpass';
import { ChannelBoundClient } from './channel-binding.ts';
import { listTlsAttempts } from './tls.ts';
import { type PostgresParameters, parsePostgresUrl } from './url.ts';

/** A pool also creates its connections with `Client`. */
type ClientConfig = pg.ClientConfig & { readonly Client: typeof pg.Client };

export interface PostgresConnection {
  readonly client: pg.Client;
  /** Opens another connection to the same server, with the same protection. */
  readonly config: ClientConfig;
}

interface Address {
  readonly host: string;
  readonly port: number;
}

const DEFAULT_PORT = 5432;
const DEFAULT_TIMEOUT_SECONDS = 15;
/** libpq's default is chosen at build time: the first by Debian and Red Hat, the second by PostgreSQL's source. */
const SOCKET_DIRECTORIES = ['/var/run/postgresql', '/tmp'];
const IS_READ_ONLY = "current_setting('transaction_read_only') = 'on'";
const SESSION_TESTS: Readonly<Record<string, string>> = {
  'read-write': `NOT ${IS_READ_ONLY}`,
  'read-only': IS_READ_ONLY,
  primary: 'NOT pg_is_in_recovery()',
  standby: 'pg_is_in_recovery()',
};

function listAddresses({ host: hosts = '', port: portList = '' }: PostgresParameters): Address[] {
  const ports = portList.split(',');
  return hosts.split(',').map((host, index) => {
    const port = Number(ports[index] ?? ports[0]) || DEFAULT_PORT;
    const hasSocket = (directory: string): boolean => existsSync(`${directory}/.s.PGSQL.${port}`);
    return { host: host || (SOCKET_DIRECTORIES.find(hasSocket) ?? 'localhost'), port };
  });
}

function createConfig(parameters: PostgresParameters, { host, port }: Address): ClientConfig {
  const { user = userInfo().username, dbname: database = user, password, options } = parameters;
  const key = { host: SOCKET_DIRECTORIES.includes(host) ? 'localhost' : host, port, database, user };
  const findPassword = async (): Promise<string> => {
    const entry = await new Promise<string | undefined>((resolve) => readPasswordFile(key, resolve));
    if (entry) return entry;
    throw new Error('the server requires a password: set PGPASSWORD, or add one to ~/.pgpass or the URL');
  };
  return {
    ...key,
    host,
    password: password ?? findPassword,
    options,
    application_name: parameters.application_name ?? 'leafwise',
    connectionTimeoutMillis: 1000 * Number(parameters.connect_timeout ?? DEFAULT_TIMEOUT_SECONDS),
    enableChannelBinding: parameters.channel_binding !== 'disable',
    keepAlive: true,
    Client: parameters.channel_binding === 'require' ? ChannelBoundClient : pg.Client,
  };
}

export async function openClient(config: ClientConfig): Promise<pg.Client> {
  const client = new config.Client(config);
  // A connection lost between queries fails the next query. Without a listener, the event would crash the process.
  client.on('error', () => undefined);
  try {
    await client.connect();
    const { errored } = client.connection.stream;
    if (errored) throw errored;
    return client;
  } catch (error) {
    client.connection.stream.destroy();
    throw error;
  }
}

/** Returns undefined after adding the cause of each failed attempt to `failures`. */
async function connectToAddress(
  parameters: PostgresParameters,
  address: Address,
  sessionKind: string,
  failures: Set<string>,
): Promise<PostgresConnection | undefined> {
  const addFailure = (message: string): unknown => failures.add(`${address.host} port ${address.port}: ${message}`);

  for (const ssl of listTlsAttempts(parameters, address.host)) {
    const sslnegotiation = ssl && parameters.sslnegotiation === 'direct' ? 'direct' : 'postgres';
    const config = { ...createConfig(parameters, address), ssl, sslnegotiation } as const;
    let client: pg.Client | undefined;
    try {
      client = await openClient(config);
      const test = SESSION_TESTS[sessionKind];
      if (!test || (await client.query(`SELECT ${test} AS matches`)).rows[0].matches) return { client, config };
      addFailure(`the session is not ${sessionKind}`);
    } catch (error) {
      const { message, code }: Partial<NodeJS.ErrnoException> = Object(error);
      addFailure(message || String(code));
      // The other transport would wait for the same unresponsive host.
      if (!client && message !== 'timeout expired') continue;
    }
    await client?.end();
    break;
  }
  return undefined;
}

/** Connects as libpq does: to the first host of `url` that accepts, with TLS according to `sslmode`. */
export async function connectPostgres(url: string, password?: string): Promise<PostgresConnection> {
  const parameters = { ...parsePostgresUrl(url), ...(password && { password }) };
  const { target_session_attrs: requestedKind = 'any' } = parameters;
  const failures = new Set<string>();
  for (const sessionKind of requestedKind === 'prefer-standby' ? ['standby', 'any'] : [requestedKind]) {
    for (const address of listAddresses(parameters)) {
      const connection = await connectToAddress(parameters, address, sessionKind, failures);
      if (connection) return connection;
    }
  }
  throw new Error([...failures].join('; '));
}
