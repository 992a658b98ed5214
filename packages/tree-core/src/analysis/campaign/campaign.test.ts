import { describe, expect, test } from 'vitest';
import { selectRows } from '../../condition/select-rows.ts';
import { train } from '../../learn/train.ts';
import { predict } from '../../model/predict/predict.ts';
import { NO_LEAF } from '../../model/predict/score-rows.ts';
import { parseModel, serializeModel } from '../../model/serialize/model-file.ts';
import { parseQuery } from '../../query/parse-query.ts';
import { createRandom } from '../../statistics/random.ts';
import { tableFromRecords } from '../../table/create-table.ts';
import { createCampaignTable } from './campaign-table.ts';
import { planCampaign } from './plan-campaign.ts';

const sum = (values) => values.reduce((total, value) => total + value, 0);

function generateCustomers(seed, rowCount) {
  const random = createRandom(seed);
  const rates = [];
  const records = Array.from({ length: rowCount }, () => {
    const [a, b, c, noise] = [0, 1, 2, 3].map(() => random.nextFloat());
    rates.push(1 / (1 + Math.exp(2.6 - 2 * a - 2 * b * c)));
    return {
      a,
      b,
      c,
      noise,
      spend: random.nextInt(200),
      fee: random.nextInt(30),
      y: random.nextFloat() < rates.at(-1) ? 'yes' : 'no',
    };
  });
  return { records, rates, table: tableFromRecords(records) };
}

describe('a campaign', () => {
  const { records, table } = generateCustomers(1, 2000);
  const model = train(table, { target: 'y' });
  const { estimates } = predict(model, table);
  const computeProfit = (row, value, cost) => estimates[2 * row + 1] * value - cost;

  test('lists the most profitable rows that the budget pays for, with its baselines', () => {
    const campaign = planCampaign(model, table, { value: 240, successRate: 0.5, cost: 30, budget: 6010 });
    const profits = records.map((_, row) => computeProfit(row, 120, 30));
    const expected = [...profits.keys()].sort((a, b) => profits[b] - profits[a]).slice(0, 200);
    expect([...campaign.list.rows]).toEqual(expected);
    expect(campaign).toMatchObject({ label: 'yes', selectedCount: 200, totalCost: 6000, threshold: 0.25 });
    expect(campaign.expectedProfit).toBeCloseTo(sum(expected.map((row) => profits[row])), 6);
    expect(campaign.everyone.expectedProfit).toBeCloseTo(sum(profits), 6);
    expect(campaign.random.expectedProfit).toBeCloseTo(sum(profits) / 10, 6);
    expect(campaign.curve.at(-1).selectedCount).toBe(profits.filter((profit) => profit > 0).length);
    const names = createCampaignTable(model, table, campaign).columns.map(({ name }) => name);
    expect(names.slice(-3)).toEqual(['probability', 'expected_profit', 'segment']);
  });

  test('is within one row of the best knapsack if the cost is a column', () => {
    const { expectedProfit, totalCost, list } = planCampaign(model, table, {
      value: 'spend',
      cost: 'fee',
      budget: 500,
    });
    const best = new Array(501).fill(0);
    for (const [row, { spend, fee }] of records.entries())
      for (let cost = 500; cost >= fee; cost--)
        best[cost] = Math.max(best[cost], best[cost - fee] + computeProfit(row, spend, fee));
    expect(totalCost).toBeLessThanOrEqual(500);
    expect(expectedProfit / best[500]).toBeGreaterThan(0.995);
    expect(list.profits).toEqual(list.profits.toSorted().reverse());
    expect(list.profits.at(-1)).toBeGreaterThan(0);
  });

  test.each([{ budget: 7010 }, { top: 333 }, { prior: ['yes=0.1'] }])(
    'ranks the leaves of constant amounts as it ranks the rows of equal columns, with %j',
    (limit) => {
      const gaps = tableFromRecords(
        records.map((record, row) => ({ ...record, a: row % 7 ? record.a : null, worth: 120, price: 10 })),
      );
      const distributing = train(gaps, { target: 'y', algorithm: 'c45', ignore: ['worth', 'price'] });
      const [byLeaf, byRow] = [
        { value: 120, cost: 10 },
        { value: 'worth', cost: 'price' },
      ].map((amounts) => planCampaign(distributing, gaps, { ...amounts, ...limit }));
      expect(byLeaf.list.leaves).toContain(NO_LEAF);
      expect(byLeaf.list.profits).toEqual(byRow.list.profits);
      expect(new Set(byLeaf.list.rows).size).toBe(byRow.selectedCount);
      expect(byLeaf.wholeLeaves.query).toBe(byRow.wholeLeaves.query);
      for (const [step, { selectedCount, expectedProfit }] of byRow.curve.entries())
        expect(byLeaf.curve[step]).toMatchObject({ selectedCount, expectedProfit: expect.closeTo(expectedProfit, 6) });
    },
  );

  test.each([{ budget: 15_000 }, { top: 700 }, {}])('gives whole leaves as a query within %j', (limit) => {
    const { wholeLeaves } = planCampaign(model, table, { value: 120, cost: 20, ...limit });
    const rows = [...selectRows(table, parseQuery(table, wholeLeaves.query).condition)];
    expect(rows.length).toBe(wholeLeaves.selectedCount);
    expect(rows.length).toBeGreaterThan(0);
    expect(rows.length).toBeLessThanOrEqual(limit.top ?? (limit.budget ?? Infinity) / 20);
    expect(wholeLeaves.expectedProfit).toBeCloseTo(sum(rows.map((row) => computeProfit(row, 120, 20))), 6);
  });

  test('leaves out the rows without a value, and names the column', () => {
    const gaps = tableFromRecords(records.map((record, row) => ({ ...record, worth: row % 4 ? 100 : null })));
    const { list, notices } = planCampaign(model, gaps, { value: 'worth', cost: 0 });
    expect([list.rows.length, notices]).toEqual([1500, ['Left out because "worth" is missing: 500 rows.']]);
  });

  test.each([
    [{ budget: -1 }, /`budget` must be a number of at least 0, not "-1"/],
    [{ budget: 1, top: 1 }, /`top` cannot be combined with `budget`/],
    [{ cost: -5 }, /`cost` must be a number of at least 0/],
    [{ value: undefined }, /`value` is required/],
    [{ value: 'y' }, /"y" is a category column/],
    [{ value: 'worth' }, /"worth" is neither/],
  ])('rejects %j', (options, message) => {
    expect(() => planCampaign(model, table, { value: 10, cost: 1, ...options })).toThrow(message);
  });
});

test.each(['auto', 'cart', 'forest', 'boost', 'adaboost'].map((algorithm) => ({ algorithm })))(
  'the expected profit of %j is within 10% of the true one, on fresh rows and on its training rows',
  (options) => {
    const runs = [1, 2, 3].map((seed) => {
      const samples = [generateCustomers(seed, 1500), generateCustomers(seed + 50, 1500)];
      const model = parseModel(serializeModel(train(samples[0].table, { target: 'y', ...options })));
      return samples.map(({ table, rates }) => {
        const { expectedProfit, list } = planCampaign(model, table, { value: 120, cost: 5, top: 200 });
        return [expectedProfit, sum([...list.rows].map((row) => 120 * rates[row] - 5))];
      });
    });
    for (const sample of [0, 1]) {
      const [expected, actual] = [0, 1].map((index) => sum(runs.map((run) => run[sample][index])));
      expect(Math.abs(expected / actual - 1)).toBeLessThan(0.1);
    }
  },
);
