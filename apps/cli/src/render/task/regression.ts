import { formatNumber, getNodeEstimates } from '@leafwise/tree-core/internal';
import { formatTable } from '../../terminal/text-table.ts';
import { markWeighted } from '../weights.ts';
import {
  formatLeafWeighting,
  formatNullable,
  formatRateCells,
  formatStatistic,
  type TaskRenderer,
} from './task-renderer.ts';

/** The parts that describe a mean of row values. A score task ranks and explains its splits by one too. */
export const MEAN_RENDERER: Pick<
  TaskRenderer,
  'formatImpurity' | 'listBranchHeadings' | 'listBranchValues' | 'formatOutOfBagError'
> = {
  formatOutOfBagError: (error) => `RMSE ${formatNumber(error)}`,
  formatImpurity: ({ variance }) => `variance ${formatStatistic(variance)}`,
  listBranchHeadings: () => ['Mean'],
  listBranchValues: ({ mean }) => [mean],
};

export const REGRESSION_RENDERER: TaskRenderer<'regression'> = {
  ...MEAN_RENDERER,
  interpretation: 'a number',
  rateHeading: 'Mean',
  permutationMetric: 'Increase in RMSE',
  formatRate: formatNumber,
  listLabels: () => [null],
  formatSummary: ({ mean, deviation, weightType, ...interval }, targetName) =>
    formatTable(
      ['', markWeighted('Mean', { weightType }), '95% interval', 'Lift', 'Deviation'],
      [[targetName, ...formatRateCells({ rate: mean, ...interval }, formatNumber), formatNullable(deviation)]],
    ),
  formatEstimate: ({ estimates }) => formatNumber(estimates[0]),
  formatLeaf: (model, node, sizeText) =>
    `${formatNumber(getNodeEstimates(model.tree, node)[0])}${formatLeafWeighting(model)} (${sizeText})`,
  listGroupHeadings: ({ name }) => [`Mean ${name}`, 'SD'],
  formatGroup: ({ mean, deviation }) => [mean, deviation].map(formatStatistic),
  formatMetrics: ({ rmse, baselineRmse, mae, r2 }) => ({
    RMSE: formatNullable(rmse),
    'RMSE of the mean': formatNullable(baselineRmse),
    MAE: formatNullable(mae),
    'R²': formatNullable(r2),
  }),
  formatDiagnostics: () => [],
};
