import { classColor } from '../../analysis/layout/class-color.ts';
import { leafSegments } from '../../analysis/segment/node-segments.ts';
import { type Segment, segmentCard } from '../../analysis/segment/segment.ts';
import type { Condition } from '../../condition/condition.ts';
import { getModelTargetOptions } from '../../learn/resolve-target.ts';
import { CLASS_OPTIONS } from '../../model/class-of-interest.ts';
import { type Model, requireTree, type TreeModel } from '../../model/model.ts';
import type { Estimate } from '../../model/predict/estimate.ts';
import { createOptionError } from '../../runtime/errors.ts';
import { type OptionValues, parseOptions } from '../../runtime/options.ts';
import { formatCount, formatPercent } from '../../statistics/format.ts';
import type { Table } from '../../table/table.ts';
import type { TargetSummary } from '../../task/definition/results.ts';
import { resolveWeightOptions } from '../../task/read-target.ts';
import { hasScoreTask } from '../../task/registry.ts';
import { type Exporter, SINGLE_TREE } from '../exporter.ts';
import { distributesRows } from '../model-terms/fractional-rows.ts';
import { formatPrediction, formatSize } from '../picture/node-cards.ts';
import { getSummaryRenderer } from '../renderers/registry.ts';
import type { BarSegment } from '../renderers/summary-renderer.ts';
import { formatSuppressedRows, isSmallSummary, REPORT_OPTIONS } from '../renderers/suppression.ts';
import { DISTRIBUTION_NOTE } from '../rules/rules.ts';
import { escapeDisplayText } from '../text/markup.ts';
import { renderPage, renderTable } from './page.ts';
import { renderTreeFigures } from './tree-figures.ts';

export interface ReportOptions extends OptionValues<typeof REPORT_OPTIONS & typeof CLASS_OPTIONS> {
  readonly title: string;
  /** The rows to count. Without it, the training counts are shown. */
  readonly table?: Table;
  /** Saved segments, which require `table`. */
  readonly segments?: readonly { readonly name: string; readonly condition: Condition }[];
}

const STYLE = `
.cards { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(28rem, 100%), 1fr)); gap: 1rem; }
article { padding: .9rem 1rem; border: 1px solid #d5dbe2; border-radius: 8px; break-inside: avoid; }
.bar { width: 5rem; margin-left: auto; height: .6rem; background: #e8ecf0; } .bar div { height: 100%; }
@media print { .cards { display: block; } article { margin-bottom: .6rem; } }`;

const EFFECT_NOTE =
  "A leaf's effects are doubly robust estimates from rows that did not choose it, so they differ from the arms' observed outcomes. Causes that are not in the table are not covered.";

function renderCell(cell: string | BarSegment): string {
  if (typeof cell === 'string') return escapeDisplayText(cell);
  return `<div class="bar"><div style="width:${(cell.fraction * 100).toFixed(1)}%;background:${classColor(cell.colorIndex)}"></div></div>`;
}

function renderSummaryTable(summary: TargetSummary, minCount: number): string {
  const { headers, rows } = getSummaryRenderer(summary).createTable(summary, minCount);
  return renderTable(
    headers,
    rows.map((row) => row.map(renderCell)),
  );
}

function renderCard(heading: string, segment: Segment, minCount: number): string {
  const size = `${formatSize(segment)} · ${formatPercent(segment.weightShare)} of all`;
  const statistics = isSmallSummary(segment, minCount)
    ? `<p class="muted">${formatSuppressedRows(minCount)}</p>`
    : `<p class="muted">${size}</p>${renderSummaryTable(segment, minCount)}`;
  return `<article><h3>${escapeDisplayText(heading)}</h3><p>${escapeDisplayText(segment.description)}</p>${statistics}</article>`;
}

function renderSavedSegments(
  { target, settings }: TreeModel,
  { table, segments = [] }: ReportOptions,
  minCount: number,
): string {
  if (segments.length === 0) return '';
  if (!table) throw createOptionError('table', `is required to count the report's ${segments.length} segments.`);
  const cards = segments.map(({ name, condition }) =>
    renderCard(
      name,
      segmentCard(table, condition, {
        ...getModelTargetOptions({ target, settings }),
        ...resolveWeightOptions(table, settings),
      }),
      minCount,
    ),
  );
  return `<h2>Saved segments</h2>\n<div class="cards">${cards.join('\n')}</div>`;
}

/**
 * A self-contained page without scripts. It contains aggregates, never rows. Throws unless the model is a single tree.
 */
export function htmlReport(model: Model, options: ReportOptions): string {
  const { minCount, class: requestedClass } = parseOptions(
    { ...REPORT_OPTIONS, ...CLASS_OPTIONS },
    options,
    'title',
    'table',
    'segments',
  );
  const tree = requireTree(model);
  const { table } = options;

  const { shown = [], omitted = [] } = Object.groupBy(leafSegments(tree, table), (leaf) =>
    isSmallSummary(leaf, minCount) ? 'omitted' : 'shown',
  );
  const describePrediction = (leaf: Estimate): string =>
    getSummaryRenderer(tree.target).formatPrediction?.(leaf) ?? `predicts ${formatPrediction(leaf)}`;
  const leaves = shown.map((leaf) =>
    renderCard(`${leaf.name ?? `Leaf ${leaf.id}`}: ${describePrediction(leaf)}`, leaf, minCount),
  );
  const notes = [
    `Counts are of ${table ? "the table's rows" : model.origin ? 'the rows that the model was imported with' : 'the training rows'}. The intervals of the leaves account for the search that selected them.${hasScoreTask(tree.target) ? '' : ' Lift is a rate or mean over that of all rows.'}`,
    ...(tree.target.task === 'treatment' ? [EFFECT_NOTE] : []),
    ...(minCount > 1
      ? [
          `Counts under ${minCount} rows are suppressed${omitted.length > 0 ? `, and with them ${formatCount(omitted.length, 'leaf', 'leaves')}` : ''}.`,
        ]
      : []),
    ...(distributesRows(tree.tree) ? [DISTRIBUTION_NOTE] : []),
  ];
  return renderPage(options.title, STYLE, [
    ...notes.map((note) => `<p class="muted">${escapeDisplayText(note)}</p>`),
    '<h2>Tree</h2>',
    renderTreeFigures(tree, { table, minCount, class: requestedClass }),
    renderSavedSegments(tree, options, minCount),
    '<h2>Leaves</h2>',
    `<div class="cards">${leaves.join('\n')}</div>`,
  ]);
}

export const HTML_EXPORTER: Exporter<TreeModel> = {
  ...SINGLE_TREE,
  mediaType: 'text/html',
  extension: 'html',
  viewOptions: ['class'],
  write: (model, { table, minCount, class: requestedClass }) =>
    htmlReport(model, { title: `Tree for ${model.target.name}`, table, minCount, class: requestedClass }),
};
