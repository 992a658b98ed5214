import { ValueSorter } from '../../runtime/value-sorter.ts';
import { findFirstIndex } from '../../statistics/bisect.ts';
import { computeQuantile } from '../../statistics/quantiles.ts';
import { filterRows } from '../../table/rows.ts';
import type { NumericColumn, Rows } from '../../table/table.ts';
import type { Weighting } from '../../table/weighting.ts';
import { toMeanSample } from '../../task/regression/stats.ts';
import { computeGroupStats, getEffectiveStats, getTotalWeight } from '../../task/target-stats.ts';
import type { NumberSummary } from './number-summary.ts';

/** The weighted mean, deviation and quartiles of a column. With frequency weights they are those of the repeated rows. */
export function summarizeWeightedNumbers(
  { name, values }: NumericColumn,
  weighting: Weighting,
  scopeRows: Rows,
): Omit<NumberSummary, 'min' | 'max'> | null {
  const rows = filterRows(scopeRows, (row) => weighting.values[row] > 0 && !Number.isNaN(values[row]));
  if (rows.length === 0) return null;
  const column = { task: 'regression', name, values, weighting } as const;
  const [stats] = computeGroupStats(column, new Int32Array(rows.length), 1, rows);
  const { total, mean, deviation } = toMeanSample(getEffectiveStats(column, stats));
  const sorted = { values: Float64Array.from(rows, (row) => values[row]), positions: rows };
  new ValueSorter().sort(sorted, 0, rows.length);
  const totalWeight = getTotalWeight(stats);
  // Ranks count observations: units of a frequency, or rows of average weight.
  const scale = weighting.type === 'sampling' ? rows.length / totalWeight : Math.max(1, rows.length / totalWeight);
  const cumulative = new Float64Array(rows.length);
  for (let index = 0; index < rows.length; index++)
    cumulative[index] = (cumulative[index - 1] ?? 0) + weighting.values[rows[index]] * scale;
  const getValueAtRank = (rank: number): number =>
    sorted.values[findFirstIndex(rows.length - 1, (index) => cumulative[index] > rank + 0.5)];
  const [q1, median, q3] = [0.25, 0.5, 0.75].map((probability) =>
    computeQuantile(totalWeight * scale, probability, getValueAtRank),
  );
  return { mean, deviation: total > 1 ? deviation : null, q1, median, q3 };
}
