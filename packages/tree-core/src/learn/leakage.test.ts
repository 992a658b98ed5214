import { describe, expect, it } from 'vitest';
import { hasShared, readSharedTable, sharedDatasets } from '../../../../testing/shared-data.ts';
import { evaluate } from '../evaluate/evaluate.ts';
import { createRandom } from '../statistics/random.ts';
import { tableFromRecords } from '../table/create-table.ts';
import { startTree } from './edit/edit-tree.ts';
import { train } from './train.ts';

function generateChurnTable(createLeak) {
  const random = createRandom(1);
  return tableFromRecords(
    Array.from({ length: 800 }, () => {
      const tenure = random.nextInt(60);
      const hasChurned = random.nextFloat() < (tenure < 20 ? 0.7 : 0.1);
      return { tenure, leak: createLeak(hasChurned, random), y: hasChurned ? 'yes' : 'no' };
    }),
  );
}

const listFeatures = (model) => model.features.map(({ name }) => name);

describe.each([
  ['presence', (hasChurned, random) => (hasChurned ? `reason ${random.nextInt(5)}` : null)],
  [
    'a date that is present only for one class',
    (hasChurned, random) => (hasChurned ? new Date(random.nextInt(1e4) * 864e5) : null),
  ],
  ['an amount that is 0 for one class', (hasChurned, random) => (hasChurned ? 1 + random.nextFloat() : 0)],
  ['a copy with 0.5% errors', (hasChurned, random) => (hasChurned === random.nextInt(200) > 0 ? 'closed' : 'open')],
  ['a finer code', (hasChurned, random) => `${hasChurned ? 'closed' : 'open'} ${random.nextInt(30)}`],
])('a column that restates the target by %s', (_, createLeak) => {
  const table = generateChurnTable(createLeak);

  it('is left out by auto, in training and in evaluation', () => {
    const model = train(table, { target: 'y' });
    expect(listFeatures(model)).toEqual(['tenure']);
    expect(model.notices).toContain('"leak" restates the target and was left out. To use it, set `include: leak`.');
    expect(evaluate(table, { target: 'y' }).accuracy).toBe(evaluate(table, { target: 'y', ignore: ['leak'] }).accuracy);
  });

  it.each([{ include: ['leak'] }, { algorithm: 'cart' }, { algorithm: 'boost', trees: 3 }])(
    'is used and named with %j',
    (options) => {
      const evaluation = evaluate(table, { target: 'y', folds: 2, ...options });
      for (const { notices } of [train(table, { target: 'y', ...options }), evaluation])
        expect(notices.join()).toMatch(/Possible target leakage: "leak"/);
      expect(evaluation.auc).toBeGreaterThan(0.95);
    },
  );
});

it('leaves out a monotonic function of a numeric target, but not a predictor with real noise', () => {
  const random = createRandom(2);
  const records = Array.from({ length: 500 }, () => {
    const size = 50 + 100 * random.nextFloat();
    const price = Math.round(1000 * size + 6000 * random.nextFloat());
    return { size, withTax: Math.round(price * 1.19), logPrice: Math.log(price), price };
  });
  expect(listFeatures(train(tableFromRecords(records), { target: 'price' }))).toEqual(['size']);
});

it('keeps the only column of a lookup table, and a measurement that separates the classes', () => {
  const table = generateChurnTable((hasChurned, random) => Number(hasChurned) + random.nextFloat());
  expect(listFeatures(train(table, { target: 'y' }))).toEqual(['tenure', 'leak']);
  expect(listFeatures(train(generateChurnTable(String), { target: 'y', ignore: ['tenure'] }))).toEqual(['leak']);
});

it.skipIf(!hasShared)('leaves out no column of the public tables', () => {
  for (const { name, target, task } of sharedDatasets) {
    const { notices } = startTree(readSharedTable(name).table, { target, task });
    expect(
      notices.filter((notice) => notice.includes('restates')),
      name,
    ).toEqual([]);
  }
});
