import { getSplitterParams } from '../learn/registry.ts';
import { isGradientBoosted } from '../model/ensemble-members.ts';
import type { EnsembleMember, EnsembleModel, Model, TreeModel } from '../model/model.ts';
import { bindFeatures, getUsedFeatures } from '../model/predict/bind-features.ts';
import { predictBound } from '../model/predict/predict.ts';
import { measureSplitEvidence, type SplitEvidence } from '../model/split-evidence.ts';
import { getTrainingStats } from '../model/training-stats.ts';
import { countLeaves, getChildren, getNodeStats, isLeaf, type Tree } from '../model/tree.ts';
import { computeSum } from '../statistics/impurity.ts';
import { createRandom } from '../statistics/random.ts';
import { takeRows } from '../table/rows.ts';
import type { Rows, Table } from '../table/table.ts';
import type { GroundTruth } from '../task/definition/row-predictions.ts';
import { computeMetrics, getTask } from '../task/registry.ts';
import { getEffectiveStats } from '../task/target-stats.ts';

export interface Importance {
  readonly name: string;
  readonly importance: number;
}

export function sortByImportance(entries: readonly Importance[]): Importance[] {
  return entries.toSorted((first, second) => second.importance - first.importance);
}

/** The expected number of splits on noise that a tree is credited for. */
const FALSE_CREDIT_RATE = 0.2;

/** Whether a split is significant after a Bonferroni correction for all candidates of all `splitCount` splits. */
function isSignificant({ deviance, degrees, logCandidateCount }: SplitEvidence, splitCount: number): boolean {
  const maxLogTail = Math.log(FALSE_CREDIT_RATE / splitCount) - logCandidateCount;
  // The Chernoff bound on the tail is slightly conservative, and unlike the tail it never underflows.
  return deviance > degrees && (degrees * (1 + Math.log(deviance / degrees)) - deviance) / 2 < maxLogTail;
}

function addSignificantGains(gains: number[], model: Model, tree: Tree, weight: number): void {
  const task = getTask(tree);
  const { criterion } = getSplitterParams(model);
  const splitCount = tree.nodeCount - countLeaves(tree);
  const isBoosted = isGradientBoosted(model.settings);
  // A bootstrap sample has twice the variance that its size implies.
  const scale = model.kind === 'ensemble' && model.outOfBagError !== null ? 0.5 : 1;
  const getStats = (node: number): Float64Array =>
    getEffectiveStats(tree, getTrainingStats(tree, node, model.settings.weightType));
  for (let node = 0; node < tree.nodeCount; node++) {
    if (isLeaf(tree, node)) continue;
    const children = getChildren(tree, node).map((child) => getNodeStats(tree, child));
    const gain = task.computeSplitGain(getNodeStats(tree, node), children, criterion, tree.cover[0]);
    const evidence = measureSplitEvidence(tree, node, model.features, getStats);
    // The gain of a Newton step is already a decrease in deviance.
    const deviance = isBoosted ? gain : evidence.deviance * scale;
    if (isSignificant({ ...evidence, deviance }, splitCount)) gains[tree.feature[node]] += weight * Math.max(0, gain);
  }
}

/** The variance of the tree's output that the splits on each feature account for, with nodes weighted by their cover. */
function addOutputVariances(gains: number[], { tree, weight }: Omit<EnsembleMember, 'firstOutput'>): void {
  const { parent, cover, estimates, outputCount } = tree;
  for (let node = 1; node < tree.nodeCount; node++) {
    for (let output = 0; output < outputCount; output++) {
      const step = estimates[node * outputCount + output] - estimates[parent[node] * outputCount + output];
      gains[tree.feature[parent[node]]] += ((weight * step) ** 2 * cover[node]) / cover[0];
    }
  }
}

function computeGains(model: TreeModel | EnsembleModel): readonly number[] {
  if (model.origin?.gains) return model.origin.gains;
  if (model.kind === 'ensemble' && model.heldOutGains) {
    // Noise scatters around 0, so the most negative gain shows how large a positive one can be by chance.
    const noiseLevel = -Math.min(0, ...model.heldOutGains);
    return model.heldOutGains.map((gain) => Math.max(0, gain - noiseLevel));
  }
  const gains = model.features.map(() => 0);
  for (const { tree, weight } of model.kind === 'tree' ? [{ tree: model.tree, weight: 1 }] : model.members)
    if (model.origin) addOutputVariances(gains, { tree, weight });
    else addSignificantGains(gains, model, tree, weight);
  return gains;
}

/**
 * Each feature's fraction of the gain that is not due to chance: the gain on out-of-bag or held-out rows if training had
 * any, and otherwise that of the significant splits. All 0 if there is none. For an imported model, all gain counts.
 */
export function gainImportance(model: Model): Importance[] {
  if (model.kind === 'naive-bayes') return [];
  const gains = computeGains(model);
  const total = computeSum(gains);
  return sortByImportance(
    model.features.map(({ name }, feature) => ({ name, importance: gains[feature] / total || 0 })),
  );
}

const MAX_PERMUTED_ROWS = 20_000;

/** The increase in Brier score or RMSE, or the decrease in the Qini area, on `testRows` when each feature is shuffled. They should be held-out rows. */
export function computePermutationImportance(
  model: Model,
  table: Table,
  testRows: Rows,
  groundTruth: GroundTruth,
): Importance[] {
  const random = createRandom(model.settings.seed);
  const rows =
    testRows.length > MAX_PERMUTED_ROWS
      ? random.shuffle(testRows.slice()).slice(0, MAX_PERMUTED_ROWS).sort()
      : testRows;
  const { featureValues } = bindFeatures(model, takeRows(table, rows));
  const computeLoss = (values: readonly Float64Array[]): number => {
    const { brier, rmse, qini } = computeMetrics({ rows, ...predictBound(model, values, rows.length) }, groundTruth);
    return brier ?? rmse ?? -(qini ?? 0);
  };
  const baselineLoss = computeLoss(featureValues);
  const used = new Set(getUsedFeatures(model));
  return model.features.map(({ name }, feature) => ({
    name,
    importance: used.has(feature)
      ? computeLoss(featureValues.with(feature, random.shuffle(featureValues[feature].slice()))) - baselineLoss
      : 0,
  }));
}
