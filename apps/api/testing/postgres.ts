import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { chownSync, existsSync, mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const DEBIAN_DIRECTORY = '/usr/lib/postgresql';
const versions = existsSync(DEBIAN_DIRECTORY) ? readdirSync(DEBIAN_DIRECTORY) : [];
const binDirectory = versions
  .map((version) => join(DEBIAN_DIRECTORY, version, 'bin'))
  .find((directory) => existsSync(join(directory, 'initdb')));
export const hasPostgres = binDirectory !== undefined;

export interface TestPostgres {
  /** The URL of a new, empty database. */
  createDatabase(): string;
  /** Logs every statement that the server receives. */
  readonly logFile: string;
  stop(): void;
}

async function findFreePort(): Promise<number> {
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), 'close');
  return port;
}

/**
 * Starts Debian's PostgreSQL on loopback in a temporary directory. It cannot run as root, so root runs it as
 * `postgres`.
 */
export async function startPostgres(): Promise<TestPostgres> {
  const directory = mkdtempSync(join(tmpdir(), 'leafwise-postgres-'));
  const getPostgresId = (flag: string): number => Number(execFileSync('id', [flag, 'postgres']));
  const user = process.getuid?.() === 0 ? { uid: getPostgresId('-u'), gid: getPostgresId('-g') } : undefined;
  if (user) chownSync(directory, user.uid, user.gid);
  const runProgram = (program: string, ...args: string[]): unknown =>
    execFileSync(join(binDirectory ?? '', program), args, { ...user, cwd: directory, stdio: 'ignore' });
  const port = await findFreePort();
  const logFile = join(directory, 'log');
  runProgram('initdb', '-D', 'data', '-U', 'leafwise', '--auth=trust', '--no-sync', '--encoding=UTF8', '--locale=C');
  runProgram(
    'pg_ctl',
    'start',
    '-w',
    '-D',
    'data',
    '-l',
    logFile,
    '-o',
    `-p ${port} -k ${directory} -c listen_addresses=127.0.0.1 -c log_statement=all`,
  );
  let databaseCount = 0;
  return {
    logFile,
    createDatabase() {
      runProgram('createdb', '-h', '127.0.0.1', '-p', String(port), '-U', 'leafwise', `test${++databaseCount}`);
      return `postgresql://leafwise@127.0.0.1:${port}/test${databaseCount}`;
    },
    stop() {
      runProgram('pg_ctl', 'stop', '-w', '-D', 'data', '-m', 'immediate');
      rmSync(directory, { recursive: true, force: true });
    },
  };
}
