import { expect, test } from 'vitest';
import { readSampleTable } from '../../../../../testing/shared-data.ts';
import { computePopulationRate, getEstimatedRate, simulateTable } from '../../../../../testing/simulated-tables.ts';
import { getConditionColumns } from '../../condition/condition.ts';
import { selectRows } from '../../condition/select-rows.ts';
import { parseQuery } from '../../query/parse-query.ts';
import { discover } from './discover.ts';

const CLASSIFICATION = { target: 'y', ignore: ['amount'] };
const REGRESSION = { target: 'amount', ignore: ['y'] };
const listSeeds = (count) => Array.from({ length: count }, (_, seed) => seed + 1);
const isInSubgroup = ({ x, g }) => x[1] > 0.65 && x[4] < 0.343 && g[0] === 'c';

test.each([
  [2000, 0.3, CLASSIFICATION],
  [3000, 0.02, CLASSIFICATION],
  [200, 0.3, CLASSIFICATION],
  [2000, 0.3, REGRESSION],
  [200, 0.3, REGRESSION],
  [2000, 0.3, { ...REGRESSION, direction: 'low' }],
])('reports no segment on pure noise for at least 95% of seeds (%i rows, rate %d, %j)', (rowCount, rate, request) => {
  const falsePositives = listSeeds(40).filter(
    (seed) => discover(simulateTable(rowCount, seed, () => rate).table, request).segments.length > 0,
  );
  expect(falsePositives.length).toBeLessThanOrEqual(2);
});

test.each(listSeeds(10))(
  'ranks a synthetic subgroup of 600 in 20,000 rows with triple the rate first (seed %i)',
  (seed) => {
    const { table, probabilities: chances } = simulateTable(20_000, seed, (features) =>
      isInSubgroup(features) ? 0.3 : 0.1,
    );
    const [top, ...others] = discover(table, CLASSIFICATION).segments;
    const rows = selectRows(table, top.condition);
    const intersectionSize = rows.filter((row) => chances[row] === 0.3).length;
    const jaccard =
      intersectionSize / (rows.length + chances.filter((probability) => probability === 0.3).length - intersectionSize);
    expect(getConditionColumns(top.condition).sort()).toEqual(['g0', 'x1', 'x4']);
    expect(jaccard).toBeGreaterThan(0.7);
    expect(others.length).toBeLessThanOrEqual(1);
  },
);

test('finds an interaction of two columns that have no marginal effect', () => {
  const { table } = simulateTable(4000, 1, ({ x }) => (x[2] > 0.5 !== x[5] > 0.5 ? 0.45 : 0.15));
  const columns = discover(table, CLASSIFICATION).segments.map(({ condition }) =>
    getConditionColumns(condition).sort(),
  );
  expect(columns.slice(0, 2)).toEqual([
    ['x2', 'x5'],
    ['x2', 'x5'],
  ]);
});

test.each([
  [3000, CLASSIFICATION],
  [400, CLASSIFICATION],
  [3000, REGRESSION],
])('reports intervals with at least 90% coverage of the population rate (%i rows, %j)', (rowCount, request) => {
  const getProbability = ({ x, g }) => 0.05 + 0.4 * x[0] * x[1] + (g[1] === 'a' ? 0.35 : 0) + (x[3] > 0.7 ? 0.15 : 0);
  const population = simulateTable(100_000, 999, getProbability);
  const covered = listSeeds(40).flatMap((seed) =>
    discover(simulateTable(rowCount, seed, getProbability).table, request).segments.map((finding) => {
      const { low, high } = getEstimatedRate(finding);
      const expectedRate = computePopulationRate(population, finding.condition);
      return low <= expectedRate && expectedRate <= high;
    }),
  );
  expect(covered.length).toBeGreaterThan(30);
  expect(covered.filter(Boolean).length / covered.length).toBeGreaterThanOrEqual(0.9);
});

test('uses the corrected method on a small table and returns queries that select the same rows', () => {
  const table = readSampleTable('drug200');
  const { segments, method } = discover(table, { target: 'Drug' });
  expect(method).toBe('corrected');
  expect(segments[0]).toMatchObject({ label: 'drugY', heldOut: null });
  expect(getConditionColumns(segments[0].condition)).toEqual(['Na_to_K']);
  for (const { query, rowCount } of segments)
    expect(selectRows(table, parseQuery(table, query).condition)).toHaveLength(rowCount);
  expect(() => discover(table, { target: 'Drug', class: 'drugZ' })).toThrow(/no class "drugZ"/);
});
