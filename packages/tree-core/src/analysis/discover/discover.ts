import { createConjunction, getConjuncts } from '../../condition/condition.ts';
import { selectBitset, selectRows } from '../../condition/select-rows.ts';
import { simplifyCondition } from '../../condition/simplify.ts';
import {
  describeTargetRelatives,
  listTargetRelatives,
  selectFeatureColumns,
} from '../../learn/base/feature-selection.ts';
import { resolveTargetColumn } from '../../learn/resolve-target.ts';
import type { ExecutionOptions } from '../../runtime/executor.ts';
import { parseOptions } from '../../runtime/options.ts';
import { formatCount } from '../../statistics/format.ts';
import { createRandom } from '../../statistics/random.ts';
import {
  applyHolmCorrection,
  computeNormalQuantile,
  computeNormalTail,
  DEFAULT_SIGNIFICANCE_LEVEL,
} from '../../statistics/significance.ts';
import { type Bitset, intersectBitsets, rowsToBitset } from '../../table/bitmap/bitset.ts';
import { isIdentifier } from '../../table/identifiers.ts';
import { getColumn } from '../../table/lookup.ts';
import type { Rows, Table } from '../../table/table.ts';
import { createEmptyTargetError, selectRowsWithTarget, type TargetColumn } from '../../table/target-column.ts';
import { describeWeighting } from '../../table/weighting.ts';
import type { TargetSummary } from '../../task/definition/results.ts';
import type { Observations } from '../../task/observations.ts';
import { expandObservations } from '../../task/observations.ts';
import { getTargetNotices, listTargetNames } from '../../task/read-target.ts';
import { getTask, listRateLabels } from '../../task/registry.ts';
import {
  computeTargetStats,
  getBaselineStats,
  getTotalWeight,
  mergeTargetStats,
  summarizeTarget,
  withIntervalsFrom,
} from '../../task/target-stats.ts';
import { createSegment, type Segment } from '../segment/segment.ts';
import { searchSubgroups } from './beam-search.ts';
import { countSelectors } from './best-selector.ts';
import {
  computeStandardScores,
  computeZScore,
  type Hypothesis,
  listHypotheses,
  MAX_CLASSES_SEARCHED,
} from './hypothesis.ts';
import { DISCOVER_OPTIONS, type DiscoverRequest } from './options.ts';
import { isRedundant } from './redundancy.ts';
import { binColumn, toCondition } from './search-space.ts';

/** The probability that a search on pure noise reports any finding. */
const SIGNIFICANCE_LEVEL = 0.01;
/** With fewer rows, or fewer of the class, a holdout of half has almost no power. */
const MIN_ROWS_FOR_HOLDOUT = 500;
const MIN_CLASS_ROWS_FOR_HOLDOUT = 40;
/** The search uses half the rows, but of a large table only enough for this many rows and this many of the class. */
const TARGET_SEARCH_ROWS = 50_000;
const TARGET_SEARCH_CLASS_ROWS = 2000;

/** Counts and rates cover all rows that match the query. The intervals are adjusted for the search. */
export type Finding = Segment & {
  /** The class or the treatment searched for; null for a mean or a risk. */
  readonly label: string | null;
  /** The segment's statistics on the validation rows; null if the table was too small to split. */
  readonly heldOut: TargetSummary | null;
  /** Adjusted for all candidates tested. */
  readonly pValue: number;
};

export interface Discovery {
  /** By descending z-score. Empty if nothing is significant. */
  readonly segments: readonly Finding[];
  readonly method: 'held-out' | 'corrected';
  /** The rows searched, which are the baseline of the findings. */
  readonly base: TargetSummary;
  readonly notices: readonly string[];
}

/** Draws `count` rows at random and returns them and the rest, both ascending (Knuth's selection sampling). */
function splitRows(rows: Rows, count: number, seed: number): [Rows, Rows] {
  const random = createRandom(seed);
  const [drawn, remaining] = [new Int32Array(count), new Int32Array(rows.length - count)];
  for (let index = 0, takenCount = 0; index < rows.length; index++) {
    if (random.nextFloat() * (rows.length - index) < count - takenCount) drawn[takenCount++] = rows[index];
    else remaining[index - takenCount] = rows[index];
  }
  return [drawn, remaining];
}

/** The search rows bias the boundary of each candidate, so redundancy is tested again on the validation rows. */
function removeRedundant<Candidate extends { hypothesis: Hypothesis; bits: Bitset }>(
  targetColumn: TargetColumn,
  ranked: readonly Candidate[],
  validation: Bitset,
): Candidate[] {
  const kept: Candidate[] = [];
  for (const candidate of ranked) {
    const isSignificant = (rows: Bitset, reference: Bitset): boolean => {
      const part = computeTargetStats(targetColumn, rows);
      return (
        computeZScore(
          targetColumn,
          candidate.hypothesis,
          part,
          mergeTargetStats(targetColumn, part, computeTargetStats(targetColumn, reference)),
        ) > -computeNormalQuantile(SIGNIFICANCE_LEVEL)
      );
    };
    if (
      !kept.some(
        ({ hypothesis, bits }) =>
          hypothesis === candidate.hypothesis && isRedundant(candidate.bits, bits, validation, isSignificant),
      )
    )
      kept.push(candidate);
  }
  return kept;
}

/**
 * Finds the subgroups, of up to three conditions, with the most extreme class rate or mean. Each is confirmed on
 * held-out rows or, in a small table, Bonferroni-corrected for all subgroups of its length.
 */
export function discover(table: Table, request: DiscoverRequest, execution: ExecutionOptions = {}): Discovery {
  return discoverWithTest(table, request, execution, () => 0);
}

/** `discover` with a second test that each finding must pass on the same rows. `computeTail` returns its p-value. */
export function discoverWithTest(
  sourceTable: Table,
  request: DiscoverRequest,
  execution: ExecutionOptions,
  computeTail: (observations: Pick<Observations, 'table' | 'targetColumn'>, rows: Bitset) => number,
): Discovery {
  const settings = parseOptions(DISCOVER_OPTIONS, request, 'target', 'within');
  const sourceTarget = resolveTargetColumn(sourceTable, { ...settings, target: request.target });
  const within = request.within ? [request.within] : [];
  const sourceRows = selectRowsWithTarget(sourceTarget, request.within && selectRows(sourceTable, request.within));
  const { table, targetColumn, rows } = expandObservations(sourceTable, sourceTarget, sourceRows);
  if (rows.length === 0) throw createEmptyTargetError(targetColumn);
  const all = computeTargetStats(targetColumn, rowsToBitset(rows, table.rowCount));
  const hypotheses = listHypotheses(targetColumn, all, settings);
  const classRows = Math.max(
    ...hypotheses.map(({ output }) => getTask(targetColumn).countInformativeRows(all.values, output)),
  );
  const isSplit = rows.length >= MIN_ROWS_FOR_HOLDOUT && classRows >= MIN_CLASS_ROWS_FOR_HOLDOUT;
  const maxSearchRows = Math.max(TARGET_SEARCH_ROWS, (TARGET_SEARCH_CLASS_ROWS * rows.length) / classRows);
  const [searchRows, validationRows] = isSplit
    ? splitRows(rows, Math.floor(Math.min(rows.length / 2, maxSearchRows)), settings.seed)
    : [rows, rows];

  const relatives = listTargetRelatives(sourceTable, targetColumn.name).map(({ name }) => name);
  const excludedNames = [
    ...listTargetNames(targetColumn),
    ...relatives,
    ...(settings.ignore ?? []),
    ...(settings.weight === undefined ? [] : [settings.weight]),
  ];
  // Copies of a row would hide an identifier.
  const selected = selectFeatureColumns(sourceTable, excludedNames, (column) =>
    isIdentifier(column, table === sourceTable ? searchRows : sourceRows),
  );
  const columns = selected.columns.map(({ name }) => binColumn(getColumn(table, name), searchRows));
  const minRows = Math.max(2, Math.ceil((settings.minRows * searchRows.length) / rows.length));
  const validationBits = rowsToBitset(validationRows, table.rowCount);
  const validation = computeTargetStats(targetColumn, validationBits);
  const selectorCount = columns.reduce((sum, column) => sum + countSelectors(column), 0);

  const candidates = hypotheses.flatMap((hypothesis, index) => {
    const subgroups = searchSubgroups(
      { scores: computeStandardScores(targetColumn, hypothesis, searchRows), minRows },
      columns,
      settings,
    );
    execution.onProgress?.((index + 1) / hypotheses.length);
    return subgroups.map((subgroup) => {
      const selection = createConjunction(subgroup.selectors.map(toCondition));
      const condition = simplifyCondition(createConjunction([...within, ...getConjuncts(selection)]));
      // An expanded table holds only rows of `within`, whose condition may test the weight column that it lacks.
      const bits = selectBitset(table, table === sourceTable ? condition : selection);
      const stats = computeTargetStats(targetColumn, bits);
      const validationPart = intersectBitsets(bits, validationBits);
      const validationStats = computeTargetStats(targetColumn, validationPart);
      const sameLengthCount = subgroup.selectors.reduce(
        (combinationCount, _, takenCount) => (combinationCount * selectorCount) / (takenCount + 1),
        1,
      );
      const comparisonCount = isSplit ? 1 : sameLengthCount * settings.maxConditions * hypotheses.length;
      return {
        hypothesis,
        condition,
        bits,
        stats,
        validationStats,
        comparisonCount,
        tail: Math.max(
          computeNormalTail(computeZScore(targetColumn, hypothesis, validationStats, validation)),
          computeTail({ table, targetColumn }, validationPart),
        ),
      };
    });
  });
  const pValues = isSplit
    ? applyHolmCorrection(candidates.map(({ tail }) => tail))
    : candidates.map(({ tail, comparisonCount }) => tail * comparisonCount);
  const base = getBaselineStats(sourceTarget);
  const confirmed = candidates
    .map((candidate, index) => ({
      ...candidate,
      pValue: pValues[index],
      zScore: computeZScore(targetColumn, candidate.hypothesis, candidate.stats, all),
    }))
    .filter(
      ({ pValue, stats }) =>
        pValue < SIGNIFICANCE_LEVEL &&
        (stats.weighted?.type === 'frequency' ? getTotalWeight(stats) : stats.rowCount) >= settings.minRows,
    )
    .sort((first, second) => second.zScore - first.zScore);
  const segments = removeRedundant(targetColumn, confirmed, validationBits)
    .slice(0, settings.limit)
    .map(({ hypothesis, condition, stats, validationStats, comparisonCount, pValue }): Finding => {
      const validated = summarizeTarget(
        targetColumn,
        validationStats,
        base,
        DEFAULT_SIGNIFICANCE_LEVEL / comparisonCount,
      );
      const sourceStats =
        table === sourceTable ? stats : computeTargetStats(sourceTarget, selectBitset(sourceTable, condition));
      const label = listRateLabels(targetColumn).at(hypothesis.output) ?? null;
      return {
        ...withIntervalsFrom(createSegment(condition, sourceTarget, sourceStats, base, sourceTable), validated),
        label,
        heldOut: isSplit ? validated : null,
        pValue,
      };
    });
  // Frequency weights are expanded, so the two parts count repetitions of the table's rows.
  const unit = sourceTarget.weighting?.type === 'frequency' ? 'observation' : 'row';
  const notices = [
    isSplit
      ? `Searched ${formatCount(searchRows.length, unit)} and confirmed on the other ${formatCount(validationRows.length, unit)}.`
      : 'There are too few rows to hold some out, so findings and their intervals are corrected for the search.',
    ...(sourceTarget.weighting && !settings.weightType ? [describeWeighting(sourceTarget.weighting)] : []),
    ...(relatives.length > 0 ? [describeTargetRelatives(relatives, targetColumn.name)] : []),
    ...getTargetNotices(sourceTarget),
    ...selected.notices,
    ...(settings.class === undefined && hypotheses.length === MAX_CLASSES_SEARCHED
      ? [`Only the ${MAX_CLASSES_SEARCHED} most frequent classes were searched.`]
      : []),
  ];
  return {
    segments,
    method: isSplit ? 'held-out' : 'corrected',
    base: summarizeTarget(
      sourceTarget,
      computeTargetStats(sourceTarget, rowsToBitset(sourceRows, sourceTable.rowCount)),
      base,
    ),
    notices,
  };
}
