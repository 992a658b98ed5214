import type { TreeModel } from '../../model/model.ts';
import { measureSplitEvidence, type SplitEvidence } from '../../model/split-evidence.ts';
import { getTrainingStats } from '../../model/training-stats.ts';
import { computeNodeDepths, getChildren, isLeaf } from '../../model/tree.ts';
import type { Target } from '../../table/target-column.ts';
import type { TargetStats, TargetSummary } from '../../task/definition/results.ts';
import { getTask } from '../../task/registry.ts';
import { getEffectiveStats } from '../../task/target-stats.ts';

/** The best of n noise splits has a deviance of about 2 ln(n). */
const DEVIANCE_PER_NAT = 2;

/** The estimated effect of the search on one output of a node. */
interface SelectionEffect {
  /** The sum over the node's path of the part of each step that is attributed to the search. */
  readonly bias: number;
  /** The variance of a row, with the decrease that is attributed to the search added back. */
  readonly variance: number;
}

/** The fraction of a split's effect that the search over its alternatives could have produced from noise, as in James-Stein shrinkage. */
function computeChanceFraction({ deviance, degrees, logCandidateCount }: SplitEvidence, childCount: number): number {
  const chanceDeviance = DEVIANCE_PER_NAT * (logCandidateCount + Math.log(childCount - 1)) + degrees - 1;
  return chanceDeviance > 0 ? Math.min(1, chanceDeviance / Math.max(0, deviance)) : 0;
}

function estimateSelectionEffects(
  { tree, features }: TreeModel,
  target: Target,
  stats: readonly Float64Array[],
): SelectionEffect[][] {
  const task = getTask(tree);
  const rates = stats.map((nodeStats) => task.getRates(nodeStats, target));
  const variances = stats.map((nodeStats) => task.getVariances(nodeStats, target));
  const effects = [variances[0].map((variance) => ({ bias: 0, variance }))];
  for (let node = 0; node < tree.nodeCount; node++) {
    if (isLeaf(tree, node)) continue;
    const evidence = measureSplitEvidence(tree, node, features, (other) => stats[other]);
    const chanceFraction = computeChanceFraction(evidence, tree.childCount[node]);
    for (const child of getChildren(tree, node)) {
      effects[child] = effects[node].map((parent, output) => {
        const variance =
          variances[child][output] + chanceFraction * Math.max(0, parent.variance - variances[child][output]);
        // The bias is noise in the child's own rows, so a child that is nearly pure has little.
        const noiseRatio = Math.min(1, Math.sqrt(variance / variances[node][output]));
        const bias = chanceFraction * noiseRatio * (rates[child][output] - rates[node][output]) || 0;
        return { bias: parent.bias + bias, variance };
      });
    }
  }
  return effects;
}

/**
 * A tree selects each split because its children differ, so their rates are too extreme and a plain interval misses the
 * true rate too often. This estimates the bias of each step on a node's path from the evidence for the split, and
 * returns a function that extends the plain interval of a node to that of its rate without the bias.
 */
export function createIntervalAdjuster(
  model: TreeModel,
  target: Target,
  nodeStats: readonly TargetStats[],
): <Summary extends TargetSummary>(summary: Summary, node: number) => Summary {
  const task = getTask(target);
  const stats = nodeStats.map((targetStats) => getEffectiveStats(target, targetStats));
  const effects = estimateSelectionEffects(model, target, stats);
  return (summary, node) => {
    const sampleSize = task.getWeight(stats[node]);
    if (node === 0 || sampleSize === 0) return summary;
    const intervals = task.listRates(summary).map(({ rate, low, high }, output) => {
      const { bias, variance } = effects[node][output];
      if (rate === null || (low === null && variance === 0)) return { low, high };
      const [observed, unbiased] = [rate, rate - bias].map((center) =>
        task.computeRateInterval(center, variance, sampleSize),
      );
      return {
        low: Math.min(low ?? rate, observed.low, unbiased.low),
        high: Math.max(high ?? rate, observed.high, unbiased.high),
      };
    });
    return { ...summary, ...task.withIntervals(summary, intervals) };
  };
}

/**
 * The tree with each node's estimates moved toward its parent's, by the fraction of its split that the search could have
 * produced from noise. An imported or honest tree, or one whose shrinkage was validated, is unchanged.
 */
export function withUnbiasedEstimates(model: TreeModel): TreeModel {
  const { tree, features, settings } = model;
  if (model.shrinkage > 0 || model.origin || model.target.task === 'treatment') return model;
  const { outputCount } = tree;
  const getStats = (node: number): Float64Array =>
    getEffectiveStats(tree, getTrainingStats(tree, node, settings.weightType));
  const depths = computeNodeDepths(tree);
  const estimates = tree.estimates.slice();
  for (let node = 0; node < tree.nodeCount; node++) {
    if (isLeaf(tree, node)) continue;
    const evidence = measureSplitEvidence(tree, node, features, getStats);
    // A ranking of leaves also selects among the splits of a level, of which a deep one has more.
    const logCandidateCount = evidence.logCandidateCount + Math.log(1 + depths[node]);
    const chanceFraction = computeChanceFraction({ ...evidence, logCandidateCount }, tree.childCount[node]);
    for (const child of getChildren(tree, node)) {
      for (let output = 0; output < outputCount; output++)
        estimates[child * outputCount + output] +=
          chanceFraction * (estimates[node * outputCount + output] - estimates[child * outputCount + output]);
    }
  }
  return { ...model, tree: { ...tree, estimates } };
}
