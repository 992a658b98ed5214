// Fifty clients request predictions by alias from a server that this script starts, and from a bare Apollo resolver.
// After a build: node --conditions=leafwise-source benchmarks/serving.ts [SECONDS]
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempDisposableSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { Pool } from 'undici';
import { generateCsv } from '../apps/api/testing/generate-csv.ts';
import { TestServer } from '../apps/api/testing/server.ts';

const [seconds = 10] = process.argv.slice(2).map(Number);
const CLIENT_COUNT = 50;
const BATCH_ROW_COUNT = 10_000;
const ROUND_COUNT = 3;
const MIN_RATE_RATIO = 0.5;
const MIN_ROWS_PER_SECOND = 100_000;
const MOVE_INTERVAL_MS = 20;

const PREDICT =
  'query ($values: [ColumnValue!]) { model(alias: "production") { reference predict(values: $values) { prediction estimates } } }';
const PREDICT_ROWS =
  'query ($columns: [String!]!, $rows: [CellList!]!) { model(alias: "production") { predictRows(columns: $columns, rows: $rows) { predictions estimates } } }';
const SET_ALIAS =
  'mutation ($model: ID!) { setModelAlias(alias: "production", model: $model) { model { reference } } }';

interface Load {
  readonly requestsPerSecond: number;
  readonly errorCount: number;
  readonly p99: number;
}

/** Closed-loop load. A response with errors, or one that `isCorrect` rejects, is counted as an error. */
async function generateLoad(
  url: string,
  bodies: readonly string[],
  duration: number,
  isCorrect: (data: unknown, index: number) => boolean = () => true,
): Promise<Load> {
  const pool = new Pool(url, { connections: CLIENT_COUNT });
  const start = performance.now();
  const times: number[] = [];
  let [requestCount, errorCount] = [0, 0];
  async function sendRequest(): Promise<boolean> {
    const index = requestCount++ % bodies.length;
    const headers = { 'content-type': 'application/json' };
    const { body } = await pool.request({ path: '/graphql', method: 'POST', headers, body: bodies[index] });
    const { data, errors } = (await body.json()) as { data?: unknown; errors?: unknown };
    return !errors && isCorrect(data, index);
  }
  async function runClient(): Promise<void> {
    for (let sent = start; sent < start + duration * 1000; sent = performance.now()) {
      if (!(await sendRequest().catch(() => false))) errorCount++;
      times.push(performance.now() - sent);
    }
  }
  await Promise.all(Array.from({ length: CLIENT_COUNT }, runClient));
  const requestsPerSecond = (1000 * times.length) / (performance.now() - start);
  await pool.close();
  return { requestsPerSecond, errorCount, p99: times.sort((a, b) => a - b)[Math.floor(0.99 * times.length)] };
}

function printLoad(name: string, { requestsPerSecond, errorCount, p99 }: Load): void {
  console.log(`${name}: ${requestsPerSecond.toFixed(1)} requests/s, p99 ${p99.toFixed(0)} ms, ${errorCount} errors`);
  if (errorCount > 0) process.exitCode = 1;
}

using directory = mkdtempDisposableSync(join(tmpdir(), 'leafwise-serving-'));
await using cleanup = new AsyncDisposableStack();
const server = await TestServer.start({ dataDir: directory.path, args: ['--no-samples'] });
cleanup.defer(async () => void (await server.stop()));
const bareServer = cleanup.use(
  fork(join(import.meta.dirname, 'peers/bare-apollo.js'), { env: { NODE_ENV: 'production' } }),
);
const [bareUrl] = await once(bareServer, 'message');

const csv = generateCsv(50_000, 9);
await server.upload('name=load', csv);
const [header, ...records] = csv.split('\n', BATCH_ROW_COUNT + 1).map((line) => line.split(',').slice(0, -1));
const rows = records.map((cells) => cells.map((cell) => (Number.isNaN(Number(cell)) ? cell : Number(cell))));
const inputs = rows
  .slice(0, 200)
  .map((cells) => ({ values: header.map((column, index) => ({ column, value: cells[index] })) }));
const singleBodies = inputs.map((variables) => JSON.stringify({ query: PREDICT, variables }));

const models = await Promise.all([3, 8].map((maxDepth) => server.train('load', 'y', { algorithm: 'cart', maxDepth })));
/** For each input, the response of each model on an idle server. */
const expectedResponses = inputs.map((): unknown[] => []);
for (const model of models) {
  await server.execute(SET_ALIAS, { model });
  for (const [index, variables] of inputs.entries())
    expectedResponses[index].push({ model: await server.execute(PREDICT, variables) });
}

const bareBodies = [JSON.stringify({ query: '{ prediction }' })];
await generateLoad(bareUrl, bareBodies, seconds);
await generateLoad(server.url, singleBodies, seconds);
const ratios: number[] = [];
for (let round = 0; round < ROUND_COUNT; round++) {
  const bare = await generateLoad(bareUrl, bareBodies, seconds / ROUND_COUNT);
  const single = await generateLoad(server.url, singleBodies, seconds / ROUND_COUNT);
  printLoad('Bare Apollo resolver', bare);
  printLoad('predict by alias', single);
  ratios.push(single.requestsPerSecond / bare.requestsPerSecond);
}
const ratio = ratios.sort((a, b) => a - b)[ROUND_COUNT >> 1];
console.log(`Median ratio: ${ratio.toFixed(2)} (target: ${MIN_RATE_RATIO})`);

const batchBody = JSON.stringify({ query: PREDICT_ROWS, variables: { columns: header, rows } });
const batch = await generateLoad(server.url, [batchBody], seconds);
const rowsPerSecond = Math.round(batch.requestsPerSecond * BATCH_ROW_COUNT);
printLoad(`predictRows, ${BATCH_ROW_COUNT} × ${header.length}`, batch);
console.log(`${rowsPerSecond} rows/s (target: ${MIN_ROWS_PER_SECOND})`);

const servedCounts = models.map(() => 0);
let [isLoading, moveCount] = [true, 0];
const moving = (async (): Promise<void> => {
  for (; isLoading; await sleep(MOVE_INTERVAL_MS)) await server.execute(SET_ALIAS, { model: models[moveCount++ % 2] });
})();
const moved = await generateLoad(server.url, singleBodies, seconds, (data, index) => {
  const model = expectedResponses[index].findIndex((expected) => isDeepStrictEqual(data, expected));
  if (model >= 0) servedCounts[model]++;
  return model >= 0;
});
isLoading = false;
await moving;
printLoad(`predict during ${moveCount} moves of the alias (${servedCounts.join(' + ')} correct responses)`, moved);
if (ratio < MIN_RATE_RATIO || rowsPerSecond < MIN_ROWS_PER_SECOND || servedCounts.includes(0)) process.exitCode = 1;
