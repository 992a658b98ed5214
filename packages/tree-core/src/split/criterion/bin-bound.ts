import { SQUARES, SUM, WEIGHT } from '../../task/regression/layout.ts';
import type { ImpurityCriterion } from './impurity-criterion.ts';
import type { SplitConstraint } from './split-constraint.ts';

/** Covers rounding error in sums of squares, which unlike the other statistics are inexact. */
const SQUARES_TOLERANCE = 1e-9;

function canReachGain(criterion: ImpurityCriterion, weight: number, sum: number, gainThreshold: number): boolean {
  return (
    criterion.canScalarReachGain(weight, sum, gainThreshold) &&
    criterion.computeScalarGain(weight, sum) >= gainThreshold
  );
}

/**
 * The left statistics lie in a box spanned by the bin's two class weights, and a convex gain is maximal at a corner.
 */
function canCornerReachGain(
  criterion: ImpurityCriterion,
  left: Float64Array,
  histogram: Float64Array,
  offset: number,
  gainThreshold: number,
): boolean {
  const sum = left[SUM];
  const weight = left[0] + sum;
  const negativeWeight = histogram[offset];
  const positiveWeight = histogram[offset + SUM];
  return (
    canReachGain(criterion, weight + negativeWeight, sum, gainThreshold) ||
    canReachGain(criterion, weight + positiveWeight, sum + positiveWeight, gainThreshold) ||
    canReachGain(criterion, weight, sum, gainThreshold) ||
    canReachGain(criterion, weight + negativeWeight + positiveWeight, sum + positiveWeight, gainThreshold)
  );
}

/**
 * With more classes the number of corners is exponential. By Jensen's inequality, a row that joins a branch adds at
 * most its fraction of what the bin's whole weight would add if it were all of that row's class. Each class then takes
 * its better side.
 */
function computeChordBound(
  criterion: ImpurityCriterion,
  left: Float64Array,
  histogram: Float64Array,
  offset: number,
): number {
  const { stats, statCount } = criterion;
  const binWeight = criterion.getWeight(histogram, offset);
  const leftWeight = criterion.getWeight(left, 0);
  const rightWeight = criterion.weight - leftWeight - binWeight;
  const leftTerms = criterion.sumTerms(left, 0);
  let rightTerms = 0;
  for (let statIndex = 0; statIndex < statCount; statIndex++)
    rightTerms += criterion.computeTerm(stats[statIndex] - left[statIndex] - histogram[offset + statIndex]);
  const leftProxy = criterion.computeProxyFromTerms(leftTerms, leftWeight);
  const rightProxy = criterion.computeProxyFromTerms(rightTerms, rightWeight);
  let weightedIncrease = 0;
  for (let statIndex = 0; statIndex < statCount; statIndex++) {
    if (histogram[offset + statIndex] <= 0) continue;
    const right = stats[statIndex] - left[statIndex] - histogram[offset + statIndex];
    const termsIfLeft =
      leftTerms - criterion.computeTerm(left[statIndex]) + criterion.computeTerm(left[statIndex] + binWeight);
    const termsIfRight = rightTerms - criterion.computeTerm(right) + criterion.computeTerm(right + binWeight);
    const leftIncrease = criterion.computeProxyFromTerms(termsIfLeft, leftWeight + binWeight) - leftProxy;
    const rightIncrease = criterion.computeProxyFromTerms(termsIfRight, rightWeight + binWeight) - rightProxy;
    weightedIncrease += histogram[offset + statIndex] * Math.max(leftIncrease, rightIncrease);
  }
  return leftProxy + rightProxy + weightedIncrease / binWeight - criterion.proxyImprovement;
}

/** An upper bound on the sum of squared deviations within a bin. */
export function boundBinSquaredDeviations(
  criterion: ImpurityCriterion,
  histogram: Float64Array,
  offset: number,
): number {
  const sumSquaredDeviations =
    histogram[offset + SQUARES] - (histogram[offset + SUM] * histogram[offset + SUM]) / histogram[offset + WEIGHT];
  return Math.max(0, sumSquaredDeviations) + criterion.stats[SQUARES] * SQUARES_TOLERANCE;
}

/**
 * By Cauchy-Schwarz, the sum over any subset of a bin differs from its proportional fraction by at most `sqrt(weight *
 * sumSquaredDeviations) / 2`. That gives a parallelogram, and the gain is maximal at a corner.
 */
function computeVarianceBound(
  criterion: ImpurityCriterion,
  left: Float64Array,
  histogram: Float64Array,
  offset: number,
): number {
  const weight = histogram[offset + WEIGHT];
  const sum = histogram[offset + SUM];
  const sumSquaredDeviations = boundBinSquaredDeviations(criterion, histogram, offset);
  const leftWeight = left[WEIGHT];
  // At either end a corner would have a sum but no weight. There, no threshold beats isolating the bin and fitting it
  // exactly.
  if (leftWeight <= 0) return criterion.computeScalarGain(weight, sum) + sumSquaredDeviations;
  if (leftWeight + weight >= criterion.weight)
    return criterion.computeScalarGain(leftWeight, left[SUM]) + sumSquaredDeviations;
  const maxDeviation = Math.sqrt(weight * sumSquaredDeviations) / 2;
  return Math.max(
    criterion.computeScalarGain(leftWeight, left[SUM] - maxDeviation),
    criterion.computeScalarGain(leftWeight, left[SUM] + maxDeviation),
    criterion.computeScalarGain(leftWeight + weight, left[SUM] + sum - maxDeviation),
    criterion.computeScalarGain(leftWeight + weight, left[SUM] + sum + maxDeviation),
  );
}

/**
 * False only if every threshold inside the bin orders its branches against the constraint. That order is the sign of
 * `direction * (sum * nodeWeight - nodeSum * weight)` on the left, which is linear, and so lowest at a corner.
 */
function canBinBeOrdered(
  criterion: ImpurityCriterion,
  { direction, statIndex }: SplitConstraint,
  left: Float64Array,
  histogram: Float64Array,
  offset: number,
): boolean {
  const { weight: nodeWeight, stats } = criterion;
  const center = (weight: number, sum: number): number => direction * (sum * nodeWeight - stats[statIndex] * weight);
  const [binWeight, binSum] = [criterion.getWeight(histogram, offset), histogram[offset + statIndex]];
  const maxDecrease = criterion.isClassImpurity
    ? -Math.min(center(binSum, binSum), center(binWeight - binSum, 0))
    : Math.max(0, -center(binWeight, binSum)) +
      nodeWeight * Math.sqrt(binWeight * boundBinSquaredDeviations(criterion, histogram, offset));
  return center(criterion.getWeight(left, 0), left[statIndex]) <= maxDecrease;
}

/** See `GainBound`. */
export function canBinExceedGain(
  criterion: ImpurityCriterion,
  left: Float64Array,
  histogram: Float64Array,
  offset: number,
  gainThreshold: number,
): boolean {
  const { constraint } = criterion;
  if (constraint?.direction && !canBinBeOrdered(criterion, constraint, left, histogram, offset)) return false;
  if (!criterion.isClassImpurity) return computeVarianceBound(criterion, left, histogram, offset) >= gainThreshold;
  if (criterion.hasScalarSum) return canCornerReachGain(criterion, left, histogram, offset, gainThreshold);
  return computeChordBound(criterion, left, histogram, offset) >= gainThreshold;
}
