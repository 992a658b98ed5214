import { execFileSync } from 'node:child_process';
import { chownSync, existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import pg from 'pg';
import type { Certificate } from './certificates.ts';
import { findFreePort } from './free-port.ts';
import { findProgram, startDaemon } from './program.ts';

const DEBIAN_PREFIX = '/usr/lib/postgresql';
const versions = existsSync(DEBIAN_PREFIX) ? readdirSync(DEBIAN_PREFIX) : [];
const initdb = findProgram(
  'initdb',
  versions.map((version) => join(DEBIAN_PREFIX, version, 'bin')),
);

export const hasPostgres = initdb !== undefined;

export interface Postgres {
  readonly url: string;
  readonly port: number;
  readonly socketDirectory: string;
  readonly stop: () => Promise<void>;
}

export interface PostgresOptions {
  /** Enables TLS. */
  readonly certificate?: Certificate;
  /** Lines of `pg_hba.conf` that precede those that trust every connection. */
  readonly hbaRules?: readonly string[];
}

/** Starts an empty server on loopback. PostgreSQL does not run as root, so root starts it as the user `postgres`. */
export async function startPostgres({ certificate, hbaRules = [] }: PostgresOptions = {}): Promise<Postgres> {
  if (!initdb) throw new Error('PostgreSQL is not installed.');
  const cwd = mkdtempSync(join(tmpdir(), 'leafwise-postgres-'));
  const getPostgresId = (flag: string): number => Number(execFileSync('id', [flag, 'postgres']));
  const owner = process.getuid?.() === 0 ? { uid: getPostgresId('-u'), gid: getPostgresId('-g') } : undefined;
  if (owner) chownSync(cwd, owner.uid, owner.gid);
  const options = { cwd, ...owner };
  execFileSync(
    initdb,
    ['-D', 'data', '-U', 'postgres', '-A', 'trust', '-E', 'UTF8', '--no-locale', '--no-sync'],
    options,
  );
  const writeDataFile = (name: string, content: string | Buffer): void => {
    writeFileSync(join(cwd, 'data', name), content, { mode: 0o600 });
    if (owner) chownSync(join(cwd, 'data', name), owner.uid, owner.gid);
  };
  writeDataFile('pg_hba.conf', [...hbaRules, 'local all all trust', 'host all all 127.0.0.1/32 trust'].join('\n'));
  const port = await findFreePort();
  const args = ['-D', 'data', '-h', '127.0.0.1', '-p', String(port), '-k', cwd, '-F'];
  if (certificate) {
    writeDataFile('server.crt', readFileSync(certificate.certificateFile));
    writeDataFile('server.key', readFileSync(certificate.keyFile));
    args.push('-c', 'ssl=on', '-c', 'ssl_ca_file=server.crt');
  }
  const server = startDaemon(join(dirname(initdb), 'postgres'), args, options, 'SIGINT');
  const url = `postgresql://postgres@127.0.0.1:${port}/postgres`;
  await server.waitUntil(async () => {
    const client = new pg.Client(url);
    await client.connect();
    await client.end();
    return true;
  });
  const stop = async (): Promise<void> => {
    await server.stop();
    rmSync(cwd, { recursive: true, force: true });
  };
  return { url, port, socketDirectory: cwd, stop };
}
