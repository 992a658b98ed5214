import { createHmac } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { request as requestHttp } from 'node:http';
import { request as requestHttps } from 'node:https';
import { connect } from 'node:net';
import { pipeline } from 'node:stream';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { createServer } from 'node:tls';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { WebSocket } from 'ws';
import { createTempDirectory } from '../../../../testing/cli.ts';
import { createCertificate } from '../../../../testing/services/certificates.ts';
import { TestServer } from '../../testing/server.ts';
import { requestOverSocket } from '../../testing/socket.ts';

const scratch = createTempDirectory();
const TOKEN = 'a-token-of-enough-length';
const PUBLIC_HOST = 'trees.example';
const LIST_QUERY = '{ datasets { name } }';
const SEGMENT_QUERY =
  'query ($condition: Condition) { dataset(name: "drug200") { segment(condition: $condition) { rowCount } } }';
const JSON_TYPE = { 'content-type': 'application/json' };
let server: TestServer;

beforeAll(async () => {
  const args = ['--origins', `https://${PUBLIC_HOST}`];
  server = await TestServer.start({ dataDir: scratch('data'), args, env: { LEAFWISE_TOKEN: TOKEN } });
  server.headers = { authorization: `Bearer ${TOKEN}` };
});
afterAll(async () => {
  await server.stop();
  expect(server.output).not.toContain('internal error');
});

const nest = (open: string, inner: string, close: string, depth: number) =>
  open.repeat(depth) + inner + close.repeat(depth);
const nestCondition = (depth: number) =>
  nest('{"kind":"and","conditions":[', '{"kind":"set","column":"Sex","values":["F"]}', ']}', depth);

async function postText(body: string, path = '/graphql') {
  const response = await server.fetch(path, { method: 'POST', headers: JSON_TYPE, body });
  const { data, errors } = await response.json();
  return { status: response.status, code: errors?.[0].extensions.code, data };
}

/** Returns a function that sends one message as text and resolves with the reply. */
async function openSocket(url: string, options: object, payload?: object) {
  const socket = new WebSocket(`${url.replace('http', 'ws')}/graphql`, 'graphql-transport-ws', options);
  await once(socket, 'open');
  const messages = [];
  socket.on('message', (data) => messages.push(JSON.parse(String(data))));
  const send = async (message: string) => {
    const find = () => messages.find(({ type }) => type !== 'complete');
    messages.length = 0;
    socket.send(message);
    while (!find()) await once(socket, 'message');
    return find();
  };
  await send(JSON.stringify({ type: 'connection_init', payload }));
  return Object.assign(send, { [Symbol.dispose]: () => socket.terminate() });
}

const createSubscribeMessage = (payload: string) =>
  `{"type":"subscribe","id":"${crypto.randomUUID()}","payload":${payload}}`;

test('ignores an upgrade to a protocol other than WebSocket', async () => {
  const upgrade = {
    connection: 'Upgrade, HTTP2-Settings',
    upgrade: 'h2c',
    'http2-settings': 'AAMAAABkAAQCAAAAAAIAAAAA',
  };
  const send = async (method: string, path: string, body?: string) => {
    const headers = { ...server.headers, ...JSON_TYPE, ...upgrade };
    const [response] = await once(requestHttp(server.url + path, { method, headers }).end(body), 'response');
    return [response.statusCode, JSON.parse(await text(response))];
  };
  expect(await send('GET', '/healthz')).toEqual([200, { status: 'ok' }]);
  expect(await send('POST', '/graphql', '{"query":"{ __typename }"}')).toEqual([
    200,
    { data: { __typename: 'Query' } },
  ]);
  expect(await send('POST', '/upload?name=upgraded', 'a,b\n1,x\n2,y\n')).toMatchObject([201, { rowCount: 2 }]);
});

test.each([
  [LIST_QUERY, 'Absent'],
  [`query A ${LIST_QUERY}`, 'Absent'],
  [`query A ${LIST_QUERY} query B ${LIST_QUERY}`, undefined],
])('rejects %s with the operation name %s', async (query, operationName) => {
  const code = 'OPERATION_RESOLUTION_FAILURE';
  expect(await postText(JSON.stringify({ query, operationName }))).toMatchObject({ status: 400, code });
  const { errors } = await requestOverSocket(server.url, query, { token: TOKEN, operationName });
  expect(errors[0].extensions.code).toBe(code);
});

test('rejects a subscription over HTTP, and names the transport', async () => {
  expect(await server.getError('subscription { jobChanged(id: "1") { id } }')).toMatchObject({
    code: 'BAD_REQUEST',
    message: expect.stringContaining('WebSocket'),
  });
});

describe('nesting', () => {
  const withCondition = (json: string) =>
    `{"query":${JSON.stringify(SEGMENT_QUERY)},"variables":{"condition":${json}}}`;
  const withQuery = (query: string) => JSON.stringify({ query });

  test.each([
    ['a condition of 130 levels', withCondition(nestCondition(130))],
    ['a condition of 50,000 levels', withCondition(nestCondition(50_000))],
    ['a list in a variable', withCondition(nest('[', '', ']', 1_000_000))],
    ['a list in a document', withQuery(`{ jobs(status: ${nest('[', '', ']', 2400)}) { id } }`)],
    ['unclosed lists', withQuery(`{ jobs(status: ${'['.repeat(100_000)}`)],
    ['an object in a document', withQuery(`{ jobs(status: ${nest('{a:', '1', '}', 1200)}) { id } }`)],
    ['a list type', withQuery(`query ($a: ${nest('[', 'Int', ']', 2400)}) { jobs(limit: $a) { id } }`)],
    ['selections', withQuery(nest('{a', '', '}', 1600))],
    ['inline fragments', withQuery(`{${nest('...{', '__typename', '}', 1600)}}`)],
  ])('rejects %s over HTTP and WebSocket', async (_, body) => {
    expect((await postText(body)).code).toBe('LIMIT_EXCEEDED');
    using send = await openSocket(server.url, {}, { token: TOKEN });
    const { payload } = await send(createSubscribeMessage(body));
    expect((payload.errors ?? payload)[0].extensions.code).toBe('LIMIT_EXCEEDED');
  });

  test('rejects deep parameters of a GET request', async () => {
    for (const parameters of [
      { query: SEGMENT_QUERY, variables: `{"condition":${nest('[', '', ']', 20_000)}}` },
      { query: `{ jobs(status: ${'['.repeat(4900)}` },
    ]) {
      const response = await server.fetch(`/graphql?${new URLSearchParams(parameters)}`, { headers: JSON_TYPE });
      expect((await response.json()).errors[0].extensions.code).toBe('LIMIT_EXCEEDED');
    }
  });

  test('accepts the deepest valid condition, and a long chain of fragments', async () => {
    const femaleCount =
      readFileSync(new URL('../../../../samples/drug200.csv', import.meta.url), 'utf8').split(',F,').length - 1;
    expect((await postText(withCondition(nestCondition(128)))).data.dataset.segment.rowCount).toBe(femaleCount);
    const chain = Array.from({ length: 600 }, (_, index) => `fragment f${index} on Query { ...f${index + 1} }`);
    expect(await server.execute(`{ ...f0 } ${chain.join(' ')} fragment f600 on Query { __typename }`)).toBe('Query');
    expect((await server.getError('{ ...a } fragment a on Query { ...a }')).code).not.toBe('INTERNAL');
  });

  test('handles deep JSON in a sign-in, a ping and a model file', async () => {
    for (const token of [nest('[', '', ']', 2000), '{"toString":1}'])
      expect((await postText(`{"token":${token}}`, '/session')).status).toBe(401);
    const deep = nest('[', '', ']', 200_000);
    using send = await openSocket(server.url, {}, { token: TOKEN });
    expect((await send(`{"type":"ping","payload":{"a":${deep}}}`)).type).toBe('pong');
    const [{ id }] = await server.execute('{ models { id } }');
    const file = await (await server.fetch(`/download/model?model=${id}`)).json();
    for (const training of [{ within: '@' }, { settings: { maxDepth: '@' } }, { settings: { ignore: '@' } }]) {
      const body = JSON.stringify({ ...file, training: { ...file.training, ...training } });
      const value = training.within ? nestCondition(50_000) : deep;
      const { code } = await server.upload('', body.replace('"@"', value), '/upload/model');
      expect(code).toBe(training.within ? 'LIMIT_EXCEEDED' : 'BAD_MODEL');
    }
  });
});

test.each([PUBLIC_HOST, `${PUBLIC_HOST}:443`])(
  'signs in behind a TLS proxy that forwards the host %s',
  async (host) => {
    const { certificateFile, keyFile } = createCertificate(scratch('tls'), PUBLIC_HOST);
    const cert = readFileSync(certificateFile);
    const proxy = createServer({ cert, key: readFileSync(keyFile) }, (socket) =>
      pipeline(socket, connect(Number(new URL(server.url).port), '127.0.0.1'), socket, () => undefined),
    ).listen(0, '127.0.0.1');
    await once(proxy, 'listening');
    const url = `https://127.0.0.1:${proxy.address().port}`;
    const tls = { ca: cert, servername: PUBLIC_HOST, agent: false };
    const headers = { host, origin: `https://${PUBLIC_HOST}`, ...JSON_TYPE };
    const send = async (method: string, path: string, body?: object) => {
      const request = requestHttps(url + path, { ...tls, method, headers });
      const [response] = await once(request.end(body && JSON.stringify(body)), 'response');
      return { status: response.statusCode, cookie: response.headers['set-cookie']?.[0], body: await text(response) };
    };
    try {
      expect((await send('POST', '/graphql', { query: LIST_QUERY })).status).toBe(401);
      const { cookie } = await send('POST', '/session', { token: TOKEN });
      expect(cookie).toMatch(/Max-Age=1209600;.*HttpOnly; Secure; SameSite=Strict/);
      headers.cookie = cookie.split(';')[0];
      expect((await send('POST', '/graphql', { query: LIST_QUERY })).body).toContain('drug200');
      expect((await send('GET', '/download/rows?dataset=profit')).status).toBe(200);
      using sendMessage = await openSocket(url, { ...tls, headers });
      expect((await sendMessage(createSubscribeMessage(JSON.stringify({ query: LIST_QUERY })))).type).toBe('next');
      expect((await send('DELETE', '/session')).cookie).toMatch(/=; .*Expires=Thu, 01 Jan 1970.*Secure/);
    } finally {
      proxy.close();
    }
  },
);

test('ends a session at its expiry, also on an open WebSocket', async () => {
  const expiry = Date.now() + 4000;
  const signature = createHmac('sha256', TOKEN).update(`session:${expiry}`).digest('base64url');
  const getAccess = async (session: string) =>
    (await (await fetch(`${server.url}/session`, { headers: { cookie: `leafwise-0=${session}` } })).json()).access;
  using send = await openSocket(server.url, { headers: { cookie: `leafwise-0=${expiry}.${signature}` } });
  const subscribe = () => send(createSubscribeMessage(JSON.stringify({ query: LIST_QUERY })));
  expect([await getAccess(`${expiry}.${signature}`), (await subscribe()).type]).toEqual(['write', 'next']);
  await sleep(expiry + 10 - Date.now());
  expect(await getAccess(`${expiry}.${signature}`)).toBeNull();
  expect(await getAccess(`${expiry + 1e6}.${signature}`)).toBeNull();
  expect((await subscribe()).payload[0].extensions.code).toBe('UNAUTHENTICATED');
});
