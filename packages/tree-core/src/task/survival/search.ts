import { computeLogRankScores } from '../../statistics/log-rank.ts';
import type { SearchOperations } from '../definition/task-definition.ts';
import { countObservedEvents, getLifeTable, SURVIVAL_STATS } from './stats.ts';
import { computePoissonDeviance } from './tree.ts';

/** Subgroups are searched and confirmed by the log-rank test, which compares whole curves. */
export const SURVIVAL_SEARCH: SearchOperations<'survival'> = {
  listSearchOutputs: () => [0],
  countInformativeRows: countObservedEvents,
  getRowValue: ({ codes, residuals }, _output, row) => residuals[codes[row]],
  // The smaller of the log-rank statistic and the Poisson deviance, since the former overstates a few early events.
  computeZScore(subset, all, _output, sign) {
    const groups = [subset, Float64Array.from(SURVIVAL_STATS.mergeStats(all, subset, -1))];
    const { scores, covariance } = computeLogRankScores(groups.map(getLifeTable));
    const statistic = Math.min(scores[0] ** 2 / covariance[0][0], computePoissonDeviance(all, groups));
    return scores[0] * sign > 0 ? Math.sqrt(statistic) || 0 : 0;
  },
};
