import { describe, expect, it } from 'vitest';
import { train } from '../learn/train.ts';
import { countLeaves } from '../model/tree.ts';
import { createRandom } from '../statistics/random.ts';
import { categoryColumn, numericColumn, tableFromColumns } from '../table/create-table.ts';
import { createFolds, createHoldout } from '../table/dependent-folds.ts';
import { createRowRange } from '../table/rows.ts';
import { getTargetColumn } from '../task/read-target.ts';
import { evaluate } from './evaluate.ts';

/** 200 customers with 4 rows each. The class is noise, so only a leak predicts it better than 50%. */
function generateVisits(jitter) {
  const random = createRandom(3);
  const customers = Array.from({ length: 200 }, (_, id) => ({
    id,
    features: [0, 1, 2].map(() => random.nextFloat()),
    y: random.nextInt(2) ? 'a' : 'b',
  }));
  const rows = customers.flatMap((customer) => new Array(4).fill(customer));
  return tableFromColumns([
    categoryColumn(
      'customer_id',
      rows.map(({ id }) => `C${id}`),
    ),
    ...[0, 1, 2].map((index) =>
      numericColumn(
        `x${index}`,
        rows.map(({ features }) => features[index] + jitter * random.nextFloat()),
      ),
    ),
    categoryColumn(
      'y',
      rows.map(({ y }) => y),
    ),
  ]);
}

const VISITS = generateVisits(1e-6);
const GROUPED = { target: 'y', groupColumn: 'customer_id' };

describe('groups', () => {
  it.each([{}, { holdout: 0.5 }, { bootstrap: 5 }])('removes the leak from %j', (method) => {
    const request = { algorithm: 'cart', ...method };
    expect(evaluate(VISITS, { target: 'y', ignore: ['customer_id'], ...request }).accuracy).toBeGreaterThan(0.8);
    const grouped = evaluate(VISITS, { ...GROUPED, ...request });
    expect((grouped.outOfBag ?? grouped).accuracy).toBeLessThan(0.62);
  });

  it('reaches pruning, early stopping and out-of-bag rows, and is not a feature', () => {
    const tree = train(VISITS, GROUPED);
    expect([countLeaves(tree.tree), tree.features.map(({ name }) => name)]).toEqual([1, ['x0', 'x1', 'x2']]);
    expect(train(VISITS, { ...GROUPED, algorithm: 'boost' }).members.length).toBeLessThan(15);
    expect(train(VISITS, { ...GROUPED, algorithm: 'forest', trees: 30 }).outOfBagError).toBeGreaterThan(0.38);
  });

  it('is suggested for a repeating identifier', () => {
    expect(train(VISITS, { target: 'y' }).notices.join()).toMatch(
      /"customer_id" looks like an identifier.*`groupColumn`/,
    );
  });

  it('rejects fewer groups than folds', () => {
    expect(() => evaluate(VISITS, { target: 'x0', groupColumn: 'y' })).toThrow(
      /"y", which has 2 groups, fewer than the 10/,
    );
  });
});

describe('exact copies', () => {
  it('stay in one fold without an option, also as frequency weights', () => {
    const { accuracy, notices } = evaluate(generateVisits(0), {
      target: 'y',
      algorithm: 'cart',
      ignore: ['customer_id'],
    });
    expect(accuracy).toBeLessThan(0.62);
    expect(notices.join()).toContain('600 rows repeat another exactly');
    expect(countLeaves(train(generateVisits(0), { target: 'y', ignore: ['customer_id'] }).tree)).toBe(1);
  });

  it('are independent rows where few values explain them', () => {
    const random = createRandom(1);
    const columns = ['a', 'b', 'c', 'd', 'y'].map((name) =>
      categoryColumn(
        name,
        Array.from({ length: 800 }, () => 'pqr'[random.nextInt(3)]),
      ),
    );
    expect(evaluate(tableFromColumns(columns), { target: 'y', algorithm: 'cart' }).notices).toEqual([]);
  });
});

describe('time', () => {
  const times = Float64Array.from({ length: 12 }, (_, row) => (row * 5) % 12);
  const table = tableFromColumns([numericColumn('day', times), numericColumn('y', times)]);
  const request = {
    targetColumn: getTargetColumn(table, { target: 'y' }),
    rows: createRowRange(12),
    rowOrder: 1,
    times,
  };
  const toTimes = ({ train, test }) =>
    [train, test].map((rows) => [...rows].map((row) => times[row]).sort((a, b) => a - b));

  it("gives the splits of scikit-learn's TimeSeriesSplit(3), whatever the order of the rows", () => {
    expect(createFolds(request, 3).map(toTimes)).toEqual([
      [
        [0, 1, 2],
        [3, 4, 5],
      ],
      [
        [0, 1, 2, 3, 4, 5],
        [6, 7, 8],
      ],
      [
        [0, 1, 2, 3, 4, 5, 6, 7, 8],
        [9, 10, 11],
      ],
    ]);
    expect(toTimes(createHoldout(request, 0.25))[1]).toEqual([9, 10, 11]);
  });

  it('shows that a trend does not extend to later rows', () => {
    const days = Array.from({ length: 400 }, (_, day) => day);
    const trend = tableFromColumns([
      numericColumn('day', days),
      numericColumn(
        'stock',
        days.map((day) => day + 0.5),
      ),
      numericColumn('y', days),
    ]);
    const request = { target: 'y', algorithm: 'cart' };
    expect(evaluate(trend, request).mae).toBeLessThan(2);
    expect(evaluate(trend, { ...request, timeColumn: 'day' }).mae).toBeGreaterThan(15);
  });

  it('rejects labels, and the bootstrap', () => {
    expect(() => train(VISITS, { target: 'y', timeColumn: 'customer_id' })).toThrow(
      /"customer_id", which holds labels/,
    );
    expect(() => evaluate(VISITS, { target: 'y', timeColumn: 'x0', bootstrap: 3 })).toThrow(/cannot be combined/);
  });
});
