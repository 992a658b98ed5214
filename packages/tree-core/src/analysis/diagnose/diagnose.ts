import type { Assessment } from '../../evaluate/assess.ts';
import { assessModel, assessPredictions, getGroundTruth } from '../../evaluate/assess.ts';
import type { Evaluation } from '../../evaluate/evaluate.ts';
import { listTargetRelatives } from '../../learn/base/feature-selection.ts';
import { selectClassOfInterest } from '../../model/class-of-interest.ts';
import { getClassShares } from '../../model/class-shares.ts';
import type { Model } from '../../model/model.ts';
import { listUsedFeatures } from '../../model/predict/bind-features.ts';
import { deriveModelColumns } from '../../model/predict/derived-features.ts';
import { SETTING_SPECS } from '../../model/settings.ts';
import { createOptionError, LeafwiseError } from '../../runtime/errors.ts';
import type { ExecutionOptions } from '../../runtime/executor.ts';
import { createProgressStage } from '../../runtime/executor.ts';
import type { OptionSpecs, OptionValues, ResolvedOptions } from '../../runtime/options.ts';
import { parseOptions } from '../../runtime/options.ts';
import { findColumn, getColumn } from '../../table/lookup.ts';
import { createRowRange, filterRows, takeRows } from '../../table/rows.ts';
import type { Table } from '../../table/table.ts';
import type { Target, TargetColumn } from '../../table/target-column.ts';
import { createEmptyTargetError } from '../../table/target-column.ts';
import type { WeightType } from '../../table/weighting.ts';
import type { TargetOptions } from '../../task/definition/target-options.ts';
import { TARGET_OPTIONS } from '../../task/definition/target-options.ts';
import { alignTargetColumn, getTargetColumn } from '../../task/read-target.ts';
import { getClasses, hasScoreTask } from '../../task/registry.ts';
import { getBaselineStats } from '../../task/target-stats.ts';
import type { CalibrationGroup } from './calibration.ts';
import { computeCalibration } from './calibration.ts';
import type { ErrorSegment } from './error-segments.ts';
import { findErrorSegments } from './error-segments.ts';
import { readScoreColumns } from './score-columns.ts';
import type { ScoredTable } from './scored-table.ts';
import { takeEstimates } from './scored-table.ts';
import type { Surrogate } from './surrogate.ts';
import { fitSurrogate } from './surrogate.ts';

export const DIAGNOSIS_OPTIONS = {
  class: {
    type: 'text',
    placeholder: 'VALUE',
    help: 'The class whose probability is diagnosed, and that a single score column holds. Default: inferred for two classes.',
  },
  surrogateLeaves: {
    type: 'integer',
    min: 2,
    max: 64,
    default: 8,
    help: 'The maximum number of leaves of the imitating tree.',
  },
  limit: {
    type: 'integer',
    min: 1,
    max: 50,
    default: 5,
    help: 'The maximum number of segments with wrong predictions.',
  },
  seed: SETTING_SPECS.seed,
} as const satisfies OptionSpecs;

export type DiagnosisOptions = OptionValues<typeof DIAGNOSIS_OPTIONS>;

export interface ScoreRequest extends DiagnosisOptions, TargetOptions {
  /** The column of predictions or, for more than two classes, one per class. */
  readonly scoreColumn: readonly string[];
}

/** The metrics of predictions from any source, what they depend on, and where they are wrong. */
export interface Diagnosis extends Assessment {
  readonly weightType: WeightType | null;
  /** The class that `calibration` and `surrogate` refer to. Without one, they refer to each row's most probable class. */
  readonly label: string | null;
  readonly calibration: readonly CalibrationGroup[];
  readonly surrogate: Surrogate | null;
  readonly errorSegments: readonly ErrorSegment[];
  readonly notices: readonly string[];
}

interface PredictionSource {
  readonly targetColumn: TargetColumn;
  readonly output: number | null;
  readonly scoreNames: readonly string[];
  /** The columns that the predictions depend on, if they are known. */
  readonly featureNames?: readonly string[];
}

/** The target and the scores with their relatives, and the columns that `predict` writes, which restate the scores. */
function listExcludedNames(table: Table, { targetColumn, scoreNames, featureNames }: PredictionSource): string[] {
  const outputNames = new Set(['prediction', 'leaf', ...getClasses(targetColumn).map((label) => `p_${label}`)]);
  const related = [targetColumn.name, ...scoreNames].flatMap((name) => [
    getColumn(table, name),
    ...listTargetRelatives(table, name),
  ]);
  return table.columns
    .filter((column) => related.includes(column) || outputNames.has(column.name) || /^reason_\d+$/.test(column.name))
    .map(({ name }) => name)
    .filter((name) => !featureNames?.includes(name))
    .concat(targetColumn.weighting?.name ?? []);
}

function diagnose(
  source: Table,
  assessment: Assessment,
  predictionSource: PredictionSource,
  { surrogateLeaves, limit, seed }: ResolvedOptions<typeof DIAGNOSIS_OPTIONS>,
  execution: ExecutionOptions,
): Diagnosis {
  const { targetColumn, output, featureNames } = predictionSource;
  const { weighting } = targetColumn;
  const { rows, estimates, classes } = assessment.scored;
  const outputCount = estimates.length / rows.length;
  const positions = filterRows(createRowRange(rows.length), (position) => weighting?.values[rows[position]] !== 0);
  if (positions.length === 0) throw createEmptyTargetError(targetColumn);
  const table =
    positions.length === source.rowCount
      ? source
      : takeRows(
          source,
          positions.map((position) => rows[position]),
        );
  const scored: ScoredTable = {
    table,
    targetColumn: alignTargetColumn(targetColumn, table, { weight: weighting?.name, weightType: weighting?.type }),
    estimates: positions.length === rows.length ? estimates : takeEstimates(estimates, outputCount, positions),
    classes: classes && positions.map((position) => classes[position]),
    excludedNames: listExcludedNames(table, predictionSource),
    output: classes ? output : 0,
    seed,
  };
  const surrogate = fitSurrogate(scored, surrogateLeaves, featureNames, createProgressStage(execution, 0, 0.25));
  const { segments, notices } = findErrorSegments(scored, limit, createProgressStage(execution, 0.25, 1));
  return {
    ...assessment,
    weightType: weighting?.type ?? null,
    label: output === null ? null : getClasses(targetColumn)[output],
    calibration: computeCalibration(scored),
    surrogate,
    errorSegments: segments,
    notices,
  };
}

/** A residual requires a prediction of each row's own target value. */
function assertDiagnosable(target: Target): void {
  if (hasScoreTask(target))
    throw new LeafwiseError('UNSUPPORTED', `A diagnosis requires classification or regression, not ${target.task}.`);
}

/**
 * Diagnoses a model on a table that has its target. The results are unbiased only if the model was not trained on those
 * rows. A caller that has the `assessment` of the model on the table saves scoring it again.
 */
export function diagnoseModel(
  model: Model,
  rawTable: Table,
  options: DiagnosisOptions = {},
  { assessment, ...execution }: ExecutionOptions & { readonly assessment?: Assessment } = {},
): Diagnosis {
  const settings = parseOptions(DIAGNOSIS_OPTIONS, options);
  assertDiagnosable(model.target);
  const table = deriveModelColumns(rawTable, model);
  const { targetColumn } = getGroundTruth(model, table);
  const isClassifier = getClasses(model.target).length > 0;
  const output = selectClassOfInterest(model.target, isClassifier ? getClassShares(model) : [], settings.class);
  const featureNames = listUsedFeatures(model).flatMap(({ name }) => findColumn(table, name)?.name ?? []);
  return diagnose(
    table,
    assessment ?? assessModel(model, table),
    { targetColumn, output, scoreNames: [], featureNames },
    settings,
    execution,
  );
}

function assessScores(table: Table, request: ScoreRequest) {
  const settings = parseOptions({ ...DIAGNOSIS_OPTIONS, ...TARGET_OPTIONS }, request, 'target', 'scoreColumn');
  const { target, scoreColumn: scoreNames } = request;
  if (!scoreNames?.length) throw createOptionError('scoreColumn', 'is required: name the column of predictions.');
  if (scoreNames.some((name) => getColumn(table, name) === getColumn(table, target)))
    throw createOptionError('scoreColumn', `names the target "${target}".`);
  const targetColumn = getTargetColumn(table, { ...settings, target });
  assertDiagnosable(targetColumn);
  const scores = readScoreColumns(table, targetColumn, scoreNames, settings.class);
  const assessment = assessPredictions(scores.predictions, {
    targetColumn,
    weights: targetColumn.weighting?.values ?? null,
  });
  const isInverted = scores.output !== null && (assessment.auc ?? 1) < 0.5;
  const hint = isInverted
    ? ['The AUC is below 0.5. If the scores are those of the other class, name it with `class`.']
    : [];
  return { settings, targetColumn, assessment, output: scores.output, notices: [...scores.notices, ...hint] };
}

/** Measures the predictions that any other program wrote into columns of `table`. */
export function evaluateScores(table: Table, request: ScoreRequest): Evaluation {
  const { assessment, targetColumn, notices } = assessScores(table, request);
  return {
    ...assessment,
    algorithm: 'external',
    method: 'score column',
    meanLeaves: null,
    rounds: [],
    outOfBag: null,
    weightType: targetColumn.weighting?.type ?? null,
    permutationImportance: [],
    notices,
  };
}

/** `diagnoseModel` for the predictions in columns of `table`. */
export function diagnoseScores(table: Table, request: ScoreRequest, execution: ExecutionOptions = {}): Diagnosis {
  const { settings, targetColumn, assessment, notices, ...scores } = assessScores(table, request);
  const output =
    scores.output ?? selectClassOfInterest(targetColumn, getBaselineStats(targetColumn).values, settings.class);
  const diagnosis = diagnose(
    table,
    assessment,
    { targetColumn, output, scoreNames: request.scoreColumn },
    settings,
    execution,
  );
  return { ...diagnosis, notices: [...notices, ...diagnosis.notices] };
}
