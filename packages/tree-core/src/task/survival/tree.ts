import { computeSum } from '../../statistics/impurity.ts';
import {
  computeCumulativeHazard,
  countEvents,
  estimateSurvival,
  findMedianTime,
} from '../../statistics/kaplan-meier.ts';
import { DEFAULT_SIGNIFICANCE_LEVEL } from '../../statistics/significance.ts';
import type { ScoreOperations, TreeOperations } from '../definition/task-definition.ts';
import { countObservedEvents, getLifeTable } from './stats.ts';
import { estimateAtHorizon } from './summary.ts';

/** The estimates of a node: its event rate relative to the root's, its survival at the horizon, and its median. */
export const ESTIMATE_COUNT = 3;
export const RISK = 0;
export const SURVIVAL = 1;
export const MEDIAN = 2;

/** The events that the gamma prior of a leaf's relative risk counts as, as in rpart. */
const PRIOR_EVENT_COUNT = 1;
const MIN_LEAF_ROWS = 7;
const MIN_LEAF_EVENTS = 5;

/** The decrease in the Poisson deviance of LeBlanc and Crowley (1992) if `children` get their own relative risks. */
export function computePoissonDeviance(parent: Float64Array, children: readonly Float64Array[]): number {
  const hazards = computeCumulativeHazard(getLifeTable(parent));
  const terms = children.map((child) => {
    const { observed, expected } = countEvents(getLifeTable(child), hazards);
    return observed > 0 ? observed * Math.log(observed / expected) : 0;
  });
  return Math.max(0, 2 * computeSum(terms));
}

export const SURVIVAL_TREE: TreeOperations & ScoreOperations<'survival'> = {
  impurityNames: ['variance'],
  // The Poisson deviance at the node's relative risk.
  computeTotalImpurity(stats, _impurityName, root) {
    const [table, hazards] = [getLifeTable(stats), computeCumulativeHazard(getLifeTable(root))];
    const { observed, expected } = countEvents(table, hazards);
    return hazards.reduce((sum, hazard, index) => {
      const events = table[2 * index + 1];
      return events > 0 ? sum - 2 * events * Math.log((hazard * observed) / expected) : sum;
    }, 0);
  },
  computeSplitGain: computePoissonDeviance,
  computeDeviance: computePoissonDeviance,
  countOutputs: () => ESTIMATE_COUNT,
  writeNodeValue({ statCount, stats, estimates }, node, { target }) {
    if (target?.task !== 'survival') throw new TypeError(`Expected a survival target, not ${target?.task}.`);
    const nodeStats = stats.subarray(node * statCount, (node + 1) * statCount);
    const hazards = computeCumulativeHazard(getLifeTable(stats.subarray(0, statCount)));
    const { observed, expected } = countEvents(getLifeTable(nodeStats), hazards);
    const { curve, index } = estimateAtHorizon(target, nodeStats);
    const risk = (observed + PRIOR_EVENT_COUNT) / (expected + PRIOR_EVENT_COUNT);
    estimates.set(
      [risk, curve.survival[index], findMedianTime(curve, target.times) ?? Number.NaN],
      ESTIMATE_COUNT * node,
    );
  },
  // The root decides whether anything matters. Below it, a missed split costs a small table more accuracy than a
  // false one, while a large table makes the slightest difference significant.
  getSignificanceLevel: (rootWeight, depth) =>
    Math.min(depth === 0 ? DEFAULT_SIGNIFICANCE_LEVEL : 0.5, 50 / rootWeight),
  hasUnequalNoise: false,
  computeMinLeaf(rootStats) {
    const rowsPerEvent = rootStats[0] / Math.max(1, countObservedEvents(rootStats));
    return Math.ceil(Math.max(MIN_LEAF_ROWS, MIN_LEAF_EVENTS * rowsPerEvent));
  },
  describeScores: () => ["how early the events come (Peto's log-rank score, from -1 to 1)"],
  // Peto and Peto 1972. A row's score is the share of rows that outlive it less the share that it outlives, so unlike a
  // martingale residual it is bounded, and a split that separates it raises the concordance.
  createScorer({ codes }, _output, getStats) {
    const { survival } = estimateSurvival(getLifeTable(getStats()));
    return (row) => {
      const index = codes[row] >> 1;
      return survival[index] - 1 + (codes[row] & 1) * (index > 0 ? survival[index - 1] : 1);
    };
  },
  listEstimateNames: () => ['risk', 'survival', 'median'],
  listChoices: () => [],
};
