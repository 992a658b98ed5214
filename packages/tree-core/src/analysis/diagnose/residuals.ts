import { createRowRange } from '../../table/rows.ts';
import type { Rows } from '../../table/table.ts';
import { getTargetValues } from '../../table/target-column.ts';
import type { Weighting } from '../../table/weighting.ts';
import { getTask } from '../../task/registry.ts';
import { getBaselineStats } from '../../task/target-stats.ts';
import type { ScoredTable } from './scored-table.ts';
import { computeWeightedMean, getOutputValues } from './scored-table.ts';

export const ERROR_KINDS = ['underestimate', 'overestimate', 'inaccuracy'] as const;

/** One way in which predictions can be wrong, as a value per row that has mean 0 wherever they are right. */
export interface Residuals {
  readonly kind: (typeof ERROR_KINDS)[number];
  /** The class or number that a segment reports; null if none applies. */
  readonly output: number | null;
  /** Positive where the predictions are wrong in this way. */
  readonly values: Float64Array;
  /** Of each value, if the probabilities are right; the values then lie in [-1, 1]. Null for regression. */
  readonly variances: Float64Array | null;
}

const MAX_SEARCHED_CLASSES = 10;

function createBiasResiduals(scored: ScoredTable, output: number, sign: 1 | -1): Residuals {
  const { predicted, observed } = getOutputValues(scored, output);
  return {
    kind: sign > 0 ? 'underestimate' : 'overestimate',
    output,
    values: observed.map((value, row) => sign * (value - predicted[row])),
    variances: scored.classes && predicted.map((probability) => probability * (1 - probability)),
  };
}

/** Half of the Brier score in excess of what the probabilities themselves imply (Spiegelhalter 1986). */
function createExcessLossResiduals({ table, targetColumn, estimates, output }: ScoredTable): Residuals {
  const [classCount, codes] = [estimates.length / table.rowCount, getTargetValues(targetColumn)];
  const [values, variances] = [new Float64Array(table.rowCount), new Float64Array(table.rowCount)];
  for (let row = 0; row < table.rowCount; row++) {
    let [squares, cubes] = [0, 0];
    for (let offset = row * classCount; offset < (row + 1) * classCount; offset++) {
      squares += estimates[offset] ** 2;
      cubes += estimates[offset] ** 3;
    }
    values[row] = squares - estimates[row * classCount + codes[row]];
    variances[row] = Math.max(0, cubes - squares ** 2);
  }
  return { kind: 'inaccuracy', output, values, variances };
}

function createAbsoluteResiduals(scored: ScoredTable, { values }: Residuals): Residuals {
  const errors = values.map(Math.abs);
  const mean = computeWeightedMean(scored, errors, createRowRange(errors.length));
  return { kind: 'inaccuracy', output: 0, values: errors.map((error) => error - mean), variances: null };
}

/**
 * The loss itself is not searched for classes: it is highest where the outcome is a coin flip, however right the model.
 * Among several classes, an overestimate of one is an underestimate of another.
 */
export function listResiduals(scored: ScoredTable): Residuals[] {
  const { output, targetColumn, classes } = scored;
  const biases =
    output === null
      ? getTask(targetColumn)
          .listSearchOutputs(getBaselineStats(targetColumn).values)
          .slice(0, MAX_SEARCHED_CLASSES)
          .map((index) => createBiasResiduals(scored, index, 1))
      : [createBiasResiduals(scored, output, 1), createBiasResiduals(scored, output, -1)];
  return [...biases, classes ? createExcessLossResiduals(scored) : createAbsoluteResiduals(scored, biases[0])];
}

/**
 * The logarithm of a bound on the probability that right predictions give `rows` so high a sum of residuals. For classes
 * it is Bennett's inequality, which unlike a normal tail holds for rare ones; for numbers, that of a self-normalized sum.
 */
export function computeLogTail(
  { values, variances }: Pick<Residuals, 'values' | 'variances'>,
  weighting: Weighting | undefined,
  rows: Rows,
): number {
  let [sum, variance, bound] = [0, 0, 0];
  for (const row of rows) {
    const weight = weighting?.values[row] ?? 1;
    // A frequency weight repeats a residual, and a sampling weight scales it.
    const scale = weighting?.type === 'sampling' ? weight : 1;
    sum += weight * values[row];
    variance += weight * scale * (variances ? variances[row] : values[row] ** 2);
    bound = Math.max(bound, scale);
  }
  if (!(sum > 0)) return 0;
  if (!variances) return -(sum * sum) / (2 * variance);
  const scaledVariance = Math.max(variance / bound ** 2, Number.EPSILON);
  return sum / bound - (scaledVariance + sum / bound) * Math.log1p(sum / bound / scaledVariance);
}
