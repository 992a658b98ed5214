import betainc from '@stdlib/math-base-special-betainc';
import gammaln from '@stdlib/math-base-special-gammaln';
import { computeChiSquareTail } from './significance.ts';

// On a large table most p-values underflow, and would tie. Below `MIN_DIRECT_P_VALUE` these functions use the first
// convergent of the tail's continued fraction, whose relative error there is under 0.1%.
const MIN_DIRECT_P_VALUE = 1e-280;

/** Logarithms of p-values that are closer than this are tied. */
export const LOG_P_VALUE_TOLERANCE = 1e-7;

/** The natural logarithm of the chi-square survival function. */
export function computeLogChiSquareTail(statistic: number, degrees: number): number {
  const pValue = computeChiSquareTail(statistic, degrees);
  if (pValue >= MIN_DIRECT_P_VALUE) return Math.log(pValue);
  const [a, x] = [degrees / 2, statistic / 2];
  return a * Math.log(x) - x - gammaln(a) - Math.log(x + 1 - a);
}

/** The natural logarithm of the survival function of the F distribution. */
export function computeLogFTail(statistic: number, degrees: number, residualDegrees: number): number {
  if (!(statistic > 0) || degrees <= 0 || residualDegrees <= 0) return 0;
  const [a, b] = [residualDegrees / 2, degrees / 2];
  const x = a / (a + b * statistic);
  const pValue = betainc(x, a, b);
  if (pValue >= MIN_DIRECT_P_VALUE) return Math.log(pValue);
  const logBeta = gammaln(a) + gammaln(b) - gammaln(a + b);
  return a * Math.log(x) + b * Math.log1p(-x) - Math.log(a) - logBeta - Math.log1p((-(a + b) * x) / (a + 1));
}
