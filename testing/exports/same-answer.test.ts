// One seeded messy table gets the same predictions by every route. The expected ones come from the values that the
// cells were generated from, so they do not depend on any reader. Trino runs in sql.long.test.ts.

import { readFileSync } from 'node:fs';
import {
  categoryColumn,
  exportModel,
  type Model,
  numericColumn,
  parseModel,
  predict,
  tableFromColumns,
  train,
} from '@leafwise/tree-core';
import { getClasses, getUsedFeatures } from '@leafwise/tree-core/internal';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { TestServer } from '../../apps/api/testing/server.ts';
import { createTempDirectory, runCli } from '../cli.ts';
import { readText } from '../read-text.ts';
import { hasPostgres } from '../services/postgres.ts';
import { findProgram } from '../services/program.ts';
import { expectSamePredictions, getCells, toRecords } from './cases.ts';
import { ENGINES, type Engine } from './engines.ts';
import {
  createNotationCases,
  createSerialDateCase,
  NEW_TABLE,
  TRAINING_TABLE,
  TREE_OPTIONS,
  trainOnMessyTable,
} from './messy-table.ts';
import {
  hasPandas,
  hasPmml,
  PANDAS_PYTHON,
  runOnnx,
  runPmml,
  runPython,
  runScript,
  runTypeScript,
} from './runtimes.ts';
import { defineSqlInputTests } from './sql-input-tests.ts';

const getTempPath = createTempDirectory();
const tree = await trainOnMessyTable(TREE_OPTIONS);
const bayes = await trainOnMessyTable({ algorithm: 'naive-bayes' });
const TABLES = [
  { name: 'training', ...TRAINING_TABLE },
  { name: 'new', ...NEW_TABLE },
];

function parseScoredRows(model: Model, jsonLines: string) {
  return jsonLines
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line))
    .map((row) => ({ ...row, probabilities: getClasses(model.target).map((label) => row[`p_${label}`]) }));
}

it('trains a tree that uses every column with its type', () => {
  expect(getUsedFeatures(tree)).toHaveLength(7);
  expect(tree.features.map(({ type }) => type)).toEqual(TRAINING_TABLE.values.columns.map(({ type }) => type));
});

describe.each(TABLES)('the $name file', ({ csv, raw, values }) => {
  it.each([tree, bayes])('gets the same answers from the library and the code exports of a $kind', (model) => {
    expect(predict(model, raw)).toEqual(predict(model, values));
    expectSamePredictions({ model, rows: values }, runTypeScript(model, raw));
    if (findProgram('python3')) expectSamePredictions({ model, rows: values }, runPython(model, raw));
  });

  it('gets the same answers from the CLI, and so does its scored output', () => {
    const [modelPath, scoredPath] = [getTempPath('model.json'), getTempPath('scored.csv')];
    const flags = ['--target', 'y', '--missing', '-999', '--algorithm', 'cart', '--min-leaf', '3', '--out', modelPath];
    runCli(['train', getTempPath('training.csv', TRAINING_TABLE.csv), ...flags]);
    expect(parseModel(readFileSync(modelPath, 'utf8'))).toEqual(tree);
    runCli(['predict', modelPath, getTempPath('rows.csv', csv), '--out', scoredPath]);
    for (const path of [getTempPath('rows.csv'), scoredPath])
      expectSamePredictions(
        { model: tree, rows: values },
        parseScoredRows(tree, runCli(['predict', modelPath, path, '--format', 'jsonl']).stdout),
      );
  });
});

it('reads serial dates, as text or as numbers, in the library and the code exports', async () => {
  const { model, raw, values } = await createSerialDateCase();
  const numbers = tableFromColumns([numericColumn('day', [45_322, 45_322.5, 20_240_202, 45_325, 9999, 20_241_301])]);
  for (const rows of [raw, numbers]) {
    expect(predict(model, rows).estimates).toEqual(predict(model, values).estimates);
    expectSamePredictions({ model, rows: values }, runTypeScript(model, rows));
    if (findProgram('python3')) expectSamePredictions({ model, rows: values }, runPython(model, rows));
  }
});

it('reads magnitudes, bounds, times, months and two-digit years in the library and the code exports', async () => {
  for (const { model, raw, values } of await createNotationCases()) {
    expect(new Set(predict(model, values).estimates).size).toBeGreaterThan(1);
    expect(predict(model, raw).estimates).toEqual(predict(model, values).estimates);
    expectSamePredictions({ model, rows: values }, runTypeScript(model, raw));
    if (findProgram('python3')) expectSamePredictions({ model, rows: values }, runPython(model, raw));
  }
});

it('reads dates with names in the code exports, and names them in the SQL export', async () => {
  const texts = ['January 31st, 2024', '2-Feb-24', 'Mon, 5 Feb 2024 1:30 pm GMT', 'Sept. 9 2023'];
  const { table } = await readText(`day;y / ${texts.map((text, row) => `${text};${'ab'[row % 2]}`).join(' / ')}`);
  const model = train(table, { target: 'y', algorithm: 'naive-bayes' });
  const raw = tableFromColumns([categoryColumn('day', texts)]);
  expectSamePredictions({ model, rows: table }, runTypeScript(model, raw));
  if (findProgram('python3')) expectSamePredictions({ model, rows: table }, runPython(model, raw));
  expect(exportModel(model, { format: 'sql' }).notices).toEqual([expect.stringContaining('Load "day" as timestamps')]);
});

describe('the server', () => {
  let server: TestServer;
  beforeAll(async () => {
    server = await TestServer.start({ dataDir: getTempPath('data'), args: ['--no-samples'] });
    await server.upload('name=messy&filename=messy.csv&missing=-999', TRAINING_TABLE.csv);
  });
  afterAll(() => server?.stop());

  it.each([
    { model: tree, options: TREE_OPTIONS },
    { model: bayes, options: { algorithm: 'naive-bayes' } },
  ])('gives the same answers by upload, download and GraphQL for $options.algorithm', async ({ model, options }) => {
    const id = await server.train('messy', 'y', options);
    const score = async (body: string) => {
      const response = await server.fetch(`/upload/score?model=${id}&format=jsonl`, { method: 'POST', body });
      return parseScoredRows(model, await response.text());
    };
    expectSamePredictions({ model, rows: NEW_TABLE.values }, await score(NEW_TABLE.csv));
    const downloaded = await (await server.fetch('/download/rows?dataset=messy')).text();
    expect(downloaded).toContain("'+44 UK");
    expectSamePredictions({ model, rows: TRAINING_TABLE.values }, await score(downloaded));

    const query =
      'query ($id: ID!, $values: [ColumnValue!]) { model(id: $id) { predict(values: $values) { prediction probabilities: estimates leaf } } }';
    const predictions = await Array.fromAsync(toRecords(NEW_TABLE.raw, false), async (record) => {
      const values = Object.entries(record).map(([column, value]) => ({ column, value }));
      return (await server.execute(query, { id, values })).predict;
    });
    expectSamePredictions({ model, rows: NEW_TABLE.values }, predictions);
  });
});

it.skipIf(!hasPandas)('reads pandas and NumPy values in the Python export', () => {
  const conversion = `import numpy, pandas
frame = pandas.DataFrame(rows)
frame["active"] = frame["active"].map({"yes": True, "no": False}).astype("boolean")
frame["code"] = pandas.to_numeric(frame["code"])
frame["amount"] = frame["amount"].fillna(numpy.inf)
frame["seen"] = pandas.to_datetime(frame["seen"]).dt.tz_convert("Asia/Kolkata")
days = pandas.to_datetime(frame["day"]).dt.tz_localize(None).to_numpy("datetime64[ns]")
rows = [{**row, "day": day} for row, day in zip(frame.to_dict("records"), days)]
for index in range(0, len(rows), 2):
    rows[index]["active"] = frame["active"][index]`;
  const { values } = NEW_TABLE;
  expectSamePredictions({ model: bayes, rows: values }, runPython(bayes, values, conversion, PANDAS_PYTHON));
});

it.skipIf(!hasPandas)('scores a DataFrame in the Python export, and keeps its index', () => {
  const main = `import pandas, sys
frame = pandas.DataFrame(json.load(sys.stdin.buffer)).assign(extra=1)
frame.index = frame.index * 2
scored = predict_frame(frame)
assert scored.index.equals(frame.index) and list(predict_frame(frame[:0]).columns) == list(scored.columns)
try:
    predict_frame(frame.drop(columns="amount"))
except KeyError as error:
    print(json.dumps({"error": str(error), "rows": scored.to_dict("records")}))`;
  const source = exportModel(bayes, { format: 'python' }).content + main;
  const { error, rows } = runScript(PANDAS_PYTHON, 'model.py', source, toRecords(NEW_TABLE.values, true));
  expect(error).toContain("['amount']");
  expectSamePredictions(
    { model: bayes, rows: NEW_TABLE.values },
    rows.map((row) => ({ ...row, probabilities: bayes.target.classes.map((label) => row[`p_${label}`]) })),
  );
});

describe('formats with numeric inputs', () => {
  /** The raw labels, and parsed numbers in which a missing one is the sentinel. */
  const createInputs = ({ raw, values }) =>
    tableFromColumns(
      values.columns.map(({ name, type }) =>
        type === 'category'
          ? categoryColumn(name, getCells(raw, name))
          : numericColumn(
              name,
              getCells(values, name).map((cell) => cell ?? (type === 'number' ? -999 : null)),
              type,
            ),
      ),
    );

  it('gives the same answers in ONNX', async () => {
    expectSamePredictions(
      { model: tree, rows: TRAINING_TABLE.values },
      await runOnnx(tree, createInputs(TRAINING_TABLE)),
    );
  });

  it.skipIf(!hasPmml)('gives the same answers in PMML', () => {
    const [predictions] = runPmml([{ model: tree, rows: createInputs(TRAINING_TABLE) }]);
    expectSamePredictions({ model: tree, rows: TRAINING_TABLE.values }, predictions);
  });

  it.each(['onnx', 'pmml'] as const)('names the input that %s cannot read', (format) => {
    expect(exportModel(tree, { format }).notices).toEqual([
      expect.stringMatching(/label of "plan", .*"code"/),
      expect.stringMatching(
        /"amount" as a plain number, without a decimal comma or the unit "€".*"day" as milliseconds/,
      ),
    ]);
  });
});

describe.each(['sqlite', 'duckdb', 'postgresql'] as const)('%s', (dialect) => {
  describe.skipIf(dialect === 'postgresql' && !hasPostgres)('input', () => {
    let engine: Engine;
    beforeAll(async () => {
      engine = await ENGINES[dialect]();
      return () => engine.stop();
    });
    defineSqlInputTests(dialect, () => engine);
  });
});
