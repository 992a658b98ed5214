// Commit 783de1e wrote everything in fixtures/format-1, expected outputs included. Never regenerate it: the tests use
// only the CLI and the HTTP API, so they fail when a stored key or layout changes, and not when code is renamed.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { CLI_PATH, createTempDirectory } from './cli.ts';
import { findFreePort } from './services/free-port.ts';

const getTempPath = createTempDirectory();
const getFixturePath = (path) => join(import.meta.dirname, 'fixtures/format-1', path);
const readFixture = (path) => readFileSync(getFixturePath(path), 'utf8');
/**
 * Statistics are recomputed on reading, so numbers are compared to 12 significant digits. Importance is not stored and
 * depends on the release's method, so only its column names are compared.
 */
const parseRounded = (json) =>
  JSON.parse(json, (key, value) => {
    if (key === 'importance' && Array.isArray(value)) return value.map(({ name }) => name).sort();
    return typeof value === 'number' ? Number(value.toPrecision(12)) : value;
  });
const readRecords = (path) => readFixture(path).trimEnd().split('\n').map(parseRounded);

/** The empty environment keeps `DATABASE_URL` and `LEAFWISE_*` out of the process. */
function spawnCli(...args) {
  const child = spawn(process.execPath, [CLI_PATH, ...args], { env: {} });
  const result = Promise.all([once(child, 'exit'), text(child.stdout), text(child.stderr)]);
  return { child, result: result.then(([[status], stdout, stderr]) => ({ status, stdout, stderr })) };
}

test.each(readRecords('predictions.jsonl'))('$model gives the recorded predictions', async ({ model, csv }) => {
  const { result } = spawnCli('predict', getFixturePath(`models/${model}`), getFixturePath('unseen.csv'));
  expect(await result).toMatchObject({ status: 0, stdout: csv });
});

describe.each([
  ['data directory', (dataDirectory) => cpSync(getFixturePath('data'), dataDirectory, { recursive: true })],
  [
    'backup',
    async (dataDirectory) =>
      expect(await spawnCli('restore', getFixturePath('backup'), '--data-dir', dataDirectory).result).toMatchObject({
        status: 0,
      }),
  ],
])('a server on the %s', (name, createDataDirectory) => {
  const responses = readRecords('responses.jsonl');
  let server: ReturnType<typeof spawnCli>;
  let url: string;

  beforeAll(async () => {
    await createDataDirectory(getTempPath(name));
    const port = String(await findFreePort());
    url = `http://127.0.0.1:${port}`;
    const flags = ['--port', port, '--data-dir', getTempPath(name), '--sources', getFixturePath('sources.json')];
    server = spawnCli('serve', '--no-samples', ...flags);
    await vi.waitFor(async () => expect((await fetch(`${url}/readyz`)).status).toBe(200), 60_000);
  });
  afterAll(() => server?.child.kill());

  test.each(responses)('returns the recorded response for $name', async ({ query, data }) => {
    const response = await fetch(`${url}/graphql`, {
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body: JSON.stringify({ query }),
    });
    expect(parseRounded(await response.text())).toEqual({ data });
  });

  test('trains a model that applies the read options of a stored dataset', async () => {
    const post = async (path, body) =>
      (await fetch(url + path, { method: 'POST', headers: { 'content-type': 'application/json' }, body })).text();
    const query = `mutation { train(dataset: "localized", target: "zip", options: { algorithm: "naive-bayes" }, wait: true) { model {
      missing: predict(values: [{ column: "amount" }]) { estimates }
      marker: predict(values: [{ column: "amount", value: -999 }]) { estimates }
      text: predict(values: [{ column: "amount", value: "1.200" }]) { estimates }
      number: predict(values: [{ column: "amount", value: 1200 }]) { estimates } } } }`;
    const {
      missing,
      marker,
      text: fromText,
      number,
    } = JSON.parse(await post('/graphql', JSON.stringify({ query }))).data.train.model;
    expect([marker, fromText]).toEqual([missing, number]);
    expect(number).not.toEqual(missing);
  });

  test('serves the stored scored file', async () => {
    const [{ scoredFile }] = responses.find(({ name }) => name === 'scoredFile').data.jobs;
    expect(await (await fetch(url + scoredFile.url)).text()).toBe(readFixture('scored.csv'));
  });

  test('has logged only JSON lines, and no Node.js warning', async () => {
    server.child.kill();
    const { stderr } = await server.result;
    expect(stderr).toContain('"level"');
    expect(stderr.split('\n').filter((line) => line && !line.startsWith('{'))).toEqual([]);
  });
});
