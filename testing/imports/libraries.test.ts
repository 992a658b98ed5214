import { describe, expect, it } from 'vitest';
import * as leafwise from '../../packages/tree-core/src/index.ts';
import { toCategoryColumn } from '../../packages/tree-core/src/table/create-table.ts';
import { takeRows } from '../../packages/tree-core/src/table/rows.ts';
import { ENGINES, runSql, storeTable } from '../exports/engines.ts';
import { runOnnx, runPython, runTypeScript } from '../exports/runtimes.ts';
import { expectRobustParser } from '../fuzz.ts';
import { computeMaxError, hasBoosting, listCases, loadCase, readModelFile } from './fixtures.ts';

const TOLERANCE = 1e-6;

const flattenOutputs = (outputs) =>
  outputs.flatMap(({ prediction, probabilities }) =>
    (probabilities.length > 0 ? probabilities : [prediction]).map(Number),
  );

describe.skipIf(!hasBoosting)('models trained by LightGBM, XGBoost and scikit-learn', () => {
  it('has cases of each library', () => {
    expect(new Set(listCases().map((name) => name.split('-')[0]))).toEqual(new Set(['lightgbm', 'onnx', 'xgboost']));
  });

  it.for(listCases())('predicts as the library does on thresholds, missing and unseen values: %s', (name) => {
    const { model, table, predictions } = loadCase(name);
    const saved = leafwise.parseModel(leafwise.serializeModel(model));
    const { estimates } = leafwise.predict(saved, table);

    expect(computeMaxError(estimates, predictions)).toBeLessThan(TOLERANCE);
    expect(estimates).toEqual(leafwise.predict(model, table).estimates);
  });

  it.for(['lightgbm-binary', 'lightgbm-multiclass', 'lightgbm-poisson', 'lightgbm-zero-missing', 'xgboost-binary'])(
    'gives the SHAP values and the gain importance of the library: %s',
    (name) => {
      const { model, table, contributions, gains } = loadCase(name);
      for (const [row, expected] of contributions.entries()) {
        const { base, columns } = leafwise.contributions(model, table, row);
        const outputs = base.length === 2 ? [1] : [...base.keys()];
        const actual = outputs.flatMap((output) => [...columns.map(({ values }) => values[output]), base[output]]);
        expect(actual).toEqual(expected.map((value) => expect.closeTo(value, 5)));
      }
      const total = gains.reduce((sum, gain) => sum + gain);
      const importance = new Map(leafwise.gainImportance(model).map((entry) => [entry.name, entry.importance]));
      expect(model.features.map((feature) => importance.get(feature.name))).toEqual(
        gains.map((gain) => expect.closeTo(gain / total, 5)),
      );
    },
  );

  it('gives contributions that sum to the prediction where the counted table leaves nodes empty', () => {
    const { table, predictions } = loadCase('onnx-forest-regression');
    const model = leafwise.importModel(
      readModelFile('onnx-forest-regression'),
      {},
      takeRows(table, Int32Array.of(0, 1, 2)),
    );
    for (let row = 0; row < 30; row++) {
      const { base, columns } = leafwise.contributions(model, table, row);
      expect(columns.reduce((sum, { values }) => sum + values[0], base[0])).toBeCloseTo(predictions[row][0], 5);
    }
    expect(leafwise.contributions(model, table, 0).base[0]).toBeCloseTo(
      (predictions[0][0] + predictions[1][0] + predictions[2][0]) / 3,
      5,
    );
  });

  const EXPORTED_CASES = [
    'lightgbm-binary',
    'lightgbm-zero-missing',
    'lightgbm-tweedie',
    'lightgbm-ordered',
    'xgboost-multiclass',
    'onnx-pipeline',
    'onnx-forest-binary',
  ];

  it.for(['duckdb', 'sqlite'])('exports SQL that %s evaluates as the library does', async (dialect) => {
    const engine = await ENGINES[dialect]();
    try {
      for (const name of EXPORTED_CASES) {
        const { model, table, predictions } = loadCase(name);
        await storeTable(engine, dialect, name, table);
        expect(
          computeMaxError(flattenOutputs(await runSql(engine, dialect, model, name)), predictions),
          name,
        ).toBeLessThan(TOLERANCE);
      }
    } finally {
      await engine.stop();
    }
  });

  it.for(EXPORTED_CASES)('exports TypeScript, Python and ONNX that predict as the library does: %s', async (name) => {
    const { model, table, predictions } = loadCase(name);
    const columns = table.columns.map((column, index) =>
      model.features[index].type === 'category' ? toCategoryColumn(column) : column,
    );
    for (const outputs of [
      runTypeScript(model, table),
      runPython(model, table),
      await runOnnx(model, { ...table, columns }),
    ])
      expect(computeMaxError(flattenOutputs(outputs), predictions)).toBeLessThan(TOLERANCE);
  });

  it.for([
    ['pickle', /a Python pickle.*save_model\("model.txt"\).*skl2onnx\.to_onnx/s],
    ['joblib', /compressed file.*joblib\.load/s],
    ['linear-tree', /linear_tree/],
    ['sqrt', /reg_sqrt/],
    ['one-vs-all', /objective "multiclassova"/],
    ['custom', /objective "custom"/],
    ['lightgbm-dump', /LightGBM JSON dump.*save_model/],
    ['gblinear', /"gblinear"/],
    ['quantiles', /several targets or quantiles/],
    ['cox', /objective "survival:cox"/],
    ['ubjson', /binary format.*save_model\("xgboost.json"\)/],
    ['xgboost-dump', /XGBoost dump/],
    ['logistic', /0 tree ensembles.*"LinearClassifier"/],
    ['adaboost', /3 tree ensembles/],
    ['normalizer', /operator "Normalizer"/],
    ['raw-scores', /post_transform NONE/],
    ['two-targets', /2 targets/],
  ])('refuses by name: %s', ([name, message]) => {
    expect(() => leafwise.importModel(readModelFile(`refused-${name}`))).toThrow(
      expect.objectContaining({ code: 'UNSUPPORTED', message: expect.stringMatching(message) }),
    );
  });

  it('refuses the non-ASCII categories of a version of XGBoost that truncates them', () => {
    const document = { ...JSON.parse(new TextDecoder().decode(readModelFile('xgboost-binary'))), version: [3, 2, 0] };
    expect(() => leafwise.importModel(Buffer.from(JSON.stringify(document)))).toThrow('non-ASCII categories of "plan"');
  });

  it.for(['lightgbm-binary', 'xgboost-binary', 'onnx-pipeline'])(
    'refuses every truncation before the last tree: %s',
    (name) => {
      const bytes = readModelFile(name);
      for (let length = 0; length < 0.7 * bytes.length; length += 97)
        expect(() => leafwise.importModel(bytes.subarray(0, length))).toThrow(
          expect.objectContaining({ code: 'BAD_MODEL' }),
        );
    },
  );

  it.for([
    ['LightGBM', ['lightgbm-binary', 'lightgbm-ordered', 'lightgbm-forest', 'lightgbm-zero-missing', 'lightgbm-stump']],
    ['XGBoost', ['xgboost-binary', 'xgboost-dart', 'xgboost-vector-leaves', 'xgboost-codes', 'xgboost-early-stopping']],
    ['ONNX', ['onnx-tree', 'onnx-pipeline', 'onnx-modes', 'onnx-opset-5', 'onnx-forest-multiclass']],
  ])(
    'gives a usable model or a LeafwiseError for a mutated %s file, in bounded time and memory',
    { timeout: 0 },
    ([, names]) =>
      expectRobustParser(names.map(readModelFile), 600, (bytes) => {
        const imported = leafwise.importModel(bytes);
        let model: leafwise.Model | undefined;
        expect(() => {
          model = leafwise.parseModel(leafwise.serializeModel(imported));
        }).not.toThrow();
        const table = leafwise.tableFromColumns(
          model.features.map(({ name, type, labels }) =>
            type === 'number'
              ? leafwise.numericColumn(name, [0, null, 50])
              : leafwise.categoryColumn(name, [labels[0], null, 'unseen']),
          ),
        );
        expect(leafwise.predict(model, table).estimates.some(Number.isNaN)).toBe(false);
        expect(leafwise.gainImportance(model).every(({ importance }) => importance >= 0)).toBe(true);
        leafwise.contributions(model, table, 0);
        leafwise.exportModel(model, { format: 'svg' });
      }),
  );
});
