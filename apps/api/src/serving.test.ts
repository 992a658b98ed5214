import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { createTempDirectory } from '../../../testing/cli.ts';
import { generateCsv } from '../testing/generate-csv.ts';
import { TestServer } from '../testing/server.ts';

const scratch = createTempDirectory();
const [WRITE_TOKEN, READ_TOKEN] = ['w'.repeat(20), 'r'.repeat(20)];
const CSV = generateCsv(2000, 2);
const parseCsv = (text) =>
  text
    .trim()
    .split(/\r?\n/)
    .map((line) => line.split(','));
const [HEADER, ...ROWS] = parseCsv(CSV);
const PREDICT_ROWS = `query ($columns: [String!]!, $rows: [CellList!]!, $options: ScoringOptions, $requireColumns: Boolean) { model(alias: "tree") {
  predictRows(columns: $columns, rows: $rows, options: $options, requireColumns: $requireColumns) { predictions classes estimates leaves reasons absentColumns }
} }`;
let server: TestServer;
let tree: string;
let forest: string;

beforeAll(async () => {
  const env = { LEAFWISE_TOKEN: WRITE_TOKEN, LEAFWISE_READ_TOKEN: READ_TOKEN };
  server = await TestServer.start({ dataDir: scratch('data'), args: ['--no-samples'], env });
  server.headers = { authorization: `Bearer ${WRITE_TOKEN}` };
  for (const name of ['rows', '100% Other', 'another']) await server.upload(`name=${encodeURIComponent(name)}`, CSV);
  tree = await server.train('rows', 'y', { algorithm: 'cart', maxDepth: 3 });
  forest = await server.train('rows', 'y', { algorithm: 'forest', trees: 3, maxDepth: 2 });
  await server.train('another', 'x0', { algorithm: 'cart', maxDepth: 1 });
  await server.execute(`mutation { setModelAlias(alias: "tree", model: "${tree}") { step } }`);
});
afterAll(() => server?.stop());

describe('predict, predictRows and /upload/score', () => {
  /** For each of the three: the probability of `yes` and the absent columns, or the error. */
  async function predictEverywhere(record: Record<string, unknown>, requireColumns = false) {
    const [columns, cells] = [Object.keys(record), Object.values(record)];
    const values = columns.map((column) => ({ column, value: record[column] }));
    const single = await server.request(
      `query ($values: [ColumnValue!]) { model(alias: "tree") { predict(values: $values, requireColumns: ${requireColumns}) { estimates absentColumns } } }`,
      { values },
    );
    const batch = await server.request(PREDICT_ROWS, { columns, rows: [cells], requireColumns });
    const file = await server.fetch(`/upload/score?alias=tree&requireColumns=${requireColumns}`, {
      method: 'POST',
      body: `${columns}\n${cells}\n`,
    });
    const toError = ({ errors: [{ message, extensions }] }) => ({ message, ...extensions });
    const toResult = (probability, absentColumns) => ({ probability: Number(probability).toFixed(10), absentColumns });
    const { predict } = single.data?.model ?? {};
    const { predictRows } = batch.data?.model ?? {};
    return [
      predict ? toResult(predict.estimates[1], predict.absentColumns) : toError(single),
      predictRows ? toResult(predictRows.estimates[0][1], predictRows.absentColumns) : toError(batch),
      file.ok
        ? toResult(parseCsv(await file.text())[1].at(-2), file.headers.get('Leafwise-Absent-Columns')?.split(',') ?? [])
        : toError(await file.json()),
    ];
  }

  test.each([
    ['an extra column', { id: 'c1', X0: 70, x1: 3, zone: 'NORTH' }, false, { absentColumns: [] }],
    ['a missing value', { x0: null, x1: 3, zone: 'north' }, true, { absentColumns: [] }],
    ['an absent column', { x1: 3, zone: 'north' }, false, { absentColumns: ['x0'] }],
    ['an absent column that is required', { x1: 3, zone: 'north' }, true, { code: 'UNKNOWN_COLUMN', columns: ['x0'] }],
    ['a misspelled column', { xo: 70, x1: 3, zone: 'north' }, false, { code: 'UNKNOWN_COLUMN', extraColumns: ['xo'] }],
  ])('agree on %s', async (_, record, requireColumns, expected) => {
    const [first, ...others] = await predictEverywhere(record, requireColumns);
    expect(first).toMatchObject(expected);
    expect(others).toEqual([first, first]);
  });

  test('give the same labels, probabilities, leaves and reasons for a table, with options', async () => {
    const options = { class: 'yes', threshold: 0.2, prior: ['yes=0.3'], reasons: 1 };
    const { predictRows } = await server.execute(PREDICT_ROWS, { columns: HEADER, rows: ROWS, options });
    const url = '/upload/score?alias=tree&class=yes&threshold=0.2&prior=yes%3D0.3&reasons=1&format=jsonl';
    const lines = (await (await server.fetch(url, { method: 'POST', body: CSV })).text()).trim().split('\n');
    const scored = lines.map((line) => JSON.parse(line));
    expect(predictRows).toEqual({
      predictions: scored.map(({ prediction }) => prediction),
      classes: ['no', 'yes'],
      estimates: scored.map(({ p_no, p_yes }) => [p_no, p_yes]),
      leaves: scored.map(({ leaf }) => leaf),
      reasons: scored.map(({ reason_1 }) => [reason_1]),
      absentColumns: [],
    });
  });

  test('answer concurrent single predictions separately, of which one is invalid', async () => {
    const createField = (value, index) =>
      `p${index}: model(alias: "tree") { predict(values: [{ column: "x0", value: ${value} }]) { estimates } }`;
    const { data } = await server.request(`{ ${[1, 99].map(createField).join(' ')} }`);
    const { predictRows } = await server.execute(PREDICT_ROWS, { columns: ['x0'], rows: [[1], [99]] });
    expect([data.p0.predict.estimates[1], data.p1.predict.estimates[1]]).toEqual(
      predictRows.estimates.map(([, probability]) => expect.closeTo(probability, 12)),
    );
    const { errors } = await server.request(`{ ${[1, '"many"'].map(createField).join(' ')} }`);
    expect(errors).toMatchObject([{ path: ['p1', 'predict'], extensions: { code: 'COLUMN_TYPE' } }]);
  });

  test('take 0 to 10,000 rows in a batch', async () => {
    const createVariables = (length) => ({ columns: ['x0'], rows: Array.from({ length }, (_, row) => [row]) });
    for (const length of [0, 10_000])
      expect((await server.execute(PREDICT_ROWS, createVariables(length))).predictRows.predictions).toHaveLength(
        length,
      );
    expect((await server.getError(PREDICT_ROWS, createVariables(10_001))).code).toBe('LIMIT_EXCEEDED');
    for (const rows of [[7], [[{}]]])
      expect((await server.getError(PREDICT_ROWS, { columns: ['x0'], rows })).message).toMatch(
        /^A Cell(List)? must be/,
      );
  });
});

test('compares a model with the version that an alias serves', async () => {
  const query = `query ($columns: [String!]!, $rows: [CellList!]!) { model(id: "${forest}") {
    predictRows(columns: $columns, rows: $rows) { predictions } comparePredictions(baseline: "${tree}@1", dataset: "rows") { rowCount changedCount }
  } }`;
  const variables = { columns: HEADER, rows: ROWS };
  const served = (await server.execute(PREDICT_ROWS, variables)).predictRows.predictions;
  const { predictRows, comparePredictions } = await server.execute(query, variables);
  const changedCount = served.filter((label, row) => label !== predictRows.predictions[row]).length;
  expect(comparePredictions).toEqual({ rowCount: ROWS.length, changedCount });
});

describe('lists', () => {
  const listValues = async (call: string, key = 'name') =>
    (await server.execute(`{ ${call} { ${key} } }`)).map((item) => item[key]);

  test.each(['datasets', 'models', 'jobs'])('%s are paged', async (name) => {
    const ids = await listValues(name, 'id');
    expect(await listValues(`${name}(offset: 1, limit: 2)`, 'id')).toEqual(ids.slice(1, 3));
    expect(await listValues(`${name}(limit: 0)`, 'id')).toEqual([]);
    expect(await server.getError(`{ ${name}(offset: -1) { id } }`)).toMatchObject({
      code: 'BAD_OPTION',
      option: 'offset',
    });
  });

  test('are filtered before they are paged', async () => {
    expect(await listValues('datasets(search: "OTHER", offset: 1)')).toEqual(['100% Other']);
    expect(await listValues('datasets(search: "%")')).toEqual(['100% Other']);
    expect(await listValues('models(dataset: "rows", kind: tree)', 'id')).toEqual([tree]);
    expect(await listValues('models(target: "y", limit: 1)', 'id')).toEqual([forest]);
    expect(await listValues(`modelAliases(model: "${forest}")`)).toEqual([]);
    const { models } = await server.execute('{ dataset(name: "rows") { models(offset: 1) { id } } }');
    expect(models).toEqual([{ id: tree }]);
  });

  test('of nodes are filtered and paged', async () => {
    const listNodes = async (parameters) =>
      (
        await server.execute(
          `{ model(id: "${tree}") { nodes${parameters} { id parent depth isLeaf rowCount split { column } } } }`,
        )
      ).nodes;
    const nodes = await listNodes('');
    expect(await listNodes('(offset: 2, limit: 3)')).toEqual(nodes.slice(2, 5));
    expect(await listNodes('(filter: { isLeaf: true }, offset: 1)')).toEqual(
      nodes.filter(({ isLeaf }) => isLeaf).slice(1),
    );
    expect(await listNodes('(filter: { column: "zone" })')).toEqual(
      nodes.filter(({ split }) => split?.column === 'zone'),
    );
    expect(await listNodes('(filter: { subtree: 1, maxDepth: 2 })')).toEqual(
      nodes.filter(({ id, parent }) => id === 1 || parent === 1),
    );
  });
});

test('selects columns of a profile and of a page of rows', async () => {
  const querySelection = (columns) =>
    server.execute(`{ dataset(name: "rows") {
      profile(target: "y", columns: ${columns}) { columns { name mean byTarget { count } } } rows(page: { limit: 1 }, columns: ${columns}) { columns rows { cells } }
    } }`);
  const [all, selected] = [await querySelection('null'), await querySelection('["ZONE", "x0"]')];
  expect(selected.profile.columns).toEqual([all.profile.columns[2], all.profile.columns[0]]);
  expect(selected.rows).toEqual({ columns: ['zone', 'x0'], rows: [{ cells: [ROWS[0][2], Number(ROWS[0][0])] }] });
  await expect(querySelection('["absent"]')).rejects.toThrow('UNKNOWN_COLUMN');
});

test('addresses a dataset by id in queries, mutations and URLs, across a rename', async () => {
  const { id } = await server.upload('name=first', CSV);
  await server.execute(`mutation { renameDataset(dataset: "${id}", name: "second") { id } }`);
  expect(await server.upload(`name=${id}&mode=append`, CSV)).toMatchObject({ id, name: 'second', rowCount: 4000 });
  expect(await server.execute(`{ dataset(id: "${id}") { name } }`)).toEqual({ name: 'second' });
  expect(await server.execute(`{ jobs(dataset: "${id}") { kind } }`)).toEqual([{ kind: 'append' }, { kind: 'import' }]);
  expect((await server.fetch(`/download/rows?dataset=${id}`)).status).toBe(200);
  expect((await server.getError('{ dataset(id: "second") { id } }')).code).toBe('NOT_FOUND');
  for (const call of ['dataset', 'model', `model(id: "${tree}", alias: "tree")`])
    expect((await server.getError(`{ ${call} { id } }`)).code).toBe('BAD_OPTION');
});

test.each(['gzip', 'br', 'identity'])('responds with the encoding %s', async (encoding) => {
  const headers = { 'accept-encoding': encoding, 'content-type': 'application/json' };
  const body = JSON.stringify({ query: PREDICT_ROWS, variables: { columns: HEADER, rows: ROWS } });
  const batch = await server.fetch('/graphql', { method: 'POST', headers, body });
  const file = await server.fetch('/download/rows?dataset=rows', { headers });
  for (const response of [batch, file]) expect(response.headers.get('content-encoding') ?? 'identity').toBe(encoding);
  expect((await batch.json()).data.model.predictRows.predictions).toHaveLength(ROWS.length);
  expect(parseCsv(await file.text())).toHaveLength(ROWS.length + 1);
});

describe('access', () => {
  const sendWithToken = async (token: string, query: string) => {
    const headers = { authorization: `Bearer ${token}`, 'content-type': 'application/json' };
    const { errors } = await (
      await server.fetch('/graphql', { method: 'POST', headers, body: JSON.stringify({ query }) })
    ).json();
    return errors?.[0].extensions.code;
  };

  test('lets the read-only token predict by alias, but not change one', async () => {
    const query = '{ model(alias: "tree") { predictRows(columns: ["x0"], rows: [[1]]) { predictions } } }';
    expect([await sendWithToken(READ_TOKEN, query), await sendWithToken('invalid', query)]).toEqual([
      undefined,
      'UNAUTHENTICATED',
    ]);
    for (const call of [
      `setModelAlias(alias: "tree", model: "${forest}") { step }`,
      'rollbackModelAlias(alias: "tree") { step }',
      'deleteModelAlias(alias: "tree")',
    ])
      expect(await sendWithToken(READ_TOKEN, `mutation { ${call} }`)).toBe('FORBIDDEN');
  });

  test.each([
    [{ authorization: '' }, 401],
    [{ authorization: `Bearer ${READ_TOKEN}` }, 200],
    [{ origin: 'https://elsewhere.example' }, 403],
  ])('to /metrics with %j has the status %i', async (headers, status) => {
    expect((await server.fetch('/metrics', { headers })).status).toBe(status);
  });
});

test('counts requests, errors, rows and jobs in /metrics, under labels that no client chooses', async () => {
  const readMetrics = async () => {
    const lines = (await (await server.fetch('/metrics')).text()).matchAll(/^([a-z].*) (\S+)$/gm);
    return new Map(lines.map(([, series, value]) => [series, Number(value)]));
  };
  const before = await readMetrics();
  await server.execute(PREDICT_ROWS, { columns: HEADER, rows: ROWS });
  await server.getError('{ model(alias: "secret-name") { id } }');
  await server.train('rows', 'y', { maxDepth: 1 });
  await (await server.fetch('/download/secret-name')).text();
  const after = await readMetrics();
  const increases = {
    'leafwise_http_requests_total{route="/graphql",method="POST",status="200"}': 3,
    'leafwise_http_requests_total{route="/download",method="GET",status="404"}': 1,
    'leafwise_http_request_duration_seconds_count{route="/graphql"}': 3,
    'leafwise_graphql_errors_total{code="NOT_FOUND"}': 1,
    'leafwise_predicted_rows_total{source="predictRows"}': ROWS.length,
    'leafwise_jobs_total{kind="train",status="succeeded"}': 1,
    'leafwise_jobs{status="running"}': 0,
  };
  for (const [series, increase] of Object.entries(increases))
    expect(after.get(series) - (before.get(series) ?? 0), series).toBe(increase);
  for (const series of ['process_resident_memory_bytes', 'leafwise_table_cache_bytes'])
    expect(after.get(series)).toBeGreaterThan(10_000);
  expect([...after.keys()].join()).not.toContain('secret');
});
