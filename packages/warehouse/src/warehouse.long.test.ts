import pg from 'pg';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { TestServer } from '../../../apps/api/testing/server.ts';
import { createTempDirectory, runCli } from '../../../testing/cli.ts';
import { createCertificate } from '../../../testing/services/certificates.ts';
import { findFreePort } from '../../../testing/services/free-port.ts';
import { hasPostgres, startPostgres } from '../../../testing/services/postgres.ts';
import { hasTrino, startTrino, type TrinoCluster } from '../../../testing/services/trino.ts';
import { describeDataSourceContract, type EngineFixture } from '../testing/data-source-contract.ts';
import { loadCells } from '../testing/load-cells.ts';
import { createPeopleTable, INSERT_ROW_SQL } from '../testing/people.ts';

async function startPostgresFixture(): Promise<EngineFixture> {
  const server = await startPostgres();
  const client = new pg.Client(server.url);
  await client.connect();
  await createPeopleTable((sql) => client.query(sql), 'postgresql');
  return {
    location: { url: server.url, table: 'public.people' },
    hasSnapshots: true,
    insertRow: () => client.query(INSERT_ROW_SQL),
    stop: () => client.end().then(server.stop),
  };
}

describeDataSourceContract('PostgreSQL', startPostgresFixture, hasPostgres);

describe.skipIf(!hasTrino)('a Trino cluster', () => {
  const getPath = createTempDirectory();
  const PASSWORD = 'p@ss/w0rd%';
  const TABLE = 'memory.default.sales';
  const TREE = ['--target', 'sold', '--algorithm', 'cart', '--min-leaf', '1'];
  const certificate = createCertificate(getPath('tls'), '127.0.0.1');
  const env = { NODE_EXTRA_CA_CERTS: certificate.certificateFile, TRINO_PASSWORD: PASSWORD };
  let cluster: TrinoCluster;
  let secureUrl: string;
  const getUrl = (user: string) => `trino://${user}@127.0.0.1:${cluster.port}`;

  beforeAll(async () => {
    const port = await findFreePort();
    const tables = [
      { user: 'restricted', privileges: ['SELECT'], columns: [{ name: 'price', allow: false }] },
      { privileges: ['SELECT', 'INSERT', 'OWNERSHIP'] },
    ];
    cluster = await startTrino({
      security: { port, certificate, passwords: { analyst: PASSWORD }, rules: { tables } },
    });
    secureUrl = `trinos://analyst@127.0.0.1:${port}`;
    await cluster.query(`CREATE TABLE sales AS SELECT CAST(code AS char(5)) AS code, price, sold
      FROM (VALUES ('ab', 1, 'yes'), ('ab', 3, 'yes'), (' c', 2, 'no'), ('', 4, 'no')) AS v(code, price, sold)`);
  }, 900_000);
  afterAll(() => cluster?.stop());

  it('removes the padding of char(n), and reads only the permitted columns', async () => {
    const { cells } = await loadCells({ url: getUrl('restricted'), table: TABLE });
    expect(cells).toEqual({ code: ['ab', 'ab', ' c', null], sold: ['yes', 'yes', 'no', 'no'] });
  });

  it('is reached over HTTPS with a password from the CLI', () => {
    const runTrain = (url: string, variables: object) =>
      runCli(['train', url, '--table', TABLE, ...TREE, '--pull-cells', '0', '--json'], '', variables);
    const { leaves } = JSON.parse(runTrain(secureUrl, env).stdout);
    expect(leaves.map(({ rowCount }) => rowCount)).toEqual([2, 2]);
    const urlWithPassword = secureUrl.replace('@', `:${encodeURIComponent(PASSWORD)}@`);
    expect(JSON.parse(runTrain(urlWithPassword, { ...env, TRINO_PASSWORD: 'wrong' }).stdout).leaves).toEqual(leaves);
    expect(runTrain(secureUrl, { ...env, TRINO_PASSWORD: 'wrong' }).stderr).toMatch(/401.*Invalid credentials/);
    expect(runTrain(secureUrl, { TRINO_PASSWORD: PASSWORD }).stderr).toContain('self-signed certificate');
  });

  it('is attached, queried and trained on through the API', async () => {
    const source = { url: secureUrl, passwordVariable: 'SHOP_PASSWORD', tables: { sales: TABLE } };
    const server = await TestServer.start({
      dataDir: getPath('data'),
      args: ['--no-samples', '--sources', getPath('sources.json', JSON.stringify({ shop: source }))],
      env: { NODE_EXTRA_CA_CERTS: certificate.certificateFile, SHOP_PASSWORD: PASSWORD },
    });
    onTestFinished(() => server.stop());
    await server.execute('mutation { attachTable(source: "shop", table: "sales", wait: true) { id } }');
    const query = '{ dataset(name: "sales") { segment(query: "code = ab", target: "sold") { rowCount } } }';
    expect(await server.execute(query)).toEqual({ segment: { rowCount: 2 } });
    const id = await server.train('sales', 'sold', { algorithm: 'cart', minLeaf: 1 });
    expect(await server.execute(`{ model(id: "${id}") { leafCount } }`)).toEqual({ leafCount: 2 });
  });

  describeDataSourceContract('Trino', async () => {
    await createPeopleTable(cluster.query, 'trino');
    return {
      location: { url: getUrl('tester'), table: 'memory.default.people' },
      insertRow: () => cluster.query(INSERT_ROW_SQL),
      stop: () => cluster.query('DROP TABLE people'),
    };
  });
});
