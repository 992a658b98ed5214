import { computeMidpoint } from '../../table/binning/threshold.ts';
import type { NumericFeature } from '../input/binned-feature.ts';

const RELEASE_8_RESOLUTION = 1e-5;

/**
 * Release 8 and J48 treat values within 1e-5 as equal, which also lowers their threshold count. That would hide every
 * threshold of a column of tiny values, so the resolution is capped at a thousandth of the range. Returns 0 if it has
 * no effect.
 */
export function computeC45Resolution({ values, edges, isExact }: NumericFeature): number {
  let low = Infinity;
  let high = -Infinity;
  for (const value of isExact ? edges : values) {
    if (value < low) low = value;
    if (value > high) high = value;
  }
  const resolution = Math.max(0, Math.min(RELEASE_8_RESOLUTION, (high - low) / 1000));
  return isExact && !edges.some((edge, bin) => edge + resolution >= edges[bin + 1]) ? 0 : resolution;
}

/** The midpoint plus a few ulps, so that a data value exactly on the midpoint goes left. */
export function computeC45Midpoint(low: number, high: number): number {
  const middle = computeMidpoint(low, high);
  const raised = middle + 4 * Number.EPSILON * Math.max(Math.abs(low), Math.abs(high));
  return raised < high ? raised : middle;
}
