import { pbkdf2Sync, randomBytes } from 'node:crypto';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { join } from 'node:path';
import { BasicAuth, Trino } from 'trino-client';
import type { Certificate } from './certificates.ts';
import { findFreePort } from './free-port.ts';
import { type Daemon, startDaemon } from './program.ts';

/** A conda environment that holds `trino-server`. */
const CONDA_PREFIX = process.env.LEAFWISE_TRINO_HOME ?? join(homedir(), '.cache/leafwise/trino');
const SERVER_DIRECTORY = join(CONDA_PREFIX, 'opt/trino-server');
const CONNECTORS = ['memory', 'tpch'];

export const hasTrino = existsSync(join(SERVER_DIRECTORY, 'lib'));

export interface TrinoCluster {
  readonly url: string;
  readonly port: number;
  /** Runs in `memory.default`. */
  readonly query: (sql: string) => Promise<{ names: string[]; rows: unknown[][] }>;
  readonly stop: () => Promise<void>;
}

/** An HTTPS port that requires a password. The HTTP port stays open without one. */
export interface TrinoSecurity {
  readonly port: number;
  readonly certificate: Certificate;
  /** By user name. */
  readonly passwords: Readonly<Record<string, string>>;
  /** The rules of the file-based access control. */
  readonly rules: object;
}

type Settings = Readonly<Record<string, string | number | boolean>>;

function configureSecurity(cwd: string, { port, certificate, passwords, rules }: TrinoSecurity): Settings {
  for (const directory of ['etc', 'plugin']) mkdirSync(join(cwd, directory), { recursive: true });
  symlinkSync(join(SERVER_DIRECTORY, 'plugin/password-authenticators'), join(cwd, 'plugin/password-authenticators'));
  const salt = randomBytes(16);
  const formatEntry = ([user, password]: [string, string]): string =>
    `${user}:1000:${salt.toString('hex')}:${pbkdf2Sync(password, salt, 1000, 32, 'sha1').toString('hex')}\n`;
  const files = {
    'server.pem': `${readFileSync(certificate.keyFile)}${readFileSync(certificate.certificateFile)}`,
    passwords: Object.entries(passwords).map(formatEntry).join(''),
    'password-authenticator.properties': 'password-authenticator.name=file\nfile.password-file=etc/passwords',
    'rules.json': JSON.stringify(rules),
    'access-control.properties': 'access-control.name=file\nsecurity.config-file=etc/rules.json',
  };
  for (const [name, content] of Object.entries(files)) writeFileSync(join(cwd, 'etc', name), content);
  return {
    'http-server.https.enabled': true,
    'http-server.https.port': port,
    'http-server.https.keystore.path': 'etc/server.pem',
    'http-server.authentication.type': 'PASSWORD',
    'http-server.authentication.allow-insecure-over-http': true,
    'internal-communication.shared-secret': randomBytes(32).toString('hex'),
  };
}

function startNode(cwd: string, settings: Settings): Daemon {
  for (const directory of ['etc/catalog', 'plugin']) mkdirSync(join(cwd, directory), { recursive: true });
  for (const name of CONNECTORS) {
    symlinkSync(join(SERVER_DIRECTORY, 'plugin', name), join(cwd, 'plugin', name));
    writeFileSync(join(cwd, `etc/catalog/${name}.properties`), `connector.name=${name}\n`);
  }
  const loopback = { 'node.environment': 'test', 'node.bind-ip': '127.0.0.1', 'node.internal-address': '127.0.0.1' };
  const lines = Object.entries({ ...loopback, 'plugin.dir': join(cwd, 'plugin'), ...settings }).map((pair) =>
    pair.join('='),
  );
  writeFileSync(join(cwd, 'etc/config.properties'), lines.join('\n'));
  const args = [
    ...['-Xmx3G', '-XX:TieredStopAtLevel=1', '-Djdk.attach.allowAttachSelf=true', '-Dconfig=etc/config.properties'],
    ...['-cp', join(SERVER_DIRECTORY, 'lib/*'), 'io.trino.server.TrinoServer'],
  ];
  return startDaemon(join(CONDA_PREFIX, 'bin/java'), args, { cwd }, 'SIGKILL');
}

/** Starts Trino on loopback with the memory and tpch connectors. Startup takes about 30 s: call it once per file. */
export async function startTrino({
  separateWorker = false,
  security,
}: {
  separateWorker?: boolean;
  security?: TrinoSecurity;
} = {}): Promise<TrinoCluster> {
  const directory = mkdtempSync(join(tmpdir(), 'leafwise-trino-'));
  const port = await findFreePort();
  const url = `http://127.0.0.1:${port}`;
  const getHttpSettings = (nodePort: number): Record<string, string | number> => ({
    'discovery.uri': url,
    'http-server.http.port': nodePort,
  });
  const nodes = [
    startNode(join(directory, 'coordinator'), {
      ...getHttpSettings(port),
      ...(security && configureSecurity(join(directory, 'coordinator'), security)),
      'node-scheduler.include-coordinator': !separateWorker,
    }),
  ];
  if (separateWorker)
    nodes.push(startNode(join(directory, 'worker'), { ...getHttpSettings(await findFreePort()), coordinator: false }));
  const client = Trino.create({ server: url, catalog: 'memory', schema: 'default', auth: new BasicAuth('test') });
  const query: TrinoCluster['query'] = async (sql) => {
    let names: string[] = [];
    const pages: unknown[][][] = [];
    for await (const { error, columns, data } of await client.query(sql)) {
      if (error) throw new Error(`Trino: ${error.message}`);
      names = columns?.map(({ name }) => name) ?? names;
      pages.push(data ?? []);
    }
    return { names, rows: pages.flat() };
  };
  const stop = async (): Promise<void> => {
    await Promise.all(nodes.map((node) => node.stop()));
    rmSync(directory, { recursive: true, force: true });
  };
  try {
    await nodes[0].waitUntil(async () => (await query('SELECT name FROM tpch.tiny.region')).rows.length > 0);
  } catch (error) {
    await stop();
    throw error;
  }
  return { url, port, query, stop };
}
