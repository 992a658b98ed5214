import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, mkdirSync, statfsSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { createTempDirectory } from '../../../../testing/cli.ts';
import { TestServer } from '../../testing/server.ts';

const scratch = createTempDirectory();
const NAMESPACE_FLAGS = ['--user', '--map-root-user', '--mount'];
const canMount = spawnSync('unshare', [...NAMESPACE_FLAGS, 'mount', '-t', 'tmpfs', 'tmpfs', scratch('')]).status === 0;
const CSV = `x,y\n${Array.from({ length: 100_000 }, (_, row) => `${row},${row % 7 < 3 ? 'low' : 'high'}\n`).join('')}`;

/** Mounts a 24 MB disk in a private namespace, which `wrapper` enters. */
async function mountDisk(directory: string) {
  mkdirSync(directory);
  const script = 'mount -t tmpfs -o size=24m tmpfs "$0" && echo mounted && exec cat';
  const holder = spawn('unshare', [...NAMESPACE_FLAGS, 'sh', '-c', script, directory]);
  onTestFinished(() => void holder.kill());
  await once(holder.stdout, 'data');
  const outsidePath = `/proc/${holder.pid}/root${directory}`;
  return {
    wrapper: ['nsenter', `--target=${holder.pid}`, '--user', '--mount', '--preserve-credentials'],
    fill() {
      expect(() => appendFileSync(`${outsidePath}/filler`, Buffer.alloc(24 * 2 ** 20))).toThrow(/ENOSPC/);
      expect(statfsSync(outsidePath).bavail).toBe(0);
    },
  };
}

test.skipIf(!canMount)('downloads, deletes and restarts on a full disk', async () => {
  const disk = await mountDisk(scratch('disk'));
  const wrapper = [...disk.wrapper, 'sh', '-c', 'exec "$@" 2>>"$0"', scratch('disk/log')];
  const launch = { dataDir: scratch('disk/data'), args: ['--no-samples', '--log-level', 'debug'], wrapper };
  let server = await TestServer.start(launch);
  onTestFinished(() => server.stop());
  for (const name of ['first', 'second']) await server.upload(`name=${name}`, CSV);
  const model = await server.train('first', 'y', { algorithm: 'cart', maxDepth: 2 });
  const saveSegment = (name: string) =>
    server.request(`mutation { saveSegment(dataset: "first", name: "${name}", query: "x < 5") { id } }`);
  const segment = (await saveSegment('small')).data.saveSegment.id;
  const [job] = await server.execute('{ jobs { id } }');
  const paths = [
    ...['csv', 'jsonl', 'parquet'].map((format) => `rows?dataset=first&format=${format}`),
    ...['sql', 'onnx'].map((format) => `export?model=${model}&format=${format}`),
    `model?model=${model}`,
  ];
  const downloadAll = () =>
    Array.fromAsync(paths, async (path) => {
      const response = await server.fetch(`/download/${path}`);
      const headers = ['content-type', 'content-disposition'].map((name) => response.headers.get(name));
      return [response.status, ...headers, Buffer.from(await response.arrayBuffer()).toString('latin1')];
    });
  const downloads = await downloadAll();
  expect(downloads[0]).toEqual([200, expect.stringContaining('text/csv'), expect.stringContaining('first-rows'), CSV]);

  /** SQLite may still have unused space in its log file. */
  async function exhaustDisk() {
    disk.fill();
    let errors: { extensions: { code: string } }[] | undefined;
    for (let count = 0; !errors && count < 2000; count++) ({ errors } = await saveSegment(crypto.randomUUID()));
    expect(errors?.[0].extensions.code).toBe('DISK_FULL');
  }

  await exhaustDisk();
  expect(await server.upload('name=third', CSV)).toMatchObject({ status: 507, code: 'DISK_FULL' });
  expect(await downloadAll()).toEqual(downloads);
  for (const deletion of [
    `deleteSegment(id: "${segment}")`,
    `deleteJob(id: "${job.id}")`,
    `deleteModel(model: "${model}")`,
  ]) {
    await exhaustDisk();
    await server.execute(`mutation { ${deletion} }`);
  }
  for (const signal of ['SIGKILL', 'SIGTERM'] as const) {
    await server.stop(signal);
    disk.fill();
    server = await TestServer.start(launch);
  }
  await exhaustDisk();
  await server.execute('mutation { deleteDataset(dataset: "first") }');
  expect(await server.execute('{ datasets { name } }')).toEqual([{ name: 'second' }]);
  expect((await server.upload('name=small', 'a,b\n1,x\n2,y\n')).status).toBe(201);
});
