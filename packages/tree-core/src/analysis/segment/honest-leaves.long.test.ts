import { expect, test } from 'vitest';
import { computePopulationRate, getEstimatedRate, simulateTable } from '../../../../../testing/simulated-tables.ts';
import { train } from '../../learn/train.ts';
import { treeDrift } from '../drift/drift.ts';
import { honestLeaves } from './honest-leaves.ts';

const POPULATIONS = {
  noise: () => 0.3,
  steps: ({ x, g }) => (x[0] > 0.5 ? (g[0] === 'a' ? 0.7 : 0.35) : 0.1),
  slopes: ({ x }) => 0.1 + 0.4 * x[0] + 0.3 * x[1] * x[2],
};
const CLASSIFICATION = { target: 'y', ignore: ['amount'] };
const SHALLOW = { algorithm: 'cart', maxDepth: 3, minLeaf: 20 };

function computeCoverage(populationName, request, isHeldOut) {
  const population = simulateTable(50_000, 999, POPULATIONS[populationName]);
  const counts = { leaves: 0, training: 0, honest: 0 };
  for (let seed = 1; seed <= (request.maxDepth || !request.algorithm ? 25 : 3); seed++) {
    const { table } = simulateTable(1500, seed, POPULATIONS[populationName]);
    const heldOut = isHeldOut ? simulateTable(1500, seed + 100, POPULATIONS[populationName]).table : undefined;
    for (const leaf of honestLeaves(train(table, request), table, { heldOut })) {
      const expectedRate = computePopulationRate(population, leaf.condition);
      const covers = ({ low, high }) => Number(low <= expectedRate && expectedRate <= high);
      if (Number.isNaN(expectedRate) || getEstimatedRate(leaf.heldOut).low === null) continue;
      counts.leaves++;
      counts.training += covers(getEstimatedRate(leaf));
      counts.honest += covers(getEstimatedRate(leaf.heldOut));
    }
  }
  return { training: counts.training / counts.leaves, honest: counts.honest / counts.leaves };
}

test.each([
  ['steps', CLASSIFICATION, false],
  ['slopes', CLASSIFICATION, false],
  ['steps', { ...CLASSIFICATION, ...SHALLOW }, false],
  ['slopes', { ...CLASSIFICATION, ...SHALLOW }, false],
  ['slopes', { ...CLASSIFICATION, algorithm: 'cart' }, false],
  ['slopes', { target: 'amount', ignore: ['y'], ...SHALLOW }, false],
  ['slopes', { ...CLASSIFICATION, ...SHALLOW }, true],
])('held-out intervals have at least 90% coverage (%s, %j, held out: %s)', (population, request, isHeldOut) => {
  expect(computeCoverage(population, request, isHeldOut).honest).toBeGreaterThanOrEqual(0.9);
});

test('the default and the resampled intervals both cover on noise', () => {
  const { training, honest } = computeCoverage('noise', { ...CLASSIFICATION, ...SHALLOW }, false);
  expect(training).toBeGreaterThanOrEqual(0.9);
  expect(honest).toBeGreaterThanOrEqual(0.9);
});

test('held-out rates have lower error than training rates on noise and match them on a real signal', () => {
  const { table } = simulateTable(3000, 1, POPULATIONS.noise);
  const leaves = honestLeaves(train(table, { ...CLASSIFICATION, algorithm: 'cart', minLeaf: 10 }), table);
  const computeSquaredError = (getSummary) =>
    leaves.reduce((sum, leaf) => sum + (getEstimatedRate(getSummary(leaf)).rate - 0.3) ** 2, 0);
  expect(computeSquaredError((leaf) => leaf.heldOut)).toBeLessThan(0.75 * computeSquaredError((leaf) => leaf));
  const steps = simulateTable(3000, 1, POPULATIONS.steps).table;
  for (const leaf of honestLeaves(train(steps, CLASSIFICATION), steps)) {
    expect(Math.abs(getEstimatedRate(leaf.heldOut).rate - getEstimatedRate(leaf).rate)).toBeLessThan(0.02);
  }
});

test('stability is high for leaves of a real signal and low for leaves of noise', () => {
  const computeMeanStability = (population, request) => {
    const { table } = simulateTable(3000, 1, POPULATIONS[population]);
    const leaves = honestLeaves(train(table, request), table);
    return leaves.reduce((sum, leaf) => sum + leaf.stability, 0) / leaves.length;
  };
  expect(computeMeanStability('steps', CLASSIFICATION)).toBeGreaterThan(0.9);
  expect(computeMeanStability('noise', { ...CLASSIFICATION, ...SHALLOW })).toBeLessThan(0.4);
});

test('drift detects a real change and controls false positives on an overfitted tree', () => {
  const findDriftedLeaves = (seed, getLaterProbability) => {
    const model = train(simulateTable(3000, seed, POPULATIONS.steps).table, { ...CLASSIFICATION, ...SHALLOW });
    return treeDrift(model, simulateTable(3000, seed + 100, getLaterProbability).table).segments.filter(
      (leaf) => leaf.beyondChance,
    );
  };
  const falsePositives = Array.from({ length: 40 }, (_, seed) => findDriftedLeaves(seed, POPULATIONS.steps)).filter(
    (leaves) => leaves.length > 0,
  );
  expect(falsePositives.length).toBeLessThanOrEqual(2);
  const changed = findDriftedLeaves(1, (features) => (features.x[0] > 0.5 ? POPULATIONS.steps(features) : 0.3));
  expect(changed.length).toBeGreaterThan(0);
  for (const { before } of changed) expect(before.query).toMatch(/x0 <= 0\.[45]/);
});
