import { describe, expect, test } from 'vitest';
import {
  SURVIVAL_OPTIONS,
  simulateDurations,
  simulateTrial,
  TRIAL_DESIGNS,
  TRIAL_OPTIONS,
} from '../../../../../testing/simulated-outcomes.ts';
import { leafSegments, predict, segmentCard, train } from '../../index.ts';

const listSeeds = (count) => Array.from({ length: count }, (_, index) => 100 + index);
const mean = (values) => values.reduce((sum, value) => sum + Number(value), 0) / values.length;

/** Whether the interval of each leaf holds the mean of `truths` over the leaf's rows of `fresh`. */
function listCoverage(model, fresh, truths, getInterval) {
  const { leaves } = predict(model, fresh);
  return leafSegments(model).map((leaf) => {
    const [{ low, high }, truth] = [getInterval(leaf), mean(truths.filter((_, row) => leaves[row] === leaf.id))];
    return low <= truth && truth <= high;
  });
}

describe('a treatment tree', () => {
  test('is one leaf 19 times in 20 if the effect is constant', () => {
    const trees = listSeeds(100).map(
      (seed) => train(simulateTrial(TRIAL_DESIGNS.constant, 2000, seed).table, TRIAL_OPTIONS).tree,
    );
    expect(mean(trees.map(({ nodeCount }) => nodeCount === 1))).toBeGreaterThanOrEqual(0.95);
  });

  test.each(['steps', 'weakSteps', 'binarySteps'])('covers 90%% of the true effects with %s', (name) => {
    const fresh = simulateTrial(TRIAL_DESIGNS[name], 20_000, 1);
    const covered = listSeeds(40).flatMap((seed) => {
      const model = train(simulateTrial(TRIAL_DESIGNS[name], 5000, seed).table, TRIAL_OPTIONS);
      return listCoverage(model, fresh.table, fresh.effects, (leaf) => leaf.effects[0]);
    });
    expect(mean(covered)).toBeGreaterThanOrEqual(0.9);
  });
});

test.each([
  ['confounded', 0],
  ['constant', 0.5],
])('the interval of a whole %s table covers its effect 9 times in 10', (name, truth) => {
  const covered = listSeeds(50).map((seed) => {
    const { table } = simulateTrial(TRIAL_DESIGNS[name], 3000, seed);
    const [{ low, high }] = segmentCard(table, { kind: 'and', conditions: [] }, TRIAL_OPTIONS).effects;
    return low <= truth && truth <= high;
  });
  expect(mean(covered)).toBeGreaterThanOrEqual(0.9);
});

describe('a survival tree', () => {
  test('is one leaf 19 times in 20 if the hazard is constant', () => {
    const trees = listSeeds(200).map(
      (seed) => train(simulateDurations(() => 0.05, 400, seed).table, SURVIVAL_OPTIONS).tree,
    );
    expect(mean(trees.map(({ nodeCount }) => nodeCount === 1))).toBeGreaterThanOrEqual(0.95);
  });

  test.each([200, 2000])('covers 90%% of the true survivals on %i rows', (rowCount) => {
    const getHazard = (x) => 0.02 * Math.exp(2 * x[0] + Number(x[1] > 0.5) - x[2]);
    const fresh = simulateDurations(getHazard, 20_000, 1);
    const survivals = fresh.hazards.map((hazard) => Math.exp(-10 * hazard));
    const covered = listSeeds(50).flatMap((seed) => {
      const model = train(simulateDurations(getHazard, rowCount, seed).table, { ...SURVIVAL_OPTIONS, horizon: 10 });
      return listCoverage(model, fresh.table, survivals, (leaf) => leaf.survival);
    });
    expect(mean(covered)).toBeGreaterThanOrEqual(0.9);
  });
});
