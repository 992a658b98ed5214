import { describe, expect, test } from 'vitest';
import { selectRows } from '../../condition/select-rows.ts';
import { train } from '../../learn/train.ts';
import { parseQuery } from '../../query/parse-query.ts';
import { parsePeriodQuery } from '../../query/period-query.ts';
import { createRandom } from '../../statistics/random.ts';
import { tableFromRecords } from '../../table/create-table.ts';
import { findDrivers, findPeriodDrivers } from './find-drivers.ts';
import { findModelDrivers } from './model-drivers.ts';

const sum = (values) => values.reduce((total, value) => total + value, 0);

function generateRecords(seed, rowCount, { lift = 0, newShare = 0.3 } = {}) {
  const random = createRandom(seed);
  return Array.from({ length: rowCount }, () => {
    const [plan, zone] = [random.nextFloat() < newShare ? 'new' : 'old', 'nsew'[random.nextInt(4)]];
    const [channel, age] = [['web', 'shop', 'phone'][random.nextInt(3)], 18 + random.nextInt(60)];
    const rate = (plan === 'new' ? 0.5 : 0.15) + (zone === 'n' && channel === 'shop' ? lift : 0);
    return { plan, zone, channel, age, churn: random.nextFloat() < rate ? 'yes' : 'no' };
  });
}

const analyze = (before, after, options = {}) =>
  findDrivers(tableFromRecords(before), tableFromRecords(after), { target: 'churn', ...options });
const PLANTED = ['channel = "shop"', 'zone = "n"'];
const listConditions = ({ query }) => query.split(' and ').sort();

describe('drivers', () => {
  const before = generateRecords(1, 3000);
  const after = generateRecords(2, 3000, { lift: 0.45, newShare: 0.5 });

  test('are disjoint, and their effects equal a direct computation and sum to the change', () => {
    const { change, drivers, remainder, label } = analyze(before, after);
    const computeRate = (records) => records.filter(({ churn }) => churn === 'yes').length / records.length;
    const meanRate = (computeRate(before) + computeRate(after)) / 2;
    const groups = drivers.map(({ query }) =>
      [before, after].map((records) => {
        const table = tableFromRecords(records);
        return Array.from(selectRows(table, parseQuery(table, query).condition), (row) => records[row]);
      }),
    );
    expect([label, drivers.length > 1]).toEqual(['yes', true]);
    expect(new Set(groups.flat(2)).size).toBe(groups.flat(2).length);
    expect(change).toBeCloseTo(computeRate(after) - computeRate(before), 12);
    groups.push([before, after].map((records) => [...new Set(records).difference(new Set(groups.flat(2)))]));
    for (const [index, actual] of [...drivers, remainder].entries()) {
      const [[firstShare, firstRate], [secondShare, secondRate]] = groups[index].map((group) => [
        group.length / 3000,
        computeRate(group),
      ]);
      expect(actual.mixEffect).toBeCloseTo((secondShare - firstShare) * ((firstRate + secondRate) / 2 - meanRate), 12);
      expect(actual.rateEffect).toBeCloseTo(((secondRate - firstRate) * (firstShare + secondShare)) / 2, 12);
    }
    expect(sum([...drivers, remainder].map(({ contribution }) => contribution))).toBeCloseTo(change, 14);
  });

  test('do not depend on row order, and take frequency weights as repeated rows', () => {
    const listEffects = ({ drivers }) => drivers.map(({ query, contribution }) => [query, contribution.toFixed(10)]);
    const expected = listEffects(analyze(before, after));
    expect(listEffects(analyze(before.toReversed(), after.toReversed()))).toEqual(expected);
    const aggregate = (records) =>
      [...Map.groupBy(records, JSON.stringify).values()].map((group) => ({ ...group[0], n: group.length }));
    expect(listEffects(analyze(aggregate(before), aggregate(after), { weight: 'n' }))).toEqual(expected);
  });

  test("show Simpson's paradox as mix, and rank the shifted column first", () => {
    const createRecords = (counts) =>
      Object.entries(counts).flatMap(([plan, count]) =>
        Array.from({ length: count }, (_, row) => ({
          plan,
          zone: 'nse'[row % 3],
          churn: row % 10 < (plan === 'new' ? 5 : 1) ? 'yes' : 'no',
        })),
      );
    const { change, drivers, remainder, columns } = analyze(
      createRecords({ new: 600, old: 2400 }),
      createRecords({ new: 1800, old: 1200 }),
    );
    expect(change).toBeCloseTo(0.16, 12);
    expect(drivers.map(({ query }) => query)).toEqual([expect.stringMatching(/^plan/)]);
    for (const { rateEffect } of [...drivers, remainder]) expect(rateEffect).toBeCloseTo(0, 12);
    expect(columns.map(({ name, beyondChance }) => [name, beyondChance])).toEqual([
      ['plan', true],
      ['zone', false],
    ]);
    expect(columns[0].psi).toBeCloseTo(0.4 * Math.log(3) + 0.4 * Math.log(2), 2);
  });

  test('explain a mean with sampling weights', () => {
    const toAmounts = (records, lift) =>
      records.map(({ churn, ...record }, row) => ({
        ...record,
        w: 0.5 + (row % 4),
        amount: 1e6 + 30 * Number(churn === 'yes') + (row % 17) + (record.age > 60 ? lift : 0),
      }));
    const periods = [toAmounts(before, 0), toAmounts(generateRecords(3, 3000), -12)];
    const { change, label, drivers } = analyze(...periods, { target: 'amount', weight: 'w' });
    const [first, second] = periods.map(
      (records) => sum(records.map(({ w, amount }) => w * amount)) / sum(records.map(({ w }) => w)),
    );
    expect([label, drivers[0].query]).toEqual([null, 'age > 60']);
    expect(change).toBeCloseTo(second - first, 6);
  });

  test('are found between two periods of a table, and not in a column that identifies them', () => {
    const later = generateRecords(4, 3000, { lift: 0.45 });
    const table = tableFromRecords(
      [before, later].flatMap((records, period) =>
        records.map((record, row) => ({
          ...record,
          month: ['Jan', 'Feb'][period],
          day: new Date(Date.UTC(2024, period, 1 + (row % 28))),
        })),
      ),
    );
    const findBetween = (first, second) =>
      findPeriodDrivers(table, {
        target: 'churn',
        before: parsePeriodQuery(table, first, 'month'),
        after: parsePeriodQuery(table, second, 'month'),
      });
    const { drivers, notices } = findBetween('Jan', 'month = Feb');
    expect(drivers.map(listConditions)).toEqual([PLANTED]);
    expect(notices).toEqual(['Not searched, because the periods have almost no value in common: "day".']);
    expect(() => findBetween('Jan or Feb', 'Feb')).toThrow(/overlap in 3,000 rows/);
    expect(() => findBetween('Jan', 'is missing')).toThrow(/`after` selects no rows/);
  });

  test("are found from a tree's training counts", () => {
    const model = train(tableFromRecords(before), { target: 'churn' });
    const [changed, unchanged] = [0.45, 0].map((lift) =>
      findModelDrivers(model, tableFromRecords(generateRecords(5, 3000, { lift }))),
    );
    expect([changed.basis, changed.drivers.map(listConditions), unchanged.drivers]).toEqual(['model', [PLANTED], []]);
  });
});
