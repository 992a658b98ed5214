import { describe, expect, it } from 'vitest';
import { hasShared, readSampleTable, readSharedFolds, readSharedTable } from '../../../../testing/shared-data.ts';
import { simulateTable } from '../../../../testing/simulated-tables.ts';
import { assessModel } from '../evaluate/assess.ts';
import {
  contributions,
  evaluate,
  gainImportance,
  leafSegments,
  parseModel,
  partialDependence,
  predict,
  serializeModel,
  tableFromRecords,
  train,
} from '../index.ts';
import { extractMemberModel } from '../model/ensemble-members.ts';
import { bindFeatures } from '../model/predict/bind-features.ts';
import { computeEnsembleScores } from '../model/predict/score-rows.ts';
import { findBranch } from '../model/predict/traverse.ts';
import { FRACTIONAL_BRANCH, getChildren, isLeaf } from '../model/tree.ts';
import { computeSum } from '../statistics/impurity.ts';
import { createRandom } from '../statistics/random.ts';

function generateTable(seed: number, rowCount: number, target: (row) => number | string) {
  const random = createRandom(seed);
  return tableFromRecords(
    Array.from({ length: rowCount }, () => {
      const row = {
        a: random.nextFloat(),
        b: random.nextFloat(),
        color: 'rgbk'[random.nextInt(4)],
        noise: random.nextFloat(),
      };
      return { ...row, b: random.nextInt(10) === 0 ? null : row.b, y: target(row) };
    }),
  );
}

const computeClass = ({ a, b, color }) => (a + b > 1.2 ? 'high' : color === 'r' ? 'red' : 'low');
const computeValue = ({ a, b, color }) => 10 * a + 3 * b + (color === 'r' ? 2 : 0);

/** The expected output given only the features in the bitmask `coalition`; other splits are averaged by cover. */
function computeExpectation(tree, featureValues, row: number, coalition: number, output: number, node = 0): number {
  if (isLeaf(tree, node)) return tree.estimates[node * tree.outputCount + output];
  const feature = tree.feature[node];
  const branch = (coalition >> feature) & 1 ? findBranch(tree, node, featureValues[feature][row]) : FRACTIONAL_BRANCH;
  if (branch !== FRACTIONAL_BRANCH)
    return computeExpectation(tree, featureValues, row, coalition, output, tree.firstChild[node] + branch);
  return getChildren(tree, node).reduce(
    (sum, child) =>
      sum +
      (tree.cover[child] / tree.cover[node]) * computeExpectation(tree, featureValues, row, coalition, output, child),
    0,
  );
}

const factorial = (rowCount: number) => (rowCount < 2 ? 1 : rowCount * factorial(rowCount - 1));

describe('contributions', () => {
  it.each(['cart', 'id3', 'c45', 'forest'])('equal brute-force Shapley values for %s', (algorithm) => {
    const table = generateTable(1, 300, computeClass);
    const model = train(table, { target: 'y', algorithm, maxDepth: 6, trees: 3 });
    const { featureValues } = bindFeatures(model, table);
    const members = model.members ?? [{ tree: model.tree, weight: 1 }];
    for (let row = 0; row < 25; row++) {
      const computeCoalitionValue = (coalition: number) =>
        members.reduce(
          (sum, { tree, weight }) => sum + weight * computeExpectation(tree, featureValues, row, coalition, 1),
          0,
        );
      const result = contributions(model, table, row);
      expect(result.base[1]).toBeCloseTo(computeCoalitionValue(0), 10);
      for (let feature = 0; feature < 4; feature++) {
        let shapley = 0;
        for (let coalition = 0; coalition < 16; coalition++) {
          if ((coalition >> feature) & 1) continue;
          const size = coalition.toString(2).replaceAll('0', '').length;
          shapley +=
            ((factorial(size) * factorial(3 - size)) / factorial(4)) *
            (computeCoalitionValue(coalition | (1 << feature)) - computeCoalitionValue(coalition));
        }
        expect(result.columns[feature].values[1]).toBeCloseTo(shapley, 10);
      }
    }
  });

  it('sum to the raw scores of a boosted model', () => {
    const table = generateTable(2, 300, computeClass);
    const model = train(table, { target: 'y', algorithm: 'boost', trees: 10 });
    const scores = computeEnsembleScores(model, bindFeatures(model, table).featureValues, table.rowCount);
    const { base, columns } = contributions(model, table, 7);
    for (const [output, baseValue] of base.entries())
      expect(columns.reduce((sum, { values }) => sum + values[output], baseValue)).toBeCloseTo(
        scores[7 * 3 + output],
        9,
      );
  });
});

describe('ensembles', () => {
  it.each(['bagging', 'forest', 'adaboost', 'boost', 'naive-bayes'])(
    '%s learns a classification target and predicts the same after serialization',
    (algorithm) => {
      const model = train(generateTable(3, 1000, computeClass), { target: 'y', algorithm, trees: 40 });
      const testTable = generateTable(4, 1000, computeClass);
      const { classes, estimates } = predict(model, testTable);
      expect(classes.filter((label, row) => label === testTable.columns[4].codes[row]).length).toBeGreaterThan(880);
      expect(estimates[0] + estimates[1] + estimates[2]).toBeCloseTo(1, 12);
      expect(predict(parseModel(serializeModel(model)), testTable).estimates).toEqual(estimates);
    },
  );

  it.each(['bagging', 'forest', 'boost'])(
    '%s recovers the importance order and the slope of a regression target',
    (algorithm) => {
      const table = generateTable(5, 1500, computeValue);
      const model = train(table, { target: 'y', algorithm, trees: 60 });
      expect(
        gainImportance(model)
          .map(({ name }) => name)
          .filter((name) => ['a', 'noise'].includes(name)),
      ).toEqual(['a', 'noise']);
      const curve = partialDependence(model, table, 'a');
      const [low, high] = [curve[4], curve[19]];
      expect((high.estimates[0] - low.estimates[0]) / (high.value - low.value)).toBeCloseTo(10, 0);
      expect(leafSegments(extractMemberModel(model, 0)).length).toBeGreaterThan(3);
    },
  );

  it('has an out-of-bag error close to the test error', () => {
    const generateNoisyTable = (seed: number) => {
      const random = createRandom(seed + 100);
      return generateTable(seed, 3000, ({ a }) => (a > 0.5 !== random.nextFloat() < 0.2 ? 'yes' : 'no'));
    };
    const options = { target: 'y', algorithm: 'forest', trees: 40 } as const;
    const testError = 1 - evaluate(generateNoisyTable(6), { ...options, testTable: generateNoisyTable(7) }).accuracy;
    expect(Math.abs(train(generateNoisyTable(6), options).outOfBagError - testError)).toBeLessThan(0.03);
  });

  it.each([
    [300, 8],
    [6000, 1],
  ])('calibrates AdaBoost on %i rows, so that its mean confidence is its test accuracy', (rowCount, seedCount) => {
    const getProbability = ({ x }) => 1 / (1 + Math.exp(2 - 4 * x[0] + 3 * x[1] * x[2] - x[3]));
    const testTable = simulateTable(5000, 99, getProbability).table;
    const gaps = Array.from({ length: seedCount }, (_, seed) => {
      const { table } = simulateTable(rowCount, seed + 1, getProbability);
      const { accuracy, scored } = assessModel(
        train(table, { target: 'y', ignore: ['amount'], algorithm: 'adaboost' }),
        testTable,
      );
      return computeSum(scored.estimates.filter((probability) => probability > 0.5)) / testTable.rowCount - accuracy;
    });
    expect(Math.abs(computeSum(gaps) / seedCount)).toBeLessThan(0.03);
  });

  it('assigns the first AdaBoost stump the SAMME weight', () => {
    // The best stump misclassifies 4 of the 14 rows.
    const model = train(readSampleTable('play-tennis'), {
      target: 'PlayTennis',
      algorithm: 'adaboost',
      maxDepth: 1,
      learningRate: 1,
      criterion: 'gini',
      ignore: ['Outlook'],
    });
    expect(model.members[0].weight).toBeCloseTo(Math.log(10 / 4), 9);
  });

  it('raises the default minLeaf of a forest on a large regression table', () => {
    const { members } = train(generateTable(10, 40_000, computeValue), { target: 'y', algorithm: 'forest', trees: 1 });
    expect(members[0].tree.cover.reduce((min, weight) => Math.min(min, weight))).toBe(4);
  });

  it('stops boosting early on noise', () => {
    const random = createRandom(9);
    const model = train(
      generateTable(8, 600, () => `c${random.nextInt(2)}`),
      { target: 'y', algorithm: 'boost' },
    );
    expect(model.members.length).toBeLessThan(15);
  });
});

describe.skipIf(!hasShared)('accuracy on public tables', () => {
  // Slightly below the reference implementations' accuracy on the same folds; `npm run bench` prints the full table.
  it.each([
    ['auto', 'soybean', 0.911],
    ['forest', 'ionosphere', 0.92],
    ['forest', 'credit-g', 0.75],
    ['boost', 'wdbc', 0.96],
    ['boost', 'titanic', 0.815],
  ])('%s on %s is at least %d', (algorithm, name, minAccuracy) => {
    const { dataset, table } = readSharedTable(name);
    expect(
      evaluate(table, { target: dataset.target, algorithm, foldOfRow: readSharedFolds(name) }).accuracy,
    ).toBeGreaterThanOrEqual(minAccuracy);
  });

  // Many leaves are near 50%, so accuracy varies with the folds. J48 has 78.5%; C5.0's log-loss is the lowest of the trees.
  it('auto on telco-churn is within half a point of J48, with a lower log-loss than C5.0', () => {
    const { dataset, table } = readSharedTable('telco-churn');
    const { accuracy, logLoss } = evaluate(table, { target: dataset.target, foldOfRow: readSharedFolds(dataset.name) });
    expect(accuracy).toBeGreaterThanOrEqual(0.78);
    expect(logLoss).toBeLessThan(0.445);
  });
});
