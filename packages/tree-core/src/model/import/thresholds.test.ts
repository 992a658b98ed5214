import { expect, it } from 'vitest';
import { createRandom } from '../../statistics/random.ts';
import { shortenBounds } from '../predict/shorten-bound.ts';
import { findRawThreshold, getPreviousFloat64 } from './thresholds.ts';

const INPUT = { column: 0, missingValue: Number.NaN, isFloat32: true };

it('finds the last float64 that passes a float32 comparison, with and without scaling', () => {
  const random = createRandom(1);
  const scale = (value) => Math.fround(Math.fround(value - 3.5) * 0.37);
  const samples = Array.from({ length: 500 }, () => (random.nextFloat() - 0.5) * 10 ** (random.nextInt(50) - 25));
  for (const threshold of [0, 1, -1, 2 ** -149, ...samples, ...samples.map(Math.fround)]) {
    for (const transform of [undefined, scale]) {
      for (const isStrict of [false, true]) {
        const passes = (cell) => {
          const value = (transform ?? Number)(Math.fround(cell));
          return isStrict ? value < threshold : value <= threshold;
        };
        const last = findRawThreshold({ ...INPUT, transform }, threshold, isStrict);
        expect([passes(last), passes(-getPreviousFloat64(-last))]).toEqual([true, false]);
      }
    }
  }
});

it.for([
  ['xgboost', findRawThreshold(INPUT, 3, true), 3, false],
  ['xgboost', findRawThreshold(INPUT, 0, true), 0, false],
  ['onnx', findRawThreshold(INPUT, Math.fround(0.1), false), 0.1, true],
  ['lightgbm', 2.5000000000000004, 2.5, true],
  ['lightgbm', Math.fround(1e-35), 0, true],
  ['lightgbm', 1700000000.5, 1700000000.5, true],
])('words the %s threshold %d as a short decimal on the same side', ([library, threshold, value, inclusive]) => {
  const test = { kind: 'range', column: 'x', upper: { value: threshold, inclusive: true }, orMissing: false };
  expect(shortenBounds(test, { library }).upper).toEqual({ value, inclusive });
});
