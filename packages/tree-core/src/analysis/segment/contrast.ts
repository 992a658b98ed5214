import { type Condition, getConditionColumns, getConditionSources } from '../../condition/condition.ts';
import { selectBitset } from '../../condition/select-rows.ts';
import { assertKnownOptions } from '../../runtime/options.ts';
import { computeProportionDifference, type Difference } from '../../statistics/difference.ts';
import { formatPercent } from '../../statistics/format.ts';
import { argMax, computeSum } from '../../statistics/impurity.ts';
import { findColumn, getColumn } from '../../table/lookup.ts';
import {
  type CodedColumn,
  type Column,
  type ColumnType,
  isNumeric,
  type NumericColumn,
  type Table,
} from '../../table/table.ts';
import type { TargetColumn } from '../../table/target-column.ts';
import { formatApproximateValue } from '../../table/text/format-value.ts';
import type { Weighting } from '../../table/weighting.ts';
import { MAX_CLASSES } from '../../task/classification/target.ts';
import type { TargetStats } from '../../task/definition/results.ts';
import type { TargetOptions } from '../../task/definition/target-options.ts';
import { TARGET_KEYS, TARGET_OPTIONS } from '../../task/definition/target-options.ts';
import { getTableWeighting } from '../../task/read-target.ts';
import { MEAN } from '../../task/regression/layout.ts';
import { toMeanSample } from '../../task/regression/stats.ts';
import { REGRESSION_SUMMARY } from '../../task/regression/summary.ts';
import {
  computeTargetStats,
  getBaselineStats,
  getComparisonCount,
  getEffectiveStats,
  getPresentWeight,
  mergeTargetStats,
} from '../../task/target-stats.ts';

/**
 * How a segment differs from the other rows on one column: in its mean, or in the fraction of its most distinctive
 * `label`.
 */
export interface Contrast extends Difference {
  readonly column: string;
  readonly type: ColumnType;
  readonly inside: number;
  readonly outside: number;
  /** The standardized difference, which is comparable across column types. */
  readonly effect: number;
  readonly description: string;
}

/** The statistics of one column inside a segment, outside it, and in both. */
type Sides = Readonly<Record<'inside' | 'outside' | 'all', Float64Array>>;
type ColumnContrast = Omit<Contrast, 'column' | 'type'>;

/** Treats the column as a target, so that its statistics are those of a task. */
function toTargetColumn(column: Column, weighting: Weighting | undefined): TargetColumn {
  return isNumeric(column)
    ? { task: 'regression', name: column.name, values: column.values, weighting }
    : { task: 'classification', name: column.name, classes: column.labels, codes: column.codes, weighting };
}

function contrastMeans(column: NumericColumn, sides: Sides, comparisonCount: number): ColumnContrast {
  const { name } = column;
  const [inside, outside] = [sides.inside[MEAN], sides.outside[MEAN]];
  const { deviation } = toMeanSample(sides.all);
  const format = (value: number): string => formatApproximateValue(column, value);
  return {
    inside,
    outside,
    effect: deviation > 0 ? (inside - outside) / deviation : 0,
    description: `${name} averages ${format(inside)}, against ${format(outside)} in the rest`,
    ...REGRESSION_SUMMARY.computeDifferences(
      { task: 'regression', name },
      sides.inside,
      sides.outside,
      comparisonCount,
    )[0],
  };
}

function contrastLabels({ name, labels }: CodedColumn, sides: Sides, comparisonCount: number): ColumnContrast {
  const [insideCount, outsideCount, totalCount] = [sides.inside, sides.outside, sides.all].map(computeSum);
  const effects = sides.all.map((count, code) => {
    const rate = count / totalCount;
    return (sides.inside[code] / insideCount - sides.outside[code] / outsideCount) / Math.sqrt(rate * (1 - rate)) || 0;
  });
  const code = argMax(effects);
  const [inside, outside] = [sides.inside[code] / insideCount, sides.outside[code] / outsideCount];
  return {
    inside,
    outside,
    effect: effects[code],
    description: `${name} is ${labels[code]} in ${formatPercent(inside)}, against ${formatPercent(outside)} of the rest`,
    ...computeProportionDifference(
      { count: sides.inside[code], total: insideCount },
      { count: sides.outside[code], total: outsideCount },
      comparisonCount,
    ),
    label: labels[code],
  };
}

/** Contrasts the columns that the condition does not test: significant ones first, then by effect size. */
export function contrastSegment(table: Table, condition: Condition, options: Partial<TargetOptions> = {}): Contrast[] {
  assertKnownOptions(options, TARGET_OPTIONS, ...TARGET_KEYS);
  const { target, event, weight } = options;
  const weighting = getTableWeighting(table, options);
  const bits = selectBitset(table, condition);
  const named = new Set([
    ...[...getConditionColumns(condition), ...getConditionSources(condition)].map((name) => findColumn(table, name)),
    ...[target, event, weight].filter((name) => name !== undefined).map((name) => getColumn(table, name)),
  ]);
  const columns = table.columns.filter(
    (column) =>
      !named.has(column) && (isNumeric(column) || (column.type === 'category' && column.labels.length <= MAX_CLASSES)),
  );
  const contrasts = columns.flatMap((column) => {
    const targetColumn = toTargetColumn(column, weighting);
    const [all, inside] = [getBaselineStats(targetColumn), computeTargetStats(targetColumn, bits)];
    const outside = mergeTargetStats(targetColumn, all, inside, -1);
    if (getPresentWeight(targetColumn, inside) === 0 || getPresentWeight(targetColumn, outside) === 0) return [];
    const getStats = (stats: TargetStats): Float64Array => getEffectiveStats(targetColumn, stats);
    const sides = { inside: getStats(inside), outside: getStats(outside), all: getStats(all) };
    const comparisonCount = columns.length * getComparisonCount(targetColumn);
    const contrast = isNumeric(column)
      ? contrastMeans(column, sides, comparisonCount)
      : contrastLabels(column, sides, comparisonCount);
    return [{ column: column.name, type: column.type, ...contrast }];
  });
  return contrasts.sort(
    (first, second) =>
      Number(second.beyondChance) - Number(first.beyondChance) || Math.abs(second.effect) - Math.abs(first.effect),
  );
}
