import { leafSegments } from '../../analysis/segment/node-segments.ts';
import { getColumnTests } from '../../condition/condition.ts';
import { describeCondition } from '../../condition/describe.ts';
import { printQuery } from '../../condition/print-query.ts';
import type { TreeModel } from '../../model/model.ts';
import { listDefinitions } from '../../model/predict/bind-features.ts';
import type { Estimate } from '../../model/predict/estimate.ts';
import { createNodeWording, describeNodeCondition } from '../../model/predict/node-wording.ts';
import { formatPercent } from '../../statistics/format.ts';
import type { Table } from '../../table/table.ts';
import { getClasses } from '../../task/registry.ts';
import { type Exporter, SINGLE_TREE } from '../exporter.ts';
import { distributesRows } from '../model-terms/fractional-rows.ts';
import { formatPrediction, formatSize } from '../picture/node-cards.ts';
import { getSummaryRenderer } from '../renderers/registry.ts';
import { toSingleLine } from '../text/markup.ts';

export const DISTRIBUTION_NOTE =
  'A row with a missing or unseen value may meet no rule. It is shared among the branches by their training weights.';

/** The model's class probabilities, highest first. */
function formatProbabilities({ target }: TreeModel, { estimates }: Estimate): string[] {
  const classes = getClasses(target);
  const codes = [...classes.keys()]
    .filter((code) => estimates[code] > 0)
    .sort((first, second) => estimates[second] - estimates[first]);
  return codes.length > 0
    ? [`estimated ${codes.map((code) => `${classes[code]} ${formatPercent(estimates[code])}`).join(', ')}`]
    : [];
}

/**
 * One self-contained rule per leaf. If its wording omits missing or unseen values, or names a derived column, the exact
 * query follows.
 */
function renderRules(model: TreeModel, table?: Table): string {
  const wording = createNodeWording(model);
  const rules = leafSegments(model, table).map((leaf) => {
    const description = describeNodeCondition(wording, leaf.id, leaf.condition, undefined, Infinity);
    const isExact =
      description === describeCondition(leaf.condition, undefined, Infinity) &&
      getColumnTests(leaf.condition).every(({ expression }) => !expression);
    const renderer = getSummaryRenderer(leaf);
    const details = renderer.formatPrediction ? renderer.formatDetails(leaf, 0) : formatProbabilities(model, leaf);
    return [
      `Leaf ${leaf.id}${leaf.name ? `: ${leaf.name}` : ''}`,
      `  IF ${description}`,
      `  THEN ${renderer.formatPrediction?.(leaf) ?? `${model.target.name} is ${formatPrediction(leaf)}`}`,
      `  (${[formatSize(leaf), ...details].join('; ')})`,
      ...(isExact ? [] : [`  Exact query: ${printQuery(leaf.condition)}`]),
    ];
  });
  const definitions = listDefinitions(model);
  if (definitions.length > 0) rules.push(['Derived columns', ...definitions.map((definition) => `  ${definition}`)]);
  if (distributesRows(model.tree)) rules.push([DISTRIBUTION_NOTE]);
  return `${rules.map((lines) => lines.map(toSingleLine).join('\n')).join('\n\n')}\n`;
}

export const RULES_EXPORTER: Exporter<TreeModel> = {
  ...SINGLE_TREE,
  mediaType: 'text/plain',
  extension: 'txt',
  write: (model, { table }) => renderRules(model, table),
};
