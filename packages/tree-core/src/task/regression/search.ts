import { computeSum } from '../../statistics/impurity.ts';
import { isMissing, isNumeric } from '../../table/table.ts';
import type { LeakOperations, SearchOperations } from '../definition/task-definition.ts';
import { WEIGHT } from './layout.ts';
import { REGRESSION_STATS, toMeanSample } from './stats.ts';

/** Rows are compared this many quantiles apart, so that rounding does not reverse their order but any real noise does. */
const MONOTONICITY_STEP_COUNT = 200;

export const REGRESSION_SEARCH: SearchOperations<'regression'> & LeakOperations<'regression'> = {
  listSearchOutputs: () => [0],
  countInformativeRows: (stats) => stats[WEIGHT],
  getRowValue: ({ values }, _output, row) => values[row],
  computeZScore(subset, all, _output, sign) {
    const [inside, outside] = [subset, REGRESSION_STATS.mergeStats(all, subset, -1)].map(toMeanSample);
    // The larger deviation guards against skew: a long tail inside the subset, or one that it happens to miss.
    const [insideError, outsideError] = [inside, outside].map(
      ({ deviation, total }) => Math.max(deviation, toMeanSample(all).deviation) / Math.sqrt(total),
    );
    return Math.max(0, (sign * (inside.mean - outside.mean)) / Math.hypot(insideError, outsideError)) || 0;
  },
  computeConstantError(values) {
    const mean = computeSum(values) / values.length;
    return values.reduce((sum, value) => sum + (value - mean) ** 2, 0);
  },
  maxLeakErrorFraction: 0.01,
  // The target is a strictly monotonic function of the column, such as another unit or a logarithm, up to rounding.
  isRestatedBy({ values }, column, sample) {
    if (!isNumeric(column)) return false;
    const rows = sample.filter((row) => !isMissing(column, row));
    const stride = Math.ceil(rows.length / MONOTONICITY_STEP_COUNT);
    const signs: number[] = [];
    for (let index = stride; index < rows.length; index += stride) {
      const [previous, row] = [rows[index - stride], rows[index]];
      if (column.values[row] > column.values[previous]) signs.push(Math.sign(values[row] - values[previous]));
    }
    return Math.abs(computeSum(signs)) > 0.98 * signs.length;
  },
};
