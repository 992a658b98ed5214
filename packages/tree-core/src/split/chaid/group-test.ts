import { computeSum } from '../../statistics/impurity.ts';
import { computeLogChiSquareTail, computeLogFTail } from '../../statistics/log-tails.ts';
import { SQUARES, SUM, WEIGHT } from '../../task/regression/layout.ts';
import type { SplitterParams } from '../criterion/splitter-params.ts';
import type { GroupTest } from '../selection/candidate.ts';

/** Sums of squares have rounding error of about this fraction. */
const SQUARES_TOLERANCE = 1e-12;

/** A class that none of the groups has adds no degree of freedom. */
function testClassIndependence(groups: readonly (readonly number[])[]): GroupTest {
  const weights = groups.map(computeSum);
  const total = computeSum(weights);
  let statistic = 0;
  let classCount = 0;
  for (let code = 0; code < groups[0].length; code++) {
    let classWeight = 0;
    for (const sums of groups) classWeight += sums[code];
    if (classWeight <= 0) continue;
    classCount++;
    for (let group = 0; group < groups.length; group++) {
      const expected = (weights[group] * classWeight) / total;
      statistic += (groups[group][code] - expected) ** 2 / expected;
    }
  }
  const degrees = (groups.length - 1) * (classCount - 1);
  return { statistic, degrees, residualDegrees: null, logPValue: computeLogChiSquareTail(statistic, degrees) };
}

/** One-way analysis of variance. Groups with no variance inside them get a large but finite F. */
function testEqualMeans(groups: readonly (readonly number[])[]): GroupTest {
  let [weight, sum, squares] = [0, 0, 0];
  for (const sums of groups) {
    weight += sums[WEIGHT];
    sum += sums[SUM];
    squares += sums[SQUARES];
  }
  let [between, within] = [0, squares];
  for (const sums of groups) {
    between += sums[WEIGHT] * (sums[SUM] / sums[WEIGHT] - sum / weight) ** 2;
    within -= sums[SUM] ** 2 / sums[WEIGHT];
  }
  const noise = SQUARES_TOLERANCE * squares;
  const [degrees, residualDegrees] = [groups.length - 1, Math.max(0, weight - groups.length)];
  const statistic = between > noise ? (between / degrees / Math.max(within, noise)) * residualDegrees : 0;
  return { statistic, degrees, residualDegrees, logPValue: computeLogFTail(statistic, degrees, residualDegrees) };
}

/** Tests whether groups of rows differ in the target. Each group is the splitter's sums, with a positive weight. */
export function testGroups({ criterion }: SplitterParams, groups: readonly (readonly number[])[]): GroupTest {
  return criterion === 'variance' ? testEqualMeans(groups) : testClassIndependence(groups);
}

/** CHAID has no class weights, so this is also the size of a group. */
export function getGroupWeight({ criterion }: SplitterParams, sums: readonly number[]): number {
  return criterion === 'variance' ? sums[WEIGHT] : computeSum(sums);
}
