import { formatNumber } from '../../statistics/format.ts';
import { computeRange } from '../../statistics/range.ts';
import { formatInterval, formatLift, formatOptional, type SummaryRenderer } from './summary-renderer.ts';

export const REGRESSION_RENDERER: SummaryRenderer<'regression'> = {
  formatDetails: ({ mean, weightType }) =>
    mean === null ? [] : [`${weightType ? 'weighted ' : ''}mean ${formatNumber(mean)}`],
  describeOutput: ({ mean, rowCount, missingTarget }) => ({
    text: formatOptional(mean, formatNumber),
    rate: mean,
    countText: formatNumber(rowCount - missingTarget),
  }),
  createBarLayout(summaries) {
    const { min, max } = computeRange(Float64Array.from(summaries, ({ mean }) => mean ?? Number.NaN));
    // Halved, so that the range cannot overflow.
    return ({ mean }) => [
      { fraction: mean === null ? 0 : (mean / 2 - min / 2) / (max / 2 - min / 2 || 1), colorIndex: 0 },
    ];
  },
  barLegend: 'bars run from the lowest mean to the highest',
  createTable: (summary) => ({
    headers: [summary.weightType ? 'Weighted mean' : 'Mean', '95% interval', 'Standard deviation', 'Lift'],
    rows: [
      [
        formatOptional(summary.mean, formatNumber),
        formatInterval(summary, formatNumber),
        formatOptional(summary.deviation, formatNumber),
        formatLift(summary.lift),
      ],
    ],
  }),
};
