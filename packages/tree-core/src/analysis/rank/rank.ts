import type { TrainingContext } from '../../learn/base/learner.ts';
import { createTrainingContext, REQUEST_KEYS, type TrainRequest } from '../../learn/create-context.ts';
import { ScoreSearch } from '../../learn/scores/score-search.ts';
import { SETTING_SPECS } from '../../model/settings.ts';
import type { ExecutionOptions, Team } from '../../runtime/executor.ts';
import { formatNames } from '../../runtime/names.ts';
import { type OptionSpecs, type OptionValues, parseOptions } from '../../runtime/options.ts';
import { CART_PARAMS, type SplitterParams } from '../../split/criterion/splitter-params.ts';
import { createSample } from '../../split/input/sample.ts';
import type { EntropyUnit } from '../../statistics/impurity.ts';
import { isIdentifier } from '../../table/identifiers.ts';
import { getColumn } from '../../table/lookup.ts';
import { filterRows } from '../../table/rows.ts';
import type { Column, Table } from '../../table/table.ts';
import type { Target } from '../../table/target-column.ts';
import { SCORE_ROLES } from '../../table/target-column.ts';
import type { WeightType } from '../../table/weighting.ts';
import type { Impurities } from '../../task/definition/results.ts';
import { TARGET_OPTIONS } from '../../task/definition/target-options.ts';
import { findRequestedScoreTask } from '../../task/read-target.ts';
import { getClasses, getImpurityTask, getTask, hasScoreTask } from '../../task/registry.ts';
import { formatImpurityFormula } from './formulas.ts';
import {
  createSplitReport,
  findNodeSplits,
  type NodeSplits,
  type ReportContext,
  type SplitReport,
} from './split-report.ts';

const { ignore, bins } = SETTING_SPECS;

export const RANK_OPTIONS = {
  unit: { type: 'choice', choices: ['bits', 'nats'], default: 'bits', help: 'The unit of entropy.' },
  ...TARGET_OPTIONS,
  ignore,
  bins,
} as const satisfies OptionSpecs;

export type RankRequest = OptionValues<typeof RANK_OPTIONS> & Pick<TrainRequest, 'target' | 'rows' | 'within'>;

export interface Ranking extends Impurities {
  readonly target: string;
  readonly classes: readonly string[];
  readonly unit: EntropyUnit;
  readonly rowCount: number;
  /** Set if the counts are weights. Sampling weights are scaled to sum to the effective sample size. */
  readonly weightType: WeightType | null;
  /** The formula of the entropy or variance of all rows. */
  readonly formula: string;
  /** Highest gain first. */
  readonly attributes: readonly SplitReport[];
  readonly notices: readonly string[];
}

/** Textbook splits: one branch per category, and the best threshold of a number among the rows that have a value. */
export function getRankingParams(target: Target): SplitterParams {
  return { ...CART_PARAMS, criterion: getTask(target).impurityNames[0], isMultiway: true, distributesMissing: true };
}

/** The training request whose rows and features a ranking covers. ID3 keeps identifier columns, but has no score task. */
export function toTrainRequest(request: RankRequest): TrainRequest {
  const { unit: _, ...options } = parseOptions(RANK_OPTIONS, request, ...REQUEST_KEYS);
  const algorithm = findRequestedScoreTask(options) ? 'auto' : 'id3';
  return { ...options, target: request.target, rows: request.rows, within: request.within, algorithm };
}

/** The context of a ranking. For a score task, its target is the row scores of the output that varies most. */
export function createRankingContext(table: Table, request: RankRequest, team?: Team): TrainingContext {
  const context = createTrainingContext(table, toTrainRequest(request), { team, keepsRows: true });
  const { targetColumn } = context;
  if (!hasScoreTask(targetColumn)) return context;
  const rows =
    targetColumn.task === 'treatment'
      ? filterRows(context.rows, (row) => targetColumn.scores.roles[row] !== SCORE_ROLES.none)
      : context.rows;
  const search = new ScoreSearch(context, rows, team);
  const output = search.loadBestScores(createSample(rows, context.weights));
  const notice = `Columns are ranked by the variance that they explain in ${search.descriptions[output]}, whose mean each branch shows.`;
  return { ...search.scoreContext, notices: [notice, ...context.notices] };
}

/** `table` is only used for wording. */
export function createRanking(
  { features, target, settings, notices }: TrainingContext,
  { stats, splits }: NodeSplits,
  { unit = RANK_OPTIONS.unit.default }: RankRequest,
  table: Table,
  isIdentifierColumn: (column: Column) => boolean,
): Omit<Ranking, 'rowCount'> {
  const { criterion } = getRankingParams(target);
  const parent = getImpurityTask(target).computeImpurities(stats, unit);
  const reportContext: ReportContext = { features, target, measure: criterion, unit, missing: 'spread', table };
  const byFeature = new Map(splits.map((split) => [split.feature, split]));
  const noSplit = { split: null, stats: [stats, stats.map(() => 0)], logCandidateCount: 0 };
  const attributes = features
    .map((_, feature) => createSplitReport(byFeature.get(feature) ?? { feature, ...noSplit }, reportContext))
    .sort((first, second) => Math.fround(second.gain) - Math.fround(first.gain));
  const identifiers = features.map(({ name }) => name).filter((name) => isIdentifierColumn(getColumn(table, name)));
  const warning = `These look like identifiers, whose gain says nothing about new rows: ${formatNames(identifiers)}.`;
  return {
    ...parent,
    target: target.name,
    classes: getClasses(target),
    unit,
    weightType: settings.weight === undefined ? null : (settings.weightType ?? null),
    formula: formatImpurityFormula('all rows', parent, criterion, unit),
    attributes,
    notices: identifiers.length > 0 ? [...notices, warning] : notices,
  };
}

/** Ranks the columns by their information about the target, on the whole table or within a segment. */
export function rankAttributes(table: Table, request: RankRequest, execution: ExecutionOptions = {}): Ranking {
  const context = createRankingContext(table, request, execution.team);
  const { binnedFeatures, splitTarget, rows, weights, target } = context;
  const problem = { binnedFeatures, splitTarget, params: getRankingParams(target) };
  const nodeSplits = findNodeSplits(problem, createSample(rows, weights), execution.team);
  return {
    ...createRanking(context, nodeSplits, request, table, (column) => isIdentifier(column, rows)),
    rowCount: rows.length,
  };
}
