import { allocateSharedFloat64 } from '../../runtime/allocation.ts';
import { computeSum } from '../../statistics/impurity.ts';
import type { Rows } from '../../table/table.ts';
import type { TargetColumn } from '../../table/target-column.ts';
import { MEAN } from '../regression/layout.ts';
import { addObservation } from '../regression/stats.ts';

/** What a model of the other columns says about each row. Both were fitted without that row. */
export interface Nuisance {
  /** The expected outcome, over all arms. */
  readonly getOutcome: (row: number) => number;
  readonly getPropensity: (row: number, arm: number) => number;
}

/** Each pass estimates the mean effects that the next one uses to tell the arms' expected outcomes apart. */
const PASS_COUNT = 2;

export function sumArmWeights(
  { arms, armCodes }: Pick<TargetColumn<'treatment'>, 'arms' | 'armCodes'>,
  rows: Rows,
  weights: Float64Array | null,
): number[] {
  const sums = arms.map(() => 0);
  for (let index = 0; index < rows.length; index++) sums[armCodes[rows[index]]] += weights ? weights[rows[index]] : 1;
  return sums;
}

/**
 * The augmented inverse-propensity score of each arm in each of `rows`; 0 in other rows. As in grf, an arm's expected
 * outcome is the pooled one plus its effect, less the effect that the row's propensities imply (Robinson 1988).
 */
export function computeArmScores(
  { arms, armCodes, values }: Pick<TargetColumn<'treatment'>, 'arms' | 'armCodes' | 'values'>,
  rows: Rows,
  weights: Float64Array | null,
  { getOutcome, getPropensity }: Nuisance,
): Float64Array[] {
  const byArm = arms.map(() => allocateSharedFloat64(values.length));
  const offsets = new Float64Array(arms.length);
  for (let pass = 0; pass < PASS_COUNT; pass++) {
    const residualSums = new Float64Array(arms.length);
    const inverseSums = new Float64Array(arms.length);
    for (let index = 0; index < rows.length; index++) {
      const row = rows[index];
      const rowArm = armCodes[row];
      let baseline = getOutcome(row);
      for (let arm = 0; arm < arms.length; arm++) baseline -= getPropensity(row, arm) * offsets[arm];
      for (let arm = 0; arm < arms.length; arm++) byArm[arm][row] = baseline + offsets[arm];
      const inverse = 1 / getPropensity(row, rowArm);
      const correction = (values[row] - byArm[rowArm][row]) * inverse;
      byArm[rowArm][row] += correction;
      residualSums[rowArm] += correction * (weights ? weights[row] : 1);
      inverseSums[rowArm] += inverse * (weights ? weights[row] : 1);
    }
    for (let arm = 0; arm < arms.length; arm++) offsets[arm] += residualSums[arm] / inverseSums[arm] || 0;
  }
  return byArm;
}

/** The nuisance of a randomized experiment in which no column predicts the outcome. */
export function createConstantNuisance(
  targetColumn: Pick<TargetColumn<'treatment'>, 'arms' | 'armCodes' | 'values'>,
  rows: Rows,
  weights: Float64Array | null,
): Nuisance {
  const shares = sumArmWeights(targetColumn, rows, weights).map((weight, _, all) => weight / computeSum(all));
  const moments = new Float64Array(3);
  for (const row of rows)
    if (weights?.[row] !== 0) addObservation(moments, 0, targetColumn.values[row], weights?.[row] ?? 1);
  return { getOutcome: () => moments[MEAN], getPropensity: (_row, arm) => shares[arm] };
}
