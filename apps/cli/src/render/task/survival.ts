import type { Estimate, LogRankTest, Target, TargetSummary } from '@leafwise/tree-core';
import { formatCount, formatNumber, formatPercent, getNodeEstimates } from '@leafwise/tree-core/internal';
import { formatTable } from '../../terminal/text-table.ts';
import { markWeighted } from '../weights.ts';
import { MEAN_RENDERER } from './regression.ts';
import type { TaskRenderer } from './task-renderer.ts';
import { formatInterval, formatLeafWeighting, formatNullable, formatStatistic } from './task-renderer.ts';

const formatRisk = (risk: number): string => `${formatNumber(risk, 3)}×`;

function formatMedian(median: number | null): string {
  return median === null || Number.isNaN(median) ? 'not reached' : formatNumber(median);
}

function listCells({ survival, weightType }: TargetSummary<'survival'>): [string, string][] {
  return [
    ['Events', formatNumber(survival.eventCount)],
    ['Median', survival.curve.length > 0 ? formatMedian(survival.median) : '-'],
    [
      markWeighted(`Survival at ${formatNumber(survival.horizon)}`, { weightType }),
      formatNullable(survival.probability, formatPercent),
    ],
    ['95% interval', formatInterval(survival, formatPercent)],
    ['Restricted mean', formatNullable(survival.restrictedMean)],
  ];
}

function formatEstimate(
  { estimates: [risk, survival, median] }: Pick<Estimate, 'estimates'>,
  { horizon }: Target<'survival'>,
): string {
  return `risk ${formatRisk(risk)}, survival at ${formatNumber(horizon)} ${formatPercent(survival)}, median ${formatMedian(median)}`;
}

export function formatLogRank({ chiSquare, degrees, pValue }: LogRankTest): string {
  const significance = pValue < 1e-4 ? 'p < 0.0001' : `p = ${formatNumber(pValue, 2)}`;
  return `Log-rank test: chi-square ${formatNumber(chiSquare)} on ${formatCount(degrees, 'degree')} of freedom, ${significance}.`;
}

export const SURVIVAL_RENDERER: TaskRenderer<'survival'> = {
  ...MEAN_RENDERER,
  interpretation: 'a duration',
  rateHeading: 'Event by the horizon',
  permutationMetric: 'Increase in Brier',
  formatRate: formatPercent,
  listLabels: () => [null],
  formatSummary(summary, targetName) {
    const cells = listCells(summary);
    return formatTable(['', ...cells.map(([heading]) => heading)], [[targetName, ...cells.map(([, text]) => text)]]);
  },
  listCells,
  describeEstimate: () => ({ heading: 'Risk', format: (risk) => formatNumber(risk, 3) }),
  formatEstimate,
  formatLeaf: (model, node, sizeText) =>
    `${formatEstimate({ estimates: [...getNodeEstimates(model.tree, node)] }, model.target)}${formatLeafWeighting(model)} (${sizeText})`,
  listGroupHeadings: ({ name, horizon }) => [`Mean ${name} up to ${formatNumber(horizon)}`],
  formatGroup: ({ mean }) => [formatStatistic(mean)],
  formatMetrics: ({ concordance, brier, baselineBrier }) => ({
    Concordance: formatNullable(concordance),
    'Brier at the horizon': formatNullable(brier),
    'Brier of one curve': formatNullable(baselineBrier),
  }),
  formatDiagnostics: () => [],
};
