import { expect, test } from 'vitest';
import { computeLogChiSquareTail, computeLogFTail } from './log-tails.ts';

// The expected values are from SciPy 1.18: `logsf`, and where that underflows `log_ndtr` or `logccdf` by quadrature.
test.each([
  [0.5, 1, -0.7350111298370846, 10],
  [3.84, 1, -2.9948622271800254, 10],
  [30, 12, -5.880843333446436, 10],
  [1250, 40, -541.9917827398639, 8],
  [1400, 1, -703.8486181251225, 4],
  [20_000, 1, -10005.177585122668, 4],
])('the chi-square tail at %d with %d degrees equals that of SciPy', (statistic, degrees, expected, digits) => {
  expect(computeLogChiSquareTail(statistic, degrees)).toBeCloseTo(expected, digits);
});

test.each([
  [0.3, 1, 10, -0.5176903978375259, 10],
  [4.2, 2, 57, -3.917923232915182, 10],
  [25, 9, 990, -87.96629731727349, 8],
  [300, 3, 100_000, -444.81502567226346, 7],
  [2000, 3, 100_000, -2909.350400509741, 4],
  [9000, 9, 500, -1256.556292701812, 4],
])(
  'the F tail at %d with %d and %d degrees equals that of SciPy',
  (statistic, degrees, residualDegrees, expected, digits) => {
    expect(computeLogFTail(statistic, degrees, residualDegrees)).toBeCloseTo(expected, digits);
  },
);
