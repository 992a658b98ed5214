import {
  decideClass,
  formatNumber,
  formatPercent,
  getDecisionCosts,
  getNodeCounts,
  getNodeEstimates,
} from '@leafwise/tree-core/internal';
import { escapeInline } from '../../terminal/output.ts';
import { formatTable } from '../../terminal/text-table.ts';
import { formatSizeCells, listSizeHeadings, markWeighted } from '../weights.ts';
import {
  formatLeafWeighting,
  formatNullable,
  formatRateCells,
  formatStatistic,
  type TaskRenderer,
} from './task-renderer.ts';

/** Resampling rescales sampling weights, so their sums are not on the scale of the column. */
const SUPPORT_HEADINGS = { none: 'Rows', frequency: 'Weight', sampling: 'Relative weight' };

export const CLASSIFICATION_RENDERER: TaskRenderer<'classification'> = {
  interpretation: 'classes',
  rateHeading: 'Rate',
  permutationMetric: 'Increase in Brier',
  formatRate: formatPercent,
  listLabels: ({ classes }) => classes.map(({ label }) => label),
  formatSummary: (summary, targetName) =>
    formatTable(
      [targetName, ...listSizeHeadings(summary), markWeighted('Probability', summary), '95% interval', 'Lift'],
      summary.classes.map(({ label, count, weight, probability, ...interval }) => [
        label,
        ...formatSizeCells(summary, count, weight),
        ...formatRateCells({ rate: probability, ...interval }, formatPercent),
      ]),
    ),
  formatEstimate: ({ prediction, estimates }, { classes }) =>
    `${escapeInline(String(prediction))} (${formatPercent(estimates[classes.indexOf(String(prediction))])})`,
  formatLeaf(model, node, sizeText) {
    const { tree, target } = model;
    const estimates = getNodeEstimates(tree, node);
    const counts = getNodeCounts(tree, node);
    const code = decideClass(getDecisionCosts(model), estimates, 0, estimates.length);
    const probability = formatPercent(estimates[code]) + formatLeafWeighting(model);

    return `${escapeInline(target.classes[code])} ${probability} (${formatNumber(counts[code])} of ${sizeText})`;
  },
  formatOutOfBagError: (error) => `error ${formatPercent(error)}`,
  formatImpurity: ({ entropy, unit, gini }) => `entropy ${entropy?.toFixed(6)} ${unit}, Gini ${gini?.toFixed(6)}`,
  listBranchHeadings: ({ classes }) => classes,
  listBranchValues: ({ counts }) => counts,
  listGroupHeadings: ({ classes }) => classes,
  formatGroup: ({ classWeights, weight: total }) =>
    (classWeights ?? []).map((weight) => `${formatStatistic(weight)} (${formatPercent(weight / total || 0)})`),
  formatMetrics: ({ accuracy, baselineAccuracy, kappa, logLoss, brier, auc, expectedCost, baselineCost }) => ({
    ...(expectedCost !== null && {
      'Expected cost': formatNumber(expectedCost),
      'Best constant rule': formatNullable(baselineCost),
    }),
    Accuracy: formatNullable(accuracy, formatPercent),
    'Majority class': formatNullable(baselineAccuracy, formatPercent),
    Kappa: formatNullable(kappa),
    'Log-loss': formatNullable(logLoss),
    Brier: formatNullable(brier),
    AUC: formatNullable(auc),
  }),
  formatDiagnostics: ({ classes, confusion, weightType }) => [
    formatTable(
      [
        'Class',
        SUPPORT_HEADINGS[weightType ?? 'none'],
        'Precision',
        'Recall',
        'F1',
        'AUC',
        'KS',
        'Avg. precision',
        'Best threshold',
      ],
      classes.map(({ label, support, precision, recall, f1, auc, ks, averagePrecision, bestThreshold }) => [
        label,
        formatNumber(support),
        ...[precision, recall].map((value) => formatNullable(value, formatPercent)),
        ...[f1, auc, ks, averagePrecision, bestThreshold].map((value) => formatNullable(value)),
      ]),
    ),
    formatTable(
      [markWeighted('Actual \\ predicted', { weightType }), ...classes.map(({ label }) => label)],
      confusion.map((counts, actual) => [classes[actual].label, ...counts.map((count) => formatNumber(count))]),
    ),
  ],
};
