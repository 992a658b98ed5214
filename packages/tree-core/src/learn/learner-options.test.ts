import { expect, test } from 'vitest';
import { readSampleTable } from '../../../../testing/shared-data.ts';
import { predict } from '../model/predict/predict.ts';
import { ALGORITHMS } from '../model/settings.ts';
import { filterApplicableOptions, LEARNER_OPTIONS, optionApplies } from './learner-options.ts';
import { train } from './train.ts';

const NON_DEFAULT_VALUES = {
  criterion: 'gain-ratio',
  maxDepth: 0,
  minLeaf: 90,
  maxLeaves: 1,
  minGain: 50,
  prune: 'reduced-error',
  alpha: 0.2,
  confidence: 0.001,
  laplace: true,
  trees: 2,
  columnsPerSplit: 1,
  learningRate: 0.01,
  earlyStopping: false,
  smoothing: 50,
};

test.each(ALGORITHMS)('an option declared inapplicable to %s changes no prediction', async (algorithm) => {
  const table = await readSampleTable('drug200');
  const predictWith = (options) => predict(train(table, { target: 'Cholesterol', ...options }), table).estimates.join();
  const baseOptions = { algorithm, trees: 8 };
  const baseline = predictWith(baseOptions);
  const keys = Object.keys(LEARNER_OPTIONS).filter((key) => 'needs' in LEARNER_OPTIONS[key]);
  const effectiveKeys = keys.filter(
    (key) => predictWith({ ...baseOptions, [key]: NON_DEFAULT_VALUES[key] }) !== baseline,
  );
  expect(effectiveKeys).not.toEqual([]);
  expect(effectiveKeys.filter((key) => !optionApplies(key, baseOptions))).toEqual([]);
});

test('the pruning method determines whether alpha or confidence applies', () => {
  const both = { alpha: 0.1, confidence: 0.1 };
  expect(filterApplicableOptions({ algorithm: 'c45', ...both })).toEqual({ algorithm: 'c45', alpha: 0.1 });
  expect(filterApplicableOptions({ prune: 'error-based', ...both })).toEqual({ prune: 'error-based', confidence: 0.1 });
  expect(filterApplicableOptions({ prune: 'none', ...both })).toEqual({ prune: 'none' });
});

test('train rejects an unknown option and suggests the similar one', () => {
  expect(() => train(readSampleTable('drug200'), { target: 'Drug', max_depth: 1 })).toThrow(
    expect.objectContaining({
      code: 'BAD_OPTION',
      message: '`max_depth` is not an option. Did you mean `maxDepth`?',
      details: { option: 'max_depth', relatedOptions: ['maxDepth'] },
    }),
  );
});

test.each([
  [{ algorithm: 'cart', trees: 5 }, ['`trees` does not apply with `algorithm: cart` and was ignored.']],
  [{ algorithm: 'forest', trees: 5 }, []],
])('train reports a notice only for an option that does not apply: %j', (options, notices) => {
  expect(train(readSampleTable('drug200'), { target: 'Drug', ...options }).notices).toEqual(notices);
});
