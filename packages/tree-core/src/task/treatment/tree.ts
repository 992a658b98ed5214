import { computeSum } from '../../statistics/impurity.ts';
import type { ScoreOperations, TreeOperations } from '../definition/task-definition.ts';
import { SUM_SQUARED_DEVIATIONS, WEIGHT } from '../regression/layout.ts';
import type { EffectEstimate } from './effects.ts';
import { estimateEffect, listEffects, listTreatments, recommendArm } from './effects.ts';
import { TREATMENT_SEARCH } from './search.ts';
import { countArms, getOutcomeMoments, getScoreMoments, TREATMENT_STATS } from './stats.ts';

/** The rows of the rarest arm that a leaf expects among those that choose the splits. */
const MIN_ARM_ROWS_PER_LEAF = 25;

/** For each treatment, the sum over `children` of `weigh` times the squared difference from the effect of `parent`. */
function sumSquaredDifferences(
  parent: Float64Array,
  children: readonly Float64Array[],
  weigh: (child: Float64Array, estimate: EffectEstimate) => number,
): number[] {
  return listEffects(parent).map((effect, output) =>
    computeSum(
      children.map((child) => {
        const estimate = estimateEffect(child, output + 1, parent);
        return estimate ? weigh(child, estimate) * (estimate.effect - effect) ** 2 || 0 : 0;
      }),
    ),
  );
}

export const TREATMENT_TREE: TreeOperations & ScoreOperations<'treatment'> = {
  impurityNames: ['variance'],
  computeTotalImpurity: (stats) =>
    computeSum(listTreatments(stats).map((arm) => getScoreMoments(stats, arm)[SUM_SQUARED_DEVIATIONS])),
  computeSplitGain: (parent, children) =>
    computeSum(sumSquaredDifferences(parent, children, TREATMENT_STATS.getWeight)),
  // Cochran's Q.
  computeDeviance: (parent, children) =>
    Math.max(...sumSquaredDifferences(parent, children, (_, { variance }) => 1 / variance)),
  countOutputs: (statCount) => countArms(statCount) - 1,
  hasNodeValue: (stats) => !listEffects(stats).some(Number.isNaN),
  writeNodeValue({ statCount, stats, estimates }, node) {
    const effects = listEffects(stats.subarray(node * statCount, (node + 1) * statCount));
    estimates.set(effects, node * effects.length);
  },
  // A constant effect must give one leaf at least 19 times in 20. Below the root a missed split costs more than a false
  // one, whose leaves are still estimated without bias.
  getSignificanceLevel: (_rootWeight, depth) => (depth === 0 ? 0.03 : 0.15),
  hasUnequalNoise: true,
  computeMinLeaf(rootStats) {
    const armWeights = [0, ...listTreatments(rootStats)].map((arm) => getOutcomeMoments(rootStats, arm)[WEIGHT]);
    return Math.ceil((MIN_ARM_ROWS_PER_LEAF * computeSum(armWeights)) / Math.max(1, Math.min(...armWeights)));
  },
  describeScores: ({ arms: [control, ...treatments] }) =>
    treatments.map((treatment) => `the effect of "${treatment}" against "${control}" (the doubly robust score)`),
  createScorer: (targetColumn, output) => (row) => TREATMENT_SEARCH.getRowValue(targetColumn, output, row),
  listEstimateNames: ({ arms }) => arms.slice(1).map((treatment) => `effect_${treatment}`),
  listChoices: ({ arms }) => arms,
  choose: recommendArm,
};
