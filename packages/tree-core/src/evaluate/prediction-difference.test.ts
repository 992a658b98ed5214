import { expect, test } from 'vitest';
import { train } from '../learn/train.ts';
import { tableFromRecords } from '../table/create-table.ts';
import { comparePredictions } from './prediction-difference.ts';

const records = Array.from({ length: 40 }, (_, x) => ({
  x,
  z: x % 2,
  low: x < 10 ? 'a' : 'b',
  high: x < 25 ? 'a' : 'c',
  small: x < 10 ? 1 : 3,
  large: x < 25 ? 1 : 7,
}));
const table = tableFromRecords(records);
const trainStump = (target, column = 'x', task) =>
  train(table, {
    target,
    task,
    include: [column],
    ignore: Object.keys(records[0]).filter((name) => ![target, column].includes(name)),
    algorithm: 'cart',
    maxDepth: 1,
  });

test('counts the changed labels, and matches probabilities by class', () => {
  const difference = comparePredictions(trainStump('low'), trainStump('high'), table);
  expect(difference).toMatchObject({ rowCount: 40, changedCount: 30, meanDifference: 0.75, maxDifference: 1 });
  expect(difference.transitions).toEqual([
    { before: 'b', after: 'a', rowCount: 15 },
    { before: 'b', after: 'c', rowCount: 15 },
  ]);
  expect(difference.notices).toEqual([
    expect.stringContaining('target changes'),
    expect.stringContaining('classes change'),
  ]);
});

test('lists the rows whose predicted number changes most', () => {
  const [baseline, model] = ['small', 'large'].map((target) => trainStump(target, 'x', 'regression'));
  const { changedCount, meanDifference, transitions, rows } = comparePredictions(baseline, model, table);
  expect([changedCount, meanDifference, transitions]).toEqual([30, (15 * 2 + 15 * 4) / 40, []]);
  expect(rows).toEqual(
    Array.from({ length: 10 }, (_, index) => ({ row: 25 + index, before: 3, after: 7, difference: 4 })),
  );
});

test('names the columns that only the new model needs', () => {
  expect(comparePredictions(trainStump('low', 'small'), trainStump('low'), table)).toMatchObject({
    changedCount: 0,
    rows: [],
    addedColumns: ['x'],
  });
});

test('rejects models of different tasks', () => {
  expect(() => comparePredictions(trainStump('low'), trainStump('small', 'x', 'regression'), table)).toThrow(
    'the task changes from classification to regression',
  );
});
