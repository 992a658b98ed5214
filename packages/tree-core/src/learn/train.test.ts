import { describe, expect, it } from 'vitest';
import { parseCsv, readSampleTable } from '../../../../testing/shared-data.ts';
import { selectRows } from '../condition/select-rows.ts';
import {
  bayesSteps,
  gainCurve,
  numericColumn,
  parseModel,
  predict,
  rankAttributes,
  serializeModel,
  splitAt,
  type TreeModel,
  tableFromColumns,
  tableFromRecords,
  train,
  workedSteps,
} from '../index.ts';
import { formatBranchLabel, getNodeCondition } from '../model/node-conditions.ts';
import { MAX_DEPTH } from '../model/settings.ts';
import { computeTreeDepth, countLeaves, getChildren, getNodeCounts, getNodeStats, listLeaves } from '../model/tree.ts';
import { computeEntropy, computeSum } from '../statistics/impurity.ts';
import { createRandom } from '../statistics/random.ts';
import { takeRows } from '../table/rows.ts';

const trainCart = (text: string, options = {}) => train(parseCsv(text), { target: 'y', algorithm: 'cart', ...options });
const repeatRow = (row: string, times: number) => ` / ${row}`.repeat(times);
const predictLabels = (model: TreeModel, table) =>
  Array.from(predict(model, table).classes, (label) => model.target.classes[label]);
const listSplitFeatures = ({ tree, features }: TreeModel) =>
  [...tree.feature].filter((feature) => feature >= 0).map((feature) => features[feature].name);

describe('worked examples', () => {
  it('computes the textbook entropies', () => {
    expect(
      [computeEntropy([9, 5]), computeEntropy([2, 3]), computeEntropy([5, 5]), computeEntropy([4, 0])].map((bits) =>
        bits.toFixed(6),
      ),
    ).toEqual(['0.940286', '0.970951', '1.000000', '0.000000']);
  });

  it('ranks the columns of play-tennis', () => {
    const ranking = rankAttributes(readSampleTable('play-tennis'), { target: 'PlayTennis' });
    expect([ranking.entropy.toFixed(6), ranking.gini.toFixed(6), ranking.attributes[0].remainder.toFixed(6)]).toEqual([
      '0.940286',
      '0.459184',
      '0.693536',
    ]);
    expect(
      ranking.attributes.map(({ name, gain, splitInfo, gainRatio, giniGain }) =>
        [name, ...[gain, splitInfo, gainRatio, giniGain].map((value) => value.toFixed(6))].join(' '),
      ),
    ).toEqual([
      'Outlook 0.246750 1.577406 0.156428 0.116327',
      'Humidity 0.151836 1.000000 0.151836 0.091837',
      'Wind 0.048127 0.985228 0.048849 0.030612',
      'Temperature 0.029223 1.556657 0.018773 0.018707',
    ]);
    // Computed manually: Pearson's statistic over Outlook's three labels is 3.546667, with 2 degrees of freedom.
    expect(ranking.attributes[0].chiSquare.statistic).toBeCloseTo(3.546667, 6);
    expect(ranking.attributes[0].chiSquare.pValue).toBeCloseTo(Math.exp(-3.546667 / 2), 6);
  });

  it('trains ID3 on play-tennis and reports the formulas', () => {
    const table = readSampleTable('play-tennis');
    const model = train(table, { target: 'PlayTennis', algorithm: 'id3' });
    expect([countLeaves(model.tree), listSplitFeatures(model)]).toEqual([5, ['Outlook', 'Wind', 'Humidity']]);
    const steps = workedSteps(model, table, 0);
    expect(steps.formula).toBe('Entropy(this node) = −5/14·log₂(5/14) − 9/14·log₂(9/14) = 0.940286');
    expect(steps.candidates[0].formulas).toContain('Weighted sum = 4/14·0 + 5/14·0.970951 + 5/14·0.970951 = 0.693536');
    expect(steps.candidates[0].formulas).toContain('Gain = 0.940286 − 0.693536 = 0.24675');
  });

  it('reports the naive Bayes factors on play-tennis', () => {
    const model = train(readSampleTable('play-tennis'), {
      target: 'PlayTennis',
      algorithm: 'naive-bayes',
      smoothing: 0,
    });
    const [no, yes] = bayesSteps(model, parseCsv('Outlook,Temperature,Humidity,Wind / Sunny,Cool,High,Strong'), 0);
    expect([yes.product, no.product, no.probability].map((value) => value.toFixed(6))).toEqual([
      '0.005291',
      '0.020571',
      '0.795417',
    ]);
  });

  it('trains on profit and predicts an unseen row', () => {
    const table = readSampleTable('profit');
    expect(
      rankAttributes(table, { target: 'Profit' }).attributes.map(({ name, gain }) => `${name} ${gain.toFixed(6)}`),
    ).toEqual(['Age 0.600000', 'Competition 0.029049', 'Type 0.000000']);
    const inMid = rankAttributes(table, {
      target: 'Profit',
      within: { kind: 'set', column: 'Age', values: ['Mid'], negated: false, orMissing: false },
    });
    expect(inMid.attributes.map(({ gain }) => gain)).toEqual([1, 0, 0]);
    const model = train(table, { target: 'Profit', algorithm: 'id3' });
    expect([
      countLeaves(model.tree),
      predictLabels(model, parseCsv('Age,Competition,Type / Old,Yes,Hardware')),
    ]).toEqual([4, ['Down']]);
  });

  it('ranks the columns of drug200 and trains on it', () => {
    const table = readSampleTable('drug200');
    const ranking = rankAttributes(table, { target: 'Drug' });
    expect([ranking.entropy.toFixed(6), ranking.gini.toFixed(6)]).toEqual(['1.968780', '0.694050']);
    expect(
      ranking.attributes.map(({ name, gain, splitInfo, gainRatio, threshold }) =>
        [name, ...[gain, splitInfo, gainRatio].map((value) => value.toFixed(6)), threshold].join(' ').trim(),
      ),
    ).toEqual([
      'Na_to_K 0.994149 0.994149 1.000000 14.8',
      'BP 0.620127 1.575764 0.393540',
      'Age 0.195407 0.946755 0.206396 50.5',
      'Cholesterol 0.093106 0.999351 0.093167',
      'Sex 0.007703 0.998846 0.007712',
    ]);
    const inNats = rankAttributes(table, { target: 'Drug', unit: 'nats' });
    expect(
      [inNats.entropy, inNats.attributes[4].gain, ...inNats.attributes[4].branches.map((branch) => branch.entropy)].map(
        (value) => value.toFixed(6),
      ),
    ).toEqual(['1.364655', '0.005340', '1.292562', '1.420933']);
    const bestPoint = gainCurve(table, 'Age', { target: 'Drug' }).reduce((best, point) =>
      point.gain > best.gain ? point : best,
    );
    expect([bestPoint.threshold, bestPoint.gain.toFixed(6)]).toEqual([50.5, '0.195407']);
    const model = train(table, { target: 'Drug', algorithm: 'cart' });
    expect([countLeaves(model.tree), splitAt(model.tree, 0).cuts]).toEqual([6, [14.8]]);
    expect([...predict(model, table).classes]).toEqual([...table.columns[5].codes]);
  });
});

describe('numeric features', () => {
  it.each([
    'x,y / 1.0000000000000002,a / 1.0000000000000004,b',
    'x,y / 1.2e308,a / 1.6e308,b',
    'x,y / -1.7e308,a / 1.7e308,b',
    'x,y / 5e-324,a / 1e-323,b',
    'x,y / 0.0000011,a / 0.0000012,a / 0.0000013,b / 0.0000014,b',
    'x,y / 1700000001,a / 1700000002,a / 1700000003,b / 1700000004,b',
  ])('splits %s in two, and each leaf condition selects its rows', (text) => {
    const model = trainCart(text);
    const table = parseCsv(text);
    const half = table.rowCount / 2;
    expect(Number.isFinite(splitAt(model.tree, 0).cuts[0])).toBe(true);
    expect(predictLabels(model, table).join('')).toBe('a'.repeat(half) + 'b'.repeat(half));
    expect(listLeaves(model.tree).map((leaf) => selectRows(table, getNodeCondition(model, leaf)).length)).toEqual([
      half,
      half,
    ]);
  });

  it('splits a column of tiny values with C4.5', () => {
    expect(
      splitAt(trainCart('x,y / 0.0000011,a / 0.0000012,a / 0.0000013,b / 0.0000014,b', { algorithm: 'c45' }).tree, 0)
        .cuts,
    ).toEqual([0.0000012]);
  });

  it('keeps tiny means exact next to a huge target value', () => {
    expect([...trainCart('x,y / 1,1e-9 / 2,1e-9 / 3,5e-9 / 4,5e-9').tree.estimates.slice(1)]).toEqual([1e-9, 5e-9]);
    const text = 'x,y / 1,1e-9 / 2,1e-9 / 3,5e-9 / 4,5e-9 / 5,1e300';
    expect([...predict(trainCart(text), parseCsv(text)).estimates]).toEqual([1e-9, 1e-9, 5e-9, 5e-9, 1e300]);
  });

  it('routes a value equal to the threshold left, in predict and in the leaf condition', () => {
    const model = trainCart('x,y / 10,a / 20,b');
    expect([...predict(model, parseCsv('x / 15')).leaves]).toEqual([1]);
    expect(selectRows(parseCsv('x / 15'), getNodeCondition(model, 1))).toHaveLength(1);
  });

  it('makes a multiway split on a binned numeric feature', () => {
    const text = 'x,y / 1,a / 2,a / 3,b / 4,b / 5,c / 7,c';
    expect(
      ['x:width:3', 'x:count:3', 'x:edges:4:2'].map(
        (bins) => splitAt(trainCart(text, { bins: [bins], algorithm: 'id3' }).tree, 0).cuts,
      ),
    ).toEqual([
      [3, 5],
      [2.5, 4.5],
      [2, 4],
    ]);
  });
});

describe('missing values', () => {
  it('splits present from missing values with CART but not with C4.5', () => {
    const text = `x,y${repeatRow('7,a', 3)}${repeatRow(',b', 3)}`;
    expect(predictLabels(trainCart(text), parseCsv(text)).join('')).toBe('aaabbb');
    expect(countLeaves(trainCart(text, { algorithm: 'c45' }).tree)).toBe(1);
  });

  it('labels a presence split and round-trips it through a model file', () => {
    const model = trainCart('x,y / 1,a / 2,a / 3,a / ,b / ,b');
    expect(formatBranchLabel(model.features, splitAt(model.tree, 0), 1)).toMatch(/missing/);
    expect(parseModel(serializeModel(model))).toEqual(model);
  });

  it('routes a missing value to the larger branch instead of treating it as 0', () => {
    const model = trainCart('x,y / -4,a / -3,a / -2,a / 1,b');
    expect(predictLabels(model, tableFromRecords([{ x: null }, { x: 0 }]))).toEqual(['a', 'b']);
  });

  it('distinguishes the fractional weight of a C4.5 leaf from its row counts', () => {
    const { tree } = trainCart(`x,y${repeatRow('p,a', 6)}${repeatRow('q,b', 2)} / ,a`, {
      algorithm: 'c45',
      prune: 'none',
    });
    expect([[...getNodeStats(tree, 1)], [...getNodeCounts(tree, 1)]]).toEqual([
      [6.75, 0],
      [6, 0],
    ]);
  });
});

describe('categories', () => {
  it('routes an unseen label to the larger branch and reports a notice', () => {
    const model = trainCart(`shape,y${repeatRow('round,a', 3)} / flat,b`);
    expect(predictLabels(model, parseCsv('shape / oval'))).toEqual(['a']);
    expect(predict(model, parseCsv('shape / oval')).notices[0]).toMatch(/"shape".*"oval"/);
  });

  it('creates 26 leaves for 26 classes', () => {
    expect(
      countLeaves(
        trainCart(
          `x,y${[...'abcdefghijklmnopqrstuvwxyz'].map((letter, index) => ` / ${index + 1},${letter}`).join('')}`,
        ).tree,
      ),
    ).toBe(26);
  });

  it('accepts Object.prototype keys as column names and labels', () => {
    const table = parseCsv('__proto__,constructor / and,missing / and,missing / __proto__,constructor');
    const model = parseModel(serializeModel(train(table, { target: 'constructor', algorithm: 'cart' })));
    expect(predictLabels(model, table)).toEqual(['missing', 'missing', 'constructor']);
  });

  it.each(['id3', 'c45', 'cart', 'auto'])('bounds the size of a %s tree on thousands of labels', (algorithm) => {
    const random = createRandom(1);
    const records = Array.from({ length: 20_000 }, () => {
      const shop = random.nextInt(3000);
      return {
        shop: `s${shop}`,
        town: `t${random.nextInt(2000)}`,
        y: shop % 3 === 0 || random.nextInt(10) === 0 ? 'a' : 'b',
      };
    });
    const { tree, features } = train(tableFromRecords(records), { target: 'y', algorithm });
    expect(features[tree.feature[0]].name).toBe('shop');
    expect(tree.nodeCount).toBeLessThan(25_000);
  });
});

describe('small trees and probabilities', () => {
  it('separates rates of 1% and 40% although both predict the same class', () => {
    const { tree } = trainCart(
      `zone,y${repeatRow('north,no', 99)} / north,yes${repeatRow('south,no', 60)}${repeatRow('south,yes', 40)}`,
      { algorithm: 'auto' },
    );
    expect(countLeaves(tree)).toBe(2);
    expect(Math.abs(tree.estimates[3] - 0.01)).toBeLessThan(0.02);
    expect(Math.abs(tree.estimates[5] - 0.4)).toBeLessThan(0.02);
  });

  it('returns a single leaf for one class or for constant features', () => {
    expect([...trainCart('x,y / 1,ok / 2,ok / 3,ok', { algorithm: 'auto' }).tree.estimates]).toEqual([1]);
    expect([...trainCart('x,y / 4,a / 4,a / 4,b').tree.estimates]).toEqual([2 / 3, 1 / 3]);
  });

  it('keeps unweighted counts next to balanced statistics', () => {
    const { tree } = trainCart(`x,y${repeatRow('1,a', 8)}${repeatRow('2,b', 2)}`, { balance: true });
    expect([[...getNodeCounts(tree, 0)], [...getNodeStats(tree, 0)]]).toEqual([
      [8, 2],
      [5, 5],
    ]);
  });

  it('predicts the class of minimum expected cost and leaves probabilities unchanged', () => {
    const model = trainCart(`x,y${repeatRow('1,no', 7)}${repeatRow('1,yes', 3)}`, { costs: ['yes:no=5'] });
    expect(predictLabels(model, parseCsv('x / 1'))).toEqual(['yes']);
    expect(model.tree.estimates[1]).toBeCloseTo(0.3, 9);
  });

  it('applies the Laplace correction', () => {
    expect([...trainCart('x,y / 4,a / 4,a / 4,b', { algorithm: 'c45', laplace: true }).tree.estimates]).toEqual([
      0.6, 0.4,
    ]);
  });

  it('reports a duplicate column as tied, for any row order', () => {
    const table = parseCsv('p,q,y / 0,0,a / 0,0,a / 1,1,b / 1,1,b');
    for (let seed = 0; seed < 20; seed++) {
      const model = train(takeRows(table, createRandom(seed).shuffle(Int32Array.of(0, 1, 2, 3))), {
        target: 'y',
        algorithm: 'cart',
      });
      expect([listSplitFeatures(model), model.notes]).toEqual([['p'], [{ node: 0, tiedWith: [1] }]]);
    }
  });

  it('stops at MAX_DEPTH and reports a notice', () => {
    const x = Array.from({ length: 20_000 }, (_, row) => row + 1);
    const model = train(
      tableFromColumns([
        numericColumn('x', x),
        numericColumn(
          'y',
          x.map((value) => value % 2),
        ),
      ]),
      { target: 'y', algorithm: 'cart' },
    );
    expect(computeTreeDepth(parseModel(serializeModel(model)).tree)).toBe(MAX_DEPTH);
    expect(model.notices.at(-1)).toMatch(/depth limit of 500/);
  });

  it('grows best-first under maxLeaves and respects minLeaf, minGain and maxDepth', () => {
    const table = readSampleTable('drug200');
    const trainWith = (options) => train(table, { target: 'Drug', algorithm: 'cart', ...options });
    expect(listSplitFeatures(trainWith({ maxLeaves: 4 }))).toEqual(['Na_to_K', 'BP', 'Age']);
    expect(Math.min(...trainWith({ minLeaf: 20 }).tree.cover)).toBeGreaterThanOrEqual(20);
    expect(countLeaves(trainWith({ minGain: 0.3 }).tree)).toBe(2);
    expect(getChildren(trainWith({ maxDepth: 0 }).tree, 0)).toEqual([]);
  });

  it.each(['cost-complexity', 'one-se', 'reduced-error', 'validated'])(
    'removes splits on noise with %s pruning',
    (prune) => {
      const random = createRandom(2);
      const records = Array.from({ length: 1500 }, () => {
        const x = random.nextFloat();
        return { x, noise: random.nextFloat(), y: x > 0.5 !== random.nextFloat() < 0.15 ? 'a' : 'b' };
      });
      const model = train(tableFromRecords(records), { target: 'y', algorithm: 'cart', prune });
      expect(countLeaves(model.tree)).toBeLessThan(prune === 'reduced-error' ? 20 : 6);
      expect([model.tree.cover[0], listSplitFeatures(model)[0]]).toEqual([1500, 'x']);
    },
  );

  it.each([
    ['one-se', 3],
    ['cost-complexity', 15],
    ['reduced-error', 20],
  ])('prunes noise in which every row has many copies by %s', (prune, maxMeanLeafCount) => {
    const leafCounts = Array.from({ length: 20 }, (_, seed) => {
      const random = createRandom(seed);
      const draw = (labels) => labels[random.nextInt(labels.length)];
      const records = Array.from({ length: 2000 }, () => ({
        a: draw('pqr'),
        b: draw('pqrs'),
        c: draw('pq'),
        d: draw('pq'),
        y: draw('ny'),
      }));
      return countLeaves(train(tableFromRecords(records), { target: 'y', algorithm: 'cart', prune }).tree);
    });
    expect(computeSum(leafCounts) / leafCounts.length).toBeLessThan(maxMeanLeafCount);
  });

  it('returns a single leaf on pure noise for at least 95% of seeds', () => {
    let singleLeafCount = 0;
    for (let seed = 0; seed < 200; seed++) {
      const random = createRandom(seed);
      const records = Array.from({ length: [60, 300, 1000][seed % 3] }, () => ({
        ...Object.fromEntries(
          Array.from({ length: [3, 12][seed % 2] }, (_, column) => [
            `x${column}`,
            column % 3 ? random.nextFloat() : `v${random.nextInt(2 + column)}`,
          ]),
        ),
        y: seed % 5 === 0 ? random.nextFloat() : `c${random.nextInt(2 + (seed % 5 === 1 ? 3 : 0))}`,
      }));
      singleLeafCount += Number(countLeaves(train(tableFromRecords(records), { target: 'y' }).tree) === 1);
    }
    expect(singleLeafCount).toBeGreaterThanOrEqual(190);
  });
});

describe('invalid options', () => {
  it.each([
    [{ target: 'z' }, 'UNKNOWN_COLUMN', /no column "z"/],
    [{ target: 'blank' }, 'EMPTY_TARGET', /"blank" has no values/],
    [{ target: 'y', maxDepth: -1 }, 'BAD_OPTION', /maxDepth/],
    [{ target: 'y', weight: 'x' }, 'BAD_OPTION', /negative \(-1\) in row 2/],
    [{ target: 'y', costs: ['a:c=2'] }, 'UNKNOWN_CLASS', /no class "c"/],
    [{ target: 'y', criterion: 'variance' }, 'BAD_TARGET', /requires a number column/],
  ])('rejects %j', (request, code, message) => {
    expect(() => train(parseCsv('x,blank,y / 1,,a / -1,,b'), request)).toThrow(
      expect.objectContaining({ code, message: expect.stringMatching(message) }),
    );
  });
});
