import { setTimeout } from 'node:timers/promises';
import {
  categoryColumn,
  evaluate,
  numericColumn,
  predict,
  serializeModel,
  tableFromColumns,
  train,
} from '@leafwise/tree-core';
import { createRandom } from '@leafwise/tree-core/internal';
import { afterAll, beforeAll, beforeEach, describe, expect, it } from 'vitest';
import { createTeam } from './thread-team.ts';

function generateTable(rowCount: number) {
  const random = createRandom(1);
  const columns = Array.from({ length: 16 }, (_, index) =>
    numericColumn(
      `x${index}`,
      Array.from({ length: rowCount }, () => (random.nextInt(20) === 0 ? null : random.nextFloat())),
    ),
  );
  const amount = Array.from(
    columns[0].values,
    (value, row) => (value || 0) * (columns[1].values[row] || 1) + random.nextFloat() / 3,
  );
  return tableFromColumns([
    ...columns,
    numericColumn('amount', amount),
    categoryColumn(
      'size',
      amount.map((value) => (value > 0.4 ? 'large' : 'small')),
    ),
  ]);
}

const sleepSync = (durationMs: number) => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, durationMs);
const CLASSIFICATION = { target: 'size', ignore: ['amount'] };

describe('a team of three threads', () => {
  const threads = createTeam(3);
  let calls = [];
  let expectedTaskName = '';
  const getCalls = () => calls.filter(({ name }) => name === expectedTaskName);
  const hasWorkerOutput = () => getCalls().some(({ workerChunkCount }) => workerChunkCount > 0);
  // Workers look a task up by name, so only the coordinator runs this `prepare`; every other chunk ran on a worker.
  const team = {
    size: threads.size,
    map({ name, prepare }, input, chunkCount, onProgress) {
      let workerChunkCount = chunkCount;
      const prepareOnCoordinator = () => {
        // Lets a worker claim a chunk first, even on a loaded machine.
        if (name === expectedTaskName && !hasWorkerOutput()) sleepSync(300);
        const runChunk = prepare(input);
        return (chunkIndex) => {
          workerChunkCount--;
          return runChunk(chunkIndex);
        };
      };
      const outputs = threads.map({ name, prepare: prepareOnCoordinator }, input, chunkCount, onProgress);
      calls.push({ name, workerChunkCount });
      return outputs;
    },
  };
  const waitForWorkers = () => {
    [calls, expectedTaskName] = [[], 'bag'];
    for (let attempt = 0; attempt < 100 && !hasWorkerOutput(); attempt++)
      train(generateTable(2000), { ...CLASSIFICATION, algorithm: 'forest', trees: 8 }, { team });
    expect(hasWorkerOutput()).toBe(true);
  };
  beforeAll(waitForWorkers);
  beforeEach(() => {
    calls = [];
  });
  afterAll(() => threads.close());

  it.each([
    ['subtree', { algorithm: 'cart', maxDepth: 9 }, 70_000],
    ['subtree', { algorithm: 'c45', maxDepth: 5 }, 70_000],
    ['subtree', { target: 'amount', ignore: ['size'] }, 70_000],
    ['subtree', { algorithm: 'chaid', target: 'amount', ignore: ['size'] }, 70_000],
    ['subtree', { algorithm: 'cart', maxDepth: 7, monotonic: ['x0=decreasing', 'x1=decreasing'] }, 70_000],
    ['validation-fold', {}, 5000],
    ['bag', { algorithm: 'forest', trees: 12 }, 5000],
    ['fill', { algorithm: 'boost', trees: 5, earlyStopping: false }, 70_000],
    ['fill', { algorithm: 'adaboost', trees: 3 }, 70_000],
  ])('runs the %s task on workers and trains the single-threaded model with %j', (taskName, options, rowCount) => {
    const request = { ...CLASSIFICATION, ...options };
    expectedTaskName = taskName;
    expect(serializeModel(train(generateTable(rowCount), request, { team }))).toBe(
      serializeModel(train(generateTable(rowCount), request)),
    );
    expect(hasWorkerOutput()).toBe(true);
  });

  it.each([
    { algorithm: 'cart', maxDepth: 9 },
    { algorithm: 'c45', maxDepth: 6 },
    { algorithm: 'cart', maxDepth: 8, target: 'amount', ignore: ['size'] },
  ])('grows large subtrees in two passes and trains the single-threaded model with %j', (options) => {
    const table = generateTable(180_000);
    const request = { ...CLASSIFICATION, ...options };
    expectedTaskName = 'subtree';
    expect(serializeModel(train(table, request, { team }))).toBe(serializeModel(train(table, request)));
    expect(getCalls()).toHaveLength(2);
    expect(hasWorkerOutput()).toBe(true);
  });

  it.each(['c45', 'boost'])('returns the single-threaded predictions of %s', (algorithm) => {
    const model = train(generateTable(2000), { ...CLASSIFICATION, algorithm });
    const table = generateTable(140_000);
    expectedTaskName = 'predict';
    const [actual, expected] = [predict(model, table, undefined, { team }), predict(model, table)];
    for (const key of ['estimates', 'classes', 'leaves']) expect(actual[key]?.join()).toBe(expected[key]?.join());
    expect(hasWorkerOutput()).toBe(true);
  });

  it('returns the single-threaded evaluation', () => {
    expectedTaskName = 'round';
    expect(evaluate(generateTable(3000), CLASSIFICATION, { team })).toEqual(
      evaluate(generateTable(3000), CLASSIFICATION),
    );
    expect(hasWorkerOutput()).toBe(true);
  });

  it('respawns its workers after onProgress throws', () => {
    const request = { target: 'size', algorithm: 'forest', trees: 8 };
    const onProgress = () => {
      throw new Error('aborted');
    };
    expect(() => train(generateTable(3000), request, { team, onProgress })).toThrow('aborted');
    expect(train(generateTable(2000), request, { team })).toEqual(train(generateTable(2000), request));
    waitForWorkers();
  });
});

describe.each([
  ['is missing', new URL('missing-worker.ts', import.meta.url), /Cannot find module/],
  ['throws on import', new URL('data:text/javascript,throw new Error("import failed")'), /import failed/],
])('a team whose worker module %s', (_, workerUrl, message) => {
  const expectedError = {
    code: 'WORKER_FAILED',
    cause: expect.objectContaining({ message: expect.stringMatching(message) }),
  };
  const createSleepTask = (durationMs) => ({ name: 'sleep', prepare: () => () => sleepSync(durationMs) });

  it('throws from a running map', () => {
    expect(() => createTeam(2, workerUrl).map(createSleepTask(10), null, 3000)).toThrow(
      expect.objectContaining(expectedError),
    );
  });

  it('throws from close if map returned before the import failed', async () => {
    const team = createTeam(2, workerUrl);
    team.map(createSleepTask(30), null, 1);
    team.map(createSleepTask(0), null, 2);
    await setTimeout(2000);
    expect(team.close).toThrow(expect.objectContaining(expectedError));
  });
});
