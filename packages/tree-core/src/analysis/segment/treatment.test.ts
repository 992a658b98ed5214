import { readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { getSharedPath, hasShared, parseCsv } from '../../../../../testing/shared-data.ts';
import { simulateTrial, TRIAL_DESIGNS, TRIAL_OPTIONS } from '../../../../../testing/simulated-outcomes.ts';
import { assessModel } from '../../evaluate/assess.ts';
import { evaluate } from '../../evaluate/evaluate.ts';
import { fitFigures } from '../../evaluate/fit-metrics.ts';
import { editTree, startTree } from '../../learn/edit/edit-tree.ts';
import { train } from '../../learn/train.ts';
import { predict } from '../../model/predict/predict.ts';
import { parseModel, serializeModel } from '../../model/serialize/model-file.ts';
import { parseQuery } from '../../query/parse-query.ts';
import { createRowRange, takeRows } from '../../table/rows.ts';
import { planCampaign } from '../campaign/plan-campaign.ts';
import { discover } from '../discover/discover.ts';
import { rankAttributes } from '../rank/rank.ts';
import { compareSegments } from './compare.ts';
import { leafSegments } from './node-segments.ts';
import { segmentCard } from './segment.ts';

const { table, effects } = simulateTrial(TRIAL_DESIGNS.steps, 8000, 1);
const confounded = simulateTrial(TRIAL_DESIGNS.confounded, 4000, 1).table;
const select = (query, source = table) => parseQuery(source, query).condition;
const ALL = select('');
const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;
const formatArm = (arm, successCount, rowCount) =>
  Array.from({ length: rowCount }, (_, row) => `${arm},${row < successCount ? 'yes' : 'no'}`).join(' / ');
const expectCovered = ({ low, high }, truth) => expect([low < truth, truth < high]).toEqual([true, true]);

describe('a treatment segment', () => {
  test("has Newcombe's interval of his first example, against a control that need not be first", () => {
    const trial = parseCsv(`arm,y / ${formatArm('a', 56, 70)} / ${formatArm('b', 48, 80)}`);
    const card = segmentCard(trial, ALL, { ...TRIAL_OPTIONS, control: 'B' });
    expect(card.arms).toMatchObject([
      { arm: 'b', rowCount: 80 },
      { arm: 'a', rowCount: 70 },
    ]);
    expect(card.effects).toEqual([
      {
        treatment: 'a',
        effect: expect.closeTo(0.2, 12),
        low: expect.closeTo(0.0524, 4),
        high: expect.closeTo(0.3339, 4),
        isHarmful: false,
      },
    ]);
    const getAdvice = (options) => {
      const { recommended, effects } = segmentCard(trial, ALL, { ...TRIAL_OPTIONS, control: 'b', ...options });
      return [recommended, effects[0].isHarmful];
    };
    expect([{}, { treatmentCost: 0.25 }, { goal: 'minimize' }, { class: 'no' }].map(getAdvice)).toEqual([
      ['a', false],
      ['b', false],
      ['b', true],
      ['b', true],
    ]);
  });

  test('has the difference of the means where the arms are randomized', () => {
    const card = segmentCard(table, select('x0 > 0.5'), TRIAL_OPTIONS);
    const [control, treated] = ['control', 'treated'].map(
      (arm) => segmentCard(table, select(`x0 > 0.5, arm = ${arm}`), { target: 'y' }).mean,
    );
    expect(card).toMatchObject({
      estimator: 'difference',
      effects: [{ effect: expect.closeTo(treated - control, 12) }],
    });
    expect(segmentCard(table, select('arm = treated'), TRIAL_OPTIONS)).toMatchObject({
      effects: [{ effect: null }],
      recommended: null,
    });
  });

  test('is compared, ranked and discovered by its effect, not its outcome', () => {
    const compare = (query) => compareSegments(table, select(query), ALL, TRIAL_OPTIONS).differences[0];
    expect([compare('x0 > 0.5').beyondChance, compare('x2 > 0.5').beyondChance]).toEqual([true, false]);
    expectCovered(compare('x0 > 0.5'), 1 - mean(effects));
    expect(rankAttributes(table, TRIAL_OPTIONS).attributes[0].name).toBe('x0');
    expect(discover(table, TRIAL_OPTIONS).segments[0].query).toMatch(/^x0 > 0\.[45]\d*$/);
    expect(discover(simulateTrial(TRIAL_DESIGNS.constant, 4000, 1).table, TRIAL_OPTIONS).segments).toEqual([]);
  });

  test('is adjusted where the columns predict the arm, and says so', () => {
    const card = segmentCard(confounded, ALL, TRIAL_OPTIONS);
    expectCovered(card.effects[0], 0);
    expect(card.notices.join()).toMatch(/differ in "x0", "x1".*Causes that are not in the table are not covered/);
    for (const options of [{ adjust: 'never' }, { ignore: ['x0', 'x1'] }])
      expect(segmentCard(confounded, ALL, { ...TRIAL_OPTIONS, ...options }).effects[0].low).toBeGreaterThan(1);
    expect(leafSegments(train(confounded, TRIAL_OPTIONS))).toHaveLength(1);
  });

  test('is adjusted for two columns that predict the arm only together', () => {
    const isOdd = (x) => x[0] > 0.5 !== x[1] > 0.5;
    const design = {
      getEffect: () => 0,
      getBaseline: (x) => 2 * Number(isOdd(x)),
      getPropensity: (x) => (isOdd(x) ? 0.8 : 0.2),
    };
    expect(
      Math.abs(segmentCard(simulateTrial(design, 6000, 1).table, ALL, TRIAL_OPTIONS).effects[0].effect),
    ).toBeLessThan(0.15);
  });

  test("resolves Simpson's paradox in a table of counts", () => {
    const counts = parseCsv(
      'size,arm,y,n / small,open,1,810 / small,open,0,60 / small,control,1,2340 / small,control,0,360 / large,open,1,1920 / large,open,0,710 / large,control,1,550 / large,control,0,250',
    );
    const standardized = (3570 * (810 / 870 - 2340 / 2700) + 3430 * (1920 / 2630 - 550 / 800)) / 7000;
    const options = { ...TRIAL_OPTIONS, weight: 'n' };
    expect(segmentCard(counts, ALL, { ...options, adjust: 'never' }).effects[0].effect).toBeCloseTo(
      2730 / 3500 - 2890 / 3500,
      12,
    );
    expect(segmentCard(counts, ALL, options).effects[0].effect).toBeCloseTo(standardized, 2);
    expect(leafSegments(train(counts, options))[0].effects[0].effect).toBeCloseTo(standardized, 2);
  });

  test('has no effect where the arms do not overlap, and is refused if they hardly do', () => {
    const simulate = (limit) =>
      simulateTrial({ ...TRIAL_DESIGNS.confounded, getPropensity: (x) => (x[0] > limit ? 1 : 0.5) }, 3000, 1).table;
    expect(segmentCard(simulate(0.8), select('x0 > 0.85'), TRIAL_OPTIONS).effects[0].effect).toBeNull();
    expectCovered(segmentCard(simulate(0.8), ALL, TRIAL_OPTIONS).effects[0], 0);
    const separated = simulateTrial(
      { ...TRIAL_DESIGNS.confounded, getPropensity: (x) => Number(x[0] + x[1] > 1) },
      3000,
      1,
    ).table;
    expect(() => train(separated, TRIAL_OPTIONS)).toThrow(/"arm" do not overlap.*"x[01]", "x[01]"/);
  });

  test.each([
    [{ control: 'none' }, '`control` is "none", which no row of "arm" has. Its values are "a", "b", "control"'],
    [{ control: undefined }, '`control` is required'],
    [{}, 'The arm "b" of "arm" has 2 rows with an outcome (rows 41, 42)'],
    [{ event: 'y' }, '`treatment` cannot be combined with `event`'],
    [{ treatment: 'y' }, '`treatment` names the target "y"'],
  ])('refuses %o', (options, message) => {
    const trial = parseCsv(
      `arm,y / ${formatArm('control', 5, 20)} / ${formatArm('a', 9, 20)} / ${formatArm('b', 1, 2)}`,
    );
    for (const run of [(request) => segmentCard(trial, ALL, request), (request) => train(trial, request)])
      expect(() => run({ ...TRIAL_OPTIONS, ...options })).toThrow(message);
  });
});

describe('a treatment tree', () => {
  const model = train(table, { ...TRIAL_OPTIONS, treatmentCost: 0.3 });
  const fresh = simulateTrial(TRIAL_DESIGNS.steps, 20_000, 2);

  test('finds the steps, recommends by cost and marks the harmed', () => {
    const leaves = leafSegments(parseModel(serializeModel(model)));
    expect(leaves.map(({ prediction, effects: [{ isHarmful }] }) => [prediction, isHarmful])).toEqual([
      ['control', false],
      ['control', true],
      ['treated', false],
    ]);
    for (const [index, truth] of [0, -0.6, 1].entries())
      expect(Math.abs(leaves[index].effects[0].effect - truth)).toBeLessThan(0.2);
    expect(leaves.reduce((sum, { estimationRowCount }) => sum + estimationRowCount, 0)).toBe(3200);
  });

  test('keeps its honest effects on the training table in any order, and uses all rows of another', () => {
    const reversed = takeRows(table, createRowRange(table.rowCount).reverse());
    expect(leafSegments(model, reversed).map(({ effects }) => effects)).toEqual(
      leafSegments(model).map(({ effects }) => effects),
    );
    for (const { estimationRowCount, rowCount } of leafSegments(model, fresh.table))
      expect(estimationRowCount).toBe(rowCount);
  });

  test('has the policy value and the Qini curve of the true effects', () => {
    const { policyValue, treatAllValue, treatNoneValue, qini, qiniCurve } = assessModel(model, fresh.table);
    const { classes } = predict(model, fresh.table);
    expect(policyValue - treatNoneValue).toBeCloseTo(
      mean(fresh.effects.map((effect, row) => classes[row] * (effect - 0.3))),
      1,
    );
    expect(treatAllValue - treatNoneValue).toBeCloseTo(
      segmentCard(fresh.table, ALL, TRIAL_OPTIONS).effects[0].effect - 0.3,
      9,
    );
    // The true curve runs through (0.5, 0.5), (0.85, 0.5) and (1, 0.41).
    expect(qiniCurve.map(({ gain }) => gain)).toEqual([0.5, 0.5, 0.41].map((gain) => expect.closeTo(gain, 1)));
    expect(Math.abs(qini - (0.125 + 0.175 + 0.15 * 0.455 - 0.205))).toBeLessThan(0.02);
    expect(evaluate(table, { ...TRIAL_OPTIONS, folds: 2 }).qini).toBeGreaterThan(0.1);
  });

  test('ranks a campaign by effect', () => {
    const { list, expectedProfit } = planCampaign(model, fresh.table, { value: 10, cost: 3 });
    const profits = Array.from(list.rows, (row) => 10 * fresh.effects[row] - 3);
    expect(profits.filter((profit) => profit > 0).length).toBeGreaterThan(9500);
    expect(expectedProfit / (mean(profits) * profits.length)).toBeCloseTo(1, 0);
    const minimizing = train(table, { ...TRIAL_OPTIONS, goal: 'minimize' });
    expect(fresh.effects[planCampaign(minimizing, fresh.table, { value: 10, cost: 3 }).list.rows[50]]).toBe(-0.6);
  });

  test('is grown by hand, with held-out rows', () => {
    const start = startTree(table, { ...TRIAL_OPTIONS, holdBack: 0.25 });
    const split = editTree(start, table, { kind: 'split', node: 0 });
    expect(leafSegments(split, table).map(({ effects: [{ effect }] }) => effect > 0.5)).toEqual([false, true]);
    expect(fitFigures(split, table).heldOut.qini).toBeGreaterThan(0.05);
    const narrow = editTree(split, table, { kind: 'split', node: 2, column: 'x5', cuts: [0.004] });
    expect(predict(narrow, table).estimates.every(Number.isFinite)).toBe(true);
  });

  test.skipIf(!hasShared)("finds that the women's e-mail works on past buyers of women's goods", () => {
    const hillstrom = parseCsv(gunzipSync(readFileSync(getSharedPath('data/hillstrom.csv.gz'))).toString());
    const tree = train(hillstrom, {
      target: 'visit',
      treatment: 'treatment',
      control: 'No E-Mail',
      ignore: ['conversion', 'spend'],
      maxDepth: 1,
    });
    const [others, buyers] = leafSegments(tree);
    expect(buyers.description).toBe('womens is 1');
    expect(buyers.effects[1].treatment).toBe('Womens E-Mail');
    expect(buyers.effects[1].low).toBeGreaterThan(others.effects[1].high + 0.02);
  });
});
