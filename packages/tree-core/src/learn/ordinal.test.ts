import { describe, expect, test } from 'vitest';
import { discover } from '../analysis/discover/discover.ts';
import { branchLabels } from '../analysis/layout/branch-labels.ts';
import { profileTable } from '../analysis/profile/profile.ts';
import { workedSteps } from '../analysis/rank/worked-steps.ts';
import { getColumnTests } from '../condition/condition.ts';
import { evaluate } from '../evaluate/evaluate.ts';
import { listTrees } from '../model/feature-labels.ts';
import { predict } from '../model/predict/predict.ts';
import { parseModel, serializeModel } from '../model/serialize/model-file.ts';
import { splitAt } from '../model/tree.ts';
import { parseQuery } from '../query/parse-query.ts';
import { createRandom } from '../statistics/random.ts';
import { tableFromRecords } from '../table/create-table.ts';
import { orderCategories } from '../table/ordinal.ts';
import { editTree } from './edit/edit-tree.ts';
import { train } from './train.ts';

const SIZES = ['tiny', 'small', 'medium', 'large', 'extra large', 'huge'];
const BANDS = ['<1', '1-4', '5-9', '10-19', '20-99', '100+'];
const ordinal = [`size=${SIZES}`];

/** The effect alternates with the label, so the best unordered split is never a run. */
function generateRecords(seed, labels = SIZES, rowCount = 1200) {
  const random = createRandom(seed);
  const effects = labels.map((_, code) => (code % 2) * 2 + random.nextFloat() * 2);
  return Array.from({ length: rowCount }, () => {
    const code = random.nextInt(labels.length + 1);
    return { size: labels[code] ?? null, y: (effects[code] ?? seed % 4) + random.nextFloat() };
  });
}

const listSplitCodes = (model) =>
  listTrees(model)
    .flatMap((tree) => Array.from(tree.feature, (_, node) => splitAt(tree, node)))
    .filter((split) => split?.kind === 'groups')
    .map(({ groups }) => groups.flat().join(''));

function computeSquaredError(values) {
  const mean = values.reduce((sum, value) => sum + value, 0) / values.length;
  return values.reduce((sum, value) => sum + (value - mean) ** 2, 0);
}

describe('an ordered feature', () => {
  test.each([1, 2, 3, 4, 5, 6])('gets the best run that brute force finds (seed %i)', (seed) => {
    const records = generateRecords(seed);
    const errors = SIZES.flatMap((_, last) =>
      [true, false].map((isMissingLeft) => {
        const sides = Object.groupBy(records, ({ size }) => (size ? SIZES.indexOf(size) <= last : isMissingLeft));
        return Object.values(sides).reduce((sum, side) => sum + computeSquaredError(side.map(({ y }) => y)), 0);
      }),
    );
    const table = tableFromRecords(records);
    const { estimates } = predict(train(table, { target: 'y', algorithm: 'cart', maxDepth: 1, ordinal }), table);
    expect(records.reduce((sum, { y }, row) => sum + (y - estimates[row]) ** 2, 0)).toBeCloseTo(Math.min(...errors), 6);
  });

  test.each(['auto', 'cart', 'id3', 'forest', 'boost'])('is split only into runs by %s', (algorithm) => {
    const model = train(tableFromRecords(generateRecords(1)), { target: 'y', algorithm, trees: 5, ordinal });
    expect(new Set(listSplitCodes(model))).toEqual(new Set(['012345']));
  });

  test('is inferred from bands by auto, and not by cart', () => {
    const table = tableFromRecords(generateRecords(1, BANDS));
    expect(new Set(listSplitCodes(train(table, { target: 'y' })))).toEqual(new Set(['012345']));
    expect(listSplitCodes(train(table, { target: 'y', algorithm: 'cart' }))[0]).not.toBe('012345');
  });

  test('keeps its order in a model file, for a table that is read without it', () => {
    const table = tableFromRecords(generateRecords(2));
    const model = train(orderCategories(table, ordinal), { target: 'y', algorithm: 'cart' });
    const stump = parseModel(serializeModel(editTree(model, table, { kind: 'prune', node: 0 })));
    expect(editTree(stump, table, { kind: 'grow', node: 0 }).tree).toEqual(model.tree);
    expect(workedSteps(model, table, 0).decision).toBe('The rule selects the split on size.');
  });

  test('gives the same evaluation as a learner option and as a column flag', () => {
    const table = tableFromRecords(generateRecords(3));
    const request = { target: 'y', algorithm: 'cart', maxDepth: 1, folds: 3 };
    const { rmse } = evaluate(table, { ...request, ordinal });
    expect(rmse).toBe(evaluate(orderCategories(table, ordinal), request).rmse);
    expect(rmse).toBeGreaterThan(evaluate(table, request).rmse);
  });

  test('names a long run by its ends', () => {
    const table = tableFromRecords(SIZES.map((size) => ({ size, y: size === 'huge' ? 'yes' : 'no' })));
    const model = train(table, { target: 'y', algorithm: 'cart', ordinal });
    expect(branchLabels(model, table)).toEqual(['', 'tiny to extra large', 'huge']);
  });

  test('is profiled in order, and discovered in runs', () => {
    const table = orderCategories(tableFromRecords(generateRecords(1)), ordinal);
    expect(profileTable(table).columns[0].frequencies.map(({ label }) => label)).toEqual(SIZES);
    const sets = discover(table, { target: 'y' })
      .segments.flatMap(({ condition }) => getColumnTests(condition))
      .filter(({ kind }) => kind === 'set');
    expect(sets.length).toBeGreaterThan(0);
    for (const { values } of sets) expect(SIZES.join()).toContain(values.join());
  });
});

describe('a query on ordered labels', () => {
  const months = ['Jan', 'Feb', 'Mar', 'Apr', 'May', 'Jun'];
  const records = SIZES.map((size, code) => ({ size, band: BANDS[code], month: months[code], name: 'abcdef'[code] }));
  const table = orderCategories(tableFromRecords(records), ordinal);

  test.each([
    ['size >= "extra large"', ['extra large', 'huge']],
    ['size > large', ['extra large', 'huge']],
    ['size is at most small', ['tiny', 'small']],
    ['size under small', ['tiny']],
    ['size large or more', ['large', 'extra large', 'huge']],
    ['size between small and large', ['small', 'medium', 'large']],
    ['size > tiny and < large', ['small', 'medium']],
    ['band <1', ['<1']],
    ['band >= "20-99"', ['20-99', '100+']],
    ['band < 5-9', ['<1', '1-4']],
    ['month from Feb to Apr', ['Feb', 'Mar', 'Apr']],
    ['month after Apr', ['May', 'Jun']],
  ])('reads %s', (query, values) => {
    expect(parseQuery(table, query).condition).toMatchObject({ kind: 'set', values, negated: false });
  });

  test.each([
    ['size > enormous', /size has no value "enormous"/],
    ['size >', /size needs a value/],
    ['size from large to small', /reversed/],
    ['name > b', /no order to compare/],
  ])('rejects %s', (query, message) => {
    expect(() => parseQuery(table, query)).toThrow(message);
  });
});
