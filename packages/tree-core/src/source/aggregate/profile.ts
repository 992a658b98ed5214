import { type Grouping, groupColumn, type ProfileScope } from '../../analysis/profile/grouping.ts';
import {
  type ColumnProfile,
  type ColumnSummary,
  createHistogram,
  EMPTY_NUMBER_SUMMARY,
  getColumnFlags,
  type TableProfile,
} from '../../analysis/profile/profile.ts';
import { createTargetGroups, type TargetGroup } from '../../analysis/profile/target-distribution.ts';
import { createValueFrequencies, hasFewValues } from '../../analysis/profile/value-frequencies.ts';
import { getConjuncts, TRUE_CONDITION } from '../../condition/condition.ts';
import { assertKnownOptions } from '../../runtime/options.ts';
import { numericColumn } from '../../table/create-table.ts';
import { createFrequencyTable, DEFAULT_FREQUENCY_ROWS, findMostFrequentCodes } from '../../table/frequencies.ts';
import { getColumn, selectNamedColumns } from '../../table/lookup.ts';
import { hasDisplayOrder } from '../../table/ordinal.ts';
import { type Column, isNumeric } from '../../table/table.ts';
import type { Target } from '../../table/target-column.ts';
import { TARGET_OPTIONS } from '../../task/definition/target-options.ts';
import { WEIGHT } from '../../task/regression/layout.ts';
import { createRowsRequiredError, type DistributionRequest, type ProfileRequest } from '../data-source.ts';
import { type AggregateSource, createSourceChangedError, isIdentifierInSource } from './aggregate-source.ts';
import { queryLeakDetector } from './leakage.ts';
import {
  type AggregateBin,
  addSums,
  type ColumnHistogram,
  getRowCount,
  type NodeHistograms,
  queryHistograms,
  refineBins,
  sumHistogram,
  toNodeStats,
} from './node-histograms.ts';
import { assertPlainTarget, createHasTargetCondition, createUsableRowsCondition, queryTarget } from './target.ts';

const QUARTILES = [0.25, 0.5, 0.75];

/** The display groups of a column, and the group of a value or label code. */
interface ValueGrouping {
  readonly groups: Grouping['groups'];
  readonly findGroup: (value: number) => number;
}

function getLabelCounts(labelCount: number, { bins }: ColumnHistogram): Float64Array {
  const counts = new Float64Array(labelCount);
  for (const { low, sums } of bins) counts[low] = sums[WEIGHT];
  return counts;
}

function createGrouping(
  column: Column,
  histogram: ColumnHistogram,
  { bins, labels = DEFAULT_FREQUENCY_ROWS }: ProfileScope,
): ValueGrouping {
  if (isNumeric(column)) {
    const { groups } = groupColumn(
      numericColumn(
        column.name,
        histogram.bins.flatMap(({ low, high }) => [low, high]),
        column.type,
      ),
      { bins },
    );
    return {
      groups,
      findGroup: (value) =>
        Math.max(
          0,
          groups.findLastIndex(({ low }) => low !== null && low <= value),
        ),
    };
  }
  const shown = findMostFrequentCodes(getLabelCounts(column.labels.length, histogram), labels);
  const { groups, groupByRow: groupOf } = groupColumn({ ...column, codes: Int32Array.from(shown) }, { labels });
  const grouping = new Map(shown.map((code, index) => [code, groupOf[index]]));
  return { groups, findGroup: (code) => grouping.get(code) ?? shown.length };
}

function sumByGroup({ groups, findGroup }: ValueGrouping, { bins, missing }: ColumnHistogram): number[][] {
  const parts = groups.map((): number[][] => []);
  for (const { low, sums } of bins) parts[findGroup(low)].push(sums);
  parts[groups.length - 1].push(missing);
  return parts.map((part) => addSums(part, missing.length));
}

/** The bins that hold the two values around each quartile, with the interpolation fraction. */
function findQuartileBins(
  bins: readonly AggregateBin[],
): { below: AggregateBin; above: AggregateBin; fraction: number }[] {
  let count = 0;
  const ends = bins.map(({ sums }) => {
    count += sums[WEIGHT];
    return count;
  });
  const findBinAtRank = (rank: number): AggregateBin => bins[ends.findIndex((end) => end > rank)];
  return (count > 0 ? QUARTILES : []).map((probability) => {
    const rank = (count - 1) * probability;
    return { below: findBinAtRank(Math.floor(rank)), above: findBinAtRank(Math.ceil(rank)), fraction: rank % 1 };
  });
}

function refineForGroups(
  histograms: NodeHistograms,
  grouping: readonly ValueGrouping[],
  needsQuartiles: boolean,
): Promise<void> {
  return refineBins(histograms, () =>
    histograms.byNode[0].map(({ bins }, column) => {
      const requested = new Set(
        needsQuartiles ? findQuartileBins(bins).flatMap(({ below, above }) => [below, above]) : [],
      );
      return bins.map((bin) =>
        Number(
          bin.low < bin.high &&
            (requested.has(bin) || grouping[column].findGroup(bin.low) !== grouping[column].findGroup(bin.high)),
        ),
      );
    }),
  );
}

function toTargetGroups(
  target: Target,
  histograms: NodeHistograms,
  grouping: ValueGrouping,
  column: number,
): TargetGroup[] {
  const groupStats = sumByGroup(grouping, histograms.byNode[0][column]).map((sums) => ({
    rowCount: getRowCount(sums, target),
    values: Float64Array.from(toNodeStats(sums, histograms)),
  }));
  return createTargetGroups(target, grouping.groups, groupStats);
}

export async function queryTargetDistribution(
  source: AggregateSource,
  name: string,
  request: DistributionRequest,
): Promise<TargetGroup[]> {
  const { within = TRUE_CONDITION } = request;
  const column = getColumn(source.schema, name);
  if (column.type === 'text') throw createRowsRequiredError(`The distribution of the text column "${column.name}"`);
  const target = await queryTarget(source, request);
  const [[marginal]] = (await queryHistograms(source, null, [within], [column.name])).byNode;
  const grouping = createGrouping(column, marginal, request);
  const histograms = await queryHistograms(source, target, [createUsableRowsCondition(target, within)], [column.name]);
  await refineForGroups(histograms, [grouping], false);
  return toTargetGroups(target, histograms, grouping, 0);
}

/** The fields of a column's summary that need its histogram. */
function summarizeHistogram(
  column: Column,
  histogram: ColumnHistogram,
  grouping: ValueGrouping,
  rowCount: number,
  maxLabelCount?: number,
): Partial<ColumnSummary> {
  if (!isNumeric(column)) {
    const counts = getLabelCounts(column.labels.length, histogram);
    return {
      frequencies: createFrequencyTable(
        { labels: column.labels, keepsOrder: hasDisplayOrder(column) },
        counts,
        rowCount,
        maxLabelCount,
      ),
    };
  }
  const [q1 = null, median = null, q3 = null] = findQuartileBins(histogram.bins).map(
    ({ below, above, fraction }) => below.low * (1 - fraction) + above.low * fraction,
  );
  const counts = sumByGroup(grouping, histogram).map((sums) => sums[WEIGHT]);
  const { bins } = histogram;
  const isListed = hasFewValues(bins.length, maxLabelCount) && bins.every(({ low, high }) => low === high);
  const valueCounts = Float64Array.from(bins, ({ sums }) => sums[WEIGHT]);
  const values = bins.map(({ low }) => low);
  const frequencies = isListed ? createValueFrequencies(column, values, valueCounts, rowCount) : [];
  return { q1, median, q3, histogram: createHistogram(grouping.groups, counts), frequencies };
}

/** Exact, except that `distinct` is an estimate for numbers and free text. */
export async function queryProfile(
  source: AggregateSource,
  { within = TRUE_CONDITION, ...options }: ProfileRequest = {},
): Promise<TableProfile> {
  assertKnownOptions(options, TARGET_OPTIONS, 'target', 'bins', 'labels', 'columns');
  assertPlainTarget(options);
  if (getConjuncts(within).length > 0) throw createRowsRequiredError("A segment's profile");
  const { schema, rowCount, columnStatistics } = source;
  const target =
    options.target === undefined ? null : await queryTarget(source, { ...options, target: options.target });
  const selectedColumns = selectNamedColumns(schema, options.columns);
  const names = selectedColumns.filter(({ type }) => type !== 'text').map(({ name }) => name);
  const marginals = await queryHistograms(source, null, [TRUE_CONDITION], names);
  const [histograms] = marginals.byNode;
  if (histograms.some((histogram) => sumHistogram(histogram)[WEIGHT] !== rowCount))
    throw createSourceChangedError(`its row count is no longer ${rowCount}`);
  const groupings = names.map((name, index) => createGrouping(getColumn(schema, name), histograms[index], options));
  await refineForGroups(marginals, groupings, true);
  const joint = target && (await queryHistograms(source, target, [createHasTargetCondition(target)], names));
  if (joint) await refineForGroups(joint, groupings, false);
  const findLeak = target && (await queryLeakDetector(source, target));
  const columns = selectedColumns.map((column): ColumnProfile => {
    const { name, type } = column;
    const { count = 0, distinct = 0, ...moments } = columnStatistics.get(name) ?? {};
    const index = names.indexOf(name);
    const summary: ColumnSummary = {
      name,
      type,
      count,
      missing: rowCount - count,
      distinct,
      ...EMPTY_NUMBER_SUMMARY,
      ...moments,
      histogram: [],
      frequencies: [],
      ...(index >= 0 && summarizeHistogram(column, histograms[index], groupings[index], rowCount, options.labels)),
    };
    const flags = getColumnFlags(summary, () => isIdentifierInSource(source, column));
    if (name !== target?.name && findLeak?.(column)) flags.push('gives-target-away');
    return {
      ...summary,
      flags,
      byTarget:
        joint && index >= 0 && name !== target.name ? toTargetGroups(target, joint, groupings[index], index) : null,
    };
  });
  return { weightType: null, rowCount, target, columns };
}
