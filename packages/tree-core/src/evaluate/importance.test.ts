import { expect, it } from 'vitest';
import { train } from '../learn/train.ts';
import { parseModel, serializeModel } from '../model/serialize/model-file.ts';
import { computeSum } from '../statistics/impurity.ts';
import { createRandom } from '../statistics/random.ts';
import { tableFromRecords } from '../table/create-table.ts';
import { gainImportance } from './importance.ts';

function generateTable(seed, rowCount) {
  const random = createRandom(seed);
  return tableFromRecords(
    Array.from({ length: rowCount }, (_, id) => {
      const real = random.nextInt(2);
      const noise = { noise1: random.nextFloat(), noise2: `v${random.nextInt(20)}`, serial: id };
      return {
        real,
        ...noise,
        y: random.nextFloat() < 0.3 + 0.35 * real ? 'yes' : 'no',
        amount: real + 3 * random.nextFloat(),
      };
    }),
  );
}

it.each([
  ...['auto', 'cart', 'id3', 'c45', 'forest', 'bagging', 'boost', 'adaboost'].map((algorithm) => ({ algorithm })),
  { algorithm: 'boost', earlyStopping: false },
  ...['cart', 'forest', 'boost'].map((algorithm) => ({ algorithm, target: 'amount', ignore: ['y'] })),
])('gainImportance credits the one real column and not the noise with %j', (options) => {
  const fractions = [1, 2, 3, 4].map((seed) => {
    const model = train(generateTable(seed, 1000), { target: 'y', ignore: ['amount'], trees: 40, ...options });
    return gainImportance(parseModel(serializeModel(model))).find(({ name }) => name === 'real').importance;
  });
  expect(Math.min(...fractions)).toBeGreaterThan(0.8);
  expect(computeSum(fractions) / fractions.length).toBeGreaterThan(0.9);
});
