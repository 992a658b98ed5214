import { allocateSharedFloat64 } from '../../runtime/allocation.ts';
import { computeSum } from '../../statistics/impurity.ts';
import { appendRows } from '../../table/append-rows.ts';
import { getColumn } from '../../table/lookup.ts';
import { takeRows } from '../../table/rows.ts';
import type { Column, Table } from '../../table/table.ts';
import type { TargetColumn } from '../../table/target-column.ts';
import { createEmptyTargetError, selectRowsWithTarget } from '../../table/target-column.ts';
import { expandObservations } from '../../task/observations.ts';
import { getTask } from '../../task/registry.ts';

/** The rows of one period that have a target value and a positive weight. */
export interface PeriodRows {
  readonly table: Table;
  /** The target as a number: its value, or 1 for the class of interest and 0 for any other. */
  readonly values: Float64Array;
  /** Their mean is 1. */
  readonly weights: Float64Array;
}

/** Two periods in one table of the searched columns. */
export interface Periods extends PeriodRows {
  /** The rows below this index are the earlier period. */
  readonly beforeCount: number;
}

export function normalizeWeights(weights: Float64Array): Float64Array {
  const scale = weights.length / computeSum(weights);
  return scale === 1 ? weights : weights.map((weight) => weight * scale);
}

/** Frequency weights become repeated rows. Throws `EMPTY_TARGET` if no row has a target value. */
export function readPeriodRows(sourceTable: Table, sourceTarget: TargetColumn, output: number): PeriodRows {
  const { table, targetColumn, rows } = expandObservations(
    sourceTable,
    sourceTarget,
    selectRowsWithTarget(sourceTarget),
  );
  if (rows.length === 0) throw createEmptyTargetError(sourceTarget);
  const { getRowValue } = getTask(targetColumn);
  const values = new Float64Array(rows.length);
  const weights = new Float64Array(rows.length);
  for (let index = 0; index < rows.length; index++) {
    values[index] = getRowValue(targetColumn, output, rows[index]);
    weights[index] = targetColumn.weighting?.values[rows[index]] ?? 1;
  }
  return {
    table: rows.length < table.rowCount ? takeRows(table, rows) : table,
    values,
    weights: normalizeWeights(weights),
  };
}

function concatenate(first: Float64Array, second: Float64Array): Float64Array {
  const values = allocateSharedFloat64(first.length + second.length);
  values.set(first);
  values.set(second, first.length);
  return values;
}

/** Both tables must have the columns `names`, with the same types. */
export function stackPeriods(before: PeriodRows, after: PeriodRows, names: readonly string[]): Periods {
  // Without its definition a derived column is selected by its own values, so the raw columns are not needed.
  const columns = names.map((name): Column => ({ ...getColumn(before.table, name), derivation: undefined }));
  return {
    table: appendRows({ rowCount: before.table.rowCount, columns }, after.table),
    values: concatenate(before.values, after.values),
    weights: concatenate(before.weights, after.weights),
    beforeCount: before.table.rowCount,
  };
}
