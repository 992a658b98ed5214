import { afterAll, beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { createTempDirectory } from '../../../../testing/cli.ts';
import { generateCsv } from '../../testing/generate-csv.ts';
import { TestServer } from '../../testing/server.ts';

const scratch = createTempDirectory();
const launchOptions = {
  dataDir: scratch('data'),
  args: ['--no-samples', '--max-jobs', '2', '--threads', '1', '--table-memory', '2', '--worker-memory', '64'],
};
const LONG_RUNNING_JOB =
  'mutation { evaluate(dataset: "generated", target: "y", options: { algorithm: "forest", trees: 20 }, resampling: { folds: 1000 }) { id } }';
let server: TestServer;
const getJobState = (id: string) => server.execute(`{ job(id: "${id}") { status progress error { code } } }`);
const cancelJob = (id: string) => server.execute(`mutation { cancelJob(id: "${id}") { status } }`);

beforeAll(async () => {
  server = await TestServer.start(launchOptions);
  await server.upload('name=generated', generateCsv(20_000));
});
afterAll(() => server.stop());

test('bounds the queue, serves queries while jobs run, and frees capacity on cancellation', async () => {
  const [first, second] = [await server.execute(LONG_RUNNING_JOB), await server.execute(LONG_RUNNING_JOB)];
  expect((await server.getError(LONG_RUNNING_JOB)).code).toBe('BUSY');
  await vi.waitFor(async () => expect((await getJobState(first.id)).progress).toBeGreaterThan(0), 50_000);
  expect(
    (await server.execute('{ dataset(name: "generated") { segment(target: "y") { rowCount } } }')).segment.rowCount,
  ).toBe(20_000);
  expect((await getJobState(second.id)).status).toBe('queued');
  expect([await cancelJob(second.id), await cancelJob(first.id)]).toEqual([
    { status: 'cancelled' },
    { status: 'cancelled' },
  ]);
  expect(await server.train('generated', 'y', { maxDepth: 1 })).toBeTruthy();
});

test.each(['SIGTERM', 'SIGKILL'])('marks unfinished jobs as failed after %s', async (signal) => {
  const jobs = [await server.execute(LONG_RUNNING_JOB), await server.execute(LONG_RUNNING_JOB)];
  await server.stop(signal);
  server = await TestServer.start(launchOptions);
  for (const { id } of jobs)
    expect(await getJobState(id)).toMatchObject({ status: 'failed', error: { code: 'WORKER_FAILED' } });
});

test('fails only the job whose worker runs out of memory', async () => {
  // The table cache must be large enough that its limit does not reject the file first.
  const server = await TestServer.start({
    dataDir: scratch('large-cache'),
    args: ['--no-samples', '--threads', '1', '--worker-memory', '64'],
  });
  onTestFinished(() => server.stop());
  const rows = Array.from({ length: 1_500_000 }, (_, row) => `name number ${row}`);
  expect(await server.upload('name=names', `name\n${rows.join('\n')}\n`)).toMatchObject({
    code: 'WORKER_FAILED',
    message: expect.stringContaining('memory'),
  });
  expect((await server.upload('name=small', 'x,y\n1,a\n')).rowCount).toBe(1);
});

test('evicts and reloads tables within the cache size, and rejects a table that exceeds it', async () => {
  for (const name of ['second', 'third']) await server.upload(`name=${name}`, generateCsv(30_000));
  const names = ['generated', 'second', 'third', 'generated', 'third', 'second'];
  const results = await Promise.all(
    names.map((name) => server.execute(`{ dataset(name: "${name}") { segment(target: "y") { rowCount } } }`)),
  );
  expect(results.map(({ segment }) => segment.rowCount)).toEqual(
    names.map((name) => (name === 'generated' ? 20_000 : 30_000)),
  );
  expect(await server.upload('name=large', generateCsv(60_000))).toMatchObject({
    code: 'LIMIT_EXCEEDED',
    message: expect.stringContaining('--table-memory'),
  });
});
