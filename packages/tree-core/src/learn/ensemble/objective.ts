import type { EnsembleModel } from '../../model/model.ts';
import type { DerivativeWriter } from '../../split/input/gradients.ts';
import { computeSampleStats } from '../../split/input/node-rows.ts';
import { createSample } from '../../split/input/sample.ts';
import { getClassWeight, getSumLayout } from '../../split/input/split-target.ts';
import { computeSum } from '../../statistics/impurity.ts';
import { applySoftmax } from '../../statistics/softmax.ts';
import type { Rows } from '../../table/table.ts';
import { getTargetLength } from '../../table/target-column.ts';
import { MEAN, SUM, SUM_SQUARED_DEVIATIONS, WEIGHT } from '../../task/regression/layout.ts';
import type { TrainingContext } from '../base/learner.ts';

/** A loss function for boosting. Scores are indexed by row, with `base.length` per row. */
export interface Objective {
  readonly link: EnsembleModel['link'];
  readonly base: number[];
  /** The outputs that get a tree in each round. With two classes, the first keeps a score of 0. */
  readonly boostedOutputs: readonly number[];
  /** The factor that converts a Newton step to a change in score. */
  readonly stepScale: number;
  /** Call before each round; the derivatives are those at the start of the round, indexed by position in the rows. */
  prepareRound(scores: Float64Array): void;
  createDerivativeWriter(output: number, scores: Float64Array): DerivativeWriter;
  /** The loss summed over `rows`. */
  computeLoss(scores: Float64Array, rows: Rows): number;
}

const MAX_LOGIT = 24;
const STEPS_PER_UNIT = 64;
const SIGMOID_TABLE = Float64Array.from(
  { length: 2 * MAX_LOGIT * STEPS_PER_UNIT + 2 },
  (_, step) => 1 / (1 + Math.exp(MAX_LOGIT - step / STEPS_PER_UNIT)),
);

/**
 * Interpolated to within 3e-6, several times faster than `Math.exp`. It is used for gradients only, never for
 * predictions.
 */
function approximateSigmoid(score: number): number {
  const position =
    score > -MAX_LOGIT
      ? score < MAX_LOGIT
        ? (score + MAX_LOGIT) * STEPS_PER_UNIT
        : 2 * MAX_LOGIT * STEPS_PER_UNIT
      : 0;
  const index = position | 0;
  return SIGMOID_TABLE[index] + (position - index) * (SIGMOID_TABLE[index + 1] - SIGMOID_TABLE[index]);
}

function createSquaredErrorObjective(
  values: Float64Array,
  rows: Rows,
  weights: Float64Array,
  stats: readonly number[],
): Objective {
  const deviation = Math.sqrt(stats[SUM_SQUARED_DEVIATIONS] / stats[WEIGHT]) || 1;
  return {
    link: 'identity',
    base: [stats[MEAN]],
    boostedOutputs: [0],
    stepScale: deviation,
    prepareRound: () => undefined,
    createDerivativeWriter: (_, scores) => (from, to, derivatives) => {
      for (let index = from; index < to; index++) {
        const row = rows[index];
        derivatives[(index << 1) | SUM] = (weights[row] * (values[row] - scores[row])) / deviation;
        derivatives[(index << 1) | WEIGHT] = weights[row];
      }
    },
    computeLoss: (scores, heldOutRows) =>
      heldOutRows.reduce((sum, row) => sum + weights[row] * ((values[row] - scores[row]) / deviation) ** 2, 0),
  };
}

/** `current` holds raw scores for two classes, and probabilities for more. */
function writeLogLossDerivatives(
  codes: Int32Array,
  rows: Rows,
  weights: Float64Array,
  current: Float64Array,
  classCount: number,
  output: number,
  from: number,
  to: number,
  derivatives: Float64Array,
): void {
  for (let index = from; index < to; index++) {
    const row = rows[index];
    const score = current[row * classCount + output];
    const probability = classCount === 2 ? approximateSigmoid(score) : score;
    const weight = weights[row];
    const isOutput = +(codes[row] === output);
    derivatives[(index << 1) | SUM] = weight * (isOutput - probability);
    derivatives[(index << 1) | WEIGHT] = weight * probability * (1 - probability);
  }
}

function createLogLossObjective(
  codes: Int32Array,
  rows: Rows,
  weights: Float64Array,
  stats: readonly number[],
): Objective {
  const classCount = stats.length;
  const isBinary = classCount === 2;
  const logPriors = stats.map((weight) => Math.log((weight + 0.5) / (computeSum(stats) + 0.5 * classCount)));
  const probabilities = new Float64Array(isBinary ? 0 : codes.length * classCount);
  return {
    link: 'softmax',
    base: logPriors.map((logPrior) => logPrior - logPriors[0]),
    boostedOutputs: isBinary ? [1] : [...stats.keys()].filter((classIndex) => stats[classIndex] > 0),
    // Friedman's (2001) correction for updating the scores of all classes at once.
    stepScale: isBinary ? 1 : (classCount - 1) / classCount,
    prepareRound(scores) {
      if (isBinary) return;
      probabilities.set(scores);
      applySoftmax(probabilities, classCount);
    },
    createDerivativeWriter: (output, scores) => (from, to, derivatives) =>
      writeLogLossDerivatives(
        codes,
        rows,
        weights,
        isBinary ? scores : probabilities,
        classCount,
        output,
        from,
        to,
        derivatives,
      ),
    computeLoss(scores, heldOutRows) {
      const rowScores = new Float64Array(classCount);
      return heldOutRows.reduce((sum, row) => {
        for (let classIndex = 0; classIndex < classCount; classIndex++)
          rowScores[classIndex] = scores[row * classCount + classIndex];
        return sum - weights[row] * Math.log(Math.max(1e-15, applySoftmax(rowScores, classCount)[codes[row]]));
      }, 0);
    },
  };
}

/** The task's objective, to be fitted on `rows`. */
export function createObjective(context: TrainingContext, rows: Rows): Objective {
  const { targetColumn, splitTarget } = context;
  const weights = new Float64Array(getTargetLength(targetColumn));
  const layout = getSumLayout(splitTarget);
  for (const row of context.rows) weights[row] = (context.weights?.[row] ?? 1) * getClassWeight(layout, row);
  const stats = computeSampleStats(splitTarget, createSample(rows, context.weights));
  if (targetColumn.task === 'classification') return createLogLossObjective(targetColumn.codes, rows, weights, stats);
  if (targetColumn.task === 'regression') return createSquaredErrorObjective(targetColumn.values, rows, weights, stats);
  throw new TypeError(`A ${targetColumn.task} target has no boosting objective.`);
}
