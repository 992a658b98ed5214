import { expect, it } from 'vitest';
import { parseTypedNumber } from './parse-typed-number.ts';

it.each([
  ['-0.5', -0.5],
  ['−.5', -0.5],
  ['-0', 0],
  ['5.', 5],
  ['1,500', 1500],
  ['1 500 000', 1_500_000],
  ['$1,500.25', 1500.25],
  ['1,5', 1.5],
  ['0,125', 0.125],
  ['1.500,25', 1500.25],
  ['1e3', 1000],
  [' ', undefined],
  ['-', Number.NaN],
  ['1e', Number.NaN],
  ['1.2.3', Number.NaN],
  ['2.5k', 2500],
  ['>5', Number.NaN],
  ['5%', Number.NaN],
  ['5 kg', Number.NaN],
  ['1e999', Number.NaN],
])('reads "%s" as %s', (text, expected) => {
  expect(parseTypedNumber(text)).toBe(expected);
});
