import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import {
  getSharedPath,
  hasShared,
  parseCsv,
  readSharedFolds,
  readSharedJson,
} from '../../../../../testing/shared-data.ts';
import { SURVIVAL_OPTIONS, simulateDurations } from '../../../../../testing/simulated-outcomes.ts';
import { assessModel } from '../../evaluate/assess.ts';
import { evaluate } from '../../evaluate/evaluate.ts';
import { editTree, startTree } from '../../learn/edit/edit-tree.ts';
import { pruneAtCharge, pruningPath } from '../../learn/pruning-path.ts';
import { retrain } from '../../learn/retrain.ts';
import { train } from '../../learn/train.ts';
import { predict } from '../../model/predict/predict.ts';
import { parseModel, serializeModel } from '../../model/serialize/model-file.ts';
import { parseQuery } from '../../query/parse-query.ts';
import { numericColumn, tableFromColumns } from '../../table/create-table.ts';
import { getColumn } from '../../table/lookup.ts';
import { takeRows } from '../../table/rows.ts';
import { discover } from '../discover/discover.ts';
import { explainValues } from '../explain/explain-row.ts';
import { scorePartialTable } from '../explain/score-partial-table.ts';
import { workedSteps } from '../rank/worked-steps.ts';
import { testBreakdown } from './breakdown.ts';
import { compareSegments } from './compare.ts';
import { leafSegments } from './node-segments.ts';
import { segmentCard } from './segment.ts';

const ALL = parseQuery(parseCsv('a / 1'), '').condition;
const getHazard = (x) => (x[0] > 0.5 ? 0.15 : x[1] > 0.5 ? 0.05 : 0.004);
const { table } = simulateDurations(getHazard, 1500, 1);
const select = (query, source = table) => parseQuery(source, query).condition;
const readShared = (name) => parseCsv(readFileSync(getSharedPath(`data/${name}.csv`), 'utf8'));
const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;

describe.skipIf(!hasShared)("R's survival package", () => {
  const references = hasShared ? Object.entries(readSharedJson('reference/survival.json')) : [];

  test.each(references)(
    'has the same curves and log-rank test on %s',
    (name, { groupColumn, horizon, groups, logRankChiSquare }) => {
      const shared = readShared(name);
      const options = { ...SURVIVAL_OPTIONS, horizon };
      const conditions = groups.map(({ label }) => select(`${groupColumn} = "${label}"`, shared));
      for (const [index, expected] of groups.entries()) {
        const { survival } = segmentCard(shared, conditions[index], options);
        expect([survival.eventCount, survival.median]).toEqual([expected.eventCount, expected.median ?? null]);
        expect(survival.restrictedMean / expected.restrictedMean).toBeCloseTo(1, 9);
        for (const [key, value] of Object.entries({
          probability: expected.survival,
          low: expected.low,
          high: expected.high,
        }))
          expect(survival[key]).toBeCloseTo(value, 9);
      }
      expect(testBreakdown(shared, ALL, groupColumn, options)).toMatchObject({
        chiSquare: expect.closeTo(logRankChiSquare, 9),
        degrees: groups.length - 1,
      });
      if (groups.length > 2) return;
      for (const other of [conditions[1], ALL])
        expect(compareSegments(shared, conditions[0], other, options).logRank.chiSquare).toBeCloseTo(
          logRankChiSquare,
          9,
        );
    },
  );

  test('has trees of lower mean concordance, and ctree no fewer leaves', () => {
    const ours = references.map(([name]) =>
      evaluate(readShared(name), { ...SURVIVAL_OPTIONS, foldOfRow: readSharedFolds(name) }),
    );
    const getPeerMean = (key) => mean(references.map(([, reference]) => reference.meanConcordanceOverFolds[key]));
    expect(mean(ours.map(({ concordance }) => concordance))).toBeGreaterThan(
      Math.max(getPeerMean('rpart'), getPeerMean('ctree')),
    );
    expect(mean(ours.map(({ meanLeaves }) => meanLeaves))).toBeLessThanOrEqual(getPeerMean('ctreeLeaves'));
  });
});

describe('a survival segment', () => {
  test('has the curve of a worked example, with the middle of a step at one half as its median', () => {
    const small = parseCsv('duration,event / 1,Yes / 2,Yes / 5,No / 6,Yes');
    const { survival } = segmentCard(small, ALL, { ...SURVIVAL_OPTIONS, horizon: 4 });
    expect(survival).toMatchObject({ eventCount: 3, median: 4, probability: 0.5, restrictedMean: 1 + 0.75 + 2 * 0.5 });
  });

  test('has no survival at a horizon after its last censored row', () => {
    const small = parseCsv('g,duration,event / a,1,1 / a,2,0 / b,3,1 / b,9,0');
    const { survival } = segmentCard(small, select('g = a', small), { ...SURVIVAL_OPTIONS, horizon: 5 });
    expect(survival).toMatchObject({ probability: null, low: null, high: null });
  });

  test('takes frequency weights as repeated rows', () => {
    const counts = Array.from({ length: table.rowCount }, (_, row) => row % 3);
    const weighted = tableFromColumns([...table.columns, numericColumn('n', counts)]);
    const repeated = takeRows(table, Int32Array.from(counts.flatMap((count, row) => Array(count).fill(row))));
    const options = { ...SURVIVAL_OPTIONS, horizon: 10 };
    const { eventCount: _, ...expected } = segmentCard(repeated, select('x0 > 0.3'), options).survival;
    expect(segmentCard(weighted, select('x0 > 0.3'), { ...options, weight: 'n' }).survival).toMatchObject(expected);
    expect(discover(weighted, { ...options, weight: 'n' }).segments[0].query).toMatch(/^x0 > 0\.[45]/);
    const [leaf] = leafSegments(train(weighted, { ...options, weight: 'n', maxDepth: 1 }));
    expect(leaf.survival.probability).toBeCloseTo(
      segmentCard(repeated, leaf.condition, options).survival.probability,
      12,
    );
  });

  test('differs from itself by exactly nothing', () => {
    const [difference] = compareSegments(table, select('x2 > 0.5'), select('x2 > 0.5'), SURVIVAL_OPTIONS).differences;
    expect(difference.high - difference.low).toBeLessThan(0.005);
  });

  test.each([
    ['duration,event / 1,1 / -2,0 / 3,1 / -1,1', {}, '"duration" is negative in rows 2, 4'],
    ['duration,event / 1,1 / 2,0 / 3,2 / 4,1 / 5,0', {}, /"event" has 3 values.*"2", in row 3/],
    ['duration,event / 1,dead / 2,alive', {}, '`class` must name the value of "event" that marks an event'],
    ['duration,event / 1,Yes / 2,', {}, 'no row is known to be censored'],
    ['duration,event / a,1 / b,0', {}, 'must be a number'],
    ['duration,event / 1,1 / 2,0', { event: undefined, horizon: 1 }, '`horizon` requires `event`'],
  ])('refuses %s', (text, options, message) => {
    expect(() => segmentCard(parseCsv(text), ALL, { ...SURVIVAL_OPTIONS, ...options })).toThrow(message);
  });

  test.each([
    ['No', 'Yes'],
    ['FALSE', 'TRUE'],
    ['1', '2'],
    ['alive', 'dead', 'Dead'],
  ])('reads %s and %s as censored and event', (censored, event, label) => {
    const small = parseCsv(`duration,event / 1,${event} / 2,${censored} / 3,${censored}`);
    expect(segmentCard(small, ALL, { ...SURVIVAL_OPTIONS, class: label }).survival.eventCount).toBe(1);
  });
});

describe('a survival tree', () => {
  const model = train(table, { ...SURVIVAL_OPTIONS, horizon: 10, maxLeaves: 3 });

  test('finds the hazards, and keeps an undefined median through its file', () => {
    const restored = parseModel(serializeModel(model));
    const leaves = leafSegments(restored);
    expect(
      leaves.map(({ query }) =>
        query
          .replace(/0\.[45]\d*/g, 'T')
          .match(/x\d [<>]=? T/g)
          .join(),
      ),
    ).toEqual(['x0 <= T,x1 <= T', 'x0 <= T,x1 > T', 'x0 > T']);
    expect(leaves.map(({ estimates }) => Number.isNaN(estimates[2]))).toEqual([true, false, false]);
    for (const { estimates, condition } of leaves) {
      const { survival } = segmentCard(table, condition, { ...SURVIVAL_OPTIONS, horizon: 10 });
      expect(estimates.slice(1)).toEqual([survival.probability, survival.median ?? Number.NaN]);
    }
    expect(leaves[2].estimates[0] / leaves[1].estimates[0]).toBeGreaterThan(2);
  });

  test('pools the leaves that a partly known row may reach', () => {
    const { median } = segmentCard(table, ALL, SURVIVAL_OPTIONS).survival;
    expect(explainValues(model, []).estimates[2]).toBe(median);
    const unknown = tableFromColumns([numericColumn('x9', [0.5])]);
    expect(getColumn(scorePartialTable(model, unknown, {}, {}, unknown).table, 'median').values[0]).toBe(median);
  });

  test('has the concordance of all pairs, and the Brier score of uncensored rows', () => {
    const fresh = simulateDurations(getHazard, 300, 2).table;
    const [durations, events] = ['duration', 'event'].map((name) => getColumn(fresh, name).values);
    const { estimates } = predict(model, fresh);
    const scores = [...durations.keys()].flatMap((first) =>
      [...durations.keys()].flatMap((second) => {
        const isComparable =
          events[first] &&
          (durations[first] < durations[second] || (durations[first] === durations[second] && !events[second]));
        return isComparable ? (1 + Math.sign(estimates[3 * first] - estimates[3 * second])) / 2 : [];
      }),
    );
    expect(assessModel(model, fresh).concordance).toBeCloseTo(mean(scores), 12);
    const known = Int32Array.from(durations.keys()).filter((row) => events[row] || durations[row] >= 10);
    const errors = Array.from(
      known,
      (row) => (Number(!events[row] || durations[row] > 10) - estimates[3 * row + 1]) ** 2,
    );
    expect(assessModel(model, takeRows(fresh, known)).brier).toBeCloseTo(mean(errors), 12);
  });

  test('weights the Brier score so that censoring does not bias it', () => {
    const { table: fresh, hazards } = simulateDurations(getHazard, 30_000, 3);
    const { estimates } = predict(model, fresh);
    const errors = hazards.map((hazard, row) => {
      const [survival, estimate] = [Math.exp(-10 * hazard), estimates[3 * row + 1]];
      return survival * (1 - estimate) ** 2 + (1 - survival) * estimate ** 2;
    });
    expect(assessModel(model, fresh).brier).toBeCloseTo(mean(errors), 2);
  });

  test('is grown by hand, pruned and regrown', () => {
    const split = editTree(startTree(table, SURVIVAL_OPTIONS), table, {
      kind: 'split',
      node: 0,
      column: 'x2',
      cuts: [0.25],
    });
    expect(leafSegments(split)[0].survival.median).toBe(
      segmentCard(table, select('x2 <= 0.25'), SURVIVAL_OPTIONS).survival.median,
    );
    expect(workedSteps(split, table, 2).candidates[0]).toMatchObject({ name: 'x0', isPreferred: true });
    expect(leafSegments(editTree(split, table, { kind: 'grow', node: 2 })).length).toBeGreaterThan(3);
    const { alpha } = pruningPath(model).find(({ leafCount }) => leafCount === 2);
    const pruned = pruneAtCharge(model, alpha);
    expect(leafSegments(retrain(pruned, table)).map(({ query }) => query)).toEqual(
      leafSegments(pruned).map(({ query }) => query),
    );
  });

  test('stores at most 2,000 event times, within a thousandth of the exact curve', () => {
    const continuous = simulateDurations(getHazard, 12_000, 4, 1e-6).table;
    const stump = train(continuous, { ...SURVIVAL_OPTIONS, maxDepth: 1 });
    expect(stump.target.times.length).toBeLessThan(2004);
    for (const { survival, condition } of leafSegments(stump))
      expect(
        Math.abs(survival.probability - segmentCard(continuous, condition, SURVIVAL_OPTIONS).survival.probability),
      ).toBeLessThan(0.001);
  });

  test.each([{ algorithm: 'cart' }, { laplace: true }, { prune: 'one-se' }, { monotonic: ['x0=increasing'] }])(
    'refuses %o by name',
    (options) => {
      expect(() => train(table, { ...SURVIVAL_OPTIONS, ...options })).toThrow(
        new RegExp(`\`${Object.keys(options)[0]}\`.*survival`),
      );
    },
  );
});
