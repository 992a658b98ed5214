import { type Condition, getConditionSources } from '../../condition/condition.ts';
import { selectBitset } from '../../condition/select-rows.ts';
import type { Feature, TreeModel } from '../../model/model.ts';
import { getNodeConditions } from '../../model/node-conditions.ts';
import { bindFeatures, listUsedFeatures } from '../../model/predict/bind-features.ts';
import { conformTableToModel, listRequiredColumns } from '../../model/predict/derived-features.ts';
import { listUnseenLabels } from '../../model/predict/unseen-labels.ts';
import { listLeaves } from '../../model/tree.ts';
import { LeafwiseError } from '../../runtime/errors.ts';
import { parseOptions } from '../../runtime/options.ts';
import { computeProportionDifference, type Difference } from '../../statistics/difference.ts';
import type { Proportion } from '../../statistics/intervals.ts';
import { toCodedColumn } from '../../table/create-table.ts';
import { findLabelCode } from '../../table/label-index.ts';
import { findColumn } from '../../table/lookup.ts';
import { isNumeric, type Table } from '../../table/table.ts';
import type { Target, TargetColumn } from '../../table/target-column.ts';
import { WEIGHT_OPTIONS, type WeightOptions } from '../../table/weighting.ts';
import type { TargetStats } from '../../task/definition/results.ts';
import type { TargetOptions } from '../../task/definition/target-options.ts';
import { alignTargetColumn, getTargetColumn, resolveWeightOptions } from '../../task/read-target.ts';
import { assertImpurityTask, getClasses, getTask } from '../../task/registry.ts';
import {
  computeTargetStats,
  getBaselineStats,
  getComparisonCount,
  getEffectiveStats,
  getPresentWeight,
  getTotalWeight,
  scaleEffectiveStats,
} from '../../task/target-stats.ts';
import { computeTreeStats } from '../segment/node-segments.ts';
import { computeShares, createSegment, type Segment } from '../segment/segment.ts';
import { createIntervalAdjuster } from '../segment/selection-intervals.ts';

const MAX_NEW_LABELS = 50;
/**
 * Leaves are selected for their training rates, which therefore have more error than their row counts imply. Their rows
 * get this weight.
 */
const TRAINING_ROW_WEIGHT = 0.5;

export interface SegmentDrift {
  readonly name: string | null;
  /** The leaf's id; null for a saved segment. */
  readonly leaf: number | null;
  readonly before: Segment;
  /** Null, with a `problem`, if the condition does not match the new table. */
  readonly now: Segment | null;
  readonly problem: string | null;
  /** `now - before`, as are the `outcomeChanges`. */
  readonly shareChange: Difference | null;
  readonly outcomeChanges: readonly Difference[];
  readonly beyondChance: boolean;
}

export interface Drift {
  readonly segments: readonly SegmentDrift[];
  /** Columns that the segments or the target need and the new table lacks. */
  readonly missingColumns: readonly string[];
  /** The first 50 new labels of each column, and their total count. */
  readonly newCategories: readonly {
    readonly column: string;
    readonly labels: readonly string[];
    readonly labelCount: number;
  }[];
}

interface BaselineSegment {
  readonly name: string | null;
  readonly leaf: number | null;
  readonly segment: Segment;
  readonly stats: TargetStats;
}

function findNewCategories(
  table: Table,
  features: readonly Pick<Feature, 'name' | 'labels'>[],
): Drift['newCategories'] {
  return features.flatMap(({ name, labels: knownLabels }) => {
    const column = knownLabels.length > 0 && findColumn(table, name);
    const labels = column ? toCodedColumn(column).labels.filter((label) => findLabelCode(knownLabels, label) < 0) : [];
    return listNewLabels(name, labels);
  });
}

function listNewLabels(column: string, labels: readonly string[]): Drift['newCategories'] {
  return labels.length > 0 ? [{ column, labels: labels.slice(0, MAX_NEW_LABELS), labelCount: labels.length }] : [];
}

/** An aligned target lists its new classes last. */
function findNewClasses(target: Target, aligned: Target): Drift['newCategories'] {
  return listNewLabels(target.name, getClasses(aligned).slice(getClasses(target).length));
}

/** Returns the error message if the new table lacks a column or has it with another type. */
function catchSchemaMismatch<Result>(compute: () => Result): Result | string {
  try {
    return compute();
  } catch (error) {
    if (error instanceof LeafwiseError && (error.code === 'UNKNOWN_COLUMN' || error.code === 'COLUMN_TYPE'))
      return error.message;
    throw error;
  }
}

function dropUnlabeledRows(target: Target, { values, weighted }: TargetStats): TargetStats {
  const { getWeight } = getTask(target);
  return {
    rowCount: getWeight(weighted?.counts ?? values),
    values,
    weighted: weighted && { ...weighted, totalWeight: getWeight(values) },
  };
}

/** The weighted share of a segment, as a proportion of the table's effective sample size. */
function toShare(stats: TargetStats, base: TargetStats): Proportion {
  const total = getTotalWeight(base);
  const { type, squaredWeight = 0 } = base.weighted ?? {};
  // Without target values there is no sum of squared weights, and the row count is the closest bound.
  const sampleSize = type === 'sampling' ? Math.min(base.rowCount, total ** 2 / squaredWeight) : total;
  return total > 0
    ? { count: getTotalWeight(stats) * (sampleSize / total), total: sampleSize }
    : { count: 0, total: 0 };
}

function compareWithBaseline(
  baseline: readonly BaselineSegment[],
  baselineBase: TargetStats,
  table: Table,
  targetColumn: TargetColumn,
  base: TargetStats,
  byNode?: readonly TargetStats[],
): SegmentDrift[] {
  const comparisonCount = baseline.length * (1 + getComparisonCount(targetColumn));
  return baseline.map(({ name, leaf, segment: before, stats: baselineStats }) => {
    const stats =
      leaf !== null && byNode
        ? byNode[leaf]
        : catchSchemaMismatch(() => computeTargetStats(targetColumn, selectBitset(table, before.condition)));
    const common = { name, leaf, before };
    if (typeof stats === 'string')
      return { ...common, now: null, problem: stats, shareChange: null, outcomeChanges: [], beyondChance: false };
    // Training counts exclude rows without a target, so a leaf's share is relative to the rows that have one.
    const usesLabeledRows = leaf !== null && getPresentWeight(targetColumn, base) > 0;
    const [size, baseSize] = [stats, base].map((rows) =>
      usesLabeledRows ? dropUnlabeledRows(targetColumn, rows) : rows,
    );
    const shareChange = computeProportionDifference(
      toShare(size, baseSize),
      toShare(baselineStats, baselineBase),
      comparisonCount,
    );
    const outcomeChanges = getTask(targetColumn).computeDifferences(
      targetColumn,
      getEffectiveStats(targetColumn, stats),
      scaleEffectiveStats(targetColumn, baselineStats, leaf === null ? 1 : TRAINING_ROW_WEIGHT),
      comparisonCount,
    );
    const beyondChance = [shareChange, ...outcomeChanges].some((change) => change.beyondChance);
    return {
      ...common,
      now: { ...createSegment(before.condition, targetColumn, stats, base, table), ...computeShares(size, baseSize) },
      problem: null,
      shareChange,
      outcomeChanges,
      beyondChance,
    };
  });
}

function findMissingColumns(table: Table, names: readonly string[]): string[] {
  return [...new Set(names)].filter((name) => !findColumn(table, name));
}

/**
 * The size and target statistics of each segment in two tables. If the new table has no target values, only sizes are
 * compared. `currentWeights` weight the new table; the default is the weight column of `options`, if it has one.
 */
export function computeSegmentDrift(
  before: Table,
  now: Table,
  segments: readonly { readonly name?: string; readonly condition: Condition }[],
  options: TargetOptions,
  currentWeights: WeightOptions = {},
): Drift {
  const targetColumn = getTargetColumn(before, options);
  assertImpurityTask(targetColumn, 'Drift');
  const baseline = segments.map(({ name = null, condition }) => {
    const stats = computeTargetStats(targetColumn, selectBitset(before, condition));
    return {
      name,
      leaf: null,
      stats,
      segment: createSegment(condition, targetColumn, stats, getBaselineStats(targetColumn), before),
    };
  });
  const currentTarget = alignTargetColumn(targetColumn, now, resolveWeightOptions(now, options, currentWeights));
  return {
    segments: compareWithBaseline(
      baseline,
      getBaselineStats(targetColumn),
      now,
      currentTarget,
      getBaselineStats(currentTarget),
    ),
    missingColumns: findMissingColumns(now, [
      ...segments.flatMap(({ condition }) => getConditionSources(condition)),
      targetColumn.name,
      ...(options.weight === undefined ? [] : [currentWeights.weight ?? options.weight]),
    ]),
    newCategories: [
      ...findNewCategories(
        now,
        before.columns.flatMap((column) =>
          isNumeric(column) || column.type === 'text' || column.name === targetColumn.name ? [] : [column],
        ),
      ),
      ...findNewClasses(targetColumn, currentTarget),
    ],
  };
}

/**
 * Compares each leaf's training counts with a new table; the training table is not needed. `options` weight the new
 * table, by default with the model's weight column if the table has it.
 */
export function treeDrift(model: TreeModel, newTable: Table, options: WeightOptions = {}): Drift {
  const { target } = model;
  assertImpurityTask(target, 'Drift');
  const now = conformTableToModel(newTable, model);
  const weightOptions = resolveWeightOptions(now, model.settings, parseOptions(WEIGHT_OPTIONS, options));
  const targetColumn = alignTargetColumn(target, now, weightOptions);
  const baselineStats = computeTreeStats(model);
  const adjustIntervals = createIntervalAdjuster(model, target, baselineStats.nodeStats);
  const conditions = getNodeConditions(model);
  const names = new Map(model.notes.map((note) => [note.node, note.name]));
  const currentStats = catchSchemaMismatch(() => computeTreeStats(model, now, weightOptions).nodeStats);

  const baseline = listLeaves(model.tree).map((leaf) => {
    const segment = adjustIntervals(
      createSegment(conditions[leaf], target, baselineStats.nodeStats[leaf], baselineStats.base),
      leaf,
    );
    return { name: names.get(leaf) ?? null, leaf, stats: baselineStats.nodeStats[leaf], segment };
  });

  const root = catchSchemaMismatch(() => computeTargetStats(targetColumn, selectBitset(now, model.within)));
  const base = typeof root === 'string' ? getBaselineStats(targetColumn) : root;
  const listNeeded = (columns: readonly Feature[]): string[] =>
    listRequiredColumns(model, now, columns).map(({ name }) => name);
  const derivedTarget = model.input?.columns.find(({ name, expression }) => expression && name === target.name);
  const needed = [
    ...listNeeded(listUsedFeatures(model)),
    ...getConditionSources(model.within),
    ...(derivedTarget ? listNeeded([derivedTarget]) : [target.name]),
  ];

  return {
    segments: compareWithBaseline(
      baseline,
      baselineStats.base,
      now,
      targetColumn,
      base,
      typeof currentStats === 'string' ? undefined : currentStats,
    ),
    missingColumns: findMissingColumns(now, needed),
    newCategories: [...findNewFeatureLabels(model, now), ...findNewClasses(target, targetColumn)],
  };
}

/** Where the model omits labels, only one that reaches a split that does not list it is known to be new. */
function findNewFeatureLabels(model: TreeModel, now: Table): Drift['newCategories'] {
  const unseen = catchSchemaMismatch(() => listUnseenLabels(model, now, bindFeatures(model, now)));
  return model.features.flatMap((feature) => {
    if (feature.labelCount === undefined) return findNewCategories(now, [feature]);
    const { labels = [] } =
      (typeof unseen === 'string' ? [] : unseen).find(({ column }) => column === feature.name) ?? {};
    return labels.length > 0
      ? [{ column: feature.name, labels: labels.slice(0, MAX_NEW_LABELS), labelCount: labels.length }]
      : [];
  });
}
