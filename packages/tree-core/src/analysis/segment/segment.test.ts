import { describe, expect, test } from 'vitest';
import { hasShared, parseCsv, readSampleTable, readSharedTable } from '../../../../../testing/shared-data.ts';
import { simulateTable } from '../../../../../testing/simulated-tables.ts';
import { TRUE_CONDITION } from '../../condition/condition.ts';
import { selectRows } from '../../condition/select-rows.ts';
import { train } from '../../learn/train.ts';
import { getNodeCondition } from '../../model/node-conditions.ts';
import { predict } from '../../model/predict/predict.ts';
import { parseQuery } from '../../query/parse-query.ts';
import { createRandom } from '../../statistics/random.ts';
import { numericColumn, tableFromRecords } from '../../table/create-table.ts';
import { createRowRange } from '../../table/rows.ts';
import { computeSegmentDrift, treeDrift } from '../drift/drift.ts';
import { explainRow, explainValues } from '../explain/explain-row.ts';
import { breakdownSegment } from './breakdown.ts';
import { compareSegments } from './compare.ts';
import { contrastSegment } from './contrast.ts';
import { leafTable } from './leaf-table.ts';
import { leafSegments } from './node-segments.ts';
import { segmentRows, sortRows } from './row-page.ts';
import { segmentCard } from './segment.ts';
import { segmentInModel } from './segment-in-model.ts';

const drugs = readSampleTable('drug200');
const DRUG = { target: 'Drug' };
const parseCondition = (text, table = drugs) => parseQuery(table, text).condition;
const drugTree = train(drugs, { ...DRUG, algorithm: 'cart' });
const closeTo = (value) => expect.closeTo(value, 6);

test('segmentCard returns counts, Wilson intervals and lift', () => {
  const card = segmentCard(drugs, parseCondition('female, BP HIGH'), DRUG);
  expect(card).toMatchObject({
    query: 'Sex = "F" and BP = "HIGH"',
    description: 'Sex is F and BP is HIGH',
    rowCount: 38,
    share: 0.19,
  });
  expect(card.classes.map((rate) => rate.count)).toEqual([9, 6, 0, 0, 23]);
  expect(card.classes[4]).toMatchObject({
    probability: closeTo(0.605263),
    low: closeTo(0.447179),
    high: closeTo(0.744019),
    lift: closeTo(1.330249),
  });
});

test('an empty segment reports the condition that emptied it and null probabilities', () => {
  const card = segmentCard(drugs, parseCondition('female older than 35, BP high and Drug X, age < 70'), DRUG);
  expect(card.emptiedBy).toMatchObject({ index: 3, query: 'Drug = "drugX"', rowsBefore: 19 });
  expect(card.classes[0]).toEqual({
    label: 'drugA',
    count: 0,
    weight: 0,
    probability: null,
    low: null,
    high: null,
    lift: null,
  });
});

test('a regression segment reports the mean and counts rows with a missing target separately', () => {
  const table = parseCsv('g,y / a,1000000000.5 / a,1000000002.5 / a, / b,7.5');
  expect(segmentCard(table, parseCondition('g a', table), { target: 'y' })).toMatchObject({
    rowCount: 3,
    missingTarget: 1,
    mean: 1000000001.5,
    deviation: closeTo(Math.SQRT2),
  });
  expect(segmentCard(table, parseCondition('g b', table), { target: 'y' })).toMatchObject({ mean: 7.5, low: null });
});

test('the interval for the difference of overlapping segments has about 95% coverage', () => {
  const covered = Array.from({ length: 300 }, (_, seed) => {
    const { table } = simulateTable(400, seed, () => 0.4);
    const [{ low, high }] = compareSegments(
      table,
      parseCondition('x0 < 0.8', table),
      parseCondition('x0 < 0.6', table),
      {
        target: 'y',
      },
    ).differences;
    return low <= 0 && high >= 0;
  }).filter(Boolean);
  expect(covered.length).toBeGreaterThan(270);
  expect(covered.length).toBeLessThan(297);
});

test('contrastSegment ranks columns by their difference from the complement', () => {
  const [first, ...others] = contrastSegment(drugs, parseCondition('drugY'));
  const getMean = (text) => segmentCard(drugs, parseCondition(text), { target: 'Na_to_K' }).mean;
  expect(first).toMatchObject({
    column: 'Na_to_K',
    inside: closeTo(getMean('drugY')),
    outside: closeTo(getMean('not drugY')),
    beyondChance: true,
  });
  expect(others.some((contrast) => contrast.beyondChance)).toBe(false);
});

test('breakdownSegment partitions a segment into groups whose queries select the same rows', () => {
  const random = createRandom(1);
  const table = tableFromRecords(
    Array.from({ length: 500 }, (_, row) => ({
      day: new Date(Date.UTC(2024, 0, 1 + random.nextInt(90))),
      gain: row % 10 ? 0 : random.nextFloat() * 1e4,
      size: row % 7 ? random.nextInt(4) : null,
      town: row % 9 ? `t${random.nextInt(40)}` : null,
      y: 'ab'[random.nextInt(2)],
    })),
  );
  for (const by of ['day', 'gain', 'size', 'town']) {
    const groups = breakdownSegment(table, parseCondition('y a', table), by, { target: 'y' });
    expect(groups.length).toBeGreaterThan(1);
    expect(groups.reduce((sum, group) => sum + group.rowCount, 0)).toBe(
      selectRows(table, parseCondition('y a', table)).length,
    );
    for (const { query, rowCount } of groups)
      expect(selectRows(table, parseCondition(query, table))).toHaveLength(rowCount);
  }
});

test('a sorted page equals the same slice of the full sort', () => {
  const random = createRandom(2);
  const values = Array.from({ length: 300 }, () => (random.nextInt(8) ? random.nextInt(12) : null));
  for (let trial = 0; trial < 200; trial++) {
    const sign = trial % 2 ? -1 : 1;
    const getSortKey = (row) => (values[row] === null ? 99 : sign * values[row]);
    const start = random.nextInt(310);
    const end = start + random.nextInt(80);
    const sorted = [...values.keys()].sort((first, second) => getSortKey(first) - getSortKey(second));
    expect([...sortRows(numericColumn('x', values), createRowRange(300), sign < 0, start, end)]).toEqual(
      sorted.slice(start, end),
    );
  }
  expect(segmentRows(drugs, parseCondition('male'), { sortBy: 'age', descending: true, limit: 1 })).toMatchObject({
    rowCount: 104,
    rows: [{ cells: { 0: 74, 1: 'M' } }],
  });
});

describe.skipIf(!hasShared)('on real tables', () => {
  test.each([
    ['titanic', 'auto'],
    ['titanic', 'cart'],
    ['titanic', 'c45'],
    ['soybean', 'id3'],
    ['soybean', 'c45'],
    ['auto-mpg', 'cart'],
    ['credit-g', 'cart'],
  ])('the query of each leaf selects the rows that predict assigns to it (%s, %s)', (name, algorithm) => {
    const { table, dataset } = readSharedTable(name);
    const model = train(table, { target: dataset.target, algorithm });
    const leafByRow = new Int32Array(table.rowCount).fill(-1);
    const stored = leafSegments(model);
    for (const [index, leaf] of leafSegments(model, table).entries()) {
      const rows = selectRows(table, parseCondition(leaf.query, table));
      expect([leaf.rowCount, stored[index].rowCount]).toEqual([rows.length, rows.length]);
      expect(getNodeCondition(model, leaf.id)).toEqual(leaf.condition);
      expect(rows.every((row) => leafByRow[row] === -1)).toBe(true);
      for (const row of rows) leafByRow[row] = leaf.id;
    }
    const { leaves, estimates, outputs: outputCount } = predict(model, table);
    expect([...leafByRow]).toEqual([...leaves]);
    expect(leafByRow.includes(-1)).toBe(algorithm === 'c45');
    for (let row = 0; row < 50; row++) {
      expect(explainRow(model, table, row).estimates).toEqual(
        [...estimates.subarray(row * outputCount, (row + 1) * outputCount)].map(closeTo),
      );
    }
    const getMean =
      estimates.filter((_, offset) => offset % outputCount === 0).reduce((sum, value) => sum + value) / table.rowCount;
    expect(segmentInModel(model, table, TRUE_CONDITION).estimate.estimates[0]).toBeCloseTo(getMean, 6);
  });
});

test("every leaf of a tree trained within a segment includes the segment's condition", () => {
  const leaves = leafSegments(train(drugs, { ...DRUG, algorithm: 'cart', within: parseCondition('female') }), drugs);
  expect(leaves.every((leaf) => leaf.query.startsWith('Sex = "F" and '))).toBe(true);
  expect(leaves.reduce((sum, leaf) => sum + leaf.rowCount, 0)).toBe(96);
});

test('leafTable sorts, filters and accumulates gains', () => {
  const leaves = leafSegments(drugTree, drugs);
  const { rows, summary } = leafTable(leaves, drugTree.target, { class: 'drugx' });
  expect(rows.slice(0, 2).map((row) => row.leaf.rowCount)).toEqual([36, 18]);
  expect(summary).toBe('The first 2 leaves hold 27% of rows and 100% of those where Drug is drugX.');
  expect(
    leafTable(leaves, drugTree.target, { sort: 'size', minRows: 30 }).rows.map((row) => row.leaf.rowCount),
  ).toEqual([91, 36]);
});

test('segmentInModel estimates from the compatible leaves when no row matches', () => {
  const table = readSampleTable('profit');
  const view = segmentInModel(
    train(table, { target: 'Profit', algorithm: 'id3' }),
    table,
    parseCondition('Old, Yes, Hardware', table),
  );
  expect(view).toMatchObject({
    basis: 'condition',
    estimate: { prediction: 'Down' },
    leaves: [{ rowCount: 0, share: 1 }],
  });
  expect(segmentInModel(drugTree, drugs, parseCondition('age > 60, age < 20')).estimate).toBeNull();
});

test('explainValues is additive, reports the minimal change and averages over unknown values', () => {
  const toColumnValues = (record) => Object.entries(record).map(([column, value]) => ({ column, value }));
  const explanation = explainValues(
    drugTree,
    toColumnValues({ Age: 49, bp: 'high', Na_to_K: '10', Cholesterol: 'HIGH' }),
  );
  expect(explanation.prediction).toBe('drugA');
  expect(explanation.steps.reduce((sum, step) => sum + step.effects[0], explanation.start[0])).toBeCloseTo(1, 9);
  expect(explanation.alternatives[0]).toMatchObject({
    prediction: 'drugB',
    changes: [{ column: 'Age', from: 49, description: 'Age is over 50.5' }],
  });
  expect(explainValues(drugTree, toColumnValues({ BP: 'HIGH', Na_to_K: 10 })).estimates).toEqual(
    [23 / 39, 16 / 39, 0, 0, 0].map(closeTo),
  );
  expect(() => explainValues(drugTree, toColumnValues({ Age: 'old' }))).toThrow(/needs a number/);
});

test('treeDrift reports new categories and missing columns and matches classes by label', () => {
  const newerTable = parseCsv('Sex,BP,Cholesterol,Na_to_K,Drug / F,HIGH,HIGH,20,drugY / X,LOW,HIGH,30,aspirin');
  const { segments, missingColumns, newCategories } = treeDrift(drugTree, newerTable);
  expect(missingColumns).toEqual(['Age']);
  expect(newCategories.map(({ labels }) => labels)).toEqual([['X'], ['aspirin']]);
  expect(segments.filter(({ problem }) => problem)).toHaveLength(2);
  expect(segments.at(-1).now.classes.slice(-2)).toMatchObject([
    { label: 'drugY', count: 1 },
    { label: 'aspirin', count: 1 },
  ]);
  const [unlabeled] = computeSegmentDrift(
    drugs,
    parseCsv('Sex / F / M'),
    [{ name: 'women', condition: parseCondition('women') }],
    DRUG,
  ).segments;
  expect(unlabeled).toMatchObject({
    before: { rowCount: 96 },
    now: { rowCount: 1, missingTarget: 1 },
    beyondChance: false,
  });
});

test('sorts text with common prefixes by UTF-16 code unit', () => {
  const random = createRandom(3);
  const drawToken = () => ['', 'a', 'user.', '\0', '\uffff', '😀', 'é'][random.nextInt(7)];
  const labels = [...new Set(Array.from({ length: 3000 }, () => Array.from({ length: 6 }, drawToken).join('')))];
  const rows = createRowRange(labels.length);
  const sorted = sortRows({ name: 'x', type: 'text', codes: rows, labels }, rows);
  expect(Array.from(sorted, (row) => labels[row])).toEqual(labels.toSorted());
});
