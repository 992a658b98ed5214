import { describe, expect, test } from 'vitest';
import { workedSteps } from '../../analysis/rank/worked-steps.ts';
import { leafSegments } from '../../analysis/segment/node-segments.ts';
import { predict } from '../../model/predict/predict.ts';
import { parseModel, serializeModel } from '../../model/serialize/model-file.ts';
import { countLeaves } from '../../model/tree.ts';
import { computeLogChiSquareTail, computeLogFTail } from '../../statistics/log-tails.ts';
import { createRandom } from '../../statistics/random.ts';
import { tableFromRecords } from '../../table/create-table.ts';
import { train } from '../train.ts';

const sum = (values) => values.reduce((total, value) => total + value, 0);
const mean = (values) => sum(values) / values.length;
const trainChaid = (records, options = {}) =>
  train(tableFromRecords(records), { target: 'y', algorithm: 'chaid', ...options });

/** ln of the p-value that the lists of target values do not differ. */
function testSamples(samples) {
  const all = samples.flat();
  if (typeof all[0] === 'number') {
    const between = sum(samples.map((sample) => sample.length * (mean(sample) - mean(all)) ** 2));
    const within = sum(samples.map((sample, index) => sum(sample.map((y) => (y - mean(samples[index])) ** 2))));
    const [degrees, residualDegrees] = [samples.length - 1, all.length - samples.length];
    return computeLogFTail(between / degrees / (within / residualDegrees), degrees, residualDegrees);
  }
  const classes = [...new Set(all)];
  const count = (sample, label) => sample.filter((y) => y === label).length;
  const cells = samples.flatMap((sample) =>
    classes.map((label) => {
      const expected = (sample.length * count(all, label)) / all.length;
      return (count(sample, label) - expected) ** 2 / expected;
    }),
  );
  return computeLogChiSquareTail(sum(cells), (samples.length - 1) * (classes.length - 1));
}

function listPartitions([first, ...rest]) {
  if (first === undefined) return [[]];
  return listPartitions(rest).flatMap((groups) => [
    [[first], ...groups],
    ...groups.map((group, index) => groups.with(index, [first, ...group])),
  ]);
}

/** Kass's merging on the rows themselves, with the multiplier counted by enumeration. */
function mergeByBruteForce(records, column, alpha) {
  const values = [...new Set(records.map((record) => record[column]))].sort();
  const isAllowed = (group) => {
    const ranks = group.filter((value) => value !== null).map((value) => values.indexOf(value));
    return column.startsWith('free') || Math.max(...ranks) - Math.min(...ranks) < ranks.length;
  };
  const select = (group) => records.filter((record) => group.includes(record[column]));
  const testGroups = (groups) => testSamples(groups.map((group) => select(group).map(({ y }) => y)));
  let groups = values.map((value) => [value]);
  while (groups.length > 2) {
    const [closest] = groups
      .flatMap((first, index) => groups.slice(index + 1).map((second) => [first, second]))
      .filter((pair) => isAllowed(pair.flat()))
      .map((pair) => ({ pair, logPValue: testGroups(pair) }))
      .sort((a, b) => Math.fround(b.logPValue) - Math.fround(a.logPValue));
    if (closest.logPValue <= Math.log(alpha)) break;
    groups = groups
      .filter((group) => group !== closest.pair[1])
      .map((group) => (group === closest.pair[0] ? closest.pair.flat() : group));
  }
  const ways = listPartitions(values).filter(
    (partition) => partition.length === groups.length && partition.every(isAllowed),
  );
  return {
    branches: groups.map(select),
    logPValue: groups.length > 1 ? testGroups(groups) + Math.log(ways.length) : 0,
  };
}

function growByBruteForce(records, alpha, depth) {
  if (depth === 0) return [records];
  const [best] = ['free', 'ordered', 'number']
    .map((column) => mergeByBruteForce(records, column, alpha))
    .sort((a, b) => a.logPValue - b.logPValue);
  return best.logPValue > Math.log(alpha)
    ? [records]
    : best.branches.flatMap((branch) => growByBruteForce(branch, alpha, depth - 1));
}

function generateRecords(seed, task) {
  const random = createRandom(seed);
  const effects = Array.from({ length: 21 }, () => random.nextInt(3) * random.nextFloat());
  return Array.from({ length: 900 }, () => {
    const codes = [6, 6, 6].map((count, column) => random.nextInt(count + ((seed >> column) & 1)));
    const score = sum(codes.map((code, column) => effects[7 * column + code])) + 4 * random.nextFloat();
    return {
      free: 'abcdef'[codes[0]] ?? null,
      ordered: 'abcdef'[codes[1]] ?? null,
      number: codes[2] < 6 ? codes[2] : null,
      y: task === 'regression' ? score : `class ${Math.min(2, Math.floor(score / 2.5))}`,
    };
  });
}

describe('CHAID', () => {
  test.each([0, 1, 2, 3, 4, 5, 6, 7].flatMap((seed) => ['classification', 'regression'].map((task) => [task, seed])))(
    'equals a brute-force implementation for %s (seed %i)',
    (task, seed) => {
      const records = generateRecords(seed, task);
      const significance = seed % 2 ? 0.05 : 0.01;
      const model = trainChaid(records, { ordinal: ['ordered=a,b,c,d,e,f'], minLeaf: 1, maxDepth: 2, significance });
      const { leaves } = predict(parseModel(serializeModel(model)), tableFromRecords(records));
      const actual = Object.values(Object.groupBy(records.keys(), (row) => leaves[row]));
      const expected = growByBruteForce(records, significance, 2).map((leaf) =>
        leaf.map((record) => records.indexOf(record)),
      );
      expect(expected.length).toBeGreaterThan(2);
      expect(actual.map(String).sort()).toEqual(expected.map(String).sort());
    },
  );

  test('has the statistics of chi2_contingency and f_oneway in SciPy', () => {
    const counts = { a: [30, 10, 5], b: [12, 25, 8], c: [4, 9, 40] };
    const classRecords = Object.entries(counts).flatMap(([x, row]) =>
      row.flatMap((count, code) => new Array(count).fill({ x, y: `class ${code}` })),
    );
    const samples = { a: [1, 2, 3, 2.5, 1.5, 2], b: [6, 5, 7, 6.5, 5.5], c: [11, 12, 10, 13] };
    const numberRecords = Object.entries(samples).flatMap(([x, values]) => values.map((y) => ({ x, y })));
    const getFirstFormula = (records, task) =>
      workedSteps(trainChaid(records, { task }), tableFromRecords(records), 0).candidates[0].formulas[0];
    expect(getFirstFormula(classRecords)).toBe('χ²(4) = 74.177048, p = 2.975e-15');
    expect(getFirstFormula(numberRecords, 'regression')).toBe('F(2, 12) = 130.04, p = 7.361e-9');
  });

  const steps = Array.from({ length: 300 }, (_, row) => {
    const x = row % 5 === 4 ? null : row % 5;
    return { x, y: x === null ? 'unknown' : x < 2 ? 'low' : 'high' };
  });

  test('gives missing values that differ their own branch, and shows its merges', () => {
    const [table, model] = [tableFromRecords(steps), trainChaid(steps)];
    expect(leafSegments(model, table).map(({ query }) => query)).toEqual(['x <= 1', 'x > 1', 'x is missing']);
    expect(workedSteps(model, table, 0).candidates[0].formulas.slice(0, 2)).toEqual([
      'Merge (≤ 0) and (> 0, ≤ 1): p = 1 > 0.05',
      'Merge (> 1, ≤ 2) and (> 2): p = 1 > 0.05',
    ]);
  });

  test('takes frequency weights as repeated rows', () => {
    const records = generateRecords(3, 'classification').map((record, row) => ({ ...record, w: 1 + (row % 3) }));
    const repeated = records.flatMap((record) => new Array(record.w).fill(record));
    expect(trainChaid(records, { weight: 'w' }).tree.stats).toEqual(trainChaid(repeated, { ignore: ['w'] }).tree.stats);
  });

  test('merges a group below the minimum leaf size', () => {
    const { tree } = trainChaid(generateRecords(7, 'regression'), { minLeaf: 150 });
    expect(countLeaves(tree)).toBeGreaterThan(2);
    expect(Math.min(...tree.cover)).toBeGreaterThanOrEqual(150);
  });

  test('selects the stronger column where both p-values underflow, and among 400 labels', () => {
    const random = createRandom(1);
    const records = Array.from({ length: 20_000 }, () => {
      const code = random.nextInt(400);
      const isPositive = code % 2 === 1;
      const copy = (errorRate) => String(isPositive !== random.nextFloat() < errorRate);
      return {
        weak: copy(0.2),
        strong: copy(0.1),
        many: `label ${code}`,
        y: 10 * Number(isPositive) + random.nextFloat(),
      };
    });
    const selectColumn = (ignore) => {
      const { tree, features } = trainChaid(records, { maxDepth: 1, ignore });
      return features[tree.feature[0]].name;
    };
    expect([['many'], ['weak', 'strong']].map(selectColumn)).toEqual(['strong', 'many']);
  });
});
