import { type Condition, TRUE_CONDITION } from '../condition/condition.ts';
import { selectRows } from '../condition/select-rows.ts';
import { withDefinitions } from '../condition/test-column.ts';
import type { Feature } from '../model/model.ts';
import type { LearnerOptions, LearnerSettings } from '../model/settings.ts';
import { createOptionError, LeafwiseError } from '../runtime/errors.ts';
import type { Team } from '../runtime/executor.ts';
import { parseOptions } from '../runtime/options.ts';
import { createBinnedFeatures } from '../split/input/binned-feature.ts';
import { createSplitTarget } from '../split/input/split-target.ts';
import { createHoldout } from '../table/dependent-folds.ts';
import { isIdentifier, isRepeatingIdentifier } from '../table/identifiers.ts';
import { getColumn } from '../table/lookup.ts';
import { orderCategories } from '../table/ordinal.ts';
import { filterRows } from '../table/rows.ts';
import { type Column, isNumeric, type Rows, type Table } from '../table/table.ts';
import type { Target } from '../table/target-column.ts';
import { createEmptyTargetError, selectRowsWithTarget, type TargetColumn, type Task } from '../table/target-column.ts';
import { describeWeighting, readWeighting } from '../table/weighting.ts';
import { requireClassification } from '../task/classification/target.ts';
import { createLeakDetector, type Leak } from '../task/leakage.ts';
import {
  alignTargetColumn,
  describeInferredTask,
  describeMissingTargets,
  getTargetColumn,
  getTargetNotices,
  listOutcomeNames,
  listTargetNames,
} from '../task/read-target.ts';
import { getScoreTask, getTask, hasScoreTask } from '../task/registry.ts';
import { computeOutcomeChecksum } from '../task/treatment/target.ts';
import { balanceCosts, computeClassWeights, computeCostFactors, parseCosts } from './base/class-weights.ts';
import { applyBandOrder, assertConstraintsApply, resolveMonotonicClass } from './base/feature-order.ts';
import {
  createInputSchema,
  describeTargetRelatives,
  listTargetRelatives,
  selectFeatureColumns,
  toFeature,
} from './base/feature-selection.ts';
import { addQuantileThresholds, parseFixedThresholds } from './base/fixed-thresholds.ts';
import { screenLeaks } from './base/leak-screening.ts';
import type { TrainingContext } from './base/learner.ts';
import { readRowDependence } from './base/row-dependence.ts';
import { applyWeighting, type WeightedRows } from './base/weights.ts';
import { describeIgnoredOptions, LEARNER_OPTIONS } from './learner-options.ts';
import { LEARNERS, listAlgorithms } from './registry.ts';
import type { EffectUse } from './scores/effect-scores.ts';
import { withEffectScores } from './scores/effect-scores.ts';
import { assertScoreSettings, SCORE_LEARNER } from './scores/score-learner.ts';

export interface TrainRequest extends LearnerOptions {
  readonly target: string;
  /** Train on these rows only. */
  readonly rows?: Rows;
  /** Train within this segment, which the model stores. If `rows` is set too, they must belong to the segment. */
  readonly within?: Condition;
}

/** The keys of a request that are not in `LEARNER_OPTIONS`. */
export const REQUEST_KEYS = ['target', 'rows', 'within'] as const;

function supportsCriterion(task: Task, criterion: LearnerOptions['criterion']): boolean {
  return !criterion || getTask({ task }).impurityNames.includes(criterion === 'gain-ratio' ? 'entropy' : criterion);
}

/** The task that the options name, or that the variance criterion implies. */
export function getRequestedTask({ task, criterion }: LearnerOptions): Task | undefined {
  return task ?? (criterion === 'variance' ? 'regression' : undefined);
}

/** Throws if the learner or the criterion does not support the task. */
function assertTaskSupported({ algorithm, criterion }: LearnerSettings, task: Task): void {
  if (!LEARNERS[algorithm].tasks.includes(task))
    throw createOptionError(
      'algorithm',
      `${algorithm} does not support ${task}. Use one of ${listAlgorithms(task).join(', ')}.`,
    );
  if (!supportsCriterion(task, criterion))
    throw createOptionError('criterion', `${criterion} does not support ${task}.`);
}

export interface ContextOptions {
  readonly team?: Team;
  /** Fixes the features, to continue with an existing model. */
  readonly features?: readonly Feature[];
  /** Replaces the test on the training rows, for a table that holds only a schema. */
  readonly isIdentifierColumn?: (column: Column) => boolean;
  /** Likewise replaces the test for target leakage. */
  readonly findLeak?: (column: Column) => Leak | null;
  /** Leaves frequency weights unexpanded, where no rows are resampled or the copies of a row must stay together. */
  readonly keepsRows?: boolean;
  /** What the scores of a treatment target are for. Default: `tree`. */
  readonly effectUse?: EffectUse;
}

/** The columns that the options give another role than feature or target. */
function listRoleColumns({ weight, groupColumn, timeColumn }: LearnerSettings): string[] {
  return [weight, groupColumn, timeColumn].filter((name) => name !== undefined);
}

function selectFeatures(
  table: Table,
  targetColumn: TargetColumn,
  rows: Rows,
  settings: LearnerSettings,
  { features, isIdentifierColumn = (column) => isIdentifier(column, rows), findLeak: findSourceLeak }: ContextOptions,
): ReturnType<typeof screenLeaks> {
  if (features)
    return { columns: features.map(({ name }) => getColumn(table, name)), suspectFeatures: [], notices: [] };
  const { algorithm, ignore = [], include = [] } = settings;
  const { keepsIdentifiers, excludesRestatements = false } = LEARNERS[algorithm];
  const included = new Set(include.map((name) => getColumn(table, name)));
  const targetNames = listTargetNames(targetColumn);
  const ignored = new Set([...ignore, ...listRoleColumns(settings)].map((name) => getColumn(table, name)));
  const relatives = listOutcomeNames(targetColumn)
    .flatMap((name) => listTargetRelatives(table, name))
    .filter((column) => !included.has(column) && !ignored.has(column) && !targetNames.includes(column.name))
    .map(({ name }) => name);
  const relativeNotices =
    relatives.length > 0
      ? [`${describeTargetRelatives(relatives, targetColumn.name)} To use one, set \`include: ${relatives[0]}\`.`]
      : [];
  const selected = selectFeatureColumns(
    table,
    [...targetNames, ...relatives, ...ignore, ...listRoleColumns(settings)],
    (column) => !keepsIdentifiers && !included.has(column) && isIdentifierColumn(column),
  );
  const detectLeak = findSourceLeak ?? createLeakDetector(targetColumn, rows);
  const findLeak = (column: Column): Leak | null => {
    const leak = detectLeak(column);
    return leak && included.has(column) ? 'suspect' : leak;
  };
  const screened = screenLeaks(selected.columns, findLeak, excludesRestatements);
  return { ...screened, notices: [...relativeNotices, ...selected.notices, ...screened.notices] };
}

/** The decision costs, and the target with the class weights that the learner grows with. */
function applyCosts(
  targetColumn: TargetColumn,
  weightedRows: WeightedRows,
  { algorithm, balance, costs: entries }: LearnerSettings,
): Pick<TrainingContext, 'costs' | 'splitTarget'> {
  const requested = entries?.length ? parseCosts(entries, targetColumn) : null;
  if (!requested && !balance) return { costs: null, splitTarget: createSplitTarget(targetColumn) };
  const classColumn = requireClassification(targetColumn, '`balance`', 'BAD_OPTION', { option: 'balance' });
  const applyBalance = (costs: number[] | null): number[] | null =>
    balance ? balanceCosts(costs, classColumn, weightedRows) : costs;
  if (LEARNERS[algorithm].ignoresClassWeights)
    return { costs: applyBalance(requested), splitTarget: createSplitTarget(targetColumn) };
  const factors = computeCostFactors(
    applyBalance(LEARNERS[algorithm].growsWithCosts ? requested : null),
    classColumn.classes.length,
    balance,
  );
  return {
    costs: applyBalance(requested),
    splitTarget: createSplitTarget(targetColumn, computeClassWeights(classColumn, weightedRows, factors)),
  };
}

/** `sourceTarget` is that of the caller's table, and `targetColumn` that of the table which the learner sees. */
function toModelTarget(sourceTarget: TargetColumn, targetColumn: TargetColumn): Target {
  if (sourceTarget.task === 'survival') return getTask(targetColumn).toTarget(targetColumn);
  const target = getTask(sourceTarget).toTarget(sourceTarget);
  return sourceTarget.task === 'treatment' && target.task === 'treatment'
    ? { ...target, checksum: computeOutcomeChecksum(sourceTarget) }
    : target;
}

export function createTrainingContext(
  unorderedTable: Table,
  request: TrainRequest,
  options: ContextOptions = {},
): TrainingContext {
  const resolved = parseOptions(LEARNER_OPTIONS, request, ...REQUEST_KEYS);
  const table = orderCategories(unorderedTable, resolved.ordinal);
  if (table.rowCount === 0) throw new LeafwiseError('EMPTY_TABLE', 'The table has no rows.');
  const sourceTarget = getTargetColumn(table, {
    ...resolved,
    target: request.target,
    task: getRequestedTask(resolved),
    weight: undefined,
  });
  const task = getTask(sourceTarget);
  const target = task.toTarget(sourceTarget);
  const isScored = hasScoreTask(target);
  let settings: LearnerSettings = {
    ...resolved,
    ...(isScored && getScoreTask(target).toOptions(target)),
    task: target.task,
  };
  if (isScored) assertScoreSettings(settings, target);
  assertTaskSupported(settings, target.task);
  const notices = [...describeIgnoredOptions(settings), ...getTargetNotices(sourceTarget)];
  if (!isScored && !resolved.task && isNumeric(getColumn(table, target.name)))
    notices.push(describeInferredTask(target));

  const candidateRows = request.rows ?? (request.within && selectRows(table, request.within));
  let rows = selectRowsWithTarget(sourceTarget, candidateRows);
  if (rows.length === 0) throw createEmptyTargetError(target);
  const missingCount = (candidateRows?.length ?? table.rowCount) - rows.length;
  if (missingCount > 0) notices.push(describeMissingTargets(target, missingCount));

  let weighted: WeightedRows = { table, sourceRows: null, rows, weights: null, weightScale: 1 };
  if (settings.weight !== undefined) {
    // A model of format 1 has no weight type. It took any weights as frequencies and did not expand them.
    const isUntyped = options.features !== undefined && !settings.weightType;
    const weighting = readWeighting(
      getColumn(table, settings.weight),
      isUntyped ? 'frequency' : settings.weightType,
      rows,
    );
    rows = filterRows(rows, (row) => weighting.values[row] > 0);
    weighted = applyWeighting(table, rows, weighting, {
      keepsRows: isUntyped || options.keepsRows === true,
      hasClassWeights: settings.balance || Boolean(settings.costs?.length),
    });
    if (!isUntyped) settings = { ...settings, weightType: weighting.type };
    if (!resolved.weightType) notices.push(describeWeighting(weighting));
    if (weighting.type === 'frequency' && weighted.weightScale > 1 + 1e-9)
      notices.push(`The weights in "${weighting.name}" average below 1, so they were scaled to average 1.`);
  }
  // Aligning a survival target limits its times to as many as a tree stores.
  const isAligned = weighted.sourceRows !== null || target.task === 'survival';
  const targetColumn = isAligned ? alignTargetColumn(target, weighted.table) : sourceTarget;
  const learner = isScored ? SCORE_LEARNER : LEARNERS[settings.algorithm];
  if (!isScored) settings = resolveMonotonicClass(settings, learner, targetColumn, weighted);
  const { notices: dependenceNotices, ...dependence } = readRowDependence(weighted.table, settings, weighted.rows);
  notices.push(...dependenceNotices);
  const repeating =
    !dependence.groups &&
    !options.features &&
    table.columns.find((column) => column.name !== target.name && isRepeatingIdentifier(column, rows));
  if (repeating)
    notices.push(
      `"${repeating.name}" looks like an identifier with several rows each, which flatters a validation. Set \`groupColumn\` to keep those rows together.`,
    );
  const { train: trainingRows, test: heldBack } = settings.holdBack
    ? createHoldout({ ...dependence, targetColumn, rows: weighted.rows, rowOrder: settings.seed }, settings.holdBack)
    : { train: weighted.rows, test: new Int32Array(0) };
  if (trainingRows.length === 0)
    throw createOptionError('holdBack', `of ${settings.holdBack} leaves no training rows.`);
  weighted = { ...weighted, rows: trainingRows };

  // Copies of a row would hide an identifier and predict each other, so features are selected on the caller's rows.
  const selected = selectFeatures(table, sourceTarget, rows, settings, options);
  const applyOrder = (column: Column, index: number): Column =>
    applyBandOrder(column, learner, settings, options.features?.[index]);
  const columns = selected.columns.map(({ name }) => getColumn(weighted.table, name)).map(applyOrder);
  const thresholds = parseFixedThresholds(settings.bins ?? [], weighted.table, trainingRows);
  if (learner.binCount) addQuantileThresholds(thresholds, columns, trainingRows, learner.binCount, options.team);
  const context: TrainingContext = {
    ...weighted,
    ...applyCosts(targetColumn, weighted, settings),
    learner,
    settings,
    target: toModelTarget(sourceTarget, targetColumn),
    targetColumn,
    features: selected.columns.map(applyOrder).map(toFeature),
    input: createInputSchema(
      table,
      selected.columns,
      task.toColumns(sourceTarget),
      listRoleColumns(settings),
      request.within,
    ),
    binnedFeatures: createBinnedFeatures(columns, thresholds, options.team),
    suspectFeatures: selected.suspectFeatures,
    dependence,
    allRows: trainingRows,
    heldBack,
    within: withDefinitions(request.within ?? TRUE_CONDITION, table),
    notices: [...notices, ...selected.notices],
  };
  assertConstraintsApply(context);
  return targetColumn.task === 'treatment'
    ? withEffectScores(context, targetColumn, options.effectUse ?? 'tree', options.team)
    : context;
}
