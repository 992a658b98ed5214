import { withEstimates } from '../../model/estimates.ts';
import type { EnsembleMember, EnsembleModel, Model } from '../../model/model.ts';
import { enforceMonotonicity } from '../../model/monotonic/enforce.ts';
import { addMemberScores } from '../../model/predict/score-rows.ts';
import { findLeafIndices } from '../../model/predict/traverse.ts';
import type { Tree } from '../../model/tree.ts';
import {
  createProgressStage,
  type ExecutionOptions,
  type ParallelTask,
  SERIAL_EXECUTOR,
} from '../../runtime/executor.ts';
import { createSample } from '../../split/input/sample.ts';
import { getSumLayout } from '../../split/input/split-target.ts';
import { drawSeeds } from '../../statistics/random.ts';
import { drawBootstrapWeights } from '../../table/folds.ts';
import { filterRows } from '../../table/rows.ts';
import type { Rows } from '../../table/table.ts';
import { getTargetLength, getTargetValues } from '../../table/target-column.ts';
import { decideClass } from '../../task/classification/decision.ts';
import type { GroundTruth } from '../../task/definition/row-predictions.ts';
import type { ImpurityTask } from '../../task/registry.ts';
import { getOutputCount, toImpurityTask } from '../../task/registry.ts';
import { growSerially } from '../../tree/grow/grow-tree.ts';
import { Grower, type GrowerConfig } from '../../tree/grow/grower.ts';
import { computeDefaultMinLeaf, createGrowerConfig, withBinMatrix } from '../base/grower-config.ts';
import { GROWTH_OPTIONS, getModelBase, type Learner, type TrainingContext } from '../base/learner.ts';
import { getRowDependence } from '../base/row-dependence.ts';
import { getTrainingValues } from '../base/training-values.ts';
import { computeCalibrationSlope } from './calibration-slope.ts';
import { addHeldOutGains } from './held-out-gains.ts';

const DEFAULT_TREES = 100;
/** Slight shrinkage keeps every probability above 0, and so the log loss finite. */
const SHRINKAGE = 1;
interface BaggingRules {
  /** The default `minLeaf` is the row count divided by this, which bounds the model size. */
  readonly rowsPerUnitLeaf: number;
  /** `scores` holds the sum of `voteCount` out-of-bag estimates. */
  computeRowLoss(scores: Float64Array, voteCount: number, actual: number, costs: Model['costs']): number;
  toError(meanLoss: number): number;
}

const BAGGING_RULES: Record<ImpurityTask, BaggingRules> = {
  classification: {
    rowsPerUnitLeaf: 50_000,
    computeRowLoss: (scores, _, actual, costs) => Number(decideClass(costs, scores, 0, scores.length) !== actual),
    toError: (errorRate) => errorRate,
  },
  // Regression trees are larger, because few of their leaves are pure.
  regression: {
    rowsPerUnitLeaf: 10_000,
    computeRowLoss: (scores, voteCount, actual) => (scores[0] / voteCount - actual) ** 2,
    toError: Math.sqrt,
  },
};

/** Out-of-bag leaves are buffered for this many trees per thread before they are accumulated. */
const BATCH_SIZE_PER_THREAD = 25;

interface BaggingJob extends GroundTruth {
  readonly config: GrowerConfig;
  readonly rows: Rows;
  readonly rowCount: number;
  readonly featureValues: readonly Float64Array[];
  readonly seeds: readonly number[];
  readonly groups: Int32Array | undefined;
}

interface BaggedTree {
  readonly tree: Tree;
  readonly outOfBag: Rows;
  /** Indexed by row; defined only for the out-of-bag rows. */
  readonly leaves: Int32Array;
  /** Per feature, on the out-of-bag rows. */
  readonly gains: readonly number[];
}

export const BAGGING_TASK: ParallelTask<BaggingJob, BaggedTree> = {
  name: 'bag',
  prepare(job) {
    const { config, rows, weights, rowCount, featureValues, seeds } = job;
    const params = { laplace: false, costFactors: [...(getSumLayout(config.splitTarget).classes?.classWeights ?? [])] };
    const grower = new Grower(config, rows.length);

    return (chunkIndex) => {
      const bootstrapWeights = drawBootstrapWeights(rows, weights, rowCount, seeds[chunkIndex], job.groups);
      grower.reseed(seeds[chunkIndex] ^ 1);
      const grown = growSerially(grower, createSample(rows, bootstrapWeights)).tree;
      const tree = enforceMonotonicity(withEstimates(grown, SHRINKAGE, params), config.constraints ?? null);
      const outOfBag = filterRows(rows, (row) => bootstrapWeights[row] === 0);
      const leaves = findLeafIndices(tree, featureValues, rowCount, undefined, outOfBag);
      const gains = featureValues.map(() => 0);
      addHeldOutGains(gains, { tree, weight: 1, firstOutput: 0 }, leaves, outOfBag, job);
      return { tree, outOfBag, leaves, gains };
    };
  },
};

function computeOutOfBagError(
  { rows, weights, targetColumn, costs }: TrainingContext,
  scores: Float64Array,
  voteCounts: Int32Array,
): number | null {
  const outputCount = scores.length / voteCounts.length;
  const { computeRowLoss, toError } = BAGGING_RULES[toImpurityTask(targetColumn)];
  const actuals = getTargetValues(targetColumn);
  let loss = 0;
  let total = 0;
  for (const row of rows) {
    if (voteCounts[row] === 0) continue;
    const weight = weights ? weights[row] : 1;
    total += weight;
    loss +=
      weight *
      computeRowLoss(scores.subarray(row * outputCount, (row + 1) * outputCount), voteCounts[row], actuals[row], costs);
  }
  const error = toError(loss / total);
  return Number.isFinite(error) ? error : null;
}

function createBaggingConfig(context: TrainingContext, maxFeatures: number): GrowerConfig {
  const { settings, features, rows, target } = context;
  const config = createGrowerConfig(context);
  const scaledMinLeaf = Math.floor(rows.length / BAGGING_RULES[toImpurityTask(target)].rowsPerUnitLeaf);
  const minLeaf = settings.minLeaf ?? computeDefaultMinLeaf(context) ?? (scaledMinLeaf > 1 ? scaledMinLeaf : 0);
  return {
    ...config,
    params: { ...config.params, minLeaf },
    maxFeatures: maxFeatures < features.length ? maxFeatures : null,
  };
}

function fitBaggedTrees(context: TrainingContext, maxFeatures: number, execution: ExecutionOptions): EnsembleModel {
  const { settings, rows, weights } = context;
  const team = execution.team ?? SERIAL_EXECUTOR;
  const seeds = drawSeeds(settings.seed, settings.trees ?? DEFAULT_TREES);
  const rowCount = getTargetLength(context.targetColumn);
  const outputCount = getOutputCount(context);
  const job = {
    config: withBinMatrix(createBaggingConfig(context, maxFeatures), context, team),
    rows,
    weights,
    targetColumn: context.targetColumn,
    rowCount,
    featureValues: getTrainingValues(context.binnedFeatures),
  };
  const scores = new Float64Array(rowCount * outputCount);
  const voteCounts = new Int32Array(rowCount);
  const members: EnsembleMember[] = [];
  const heldOutGains = context.features.map(() => 0);
  while (members.length < seeds.length) {
    const batch = seeds.slice(members.length, members.length + BATCH_SIZE_PER_THREAD * team.size);
    const { onProgress } = createProgressStage(
      execution,
      members.length / seeds.length,
      (members.length + batch.length) / seeds.length,
    );
    for (const { tree, outOfBag, leaves, gains } of team.map(
      BAGGING_TASK,
      { ...job, seeds: batch, groups: getRowDependence(context).groups },
      batch.length,
      onProgress,
    )) {
      addMemberScores({ tree, weight: 1, firstOutput: 0 }, leaves, scores, outputCount, outOfBag);
      for (let index = 0; index < outOfBag.length; index++) voteCounts[outOfBag[index]]++;
      for (const [feature, gain] of gains.entries()) heldOutGains[feature] += gain / seeds.length;
      members.push({ tree, weight: 1 / seeds.length, firstOutput: 0 });
    }
  }
  const calibrationSlope = computeCalibrationSlope(context, scores, voteCounts, seeds.length);
  return {
    kind: 'ensemble',
    ...getModelBase(context),
    base: new Array(outputCount).fill(0),
    members,
    link: 'identity',
    outOfBagError: computeOutOfBagError(context, scores, voteCounts),
    heldOutGains,
    ...(calibrationSlope !== undefined && { calibrationSlope }),
  };
}

export function createBaggingLearner(getDefaultMaxFeatures: (context: TrainingContext) => number): Learner {
  return {
    tasks: ['classification', 'regression'],
    options: [...GROWTH_OPTIONS, 'criterion', 'trees', 'columnsPerSplit', 'monotonic'],
    fit: (context, execution) =>
      fitBaggedTrees(context, context.settings.columnsPerSplit ?? getDefaultMaxFeatures(context), execution),
  };
}
