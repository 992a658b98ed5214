import { expect, it } from 'vitest';
import {
  exportModel,
  importModel,
  leafSegments,
  predict,
  retrain,
  serializeModel,
  tableFromRecords,
} from '../../index.ts';
import { extractMemberModel } from '../ensemble-members.ts';

/** One split on the second feature at 0.5, with the scores -1 and 2. */
function createFile(overrides = {}, footer = '') {
  const { tree, ...header } = overrides;
  const formatFields = (fields) =>
    Object.entries(fields)
      .map(([key, value]) => `${key}=${value}\n`)
      .join('');
  return new TextEncoder().encode(
    `tree\n${formatFields({ version: 'v4', num_class: 1, num_tree_per_iteration: 1, max_feature_idx: 1, objective: 'binary sigmoid:1', feature_names: 'Column_0 Column_1', feature_infos: '[0:9] [0:1]', ...header })}\nTree=0\n${formatFields({ num_leaves: 2, split_feature: 1, split_gain: 5, threshold: 0.5, decision_type: 2, left_child: -1, right_child: -2, leaf_value: '-1 2', leaf_count: '30 10', ...tree })}\nend of trees\n${footer}`,
  );
}

const [LOW, HIGH] = [-1, 2].map((score) => expect.closeTo(1 / (1 + Math.exp(-score)), 12));
const listProbabilities = (model, table) =>
  [...predict(model, table).estimates].filter((_, offset) => offset % 2 === 1);
const TABLE = tableFromRecords([
  { age: 1, outcome: 'stayed', member: 'False' },
  { age: 2, outcome: 'left', member: 'True' },
]);

it('takes unnamed features, numbered classes and boolean columns from a table', () => {
  const model = importModel(createFile(), { target: 'Outcome' }, TABLE);
  expect(model.features.map(({ name }) => name)).toEqual(['age', 'member']);
  expect(model.target).toEqual({ task: 'classification', name: 'outcome', classes: ['left', 'stayed'] });
  expect(listProbabilities(model, TABLE)).toEqual([LOW, HIGH]);
  expect(model.notices).toEqual([
    expect.stringContaining('"age", "member"'),
    expect.stringContaining('"left", "stayed"'),
  ]);
});

it('keeps the order of the requested classes', () => {
  const model = importModel(createFile(), { target: 'outcome', classes: ['stayed', 'left'] }, TABLE);
  expect(model.target.classes).toEqual(['stayed', 'left']);
});

it('reads a file with a byte order mark and CRLF line ends', () => {
  const text = `\uFEFF${new TextDecoder().decode(createFile()).replaceAll('\n', '\r\n')}`;
  expect(serializeModel(importModel(new TextEncoder().encode(text)))).toBe(serializeModel(importModel(createFile())));
});

it.for([
  [{ features: ['a'] }, undefined, /`features` must have 2 names/],
  [{ features: ['a', 'a'] }, undefined, /`features` has "a" twice/],
  [{ classes: ['a', 'b', 'c'] }, undefined, /`classes` must have 2 names/],
  [{}, TABLE, /`features` is required.*3 columns/],
  [{ target: 'outcome', classes: ['x', 'y'] }, TABLE, /expected "x", "y"/],
])('rejects the options %j', ([options, table, message]) => {
  expect(() => importModel(createFile(), options, table)).toThrow(message);
});

it.for([
  [{ tree: { left_child: 0 } }, 'BAD_MODEL', /two parents/],
  [{ tree: { right_child: 7 } }, 'BAD_MODEL', /node 7, which does not exist/],
  [{ tree: { split_feature: 2 } }, 'BAD_MODEL', /feature 2, of 2/],
  [{ tree: { leaf_value: '1 inf' } }, 'BAD_MODEL', /value or weight is invalid/],
  [{ tree: { num_leaves: 2e9 } }, 'LIMIT_EXCEEDED', /4,000,000 nodes/],
  [{ max_feature_idx: 2e9 }, 'LIMIT_EXCEEDED', /100,000 features/],
  [{ version: 'v5' }, 'UNSUPPORTED', /version "v5"/],
])('rejects a file with %j', ([overrides, code, message]) => {
  expect(() => importModel(createFile(overrides))).toThrow(
    expect.objectContaining({ code, message: expect.stringMatching(message) }),
  );
});

it('rejects an oversized file before it reads it', () => {
  expect(() => importModel(new Uint8Array(2 ** 28 + 1))).toThrow('at most 256 MB');
});

it('does not guess which of two features an ordered pandas category belongs to', () => {
  const footer = 'pandas_categorical:[["low", "high"]]\n';
  expect(importModel(createFile({}, footer)).features.map(({ labels }) => labels)).toEqual([[], ['low', 'high']]);
  expect(() => importModel(createFile({ feature_infos: '[0:1] [0:1]' }, footer))).toThrow(
    'does not determine which features',
  );
});

it('rejects a table of labels for a model that has only their codes', () => {
  const tree = { decision_type: 1, threshold: 0, cat_boundaries: '0 1', cat_threshold: 2 };
  const table = tableFromRecords([{ Column_0: 1, Column_1: 'basic' }]);
  expect(() => importModel(createFile({ tree, feature_infos: '[0:9] 0:1:2' }), {}, table)).toThrow(
    'only integer codes',
  );
});

it('has no training block, rates or intervals, and draws only the counts of the file', () => {
  const model = importModel(createFile());
  expect(JSON.parse(serializeModel(model))).not.toHaveProperty('training');
  expect(leafSegments(extractMemberModel(model, 0))).toMatchObject([
    { prediction: -1, weight: 30, mean: null, low: null, high: null },
    { prediction: 2, weight: 10, mean: null, low: null, high: null },
  ]);
  expect(exportModel(model, { format: 'mermaid' }).content).toContain('"2<br>10 rows · 25%"');
  expect(() => retrain(model, TABLE)).toThrow(
    'Retraining requires a model that Leafwise trained. This one was imported from LightGBM',
  );
});
