import { expect, test } from 'vitest';
import { formatNumber, formatPercent } from './format.ts';
import {
  computeMeanInterval,
  computeNewcombeInterval,
  computeWelchInterval,
  computeWilsonInterval,
} from './intervals.ts';
import { applyHolmCorrection, computeChiSquareTail, computeNormalTail } from './significance.ts';

const closeToInterval = (low, high, digits = 4) => ({
  low: expect.closeTo(low, digits),
  high: expect.closeTo(high, digits),
});

test('intervals match reference values', () => {
  expect(computeWilsonInterval(23, 38)).toEqual(closeToInterval(0.447179, 0.744019, 6));
  expect(computeWilsonInterval(0, 5).low).toBe(0);
  expect(computeNewcombeInterval({ count: 56, total: 70 }, { count: 48, total: 80 })).toEqual(
    closeToInterval(0.0524, 0.3339),
  );
  const sample = { total: 5, mean: 3, deviation: Math.sqrt(2.5) };
  expect(computeMeanInterval(sample)).toEqual(closeToInterval(1.036757, 4.963243));
  expect(computeMeanInterval({ ...sample, total: 1 })).toBeNull();
  expect(computeWelchInterval(sample, sample)).toEqual(closeToInterval(-2.306004, 2.306004));
});

test('tail probabilities and corrections match reference values', () => {
  expect(computeChiSquareTail(3.841459, 1)).toBeCloseTo(0.05, 6);
  expect(computeChiSquareTail(10, 2)).toBeCloseTo(Math.exp(-5), 12);
  expect(computeNormalTail(-1.959964)).toBeCloseTo(0.975, 6);
  expect(applyHolmCorrection([0.04, 0.01, 0.03])).toEqual([0.06, 0.03, 0.06]);
});

test('formatPercent rounds to 0% or 100% only for exact values', () => {
  const fractions = [0, 1 / 2000, 8 / 2000, 1e-7, 0.605263, 0.9996, 0.999999, 1];
  expect(fractions.map(formatPercent).join(' ')).toBe('0% 0.05% 0.4% 0.00001% 60.5% 99.96% 99.9999% 100%');
  expect([1234567.8, 16.084485, 1e-9, -0].map((value) => formatNumber(value))).toEqual([
    '1,234,568',
    '16.08',
    '1e-9',
    '0',
  ]);
});
