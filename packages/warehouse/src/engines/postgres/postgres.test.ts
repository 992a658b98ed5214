import { spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { train } from '@leafwise/tree-core';
import pg from 'pg';
import { afterAll, afterEach, beforeAll, describe, expect, it, vi } from 'vitest';
import { TestServer } from '../../../../../apps/api/testing/server.ts';
import { createTempDirectory, runCli } from '../../../../../testing/cli.ts';
import { createCertificate } from '../../../../../testing/services/certificates.ts';
import { findFreePort } from '../../../../../testing/services/free-port.ts';
import { hasPostgres, type Postgres, startPostgres } from '../../../../../testing/services/postgres.ts';
import { loadCells } from '../../../testing/load-cells.ts';
import { assertValidLocation, withWarehouseTable } from '../../index.ts';
import { connectPostgres } from './connect.ts';

const getPath = createTempDirectory();
const IS_ENCRYPTED_SQL = 'SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()';

it.each([
  ['h/d?sslmode=verify', /invalid sslmode/],
  ['h/d?sslmod=verify-full', /unsupported parameter "sslmod"/],
  ['h/d?gssencmode=require', /unsupported/],
  ['h/d?sslrootcert=system&sslmode=require', /requires sslmode=verify-full/],
  ['a,b,c/d?port=1,2', /one port/],
  ['h:port/d', /invalid host or port/],
])('rejects the URL that ends with %s', (rest, message) => {
  expect(() => assertValidLocation({ url: `postgresql://u:hunter2@${rest}`, table: 't' })).toThrow(message);
});

describe.skipIf(!hasPostgres)('PostgreSQL', () => {
  const [certificate, otherCertificate] = ['localhost', 'other'].map((name) => createCertificate(getPath('tls'), name));
  let server: Postgres;
  let client: pg.Client;
  const getUrl = (user: string, search = '', host = '127.0.0.1') =>
    `postgresql://${user}@${host}:${server.port}/postgres?${search}`;

  beforeAll(async () => {
    const hbaRules = [
      'hostnossl all tls_only all reject',
      'hostssl all plain_only all reject',
      'host all scram all scram-sha-256',
      'hostssl all localhost all cert',
    ];
    server = await startPostgres({ certificate, hbaRules });
    client = new pg.Client(server.url);
    await client.connect();
    await client.query(`CREATE ROLE tls_only LOGIN SUPERUSER; CREATE ROLE plain_only LOGIN; CREATE ROLE localhost LOGIN;
      CREATE ROLE scram LOGIN SUPERUSER PASSWORD 'p@ss:/word'; CREATE ROLE analyst LOGIN;
      CREATE TABLE staff AS SELECT * FROM (VALUES (30, 'x', 1234.5::money), (40, 'y', (-2)::money)) AS v(age, ssn, pay);
      GRANT SELECT (age, pay) ON staff TO analyst`);
  });
  afterAll(() => client.end().then(server.stop));
  afterEach(() => vi.unstubAllEnvs());

  /** Asserts that psql and Leafwise both have the outcome `expected`. */
  async function expectOutcome(url: string, expected: 'tls' | 'plain' | 'refused') {
    const { status, stdout } = spawnSync('psql', ['-XwtAc', IS_ENCRYPTED_SQL, url], { encoding: 'utf8' });
    const actual = await connectPostgres(url).then(
      async ({ client }) =>
        (await client.query(IS_ENCRYPTED_SQL).finally(() => client.end())).rows[0].ssl ? 'tls' : 'plain',
      () => 'refused',
    );
    const reference = status !== 0 ? 'refused' : stdout.trim() === 't' ? 'tls' : 'plain';
    expect({ url, actual, reference }).toEqual({ url, actual: expected, reference: expected });
  }

  it.each([
    ['', 'tls', 'tls', 'plain'],
    ['sslmode=disable', 'plain', 'refused', 'plain'],
    ['sslmode=allow', 'plain', 'tls', 'plain'],
    ['sslmode=prefer', 'tls', 'tls', 'plain'],
    ['sslmode=require', 'tls', 'tls', 'refused'],
    ['ssl=true', 'tls', 'tls', 'refused'],
    ['sslmode=verify-ca', 'refused', 'refused', 'refused'],
    ['sslmode=verify-full', 'refused', 'refused', 'refused'],
  ])('selects the transport as psql does for "%s"', async (search, ...outcomes) => {
    for (const [index, user] of ['postgres', 'tls_only', 'plain_only'].entries())
      await expectOutcome(getUrl(user, search), outcomes[index]);
  });

  it('verifies certificates as psql does', async () => {
    const [trusted, untrusted] = [certificate, otherCertificate].map((item) => `sslrootcert=${item.certificateFile}`);
    await expectOutcome(getUrl('postgres', `sslmode=require&${trusted}`), 'tls');
    await expectOutcome(getUrl('postgres', `sslmode=require&${untrusted}`), 'refused');
    await expectOutcome(getUrl('postgres', `sslmode=verify-ca&${trusted}`), 'tls');
    await expectOutcome(getUrl('postgres', `sslmode=verify-ca&${untrusted}`), 'refused');
    await expectOutcome(getUrl('postgres', `sslmode=verify-full&${trusted}`), 'refused');
    await expectOutcome(getUrl('postgres', `sslmode=verify-full&${trusted}`, 'localhost'), 'tls');
    await expectOutcome(getUrl('localhost', 'sslmode=require'), 'refused');
    const identity = `sslcert=${certificate.certificateFile}&sslkey=${certificate.keyFile}`;
    await expectOutcome(getUrl('localhost', `sslmode=require&${identity}`), 'tls');
    vi.stubEnv('PGSSLMODE', 'verify-ca');
    await expectOutcome(getUrl('postgres'), 'refused');
    vi.stubEnv('PGSSLROOTCERT', certificate.certificateFile);
    await expectOutcome(getUrl('postgres'), 'tls');
  });

  it('finds a password and requires channel binding as psql does', async () => {
    const user = `scram:${encodeURIComponent('p@ss:/word')}`;
    await expectOutcome(getUrl(user, 'channel_binding=require'), 'tls');
    await expectOutcome(getUrl(user, 'channel_binding=require&sslmode=disable'), 'refused');
    await expectOutcome(getUrl('postgres', 'channel_binding=require'), 'refused');
    await expectOutcome(getUrl('scram'), 'refused');
    writeFileSync(getPath('pgpass'), '127.0.0.1:*:postgres:scram:p@ss\\:/word\n', { mode: 0o600 });
    vi.stubEnv('PGPASSFILE', getPath('pgpass'));
    await expectOutcome(getUrl('scram'), 'tls');
  });

  it('connects to a socket, and to the first suitable host of a list, as psql does', async () => {
    const { port, socketDirectory } = server;
    const hosts = `127.0.0.1:${await findFreePort()},127.0.0.1`;
    await expectOutcome(getUrl('postgres', 'sslmode=require', encodeURIComponent(socketDirectory)), 'plain');
    await expectOutcome(`postgresql://postgres@/postgres?host=${socketDirectory}&port=${port}`, 'plain');
    await expectOutcome(`postgresql:///?host=${socketDirectory}&port=${port}&user=postgres`, 'plain');
    for (const kind of ['any', 'read-write', 'primary', 'prefer-standby'])
      await expectOutcome(getUrl('postgres', `target_session_attrs=${kind}`, hosts), 'tls');
    for (const kind of ['read-only', 'standby'])
      await expectOutcome(getUrl('postgres', `target_session_attrs=${kind}`, hosts), 'refused');
    const { status, stderr } = runCli(['describe', getUrl('scram:hunter2', '', hosts), '--table', 'hunter2']);
    expect([status, stderr]).toEqual([1, expect.stringMatching(/ECONNREFUSED.*password authentication failed/)]);
    expect(stderr).not.toContain('hunter2');
  });

  it('takes the same URLs in a sources file and in DATABASE_URL', async () => {
    const hosts = `127.0.0.1:${await findFreePort()},127.0.0.1`;
    const source = { url: getUrl('scram', '', hosts), passwordVariable: 'HR_PASSWORD', tables: { staff: 'staff' } };
    const api = await TestServer.start({
      dataDir: getPath('data'),
      args: ['--no-samples', '--sources', getPath('sources.json', JSON.stringify({ hr: source }))],
      env: { DATABASE_URL: getUrl('tls_only', 'sslmode=require', hosts), HR_PASSWORD: 'p@ss:/word' },
    });
    const mutation = 'mutation { attachTable(source: "hr", table: "staff", wait: true) { dataset { rowCount } } }';
    expect(await api.execute(mutation).finally(() => api.stop())).toEqual({ dataset: { rowCount: 2 } });
  });

  it('reads only the granted columns, and money as a number', async () => {
    const location = { url: getUrl('analyst'), table: 'staff' };
    const cells = { age: [30, 40], pay: [1234.5, -2] };
    expect(await loadCells(location, { ignore: ['ssn'] })).toMatchObject({ cells, notices: [] });
    expect(await loadCells(location)).toMatchObject({ cells, notices: [expect.stringMatching(/privilege: "ssn"/)] });
    expect((await loadCells(location, { categorical: ['pay'] })).cells.pay).toEqual(['$1,234.50', '-$2.00']);
    const { cause } = await loadCells({ ...location, url: getUrl('plain_only') }).catch((error) => error);
    expect(cause.message).toContain('permission denied');
  });

  it('grows the tree of memory on values whose products underflow', async () => {
    await client.query(`CREATE TABLE extremes AS SELECT
      CAST(CASE n % 4 WHEN 0 THEN 1e200 WHEN 1 THEN 0 ELSE n * 1e-200 END AS double precision) AS wide,
      CAST(CASE WHEN n < 200 THEN (n % 2 * 2 - 1) * 1e-200 ELSE n % 2 * 2 - 1 END AS double precision) AS centered,
      CAST((n % 7 - 3) * 1e-200 AS double precision) AS tiny, CASE WHEN n % 3 = 0 THEN 1e-400 ELSE n END AS exact,
      CASE WHEN n % 4 > 1 AND n > 150 OR n % 7 = 0 THEN 'high' ELSE 'low' END AS class FROM generate_series(0, 399) AS n`);
    await withWarehouseTable({ url: server.url, table: 'extremes' }, { pullCells: 0 }, async (source) => {
      const table = await source.load();
      expect([...table.columns[2].values.subarray(2, 5)]).toEqual([-1e-200, 0, 1e-200]);
      for (const target of ['class', 'centered']) {
        const request = { target, task: target === 'class' ? undefined : 'regression', algorithm: 'cart', maxDepth: 2 };
        const [actual, expected] = [await source.train(request), train(table, request)];
        expect([actual.tree.feature, actual.tree.keys]).toEqual([expected.tree.feature, expected.tree.keys]);
        await source.profileTable({ target });
      }
      await expect(source.train({ target: 'tiny', task: 'regression' })).rejects.toThrow(/range is below 1e-150/);
    });
  });

  it('outlasts idle_in_transaction_session_timeout', async () => {
    await client.query("ALTER ROLE analyst SET idle_in_transaction_session_timeout = '200ms'");
    await withWarehouseTable({ url: getUrl('analyst'), table: 'staff' }, {}, async (source) => {
      await sleep(600);
      expect((await source.load()).rowCount).toBe(2);
    });
  });
});
