import { createOptionError } from '../../runtime/errors.ts';
import { computeSum } from '../../statistics/impurity.ts';
import type { Target, TargetColumn } from '../../table/target-column.ts';
import { requireClassification } from '../../task/classification/target.ts';
import { getClassIndex } from '../../task/registry.ts';
import { computeExactFractionBits, roundWeights, type WeightedRows } from './weights.ts';

/** Parses entries such as `yes:no=5`. A class label may contain a colon. */
export function parseCosts(entries: readonly string[], target: Target): number[] {
  const { classes } = requireClassification(target, '`costs`', 'BAD_OPTION', { option: 'costs' });
  const costs = Array.from({ length: classes.length ** 2 }, (_, offset) => Number(offset % (classes.length + 1) !== 0));
  for (const entry of entries) {
    const [, pair = '', costText = ''] = /^(.*)=([^=]+)$/s.exec(entry) ?? [];
    const actualLabel = classes.find(
      (label) => pair.startsWith(`${label}:`) && classes.includes(pair.slice(label.length + 1)),
    );
    const colon = actualLabel?.length ?? pair.indexOf(':');
    const cost = Number(costText);
    if (colon < 0 || !(cost >= 0 && cost < Infinity)) {
      throw createOptionError('costs', `must have the form ACTUAL:PREDICTED=COST, such as yes:no=5, not "${entry}".`);
    }
    costs[getClassIndex(target, pair.slice(0, colon)) * classes.length + getClassIndex(target, pair.slice(colon + 1))] =
      cost;
  }
  return costs;
}

export function sumClassWeights(
  { classes, codes }: TargetColumn<'classification'>,
  { rows, weights }: WeightedRows,
): Float64Array {
  const totals = new Float64Array(classes.length);
  for (let index = 0; index < rows.length; index++) totals[codes[rows[index]]] += weights ? weights[rows[index]] : 1;
  return totals;
}

/**
 * Divides the costs of misclassifying each class by its frequency. Minimizing these costs is the decision rule of equal
 * priors, so a balanced model can keep its probabilities on the scale of the table.
 */
export function balanceCosts(
  costs: readonly number[] | null,
  targetColumn: TargetColumn<'classification'>,
  weightedRows: WeightedRows,
): number[] {
  const totals = sumClassWeights(targetColumn, weightedRows);
  const maxTotal = Math.max(...totals);
  return (costs ?? parseCosts([], targetColumn)).map(
    (cost, offset) => (cost * maxTotal) / (totals[Math.floor(offset / totals.length)] || maxTotal),
  );
}

/** The misclassification cost of each class relative to the largest: the altered priors of Breiman et al. (1984). */
export function computeCostFactors(costs: readonly number[] | null, classCount: number, isBalanced: boolean): number[] {
  const sums = Array.from({ length: classCount }, (_, actual) =>
    costs ? computeSum(costs.slice(actual * classCount, (actual + 1) * classCount)) : 1,
  );
  const maxSum = Math.max(...sums);
  return sums.map((sum) => (maxSum > 0 ? Math.max(sum / maxSum, isBalanced && sum > 0 ? 0 : 1e-3) : 1));
}

/** One weight per class, proportional to `factors` and normalized to preserve the total row weight. */
export function computeClassWeights(
  targetColumn: TargetColumn<'classification'>,
  weightedRows: WeightedRows,
  factors: readonly number[],
): Float64Array {
  const totals = sumClassWeights(targetColumn, weightedRows);
  const scale = computeSum(totals) / computeSum(factors.map((factor, classIndex) => factor * totals[classIndex]));
  const fractionBits = computeExactFractionBits(computeSum(totals)) >> Number(weightedRows.weights !== null);
  return roundWeights(
    factors.map((factor, classIndex) => (totals[classIndex] > 0 ? factor * scale : 1)),
    fractionBits,
  );
}
