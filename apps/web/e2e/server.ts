import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { createInterface } from 'node:readline';

// Resolved by package name, because the benchmarks run this file from a bundle.
const WEB_DIRECTORY = dirname(createRequire(import.meta.url).resolve('@leafwise/web/package.json'));
const CLI_PATH = join(WEB_DIRECTORY, '../cli/bin/leafwise.js');
const EXPORT_DIRECTORY = join(WEB_DIRECTORY, 'out');

export interface DashboardServer {
  readonly url: string;
  /** Returns the `data` of a GraphQL operation, or throws its first error. */
  runGraphql<Data>(query: string, variables?: object): Promise<Data>;
  upload(name: string, bytes: string | Blob, filename?: string): Promise<void>;
  /** Returns the new model's id. */
  train(dataset: string, target: string, options?: object): Promise<string>;
  stop(): Promise<void>;
}

/** Starts the built CLI on loopback, serving the built dashboard from a temporary data directory. */
export async function serveDashboard(env: Record<string, string> = {}): Promise<DashboardServer> {
  if (!existsSync(EXPORT_DIRECTORY))
    throw new Error(`The dashboard is not built: ${EXPORT_DIRECTORY} does not exist. Run npm run build.`);
  const dataDirectory = mkdtempSync(join(tmpdir(), 'leafwise-dashboard-'));
  const flags = [
    '--host',
    '127.0.0.1',
    '--port',
    '0',
    '--data-dir',
    dataDirectory,
    '--dashboard-dir',
    EXPORT_DIRECTORY,
    '--log-level',
    'error',
  ];
  const child = spawn(process.execPath, [CLI_PATH, 'serve', ...flags], { env, stdio: ['ignore', 'pipe', 'inherit'] });
  const exited = once(child, 'exit');
  const [firstLine] = await Promise.race([once(createInterface(child.stdout), 'line'), exited]);
  const url = /http:\S+/.exec(String(firstLine))?.[0];
  if (!url) throw new Error(`The server did not print its URL; its first line or exit code was ${firstLine}.`);

  async function sendPost(path: string, contentType: string, body: string | Blob): Promise<unknown> {
    const responseBody = (await (
      await fetch(url + path, { method: 'POST', headers: { 'Content-Type': contentType }, body })
    ).json()) as { data?: unknown; errors?: Error[] };
    if (responseBody.errors) throw new Error(responseBody.errors[0].message);
    return responseBody.data;
  }
  const runGraphql = <Data>(query: string, variables?: object): Promise<Data> =>
    sendPost('/graphql', 'application/json', JSON.stringify({ query, variables })) as Promise<Data>;

  return {
    url,
    runGraphql,
    async upload(name, bytes, filename = `${name}.csv`) {
      await sendPost(`/upload?${new URLSearchParams({ name, filename })}`, 'application/octet-stream', bytes);
    },
    async train(dataset, target, options) {
      const { train } = await runGraphql<{ train: { model: { id: string } } }>(
        `mutation ($dataset: String!, $target: String, $options: LearnerOptions) {
          train(dataset: $dataset, target: $target, options: $options, wait: true) { model { id } }
        }`,
        { dataset, target, options },
      );
      return train.model.id;
    },
    async stop() {
      child.kill();
      await exited;
      rmSync(dataDirectory, { recursive: true, force: true });
    },
  };
}
