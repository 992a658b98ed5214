import { readdirSync, watch } from 'node:fs';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { createTempDirectory, runCli } from '../../../testing/cli.ts';
import { TestServer } from '../testing/server.ts';

const scratch = createTempDirectory();
const LAUNCH_OPTIONS = { dataDir: scratch('data'), args: ['--no-samples'] };
let server: TestServer;

beforeAll(async () => {
  server = await TestServer.start(LAUNCH_OPTIONS);
});
afterAll(() => server?.stop());

const formatCsv = (header, count, formatRow) =>
  `${[header, ...Array.from({ length: count }, (_, row) => formatRow(row))].join('\n')}\n`;
const getDataset = (name, fields) => server.execute(`{ dataset(name: "${name}") { ${fields} } }`);
/** Returns the error of the job, or null. */
const runJob = async (call) =>
  (await server.execute(`mutation { ${call.slice(0, -1)}, wait: true) { error { code message details } } }`)).error;
const derive = (name, definitions, rest = '') =>
  runJob(`deriveColumns(dataset: "${name}", definitions: ${JSON.stringify(definitions)} ${rest})`);
const listRows = async (name) =>
  (await getDataset(name, 'rows { rows { cells } }')).rows.rows.map(({ cells }) => cells);

const JANUARY =
  'id,day,spend,size,code,note\n1,13/01/2024,10,Small,7,x\n2,02/01/2024,-999,Large,8,x\n3,03/01/2024,30,Medium,7,x\n';
const READ_OPTIONS = 'missing=-999&categorical=code&ignore=note&ordinal=size%3DSmall,Medium,Large';

async function createMonthlyDataset(name) {
  await server.upload(`name=${name}&filename=january.csv&${READ_OPTIONS}`, JANUARY);
  expect(await derive(name, ['twice = spend * 2'])).toBeNull();
  await server.execute(`mutation { setTarget(dataset: "${name}", target: "size") { id } }`);
  await server.execute(`mutation { saveSegment(dataset: "${name}", name: "big", query: "twice > 30") { id } }`);
}

describe('append and replace', () => {
  test('reads an appended file as the first was read, and keeps the derived columns and segments', async () => {
    await createMonthlyDataset('a');
    // Another column order and case, no ignored column, and a date that is ambiguous by itself.
    const february = 'Code,id,day,spend,size\n9,4,01/02/2024,-999,small\n7,5,02/02/2024,50,Large\n';
    expect(await server.upload('name=a&mode=append&filename=february.csv', february)).toMatchObject({
      status: 200,
      rowCount: 5,
      fileRowCount: 2,
    });
    const expected = [
      [4, '2024-02-01', null, 'Small', '9', null],
      [5, '2024-02-02', 50, 'Large', '7', 100],
    ];
    expect((await listRows('a')).slice(3)).toEqual(expected);
    const dataset = await getDataset(
      'a',
      'columns { orderedLabels } savedSegments { segment { rowCount } } appendedFiles { id filename rowCount }',
    );
    expect(dataset).toMatchObject({
      savedSegments: [{ segment: { rowCount: 2 } }],
      appendedFiles: [{ filename: 'february.csv', rowCount: 2 }],
    });
    expect(dataset.columns[3].orderedLabels).toEqual(['Small', 'Medium', 'Large']);

    expect(await runJob('rereadDataset(dataset: "a", options: { ignore: ["note"] })')).toBeNull();
    expect((await listRows('a'))[3]).toEqual([4, '2024-02-01', -999, 'Small', 9, -1998]);
    expect(await runJob(`removeAppendedFile(dataset: "a", file: "${dataset.appendedFiles[0].id}")`)).toBeNull();
    expect(await listRows('a')).toHaveLength(3);
  });

  test('replaces the rows, and keeps an ordered label that has none', async () => {
    await createMonthlyDataset('b');
    // No ignored column, and dates that are ambiguous by themselves.
    const march = 'id,day,spend,size,code\n6,04/03/2024,60,Large,7\n7,02/03/2024,5,Small,7\n';
    expect(await server.upload('name=b&mode=replace&filename=march.csv', march)).toMatchObject({
      status: 200,
      rowCount: 2,
    });
    for (const isReread of [false, true]) {
      if (isReread) expect(await runJob('refreshDataset(dataset: "b")')).toBeNull();
      expect((await listRows('b'))[1]).toEqual([7, '2024-03-02', 5, 'Small', '7', 10]);
      const { columns, ...dataset } = await getDataset(
        'b',
        'filename columns { orderedLabels } savedSegments { segment { rowCount } }',
      );
      expect(dataset).toEqual({ filename: 'march.csv', savedSegments: [{ segment: { rowCount: 1 } }] });
      expect(columns[3].orderedLabels).toEqual(['Small', 'Medium', 'Large']);
    }
  });

  test('names a mismatch and changes nothing', async () => {
    await createMonthlyDataset('c');
    const [rows, files] = [await listRows('c'), readdirSync(scratch('data/files'))];
    const header = 'id,day,spend,size,code';
    for (const mode of ['append', 'replace'])
      for (const [csv, code, message] of [
        ['id,day,cost,size,code\n4,13/02/2024,1,Small,7\n', 'COLUMN_MISMATCH', 'lacks "spend", and has "cost"'],
        [`${header},extra\n4,13/02/2024,1,Small,7,1\n`, 'COLUMN_MISMATCH', 'has "extra"'],
        [
          formatCsv(header, 6, (row) => `${row % 2 ? `A${row}` : row},13/02/2024,1,Small,7`),
          'COLUMN_MISMATCH',
          'numbers in "id"',
        ],
        [`${header}\n4,13/02/2024,1,Huge,7\n`, 'BAD_OPTION', '"Huge"'],
        [`${header}\n`, 'EMPTY_TABLE', 'no rows'],
      ])
        expect(await server.upload(`name=c&mode=${mode}`, csv)).toMatchObject({
          status: 400,
          code,
          message: expect.stringContaining(message),
        });
    expect((await server.upload('name=c', JANUARY)).status).toBe(409);
    expect((await server.upload('name=absent&mode=append', JANUARY)).status).toBe(404);
    expect([await listRows('c'), readdirSync(scratch('data/files'))]).toEqual([rows, files]);

    const options = 'ignore=extra&ordinal=size%3DSmall,Medium,Large,Huge';
    const { columns } = await server.upload(
      `name=c&mode=append&${options}`,
      `${header},extra\n4,13/02/2024,1,Huge,7,1\n`,
    );
    expect(columns[3].orderedLabels).toEqual(['Small', 'Medium', 'Large', 'Huge']);
    expect(await runJob('refreshDataset(dataset: "c")')).toBeNull();
    expect(await listRows('c')).toHaveLength(4);
  });

  test('applies concurrent appends one after another, and points out a repeated file', async () => {
    await server.upload('name=d', 'x,late\n0,\n');
    const results = await Promise.all([1, 2, 3].map((x) => server.upload('name=d&mode=append', `x,late\n${x},${x}\n`)));
    expect(results.map(({ status }) => status)).toEqual([200, 200, 200]);
    // A column without values takes its type from the first file that has some.
    expect((await listRows('d')).sort()).toEqual([
      [0, null],
      [1, 1],
      [2, 2],
      [3, 3],
    ]);
    expect((await server.upload('name=d&mode=append', 'x,late\n2,2\n')).notices[0].message).toContain(
      'those rows twice',
    );
  });

  test('leaves a model its table, retrains it on the current rows, and scores every row', async () => {
    await server.upload(
      'name=e',
      formatCsv('x,y', 40, (row) => `${row},${row < 10 ? 'a' : 'b'}`),
    );
    const id = await server.train('e', 'y', { algorithm: 'cart', maxDepth: 1 }, 'x >= 2');
    await server.upload(
      'name=e&mode=append',
      formatCsv('x,y', 100, (row) => `${40 + row},c`),
    );
    const fields = 'name isStale problem settings within { query } nodes { rowCount }';
    const old = await server.execute(`{ model(id: "${id}") { ${fields} } }`);
    expect(old).toMatchObject({ isStale: true, problem: null, nodes: [38, 8, 30].map((rowCount) => ({ rowCount })) });
    const { model } = await server.execute(`mutation { retrain(model: "${id}", wait: true) { model { ${fields} } } }`);
    expect(model).toEqual({
      ...old,
      name: `${old.name}, retrained`,
      isStale: false,
      nodes: [138, 38, 100].map((rowCount) => ({ rowCount })),
    });
    const scoring = await server.execute(
      `mutation { scoreDataset(model: "${id}", dataset: "e", wait: true) { scoredFile { rowCount filename } } }`,
    );
    expect(scoring.scoredFile).toEqual({ rowCount: 140, filename: 'e-scored.csv' });
  });
});

describe('joins', () => {
  test('previews, creates and refreshes a join', async () => {
    await server.upload('name=left', 'ID,region,y\n1,n,a\n2,s,b\n3,s,a\n');
    await server.upload('name=right', 'region,id,spend\nx,002,20\nx,001,10\nx,009,90\n');
    await server.execute('mutation { setTarget(dataset: "left", target: "y") { id } }');
    await derive('left', ['next = ID + 1']);
    await derive('right', ['half = spend / 2']);
    expect(
      (await getDataset('left', 'joinPreview(right: "right") { keys { left right } matchedCount unmatchedKeys }'))
        .joinPreview,
    ).toEqual({
      keys: [{ left: 'ID', right: 'id' }],
      matchedCount: 2,
      unmatchedKeys: ['3'],
    });
    expect(await runJob('joinDatasets(left: "left", right: "right", on: ["region"])')).toMatchObject({
      code: 'DUPLICATE_KEY',
      details: { key: 'x' },
    });
    expect(await runJob('joinDatasets(left: "left", right: "right", on: ["id"], name: "both")')).toBeNull();
    expect(await getDataset('both', 'target rows { columns } join { left { name } report { matchedCount } }')).toEqual({
      target: 'y',
      rows: { columns: ['ID', 'region', 'y', 'region_right', 'spend', 'half', 'next'] },
      join: { left: { name: 'left' }, report: { matchedCount: 2 } },
    });

    expect(
      await runJob('rereadDataset(dataset: "both", options: { categorical: ["half"], ignore: ["region_right"] })'),
    ).toBeNull();
    expect(await runJob('rereadDataset(dataset: "both", options: { decimal: "comma" })')).toMatchObject({
      code: 'BAD_OPTION',
    });
    await server.upload('name=left&mode=append', 'ID,region,y\n9,n,b\n');
    expect(await runJob('refreshDataset(dataset: "both")')).toBeNull();
    await server.execute('mutation { deleteDataset(dataset: "right") }');
    expect(await runJob('refreshDataset(dataset: "both")')).toMatchObject({ code: 'NOT_FOUND' });
    expect(await listRows('both')).toEqual([
      [1, 'n', 'a', 10, '5', 2],
      [2, 's', 'b', 20, '10', 3],
      [3, 's', 'a', null, null, 4],
      [9, 'n', 'b', 90, '45', 10],
    ]);
  });
});

describe('derived columns', () => {
  beforeAll(async () => {
    await server.upload(
      'name=f',
      formatCsv('a,b,day,y', 60, (row) => `${row},${row % 3},2024-0${1 + (row % 2)}-05,${row % 2 ? 'p' : 'q'}`),
    );
  });

  test('previews a definition, locates its error and completes it', async () => {
    const getPreview = async (text) =>
      (
        await getDataset(
          'f',
          `p: definitionPreview(definition: "${text}", target: "y") { error { start end } missing distribution { label classCounts } }`,
        )
      ).p;
    expect((await getPreview('r = a / b')).missing).toBe(20);
    expect((await getPreview('high = a >= 50')).distribution).toEqual([
      { label: 'no', classCounts: [25, 25] },
      { label: 'yes', classCounts: [5, 5] },
    ]);
    expect((await getPreview('r = a / zzz')).error).toEqual({ start: 8, end: 11 });
    expect((await getDataset('f', 'definitionCompletions(text: "r = sq") { text }')).definitionCompletions).toEqual([
      { text: 'sqrt(' },
    ]);
    const { suggestedColumns } = await getDataset('f', 'suggestedColumns(target: "y") { definition gain }');
    expect(suggestedColumns[0]).toEqual({ definition: 'day_month = month(day)', gain: 1 });
  });

  test('keeps a definition whose label has no row after a replacement', async () => {
    await server.upload('name=h', 'plan,x\nold,1\nnew,2\n');
    await derive('h', ['legacy = plan is old']);
    expect((await server.upload('name=h&mode=replace', 'plan,x\nnew,3\nnew,4\n')).status).toBe(200);
    expect([await derive('h', ['y = x + 1']), await runJob('refreshDataset(dataset: "h")')]).toEqual([null, null]);
    await server.upload('name=h&mode=append', 'plan,x\nold,5\n');
    expect((await listRows('h')).slice(1)).toEqual([
      ['new', 4, 'no', 5],
      ['old', 5, 'yes', 6],
    ]);
  });

  test('gives an imported model its derived columns, but does not restore a deleted one on retraining', async () => {
    await server.upload(
      'name=labelled',
      formatCsv('a,b,y', 60, (row) => `${row},${1 + (row % 3)},${row / (1 + (row % 3)) > 15 ? 'p' : 'q'}`),
    );
    await derive('labelled', ['r = a / b']);
    const id = await server.train('labelled', 'y', { algorithm: 'cart' });
    const retrain = async (model) =>
      (await server.execute(`mutation { retrain(model: "${model}", wait: true) { model { definitions } } }`)).model
        .definitions;
    await runJob('deleteDerivedColumn(dataset: "labelled", column: "r")');
    expect(await retrain(id)).toEqual([]);

    const file = await (await server.fetch(`/download/model?model=${id}`)).text();
    const imported = (await server.upload('dataset=labelled', file, '/upload/model')).id;
    const model = await server.execute(
      `{ model(id: "${imported}") { problem inputs { name } steps(node: 0) { weight } partialDependence(column: "r") { value } } }`,
    );
    expect(model).toMatchObject({ problem: null, inputs: [{ name: 'a' }, { name: 'b' }], steps: { weight: 60 } });
    expect(await retrain(imported)).toEqual(['r = a / b']);
  });

  test('edits and deletes a column unless another depends on it', async () => {
    expect(await derive('f', ['s = a + b', 'big = s > 30'])).toBeNull();
    await server.execute('mutation { setTarget(dataset: "f", target: "big") { id } }');
    await server.execute('mutation { saveSegment(dataset: "f", name: "big ones", query: "big is yes") { id } }');
    await server.upload('name=test', 'a,b,day,y\n50,0,2024-01-05,p\n');
    const { evaluations } =
      await server.execute(`mutation { evaluate(dataset: "f", testDataset: "test", options: { include: ["a"] }, wait: true) {
      evaluations { confusionRows(actual: "yes", predicted: "yes") { rowCount } } } }`);
    expect(evaluations).toEqual([{ confusionRows: { rowCount: 1 } }]);
    expect(await derive('f', ['t = nothing'])).toMatchObject({ code: 'BAD_QUERY', details: { start: 4 } });
    expect(await runJob('deleteDerivedColumn(dataset: "f", column: "s")')).toMatchObject({
      code: 'CONFLICT',
      message: expect.stringContaining('big = s > 30'),
    });
    expect(await runJob('rereadDataset(dataset: "f", options: { ignore: ["b"] })')).toMatchObject({ code: 'CONFLICT' });
    expect(await derive('f', ['s = a + 100'], 'replaces: "s"')).toBeNull();
    expect(await derive('f', ['large = s > 100'], 'replaces: "big"')).toBeNull();
    expect((await listRows('f')).slice(0, 2).map((cells) => cells.slice(4))).toEqual([
      [100, 'no'],
      [101, 'yes'],
    ]);
    expect(await getDataset('f', 'target savedSegments { segment { rowCount } }')).toEqual({
      target: 'large',
      savedSegments: [{ segment: { rowCount: 59 } }],
    });
    expect(await runJob('deleteDerivedColumn(dataset: "f", column: "large")')).toBeNull();
    const { target, columns } = await getDataset('f', 'target columns { expression }');
    expect([target, columns.slice(3)]).toEqual([null, [{ expression: null }, { expression: 'a + 100' }]]);
  });
});

test('a backup restores the appended files and the definitions', async () => {
  await createMonthlyDataset('g');
  await server.upload('name=g&mode=append', JANUARY);
  const rows = await listRows('g');
  expect(runCli(['backup', scratch('backup'), '--data-dir', scratch('data')]).status).toBe(0);
  expect(runCli(['restore', scratch('backup'), '--data-dir', scratch('restored')]).status).toBe(0);
  await server.stop();
  server = await TestServer.start({ ...LAUNCH_OPTIONS, dataDir: scratch('restored') });
  expect(await runJob('refreshDataset(dataset: "g")')).toBeNull();
  expect(await listRows('g')).toEqual(rows);
});

test('a dataset is whole, in its old or its new state, after a kill at each step of an append or a replacement', {
  timeout: 300_000,
}, async () => {
  const launchOptions = { ...LAUNCH_OPTIONS, dataDir: scratch('killed') };
  const ROW_COUNT = 5000;
  const createBatch = (batch) => formatCsv('batch,x', ROW_COUNT, (row) => `b${batch},${row}`);
  await server.stop();
  server = await TestServer.start(launchOptions);
  await server.upload('name=k', createBatch(0));
  await derive('k', ['twice = x * 2']);
  let batches = [0];
  const outcomes = new Set();
  // The kill follows the upload, the table's partial file, the table, or the deletion of the
  // old table after the commit.
  const killPoints = [
    [/upload$/, 1],
    [/partial$/, 2],
    [/table$/, 1],
    [/table$/, 2],
  ];
  for (const [index, [mode, [pattern, count]]] of ['append', 'replace']
    .flatMap((name) => killPoints.map((point) => [name, point]))
    .entries()) {
    const batch = index + 1;
    const seenFiles = new Set();
    const reached = Promise.withResolvers();
    const watcher = watch(
      scratch('killed/files'),
      (_, file) => pattern.test(file) && seenFiles.add(file).size === count && reached.resolve(),
    );
    const upload = server.upload(`name=k&mode=${mode}`, createBatch(batch)).catch(() => null);
    await Promise.race([reached.promise, upload]);
    await server.stop('SIGKILL');
    watcher.close();
    const isAcknowledged = (await upload)?.status === 200;
    server = await TestServer.start(launchOptions);

    const readState = async () => {
      const { rowCount, appendedFiles, profile } = await getDataset(
        'k',
        'rowCount appendedFiles { id } profile(labels: 100) { columns { count max frequencies { label count } } }',
      );
      const [{ frequencies }, , twice] = profile.columns;
      expect(frequencies.map((frequency) => frequency.count)).toEqual(Array(appendedFiles.length + 1).fill(ROW_COUNT));
      expect([rowCount, twice.count, twice.max]).toEqual([frequencies.length * ROW_COUNT, rowCount, 2 * ROW_COUNT - 2]);
      return frequencies.map(({ label }) => Number(label.slice(1))).sort((first, second) => first - second);
    };
    const changed = mode === 'append' ? [...batches, batch] : [batch];
    const state = await readState();
    expect(isAcknowledged ? [changed] : [batches, changed]).toContainEqual(state);
    outcomes.add(`${mode} ${state.includes(batch) ? 'new' : 'old'}`);
    batches = state;
    expect(readdirSync(scratch('killed/files'))).toHaveLength(batches.length + 1);
    // The stored uploads must give the same rows as the stored table.
    expect(await runJob('refreshDataset(dataset: "k")')).toBeNull();
    expect(await readState()).toEqual(state);
  }
  expect(outcomes).toEqual(new Set(['append old', 'append new', 'replace old', 'replace new']));
});
