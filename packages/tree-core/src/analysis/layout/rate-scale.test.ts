import { expect, it } from 'vitest';
import { findRarerClass } from '../../task/classification/decision.ts';
import { rateColor } from './rate-scale.ts';

it.each([
  [[9, 5], 1],
  [[5, 9], 0],
  [[7, 7], 1],
  [[3, 0, 8], 0],
  [[4, 0], null],
  [[1, 2, 3], null],
])('finds the rarer class of %j', (weights, expected) => {
  expect(findRarerClass(weights)).toBe(expected);
});

it('runs from blue through gray at the overall rate to red, for any overall rate', () => {
  for (const overallRate of [0.001, 0.265, 0.9])
    expect([0, overallRate, 1].map((rate) => rateColor(rate, overallRate))).toEqual(['#2166ac', '#bec0c4', '#c82828']);
});

it('gives equal odds ratios the same color', () => {
  // An odds ratio of 3 is halfway from gray to red.
  expect([rateColor(3 / 4, 1 / 2), rateColor(3 / 102, 1 / 100)]).toEqual(['#c37476', '#c37476']);
});

it('is gray for an unknown rate and for a class that no row has', () => {
  expect([rateColor(null, 0.3), rateColor(0.3, null), rateColor(0, 0)]).toEqual(Array(3).fill('#bec0c4'));
});
