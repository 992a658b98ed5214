import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { afterAll, beforeAll, describe, expect, it, vi } from 'vitest';
import { createTempDirectory } from '../../../testing/cli.ts';
import { hasPostgres } from '../../../testing/services/postgres.ts';
import {
  createDuckDbFixture,
  createPostgresFixture,
  omitDescriptions,
  PEOPLE_ROW_COUNT,
  type WarehouseFixture,
} from '../../../testing/warehouse-fixture.ts';
import { TestServer } from '../testing/server.ts';
import { readCatalog } from './config/catalog.ts';
import { openAttachment } from './storage/attachment.ts';

const file = createTempDirectory();
const JOB_FIELDS = '{ id status error { code message } }';
const CARD_FIELDS = 'query description rowCount classes { label count low high }';

it.each([
  ['{"a": {"url": "postgresql://u:hunter2@h/d", ', /not valid JSON/],
  ['{"a": {"url": "mysql://u:hunter2@h/d", "tables": {"t": "t"}}}', /source "a".*postgresql:/],
  ['{"a": {"url": "postgresql://u:hunter2@h/d", "tables": {"t": "a..b"}}}', /must be table, schema.table.*"a\.\.b"/],
  ['{"a": {"url": "postgresql://u:hunter2@h/d", "table": "t"}}', /keys may only be/],
  ['{"a": {"url": "trinos://u@h", "passwordVariable": "LEAFWISE_UNSET", "tables": {"t": "t"}}}', /not set/],
])('rejects the sources file %s', async (text, expectedMessage) => {
  const { message, details } = await readCatalog(file('wrong.json', text)).catch((error) => error);
  expect(message).toMatch(expectedMessage);
  expect(message).not.toContain('hunter2');
  expect(details).toEqual({ option: 'sources' });
});

it('opens a survey of format 1, and rejects a newer or damaged one', async () => {
  const text = readFileSync(new URL('./storage/fixtures/attachment-1.survey', import.meta.url), 'utf8');
  const { table, survey } = await openAttachment(file('old.survey', text));
  expect([table, survey.rowCount, survey.columnStatistics.get('age')?.max]).toEqual(['people', PEOPLE_ROW_COUNT, 78]);
  await expect(openAttachment(file('new.survey', '{"version": 2}'))).rejects.toMatchObject({ code: 'NEWER_FORMAT' });
  await expect(openAttachment(file('cut.survey', text.slice(0, 60)))).rejects.toThrow(/"cut.survey" is damaged/);
});

describe('a DuckDB source', () => {
  let server: TestServer;
  const queryDatasets = (selection: string) =>
    Promise.all(
      ['attachTable', 'importTable'].map((name) => server.execute(`{ dataset(name: "${name}") { ${selection} } }`)),
    );

  beforeAll(async () => {
    const rows = Array.from(
      { length: 200 },
      (_, row) => `C${row},${18 + (row % 50)},${row % 50 > 30 ? 'left' : 'stayed'}`,
    );
    const customers = file('customers.csv', ['customer,age,churn', ...rows].join('\n'));
    const sources = file('customers.json', JSON.stringify({ shop: { url: 'duckdb:', tables: { customers } } }));
    server = await TestServer.start({ dataDir: file('customers'), args: ['--no-samples', '--sources', sources] });
    for (const name of ['attachTable', 'importTable']) {
      await server.execute(
        `mutation { ${name}(source: "shop", table: "customers", name: "${name}", wait: true) { id } }`,
      );
      await server.execute(`mutation { setTarget(dataset: "${name}", target: "churn") { id } }`);
    }
  });
  afterAll(() => server.stop());

  it('flags an identifier column as in memory', async () => {
    const [attached, imported] = await queryDatasets('profile { columns { name flags } }');
    expect(attached.profile.columns[0]).toEqual({ name: 'customer', flags: ['identifier'] });
    expect(attached.profile.columns[0]).toEqual(imported.profile.columns[0]);
  });

  it('computes a derived column in the engine as in memory, also after a refresh', async () => {
    const results = [];
    for (const name of ['attachTable', 'importTable']) {
      const runJob = (call) => server.execute(`mutation { ${call}, wait: true) { error { message } } }`);
      expect(
        await runJob(`deriveColumns(dataset: "${name}", definitions: ["half = age / 2", "band = bands(half, 20)"]`),
      ).toEqual({ error: null });
      expect(await runJob(`refreshDataset(dataset: "${name}"`)).toEqual({ error: null });
      const id = await server.train(name, 'churn', { algorithm: 'cart', ignore: ['age'] });
      const { model } = await server.execute(
        `mutation { retrain(model: "${id}", wait: true) { model { definitions leaves { query rowCount } } } }`,
      );
      const { distribution } = await server.execute(
        `{ dataset(name: "${name}") { distribution(column: "band") { count } } }`,
      );
      results.push({ ...model, distribution });
      for (const column of ['band', 'half'])
        expect(await runJob(`deleteDerivedColumn(dataset: "${name}", column: "${column}"`)).toEqual({ error: null });
    }
    expect(results[0]).toMatchObject({
      definitions: ['half = age / 2'],
      leaves: [{ rowCount: 124 }, { rowCount: 76 }],
    });
    expect(results[0]).toEqual(results[1]);
    expect(await server.upload('name=attachTable&mode=append', 'customer,age,churn\nC,1,left\n')).toMatchObject({
      code: 'UNSUPPORTED',
    });
  });

  it('warns of an identifier in a ranking as in memory', async () => {
    const [attached, imported] = await queryDatasets('rank { notices }');
    expect(attached.rank.notices).toEqual([expect.stringMatching(/identifier.*"customer"/)]);
    expect(attached).toEqual(imported);
  });

  it('reports the condition that empties a segment as in memory', async () => {
    const [attached, imported] = await queryDatasets(
      'segment(query: "age < 28, churn = left") { emptiedBy { index query rowsBefore } }',
    );
    expect(attached.segment.emptiedBy).toMatchObject({ index: 1, rowsBefore: 40 });
    expect(attached).toEqual(imported);
  });

  it('opens no connection for an operation that needs only the schema or the model', async () => {
    const id = await server.train('attachTable', 'churn', { algorithm: 'cart' });
    rmSync(file('customers.csv'));
    expect((await server.getError('{ dataset(name: "attachTable") { segment { rowCount } } }')).code).toBe(
      'SOURCE_FAILED',
    );
    const { leaves } = await server.execute(`{ model(id: "${id}") { leaves { rowCount } } }`);
    expect(leaves).toEqual([{ rowCount: 124 }, { rowCount: 76 }]);
    const pruned = await server.execute(`mutation { pruneTree(model: "${id}", version: 1, alpha: 1) { leafCount } }`);
    expect(pruned.leafCount).toBe(1);
    const { completions } = await server.execute(
      '{ dataset(name: "attachTable") { completions(text: "ag") { label } } }',
    );
    expect(completions).toContainEqual({ label: 'age' });
  });
});

describe.each([
  ['DuckDB', true, () => createDuckDbFixture(file('people.parquet'))],
  ['PostgreSQL', hasPostgres, createPostgresFixture],
])('%s', { timeout: 180_000 }, (name, isInstalled, start) => {
  describe.skipIf(!isInstalled)('an attached table and its imported copy', () => {
    let warehouse: WarehouseFixture;
    let server: TestServer;
    const launchOptions = { dataDir: file(name), args: ['--no-samples', '--sources', file(`${name}.json`)] };
    const expectSameResult = async (getResult: (dataset: string) => Promise<unknown>) => {
      const [attached, imported] = await Promise.all(['attached', 'imported'].map(getResult));
      expect(attached).toEqual(imported);
    };

    beforeAll(async () => {
      warehouse = await start();
      writeFileSync(file(`${name}.json`), JSON.stringify({ shop: warehouse.source }));
      server = await TestServer.start(launchOptions);
      for (const [mutationName, dataset] of [
        ['attachTable', 'attached'],
        ['importTable', 'imported'],
      ]) {
        const job = await server.execute(
          `mutation { ${mutationName}(source: "shop", table: "people", name: "${dataset}", wait: true) ${JOB_FIELDS} }`,
        );
        expect(job.error).toBeNull();
        await server.execute(`mutation { setTarget(dataset: "${dataset}", target: "outcome") { id } }`);
      }
      await server.stop();
      server = await TestServer.start(launchOptions);
    }, 180_000);
    afterAll(async () => {
      await server?.stop();
      await warehouse?.stop();
    });

    it('exposes, accepts and stores only source and table names', async () => {
      expect(await server.execute('{ sources { name tables } }')).toEqual([
        { name: 'shop', tables: ['people', 'absent'] },
      ]);
      for (const table of ['public.people', '__proto__'])
        expect((await server.getError(`mutation { attachTable(source: "shop", table: "${table}") { id } }`)).code).toBe(
          'NOT_FOUND',
        );
      const { error } = await server.execute(
        `mutation { attachTable(source: "shop", table: "absent", wait: true) ${JOB_FIELDS} }`,
      );
      expect(error.code).toBe('SOURCE_FAILED');
      const stored = readdirSync(`${launchOptions.dataDir}/files`).map((filename) =>
        readFileSync(`${launchOptions.dataDir}/files/${filename}`),
      );
      expect([error.message, server.output, ...stored].join()).not.toMatch(/hunter2|postgresql:|\.parquet/);
    });

    it('returns the same profile, ranking and segments', () =>
      expectSameResult((dataset) =>
        server.execute(`{ dataset(name: "${dataset}") {
          rowCount columns { name type } origin { source table } rows(page: {offset: 2, limit: 3}) { rowCount rows { cells } }
          profile { columns { name missing median histogram { low count } } } rank { attributes { name threshold } }
          segment(query: "basic, age over 40") { ${CARD_FIELDS} rows(page: {limit: 2}) { rowCount }
            compare(query: "pro") { sharedRows } distribution(column: "age") { count classCounts } }
          one: segment(query: "id = \\"9100000000000000007\\"") { query rowCount }
        } }`),
      ));

    it('returns the same tree, explanation, export and scores', () =>
      expectSameResult(async (dataset) => {
        const id = await server.train(dataset, 'outcome', { algorithm: 'cart', maxDepth: 3 });
        const { scoredFile } = await server.execute(
          `mutation { scoreDataset(model: "${id}", dataset: "${dataset}", wait: true) { scoredFile { url rowCount } } }`,
        );
        const lines = (await (await server.fetch(scoredFile.url)).text()).trim().split('\n').sort();
        expect([scoredFile.rowCount, lines.length]).toEqual([PEOPLE_ROW_COUNT, PEOPLE_ROW_COUNT + 1]);
        const model = await server.execute(`{ model(id: "${id}") {
          nodes { branchLabel ${CARD_FIELDS} } steps(node: 1) { candidates { formulas } } splitDistribution(node: 1) { count }
          predict(values: [{column: "age", value: 60}, {column: "plan", value: "basic"}]) { prediction leaf }
          fit { training { rowCount accuracy logLoss } }
          export(options: {format: "python"})
        } }`);
        const view = await server.execute(
          `{ dataset(name: "${dataset}") { segment(query: "age > 45") { inModel(model: "${id}") { leaves { id rowCount } } } } }`,
        );
        return { lines, model: omitDescriptions(model), view };
      }));

    it('returns the same tree after each edit and undo', () =>
      expectSameResult(async (dataset) => {
        const { id } = await server.execute(
          `mutation { startTree(dataset: "${dataset}", options: {algorithm: "cart", maxDepth: 2}) { id } }`,
        );
        const edits = [
          'splitNode(node: 0, column: "age", cuts: [40]',
          'growNode(node: 2',
          'pruneNode(node: 2',
          'undo(',
        ];
        const trees = [];
        for (const [index, edit] of edits.entries())
          trees.push(
            await server.execute(
              `mutation { ${edit} model: "${id}", version: ${index + 1}) { leaves { ${CARD_FIELDS} } } }`,
            ),
          );
        return trees;
      }));

    it('ignores holdBack in startTree with a notice', async () => {
      const tree = await server.execute(
        'mutation { startTree(dataset: "attached", options: {holdBack: 0.25}) { notices fit { training { rowCount } heldOut { rowCount } } } }',
      );
      expect(tree.fit).toEqual({ training: { rowCount: PEOPLE_ROW_COUNT }, heldOut: null });
      expect(tree.notices.join()).toContain('no rows are held back');
    });

    it("never computes statistics from the schema's placeholder rows", async () => {
      for (const field of [
        'crossTab(rows: "age", columns: "plan") { __typename }',
        'segment(query: "pro") { contrast { column } }',
        'rows(page: {sortBy: "age"}) { rowCount }',
      ]) {
        const error = await server.getError(`{ dataset(name: "attached") { ${field} } }`);
        expect(error).toMatchObject({ code: 'UNSUPPORTED', message: expect.stringContaining('Import') });
      }
      const { completions } = await server.execute(
        '{ dataset(name: "attached") { completions(text: "plan = b") { label count } } }',
      );
      expect(completions).toContainEqual({ label: 'basic', count: null });
      expect(
        (await server.getError('{ dataset(name: "attached") { segment(query: "share") { rowCount } } }')).code,
      ).toBe('BAD_QUERY');
    });

    it('reports a changed table until it is refreshed', async () => {
      await warehouse.run("INSERT INTO people VALUES (9100000000000000000, 99, 'gold', 0.5, 'left')");
      const profileQuery = '{ dataset(name: "attached") { profile(bins: 3) { rowCount } } }';
      expect(await server.getError(profileQuery)).toMatchObject({
        code: 'SOURCE_CHANGED',
        message: expect.stringContaining('refresh'),
      });
      await server.execute(`mutation { refreshDataset(dataset: "attached", wait: true) ${JOB_FIELDS} }`);
      expect((await server.execute(profileQuery)).profile.rowCount).toBe(PEOPLE_ROW_COUNT + 1);
    });

    if (name === 'PostgreSQL')
      it('cancels the SQL query when its job is cancelled', async () => {
        await warehouse.run('CREATE VIEW hunter2 AS SELECT age, CAST(pg_sleep(1) AS text) AS slow FROM people');
        const countRunningQueries = async () =>
          (
            await warehouse.run(
              "SELECT 1 FROM pg_stat_activity WHERE application_name = 'leafwise' AND wait_event = 'PgSleep'",
            )
          ).length;
        const { id } = await server.execute('mutation { attachTable(source: "shop", table: "absent") { id } }');
        await vi.waitFor(async () => expect(await countRunningQueries()).toBe(1), 60_000);
        expect((await server.execute(`mutation { cancelJob(id: "${id}") ${JOB_FIELDS} }`)).status).toBe('cancelled');
        expect(await countRunningQueries()).toBe(0);
      });
  });
});
