import {
  formatCandidateName,
  listScoreColumns,
  selectExplainedCandidates,
} from '../../analysis/rank/candidate-table.ts';
import { formatDecimal } from '../../analysis/rank/formulas.ts';
import type { BranchReport } from '../../analysis/rank/split-report.ts';
import type { SolutionNode, WorkedSolution } from '../../analysis/rank/worked-solution.ts';
import type { WorkedSteps } from '../../analysis/rank/worked-steps.ts';
import type { TreeModel } from '../../model/model.ts';
import type { Table } from '../../table/table.ts';
import { formatOptional } from '../renderers/summary-renderer.ts';
import { escapeDisplayText } from '../text/markup.ts';
import { renderPage, renderTable } from './page.ts';
import { renderTreeFigures } from './tree-figures.ts';

const STYLE = `
body { max-width: 56rem; } .tree svg { max-width: 100%; }
section { margin-top: 1.6rem; border-top: 1px solid #d5dbe2; }
section h2 { margin: .9rem 0 .3rem; font-size: 1.25em; } h3 { margin-top: .9rem; font-size: 1em; break-after: avoid; }
table { width: auto; min-width: 16rem; margin-bottom: .4rem; } th, td { padding-left: 1.4rem; }
thead { border-bottom: 1px solid #d5dbe2; }
.formula { margin: .1rem 0; padding-left: 2em; text-indent: -2em; font-size: .92em; }
.conclusion { margin-top: .6rem; font-weight: bold; break-before: avoid; }
.calculation, .leaf, tr { break-inside: avoid; }`;

function renderFormulas(formulas: readonly string[]): string {
  return formulas.map((formula) => `<p class="formula">${escapeDisplayText(formula)}</p>`).join('\n');
}

/** One row per group: its class counts or its mean, and its total. */
function renderGroups(heading: string, classes: readonly string[], groups: readonly BranchReport[]): string {
  const hasMean = classes.length === 0;
  const rows = groups.map(({ label, counts, mean, weight }) => [
    escapeDisplayText(label),
    ...[...(hasMean ? [mean] : counts), weight].map((value) => formatOptional(value, formatDecimal)),
  ]);
  return renderTable([heading, ...(hasMean ? ['Mean'] : classes), 'Total'], rows);
}

function renderCandidates(steps: WorkedSteps): string {
  const columns = listScoreColumns(steps);
  const rows = steps.candidates.map((candidate) => [
    escapeDisplayText(formatCandidateName(candidate, steps.isManual)),
    ...columns.map(({ key }) => formatOptional(candidate[key], formatDecimal)),
  ]);
  return renderTable(['Column', ...columns.map(({ title }) => title)], rows);
}

function renderNode({ heading, conclusion, isLeaf, steps }: SolutionNode): string {
  const calculations = (isLeaf ? [] : selectExplainedCandidates(steps.candidates)).map(
    ({ name, branches, formulas }) =>
      `<div class="calculation"><h3>Split on ${escapeDisplayText(name)}</h3>${renderGroups('Branch', steps.classes, branches)}${renderFormulas(formulas)}</div>`,
  );
  return [
    `<section${isLeaf ? ' class="leaf"' : ''}><h2>${escapeDisplayText(heading)}</h2>`,
    renderGroups('Rows', steps.classes, [{ ...steps, label: 'This node' }]),
    renderFormulas([steps.formula]),
    ...calculations,
    steps.candidates.length > 0 ? `<h3>Candidates</h3>${renderCandidates(steps)}` : '',
    `<p class="conclusion">${escapeDisplayText(conclusion)}</p></section>`,
  ].join('\n');
}

/**
 * The worked solution of `model` as a self-contained, printable page without scripts. No count is suppressed. `schema`
 * words the branch labels of its picture, which shows the training counts.
 */
export function htmlSolution(model: TreeModel, { method, nodes }: WorkedSolution, schema?: Table): string {
  return renderPage(`Worked solution: ${model.settings.algorithm} for ${model.target.name}`, STYLE, [
    `<p>${escapeDisplayText(method)}</p>`,
    ...nodes.map(renderNode),
    '<h2>The resulting tree</h2>',
    renderTreeFigures(model, { schema }),
  ]);
}
