import { describe, expect, it } from 'vitest';
import { parseCsv } from '../../../../testing/shared-data.ts';
import { simulateTable } from '../../../../testing/simulated-tables.ts';
import { discover } from '../analysis/discover/discover.ts';
import { computeSegmentDrift, treeDrift } from '../analysis/drift/drift.ts';
import { computeCrossTab } from '../analysis/profile/cross-tab.ts';
import { profileTable } from '../analysis/profile/profile.ts';
import { gainCurve } from '../analysis/rank/gain-curve.ts';
import { rankAttributes } from '../analysis/rank/rank.ts';
import { workedSteps } from '../analysis/rank/worked-steps.ts';
import { simplifyRules } from '../analysis/rules/rule-set.ts';
import { breakdownSegment } from '../analysis/segment/breakdown.ts';
import { compareSegments } from '../analysis/segment/compare.ts';
import { contrastSegment } from '../analysis/segment/contrast.ts';
import { honestLeaves } from '../analysis/segment/honest-leaves.ts';
import { leafTable } from '../analysis/segment/leaf-table.ts';
import { leafSegments } from '../analysis/segment/node-segments.ts';
import { segmentCard } from '../analysis/segment/segment.ts';
import { segmentInModel } from '../analysis/segment/segment-in-model.ts';
import { TRUE_CONDITION } from '../condition/condition.ts';
import { assessModel } from '../evaluate/assess.ts';
import { errorBySize } from '../evaluate/error-by-size.ts';
import { evaluate } from '../evaluate/evaluate.ts';
import { fitFigures, splitTrainingTable } from '../evaluate/fit-metrics.ts';
import { gainImportance } from '../evaluate/importance.ts';
import { predict } from '../model/predict/predict.ts';
import { parseModel, serializeModel } from '../model/serialize/model-file.ts';
import { ALGORITHMS } from '../model/settings.ts';
import { countLeaves } from '../model/tree.ts';
import { parseQuery } from '../query/parse-query.ts';
import { computeSum } from '../statistics/impurity.ts';
import { computeWilsonInterval } from '../statistics/intervals.ts';
import { createRandom } from '../statistics/random.ts';
import { tableFromRecords } from '../table/create-table.ts';
import { getColumn } from '../table/lookup.ts';
import { pruneAtCharge } from './pruning-path.ts';
import { LEARNERS } from './registry.ts';
import { train } from './train.ts';

/** A table with a frequency column `n`, and the same table with each row written out `n` times. */
function generateWeightedTable(seed) {
  const random = createRandom(seed);
  const records = Array.from({ length: 150 }, () => {
    const [x, g] = [random.nextInt(30), 'pqr'[random.nextInt(3)]];
    const level = x / 30 + Number(g === 'p') + random.nextFloat();
    const y = random.nextInt(15) === 0 ? null : level > 1.3 ? 'yes' : 'no';
    return { x: random.nextInt(12) === 0 ? null : x, g, y, amount: Math.round(40 * level) / 4, n: random.nextInt(8) };
  });
  const repeated = records.flatMap(({ n, ...record }) => Array(n).fill(record));
  return { weighted: tableFromRecords(records), repeated: tableFromRecords(repeated) };
}

const ROW_COUNT_KEYS = new Set([
  'rowCount',
  'count',
  'share',
  'missingTarget',
  'missing',
  'classCounts',
  'correct',
  'sharedRows',
]);
const OTHER_IGNORED_KEYS = new Set([
  'weightType',
  'notices',
  'scored',
  'row',
  'distinct',
  'min',
  'max',
  'summary',
  'emptiedBy',
]);

/** A result without the fields that count or list rows, with numbers rounded to 9 digits. */
function dropRowCounts(result) {
  const replace = (key, value) => {
    if (ROW_COUNT_KEYS.has(key) || OTHER_IGNORED_KEYS.has(key)) return undefined;
    return typeof value === 'number' ? Number(value.toFixed(9)) : value;
  };
  return JSON.parse(JSON.stringify(result, replace));
}

const TARGETS = [
  { target: 'y', ignore: ['amount'] },
  { target: 'amount', ignore: ['y'] },
];

describe.each([1, 2, 3])('frequency weights equal the repeated rows (seed %i)', (seed) => {
  const { weighted, repeated } = generateWeightedTable(seed);
  const expectEqual = (analyze) =>
    expect(dropRowCounts(analyze(weighted, { weight: 'n' }))).toEqual(dropRowCounts(analyze(repeated, {})));

  it.each([
    ...ALGORITHMS.map((algorithm) => ({ algorithm, trees: 5 })),
    ...['cost-complexity', 'one-se', 'reduced-error'].map((prune) => ({ algorithm: 'cart', prune })),
    { balance: true },
    { holdBack: 0.3 },
  ])('in training and evaluation with %j', (options) => {
    const isClassifier = options.balance || !LEARNERS[options.algorithm ?? 'auto'].tasks.includes('regression');
    for (const request of isClassifier ? TARGETS.slice(0, 1) : TARGETS) {
      expectEqual((table, weight) => {
        const model = train(table, { ...request, ...options, ...weight });
        return {
          estimates: [...predict(model, repeated).estimates],
          outOfBagError: model.outOfBagError,
          importance: gainImportance(model),
          fit: fitFigures(model, table),
          assessment: { ...assessModel(model, table), residuals: [], classes: [] },
          evaluation: evaluate(table, { ...request, ...options, ...weight, folds: 3 }),
          leaves:
            model.kind === 'tree' && options.algorithm !== 'c45' && leafSegments(parseModel(serializeModel(model))),
        };
      });
    }
  });

  it.each(TARGETS)('in every analysis of %j', (request) => {
    const { target } = request;
    const [first, second] = ['x > 10', 'g is p or q'].map((query) => parseQuery(repeated, query).condition);
    const isWeightColumn = ({ name }) => name === 'n';
    expectEqual((table, weight) => {
      const model = train(table, { ...request, ...weight, algorithm: 'cart', maxDepth: 2 });
      const leaves = leafSegments(model, table);
      return {
        card: segmentCard(table, first, { target, ...weight }),
        comparison: compareSegments(table, first, second, { target, ...weight }),
        breakdown: breakdownSegment(table, first, 'g', { target, ...weight }),
        contrast: contrastSegment(table, first, { target, ...weight }),
        estimate: segmentInModel(model, table, second).estimate,
        ranking: rankAttributes(table, { ...request, ...weight }),
        curve: gainCurve(table, 'x', { ...request, ...weight }),
        profile: profileTable(table, { target, ...weight }).columns.filter((column) => !isWeightColumn(column)),
        crossTab: computeCrossTab(table, 'g', 'y', weight),
        discovery: discover(table, { ...request, ...weight }),
        leafTable: leafTable(leaves, model.target),
        honest: honestLeaves(model, table),
        steps: workedSteps(model, table, 1),
        rules: target === 'y' && simplifyRules(model, table),
        sizes: errorBySize(table, { ...request, ...weight }),
        bootstrap: evaluate(table, { ...request, ...weight, bootstrap: 2 }),
        treeDrift: treeDrift(model, table),
        segmentDrift: computeSegmentDrift(table, table, [{ condition: first }], { target, ...weight }),
      };
    });
  });
});

describe('a table of counts', () => {
  const createCountTable = (scale) =>
    parseCsv(`g,n,y / u,${300 * scale},a / u,${100 * scale},b / v,${50 * scale},a / v,${350 * scale},b`);

  it.each([1, 1e6])('gives the rates and the accuracy of its rows, with counts times %d', (scale) => {
    const table = createCountTable(scale);
    const request = { target: 'y', weight: 'n' };
    for (const options of [{}, { algorithm: 'cart', prune: 'cost-complexity' }])
      expect(leafSegments(train(table, { ...request, ...options }))).toMatchObject([
        { rowCount: 2, weight: 400 * scale, weightType: 'frequency', classes: [{ count: 1, probability: 0.75 }, {}] },
        { rowCount: 2, weight: 400 * scale, weightType: 'frequency', classes: [{ count: 1, probability: 0.125 }, {}] },
      ]);
    expect(evaluate(table, { ...request, folds: 2 })).toMatchObject({ accuracy: 0.8125, rowCount: 4 });
    expect(train(table, { ...request, algorithm: 'forest', trees: 20 }).outOfBagError).toBeCloseTo(0.1875, 3);
  });

  it('keeps the weighted rates through pruning and divides a row between training and holdBack', () => {
    const table = createCountTable(1);
    const model = train(table, { target: 'y', weight: 'n', holdBack: 0.25 });
    const parts = splitTrainingTable(model, table);
    const [training, heldBack] = [parts.train, parts.heldBack].map((part) => getColumn(part, 'n').values);
    expect([computeSum(training), computeSum(heldBack), training.length]).toEqual([600, 200, 4]);
    expect(leafSegments(pruneAtCharge(model, 1))).toMatchObject([{ rowCount: 4, weight: 600 }]);
  });
});

describe('sampling weights', () => {
  const generateSurvey = (seed, getProbability) => {
    const random = createRandom(seed);
    return tableFromRecords(
      Array.from({ length: 400 }, () => {
        const [x, w] = [random.nextFloat(), 500 * Math.exp(3 * random.nextFloat())];
        return { x, noise: random.nextFloat(), w, y: random.nextFloat() < getProbability(w) ? 'yes' : 'no' };
      }),
    );
  };

  it("give Wilson's interval at Kish's effective sample size", () => {
    const card = segmentCard(parseCsv('w,y / 1.5,a / 1.5,a / 3,b / 6,b'), TRUE_CONDITION, { target: 'y', weight: 'w' });
    const sampleSize = 12 ** 2 / (1.5 ** 2 * 2 + 9 + 36);
    const { low, high } = computeWilsonInterval(0.25 * sampleSize, sampleSize);
    expect(card).toMatchObject({ rowCount: 4, weight: 12, weightType: 'sampling' });
    expect(card.classes[0]).toMatchObject({
      count: 2,
      weight: 3,
      probability: 0.25,
      low: expect.closeTo(low, 12),
      high: expect.closeTo(high, 12),
    });
  });

  it('do not make noise significant, however large they are', () => {
    const request = { target: 'y', weight: 'w' };
    const tables = Array.from({ length: 40 }, (_, seed) => generateSurvey(seed, () => 0.3));
    expect(tables.filter((table) => countLeaves(train(table, request).tree) > 1).length).toBeLessThanOrEqual(4);
    expect(tables.filter((table) => discover(table, request).segments.length > 0).length).toBeLessThanOrEqual(2);
  });

  it('give the same leaves from the model file as from the table', () => {
    const table = generateSurvey(1, (w) => w / 12_000);
    const model = parseModel(
      serializeModel(train(table, { target: 'y', weight: 'w', algorithm: 'cart', maxDepth: 2 })),
    );
    const listStatistics = (leaves) =>
      leaves.flatMap(({ weight, classes: [{ low, high }] }) => [weight / 1e6, low, high]);
    expect(listStatistics(leafSegments(model))).toEqual(
      listStatistics(leafSegments(model, table)).map((value) => expect.closeTo(value, 8)),
    );
  });

  it('are inferred from fractions, and weightType overrides that', () => {
    const table = parseCsv('w,y / 20,a / 20,b');
    const getWidth = (options) => {
      const [{ low, high }] = segmentCard(table, TRUE_CONDITION, { target: 'y', ...options }).classes;
      return high - low;
    };
    expect(getWidth({ weight: 'w', weightType: 'sampling' })).toBeCloseTo(getWidth({}), 12);
    expect(getWidth({ weight: 'w' })).toBeLessThan(getWidth({}) / 2);
    expect(train(table, { target: 'y', weight: 'w' }).notices[0]).toMatch(/"w" holds frequency weights/);
  });
});

describe('balance', () => {
  const { table } = simulateTable(3000, 1, ({ x }) => 0.05 + 0.5 * x[0] ** 2);
  const actualRate = segmentCard(table, TRUE_CONDITION, { target: 'y' }).classes[1].probability;

  it.each(ALGORITHMS)(
    "keeps the probabilities of %s on the table's scale, and predicts the rare class more often",
    (algorithm) => {
      const [plain, balanced] = [false, true].map((balance) =>
        predict(train(table, { target: 'y', ignore: ['amount'], algorithm, maxDepth: 3, trees: 30, balance }), table),
      );
      const meanProbability = computeSum(balanced.estimates.filter((_, offset) => offset % 2 === 1)) / table.rowCount;
      expect(Math.abs(meanProbability - actualRate)).toBeLessThan(0.025);
      expect(computeSum(balanced.classes)).toBeGreaterThan(computeSum(plain.classes) + 300);
    },
  );
});
