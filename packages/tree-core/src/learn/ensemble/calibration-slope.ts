import type { TrainingContext } from '../base/learner.ts';

/**
 * The least-squares slope of the class indicators on the out-of-bag probabilities, over all classes. `scores` holds the sum
 * of `voteCounts` estimates for each row. Those are noisier than the mean of all `treeCount` trees, by about the variance of
 * a vote times the difference of their reciprocal counts, which is subtracted. Undefined for regression, or if the probabilities do not vary.
 */
export function computeCalibrationSlope(
  { rows, weights, targetColumn }: TrainingContext,
  scores: Float64Array,
  voteCounts: Int32Array,
  treeCount: number,
): number | undefined {
  if (targetColumn.task !== 'classification') return undefined;
  const classCount = targetColumn.classes.length;
  let [covariance, variance] = [0, 0];
  for (let code = 0; code < classCount; code++) {
    let [total, sum, actualSum, squares, products] = [0, 0, 0, 0, 0];
    for (const row of rows) {
      if (voteCounts[row] < 2) continue;
      const weight = weights ? weights[row] : 1;
      const probability = scores[row * classCount + code] / voteCounts[row];
      const actual = Number(targetColumn.codes[row] === code);
      total += weight;
      sum += weight * probability;
      actualSum += weight * actual;
      const noise = (probability * (1 - probability) * (1 - voteCounts[row] / treeCount)) / (voteCounts[row] - 1);
      squares += weight * (probability * probability - noise);
      products += weight * probability * actual;
    }
    covariance += products - (sum * actualSum) / total;
    variance += squares - (sum * sum) / total;
  }
  return variance > 1e-9 ? covariance / variance : undefined;
}
