import type {
  BreakdownGroup,
  Contrast,
  ModelView,
  Ranking,
  RowPage,
  SegmentCard,
  SegmentComparison,
  Target,
} from '@leafwise/tree-core';
import { formatCount, formatNumber, formatPercent } from '@leafwise/tree-core/internal';
import { escapeInline } from '../terminal/output.ts';
import { formatTable } from '../terminal/text-table.ts';
import {
  formatDifference,
  formatOutputCells,
  formatOutputHeading,
  formatOutputRate,
  selectClassLabel,
} from './rates.ts';
import { getRenderer } from './task/registry.ts';
import { formatLogRank } from './task/survival.ts';
import { formatInterval } from './task/task-renderer.ts';
import type { Weighted } from './weights.ts';
import { formatSizeCells, listSizeHeadings, markWeighted } from './weights.ts';

const MAX_LISTED_ROWS = 10;

export function formatSegmentCard(card: SegmentCard): string {
  const { description, query, rowCount, share, missingTarget, target, emptiedBy } = card;
  const heading = `${escapeInline(description)}\nQuery: ${escapeInline(query)}`;
  if (rowCount > 0) {
    const missing = missingTarget > 0 ? `, ${formatNumber(missingTarget)} of them with no ${escapeInline(target)}` : '';
    const size = `${formatCount(rowCount, 'row')}, ${formatPercent(share)} of the table${missing}`;
    const weight = card.weightType
      ? `\nTotal ${card.weightType} weight ${formatNumber(card.weight)}, ${formatPercent(card.weightShare)} of the table's`
      : '';
    return `${heading}\n${size}${weight}\n\n${getRenderer(card).formatSummary(card, target)}`;
  }
  if (!emptiedBy) return `${heading}\nNo rows match.`;
  const scope = emptiedBy.index === 0 ? 'in the table' : 'that meet the conditions before it';
  const cause = `which holds for none of the ${formatCount(emptiedBy.rowsBefore, 'row')} ${scope}`;
  return `${heading}\nNo rows match.\n\nEmptied by "${escapeInline(emptiedBy.description)}", ${cause}.`;
}

export function formatModelView(
  { estimate, basis, leaves, rowsOutside }: ModelView,
  target: Target,
  card: Weighted,
): string {
  const { formatEstimate } = getRenderer(target);
  const source = basis === 'rows' ? 'not a count of rows' : 'from the leaves that the condition allows';
  const rows = leaves
    .slice(0, MAX_LISTED_ROWS)
    .map((leaf) => [
      leaf.id,
      formatNumber(leaf.rowCount),
      formatPercent(leaf.share),
      formatEstimate(leaf, target),
      leaf.description,
    ]);
  const lines = [
    estimate
      ? `Model's estimate (${source}): ${formatEstimate(estimate, target)}`
      : 'The model has no estimate for this segment.',
    rowsOutside > 0 && `Excluded ${formatCount(rowsOutside, 'row')} outside the model's training segment.`,
    estimate &&
      rows.length > 0 &&
      formatTable(['Leaf', 'Rows', markWeighted('Part', card), 'Estimate', 'Condition'], rows),
    leaves.length > rows.length && `and ${leaves.length - rows.length} more`,
  ];
  return lines.filter(Boolean).join('\n');
}

/** The class of interest, or the mean, is shown with its interval and lift. Otherwise every class has a column. */
export function formatBreakdown(
  column: string,
  groups: readonly BreakdownGroup[],
  card: SegmentCard,
  requestedClass?: string,
): string {
  const { listCells } = getRenderer(card);
  if (listCells)
    return formatTable(
      [column, ...listSizeHeadings(card), ...listCells(card).map(([heading]) => heading)],
      groups.map((group) => [
        group.label,
        ...formatSizeCells(card, group.rowCount, group.weight),
        ...listCells(group).map(([, text]) => text),
      ]),
    );
  const classLabel = selectClassLabel(card, requestedClass);
  const labels = classLabel === null ? getRenderer(card).listLabels(card) : [classLabel];
  const headings =
    labels.length === 1
      ? [markWeighted(formatOutputHeading(card, labels[0]), card), '95% interval', 'Lift']
      : labels.map((label) => markWeighted(String(label), card));
  const rows = groups.map((group) => [
    group.label,
    ...formatSizeCells(card, group.rowCount, group.weight),
    ...(labels.length === 1
      ? formatOutputCells(group, labels[0])
      : labels.map((label) => formatOutputRate(group, label))),
  ]);
  return formatTable([column, ...listSizeHeadings(card), ...headings], rows);
}

export function formatContrasts(contrasts: readonly Contrast[], card: Weighted): string {
  const lines = contrasts
    .filter(({ beyondChance }) => beyondChance)
    .map(({ description }) => markWeighted(escapeInline(description), card));
  return lines.join('\n') || 'It differs from the rest on no other column beyond chance.';
}

export function formatNextSplits(ranking: Ranking): string {
  const rows = ranking.attributes
    .slice(0, MAX_LISTED_ROWS)
    .map(({ name, gain, threshold, type }) => [name, formatNumber(gain), type === 'number' ? threshold : null]);
  return formatTable(['Next split', markWeighted('Gain', ranking), 'Threshold'], rows);
}

export function formatComparison({ first, second, sharedRows, differences, logRank }: SegmentComparison): string {
  const { rateHeading, formatRate } = getRenderer(first);
  const rows = differences.map((difference) => [
    difference.label ?? rateHeading,
    ...[first, second].map((segment) => formatOutputRate(segment, difference.label)),
    formatDifference(difference, formatRate),
    formatInterval(difference, formatRate),
  ]);
  const size = `${formatCount(second.rowCount, 'row')}, ${formatNumber(sharedRows)} in both`;
  const heading = `Against ${escapeInline(second.description)}: ${size}. * is beyond chance.`;
  return `${heading}\n${formatTable(['', markWeighted('This', first), markWeighted('That', second), 'Difference', '95% interval'], rows)}${logRank ? `\n${formatLogRank(logRank)}` : ''}`;
}

export function formatRowPage({ columns, rows }: RowPage): string {
  const numberedRows = rows.map(({ row, cells }) => [row + 1, ...cells]);
  return formatTable(['Row', ...columns], numberedRows);
}
