import { createBinnedFeatures } from '../../split/input/binned-feature.ts';
import { computeSum } from '../../statistics/impurity.ts';
import { computeRange } from '../../statistics/range.ts';
import { computeChiSquareTail, DEFAULT_SIGNIFICANCE_LEVEL } from '../../statistics/significance.ts';
import { computeQuantileThresholds } from '../../table/binning/quantile-thresholds.ts';
import { createRowRange } from '../../table/rows.ts';
import type { Column, Rows } from '../../table/table.ts';
import { isNumeric } from '../../table/table.ts';
import { sumGroupWeights } from '../../task/target-stats.ts';
import { groupColumn } from '../profile/grouping.ts';
import type { Periods } from './periods.ts';

const BIN_COUNT = 10;
/** Rarer labels form one group. */
const MAX_LABEL_COUNT = 50;
/** The weight added to each group, so that one that is empty in a period has a finite index. */
const SMOOTHING = 0.5;

/** How much the distribution of one column differs between the periods. */
export interface ColumnStability {
  readonly name: string;
  /** The population stability index. Above 0.1 is commonly taken as a shift, and above 0.25 as a large one. */
  readonly psi: number;
  /** The fraction of the two distributions that coincides. */
  readonly overlap: number;
  /** Corrected for the number of columns. */
  readonly beyondChance: boolean;
}

/** The weight of each group in each period. The groups are the earlier period's deciles, or labels, and missing values. */
function sumPeriodGroups(column: Column, { weights, beforeCount }: Periods, beforeRows: Rows): Float64Array[] {
  const { groups, groupCount } = groupRows(column, beforeRows);
  return [
    sumGroupWeights(groups.subarray(0, beforeCount), groupCount, weights),
    sumGroupWeights(groups.subarray(beforeCount), groupCount, weights.subarray(beforeCount)),
  ];
}

function groupRows(column: Column, beforeRows: Rows): { groups: Int32Array; groupCount: number } {
  if (!isNumeric(column)) {
    const { groups, groupByRow } = groupColumn(column, { labels: MAX_LABEL_COUNT });
    return { groups: groupByRow, groupCount: groups.length };
  }
  const thresholds = computeQuantileThresholds(column, beforeRows, BIN_COUNT);
  // Later values above the earlier range get their own group, as those of a date do.
  const { max } = computeRange(column.values.subarray(0, beforeRows.length));
  const [{ bins }] = createBinnedFeatures(
    [column],
    new Map([[column.name, max > (thresholds.at(-1) ?? -Infinity) ? [...thresholds, max] : thresholds]]),
  );
  return { groups: new Int32Array(bins), groupCount: BIN_COUNT + 2 };
}

/** The columns by descending population stability index. */
export function rankColumnsByStability(periods: Periods): ColumnStability[] {
  const { table, beforeCount, weights } = periods;
  const beforeRows = createRowRange(beforeCount);
  // The sum of the reciprocals of Kish's effective sample sizes.
  const variance = computeSum(
    [weights.subarray(0, beforeCount), weights.subarray(beforeCount)].map(
      (part) => part.reduce((sum, weight) => sum + weight * weight, 0) / part.length ** 2,
    ),
  );
  return table.columns
    .map((column): ColumnStability => {
      const [before, after] = sumPeriodGroups(column, periods, beforeRows);
      const groups = [...before.keys()].filter((group) => before[group] + after[group] > 0);
      const [first, second] = [before, after].map((sums) => {
        const total = computeSum(sums) + SMOOTHING * groups.length;
        return groups.map((group) => (sums[group] + SMOOTHING) / total);
      });
      const psi = computeSum(first.map((share, index) => (second[index] - share) * Math.log(second[index] / share)));
      const pValue = computeChiSquareTail(psi / variance, groups.length - 1);
      return {
        name: column.name,
        psi,
        overlap: computeSum(first.map((share, index) => Math.min(share, second[index]))),
        beyondChance: pValue * table.columns.length < DEFAULT_SIGNIFICANCE_LEVEL,
      };
    })
    .sort((first, second) => second.psi - first.psi);
}
