import { computeSum } from '../../statistics/impurity.ts';
import { SCORE_ROLES } from '../../table/target-column.ts';
import type { Metrics, QiniPoint } from '../definition/metrics.ts';
import type { GroundTruth, RowPredictions } from '../definition/row-predictions.ts';
import type { MetricOperations } from '../definition/task-definition.ts';
import { findBestTreatment, getGoalSign, recommendArm } from './effects.ts';
import { TREATMENT_SEARCH } from './search.ts';

const MAX_QINI_POINTS = 200;

/** The weight of each scored row; 0 where the arms do not overlap. */
function listWeights({ rows }: RowPredictions, { targetColumn, weights }: GroundTruth<'treatment'>): Float64Array {
  const { roles } = targetColumn.scores;
  const rowWeights = new Float64Array(rows.length);
  for (let position = 0; position < rows.length; position++)
    if (roles[rows[position]] !== SCORE_ROLES.none) rowWeights[position] = weights ? weights[rows[position]] : 1;
  return rowWeights;
}

/** One point per distinct prediction, as rows get their best treatment in order of its effect (Radcliffe 2007). */
function computeQiniCurve(predictions: RowPredictions, groundTruth: GroundTruth<'treatment'>): QiniPoint[] {
  const { rows, estimates } = predictions;
  const { targetColumn } = groundTruth;
  const sign = getGoalSign(targetColumn);
  const weights = listWeights(predictions, groundTruth);
  const total = computeSum(weights);
  const groups = new Map<number, { weight: number; gain: number }>();
  for (let position = 0; position < rows.length; position++) {
    if (weights[position] === 0) continue;
    const offset = position * (targetColumn.arms.length - 1);
    const output = findBestTreatment(targetColumn, estimates, offset);
    const group = groups.getOrInsertComputed(sign * estimates[offset + output], () => ({ weight: 0, gain: 0 }));
    group.weight += weights[position];
    group.gain += weights[position] * sign * TREATMENT_SEARCH.getRowValue(targetColumn, output, rows[position]);
  }
  let [weight, gain] = [0, 0];
  return [...groups]
    .sort(([first], [second]) => second - first)
    .map(([, group]) => {
      weight += group.weight;
      gain += group.gain;
      return { share: weight / total, gain: gain / total };
    });
}

/** The value of a policy is the mean score of the arms that it assigns (Athey and Wager 2021). */
function computePolicyMetrics(predictions: RowPredictions, groundTruth: GroundTruth<'treatment'>): Partial<Metrics> {
  const { rows, estimates } = predictions;
  const { targetColumn } = groundTruth;
  const { arms, scores, treatmentCost } = targetColumn;
  const sign = getGoalSign(targetColumn);
  const weights = listWeights(predictions, groundTruth);
  const total = computeSum(weights);
  if (total === 0) return {};
  const computeValue = (getArm: (position: number) => number): number =>
    weights.reduce((sum, weight, position) => {
      const arm = getArm(position);
      return sum + weight * (scores.byArm[arm][rows[position]] - (arm > 0 ? sign * treatmentCost : 0));
    }, 0) / total;
  const [treatNoneValue, ...treatedValues] = arms.map((_, arm) => computeValue(() => arm));
  const curve = [{ share: 0, gain: 0 }, ...computeQiniCurve(predictions, groundTruth)];
  const area = computeSum(
    curve.slice(1).map(({ share, gain }, index) => ((share - curve[index].share) * (gain + curve[index].gain)) / 2),
  );
  return {
    qini: area - curve[curve.length - 1].gain / 2,
    policyValue: computeValue((position) => recommendArm(targetColumn, estimates, position * (arms.length - 1))),
    treatAllValue: treatedValues[findBestTreatment(targetColumn, treatedValues)],
    treatNoneValue,
  };
}

export const TREATMENT_METRICS: MetricOperations<'treatment'> = {
  computeMetrics: computePolicyMetrics,
  computeDiagnostics(predictions, groundTruth) {
    const curve = computeQiniCurve(predictions, groundTruth);
    const getBucket = (index: number): number => Math.floor(curve[index]?.share * MAX_QINI_POINTS);
    return { qiniCurve: curve.filter((_, index) => getBucket(index) !== getBucket(index + 1)) };
  },
};
