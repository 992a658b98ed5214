import { setTimeout } from 'node:timers/promises';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { build } from 'esbuild';
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { createTempDirectory } from '../../../testing/cli.ts';
import { createPool, type Pool } from './pool.ts';

const getTempPath = createTempDirectory();
// V8 drops the interrupt check from a loop that calls `new Array(1000)` unless loop unrolling is disabled.
const WORKER_SOURCE = `
  import { LeafwiseError } from '@leafwise/tree-core';
  import { createPoolHandler } from './pool-handler.ts';
  import { createTeam } from './thread-team.ts';
  function allocateUntilOom(counter) {
    for (const arrays = []; counter[0] < 40_000; counter[0]++) arrays.push(new Array(1000).fill(0));
  }
  function allocateGarbage(counter) {
    while (counter[0]++ < 1e7) globalThis.array = new Array(1000);
  }
  export default createPoolHandler(({ action, counter, teamWorkerUrl }, onProgress) => {
    if (action === 'throwUserError') throw new LeafwiseError('BAD_OPTION', 'Invalid option.', { option: 'x' });
    if (action === 'throwInternalError') throw new TypeError('Unexpected type.');
    if (action === 'exit') process.exit(1);
    if (action === 'allocateUntilOom') allocateUntilOom(counter);
    if (action === 'spawnTeam') {
      const sleep = () => Atomics.wait(counter, 0, 0, 50);
      createTeam(2, new URL(teamWorkerUrl)).map({ name: 'sleep', prepare: () => sleep }, null, 400);
    }
    if (action === 'loop') {
      onProgress(0);
      allocateGarbage(counter);
    }
    return action;
  });`;
const OPTIONS = {
  workerUrl: pathToFileURL(getTempPath('worker.mjs')),
  threadCount: 1,
  maxQueueLength: 1,
  maxHeapMegabytes: 32,
};
const createCounter = () => new Int32Array(new SharedArrayBuffer(4));
let pool: Pool<object, unknown>;

beforeAll(async () => {
  await build({
    stdin: { contents: WORKER_SOURCE, resolveDir: import.meta.dirname },
    outfile: fileURLToPath(OPTIONS.workerUrl),
    bundle: true,
    format: 'esm',
    platform: 'node',
    conditions: ['leafwise-source'],
  });
  pool = createPool(OPTIONS);
});
afterAll(() => pool.close());

test('preserves the code and details of a user error, and the class of an internal error', async () => {
  await expect(pool.run({ action: 'throwUserError' })).rejects.toMatchObject({
    name: 'LeafwiseError',
    code: 'BAD_OPTION',
    details: { option: 'x' },
  });
  await expect(pool.run({ action: 'throwInternalError' })).rejects.toThrow(TypeError);
});

async function expectWorkerFailure(input, message) {
  const [failingTask, nextTask] = [pool.run(input), pool.run({ action: 'next' })];
  await expect(failingTask).rejects.toMatchObject({ code: 'WORKER_FAILED', message: expect.stringMatching(message) });
  expect(await nextTask).toBe('next');
}

test('rejects the task of a thread that exits, and runs the next task', () =>
  expectWorkerFailure({ action: 'exit' }, /exited/));

test('terminates a thread at the heap limit, and runs the next task', async () => {
  const counter = createCounter();
  await expectWorkerFailure({ action: 'allocateUntilOom', counter }, /out of memory \(heap limit: 32 MB\)/);
  // 8 kB per array. The young generation adds at most 96 MB to the limit.
  expect(counter[0] * 8000).toBeLessThan((32 + 96) * 2 ** 20);
});

test('applies the heap limit to the workers of a team inside a pool thread', async () => {
  const counter = createCounter();
  const source = `
    import { resourceLimits, workerData } from 'node:worker_threads';
    workerData.port.on('message', () => workerData.port.postMessage({ internalError: resourceLimits }));`;
  const teamWorkerUrl = pathToFileURL(getTempPath('team-worker.mjs', source)).href;
  await expect(pool.run({ action: 'spawnTeam', counter, teamWorkerUrl })).rejects.toMatchObject({
    maxOldGenerationSizeMb: 32,
  });
});

test('rejects tasks when the worker module is missing', async () => {
  const brokenPool = createPool({ ...OPTIONS, workerUrl: pathToFileURL(getTempPath('missing.mjs')) });
  onTestFinished(brokenPool.close);
  await expect(brokenPool.run({})).rejects.toMatchObject({ code: 'WORKER_FAILED' });
});

test('bounds the queue, and terminates an optimized synchronous loop on abort', async () => {
  const counter = createCounter();
  const controller = new AbortController();
  const onProgress = vi.fn();
  const runningTask = pool.run({ action: 'loop', counter }, { signal: controller.signal, onProgress });
  const queuedTask = pool.run({ action: 'next' });
  await expect(pool.run({ action: 'overflow' })).rejects.toMatchObject({ code: 'BUSY' });
  await vi.waitFor(() => expect(Atomics.load(counter, 0)).toBeGreaterThan(500_000), 20_000);
  expect(onProgress).toHaveBeenCalledWith(0);
  controller.abort();
  await expect(runningTask).rejects.toMatchObject({ code: 'CANCELLED' });
  expect(await queuedTask).toBe('next');
  await setTimeout(500);
  const iterationCount = Atomics.load(counter, 0);
  await setTimeout(200);
  expect(iterationCount).toBeLessThan(1e7);
  expect(Atomics.load(counter, 0)).toBe(iterationCount);
});

test('completes tasks in FIFO order under continuous load', async () => {
  const loadedPool = createPool({ ...OPTIONS, maxQueueLength: 20 });
  onTestFinished(loadedPool.close);
  const outputs = [];
  let submittedCount = 0;
  const runClient = async () => {
    while (submittedCount < 300) outputs.push(await loadedPool.run({ action: submittedCount++ }));
  };
  await Promise.all(Array.from({ length: 20 }, runClient));
  expect(outputs).toEqual([...Array(300).keys()]);
});
