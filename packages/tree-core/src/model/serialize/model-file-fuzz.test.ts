import { readdirSync, readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { expectRobustParser } from '../../../../../testing/fuzz.ts';
import { parseCsv } from '../../../../../testing/shared-data.ts';
import { EXPORT_FORMATS } from '../../export/export-model.ts';
import * as leafwise from '../../index.ts';

const FIXTURES = new URL('../../../../../testing/fixtures/format-1/', import.meta.url);
const readFixture = (path: string) => readFileSync(new URL(path, FIXTURES), 'utf8');

const [header, ...lines] = readFixture('customers.csv').trim().split('\n').slice(0, 80);
const table = leafwise.tableFromColumns(
  parseCsv([header, ...lines].join('\n')).columns.map((column) =>
    column.name === 'joined'
      ? leafwise.numericColumn(
          'joined',
          Array.from(column.codes, (code) => Date.parse(column.labels[code])),
          'date',
        )
      : column,
  ),
);

const version1Files = readdirSync(new URL('models', FIXTURES)).map((name) => readFixture(`models/${name}`));
const version2Files = [
  ...version1Files.map(leafwise.parseModel),
  leafwise.train(table, {
    target: 'churn',
    algorithm: 'cart',
    maxDepth: 3,
    weight: 'seats',
    costs: ['yes:no=3'],
    within: leafwise.parseQuery(table, 'not (age < 20 and plan = basic), joined after 2020-01-01').condition,
  }),
].map(leafwise.serializeModel);

/** What a file that parses may be used for. */
const OPERATIONS = [
  (model) => leafwise.predict(model, table),
  (model) => leafwise.assessModel(model, table),
  (model) => leafwise.gainImportance(model),
  (model) => leafwise.contributions(model, table, 0),
  (model) => leafwise.partialDependence(model, table, 'age'),
  (model) => model.kind === 'naive-bayes' && leafwise.bayesSteps(model, table, 0),
  (model) => model.kind === 'tree' && [leafwise.leafSegments(model), leafwise.pruningPath(model)],
  (model) => model.kind === 'tree' && [leafwise.explainRow(model, table, 0), leafwise.treeDrift(model, table)],
  (model) => model.kind === 'tree' && leafwise.workedSteps(model, table, 0),
  (model) => model.kind === 'tree' && leafwise.editTree(model, table, { kind: 'grow', node: 0 }),
  ...EXPORT_FORMATS.map((format) => (model) => leafwise.exportModel(model, { format })),
];

function runOrReject<T>(operation: () => T): T | undefined {
  try {
    return operation();
  } catch (error) {
    if (!(error instanceof leafwise.LeafwiseError)) throw error;
  }
}

it('gives a result or a LeafwiseError for a mutated model file, in bounded time and memory', { timeout: 0 }, () =>
  expectRobustParser([...version1Files, ...version2Files], 1500, (bytes) => {
    const model = leafwise.parseModel(new TextDecoder().decode(bytes));
    expect(() => leafwise.parseModel(leafwise.serializeModel(model))).not.toThrow();
    for (const operation of OPERATIONS) runOrReject(() => operation(model));
  }),
);
