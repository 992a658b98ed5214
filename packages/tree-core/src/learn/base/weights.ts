import { allocateSharedFloat64 } from '../../runtime/allocation.ts';
import { expandFrequencies } from '../../table/expand-frequencies.ts';
import { createRowRange } from '../../table/rows.ts';
import type { Rows, Table } from '../../table/table.ts';
import { computeEffectiveScale, type Weighting } from '../../table/weighting.ts';

/** The number of fractional bits that weights summing to `total` can have while all their sums stay exact. */
export function computeExactFractionBits(total: number): number {
  return Math.max(0, 51 - Math.ceil(Math.log2(total)));
}

/** Scales weights and rounds them to `fractionBits` fractional bits. A positive weight stays positive. */
export function roundWeights(weights: ArrayLike<number>, fractionBits: number, scale = 1): Float64Array {
  const inverseUnit = 2 ** fractionBits;
  const rounded = allocateSharedFloat64(weights.length);
  for (let index = 0; index < weights.length; index++) {
    if (weights[index] > 0)
      rounded[index] = Math.max(1, Math.round(weights[index] * scale * inverseUnit)) / inverseUnit;
  }
  return rounded;
}

/** The table, rows and weights that a learner sees. */
export interface WeightedRows {
  /** The caller's table or, with frequency weights, its expansion. All rows and weights refer to this table. */
  readonly table: Table;
  /** The caller's row that each row of an expanded table repeats; null if `table` is the caller's. */
  readonly sourceRows: Rows | null;
  /** The training rows. Each has a target value and a positive weight. */
  readonly rows: Rows;
  /** Indexed by row, on a fixed-point grid; null if all are 1. */
  readonly weights: Float64Array | null;
  /** The factor that the caller's weights were multiplied by. */
  readonly weightScale: number;
}

/**
 * A learner takes weight as a number of observations, in its minimum leaf size and its tests. So sampling weights are
 * scaled to sum to the effective sample size, and frequencies to a mean of at least 1. With class weights, each kind
 * gets half of the fractional bits.
 */
export function applyWeighting(
  table: Table,
  rows: Rows,
  { type, values }: Weighting,
  { keepsRows, hasClassWeights }: { keepsRows: boolean; hasClassWeights: boolean },
): WeightedRows {
  const total = rows.reduce((sum, row) => sum + values[row], 0);
  const weightScale = type === 'sampling' ? computeEffectiveScale(values, rows) : Math.max(1, rows.length / total);
  const fractionBits = computeExactFractionBits(total * weightScale) >> Number(hasClassWeights);
  const weights = roundWeights(values, fractionBits, weightScale);
  if (type === 'sampling' || keepsRows) return { table, sourceRows: null, rows, weights, weightScale };
  const expanded = expandFrequencies(table, rows, weights);
  return { ...expanded, rows: createRowRange(expanded.table.rowCount), weightScale };
}
