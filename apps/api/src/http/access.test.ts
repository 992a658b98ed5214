import { createHash } from 'node:crypto';
import { mkdirSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { request } from 'node:http';
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { createTempDirectory } from '../../../../testing/cli.ts';
import { TestServer } from '../../testing/server.ts';
import { requestOverSocket } from '../../testing/socket.ts';
import { readSettings } from '../config/settings.ts';

const scratch = createTempDirectory();
const SAMPLE_COUNT = 5;
const LIST_QUERY = '{ datasets { name } }';
const DELETE_MUTATION = 'mutation { deleteDataset(dataset: "profit") }';

/** `fetch` does not allow setting `Host` or `Sec-Fetch-Site`. */
function requestStatus(server: TestServer, path: string, headers: object, body?: string): Promise<number> {
  return new Promise((resolve, reject) => {
    const options = {
      method: body === undefined ? 'GET' : 'POST',
      headers: { 'content-type': 'application/json', ...headers },
      agent: false,
    };
    request(server.url + path, options, (response) => resolve(response.resume().statusCode))
      .on('error', reject)
      .end(body);
  });
}

describe('on loopback', () => {
  let server: TestServer;
  const SCRIPT = 'self.ready = true';
  beforeAll(async () => {
    mkdirSync(scratch('pages/tree'), { recursive: true });
    for (const page of ['index', 'tree', '404'])
      scratch(`pages/${page}.html`, `<p>${page}</p><script src="/a.js"></script><script>${SCRIPT}</script>`);
    server = await TestServer.start({
      dataDir: scratch('open'),
      args: ['--max-upload', '1', '--dashboard-dir', scratch('pages'), '--log-level', 'debug'],
    });
  });
  afterAll(() => server.stop());

  test.each([
    { origin: 'https://elsewhere.example' },
    { origin: 'http://127.0.0.1:1' },
    { origin: 'null' },
    { 'sec-fetch-site': 'cross-site' },
    { host: 'rebound.example', origin: 'http://rebound.example' },
    { host: '127.0.0.1.rebound.example' },
  ])('rejects a request with %o on every route', async (headers) => {
    expect(await requestStatus(server, '/graphql', headers, JSON.stringify({ query: DELETE_MUTATION }))).toBe(403);
    expect(await requestStatus(server, '/upload?name=x', headers, 'a,b\n1,2\n')).toBe(403);
    expect(await requestStatus(server, '/download/rows?dataset=profit', headers)).toBe(403);
    expect((await requestOverSocket(server.url, LIST_QUERY, { headers })).failure.message).toContain('403');
    expect(await server.execute(LIST_QUERY)).toHaveLength(SAMPLE_COUNT);
  });

  test('accepts a same-origin request', async () => {
    const headers = { origin: server.url };
    expect(await requestStatus(server, '/graphql', headers, JSON.stringify({ query: LIST_QUERY }))).toBe(200);
    expect((await requestOverSocket(server.url, LIST_QUERY, { headers })).data.datasets).toHaveLength(SAMPLE_COUNT);
  });

  test.each([
    ['depth', `{ jobs(limit: 1) { dataset { ${'models { dataset { '.repeat(7)} id ${'} '.repeat(15)} } }`],
    [
      'aliases',
      `{ ${Array.from({ length: 101 }, (_, index) => `a${index}: __typename server { b${index}: version }`).join(' ')} }`,
    ],
    ['cost', '{ datasets { models { dataset { models { assess(dataset: "profit") { accuracy } } } } } }'],
    ['tokens', `{ server { ${'version '.repeat(6000)} } }`],
    [
      'fragments',
      `{ server { ...f0 } } ${Array.from({ length: 40 }, (_, index) => `fragment f${index} on Server { ...f${index + 1} ...f${index + 1} }`).join(' ')} fragment f40 on Server { version }`,
    ],
  ])('enforces the limit on %s over HTTP and WebSocket', async (_, query) => {
    expect((await server.getError(query)).code).toBe('LIMIT_EXCEEDED');
    expect((await requestOverSocket(server.url, query)).errors[0].extensions.code).toBe('LIMIT_EXCEEDED');
  });

  test('returns the same error codes over HTTP and WebSocket', async () => {
    for (const query of [
      '{ nothing }',
      '{',
      '{ dataset(name: "absent") { id } }',
      'query ($name: String!) { dataset(name: $name) { id } }',
      'subscription { jobChanged(id: "absent") { id } }',
    ]) {
      const code = query.startsWith('subscription') ? 'NOT_FOUND' : (await server.getError(query)).code;
      expect(code).not.toBe('INTERNAL');
      expect((await requestOverSocket(server.url, query)).errors[0].extensions.code).toBe(code);
    }
  });

  test('rejects bodies that exceed their size limit', async () => {
    const padding = ' '.repeat(5 * 2 ** 20);
    expect((await server.getError(LIST_QUERY + padding)).code).toBe('LIMIT_EXCEEDED');
    expect((await requestOverSocket(server.url, LIST_QUERY + padding)).failure).toBeDefined();
    expect(await server.upload('name=big', padding)).toMatchObject({ status: 413, code: 'LIMIT_EXCEEDED' });
    expect(await requestStatus(server, '/upload?name=big', { 'transfer-encoding': 'chunked' }, padding)).toBe(413);
  });

  test('leaves no file after an interrupted upload', async () => {
    const countFiles = () => readdirSync(scratch('open/files')).length;
    const initialCount = countFiles();
    const upload = request(`${server.url}/upload?name=cut`, { method: 'POST', headers: { 'content-length': 1000 } }).on(
      'error',
      () => undefined,
    );
    upload.write('a,b\n1,2\n');
    await vi.waitFor(() => expect(countFiles()).toBe(initialCount + 1), 10_000);
    upload.destroy();
    await vi.waitFor(() => expect(countFiles()).toBe(initialCount), 10_000);
    expect((await server.getError('{ dataset(name: "cut") { id } }')).code).toBe('NOT_FOUND');
  });

  test('allows only the inline scripts of each page', async () => {
    for (const [path, status, page] of [
      ['/', 200, 'index'],
      ['/tree?model=1', 200, 'tree'],
      ['/tree/', 200, 'tree'],
      ['/absent', 404, '404'],
    ]) {
      const response = await server.fetch(path);
      expect([response.status, await response.text()]).toEqual([status, expect.stringContaining(`<p>${page}</p>`)]);
      expect(response.headers.get('content-security-policy')).toContain(
        `script-src 'self' 'sha256-${createHash('sha256').update(SCRIPT).digest('base64')}';`,
      );
      expect(response.headers.get('x-content-type-options')).toBe('nosniff');
    }
    expect(await (await server.fetch('/graphql', { headers: { accept: 'text/html' } })).text()).toContain(
      'Leafwise API',
    );
  });

  test('compresses scripts if the client accepts gzip', async () => {
    const script = 'self.count += 1;'.repeat(500);
    scratch('pages/long.js', script);
    for (const encoding of ['gzip', 'identity']) {
      const response = await server.fetch('/long.js', { headers: { 'accept-encoding': encoding } });
      expect([response.headers.get('content-encoding') ?? 'identity', await response.text()]).toEqual([
        encoding,
        script,
      ]);
    }
  });

  test('exposes no path or stack trace in responses or logs', async () => {
    const responses = [
      await server.upload('name=odd&filename=../../odd.parquet', 'PAR1 not really'),
      await (
        await server.fetch('/graphql', { method: 'POST', headers: { 'content-type': 'application/json' }, body: '{' })
      ).json(),
      await (await server.fetch('/graphql', { method: 'POST', body: LIST_QUERY })).json(),
    ];
    expect(responses[0].status).toBe(400);
    expect(JSON.stringify(responses) + server.output).not.toMatch(/leafwise-test-|node_modules|\.js:\d|INTERNAL/);
    expect([(await server.fetch('/healthz')).status, (await server.fetch('/readyz')).status]).toEqual([200, 200]);
  });
});

describe('behind a public origin', () => {
  let server: TestServer;
  let tokens: { write: string; read: string };
  const PUBLIC_ORIGIN = 'https://trees.example';
  beforeAll(async () => {
    server = await TestServer.start({
      dataDir: scratch('closed'),
      args: ['--origins', PUBLIC_ORIGIN, '--log-level', 'debug'],
    });
    tokens = {
      write: readFileSync(scratch('closed/token'), 'utf8').trim(),
      read: readFileSync(scratch('closed/read-token'), 'utf8').trim(),
    };
  });
  afterAll(() => server.stop());

  test('rejects every request without a valid token', async () => {
    for (const headers of [
      {},
      { authorization: 'Bearer wrong' },
      { cookie: `leafwise-0=${Date.now() + 1e6}.forged` },
    ]) {
      server.headers = headers;
      expect((await server.getError(LIST_QUERY)).code).toBe('UNAUTHENTICATED');
      expect((await server.upload('name=x', 'a\n1\n')).status).toBe(401);
      expect((await server.fetch('/download/rows?dataset=profit')).status).toBe(401);
      expect((await requestOverSocket(server.url, LIST_QUERY, { headers })).failure.code).toBe(4403);
    }
    expect(statSync(scratch('closed/token')).mode & 0o077).toBe(0);
  });

  test('rejects writes with the read-only token', async () => {
    server.headers = { authorization: `Bearer ${tokens.read}` };
    expect(await server.execute('{ server { access } }')).toEqual({ access: 'read' });
    expect((await server.getError(DELETE_MUTATION)).code).toBe('FORBIDDEN');
    expect(
      (await requestOverSocket(server.url, DELETE_MUTATION, { token: tokens.read })).errors[0].extensions.code,
    ).toBe('FORBIDDEN');
    for (const route of ['/upload', '/upload/model', '/upload/score'])
      expect((await server.upload('', 'a\n1\n', route)).status).toBe(403);
    expect(await server.execute(LIST_QUERY)).toHaveLength(SAMPLE_COUNT);
  });

  test('issues a session cookie that contains no token and works on every transport', async () => {
    server.headers = {};
    const signIn = (token: string) =>
      server.fetch('/session', {
        method: 'POST',
        headers: { 'content-type': 'application/json', origin: PUBLIC_ORIGIN },
        body: JSON.stringify({ token }),
      });
    expect((await signIn('wrong')).status).toBe(401);
    const cookie = (await signIn(tokens.write)).headers.get('set-cookie');
    expect(cookie).toMatch(/HttpOnly; Secure; SameSite=Strict/);
    server.headers = { cookie: cookie.split(';')[0] };
    expect((await server.fetch('/download/rows?dataset=profit')).status).toBe(200);
    expect((await requestOverSocket(server.url, DELETE_MUTATION, { headers: server.headers })).errors).toBeUndefined();
    expect(await server.execute(LIST_QUERY)).toHaveLength(SAMPLE_COUNT - 1);
    for (const token of Object.values(tokens)) expect(cookie + server.output).not.toContain(token);
  });
});

test('shares one rate limit between HTTP and WebSocket', async () => {
  const server = await TestServer.start({ dataDir: scratch('slow'), args: ['--rate-limit', '1', '--no-samples'] });
  try {
    const responses = await Promise.all(Array.from({ length: 12 }, () => server.request(LIST_QUERY)));
    expect(responses.flatMap(({ errors }) => errors ?? []).map(({ extensions }) => extensions.code)).toEqual([
      'BUSY',
      'BUSY',
    ]);
    expect((await requestOverSocket(server.url, LIST_QUERY)).failure.message).toContain('429');
  } finally {
    await server.stop();
  }
});

test('requires a token on non-loopback addresses, and names invalid settings', () => {
  expect(
    ['127.0.0.1', 'localhost', '::1', '0.0.0.0', '::', 'trees.example'].map(
      (host) => readSettings({ host }, {}).needsToken,
    ),
  ).toEqual([false, false, false, true, true, true]);
  expect(readSettings({ port: 1 }, { LEAFWISE_PORT: '2', LEAFWISE_MAX_JOBS: '3' })).toMatchObject({
    port: 1,
    maxJobs: 3,
  });
  expect(() => readSettings({}, { LEAFWISE_PORT: 'eighty' })).toThrow(/^`port` must be/);
  expect(() => readSettings({}, { LEAFWISE_TOKEN: 'short' })).toThrow(/LEAFWISE_TOKEN/);
  for (const variable of ['LEAFWISE_TOKEN', 'LEAFWISE_READ_TOKEN'])
    expect(() => readSettings({}, { [variable]: '' })).toThrow(`${variable} is empty.`);
  expect(() => readSettings({}, { DATABASE_URL: 'mysql://secret@db' })).toThrow(/^DATABASE_URL must start/);
  expect(() => readSettings({ origins: ['trees.example/path'] }, {})).toThrow(
    expect.objectContaining({ message: expect.stringMatching(/^`origins` must/), details: { option: 'origins' } }),
  );
});
