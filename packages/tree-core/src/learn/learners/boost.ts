import type { EnsembleMember, EnsembleModel } from '../../model/model.ts';
import { enforceMonotonicity } from '../../model/monotonic/enforce.ts';
import { addMemberScores } from '../../model/predict/score-rows.ts';
import { findLeafIndices } from '../../model/predict/traverse.ts';
import { allocateSharedFloat64 } from '../../runtime/allocation.ts';
import { createProgressStage, type ExecutionOptions, type Team } from '../../runtime/executor.ts';
import { type Gradients, packGradients } from '../../split/input/gradients.ts';
import { createSample } from '../../split/input/sample.ts';
import type { Rows } from '../../table/table.ts';
import { getTargetLength } from '../../table/target-column.ts';
import { MEAN, WEIGHT } from '../../task/regression/layout.ts';
import { growSerially } from '../../tree/grow/grow-tree.ts';
import { Grower } from '../../tree/grow/grower.ts';
import { createGrowerConfig, withBinMatrix } from '../base/grower-config.ts';
import { GROWTH_OPTIONS, getModelBase, type Learner, type TrainingContext } from '../base/learner.ts';
import { getTrainingValues } from '../base/training-values.ts';
import { addHeldOutGains } from '../ensemble/held-out-gains.ts';
import { createObjective, type Objective } from '../ensemble/objective.ts';
import { createEnsembleSplits, MIN_ROWS_FOR_VALIDATION, removeClassWeights } from '../ensemble/validation.ts';

const DEFAULT_LEARNING_RATE = 0.1;
const DEFAULT_MAX_ROUNDS = 500;
const DEFAULT_FIXED_ROUNDS = 100;
/** Rounds without a lower validation loss after which the search stops. */
const EARLY_STOPPING_ROUNDS = 20;
const L2_REGULARIZATION = 1;

interface Booster {
  readonly objective: Objective;
  readonly scores: Float64Array;
  /** Runs one round and updates the scores of the booster's training rows. */
  boostRound(): EnsembleMember[];
}

function addLeafValue(scores: Float64Array, rows: Rows, outputCount: number, output: number, leafValue: number): void {
  for (let index = 0; index < rows.length; index++)
    scores[(Math.imul(rows[index], outputCount) + output) | 0] += leafValue;
}

function createBooster(context: TrainingContext, rows: Rows, team?: Team): Booster {
  const { settings } = context;
  const rowCount = getTargetLength(context.targetColumn);
  const objective = createObjective(context, rows);
  const outputCount = objective.base.length;
  const scores = new Float64Array(rowCount * outputCount).map((_, offset) => objective.base[offset % outputCount]);
  const derivatives = new Float64Array(2 * rows.length);
  const splitTarget: Gradients = {
    kind: 'gradient',
    packed: allocateSharedFloat64(rowCount),
    units: allocateSharedFloat64(2),
  };
  let treeCount = 0;
  const config = withBinMatrix(createGrowerConfig(context), context, team);
  const { constraints } = config;
  // LightGBM's defaults of 31 leaves and 20 rows per leaf, scaled down for small tables.
  const minLeaf = settings.minLeaf ?? Math.max(1, Math.min(20, Math.floor(context.rows.length / 40)));

  const createGrower = (sign: number): Grower =>
    new Grower(
      {
        ...config,
        splitTarget,
        params: {
          ...config.params,
          criterion: 'variance',
          selection: 'gain',
          isExact: false,
          allowsZeroGain: false,
          minLeaf,
          l2Regularization: L2_REGULARIZATION,
        },
        constraints: constraints && {
          ...constraints,
          output: 0,
          directions: constraints.directions.map((direction) => sign * direction),
        },
        maxLeaves: settings.maxLeaves ?? Math.max(8, Math.min(31, Math.floor(context.rows.length / 100))),
        maxFeatures: settings.columnsPerSplit ?? null,
      },
      rows.length,
      team,
    );
  const growerBySign = new Map<number, Grower>();
  const learningRate = (settings.learningRate ?? DEFAULT_LEARNING_RATE) * objective.stepScale;
  const computeLeafValue = (weight: number, mean: number): number =>
    (learningRate * mean * weight) / (weight + L2_REGULARIZATION);
  const sample = createSample(rows, null);
  const boostOutput = (firstOutput: number): EnsembleMember => {
    // A softmax probability rises if its own score rises and those of all other classes fall.
    const grower = growerBySign.getOrInsertComputed(
      constraints && constraints.output !== firstOutput ? -1 : 1,
      createGrower,
    );
    packGradients(splitTarget, rows, objective.createDerivativeWriter(firstOutput, scores), derivatives, treeCount++);
    sample.rows.set(rows);
    const { tree } = growSerially(grower, sample, ({ id, sample: { start, end } }) => {
      const { stats, statCount } = grower.builder;
      const leafValue = computeLeafValue(stats[id * statCount + WEIGHT], stats[id * statCount + MEAN]);
      addLeafValue(scores, sample.rows.subarray(start, end), outputCount, firstOutput, leafValue);
    });
    const estimates = tree.cover.map((weight, node) =>
      computeLeafValue(weight, tree.stats[node * tree.statCount + MEAN]),
    );
    const estimated = enforceMonotonicity({ ...tree, outputCount: 1, estimates }, grower.config.constraints ?? null);
    return { tree: estimated, weight: 1, firstOutput };
  };
  return {
    objective,
    scores,
    boostRound() {
      objective.prepareRound(scores);
      return objective.boostedOutputs.map(boostOutput);
    },
  };
}

/** Boosts all folds in lockstep. Returns the number of rounds with the lowest validation loss, and the gains up to it. */
function findBestRoundCount(
  context: TrainingContext,
  maxRounds: number,
  execution: ExecutionOptions,
): { rounds: number; gains?: number[] } {
  const featureValues = getTrainingValues(context.binnedFeatures);
  const nodes = new Int32Array(getTargetLength(context.targetColumn));
  const folds = createEnsembleSplits(context).map(({ train, test }) => ({
    test,
    ...createBooster(context, train, execution.team),
  }));
  const gains = context.features.map(() => 0);
  let best = { rounds: 1, loss: Infinity, gains };
  for (let rounds = 1; rounds <= Math.min(maxRounds, best.rounds + EARLY_STOPPING_ROUNDS); rounds++) {
    let loss = 0;
    for (const { test, objective, scores, boostRound } of folds) {
      for (const member of boostRound()) {
        findLeafIndices(member.tree, featureValues, nodes.length, nodes, test);
        addMemberScores(member, nodes, scores, objective.base.length, test);
        addHeldOutGains(gains, member, nodes, test, context);
      }
      loss += objective.computeLoss(scores, test);
    }
    if (loss < best.loss * (1 - 1e-4)) best = { rounds, loss, gains: [...gains] };
    execution.onProgress?.(rounds / maxRounds);
  }
  return best;
}

/**
 * Gradient boosting with Newton steps on histogram trees, grown best first (Friedman 2001; Ke et al. 2017). Early
 * stopping selects the number of rounds on held-out rows, and the model is then refitted on all rows.
 */
export function fitGradientBoosting(context: TrainingContext, execution: ExecutionOptions): EnsembleModel {
  const { settings, rows } = context;
  const usesEarlyStopping = settings.earlyStopping && rows.length >= MIN_ROWS_FOR_VALIDATION;
  const { rounds, gains } = usesEarlyStopping
    ? findBestRoundCount(context, settings.trees ?? DEFAULT_MAX_ROUNDS, createProgressStage(execution, 0, 0.6))
    : { rounds: settings.trees ?? DEFAULT_FIXED_ROUNDS };
  const { onProgress } = createProgressStage(execution, usesEarlyStopping ? 0.6 : 0, 1);
  const { objective, boostRound } = createBooster(context, rows, execution.team);
  const members: EnsembleMember[] = [];
  for (let round = 1; round <= rounds; round++) {
    members.push(...boostRound());
    onProgress?.(round / rounds);
  }
  return {
    kind: 'ensemble',
    ...getModelBase(context),
    notices: usesEarlyStopping
      ? [...context.notices, `Held-out rows chose the number of boosting rounds: ${rounds}.`]
      : context.notices,
    ...(gains && { heldOutGains: gains }),
    base: removeClassWeights(objective.base, context.splitTarget),
    members,
    link: objective.link,
    outOfBagError: null,
  };
}

export const BOOST_LEARNER: Learner = {
  tasks: ['classification', 'regression'],
  options: [...GROWTH_OPTIONS, 'trees', 'columnsPerSplit', 'learningRate', 'earlyStopping', 'monotonic'],
  fit: fitGradientBoosting,
};
