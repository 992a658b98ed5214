import type { LifeTable } from './kaplan-meier.ts';
import { computeRiskSets } from './kaplan-meier.ts';
import { computeChiSquareTail } from './significance.ts';

export interface LogRankTest {
  readonly chiSquare: number;
  readonly degrees: number;
  readonly pValue: number;
}

/** A pivot below this fraction of its group's variance is rounding error: the other groups determine that one. */
const MIN_PIVOT_FRACTION = 1e-9;

/** Each group's observed minus expected events, and their hypergeometric covariance, in its lower triangle. */
export function computeLogRankScores(groups: readonly LifeTable[]): { scores: number[]; covariance: number[][] } {
  const riskSets = groups.map(computeRiskSets);
  const scores = groups.map(() => 0);
  const covariance = groups.map((_, group) => new Array<number>(group + 1).fill(0));
  for (let index = 0; index < riskSets[0].length; index++) {
    let events = 0;
    let atRisk = 0;
    for (let group = 0; group < groups.length; group++) {
      events += groups[group][2 * index + 1];
      atRisk += riskSets[group][index];
    }
    if (!(events > 0)) continue;
    const variance = atRisk > 1 ? (events * Math.max(0, atRisk - events)) / (atRisk - 1) : 0;
    for (let group = 0; group < groups.length; group++) {
      const share = riskSets[group][index] / atRisk;
      scores[group] += groups[group][2 * index + 1] - events * share;
      for (let other = 0; other <= group; other++)
        covariance[group][other] += variance * share * (Number(other === group) - riskSets[other][index] / atRisk);
    }
  }
  return { scores, covariance };
}

/** The test that disjoint groups have one survival curve (Mantel 1966). */
export function testLogRank(groups: readonly LifeTable[]): LogRankTest {
  const { scores, covariance } = computeLogRankScores(groups);
  const variances = covariance.map((row, group) => row[group]);
  let chiSquare = 0;
  let degrees = 0;
  // The quadratic form, by Gaussian elimination of the singular covariance.
  for (const [group, row] of covariance.entries()) {
    const pivot = row[group];
    if (!(pivot > MIN_PIVOT_FRACTION * variances[group])) continue;
    chiSquare += scores[group] ** 2 / pivot;
    degrees++;
    for (let later = group + 1; later < groups.length; later++) {
      const factor = covariance[later][group] / pivot;
      scores[later] -= factor * scores[group];
      for (let other = group + 1; other <= later; other++)
        covariance[later][other] -= factor * covariance[other][group];
    }
  }
  return { chiSquare, degrees, pValue: computeChiSquareTail(chiSquare, degrees) };
}
