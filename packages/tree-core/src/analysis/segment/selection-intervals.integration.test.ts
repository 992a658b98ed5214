import { expect, test } from 'vitest';
import { measureCoverage, TRUTHS } from '../../../../../testing/leaf-coverage.ts';
import { simulateTable } from '../../../../../testing/simulated-tables.ts';
import { train } from '../../learn/train.ts';
import { parseModel, serializeModel } from '../../model/serialize/model-file.ts';
import { computeSum } from '../../statistics/impurity.ts';
import { computeWilsonInterval } from '../../statistics/intervals.ts';
import { leafSegments } from './node-segments.ts';
import { segmentCard } from './segment.ts';

const listCases = (algorithms, rowCounts) =>
  algorithms.flatMap((algorithm) =>
    (algorithm === 'c45' ? ['y'] : ['y', 'amount']).flatMap((target) =>
      rowCounts.map((rowCount) => [algorithm, target, rowCount]),
    ),
  );

test.each([...listCases(['auto'], [300, 2000, 20_000]), ...listCases(['cart', 'c45', 'id3'], [300, 2000])])(
  'the leaf intervals of %s for %s on %i rows cover the population rates',
  (algorithm, target, rowCount) => {
    const treeCount = algorithm === 'auto' && rowCount < 10_000 ? 30 : 10;
    const results = Object.keys(TRUTHS).map((truth) =>
      measureCoverage(truth, rowCount, { target, algorithm }, treeCount),
    );
    const computeMean = (key) => computeSum(results.map((result) => result[key])) / results.length;
    expect(Math.min(...results.map(({ leaves }) => leaves))).toBeGreaterThanOrEqual(0.9);
    expect(computeMean('topLeaf')).toBeGreaterThanOrEqual(0.85);
    expect(computeMean('plainLeaves')).toBeLessThan(0.92);
    if (algorithm === 'auto') expect(Math.max(...results.map(({ widthRatio }) => widthRatio))).toBeLessThan(1.5);
  },
);

test('a leaf has the same interval from a model file as from its table, and a query keeps the plain one', () => {
  const { table } = simulateTable(500, 1, TRUTHS.smooth);
  const model = train(table, { target: 'y', ignore: ['amount'], algorithm: 'cart', maxDepth: 3 });
  const leaves = leafSegments(model, table);
  expect(leafSegments(parseModel(serializeModel(model))).map(({ classes }) => classes)).toEqual(
    leaves.map(({ classes }) => classes),
  );
  for (const { condition, rowCount, classes } of leaves) {
    const { count, low, high } = segmentCard(table, condition, { target: 'y' }).classes[1];
    expect({ low, high }).toEqual(computeWilsonInterval(count, rowCount));
    expect(classes[1].high - classes[1].low).toBeGreaterThan(high - low);
  }
});
