import { once } from 'node:events';
import { createServer, type RequestListener } from 'node:http';
import { expect, it, onTestFinished } from 'vitest';
import { findFreePort } from '../../../../../testing/services/free-port.ts';
import { createTrinoClient } from './client.ts';

const RESULT = JSON.stringify({ data: [[1]] });

/** Runs a query against a stand-in for a proxy in front of Trino. */
async function runQuery(listener: RequestListener, signal?: AbortSignal) {
  const server = createServer(listener).listen(0, '127.0.0.1');
  onTestFinished(() => void server.close().closeAllConnections());
  await once(server, 'listening');
  const address = new URL(`http://analyst:hunter2@127.0.0.1:${server.address().port}`);
  return (await Array.fromAsync(createTrinoClient(address, signal)('SELECT 1'))).flatMap(({ data = [] }) => data);
}

it.each([
  [429, () => '2'],
  [503, () => new Date(Date.now() + 3000).toUTCString()],
])('waits for the Retry-After of status %i', async (status, getRetryAfter) => {
  const times = [];
  const rows = await runQuery((_, response) => {
    if (times.push(Date.now()) > 1) response.end(RESULT);
    else response.writeHead(status, { 'Retry-After': getRetryAfter() }).end();
  });
  expect([rows, times.length]).toEqual([[[1]], 2]);
  expect(times[1] - times[0]).toBeGreaterThanOrEqual(2000);
});

it('retries a page through an outage of 7 s, and posts the query once', async () => {
  const methods = [];
  const recoveryTime = Date.now() + 7000;
  const rows = await runQuery(({ method, socket }, response) => {
    methods.push(method);
    if (method === 'POST') response.end(JSON.stringify({ nextUri: '/v1/statement/1' }));
    else if (Date.now() > recoveryTime) response.end(RESULT);
    else if (methods.length % 2 === 0) socket.destroy();
    else response.writeHead(502).end();
  });
  expect([rows, methods.lastIndexOf('POST')]).toEqual([[[1]], 0]);
});

it('fails if Retry-After exceeds the timeout, and can be cancelled while it waits', async () => {
  const respondBusy = (seconds: string) => (_, response) =>
    response.writeHead(429, { 'Retry-After': seconds }).end('Quota');
  await expect(runQuery(respondBusy('3600'))).rejects.toThrow('429 Too Many Requests: Quota (retry after 3600 s)');
  const start = Date.now();
  await expect(runQuery(respondBusy('100'), AbortSignal.timeout(300))).rejects.toThrow(/abort/i);
  expect(Date.now() - start).toBeLessThan(50_000);
});

it('reports the body of an error, without markup or credentials', async () => {
  const query = runQuery(({ headers }, response) =>
    response.writeHead(406).end(`<h1>Rejected</h1>\n<p>X-Forwarded-For is not allowed (${headers.authorization})</p>`),
  );
  await expect(query).rejects.toThrow('406 Not Acceptable: Rejected X-Forwarded-For is not allowed (Basic ***)');
});

it('stops retrying an address that has never answered', async () => {
  const start = Date.now();
  const pages = createTrinoClient(new URL(`http://127.0.0.1:${await findFreePort()}`))('SELECT 1');
  await expect(pages.next()).rejects.toMatchObject({ cause: { code: 'ECONNREFUSED' } });
  expect(Date.now() - start).toBeLessThan(50_000);
});
