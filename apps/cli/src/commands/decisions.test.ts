import { readFileSync } from 'node:fs';
import { beforeAll, expect, test } from 'vitest';
import { createTempDirectory, runCli, runCliJson } from '../../../../testing/cli.ts';

const getPath = createTempDirectory();
/** Each of two plans has 500 rows. A tenth of `plus` churns, and `basicRate` of `basic`. */
const listRows = (basicRate, month) =>
  Array.from({ length: 1000 }, (_, row) => {
    const plan = row % 2 ? 'basic' : 'plus';
    return `${month},${plan},${row % 7},${(row >> 1) % 10 < 10 * (row % 2 ? basicRate : 0.1) ? 'yes' : 'no'}`;
  });
const writeCsv = (name, rows) => getPath(name, ['month,plan,calls,churn', ...rows].join('\n'));
const [may, june] = [writeCsv('may.csv', listRows(0.3, 'May')), writeCsv('june.csv', listRows(0.7, 'June'))];
const both = writeCsv('both.csv', [...listRows(0.3, 'May'), ...listRows(0.7, 'June')]);
const [model, forest] = [getPath('model.json'), getPath('forest.json')];
const TRAIN = ['--target', 'churn', '--ignore', 'month,calls'];

beforeAll(() => {
  runCli(['train', may, ...TRAIN, '--algorithm', 'cart', '--out', model]);
  runCli(['train', may, ...TRAIN, '--algorithm', 'forest', '--trees', '5', '--out', forest]);
});

test.each([
  ['two files', [may, june, '--target', 'churn']],
  ['two periods', [both, '--target', 'churn', '--period-column', 'month', '--before', 'May', '--after', 'June']],
  ['a model', [model, june, '--class', 'yes']],
])('drift finds the driver from %s', (_, args) => {
  const { change, drivers, remainder } = runCliJson(['drift', ...args]);
  expect(change).toBeCloseTo(0.2, 12);
  expect(drivers).toHaveLength(1);
  expect(drivers[0].description).toMatch(/basic/);
  expect(drivers[0].rateEffect).toBeCloseTo(0.2, 12);
  expect(remainder.contribution).toBeCloseTo(0, 12);
});

test('campaign lists the profitable rows that the budget pays for', () => {
  const list = getPath('list.csv');
  const args = ['campaign', model, may, '--value', '100', '--cost', '20', '--out', list];
  expect(runCliJson(args)).toMatchObject({ selectedCount: 500, totalCost: 10_000, threshold: 0.2 });
  expect(runCliJson([...args, '--budget', '1010'])).toMatchObject({ selectedCount: 50, totalCost: 1000 });
  expect(readFileSync(list, 'utf8').match(/^May,basic,/gm)).toHaveLength(50);
});

test('a threshold and a prior change the predictions, and reasons name the cell', () => {
  const predictRows = (...args) =>
    runCli(['predict', model, may, '--format', 'jsonl', ...args])
      .stdout.split('\n', 2)
      .map((line) => JSON.parse(line));
  expect(predictRows('--threshold', '0.3', '--reasons', '2')).toMatchObject([
    { prediction: 'no', reason_1: 'plan is plus: raises no by 10 points', reason_2: null },
    { prediction: 'yes', reason_1: 'plan is basic: raises yes by 10 points' },
  ]);
  // The odds of 3 to 7 are multiplied by 4, the ratio of even odds to those of training.
  const [, corrected] = predictRows('--prior', 'yes=0.5');
  expect(corrected.p_yes).toBeCloseTo(12 / 19, 12);
  expect(corrected.prediction).toBe('yes');
  expect(runCli(['export', model, '--format', 'sql']).stdout).not.toContain("'yes'");
  expect(runCli(['export', model, '--format', 'sql', '--threshold', '0.3']).stdout).toContain("'yes'");
});

test('evaluate prices the errors of a saved model', () => {
  const { expectedCost, baselineCost, classes } = runCliJson([
    'evaluate',
    may,
    '--model',
    model,
    '--costs',
    'yes:no=5',
  ]);
  expect([expectedCost, baselineCost, classes[1].bestThreshold]).toEqual([1, 0.8, 0.2]);
});

test('explain gives the reasons of an ensemble', () => {
  expect(runCli(['explain', forest, may, '--row', '2']).stdout).toMatch(/^churn: no .*plan is basic: lowers no by/s);
  expect(runCliJson(['explain', forest, '--set', 'plan=plus']).reasons).toMatchObject([
    { column: 'plan', value: 'plus' },
  ]);
});
