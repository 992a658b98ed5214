import { describe, expect, it } from 'vitest';
import { readText } from '../../../../../testing/read-text.ts';
import { branchLabels } from '../../analysis/layout/branch-labels.ts';
import { leafSegments } from '../../analysis/segment/node-segments.ts';
import { exportModel } from '../../export/export-model.ts';
import { train } from '../../learn/train.ts';
import { parseModel, serializeModel } from '../serialize/model-file.ts';

// No senior has the plan `trial`, and only a non-senior has no plan.
const ROWS = [
  ...new Array(6).fill('1,monthly,yes'),
  ...['1,yearly,no', '1,yearly,no', '1,lifetime,no'],
  ...['monthly', 'yearly', 'lifetime', 'trial', ''].flatMap((plan) => new Array(6).fill(`0,${plan},no`)),
];
const { table } = await readText(`senior,plan,churn / ${ROWS.join(' / ')}`);
const model = parseModel(serializeModel(train(table, { target: 'churn', algorithm: 'cart', minLeaf: 1 })));

it('names the values that the rows of a leaf have, and keeps the exact query', () => {
  expect(leafSegments(model, table).map(({ description }) => description)).toEqual([
    'senior is 0',
    expect.stringMatching(/^senior is 1 and plan is (monthly|lifetime or yearly)$/),
    expect.stringMatching(/^senior is 1 and plan is (monthly|lifetime or yearly)$/),
  ]);
  expect(leafSegments(model, table)[0].query).toBe('senior <= 0.5 or senior is missing');
  expect(branchLabels(model, table).toSorted()).toEqual(['', '0', '1', 'lifetime or yearly', 'monthly']);
});

describe('without the table', () => {
  it('words leaves by the training rows', () => {
    expect(
      leafSegments(model)
        .map(({ description }) => description)
        .toSorted(),
    ).toEqual([
      'senior is 0',
      'senior is 1 and plan is lifetime or yearly',
      'senior is 1 and plan is monthly (or missing)',
    ]);
  });

  it('follows a reworded rule with its exact query', () => {
    expect(exportModel(model, { format: 'rules' }).content).toMatch(
      /IF senior is 0\n.*\n.*\n {2}Exact query: senior <= 0.5 or senior is missing/,
    );
  });
});
