import gammainc from '@stdlib/math-base-special-gammainc';
import quantile from '@stdlib/stats-base-dists-normal-quantile';

/** The false-positive rate of intervals and tests. */
export const DEFAULT_SIGNIFICANCE_LEVEL = 0.05;

/** The survival function of the chi-square distribution. */
export function computeChiSquareTail(statistic: number, degrees: number): number {
  if (!(statistic > 0) || degrees <= 0) return 1;
  return statistic === Infinity ? 0 : gammainc(statistic / 2, degrees / 2, true, true);
}

/** The quantile function of the standard normal distribution. */
export function computeNormalQuantile(probability: number): number {
  return quantile(probability, 0, 1);
}

/** The survival function of the standard normal distribution. */
export function computeNormalTail(z: number): number {
  const tail = computeChiSquareTail(z * z, 1) / 2;
  return z > 0 ? tail : 1 - tail;
}

/** Holm's step-down adjusted p-values, which control the family-wise error rate. */
export function applyHolmCorrection(pValues: readonly number[]): number[] {
  const order = pValues.map((_, index) => index).sort((first, second) => pValues[first] - pValues[second]);
  const adjusted = [...pValues];
  let runningMax = 0;
  for (const [rank, index] of order.entries()) {
    runningMax = Math.max(runningMax, Math.min(1, pValues[index] * (pValues.length - rank)));
    adjusted[index] = runningMax;
  }
  return adjusted;
}

/** `ln(2^(labelCount - 1) - 1)`, without overflow. */
export function computeLogSubsetCount(labelCount: number): number {
  return (labelCount - 1) * Math.LN2 + Math.log1p(-(2 ** (1 - labelCount)));
}
