import type { NumericFeature } from '../../split/input/binned-feature.ts';
import type { Sample } from '../../split/input/sample.ts';
import { SQUARES, SUM, WEIGHT } from '../../task/regression/layout.ts';

const BIN_COUNT = 256;

/**
 * The chi-square statistic of a monotonic trend of `scores` along a feature, whose quantile bins approximate its ranks. It
 * finds a gradual change that no single threshold shows. `scores` is indexed by position in the sample. With
 * `hasUnequalNoise` the variance is White's, and otherwise that of a permutation test.
 */
export function computeTrendStatistic(
  { bins }: NumericFeature,
  { rows, weights, start }: Sample,
  scores: Float64Array,
  hasUnequalNoise: boolean,
): number {
  const sums = new Float64Array(3 * BIN_COUNT);
  for (let position = 0; position < scores.length; position++) {
    const offset = 3 * bins[rows[start + position]];
    const weight = weights ? weights[start + position] : 1;
    sums[offset + WEIGHT] += weight;
    sums[offset + SUM] += weight * scores[position];
    sums[offset + SQUARES] += weight * scores[position] * scores[position];
  }
  // Bin 0 holds the missing values.
  const sumBins = (getTerm: (offset: number, bin: number) => number): number => {
    let sum = 0;
    for (let bin = 1; bin < BIN_COUNT; bin++) sum += getTerm(3 * bin, bin);
    return sum;
  };
  const weight = sumBins((offset) => sums[offset + WEIGHT]);
  const meanBin = sumBins((offset, bin) => bin * sums[offset + WEIGHT]) / weight;
  const mean = sumBins((offset) => sums[offset + SUM]) / weight;
  const covariance = sumBins((offset, bin) => (bin - meanBin) * sums[offset + SUM]);
  const sumSquares = (offset: number): number =>
    sums[offset + SQUARES] - mean * (2 * sums[offset + SUM] - mean * sums[offset + WEIGHT]);
  const pooledVariance = sumBins(sumSquares) / (weight - 1);
  const variance = sumBins(
    (offset, bin) =>
      (bin - meanBin) ** 2 * (hasUnequalNoise ? sumSquares(offset) : pooledVariance * sums[offset + WEIGHT]),
  );
  return variance > 0 ? covariance ** 2 / variance : 0;
}
