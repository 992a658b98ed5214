import { describe, expect, it } from 'vitest';
import { hasShared, readSharedTable } from '../../../../testing/shared-data.ts';
import { assessModel } from '../evaluate/assess.ts';
import { countLeaves } from '../model/tree.ts';
import { createRandom } from '../statistics/random.ts';
import { categoryColumn, numericColumn, tableFromColumns } from '../table/create-table.ts';
import { train } from './train.ts';

/** Ten uniform columns; the odd ones are labels if `hasLabels`. */
function generateTable(seed, rowCount, getTarget, hasLabels = false) {
  const random = createRandom(seed);
  const rows = Array.from({ length: rowCount }, () => Array.from({ length: 10 }, () => random.nextFloat()));
  const targets = rows.map((row) => getTarget(row, random.nextFloat()));
  const columns = rows[0].map((_, index) =>
    hasLabels && index % 2
      ? categoryColumn(
          `x${index}`,
          rows.map((row) => (row[index] < 0.5 ? 'low' : 'high')),
        )
      : numericColumn(
          `x${index}`,
          rows.map((row) => row[index]),
        ),
  );
  return tableFromColumns([
    ...columns,
    (typeof targets[0] === 'number' ? numericColumn : categoryColumn)('y', targets),
  ]);
}

const isExclusive = (row) => row[3] < 0.5 !== row[7] < 0.5;
const drawClass = (isLikely, noise) => (noise < (isLikely ? 0.9 : 0.1) ? 'yes' : 'no');

describe('an interaction without main effects', () => {
  it.each([
    ['numbers', (row, noise) => drawClass(isExclusive(row), noise), false, 0.86],
    ['labels', (row, noise) => drawClass(isExclusive(row), noise), true, 0.88],
    ['a branch of the tree', (row, noise) => drawClass(row[0] < 0.6 && isExclusive(row), noise), true, 0.86],
  ])('is found among noise columns in %s', (_, getTarget, hasLabels, minAccuracy) => {
    for (const seed of [1, 2, 3]) {
      const model = train(generateTable(seed, 1000, getTarget, hasLabels), { target: 'y' });
      expect(assessModel(model, generateTable(9, 4000, getTarget, hasLabels)).accuracy).toBeGreaterThan(minAccuracy);
      expect(countLeaves(model.tree)).toBeLessThan(16);
    }
  });

  it('is found for a numeric target', () => {
    const getTarget = (row, noise) => Number(isExclusive(row)) + noise;
    const model = train(generateTable(1, 1000, getTarget, true), { target: 'y' });
    expect(assessModel(model, generateTable(9, 4000, getTarget, true)).rmse).toBeLessThan(0.3);
  });

  it('respects the limits of depth and leaves', () => {
    const table = generateTable(1, 1000, (row, noise) => drawClass(isExclusive(row), noise), true);
    for (const limit of [{ maxDepth: 1 }, { maxLeaves: 2 }])
      expect(countLeaves(train(table, { target: 'y', ...limit }).tree)).toBe(1);
  });
});

it.each([
  ['balanced classes', (_, noise) => (noise < 0.5 ? 'yes' : 'no')],
  ['a rare class', (_, noise) => (noise < 0.03 ? 'yes' : 'no')],
  ['a heavy tail', (_, noise) => Math.log(1 - noise) ** 2],
])('gives one leaf on noise with %s', (_, getTarget) => {
  const leafCounts = Array.from({ length: 15 }, (_, seed) =>
    countLeaves(train(generateTable(seed, 600, getTarget, true), { target: 'y' }).tree),
  );
  expect(leafCounts).toEqual(new Array(15).fill(1));
});

it.skipIf(!hasShared).each(['credit-g', 'car', 'hypothyroid'])('has a similar size for every seed on %s', (name) => {
  const { table, dataset } = readSharedTable(name);
  const leafCounts = Array.from({ length: 10 }, (_, seed) =>
    countLeaves(train(table, { target: dataset.target, seed: seed + 1 }).tree),
  );
  expect(Math.max(...leafCounts)).toBeLessThanOrEqual(1.5 * Math.min(...leafCounts));
});
