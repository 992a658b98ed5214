import { describe, expect, test } from 'vitest';
import { train } from '../../learn/train.ts';
import { predict } from '../../model/predict/predict.ts';
import { createRandom } from '../../statistics/random.ts';
import { tableFromRecords } from '../../table/create-table.ts';
import { explainValues } from './explain-row.ts';
import { createInputTable } from './input-row.ts';
import { scorePartialTable } from './score-partial-table.ts';

const random = createRandom(3);
const records = Array.from({ length: 600 }, () => {
  const [age, income] = [random.nextInt(60), random.nextFloat() < 0.2 ? null : random.nextInt(100)];
  const plan = ['Basic', 'Plus', 'Pro'][random.nextInt(3)];
  const rate = 0.1 + (age > 30 ? 0.3 : 0) + (plan === 'Pro' ? 0.2 : 0) + (income === null ? 0.35 : income / 400);
  return { age, income, plan, y: random.nextFloat() < rate ? 'yes' : 'no' };
});
const table = tableFromRecords(records);
const NO_INPUT = { rowCount: records.length, columns: [] };

function scoreColumns(model, names, options) {
  const rows = records.map((record) => names.map((name) => record[name] ?? null));
  return scorePartialTable(model, createInputTable(model, names, rows, options), {}, {}, NO_INPUT);
}

describe.each(['cart', 'c45', 'chaid'])('a %s tree', (algorithm) => {
  const model = train(table, { target: 'y', algorithm, maxDepth: 4 });

  test.each([[['age', 'plan']], [['income']], [[]]])('averages the reachable leaves given only %j', (names) => {
    const { predictions, absentColumns } = scoreColumns(model, names);
    expect(absentColumns).toEqual(['age', 'income', 'plan'].filter((name) => !names.includes(name)));
    for (const [row, record] of records.slice(0, 50).entries()) {
      const values = names.map((column) => ({ column, value: record[column] }));
      expect(predictions.estimates[2 * row]).toBeCloseTo(explainValues(model, values).estimates[0], 12);
    }
  });
});

test('an ensemble treats an absent column as missing', () => {
  const model = train(table, { target: 'y', algorithm: 'boost', trees: 10 });
  const blanked = tableFromRecords(records.map((record) => ({ ...record, income: null })));
  const { predictions, notices } = scoreColumns(model, ['age', 'plan']);
  expect(predictions.estimates).toEqual(predict(model, blanked).estimates);
  expect(notices).toEqual(['The input lacks "income", so its cells are treated as missing.']);
});

describe('the columns of an input', () => {
  const model = train(table, { target: 'y', algorithm: 'cart', maxDepth: 4 });

  test('may include extra ones', () => {
    const { predictions, notices } = scoreColumns(model, ['y', 'plan', 'income', 'age'], { requireColumns: true });
    expect([predictions.estimates, notices]).toEqual([predict(model, table).estimates, []]);
  });

  test.each([
    [['agee', 'income', 'plan'], {}, 'The model needs "age", which the input lacks. The model has no column "agee".'],
    [['income', 'plan'], { requireColumns: true }, 'The model needs "age", which the input lacks.'],
    [['age', 'AGE'], {}, '"age" is given twice.'],
  ])('%j with %j are rejected', (names, options, message) => {
    expect(() => scoreColumns(model, names, options)).toThrow(message);
  });

  test.each([
    [[[1], [2, 3]], '`rows` has 2 cells at index 1; expected 1'],
    [[[1], ['old']], '"age" needs a number, not "old" (row index 1).'],
  ])('must fit the rows %j', (rows, message) => {
    expect(() => createInputTable(model, ['age'], rows)).toThrow(message);
  });
});
