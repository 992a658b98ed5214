// Fifty clients request segments and predictions from a server that this script starts: first idle, then while it
// trains.
// After a build: node --conditions=leafwise-source benchmarks/server-load.ts [SECONDS] [ROWS]
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { generateCsv } from '../apps/api/testing/generate-csv.ts';
import { TestServer } from '../apps/api/testing/server.ts';

const [seconds = 60, rowCount = 1_000_000] = process.argv.slice(2).map(Number);
const CLIENT_COUNT = 50;
const MAX_SLOWDOWN = 5;
const SEGMENT =
  'query ($query: String) { dataset(name: "load") { segment(query: $query, target: "y") { rowCount classes { label probability low high lift } } } }';
const PREDICT =
  'query ($id: ID!, $values: [ColumnValue!]) { model(id: $id) { predict(values: $values) { prediction estimates path } } }';

const dataDir = mkdtempSync(join(tmpdir(), 'leafwise-load-'));
const server = await TestServer.start({ dataDir, args: ['--no-samples'] });
const round = (value: number): number => Math.round(value * 10) / 10;
const getResidentMegabytes = (): number =>
  Math.round(Number(execFileSync('ps', ['-o', 'rss=', '-p', String(server.process.pid)])) / 1024);

async function measureMilliseconds(operation: () => Promise<unknown>): Promise<number> {
  const started = performance.now();
  await operation();
  return performance.now() - started;
}

function sendRequest(iteration: number, id: string): Promise<unknown> {
  if (iteration % 2 === 0)
    return server.execute(SEGMENT, {
      query: `x0 > ${iteration % 97}, x1 < ${(iteration * 7) % 89}, zone is not north`,
    });
  const values = [
    { column: 'x0', value: iteration % 97 },
    { column: 'x1', value: iteration % 89 },
    { column: 'zone', value: 'east' },
  ];
  return server.execute(PREDICT, { id, values });
}

/**
 * Closed-loop load: each client sends its next request on receiving a response. `backgroundOperation` repeats
 * concurrently.
 */
async function generateLoad(id: string, duration: number, backgroundOperation?: () => Promise<unknown>) {
  const end = performance.now() + duration * 1000;
  const times: number[] = [];
  const memory: number[] = [];
  const counts = { requests: 0, errors: 0, trees: 0 };
  const memoryTimer = setInterval(() => memory.push(getResidentMegabytes()), (duration * 1000) / 10.5);
  const repeat = async (step: () => Promise<unknown>): Promise<void> => {
    while (performance.now() < end) await step().catch(() => counts.errors++);
  };
  const clients = Array.from({ length: CLIENT_COUNT }, () =>
    repeat(async () => times.push(await measureMilliseconds(() => sendRequest(counts.requests++, id)))),
  );
  await Promise.all([
    ...clients,
    backgroundOperation && repeat(() => backgroundOperation().then(() => counts.trees++)),
  ]);
  clearInterval(memoryTimer);
  times.sort((first, second) => first - second);
  const getPercentile = (fraction: number): number => round(times[Math.floor(times.length * fraction)]);
  return {
    perSecond: Math.round(times.length / duration),
    errors: counts.errors,
    trees: counts.trees,
    p50: getPercentile(0.5),
    p99: getPercentile(0.99),
    megabytes: memory.slice(0, 10).join(' '),
  };
}

try {
  const csv = generateCsv(rowCount, 19);
  console.log(
    `upload of ${rowCount} rows x 21 columns: ${round(await measureMilliseconds(() => server.upload('name=load', csv)))} ms`,
  );
  const train = (): Promise<string> => server.train('load', 'y', { algorithm: 'cart', maxDepth: 8 });
  const id = await train();
  const serialTimes = [];
  for (let iteration = 0; iteration < 20; iteration += 2)
    serialTimes.push(Math.round(await measureMilliseconds(() => sendRequest(iteration, id))));
  console.log(`segments one at a time: ${serialTimes.join(' ')} ms`);
  const tree = await server.execute(
    'mutation { startTree(dataset: "load", target: "y", options: { holdBack: 0.2 }) { id steps(node: 0) { weight } } }',
  );
  const splits = [];
  for (let node = 0; node < 5; node++) {
    const edit = `mutation { splitNode(model: "${tree.id}", version: ${node + 1}, node: ${node}) { nodes { id rowCount classes { probability } } fit { heldOut { accuracy } } } }`;
    splits.push(Math.round(await measureMilliseconds(() => server.execute(edit))));
  }
  console.log(`hand splits, with the new cards and held-out figures: ${splits.join(' ')} ms`);
  await generateLoad(id, 3);
  const results = { idle: await generateLoad(id, seconds), training: await generateLoad(id, seconds, train) };
  console.table(results);
  const slowdown = results.training.p99 / results.idle.p99;
  console.log(`The 99th percentile is ${round(slowdown)} times as long while training.`);
  if (results.idle.errors + results.training.errors > 0 || slowdown > MAX_SLOWDOWN) process.exitCode = 1;
} finally {
  await server.stop();
  rmSync(dataDir, { recursive: true, force: true });
}
