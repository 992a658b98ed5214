import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { DuckDBInstance } from '@duckdb/node-api';
import { createRowRange, takeRows } from '@leafwise/tree-core/internal';
import { BIN, TestServer } from '../../apps/api/testing/server.ts';
import { type Feature, formatFlags } from './features.ts';
import { ensureTableFile, type Fixture, SMALL_TREE, TARGET } from './fixture.ts';

/** `prepare` does the untimed setup and returns the operation, or undefined if the interface lacks the feature. */
export interface ProductInterface {
  prepare(feature: Feature): Promise<(() => unknown) | undefined>;
  close?(): unknown;
}

function runCli(args: readonly string[]): void {
  execFileSync(process.execPath, [BIN, ...args], { stdio: ['ignore', 'ignore', 'pipe'] });
}

/** Trained on the file, which has no unused labels. */
async function writeModelFile(fixture: Fixture): Promise<string> {
  const path = join(fixture.directory, 'model.json');
  if (!existsSync(path))
    runCli([
      'train',
      await ensureTableFile(fixture, 'csv'),
      '--target',
      TARGET,
      ...formatFlags(SMALL_TREE).split(' '),
      '--out',
      path,
    ]);
  return path;
}

async function substitutePaths(
  text: string,
  fixture: Fixture,
  { inputFormat: reads = 'csv' }: Feature,
): Promise<string> {
  const paths = {
    FILE: await ensureTableFile(fixture, reads),
    MODEL: await writeModelFile(fixture),
    OUT: join(fixture.directory, 'out'),
  };
  return text.replace(/FILE|MODEL|OUT/g, (argument) => paths[argument as keyof typeof paths]);
}

/** Each feature gets a copy of the table, so nothing is cached. */
function openLibrary(fixture: Fixture): ProductInterface {
  return {
    async prepare({ library: operation, inputFormat: reads }) {
      if (!operation) return undefined;
      const file = reads ? await ensureTableFile(fixture, reads) : '';
      const table = takeRows(fixture.table, createRowRange(fixture.table.rowCount));
      return () => operation({ ...fixture, table }, file);
    },
  };
}

function openCli(fixture: Fixture): ProductInterface {
  return {
    async prepare(feature) {
      if (!feature.cli) return undefined;
      const args: string[] = [];
      for (const argument of feature.cli.split(' '))
        args.push(await substitutePaths(argument.replaceAll('_', ' '), fixture, feature));
      return () => runCli(args);
    },
  };
}

/** One server per table, as in normal use: a feature reuses the bins and indexes that earlier ones cached. */
async function openGraphql(fixture: Fixture): Promise<ProductInterface> {
  const start = (name: string): Promise<TestServer> => TestServer.start({ dataDir: join(fixture.directory, name) });
  const servers = [await start('data')];
  const [server] = servers;
  const close = (): Promise<unknown> => {
    process.off('exit', close);
    return Promise.all(servers.map((runningServer) => runningServer.stop()));
  };
  process.once('exit', close);
  async function fetchToEnd(path: string, body?: Uint8Array<ArrayBuffer>): Promise<void> {
    const response = await server.fetch(path, body && { method: 'POST', body });
    if (!response.ok) throw new Error(await response.text());
    await response.body?.pipeTo(new WritableStream());
  }
  async function sendOperation(operation: string): Promise<void> {
    const response = await server.execute(operation);
    if (response.error) throw new Error(response.error.message);
    const url = response.rowsUrl ?? response.exportUrl;
    if (url) await fetchToEnd(url);
  }
  await fetchToEnd(
    '/upload?name=generated&filename=generated.csv',
    readFileSync(await ensureTableFile(fixture, 'csv')),
  );
  const model = await server.train('generated', TARGET, SMALL_TREE);
  const stump = await server.execute(`mutation { startTree(dataset: "generated", target: "${TARGET}") { id } }`);
  return {
    async prepare(feature) {
      const { graphql: text } = feature;
      if (!text) return undefined;
      if (text === 'START') return async () => servers.push(await start('new-data'));
      const [method, route, file] = text.split(' ');
      if (method !== 'POST') return () => sendOperation(text.replace('MODEL', model).replace('STUMP', stump.id));
      const body = readFileSync(await substitutePaths(file, fixture, feature));
      return () => fetchToEnd(route, body);
    },
    close,
  };
}

/** The peer, on one thread like the library. */
async function openDuckdb(fixture: Fixture): Promise<ProductInterface> {
  const instance = await DuckDBInstance.create(':memory:', { threads: '1' });
  const connection = await instance.connect();
  await connection.run(`CREATE TABLE generated AS FROM '${await ensureTableFile(fixture, 'parquet')}'`);
  return {
    async prepare(feature) {
      const sql = feature.duckdb && (await substitutePaths(feature.duckdb, fixture, feature));
      return sql ? () => connection.runAndReadAll(sql) : undefined;
    },
    close() {
      connection.closeSync();
      instance.closeSync();
    },
  };
}

export const INTERFACES: Readonly<Record<string, (fixture: Fixture) => ProductInterface | Promise<ProductInterface>>> =
  {
    library: openLibrary,
    cli: openCli,
    graphql: openGraphql,
    duckdb: openDuckdb,
  };
