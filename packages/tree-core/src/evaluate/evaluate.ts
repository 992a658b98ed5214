import { describeSuspects } from '../learn/base/leak-screening.ts';
import { describeRowCopies } from '../learn/base/row-dependence.ts';
import { createTrainingContext, REQUEST_KEYS, type TrainRequest } from '../learn/create-context.ts';
import { LEARNER_OPTIONS } from '../learn/learner-options.ts';
import { train } from '../learn/train.ts';
import type { ThresholdOptions } from '../model/decision-threshold.ts';
import { withThreshold } from '../model/decision-threshold.ts';
import { countModelLeaves } from '../model/ensemble-members.ts';
import type { Model } from '../model/model.ts';
import type { ModelAlgorithm } from '../model/origin.ts';
import { getModelAlgorithm } from '../model/origin.ts';
import type { LearnerOptions } from '../model/settings.ts';
import { createOptionError, LeafwiseError } from '../runtime/errors.ts';
import { createProgressStage, type ExecutionOptions, type ParallelTask, SERIAL_EXECUTOR } from '../runtime/executor.ts';
import { assertKnownOptions, resolveOptions } from '../runtime/options.ts';
import { computeSum } from '../statistics/impurity.ts';
import { createRandom } from '../statistics/random.ts';
import { numericColumn } from '../table/create-table.ts';
import { selectFirstCopies } from '../table/expand-frequencies.ts';
import { takeRows } from '../table/rows.ts';
import type { Column, Rows, Table } from '../table/table.ts';
import type { WeightType } from '../table/weighting.ts';
import type { Metrics } from '../task/definition/metrics.ts';
import type { GroundTruth, RowPredictions } from '../task/definition/row-predictions.ts';
import { computeMetrics, getClasses, getTask } from '../task/registry.ts';
import {
  type Assessment,
  assessModel,
  assessPredictions,
  getGroundTruth,
  predictRows,
  readErrorCosts,
} from './assess.ts';
import { computePermutationImportance, type Importance, sortByImportance } from './importance.ts';
import { poolPredictions } from './pool-predictions.ts';
import { combine632Plus, createRounds, EVALUATION_OPTIONS, type Resampling, type Round } from './resampling.ts';

/** The no-information error is the mean over at least this many random pairs of a prediction and a row. */
const MIN_NO_INFORMATION_PAIRS = 20_000;

export type EvaluationRequest = TrainRequest &
  Resampling & {
    /** Train on the whole table and test on this one. */
    readonly testTable?: Table;
    /** The threshold by which each trained model decides. */
    readonly decision?: ThresholdOptions;
  };

/** Metrics of the pooled held-out predictions. */
export interface Evaluation extends Assessment {
  /** `external` for predictions that were read from a column. */
  readonly algorithm: ModelAlgorithm | 'external';
  readonly method: string;
  /** The mean leaf count over the rounds, summed over the trees of an ensemble; null for naive Bayes. */
  readonly meanLeaves: number | null;
  readonly rounds: readonly Metrics[];
  /**
   * Null except for the bootstrap. Its metrics are .632+ estimates, while the confusion matrix, the class reports and
   * the AUC are of the out-of-bag predictions, as these metrics are.
   */
  readonly outOfBag: Metrics | null;
  /** Set if the metrics are weighted. */
  readonly weightType: WeightType | null;
  /** Empty unless `permutation` is set. */
  readonly permutationImportance: readonly Importance[];
  readonly notices: readonly string[];
}

interface EvaluationJob {
  readonly table: Table;
  readonly request: TrainRequest;
  readonly groundTruth: GroundTruth;
  readonly rounds: readonly Round[];
  readonly computesImportance: boolean;
  readonly decision?: ThresholdOptions;
}

interface RoundResult {
  readonly scored: RowPredictions;
  readonly leafCount: number | null;
  readonly importance: readonly Importance[];
}

function applyDecision(model: Model, decision: ThresholdOptions | undefined): Model {
  return decision ? withThreshold(model, decision) : model;
}

/** The learner receives a copy of only its training rows, so nothing can leak from the test rows. */
function runRound(
  { table, request, groundTruth, rounds, computesImportance, decision }: EvaluationJob,
  round: number,
  execution?: ExecutionOptions,
): RoundResult {
  const { train: rows, test, bootstrapWeights } = rounds[round];
  const { columns, hiddenColumns } = takeRows(table, rows);
  const weights = bootstrapWeights ?? groundTruth.weights;
  // Longer than every other name, and so unique.
  const weight = `${columns.reduce((longest, { name }) => (name.length > longest.length ? name : longest), '')} weight`;
  const weightColumns = weights
    ? [
        numericColumn(
          weight,
          Float64Array.from(rows, (row) => weights[row]),
        ),
      ]
    : [];
  const context = createTrainingContext(
    { rowCount: rows.length, columns: [...columns, ...weightColumns], hiddenColumns },
    { ...request, weight: weights ? weight : undefined, weightType: request.weightType ?? 'frequency' },
    { team: execution?.team, keepsRows: true },
  );
  const model = applyDecision(context.learner.fit(context, execution ?? {}), decision);
  return {
    scored: predictRows(model, table, test),
    leafCount: countModelLeaves(model),
    importance: computesImportance ? computePermutationImportance(model, table, test, groundTruth) : [],
  };
}

export const EVALUATION_ROUND_TASK: ParallelTask<EvaluationJob, RoundResult> = {
  name: 'round',
  prepare: (job) => (chunkIndex) => runRound(job, chunkIndex),
};

function averageImportances(results: readonly RoundResult[]): Importance[] {
  const sums = new Map<string, number>();
  for (const { name, importance } of results.flatMap((result) => result.importance))
    sums.set(name, (sums.get(name) ?? 0) + importance / results.length);
  return sortByImportance([...sums].map(([name, importance]) => ({ name, importance })));
}

/** Measures a trained model as it is. The metrics are unbiased only if it was not trained on the rows of `testTable`. */
export function evaluateModel(
  model: Model,
  testTable: Table,
  { permutation: computesImportance = false } = {},
): Evaluation {
  const assessment = assessModel(model, testTable);
  const { rows, ...groundTruth } = getGroundTruth(model, testTable);
  const hasNewClasses = assessment.classes.length > getClasses(model.target).length;
  return {
    ...assessment,
    algorithm: getModelAlgorithm(model),
    method: 'separate test table',
    meanLeaves: countModelLeaves(model),
    rounds: [],
    outOfBag: null,
    weightType: groundTruth.targetColumn.weighting?.type ?? null,
    permutationImportance:
      computesImportance && !hasNewClasses
        ? sortByImportance(computePermutationImportance(model, testTable, rows, groundTruth))
        : [],
    notices: hasNewClasses
      ? [...model.notices, 'The test table has classes that the model never saw; it gets all their rows wrong.']
      : model.notices,
  };
}

/** Combines the out-of-bag metrics with those of a model that is trained and tested on all `rows`. */
function estimate632Plus(job: EvaluationJob, rows: Rows, outOfBag: Metrics): Metrics {
  const { scored } = runRound({ ...job, rounds: [{ train: rows, test: rows }], computesImportance: false }, 0);
  const random = createRandom(job.request.seed ?? 0);
  const shuffleCount = Math.ceil(MIN_NO_INFORMATION_PAIRS / rows.length);
  const shuffled = Array.from({ length: shuffleCount }, () => ({ ...scored, rows: random.shuffle(rows.slice()) }));
  return combine632Plus(
    outOfBag,
    computeMetrics(scored, job.groundTruth),
    computeMetrics(poolPredictions(shuffled), job.groundTruth),
  );
}

/** Refers the rows of an assessment to the caller's table, of which `sourceRows` describes an expansion. */
function toSourceRows(assessment: Assessment, sourceRows: Rows | null): Assessment {
  if (!sourceRows) return assessment;
  const { scored, residuals } = assessment;
  return {
    ...assessment,
    rowCount: selectFirstCopies(sourceRows, scored.rows).length,
    scored: { ...scored, rows: scored.rows.map((row) => sourceRows[row]) },
    residuals: residuals.map((residual) => ({ ...residual, row: sourceRows[residual.row] })),
  };
}

/** Estimates the generalization performance of a learner. The same seed gives every learner the same folds. */
export function evaluate(table: Table, request: EvaluationRequest, execution: ExecutionOptions = {}): Evaluation {
  assertKnownOptions(
    request,
    { ...LEARNER_OPTIONS, ...EVALUATION_OPTIONS },
    ...REQUEST_KEYS,
    'foldOfRow',
    'testTable',
    'decision',
  );
  const trainRequest = {
    ...resolveOptions(LEARNER_OPTIONS, request),
    target: request.target,
    rows: request.rows,
    within: request.within,
  };
  const resampling = { ...resolveOptions(EVALUATION_OPTIONS, request), foldOfRow: request.foldOfRow };
  const [option, otherOption] = Object.entries({ ...resampling, testTable: request.testTable })
    .filter(([key, value]) => key !== 'permutation' && value !== undefined)
    .map(([key]) => key);
  if (otherOption)
    throw createOptionError(
      option,
      `cannot be combined with \`${otherOption}\`: choose one way to evaluate.`,
      otherOption,
    );
  if (request.testTable)
    return evaluateModel(
      applyDecision(train(table, trainRequest, execution), request.decision),
      request.testTable,
      resampling,
    );
  const context = createTrainingContext(table, { ...trainRequest, holdBack: undefined }, execution);
  const { settings, targetColumn, rows, sourceRows, weights, features } = context;
  const { method, rounds } = createRounds(resampling, context, table.rowCount);
  if (rounds.some((round) => round.train.length === 0) || rounds.every((round) => round.test.length === 0)) {
    throw new LeafwiseError('EMPTY_TABLE', `The table has too few rows (${rows.length}) for a ${method}.`);
  }
  // With an encoded target, every round has the same classes in the same order, even those absent from its rows.
  const encodedColumns = getTask(targetColumn).toColumns(targetColumn);
  const encodeColumn = (column: Column): Column => encodedColumns.find(({ name }) => name === column.name) ?? column;
  const include = features.map(({ name }) => name);
  const ignore = [...new Set(table.columns.map(({ name }) => name)).difference(new Set(include))];
  const groundTruth = { targetColumn, weights, errorCosts: readErrorCosts(settings, targetColumn) };
  const job: EvaluationJob = {
    table: { ...context.table, columns: context.table.columns.map(encodeColumn) },
    // The rounds evaluate the columns that training on the whole table uses.
    request: { ...settings, target: targetColumn.name, ignore, include },
    groundTruth,
    rounds,
    computesImportance: resampling.permutation,
    decision: request.decision,
  };
  const results =
    rounds.length === 1
      ? [runRound(job, 0, execution)]
      : (execution.team ?? SERIAL_EXECUTOR).map(EVALUATION_ROUND_TASK, job, rounds.length, execution.onProgress);
  const assessment = assessPredictions(
    poolPredictions(results.map(({ scored: predictions }) => predictions)),
    groundTruth,
  );
  const outOfBag = resampling.bootstrap ? computeMetrics(assessment.scored, groundTruth) : null;
  const roundMetrics = results.map(({ scored: predictions }) => computeMetrics(predictions, groundTruth));
  const combined = outOfBag
    ? estimate632Plus(job, rows, outOfBag)
    : getTask(targetColumn).combineRounds?.(roundMetrics);
  return {
    ...toSourceRows({ ...assessment, ...combined }, sourceRows),
    outOfBag,
    weightType: settings.weight === undefined ? null : (settings.weightType ?? null),
    algorithm: settings.algorithm,
    method,
    meanLeaves:
      results[0].leafCount === null
        ? null
        : computeSum(results.map(({ leafCount }) => leafCount ?? 0)) / results.length,
    rounds: roundMetrics,
    permutationImportance: averageImportances(results),
    notices: [...context.notices, ...describeRowCopies(context), ...describeSuspects(context, [...features.keys()])],
  };
}

/** Evaluates several learners on the same folds. The options of each override those of `request`. */
export function compareLearners(
  table: Table,
  request: EvaluationRequest,
  learners: readonly LearnerOptions[],
  execution: ExecutionOptions = {},
): Evaluation[] {
  return learners.map((learner, index) =>
    evaluate(
      table,
      { ...request, ...learner, seed: request.seed },
      createProgressStage(execution, index / learners.length, (index + 1) / learners.length),
    ),
  );
}
