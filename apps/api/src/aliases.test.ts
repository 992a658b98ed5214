import { spawnSync } from 'node:child_process';
import { cpSync, readdirSync } from 'node:fs';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { createTempDirectory } from '../../../testing/cli.ts';
import { generateCsv } from '../testing/generate-csv.ts';
import { hasPostgres, startPostgres, type TestPostgres } from '../testing/postgres.ts';
import { BIN, createEnvironment, TestServer } from '../testing/server.ts';

const scratch = createTempDirectory();
const args = ['--no-samples'];
const CSV = generateCsv(1000, 2);
const PREDICTION =
  'predict(values: [{ column: "x0", value: 90 }, { column: "x1", value: 5 }, { column: "zone", value: "north" }]) { estimates }';
const CONTENTS_QUERY = `{ modelAliases { name model { reference leafCount } history { step isRollback modelName version createdAt model { leafCount } } } }`;

function runCli(cliArguments: string[], env?: Record<string, string>) {
  return spawnSync(process.execPath, [BIN, ...cliArguments], { encoding: 'utf8', env: createEnvironment(env) });
}

for (const database of ['libsql', 'postgresql']) {
  describe.skipIf(database === 'postgresql' && !hasPostgres)(`aliases on ${database}`, () => {
    const dataDir = scratch(database);
    let postgres: TestPostgres | undefined;
    let env: Record<string, string> | undefined;
    let server: TestServer;
    const trainTree = (maxDepth: number, dataset = 'rows') =>
      server.train(dataset, 'y', { algorithm: 'cart', maxDepth });
    const setAlias = (alias: string, model: string) =>
      server.execute(`mutation { setModelAlias(alias: "${alias}", model: "${model}") { step model { reference } } }`);
    const queryAlias = (alias: string, selection: string) =>
      server.execute(`{ model(alias: "${alias}") { ${selection} } }`);
    const download = async (url: string) => (await server.fetch(url)).text();

    beforeAll(async () => {
      postgres = database === 'postgresql' ? await startPostgres() : undefined;
      env = postgres && { DATABASE_URL: postgres.createDatabase() };
      server = await TestServer.start({ dataDir, args, env });
      await server.upload('name=rows', CSV);
    });
    afterAll(async () => {
      await server?.stop();
      postgres?.stop();
    });

    test('serves the pinned version through every field and URL after edits discard its revision', async () => {
      const model = await trainTree(3);
      await server.execute(`mutation { pruneNode(model: "${model}", version: 1, node: 1) { id } }`);
      expect(await setAlias('pinned', model)).toEqual({ step: 1, model: { reference: `${model}@2` } });
      const readOutputs = async () => {
        const fields = await queryAlias(
          'pinned',
          `version leafCount canUndo ${PREDICTION} downloadUrl exportUrl(options: { format: "sql" }) segment(node: 2) { rowsUrl }
          campaign(dataset: "rows", options: { value: "9", cost: "1", top: 5 }) { listUrl }`,
        );
        const urls = [
          fields.downloadUrl,
          fields.exportUrl,
          fields.segment.rowsUrl,
          fields.campaign.listUrl,
          '/download/model?alias=pinned',
        ];
        const scored = await server.fetch('/upload/score?alias=pinned', { method: 'POST', body: CSV });
        expect(scored.headers.get('Leafwise-Model')).toBe(`${model}@2`);
        return [fields, await scored.text(), ...(await Promise.all(urls.map(download)))];
      };
      const before = await readOutputs();
      expect(before.filter((output) => String(output).includes('"errors"'))).toEqual([]);
      await server.execute(`mutation { undo(model: "${model}", version: 2) { id } }`);
      await server.execute(`mutation { pruneNode(model: "${model}", version: 3, node: 0) { id } }`);
      await server.execute(`mutation { renameModel(model: "${await trainTree(1)}", name: "clears the cache") { id } }`);
      expect(await readOutputs()).toEqual(before);
      expect((await server.execute(`{ model(id: "${model}") { leafCount } }`)).leafCount).toBe(1);
      const edit = `mutation { pruneNode(model: "${model}@2", version: 2, node: 0) { id } }`;
      expect((await server.getError(edit)).code).toBe('BAD_EDIT');
      expect((await server.getError(`{ model(id: "${model}@1") { id } }`)).code).toBe('NOT_FOUND');
    });

    test('keeps its history, and rolls back one promotion at a time', async () => {
      const models = [await trainTree(1), await trainTree(2), await trainTree(3)];
      for (const model of [...models, models[2]]) await setAlias('staged', model);
      const rollback = 'mutation { rollbackModelAlias(alias: "staged") { model { id } } }';
      for (const id of [models[1], models[0]]) {
        expect(await server.execute(rollback)).toEqual({ model: { id } });
        expect(await queryAlias('staged', 'id')).toEqual({ id });
      }
      expect((await server.getError(rollback)).code).toBe('BAD_EDIT');
      const { history } = await server.execute(
        '{ modelAlias(alias: "staged") { history { step isRollback model { id } } } }',
      );
      expect(history.map(({ step, isRollback, model }) => [step, isRollback, models.indexOf(model.id)])).toEqual([
        [5, true, 0],
        [4, true, 1],
        [3, false, 2],
        [2, false, 1],
        [1, false, 0],
      ]);
    });

    test('lets one of two concurrent promotions from the same step succeed', async () => {
      const models = [await trainTree(1), await trainTree(2)];
      const responses = await Promise.all(
        models.map((model) =>
          server.request(`mutation { setModelAlias(alias: "raced", model: "${model}", step: 0) { step } }`),
        ),
      );
      expect(responses.map(({ errors }) => errors?.[0].extensions.code).sort()).toEqual(['CONFLICT', undefined]);
      const stale = `mutation { setModelAlias(alias: "raced", model: "${models[0]}", version: 7) { step } }`;
      expect(await server.getError(stale)).toMatchObject({ code: 'CONFLICT', version: 1 });
    });

    test('protects the served model and its dataset from deletion, and then releases their files', async () => {
      const listFiles = () => readdirSync(`${dataDir}/files`).sort();
      const filesBefore = listFiles();
      await server.upload('name=guarded', CSV);
      const [first, second] = [await trainTree(1, 'guarded'), await trainTree(2, 'guarded')];
      await setAlias('guard', first);
      for (const call of [`deleteModel(model: "${first}")`, 'deleteDataset(dataset: "guarded")'])
        expect(await server.getError(`mutation { ${call} }`)).toMatchObject({ code: 'CONFLICT', aliases: ['guard'] });
      await setAlias('guard', second);
      await server.execute(`mutation { deleteModel(model: "${first}") }`);
      expect((await server.getError('mutation { rollbackModelAlias(alias: "guard") { step } }')).message).toContain(
        'was deleted',
      );
      expect(await queryAlias('guard', 'id')).toEqual({ id: second });
      await server.execute('mutation { deleteModelAlias(alias: "guard") }');
      expect((await server.getError('{ model(alias: "guard") { id } }')).code).toBe('NOT_FOUND');
      await server.execute('mutation { deleteDataset(dataset: "guarded") }');
      expect(listFiles().filter((file) => !filesBefore.includes(file))).toEqual([]);
    });

    test('gives each request one version, and the new one once the move is acknowledged', async () => {
      const models = [await trainTree(1), await trainTree(4)];
      const query = `{ a: model(alias: "moving") { id } b: model(alias: "moving") { ${PREDICTION} } }`;
      const expected = [];
      for (const model of models) {
        await setAlias('moving', model);
        expected.push(await server.request(query));
      }
      expect(expected[0].data.b).not.toEqual(expected[1].data.b);
      let isMoving = true;
      const clients = Array.from({ length: 8 }, async () => {
        while (isMoving) expect(expected).toContainEqual(await server.request(query));
      });
      const moveAlias = async () => {
        for (let move = 0; move < 10; move++) {
          await setAlias('moving', models[move % 2]);
          expect(await server.request(query)).toEqual(expected[move % 2]);
        }
      };
      await Promise.all([...clients, moveAlias().finally(() => (isMoving = false))]);
    });

    test('restores aliases and their pinned files from a backup, into the embedded database', async () => {
      const contents = await server.request(CONTENTS_QUERY);
      const prediction = await queryAlias('pinned', PREDICTION);
      expect(runCli(['backup', `${dataDir}-backup`, '--data-dir', dataDir], env).stderr).toBe('');
      expect(runCli(['restore', `${dataDir}-backup`, '--data-dir', `${dataDir}-restored`]).stderr).toBe('');
      await server.stop();
      server = await TestServer.start({ dataDir: `${dataDir}-restored`, args });
      expect(await server.request(CONTENTS_QUERY)).toEqual(contents);
      expect(await queryAlias('pinned', PREDICTION)).toEqual(prediction);
    });
  });
}

test('migrates a data directory of format 1, whose model can then be served', async () => {
  const dataDir = scratch('format-1');
  cpSync(new URL('storage/fixtures/data-directory-1', import.meta.url), dataDir, { recursive: true });
  const server = await TestServer.start({ dataDir, args });
  try {
    const [{ id, ...expected }] = await server.execute('{ models { id version predict { estimates } } }');
    await server.execute(`mutation { setModelAlias(alias: "tennis", model: "${id}") { step } }`);
    expect(await server.execute('{ model(alias: "tennis") { version predict { estimates } } }')).toEqual(expected);
  } finally {
    await server.stop();
  }
});
