import { formatNumber, formatPercent } from '../../statistics/format.ts';
import type { SurvivalSummary, TargetSummary } from '../../task/definition/results.ts';
import { RISK } from '../../task/survival/tree.ts';
import type { SummaryRenderer } from './summary-renderer.ts';
import { formatInterval, formatLift, formatOptional } from './summary-renderer.ts';
import { isSuppressed } from './suppression.ts';

/** The curve of a few events, or of all rows but a few, would reveal their times. */
function isWithheld(
  { survival, rowCount, missingTarget, weightType }: TargetSummary<'survival'>,
  minCount: number,
): boolean {
  const counts = [survival.eventCount, rowCount - missingTarget - survival.eventCount];
  return weightType !== 'frequency' && counts.some((count) => isSuppressed(count, minCount));
}

function formatMedian({ median }: SurvivalSummary): string {
  return median === null ? 'not reached' : formatNumber(median);
}

export const SURVIVAL_RENDERER: SummaryRenderer<'survival'> = {
  formatDetails(summary, minCount) {
    if (isWithheld(summary, minCount)) return [];
    const { probability, horizon } = summary.survival;
    return [
      `survival at ${formatNumber(horizon)}: ${formatOptional(probability, formatPercent)}`,
      `median ${formatMedian(summary.survival)}`,
    ];
  },
  formatPrediction: ({ estimates }) => `Risk ${formatLift(estimates[RISK])}`,
  createBarLayout: (_, minCount) => (summary) =>
    isWithheld(summary, minCount) ? [] : [{ fraction: summary.survival.probability ?? 0, colorIndex: 0 }],
  getCurve: (summary, minCount) => (isWithheld(summary, minCount) ? [] : summary.survival.curve),
  barLegend: 'marks show survival, from 0 to 100%',
  createTable(summary, minCount) {
    const { survival } = summary;
    const headers = [
      'Events',
      'Median',
      `Survival at ${formatNumber(survival.horizon)}`,
      '95% interval',
      'Restricted mean',
    ];
    const cells = [
      formatNumber(survival.eventCount),
      formatMedian(survival),
      formatOptional(survival.probability, formatPercent),
      formatInterval(survival, formatPercent),
      formatOptional(survival.restrictedMean, formatNumber),
    ];
    return { headers, rows: [isWithheld(summary, minCount) ? cells.map(() => '–') : cells] };
  },
};
