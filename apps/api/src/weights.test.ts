import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { createTempDirectory } from '../../../testing/cli.ts';
import { COUNTS_CSV, EXPANDED_CSV, LEAK_CSV } from '../../../testing/weighted-counts.ts';
import { selectAllFields } from '../testing/select-all-fields.ts';
import { BIN, createEnvironment, TestServer } from '../testing/server.ts';

const scratch = createTempDirectory();
const RATES = 'rowCount weight weightType classes { probability }';
const createRates = (probability) => ({
  rowCount: 2,
  weight: 400,
  weightType: 'frequency',
  classes: [{ probability }, { probability: 1 - probability }],
});

function startRestored(backup: string, name: string): Promise<TestServer> {
  const dataDir = scratch(name);
  spawnSync(process.execPath, [BIN, 'restore', backup, '--data-dir', dataDir], { env: createEnvironment() });
  return TestServer.start({ dataDir, args: ['--no-samples'] });
}

describe('a server with weighted datasets', () => {
  let server: TestServer;
  const queryDataset = (name: string, fields: string) => server.execute(`{ dataset(name: "${name}") { ${fields} } }`);
  const queryModel = (id: string, fields: string) => server.execute(`{ model(id: "${id}") { ${fields} } }`);

  beforeAll(async () => {
    server = await TestServer.start({ dataDir: scratch('data'), args: ['--no-samples'] });
    for (const [name, csv] of Object.entries({ plain: COUNTS_CSV, counts: COUNTS_CSV, expanded: EXPANDED_CSV })) {
      await server.upload(`name=${name}&filename=${name}.csv`, csv);
      await server.execute(`mutation { setTarget(dataset: "${name}", target: "y") { id } }`);
    }
    await server.execute('mutation { setWeight(dataset: "counts", weight: "n") { id } }');
  });
  afterAll(() => server?.stop());

  test.each([
    ['an argument', 'plain', 'weight: "n"'],
    ['the default', 'counts', 'weight: null'],
  ])('weights every analysis by %s', async (_, name, weight) => {
    const dataset = await queryDataset(
      name,
      `weighting(${weight}) { name type }
      segment(query: "g = u", ${weight}) {
        ${RATES} breakdown(by: "g") { ${RATES} } compare(query: "g = v") { second { ${RATES} } } rank { weight }
      }
      all: segment(${weight}) { discovery { segments { ${RATES} } } }
      profile(${weight}) { weightType columns { byTarget { count classWeights } } }
      distribution(column: "g", ${weight}) { weight }
      crossTab(rows: "g", columns: "y", ${weight}) { weightType total }
      rank(options: { ${weight} }) { rowCount counts }
      drift(against: "plain", ${weight}) { segments { now { weight } beyondChance } }`,
    );
    expect(dataset).toMatchObject({
      weighting: { name: 'n', type: 'frequency' },
      segment: {
        ...createRates(0.75),
        breakdown: [createRates(0.75)],
        compare: { second: createRates(0.125) },
        rank: { weight: 400 },
      },
      all: { discovery: { segments: [createRates(0.75)] } },
      distribution: [{ weight: 400 }, { weight: 400 }],
      crossTab: { weightType: 'frequency', total: 800 },
      rank: { rowCount: 4, counts: [350, 450] },
      drift: { segments: [{ now: { weight: 800 }, beyondChance: false }] },
    });
    expect(dataset.profile.columns[0].byTarget[0]).toEqual({ count: 2, classWeights: [300, 100] });
    const { evaluations } = await server.execute(
      `mutation { evaluate(dataset: "${name}", options: { ${weight} }, wait: true) { evaluations { accuracy weightType } } }`,
    );
    expect(evaluations).toEqual([{ accuracy: 0.8125, weightType: 'frequency' }]);
  });

  test('trains with the default weights, and weights the fields of the model', async () => {
    const model = await queryModel(
      await server.train('counts', 'y'),
      `leaves { ${RATES} } sketch { rowCount weight classWeights } segment(node: 1) { ${RATES} }
      splitDistribution(node: 0) { weight } assess(dataset: "plain") { accuracy weightType }
      unweighted: leaves(weight: "") { weightType classes { probability } }`,
    );
    expect(model).toMatchObject({
      leaves: [createRates(0.75), createRates(0.125)],
      sketch: {
        rowCount: [4, 2, 2],
        weight: [800, 400, 400],
        classWeights: [
          [350, 300, 50],
          [450, 100, 350],
        ],
      },
      segment: createRates(0.75),
      splitDistribution: [{ weight: 400 }, { weight: 400 }],
      assess: { accuracy: 0.8125, weightType: 'frequency' },
      unweighted: [{ weightType: null, classes: [{ probability: 0.5 }, {}] }, {}],
    });
  });

  test('compares and assesses with the default weights of the other dataset', async () => {
    const drift = `drift(against: "counts") { segments { now { weight } beyondChance } }`;
    expect(
      await queryModel(await server.train('expanded', 'y'), `${drift} assess(dataset: "counts") { accuracy }`),
    ).toEqual({
      drift: { segments: Array(2).fill({ now: { weight: 400 }, beyondChance: false }) },
      assess: { accuracy: 0.8125 },
    });
    expect((await queryDataset('expanded', drift)).drift.segments).toEqual([
      { now: { weight: 800 }, beyondChance: false },
    ]);
  });

  test('disables the default with an empty weight, or with the weight column as the target', async () => {
    expect(
      await queryDataset(
        'counts',
        'a: segment(weight: "") { weightType } b: segment(target: "n", task: regression) { mean }',
      ),
    ).toEqual({
      a: { weightType: null },
      b: { mean: 200 },
    });
    expect(
      (await queryModel(await server.train('counts', 'y', { weight: '' }), 'settings')).settings.weight,
    ).toBeUndefined();
    const { evaluations } = await server.execute(
      'mutation { evaluate(dataset: "counts", learners: [{}, { weight: "" }], resampling: { folds: 2 }, wait: true) { evaluations { weightType } } }',
    );
    expect(evaluations).toEqual([{ weightType: 'frequency' }, { weightType: null }]);
  });

  test('validates, stores, backs up and clears a default, and never serves a cached profile of another one', async () => {
    await server.upload('name=survey&filename=survey.csv', COUNTS_CSV);
    const setWeight = (args: string) =>
      `mutation { setWeight(dataset: "survey", ${args}) { weight weightType profile { weightType } } }`;
    expect((await server.getError(setWeight('weight: "g"'))).code).toBe('COLUMN_TYPE');
    expect(await server.execute(setWeight('weight: null'))).toEqual({
      weight: null,
      weightType: null,
      profile: { weightType: null },
    });
    expect(await server.execute(setWeight('weight: "N"'))).toEqual({
      weight: 'n',
      weightType: null,
      profile: { weightType: 'frequency' },
    });
    const stored = { weight: 'n', weightType: 'sampling' };
    expect(await server.execute(setWeight('weight: "n", weightType: sampling'))).toEqual({
      ...stored,
      profile: { weightType: 'sampling' },
    });

    spawnSync(process.execPath, [BIN, 'backup', scratch('backup'), '--data-dir', scratch('data')], {
      env: createEnvironment(),
    });
    const restored = await startRestored(scratch('backup'), 'restored');
    expect(
      await restored.execute('{ dataset(name: "survey") { weight weightType } }').finally(() => restored.stop()),
    ).toEqual(stored);

    await server.execute(
      'mutation { rereadDataset(dataset: "survey", options: { categorical: ["n"] }, wait: true) { id } }',
    );
    expect(await queryDataset('survey', 'weight weightType')).toEqual({ weight: null, weightType: null });
  });

  test('gives a node as a segment the adjusted interval of the node, and a typed segment the plain one', async () => {
    await server.upload('name=drugs&filename=drugs.csv', readFileSync('samples/drug200.csv', 'utf8'));
    const id = await server.train('drugs', 'Na_to_K', { algorithm: 'cart', maxDepth: 3, ignore: ['Drug'] });
    const leaves = (await queryModel(id, 'leaves { id query rowCount low high }')).leaves;
    const { id: node, query, low, high } = leaves.find(({ rowCount }) => rowCount > 5);
    expect((await queryModel(id, `segment(node: ${node}) { low high }`)).segment).toEqual({ low, high });
    const { segment } = await queryDataset(
      'drugs',
      `segment(target: "Na_to_K", query: ${JSON.stringify(query)}) { low high }`,
    );
    expect(segment.high - segment.low).toBeLessThan(high - low);
  });

  test('shows a leak with the model, its predictions and its evaluation', async () => {
    await server.upload('name=leak&filename=leak.csv', LEAK_CSV);
    const warning = expect.stringContaining('Possible target leakage: "closed reason"');
    expect((await queryModel(await server.train('leak', 'y'), 'warnings')).warnings).toEqual([]);
    const id = await server.train('leak', 'y', { include: ['closed reason'] });
    expect(await queryModel(id, 'warnings predict(row: 0) { notices }')).toEqual({
      warnings: [warning],
      predict: { notices: expect.arrayContaining([warning]) },
    });
    const { evaluations } = await server.execute(
      'mutation { evaluate(dataset: "leak", target: "y", options: { algorithm: "cart" }, resampling: { bootstrap: 3 }, wait: true) { evaluations { notices outOfBag { accuracy } } } }',
    );
    expect(evaluations).toEqual([{ notices: [warning], outOfBag: { accuracy: 1 } }]);
  });

  test.each([
    ['limit: 0', 'BAD_OPTION'],
    ['class: "c"', 'UNKNOWN_CLASS'],
    ['weight: "absent"', 'UNKNOWN_COLUMN'],
  ])('rejects discover with %s in the mutation', async (option, code) => {
    expect((await server.getError(`mutation { discover(dataset: "plain", options: { ${option} }) { id } }`)).code).toBe(
      code,
    );
  });

  test('contrasts a segment with its target options', async () => {
    await server.upload('name=means&filename=means.csv', 'g,x,y,n\nu,0,1,3\nu,4,2,1\nv,0,1,1\nv,4,2,3\n');
    const { segment } = await queryDataset(
      'means',
      'segment(query: "g = u", target: "y", task: regression, weight: "n") { contrast { column inside outside } }',
    );
    expect(segment.contrast).toEqual([{ column: 'x', inside: 1, outside: 3 }]);
  });
});

describe('results that release 0.1.0 stored', () => {
  test('have the weight fields of unweighted rows', async () => {
    const server = await startRestored('testing/fixtures/format-1/backup', 'format-1');
    const jobs = await server
      .execute(
        `{ jobs { discovery ${selectAllFields('Discovery')} honestLeaves ${selectAllFields('HonestLeaf')} evaluations { weightType outOfBag { accuracy } } } }`,
      )
      .finally(() => server.stop());
    const findings = jobs.flatMap(({ discovery }) => discovery?.segments ?? []);
    const leaves = jobs.flatMap(({ honestLeaves }) => honestLeaves ?? []);
    expect(Math.min(findings.length, leaves.length)).toBeGreaterThan(0);
    for (const card of [...findings, ...leaves]) {
      expect(card).toMatchObject({
        weightType: null,
        weightShare: card.share,
        weight: card.rowCount - card.missingTarget,
      });
      for (const { count, weight } of card.classes ?? []) expect(weight).toBe(count);
    }
    expect(jobs.flatMap(({ evaluations }) => evaluations ?? [])).toEqual(
      Array(3).fill({ weightType: null, outOfBag: null }),
    );
  });

  test('mark a weighted evaluation, and warn of the scale of a balanced model', async () => {
    const server = await startRestored('apps/api/src/storage/fixtures/backup-1-weighted', 'weighted-1');
    try {
      expect(await server.execute('{ jobs(kind: evaluate) { evaluations { weightType } } }')).toEqual([
        { evaluations: [{ weightType: 'frequency' }] },
      ]);
      const notices = [expect.stringContaining('assume equally frequent classes')];
      const [model] = await server.execute('{ models { id notices warnings predict(row: 0) { notices } } }');
      expect(model).toMatchObject({ notices, warnings: notices, predict: { notices } });
      expect(
        await server.execute(
          `mutation { scoreDataset(model: "${model.id}", dataset: "counts", wait: true) { scoredFile { notices } } }`,
        ),
      ).toEqual({ scoredFile: { notices } });
    } finally {
      await server.stop();
    }
  });
});
