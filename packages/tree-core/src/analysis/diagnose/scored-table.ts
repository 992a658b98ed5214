import { findColumn } from '../../table/lookup.ts';
import type { Rows, Table } from '../../table/table.ts';
import type { TargetColumn } from '../../table/target-column.ts';
import type { WeightOptions } from '../../table/weighting.ts';
import type { RowPredictions } from '../../task/definition/row-predictions.ts';
import { getTask } from '../../task/registry.ts';

/** The rows that a diagnosis covers, each with a target value and a prediction. All arrays are indexed by its rows. */
export interface ScoredTable extends Pick<RowPredictions, 'estimates' | 'classes'> {
  readonly table: Table;
  readonly targetColumn: TargetColumn;
  /** The columns that no segment may test: the target, the scores and whatever is derived from either. */
  readonly excludedNames: readonly string[];
  /** The class of interest, or 0 for regression. Null for several classes without one. */
  readonly output: number | null;
  readonly seed: number;
}

/** The predicted and the observed value of one output in each row. For a class, the latter is 0 or 1. */
export function getOutputValues(
  { table, targetColumn, estimates }: ScoredTable,
  output: number,
): Record<'predicted' | 'observed', Float64Array> {
  const outputCount = estimates.length / table.rowCount;
  const { getRowValue } = getTask(targetColumn);
  const [predicted, observed] = [new Float64Array(table.rowCount), new Float64Array(table.rowCount)];
  for (let row = 0; row < table.rowCount; row++) {
    predicted[row] = estimates[row * outputCount + output];
    observed[row] = getRowValue(targetColumn, output, row);
  }
  return { predicted, observed };
}

export function takeEstimates(estimates: Float64Array, outputCount: number, rows: Rows): Float64Array {
  return new Float64Array(rows.length * outputCount).map(
    (_, offset) => estimates[rows[Math.floor(offset / outputCount)] * outputCount + (offset % outputCount)],
  );
}

export function computeWeightedMean({ targetColumn }: ScoredTable, values: Float64Array, rows: Rows): number {
  const weights = targetColumn.weighting?.values;
  let [sum, totalWeight] = [0, 0];
  for (const row of rows) {
    sum += (weights?.[row] ?? 1) * values[row];
    totalWeight += weights?.[row] ?? 1;
  }
  return sum / totalWeight;
}

export function getWeightOptions({ targetColumn: { weighting } }: ScoredTable): WeightOptions {
  return { weight: weighting?.name, weightType: weighting?.type };
}

/** `preferredName`, with a number appended if `table` has such a column. */
export function createColumnName(table: Table, preferredName: string): string {
  let name = preferredName;
  for (let suffix = 2; findColumn(table, name); suffix++) name = `${preferredName} ${suffix}`;
  return name;
}
