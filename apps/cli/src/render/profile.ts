import type { ColumnFlag, ColumnProfile, TableProfile, Target, TargetGroup } from '@leafwise/tree-core';
import {
  type CrossTab,
  computeSum,
  formatApproximateValue,
  formatCount,
  formatNumber,
  formatPercent,
} from '@leafwise/tree-core/internal';
import { escapeInline } from '../terminal/output.ts';
import { formatTable } from '../terminal/text-table.ts';
import { getRenderer } from './task/registry.ts';
import { formatStatistic } from './task/task-renderer.ts';
import { formatSizeCells, listSizeHeadings, markWeighted, type Weighted } from './weights.ts';

const FLAG_DESCRIPTIONS: Record<ColumnFlag, string> = {
  identifier: 'identifier',
  constant: 'constant',
  empty: 'empty',
  'gives-target-away': 'gives the target away',
};
const SPARKLINE_BARS = '▁▂▃▄▅▆▇█';
const STATISTIC_KEYS = ['min', 'q1', 'median', 'mean', 'q3', 'max'] as const;
const STATISTIC_HEADINGS = ['Min', 'Q1', 'Median', 'Mean', 'Q3', 'Max'];

function formatSparkline({ histogram }: ColumnProfile): string {
  const maxWeight = Math.max(...histogram.map((bin) => bin.weight));
  return histogram
    .map(({ weight }) =>
      weight === 0 ? '·' : SPARKLINE_BARS[Math.ceil((weight / maxWeight) * SPARKLINE_BARS.length) - 1],
    )
    .join('');
}

function formatOverview(columns: readonly ColumnProfile[]): string {
  const rows = columns.map(({ name, type, count, missing, distinct, flags }) => [
    name,
    type,
    ...[count, missing, distinct].map(formatStatistic),
    flags.map((flag) => FLAG_DESCRIPTIONS[flag]).join(', '),
  ]);
  const flagHeading = columns.some((column) => column.flags.length > 0) ? ['Notes'] : [];
  return formatTable(['Column', 'Type', 'Count', 'Missing', 'Distinct', ...flagHeading], rows);
}

function formatStatisticTables(columns: readonly ColumnProfile[]): string[] {
  const { number: numberColumns, date: dateColumns } = Object.groupBy(columns, ({ type, notation }) =>
    notation ? 'date' : type,
  );
  const numberRows = numberColumns?.map((column) => [
    column.name,
    ...[...STATISTIC_KEYS.map((key) => column[key]), column.deviation].map(formatStatistic),
    formatSparkline(column),
  ]);
  const dateRows = dateColumns?.map((column) => [
    column.name,
    ...STATISTIC_KEYS.map((key) =>
      column[key] === null ? '' : formatApproximateValue({ type: column.type, input: column }, column[key]),
    ),
    formatSparkline(column),
  ]);
  return [
    ...(numberRows ? [formatTable(['Number', ...STATISTIC_HEADINGS, 'SD', 'Histogram'], numberRows)] : []),
    ...(dateRows
      ? [
          formatTable(
            [
              dateColumns?.some(({ type }) => type === 'number') ? 'Date or time' : 'Date',
              ...STATISTIC_HEADINGS,
              'Histogram',
            ],
            dateRows,
          ),
        ]
      : []),
  ];
}

function formatFrequencies({ name, frequencies, count, missing, distinct }: ColumnProfile, profile: Weighted): string {
  const formatSize = (rowCount: number, weight: number | null): string[] =>
    (profile.weightType ? [rowCount, weight] : [rowCount]).map(formatStatistic);
  const formatPercents = (...percents: number[]): string[] => percents.map((percent) => formatPercent(percent / 100));
  const rows = frequencies.map(({ label, count, weight, percent, validPercent, cumulativePercent }) => [
    label,
    ...formatSize(count, weight),
    ...formatPercents(percent, validPercent, cumulativePercent),
  ]);
  const otherCount = count - computeSum(frequencies.map((frequency) => frequency.count));
  const otherLabel = `(${formatStatistic(distinct - frequencies.length)} more)`;
  const otherPercent = 100 - (frequencies.at(-1)?.cumulativePercent ?? 0);
  // The fraction of the rows, or of the weight, that has a label.
  const validFraction = frequencies.length > 0 ? frequencies[0].percent / frequencies[0].validPercent : 0;
  if (otherCount > 0)
    rows.push([
      otherLabel,
      ...formatSize(otherCount, null),
      ...formatPercents(otherPercent * validFraction, otherPercent, 100),
    ]);
  if (missing > 0) rows.push(['(missing)', ...formatSize(missing, null), formatPercent(1 - validFraction)]);
  return formatTable(
    [name, ...listSizeHeadings(profile, 'Count'), markWeighted('Percent', profile), 'Valid', 'Cumulative'],
    rows,
  );
}

function formatTargetGroups(name: string, groups: readonly TargetGroup[], target: Target, profile: Weighted): string {
  const { listGroupHeadings, formatGroup } = getRenderer(target);
  const rows = groups
    .filter((group) => group.count > 0)
    .map((group) => [group.label, ...formatSizeCells(profile, group.count, group.weight), ...formatGroup(group)]);
  const headings = listGroupHeadings(target).map((heading) => markWeighted(heading, profile));
  return formatTable([name, ...listSizeHeadings(profile, 'Count'), ...headings], rows);
}

export function formatProfile(profile: TableProfile): string {
  const { rowCount, columns, target, weightType } = profile;
  const details = columns.flatMap((column) => {
    if (column.type === 'text' || column.flags.includes('identifier') || column.count === 0) return [];
    if (target && column.byTarget) return [formatTargetGroups(column.name, column.byTarget, target, profile)];
    return column.frequencies.length > 0 ? [formatFrequencies(column, profile)] : [];
  });
  const size = `${formatCount(rowCount, 'row')}, ${formatCount(columns.length, 'column')}`;
  const title = target ? `${size}; target ${escapeInline(target.name)} (${target.task})` : size;
  const weighting = weightType
    ? `\nWith ${weightType} weights: quartiles, means, histograms and percentages are weighted. Counts are of rows.`
    : '';
  return [title + weighting, formatOverview(columns), ...formatStatisticTables(columns), ...details].join('\n\n');
}

export function formatCrossTab(crossTab: CrossTab): string {
  const { rowColumn, columnColumn, rows, columns, counts, rowTotals, columnTotals, total, test } = crossTab;
  const table = formatTable(
    [
      `${rowColumn} \\ ${columnColumn}`,
      ...columns.map(({ label }) => label),
      crossTab.weightType ? 'Total weight' : 'Total',
    ],
    [
      ...rows.map(({ label }, row) => [label, ...[...counts[row], rowTotals[row]].map(formatStatistic)]),
      [crossTab.weightType ? 'Total weight' : 'Total', ...[...columnTotals, total].map(formatStatistic)],
    ],
  );
  if (!test) return table;
  const pValue = test.pValue < 0.0001 ? 'p < 0.0001' : `p = ${formatNumber(test.pValue, 2)}`;
  const statistic = `Chi-square ${formatNumber(test.chiSquare)} on ${formatCount(test.degrees, 'degree')} of freedom`;
  const warning = test.isSparse ? '\nMany cells have an expected count below 5, so the p-value is approximate.' : '';
  return `${table}\n\n${statistic}, ${pValue}; Cramér's V ${formatNumber(test.cramersV, 2)}.${warning}`;
}
