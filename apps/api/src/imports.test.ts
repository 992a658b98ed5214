import { readFileSync } from 'node:fs';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { createTempDirectory } from '../../../testing/cli.ts';
import { getFixturePath, hasBoosting, loadCase, readModelFile } from '../../../testing/imports/fixtures.ts';
import { TestServer } from '../testing/server.ts';

const scratch = createTempDirectory();

describe.skipIf(!hasBoosting)('models of other libraries', () => {
  let server: TestServer;
  const uploadModel = (name, parameters = '') => server.upload(parameters, readModelFile(name), '/upload/model');
  beforeAll(async () => {
    server = await TestServer.start({ dataDir: scratch('data'), args: ['--no-samples'] });
    await server.upload('name=customers', readFileSync(getFixturePath('training.csv'), 'utf8'));
  });
  afterAll(() => server?.stop());

  test('imports a model without a dataset, and predicts as its library does', async () => {
    const { id, ...body } = await uploadModel('xgboost-binary', 'classes=stay&classes=leave');
    expect(body).toMatchObject({ status: 201, kind: 'ensemble', algorithm: 'xgboost' });
    const { columns } = JSON.parse(readFileSync(getFixturePath('xgboost-binary.json'), 'utf8'));
    const values = Object.entries(columns).map(([column, [value]]) => ({ column, value }));
    const model = await server.execute(
      `query ($values: [ColumnValue!]) { model(id: "${id}") { origin { library objective cover } target { classes } predict(values: $values) { estimates } } }`,
      { values },
    );
    expect(model).toMatchObject({
      origin: { library: 'xgboost', objective: 'binary:logistic', cover: 'hessian' },
      target: { classes: ['stay', 'leave'] },
    });
    expect(model.predict.estimates[1]).toBeCloseTo(loadCase('xgboost-binary').predictions[0][0], 6);
  });

  test('diagnoses a model and its scored file alike, and refuses what needs the training rows', async () => {
    const { id } = await uploadModel('lightgbm-binary', 'dataset=customers&target=churn');
    const scored = await server.fetch(`/upload/score?model=${id}`, {
      method: 'POST',
      body: readFileSync(getFixturePath('training.csv')),
    });
    await server.upload('name=scored', await scored.text());
    const fields =
      'label rowCount auc calibration { rowCount observed } errorSegments { query kind } surrogate { testRowCount leaves { rowCount } }';
    const { data } = await server.request(`{
      model(id: "${id}") { assess(dataset: "customers") { auc } diagnose(dataset: "customers") { ${fields} } }
      dataset(name: "scored") { diagnoseScores(scoreColumn: ["p_yes"], target: "churn") { label rowCount auc calibration { rowCount observed } } }
    }`);
    const { model, dataset } = data;
    expect(model.diagnose).toMatchObject({ ...dataset.diagnoseScores, label: 'yes', auc: model.assess.auc });
    expect(model.diagnose.surrogate.leaves.reduce((sum, { rowCount }) => sum + rowCount, 0)).toBe(1500);
    const refusal = { message: expect.stringContaining('imported from LightGBM') };
    expect(await server.getError(`{ model(id: "${id}") { fit { training { accuracy } } } }`)).toMatchObject(refusal);
    expect(
      JSON.stringify(await server.request(`mutation { retrain(model: "${id}", wait: true) { error { message } } }`)),
    ).toContain('imported from LightGBM');
  });

  test('reports no size for the nodes of a model whose file has none', async () => {
    const { id } = await uploadModel('onnx-forest-binary');
    const model = await server.execute(
      `{ model(id: "${id}") { notices member(index: 0) { sketch { rowCount } nodes { rowCount weight low high } } } }`,
    );
    expect(model.notices).toContainEqual(expect.stringContaining('no row counts'));
    expect(new Set(model.member.sketch.rowCount)).toEqual(new Set([0]));
    for (const node of model.member.nodes) expect(node).toEqual({ rowCount: 0, weight: 0, low: null, high: null });
  });

  test.for([
    ['refused-pickle', '', 'UNSUPPORTED'],
    ['refused-cox', '', 'UNSUPPORTED'],
    ['onnx-tree', 'dataset=customers&target=churn', 'BAD_OPTION'],
    ['lightgbm-binary', 'dataset=customers&target=plan', 'UNKNOWN_CLASS'],
  ])('refuses %s with %s', async ([name, parameters, code]) => {
    expect((await uploadModel(name, parameters)).code).toBe(code);
  });
});
