import type { SearchOperations } from '../definition/task-definition.ts';
import { estimateEffect, listTreatments } from './effects.ts';
import { getEstimationWeight, TREATMENT_STATS } from './stats.ts';

/** With fewer rows in an arm, an effect is far from normal. */
const MIN_DEGREES = 9;

/** Subgroups are those whose effect differs from that of the other rows, whatever their outcome. */
export const TREATMENT_SEARCH: SearchOperations<'treatment'> = {
  listSearchOutputs: (stats) => listTreatments(stats).map((arm) => arm - 1),
  countInformativeRows: (stats, output) =>
    Math.min(getEstimationWeight(stats, 0), getEstimationWeight(stats, output + 1)),
  getRowValue: ({ scores: { byArm } }, output, row) => byArm[output + 1][row] - byArm[0][row],
  computeZScore(subset, all, output, sign) {
    const [inside, outside] = [subset, TREATMENT_STATS.mergeStats(all, subset, -1)].map((stats) =>
      estimateEffect(stats, output + 1, all),
    );
    if (!inside || !outside || Math.min(inside.degrees, outside.degrees) < MIN_DEGREES) return 0;
    return Math.max(0, (sign * (inside.effect - outside.effect)) / Math.sqrt(inside.variance + outside.variance)) || 0;
  },
};
