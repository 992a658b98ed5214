import { EventEmitter, once } from 'node:events';
import { readdirSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { createRandom } from '@leafwise/tree-core/internal';
import { expect, test } from 'vitest';
import { createTempDirectory } from '../../../../testing/cli.ts';
import { generateCsv } from '../../testing/generate-csv.ts';
import { TestServer } from '../../testing/server.ts';

const scratch = createTempDirectory();
const KILL_COUNT = 50;
const ROW_COUNT = 2000;
const CSV = generateCsv(ROW_COUNT);

test(`loses no acknowledged write and exposes no partial write after ${KILL_COUNT} kills`, {
  timeout: 900_000,
}, async () => {
  const launchOptions = { dataDir: scratch('data'), args: ['--no-samples'] };
  const random = createRandom(9);
  let server = await TestServer.start(launchOptions);
  await server.upload('name=base', CSV);
  const tree = (await server.execute('mutation { startTree(dataset: "base", target: "y") { id } }')).id;
  const acknowledged = { datasets: ['base'], jobs: [], models: [tree], version: 1 };
  const verified = new Set();
  let uploadCount = 0;
  let interruptedCount = 0;

  /** Only the kill may end the loop, and `fetch` reports it as a TypeError. */
  async function repeatUntilKilled(step: () => Promise<void>, acknowledge: () => void) {
    try {
      for (;;) await step().then(acknowledge);
    } catch (error) {
      if (!(error instanceof TypeError)) throw error;
    }
  }

  const steps = [
    async () => {
      const name = `upload-${++uploadCount}`;
      expect((await server.upload(`name=${name}`, CSV)).status).toBe(201);
      acknowledged.datasets.push(name);
    },
    async () => {
      const { id } = await server.execute(
        'mutation { train(dataset: "base", target: "y", options: { algorithm: "cart", maxDepth: 3 }) { id } }',
      );
      acknowledged.jobs.push(id);
      acknowledged.models.push((await server.execute(`{ job(id: "${id}", wait: true) { model { id } } }`)).model.id);
    },
    async () => {
      // Each version has a distinct threshold, so the stored tree identifies its edit.
      const edit = `mutation { splitNode(model: "${tree}", version: ${acknowledged.version}, node: 0, column: "x0", cuts: [${(acknowledged.version % 90) + 5}]) { version } }`;
      acknowledged.version = (await server.execute(edit)).version;
    },
  ];

  try {
    for (let kill = 0; kill < KILL_COUNT; kill++) {
      const stepEvents = new EventEmitter();
      const loops = Promise.all(
        steps.map((step, index) => repeatUntilKilled(step, () => stepEvents.emit(String(index)))),
      );
      // Every second kill waits until one kind of step has completed, however slow the machine is.
      if (kill % 2 === 1) await Promise.race([once(stepEvents, String(random.nextInt(steps.length))), loops]);
      await sleep(random.nextInt(250));
      await server.stop('SIGKILL');
      await loops;
      server = await TestServer.start(launchOptions);

      const { data } = await server.request(
        '{ datasets { name } models { id } jobs(limit: 1000) { id kind status model { id } } }',
      );
      expect(data.datasets.map(({ name }) => name)).toEqual(expect.arrayContaining(acknowledged.datasets));
      expect(data.models.map(({ id }) => id)).toEqual(expect.arrayContaining(acknowledged.models));
      const jobs = new Map(data.jobs.map((job) => [job.id, job]));
      for (const id of acknowledged.jobs.splice(0))
        expect(jobs.get(id).model !== null).toBe(jobs.get(id).status === 'succeeded');
      expect(data.jobs.filter(({ status }) => status !== 'succeeded' && status !== 'failed')).toEqual([]);
      interruptedCount = Math.max(interruptedCount, data.jobs.filter(({ status }) => status === 'failed').length);
      for (const { name } of data.datasets.filter(({ name }) => !verified.has(name))) {
        expect(
          (await server.execute(`{ dataset(name: "${name}") { rows(page: { limit: 0 }) { rowCount } } }`)).rows
            .rowCount,
        ).toBe(ROW_COUNT);
        verified.add(name);
      }
      for (const { id } of data.models.filter(({ id }) => !verified.has(id))) {
        expect(
          (await server.execute(`{ model(id: "${id}") { nodes(ids: [0]) { rowCount } } }`)).nodes[0].rowCount,
        ).toBe(ROW_COUNT);
        verified.add(id);
      }
      const { version, nodes } = await server.execute(`{ model(id: "${tree}") { version nodes { split { cuts } } } }`);
      expect([acknowledged.version, acknowledged.version + 1]).toContain(version);
      expect(nodes[0].split?.cuts[0]).toBe(version === 1 ? undefined : ((version - 1) % 90) + 5);
      acknowledged.version = version;
      const revisionCount = Math.min(version - 1, 100);
      expect(readdirSync(scratch('data/files'))).toHaveLength(
        2 * data.datasets.length + data.models.length + revisionCount,
      );
    }
    expect(
      Math.min(acknowledged.datasets.length, acknowledged.models.length, acknowledged.version, interruptedCount),
    ).toBeGreaterThan(5);
  } finally {
    await server.stop('SIGKILL');
  }
});
