import { readdirSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import Libsql from 'libsql';
import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { createTempDirectory } from '../../../../testing/cli.ts';
import { TestServer } from '../../testing/server.ts';

const scratch = createTempDirectory();
const CSV = `x,y\n${Array.from({ length: 60 }, (_, row) => `${row},${row < 30 ? 'low' : 'high'}`).join('\n')}`;
const SET_TARGET = 'mutation { setTarget(dataset: "kept", target: "y") { target } }';
let server: TestServer;

beforeAll(async () => {
  server = await TestServer.start({ dataDir: scratch('data'), args: ['--no-samples'] });
  await server.upload('name=kept', CSV);
});
afterAll(() => server.stop());

test.skipIf(process.platform !== 'linux')('holds no file descriptor after a write', async () => {
  const countDescriptors = () => readdirSync(`/proc/${server.process.pid}/fd`).length;
  await server.execute(SET_TARGET);
  const initialCount = countDescriptors();
  for (let write = 0; write < 300; write++) {
    await server.execute(SET_TARGET);
    expect(countDescriptors()).toBeLessThan(initialCount + 20);
  }
});

test('waits for a lock of another process, then fails with BUSY', async () => {
  const other = new Libsql(scratch('data/leafwise.db'), { timeout: 5000 });
  try {
    other.exec('BEGIN IMMEDIATE');
    const write = server.execute(SET_TARGET);
    await sleep(700);
    other.exec('COMMIT');
    expect(await write).toEqual({ target: 'y' });
    other.exec('BEGIN IMMEDIATE');
    expect((await server.getError(SET_TARGET)).code).toBe('BUSY');
    other.exec('COMMIT');
    expect(await server.execute(SET_TARGET)).toEqual({ target: 'y' });
  } finally {
    other.close();
  }
});

const JOB = '{ error { code } }';
const listOperations = (model: string) => [
  `mutation { train(dataset: "raced", target: "y", wait: true) ${JOB} }`,
  `mutation { evaluate(dataset: "raced", target: "y", wait: true) ${JOB} }`,
  `mutation { evaluate(dataset: "kept", target: "y", testDataset: "raced", wait: true) ${JOB} }`,
  `mutation { measureErrorBySize(dataset: "raced", target: "y", wait: true) ${JOB} }`,
  `mutation { discover(dataset: "raced", target: "y", wait: true) ${JOB} }`,
  `mutation { rereadDataset(dataset: "raced", options: {}, wait: true) ${JOB} }`,
  `mutation { scoreDataset(model: "${model}", dataset: "raced", wait: true) ${JOB} }`,
  `mutation { checkLeaves(model: "${model}", wait: true) ${JOB} }`,
  'mutation { saveSegment(dataset: "raced", name: "small", query: "x < 5") { id } }',
  'mutation { startTree(dataset: "raced", target: "y") { id } }',
  'mutation { setTarget(dataset: "raced", target: "y") { id } }',
  `mutation { growNode(model: "${model}", version: 1, node: 0) { leaves { rowCount } } }`,
  `mutation { copyTree(model: "${model}", version: 1) { id } }`,
  `{ model(id: "${model}") { leaves { rowCount } dataset { rows { rowCount } } } }`,
];

test.each(['deleteDataset', 'deleteModel'])('gives no internal error for a request that races %s', async (mutation) => {
  const codes = new Set();
  for (const delay of [0, 0, 2, 5, 10, 20, 40, 80]) {
    await server.upload('name=raced', CSV);
    const { id } = await server.execute('mutation { startTree(dataset: "raced", target: "y") { id } }');
    const target = mutation === 'deleteModel' ? `model: "${id}"` : 'dataset: "raced"';
    const responses = await Promise.all([
      sleep(delay).then(() => server.execute(`mutation { ${mutation}(${target}) }`)),
      ...listOperations(id).map((operation) => server.request(operation)),
      server.upload(`model=${id}`, CSV, '/upload/score').catch(() => 'scored'),
      server.fetch('/download/rows?dataset=raced').then((response) => response.text()),
    ]);
    for (const [, code] of JSON.stringify(responses).matchAll(/code\\?":\\?"(\w+)/g)) codes.add(code);
    await server.request('mutation { deleteDataset(dataset: "raced") }');
  }
  expect(codes).toContain('NOT_FOUND');
  expect([...codes.difference(new Set(['NOT_FOUND', 'CONFLICT', 'CANCELLED']))]).toEqual([]);
  expect(server.output).not.toContain('internal error');
  for (const { id } of await server.execute('{ jobs(limit: 1000) { id } }'))
    await server.execute(`mutation { deleteJob(id: "${id}") }`);
  await vi.waitFor(() => expect(readdirSync(scratch('data/files'))).toHaveLength(2), 10_000);
});
