import { readdirSync, readFileSync } from 'node:fs';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { createTempDirectory } from '../../../testing/cli.ts';
import { generateCsv } from '../testing/generate-csv.ts';
import { hasPostgres, startPostgres, type TestPostgres } from '../testing/postgres.ts';
import { selectAllFields } from '../testing/select-all-fields.ts';
import { type LaunchOptions, TestServer } from '../testing/server.ts';
import { iterateOverSocket } from '../testing/socket.ts';

const scratch = createTempDirectory();
const DRUG_CSV = readFileSync(new URL('../../../samples/drug200.csv', import.meta.url), 'utf8');
const DRUG_ROWS = DRUG_CSV.trim()
  .split(/\r?\n/)
  .slice(1)
  .map((line) => line.split(','));
const EXCLUDED_TREE_FIELDS = ['contributions', 'bayesSteps'];

for (const database of ['libsql', 'postgresql']) {
  describe.skipIf(database === 'postgresql' && !hasPostgres)(`the API on ${database}`, () => {
    let server: TestServer;
    let postgres: TestPostgres | undefined;
    let launchOptions: LaunchOptions;
    const listStoredFiles = () => readdirSync(`${launchOptions.dataDir}/files`).sort();
    const queryDrugDataset = (selection: string) => server.execute(`{ dataset(name: "drug200") { ${selection} } }`);
    const queryModel = (id: string, selection: string) => server.execute(`{ model(id: "${id}") { ${selection} } }`);
    const download = async (url: string) => (await server.fetch(url)).text();

    beforeAll(async () => {
      postgres = database === 'postgresql' ? await startPostgres() : undefined;
      launchOptions = { dataDir: scratch(database), env: postgres && { DATABASE_URL: postgres.createDatabase() } };
      server = await TestServer.start(launchOptions);
      await server.upload('name=generated&filename=generated.csv', generateCsv(3000));
    });
    afterAll(async () => {
      await server?.stop();
      postgres?.stop();
    });

    test('creates each sample with a default target and a tree', async () => {
      const datasets = await server.execute('{ datasets { name target isSample models { kind leafCount } } }');
      const samples = datasets.filter(({ isSample }) => isSample);
      expect(samples.map(({ name, target }) => [name, target]).sort()).toEqual([
        ['drug200', 'Drug'],
        ['generated-offer-test', 'bought'],
        ['generated-subscriptions', 'months'],
        ['play-tennis', 'PlayTennis'],
        ['profit', 'Profit'],
      ]);
      for (const { models } of samples) expect(models[0].leafCount).toBeGreaterThan(1);
    });

    test('selects the same 38 rows by query and by structured condition', async () => {
      const { segment } = await queryDrugDataset(
        `segment(query: "female, BP HIGH", target: "Drug") ${selectAllFields('Segment')}`,
      );
      expect(segment).toMatchObject({ rowCount: 38, task: 'classification' });
      expect(Object.fromEntries(segment.classes.map(({ label, count }) => [label, count]))).toEqual({
        drugA: 9,
        drugB: 6,
        drugC: 0,
        drugX: 0,
        drugY: 23,
      });
      expect(segment.parts.map(({ start, end }) => [start, end])).toEqual([
        [0, 6],
        [8, 15],
      ]);
      expect([segment.rows.rowCount, segment.profile.rowCount, segment.rank.rowCount]).toEqual([38, 38, 38]);
      expect((await download(segment.rowsUrl)).trim().split('\n')).toHaveLength(39);
      const structured = await server.execute(
        'query ($c: Condition) { dataset(name: "drug200") { segment(condition: $c) { rowCount } } }',
        { c: segment.condition },
      );
      expect(structured.segment.rowCount).toBe(38);
    });

    test('trains a CART tree with 6 leaves, full training accuracy and a root split on Na_to_K', async () => {
      const id = await server.train('drug200', 'Drug', { algorithm: 'cart', maxDepth: null });
      const model = await server.execute(`{ model(id: "${id}") ${selectAllFields('Model', EXCLUDED_TREE_FIELDS)} }`);
      expect([model.leafCount, model.leaves.length, model.fit.training.accuracy]).toEqual([6, 6, 1]);
      expect(model.nodes[0].split.column).toBe('Na_to_K');
      expect(model.nodes[0].split.cuts[0]).toBeGreaterThanOrEqual(14.642);
      expect(model.nodes[0].split.cuts[0]).toBeLessThan(15.015);
      for (const leaf of model.leaves) {
        const { segment } = await queryModel(id, `segment(node: ${leaf.id}) { rowCount rowsUrl }`);
        expect(segment.rowCount).toBe(leaf.rowCount);
        expect((await download(segment.rowsUrl)).trim().split('\n')).toHaveLength(leaf.rowCount + 1);
      }
      const details = await queryModel(
        id,
        `steps(node: 0) ${selectAllFields('WorkedSteps')} splitDistribution(node: 0) ${selectAllFields('TargetGroup')} regionMap(x: "Age", y: "Na_to_K", points: 50) ${selectAllFields('RegionMap')} drift(against: "drug200") ${selectAllFields('Drift')} assess(dataset: "drug200") ${selectAllFields('Assessment')}`,
      );
      expect(details.steps.candidates.find(({ chosen }) => chosen).name).toBe('Na_to_K');
      expect(details.splitDistribution.reduce((sum, { count }) => sum + count, 0)).toBe(200);
      expect(details.regionMap.points).toHaveLength(50);
      for (const { row, x, outcome } of details.regionMap.points)
        expect([String(x), outcome]).toEqual([DRUG_ROWS[row][0], DRUG_ROWS[row][5]]);
      expect(new Set(details.drift.segments.map(({ beyondChance }) => beyondChance))).toEqual(new Set([false]));
      expect(details.assess.accuracy).toBe(1);
      const { ruleSet } = await queryModel(id, 'ruleSet { accuracy rules { query rowCount } }');
      expect([ruleSet.accuracy, ruleSet.rules[0]]).toEqual([1, { query: 'Na_to_K > 14.8', rowCount: 91 }]);
      const pruned = await server.execute(
        `mutation { copyTree(model: "${id}", version: 1, alpha: ${model.pruningPath[2].alpha}) { leafCount } }`,
      );
      expect(pruned.leafCount).toBe(model.pruningPath[2].leafCount);
    });

    test('profiles, ranks, cross-tabulates and paginates a dataset', async () => {
      const dataset = await server.execute(`{ dataset(name: "drug200") ${selectAllFields('Dataset')} }`);
      expect(dataset.rank.attributes[0].name).toBe('Na_to_K');
      expect(dataset.profile.columns[0]).toMatchObject({ name: 'Age', type: 'number', min: 15, max: 74, missing: 0 });
      const details = await queryDrugDataset(
        `crossTab(rows: "BP", columns: "Drug") ${selectAllFields('CrossTab')} gainCurve(column: "Age") ${selectAllFields('GainPoint')} completions(text: "BP ") ${selectAllFields('Completion')} rows(query: "male", page: { sortBy: "Age", descending: true, limit: 3 }) { rows { cells } }`,
      );
      expect(details.crossTab.total).toBe(200);
      expect(details.completions.map(({ label }) => label)).toContain('HIGH');
      const highestAges = DRUG_ROWS.filter((row) => row[1] === 'M')
        .map((row) => Number(row[0]))
        .sort((a, b) => b - a)
        .slice(0, 3);
      expect(details.rows.rows.map(({ cells }) => cells[0])).toEqual(highestAges);
      expect((await server.execute(`{ options(group: learner) ${selectAllFields('OptionSpec')} }`))[0]).toMatchObject({
        key: 'algorithm',
        default: 'auto',
      });
      expect(await server.execute('{ learners(task: classification) }')).toContain('naive-bayes');
      expect(await server.execute('{ learners(task: regression) }')).not.toContain('naive-bayes');
    });

    test('breaks down, compares, estimates, saves and computes the drift of a segment', async () => {
      const id = await server.train('generated', 'y');
      const { segment } = await server.execute(
        `{ dataset(name: "generated") { segment(query: "x0 > 60", target: "y") { rowCount sql(dialect: sqlite) breakdown(by: "zone") ${selectAllFields('BreakdownGroup')} compare(query: "x0 <= 60") ${selectAllFields('Comparison')} inModel(model: "${id}") ${selectAllFields('ModelView')} } } }`,
      );
      expect(segment.breakdown.reduce((sum, { rowCount }) => sum + rowCount, 0)).toBe(segment.rowCount);
      expect(segment.compare.differences.map(({ beyondChance }) => beyondChance)).toEqual([true, true]);
      expect(segment.inModel.leaves.reduce((sum, { rowCount }) => sum + rowCount, 0)).toBe(segment.rowCount);
      const saveMutation =
        'mutation { saveSegment(dataset: "generated", name: "<b>R&D</b>", query: "x0 > 60") { id query segment(target: "y") { rowCount } } }';
      const saved = await server.execute(saveMutation);
      expect(saved.segment.rowCount).toBe(segment.rowCount);
      expect((await server.getError(saveMutation)).code).toBe('NAME_TAKEN');
      expect(await download((await queryModel(id, 'exportUrl(options: { format: "html" })')).exportUrl)).toContain(
        '&#60;b&#62;R&#38;D',
      );
      await server.upload('name=later', generateCsv(1000, 4, 2));
      const { drift } = await server.execute(
        `{ dataset(name: "generated") { drift(against: "later", target: "y") ${selectAllFields('Drift')} } }`,
      );
      expect(drift.segments.map(({ name }) => name)).toEqual([null, '<b>R&D</b>']);
      expect(drift.segments[0].now.rowCount).toBe(1000);
      expect((await server.execute(`mutation { renameSegment(id: "${saved.id}", name: "high") { name } }`)).name).toBe(
        'high',
      );
      await server.execute(`mutation { deleteSegment(id: "${saved.id}") }`);
      expect((await server.execute('{ dataset(name: "generated") { savedSegments { id } } }')).savedSegments).toEqual(
        [],
      );
    });

    test.each(['auto', 'c45', 'forest', 'adaboost', 'boost', 'naive-bayes'])(
      '%s predicts the same from values, from a row, in a scored file and after an import',
      async (algorithm) => {
        const id = await server.train('drug200', 'Drug', { algorithm, trees: 10 });
        const values = ['Age', 'Sex', 'BP', 'Cholesterol', 'Na_to_K'].map(
          (column, index) => `{ column: "${column}", value: "${DRUG_ROWS[1][index]}" }`,
        );
        const fields = selectAllFields('Prediction', algorithm === 'naive-bayes' ? ['contributions'] : []);
        const {
          typed: fromValues,
          stored: fromRow,
          downloadUrl,
        } = await queryModel(
          id,
          `typed: predict(values: [${values}]) ${fields} stored: predict(row: 1) ${fields} downloadUrl`,
        );
        expect([fromValues.estimates, fromValues.contributions, fromValues.bayesSteps]).toEqual([
          fromRow.estimates,
          fromRow.contributions,
          fromRow.bayesSteps,
        ]);
        const scored = await server.fetch(`/upload/score?model=${id}&filename=new.csv&format=jsonl`, {
          method: 'POST',
          body: DRUG_CSV,
        });
        const lines = (await scored.text())
          .trim()
          .split('\n')
          .map((line) => JSON.parse(line));
        expect(lines).toHaveLength(200);
        expect(lines[1].prediction).toBe(fromValues.prediction);
        expect(lines[1].p_drugC).toBeCloseTo(fromValues.classes[2].probability, 12);
        const imported = await server.upload('name=copy', await download(downloadUrl), '/upload/model');
        expect((await queryModel(imported.id, `predict(values: [${values}]) { estimates }`)).predict.estimates).toEqual(
          fromValues.estimates,
        );
        expect((await queryModel(id, 'predict(values: []) { estimates }')).predict.estimates).toHaveLength(5);
        expect(
          (
            await server.getError(
              `{ model(id: "${id}") { predict(values: [{ column: "Na_to_K", value: "lots" }]) { prediction } } }`,
            )
          ).code,
        ).toBe('COLUMN_TYPE');
        expect((await queryModel(id, 'export(options: { format: "sql", table: "patients" })')).export).toContain(
          'patients',
        );
      },
    );

    test('serves the members and partial dependence of an ensemble, and rejects single-tree fields', async () => {
      const id = await server.train('generated', 'y', { algorithm: 'boost', trees: 20 });
      const model = await queryModel(
        id,
        `importance { name } member(index: 0) ${selectAllFields('Member')} partialDependence(column: "x0") { value estimates } fit { training { accuracy } }`,
      );
      expect([model.importance[0].name, model.member.nodes[0].split.column]).toEqual(['x0', 'x0']);
      expect(model.partialDependence.at(-1).estimates[1]).toBeGreaterThan(model.partialDependence[0].estimates[1]);
      expect((await server.getError(`{ model(id: "${id}") { nodes { id } } }`)).code).toBe('UNSUPPORTED');
    });

    test('trains within a segment, and on a regression target', async () => {
      const withinSegment = await queryModel(
        await server.train('drug200', 'Drug', { algorithm: 'cart' }, 'BP HIGH'),
        'within { query } nodes(ids: [0]) { rowCount }',
      );
      expect(withinSegment.nodes[0].rowCount).toBe(DRUG_ROWS.filter((row) => row[2] === 'HIGH').length);
      const id = await server.train('drug200', 'Na_to_K');
      const { nodes } = await server.execute(
        `{ model(id: "${id}") ${selectAllFields('Model', [...EXCLUDED_TREE_FIELDS, 'ruleSet'])} }`,
      );
      expect(nodes[0].mean).toBeCloseTo(DRUG_ROWS.reduce((sum, row) => sum + Number(row[4]), 0) / 200, 9);
    });

    test('compares learners and returns the rows of a confusion matrix cell', async () => {
      const job = await server.execute(
        `mutation { evaluate(dataset: "generated", target: "y", learners: [{ algorithm: "cart" }, { algorithm: "naive-bayes" }], resampling: { folds: 3, permutation: true }, wait: true) ${selectAllFields('Job')} }`,
      );
      expect(job.evaluations.map(({ algorithm }) => algorithm)).toEqual(['cart', 'naive-bayes']);
      const { evaluations } = await server.execute(
        `{ job(id: "${job.id}") { evaluations { confusionRows(actual: "yes", predicted: "no", page: { sortBy: "x0" }) { rowCount rows { cells } } } } }`,
      );
      for (const [index, { confusionRows }] of evaluations.entries()) {
        expect(confusionRows.rowCount).toBe(job.evaluations[index].confusion[1][0]);
        expect(new Set(confusionRows.rows.map(({ cells }) => cells.at(-1)))).toEqual(new Set(['yes']));
      }
      expect(await server.execute('{ jobs(dataset: "generated", kind: evaluate) { id } }')).toEqual([{ id: job.id }]);
    });

    test('stores the result of every other kind of job', async () => {
      const id = await server.train('generated', 'y');
      const runJob = (mutationCall: string) => server.execute(`mutation { ${mutationCall} ${selectAllFields('Job')} }`);
      expect(
        (await runJob('discover(dataset: "generated", target: "y", options: { class: "yes" }, wait: true)')).discovery
          .segments[0].query,
      ).toContain('x0');
      expect(
        (await runJob('measureErrorBySize(dataset: "generated", target: "y", wait: true)')).errorBySize[0].leafCount,
      ).toBe(1);
      expect((await runJob(`checkLeaves(model: "${id}", wait: true)`)).honestLeaves).toHaveLength(
        (await queryModel(id, 'leafCount')).leafCount,
      );
      const { scoredFile } = await runJob(`scoreDataset(model: "${id}", dataset: "generated", wait: true)`);
      expect((await download(scoredFile.url)).trim().split('\n')).toHaveLength(3001);
      expect(
        (await runJob('evaluate(dataset: "generated", target: "x0", testDataset: "generated", wait: true)'))
          .evaluations[0].rmse,
      ).toBeGreaterThan(0);
    });

    test('edits a tree, rejects a concurrent edit, and persists undo across a restart', async () => {
      const { id } = await server.execute(
        'mutation { startTree(dataset: "drug200", options: { algorithm: "cart", holdBack: 0.3 }) { id } }',
      );
      const createEditMutation = (name: string, version: number, rest = '') =>
        `mutation { ${name}(model: "${id}", version: ${version} ${rest}) { version leafCount canUndo canRedo fit { heldOut { accuracy } } nodes { name locked split { column } } } }`;
      const first = await server.execute(
        createEditMutation('splitNode', 1, 'node: 0, column: "BP", groups: [["HIGH"], ["LOW"]]'),
      );
      expect(first).toMatchObject({ version: 2, leafCount: 3, canUndo: true, canRedo: false });
      const concurrentResults = await Promise.all(
        ['one', 'two'].map((name) => server.request(createEditMutation('nameNode', 2, `node: 1, name: "${name}"`))),
      );
      expect(concurrentResults.flatMap(({ errors }) => errors ?? []).map(({ extensions }) => extensions)).toEqual([
        { code: 'CONFLICT', version: 3 },
      ]);
      await server.execute(createEditMutation('lockNode', 3, 'node: 0, locked: true'));
      const grown = await server.execute(createEditMutation('growNode', 4, 'node: 0'));
      expect(grown.nodes[0]).toMatchObject({ locked: true, split: { column: 'BP' } });
      expect(grown.fit.heldOut.accuracy).toBeGreaterThan(first.fit.heldOut.accuracy);
      expect((await server.getError(createEditMutation('pruneNode', 5, 'node: 0'))).code).toBe('BAD_EDIT');
      expect(await server.stop()).toBe(0);
      server = await TestServer.start(launchOptions);
      expect(await server.execute(createEditMutation('undo', 5))).toMatchObject({ leafCount: 3, canRedo: true });
      expect((await server.execute(createEditMutation('redo', 6))).nodes).toEqual(grown.nodes);
      await server.execute(createEditMutation('undo', 7));
      expect(
        (await server.execute(createEditMutation('splitNode', 8, 'node: 1, column: "Age", cuts: [50]'))).canRedo,
      ).toBe(false);
      expect((await server.getError(createEditMutation('redo', 9))).code).toBe('BAD_EDIT');
    });

    test('streams a job until it finishes and a model until it is deleted', async () => {
      const job = await server.execute(
        'mutation { train(dataset: "generated", target: "y", options: { algorithm: "forest" }) { id } }',
      );
      const states = [];
      for await (const { data } of iterateOverSocket(
        server.url,
        `subscription { jobChanged(id: "${job.id}") { status progress model { id } } }`,
      ))
        states.push(data.jobChanged);
      expect(states.at(-1)).toMatchObject({ status: 'succeeded', progress: 1 });
      const { id } = states.at(-1).model;
      const names = [];
      for await (const { data } of iterateOverSocket(
        server.url,
        `subscription { modelChanged(model: "${id}") { name } }`,
      )) {
        names.push(data.modelChanged?.name);
        if (names.length === 1) await server.execute(`mutation { renameModel(model: "${id}", name: "woods") { id } }`);
        if (names.length === 2) await server.execute(`mutation { deleteModel(model: "${id}") }`);
      }
      expect(names).toEqual(['y by forest', 'woods', undefined]);
    });

    test('rereads a column as another type, keeps existing models and reports invalid saved segments', async () => {
      await server.upload('name=codes&filename=codes.csv&numeric=code', 'code,y\n007,a\n7,b\n007,a\n7,b\n8,b\n');
      const id = await server.train('codes', 'y', { algorithm: 'cart' });
      await server.execute('mutation { saveSegment(dataset: "codes", name: "low", query: "code < 8") { id } }');
      const reread = (options: string) =>
        server.execute(
          `mutation { rereadDataset(dataset: "codes", options: ${options}, wait: true) { error { code } dataset { rows { rows { cells } } savedSegments { problem segment(target: "y") { rowCount } } } } }`,
        );
      const { dataset } = await reread('{ categorical: ["code"] }');
      expect(dataset.rows.rows.map(({ cells }) => cells[0])).toEqual(['007', '7', '007', '7', '8']);
      expect(dataset.savedSegments).toEqual([{ problem: expect.stringContaining('"code"'), segment: null }]);
      expect(await queryModel(id, 'isStale nodes(ids: [0]) { rowCount } steps(node: 0) { weight }')).toEqual({
        isStale: true,
        nodes: [{ rowCount: 5 }],
        steps: { weight: 5 },
      });
      expect(await reread('{ numeric: ["absent"] }')).toEqual({ error: { code: 'UNKNOWN_COLUMN' }, dataset });
    });

    test('rejects invalid input with a stable code and leaves no file', async () => {
      await server.upload('name=blank', 'x,y\n1,\n2,\n');
      const filesBefore = listStoredFiles();
      expect(await server.upload('name=empty&filename=empty.csv', '')).toMatchObject({
        status: 400,
        code: 'EMPTY_TABLE',
      });
      expect(await server.upload('name=drug200', DRUG_CSV)).toMatchObject({ status: 409, code: 'NAME_TAKEN' });
      expect(await server.upload('name=x&delimeter=;', DRUG_CSV)).toMatchObject({
        code: 'BAD_OPTION',
        option: 'delimeter',
      });
      expect(await server.upload('', '{"not": "a model"}', '/upload/model')).toMatchObject({ code: 'BAD_MODEL' });
      expect(await server.getError('mutation { train(dataset: "drug200", target: "Drugs") { id } }')).toMatchObject({
        code: 'UNKNOWN_COLUMN',
        message: expect.stringContaining('"Drugs"'),
      });
      expect((await server.getError('mutation { train(dataset: "blank", target: "y") { id } }')).code).toBe(
        'EMPTY_TARGET',
      );
      expect(
        await server.getError('mutation { train(dataset: "drug200", options: { maxDepth: -1 }) { id } }'),
      ).toMatchObject({ code: 'BAD_OPTION', option: 'maxDepth' });
      expect(
        await server.getError('{ dataset(name: "drug200") { segment(query: "BP HGIH") { rowCount } } }'),
      ).toMatchObject({ code: 'BAD_QUERY', start: 3, end: 7, suggestions: expect.arrayContaining(['BP HIGH']) });
      expect((await server.getError('{ dataset(name: "no\\u0000ne") { id } }')).code).toBe('NOT_FOUND');
      expect(
        (await server.getError('{ dataset(name: "drug200") { rows(page: { limit: 10001 }) { rowCount } } }')).code,
      ).toBe('BAD_OPTION');
      expect(listStoredFiles()).toEqual(filesBefore);
    });

    test('reports option keys in GraphQL errors, HTTP errors and failed jobs', async () => {
      expect(
        await server.getError('{ dataset(name: "drug200") { segment(query: "male", condition: {}) { rowCount } } }'),
      ).toEqual({
        code: 'BAD_OPTION',
        message: '`query` cannot be combined with `condition`.',
        option: 'query',
        relatedOptions: ['condition'],
      });
      expect(await server.upload('name=x&dateOrder=never', DRUG_CSV)).toMatchObject({
        status: 400,
        option: 'dateOrder',
        message: expect.stringMatching(/^`dateOrder` must be/),
      });
      const { error } = await server.execute(
        'mutation { train(dataset: "drug200", options: { algorithm: "cart", criterion: "variance", task: "classification" }, wait: true) { error { message details } } }',
      );
      expect(error).toEqual({
        message: expect.stringMatching(/^`criterion` variance/),
        details: { option: 'criterion' },
      });
    });

    test('cancels the jobs and deletes the files of a deleted dataset, and does not recreate a deleted sample', async () => {
      const filesBefore = listStoredFiles();
      await server.upload('name=busy', generateCsv(20_000));
      await server.train('busy', 'y', { maxDepth: 2 });
      const job = await server.execute(
        'mutation { train(dataset: "busy", target: "y", options: { algorithm: "forest", trees: 5000 }) { id } }',
      );
      await server.execute('mutation { renameDataset(dataset: "busy", name: "gone") { id } }');
      await server.execute('mutation { deleteDataset(dataset: "gone") }');
      expect((await server.getError(`{ job(id: "${job.id}") { id } }`)).code).toBe('NOT_FOUND');
      expect(listStoredFiles()).toEqual(filesBefore);
      await server.execute('mutation { deleteDataset(dataset: "profit") }');
      await server.stop();
      server = await TestServer.start(launchOptions);
      expect((await server.getError('{ dataset(name: "profit") { id } }')).code).toBe('NOT_FOUND');
    });
  });
}
