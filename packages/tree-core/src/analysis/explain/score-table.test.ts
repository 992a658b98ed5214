import { describe, expect, test } from 'vitest';
import { assessModel } from '../../evaluate/assess.ts';
import { evaluate } from '../../evaluate/evaluate.ts';
import { editTree } from '../../learn/edit/edit-tree.ts';
import { retrain } from '../../learn/retrain.ts';
import { train } from '../../learn/train.ts';
import { withThreshold } from '../../model/decision-threshold.ts';
import { predict } from '../../model/predict/predict.ts';
import { parseModel, serializeModel } from '../../model/serialize/model-file.ts';
import { createRandom } from '../../statistics/random.ts';
import { getCell } from '../../table/cells.ts';
import { tableFromRecords } from '../../table/create-table.ts';
import { planCampaign } from '../campaign/plan-campaign.ts';
import { bayesSteps } from './bayes-steps.ts';
import { contributions } from './contributions.ts';
import { listReasons } from './reasons.ts';
import { createScorer } from './score-table.ts';

const sum = (values) => values.reduce((total, value) => total + value, 0);

function generateRecords(seed, rowCount) {
  const random = createRandom(seed);
  return Array.from({ length: rowCount }, () => {
    const [a, b, plan] = [random.nextInt(100), random.nextInt(10), ['basic', 'plus', 'pro'][random.nextInt(3)]];
    const score = -4.5 + a / 30 + (plan === 'basic' ? b / 4 : 0);
    const y = random.nextFloat() < 1 / (1 + Math.exp(-score)) ? 'yes' : 'no';
    const level = ['low', 'mid', 'top'][Math.min(2, Math.floor((a + random.nextInt(80)) / 60))];
    return { a, b: random.nextInt(8) === 0 ? null : b, plan, w: 1 + random.nextInt(3), y, level, amount: score };
  });
}

const records = generateRecords(1, 900);
const table = tableFromRecords(records);
const createRequest = (target, options) => ({
  target,
  ignore: ['y', 'level', 'amount', 'w'].filter((name) => name !== target && name !== options.weight),
  ...options,
});
const LEARNERS = [
  { algorithm: 'cart', maxDepth: 5 },
  { algorithm: 'c45' },
  { algorithm: 'forest', trees: 8, maxDepth: 5 },
  { algorithm: 'adaboost', trees: 8 },
  { algorithm: 'boost', trees: 8 },
  { algorithm: 'naive-bayes' },
];
const score = (model, options, rows = table) => {
  const { columns, rowCount } = createScorer(model, options)(rows).table;
  return Array.from({ length: rowCount }, (_, row) =>
    Object.fromEntries(columns.map((column) => [column.name, getCell(column, row)])),
  );
};

describe.each(LEARNERS)('$algorithm', (options) => {
  test.each([
    ['y', 'yes'],
    ['y', 'no'],
    ['level', 'mid'],
  ])('predicts %s = %s from the threshold on, and else the likeliest other class', (target, label) => {
    const model = train(table, createRequest(target, { ...options, costs: target === 'y' ? ['yes:no=3'] : [] }));
    const others = model.target.classes.filter((name) => name !== label);
    for (const threshold of [0, 0.2, 1, score(model, {})[5][`p_${label}`]]) {
      const saved = parseModel(serializeModel(withThreshold(model, { class: label, threshold })));
      const rows = score(model, { class: label, threshold });
      const expected = rows.map((row) =>
        row[`p_${label}`] >= threshold * (1 - 1e-7)
          ? label
          : others.toSorted((x, z) => row[`p_${z}`] - row[`p_${x}`])[0],
      );
      expect(rows.map(({ prediction }) => prediction)).toEqual(expected);
      expect(score(saved, {})).toEqual(rows);
    }
  });

  test('ranks the reasons of each row as its contributions do', () => {
    const model = train(table, createRequest('y', options));
    const rows = score(model, { reasons: 2 });
    for (const row of [0, 1, 2, 3, 450, 899]) {
      const output = model.target.classes.indexOf(rows[row].prediction);
      const reasons = listReasons(model, table, row);
      expect([rows[row].reason_1, rows[row].reason_2]).toEqual([0, 1].map((rank) => reasons[rank]?.sentence ?? null));
      const sizes = reasons.map(({ effect }) => Math.abs(effect));
      expect(sizes).toEqual(sizes.toSorted((x, z) => z - x));
      for (const { column, value, sentence, effect } of reasons) {
        expect(value).toBe(records[row][column]);
        expect(sentence).toMatch(`${column} is ${value ?? 'missing'}: ${effect > 0 ? 'raises' : 'lowers'} `);
      }
      const probability = rows[row][`p_${rows[row].prediction}`];
      const total = sum(reasons.map(({ effect }) => effect));
      const { base, scale } =
        model.kind === 'naive-bayes'
          ? {
              scale: 'score',
              base: bayesSteps(model, table, row).map(({ factors }) => Math.log(factors[0].value)),
            }
          : contributions(model, table, row);
      if (scale === 'estimate') expect(base[output] + total).toBeCloseTo(probability, 9);
      else expect(base[output] - base[1 - output] + total).toBeCloseTo(Math.log(probability / (1 - probability)), 6);
    }
  });
});

test('a threshold survives edits and retraining, and a file must name a class', () => {
  const model = withThreshold(train(table, createRequest('y', LEARNERS[0])), { threshold: 0.2 });
  for (const changed of [
    editTree(model, table, { kind: 'split', node: 1 }),
    editTree(model, table, { kind: 'grow', node: 0 }),
    editTree(model, table, { kind: 'prune', node: 1 }),
    retrain(model, table),
  ])
    expect(changed.threshold).toEqual({ label: 'yes', probability: 0.2 });
  expect(() => parseModel(serializeModel(model).replace('"label":"yes"', '"label":"maybe"'))).toThrow(/"maybe"/);
});

test.each(['auto', 'boost', 'forest', 'naive-bayes'])(
  'a prior restores the probabilities of oversampled %s',
  (algorithm) => {
    const population = generateRecords(2, 12_000);
    const rate = population.filter(({ y }) => y === 'yes').length / population.length;
    const sample = tableFromRecords(population.filter(({ y }, row) => y === 'yes' || row % 6 === 0));
    const model = train(sample, createRequest('y', { algorithm, trees: 30, minLeaf: 30 }));
    const fresh = tableFromRecords(generateRecords(3, 3000));
    const computeMean = (options) => sum(score(model, options, fresh).map((row) => row.p_yes)) / fresh.rowCount;
    const prior = [`yes=${100 * rate}%`];
    expect(computeMean({})).toBeGreaterThan(2 * rate);
    expect(computeMean({ prior }) / rate).toBeCloseTo(1, 0.6);
    const { everyone } = planCampaign(model, fresh, { class: 'yes', value: 1, cost: 0, prior });
    expect(everyone.expectedProfit / fresh.rowCount / rate).toBeCloseTo(1, 0.6);
  },
);

test.each([
  ['y', { prior: ['yes=2'] }, /VALUE=P/],
  ['y', { prior: ['yes=0.2', 'no=0.2'] }, /must sum to 1, not 0.4/],
  ['y', { prior: ['yes=0.2', 'Yes=0.1'] }, /twice/],
  ['y', { threshold: 20 }, /threshold/],
  ['y', { class: 'maybe', reasons: 1 }, /maybe/],
  ['level', { threshold: 0.2 }, /class.* is required/],
  ['amount', { threshold: 0.2 }, /A threshold/],
])('scoring %s rejects %j', (target, options, message) => {
  expect(() => createScorer(train(table, createRequest(target, LEARNERS[0])), options)).toThrow(message);
});

test('costs, KS, average precision and the best threshold equal brute force, with weights', () => {
  const request = createRequest('y', {
    algorithm: 'boost',
    trees: 20,
    costs: ['yes:no=5'],
    weight: 'w',
    balance: true,
  });
  const model = train(table, request);
  const { estimates, classes } = predict(model, table);
  const rows = records.map(({ y, w }, row) => ({
    w,
    isYes: y === 'yes',
    p: estimates[2 * row + 1],
    isFlagged: classes[row] === 1,
  }));
  const sumWeights = (predicate) => sum(rows.filter(predicate).map(({ w }) => w));
  const [positives, total] = [sumWeights(({ isYes }) => isYes), sumWeights(() => true)];
  const computeCost = (isFlagged) =>
    (5 * sumWeights((row) => row.isYes && !isFlagged(row)) + sumWeights((row) => !row.isYes && isFlagged(row))) / total;
  const points = [...new Set(rows.map(({ p }) => p))]
    .toSorted((x, z) => z - x)
    .map((threshold) => {
      const [found, flagged] = [
        sumWeights(({ p, isYes }) => isYes && p >= threshold),
        sumWeights(({ p }) => p >= threshold),
      ];
      return {
        threshold,
        recall: found / positives,
        precision: found / flagged,
        falseRate: (flagged - found) / (total - positives),
        cost: computeCost(({ p }) => p >= threshold),
      };
    });
  const assessment = assessModel(model, table);
  const { ks, averagePrecision, bestThreshold, curve } = assessment.classes[1];
  expect(assessment.expectedCost).toBeCloseTo(
    computeCost(({ isFlagged }) => isFlagged),
    12,
  );
  expect(assessment.baselineCost).toBeCloseTo(
    Math.min(
      computeCost(() => true),
      computeCost(() => false),
    ),
    12,
  );
  expect(ks).toBeCloseTo(Math.max(...points.map(({ recall, falseRate }) => recall - falseRate)), 12);
  expect(averagePrecision).toBeCloseTo(
    sum(points.map(({ recall, precision }, index) => (recall - (points[index - 1]?.recall ?? 0)) * precision)),
    12,
  );
  const best = points.toSorted((x, z) => x.cost - z.cost)[0];
  expect(bestThreshold).toBe((best.threshold + points[points.indexOf(best) + 1].threshold) / 2);
  expect(curve.findLast(({ threshold }) => threshold >= bestThreshold).precision).toBeCloseTo(best.precision, 12);
  const { confusion, expectedCost } = evaluate(table, { ...request, folds: 3 });
  expect(expectedCost).toBeCloseTo((confusion[0][1] + 5 * confusion[1][0]) / sum(confusion.flat()), 12);
});
