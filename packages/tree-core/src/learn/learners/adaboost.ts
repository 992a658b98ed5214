import type { EnsembleMember, EnsembleModel } from '../../model/model.ts';
import { addMemberScores } from '../../model/predict/score-rows.ts';
import { findLeafIndices } from '../../model/predict/traverse.ts';
import { getNodeStats, type Tree } from '../../model/tree.ts';
import { createProgressStage, type ExecutionOptions } from '../../runtime/executor.ts';
import { createSample } from '../../split/input/sample.ts';
import { createSplitTarget, getClassWeight, getSumLayout } from '../../split/input/split-target.ts';
import { argMax, computeSum } from '../../statistics/impurity.ts';
import type { Rows } from '../../table/table.ts';
import { getTargetLength } from '../../table/target-column.ts';
import { requireClassification } from '../../task/classification/target.ts';
import { getOutputCount } from '../../task/registry.ts';
import { growSerially } from '../../tree/grow/grow-tree.ts';
import { Grower } from '../../tree/grow/grower.ts';
import { createGrowerConfig, withBinMatrix } from '../base/grower-config.ts';
import { GROWTH_OPTIONS, getModelBase, type Learner, type TrainingContext } from '../base/learner.ts';
import { getTrainingValues } from '../base/training-values.ts';
import { computeExactFractionBits, roundWeights } from '../base/weights.ts';
import { addHeldOutGains } from '../ensemble/held-out-gains.ts';
import type { ScoreCalibration } from '../ensemble/temperature.ts';
import { fitScoreCalibration } from '../ensemble/temperature.ts';
import { createEnsembleSplits, MIN_ROWS_FOR_VALIDATION, removeClassWeights } from '../ensemble/validation.ts';

const DEFAULT_ROUNDS = 100;
const DEFAULT_LEARNING_RATE = 0.5;
const MAX_CALIBRATION_ROWS = 10_000;
const MIN_RELATIVE_DEVIATION = 1e-9;

/** Each node votes for its majority class. */
function withVotes(tree: Tree): Tree {
  const estimates = new Float64Array(tree.stats.length);
  for (let node = 0; node < tree.nodeCount; node++)
    estimates[node * tree.statCount + argMax(getNodeStats(tree, node))] = 1;
  return { ...tree, outputCount: tree.statCount, estimates };
}

interface BoostingRun {
  readonly members: readonly EnsembleMember[];
  /** The sum of the members' votes for each class, set for the rows that they were trained on. */
  readonly votes: Float64Array;
}

/** Multiclass AdaBoost: SAMME (Zhu et al. 2009). By default its trees are just deep enough to predict every class. */
function boostMembers(context: TrainingContext, rows: Rows, execution: ExecutionOptions): BoostingRun {
  const { settings, splitTarget } = context;
  const { codes } = requireClassification(context.targetColumn, 'AdaBoost');
  const layout = getSumLayout(splitTarget);
  const classCount = getOutputCount(context);
  const rowCount = getTargetLength(context.targetColumn);
  const maxDepth = settings.maxDepth ?? Math.ceil(Math.log2(classCount)) + 1;
  const grower = new Grower(
    {
      ...withBinMatrix(createGrowerConfig(context), context, execution.team),
      splitTarget: createSplitTarget(context.targetColumn),
      maxDepth,
    },
    rows.length,
    execution.team,
  );
  const featureValues = getTrainingValues(context.binnedFeatures);
  const roundCount = settings.trees ?? DEFAULT_ROUNDS;
  const members: EnsembleMember[] = [];
  const votes = new Float64Array(rowCount * classCount);
  let weights: Float64Array = new Float64Array(rowCount);
  for (const row of rows) weights[row] = (context.weights?.[row] ?? 1) * getClassWeight(layout, row);
  const total = computeSum(weights);
  while (members.length < roundCount) {
    weights = roundWeights(weights, computeExactFractionBits(total), total / computeSum(weights));
    const tree = withVotes(growSerially(grower, createSample(rows, weights)).tree);
    const leaves = findLeafIndices(tree, featureValues, rowCount, undefined, rows);
    const misclassified = rows.filter((row) => tree.estimates[leaves[row] * classCount + codes[row]] === 0);
    const error = misclassified.reduce((sum, row) => sum + weights[row], 0) / total;
    // A perfect tree is assigned half a misclassified row, which keeps its weight finite.
    const estimatorWeight = Math.log(((1 - error) / (error || 0.5 / total)) * Math.max(1, classCount - 1));
    if (estimatorWeight <= 1e-9 && members.length > 0) break;
    const weight = Math.max(0, estimatorWeight) * (error > 0 ? (settings.learningRate ?? DEFAULT_LEARNING_RATE) : 1);
    members.push({ tree, weight, firstOutput: 0 });
    addMemberScores(members[members.length - 1], leaves, votes, classCount, rows);
    if (error === 0) break;
    for (const row of misclassified) weights[row] *= Math.exp(weight);
    execution.onProgress?.(members.length / roundCount);
  }
  return { members, votes };
}

/**
 * The run as members and base scores whose sum has mean 0 and standard deviation `scale` on its training `rows`. Fewer rows
 * give larger and otherwise centered votes, so only standardized ones are comparable between runs.
 */
function standardizeVotes(
  context: TrainingContext,
  { members, votes }: BoostingRun,
  rows: Rows,
  scale = 1,
): Pick<EnsembleModel, 'base' | 'members'> {
  const classCount = getOutputCount(context);
  const computeMean = (getValue: (row: number) => number): number =>
    rows.reduce((sum, row) => sum + (context.weights?.[row] ?? 1) * getValue(row), 0) /
    rows.reduce((sum, row) => sum + (context.weights?.[row] ?? 1), 0);
  const means = Array.from({ length: classCount }, (_, output) =>
    computeMean((row) => votes[row * classCount + output]),
  );
  const deviation = Math.sqrt(
    computeSum(means.map((mean, output) => computeMean((row) => (votes[row * classCount + output] - mean) ** 2))),
  );
  // Constant votes leave only the rounding error of their mean.
  const factor = deviation > MIN_RELATIVE_DEVIATION * computeSum(means) ? scale / deviation : 0;
  return {
    base: means.map((mean) => -factor * mean),
    members: members.map((member) => ({ ...member, weight: member.weight * factor })),
  };
}

/** The softmax of raw votes is overconfident, so it is calibrated on rows held out from other runs of boosting. */
function calibrateVotes(context: TrainingContext, execution: ExecutionOptions): ScoreCalibration & { gains: number[] } {
  const { codes, classes } = requireClassification(context.targetColumn, 'AdaBoost');
  const layout = getSumLayout(context.splitTarget);
  const featureValues = getTrainingValues(context.binnedFeatures);
  const votes = new Float64Array(codes.length * classes.length);
  const leaves = new Int32Array(codes.length);
  const gains = context.features.map(() => 0);
  const scoredRows = createEnsembleSplits(context).flatMap(({ train, test }, fold, { length }) => {
    const stage = createProgressStage(execution, fold / length, (fold + 1) / length);
    const { base, members } = standardizeVotes(context, boostMembers(context, train, stage), train);
    for (const row of test) votes.set(base, row * classes.length);
    for (const member of members) {
      findLeafIndices(member.tree, featureValues, codes.length, leaves, test);
      addMemberScores(member, leaves, votes, classes.length, test);
      addHeldOutGains(gains, member, leaves, test, context);
    }
    const stride = Math.ceil(test.length / MAX_CALIBRATION_ROWS);
    return Array.from(
      test.filter((_, index) => index % stride === 0),
      (row) => ({
        scores: votes.subarray(row * classes.length, (row + 1) * classes.length),
        actual: codes[row],
        weight: (context.weights?.[row] ?? 1) * getClassWeight(layout, row),
      }),
    );
  });
  return { ...fitScoreCalibration(scoredRows, classes.length), gains };
}

function fitAdaBoost(context: TrainingContext, execution: ExecutionOptions): EnsembleModel {
  const calibration =
    context.rows.length >= MIN_ROWS_FOR_VALIDATION && calibrateVotes(context, createProgressStage(execution, 0, 0.6));
  const run = boostMembers(context, context.rows, createProgressStage(execution, 0.6, 1));
  const { base, members } = calibration
    ? standardizeVotes(context, run, context.rows, calibration.scale)
    : { base: new Array<number>(getOutputCount(context)).fill(0), members: run.members };
  return {
    kind: 'ensemble',
    ...getModelBase(context),
    ...(calibration && { heldOutGains: calibration.gains }),
    base: removeClassWeights(
      base.map((score, output) => score + (calibration ? calibration.intercepts[output] : 0)),
      context.splitTarget,
    ),
    members,
    link: 'softmax',
    outOfBagError: null,
  };
}

export const ADABOOST_LEARNER: Learner = {
  tasks: ['classification'],
  options: [...GROWTH_OPTIONS, 'criterion', 'trees', 'learningRate'],
  fit: fitAdaBoost,
};
