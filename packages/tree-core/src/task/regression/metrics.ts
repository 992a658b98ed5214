import { computeSum } from '../../statistics/impurity.ts';
import type { Metrics } from '../definition/metrics.ts';
import type { GroundTruth, RowPredictions } from '../definition/row-predictions.ts';
import type { MetricOperations, TreeMetricOperations } from '../definition/task-definition.ts';
import { SUM_SQUARED_DEVIATIONS, WEIGHT } from './layout.ts';
import { computeSquaredError } from './tree.ts';

const MAX_RESIDUAL_COUNT = 2000;

function toErrorMetrics(squaredErrors: number, squaredDeviations: number, weight: number): Partial<Metrics> {
  return {
    rmse: Math.sqrt(squaredErrors / weight),
    baselineRmse: Math.sqrt(squaredDeviations / weight),
    r2: squaredDeviations > 0 ? 1 - squaredErrors / squaredDeviations : null,
  };
}

function computeErrorMetrics(
  { rows, estimates }: RowPredictions,
  { targetColumn: { values }, weights }: GroundTruth<'regression'>,
): Partial<Metrics> {
  let total = 0;
  let mean = 0;
  let squaredDeviations = 0;
  let squaredErrors = 0;
  let absoluteErrors = 0;
  for (let position = 0; position < rows.length; position++) {
    const weight = weights ? weights[rows[position]] : 1;
    if (weight === 0) continue;
    const value = values[rows[position]];
    const delta = value - mean;
    const error = value - estimates[position];
    total += weight;
    mean += delta * (weight / total);
    squaredDeviations += weight * delta * (value - mean);
    squaredErrors += weight * error * error;
    absoluteErrors += weight * Math.abs(error);
  }
  return { ...toErrorMetrics(squaredErrors, squaredDeviations, total), mae: absoluteErrors / total };
}

export const REGRESSION_METRICS: MetricOperations<'regression'> & TreeMetricOperations<'regression'> = {
  computeMetrics: computeErrorMetrics,
  // A systematic sample of the residuals, for plotting.
  computeDiagnostics({ rows, estimates }, { targetColumn: { values } }) {
    const length = Math.min(rows.length, MAX_RESIDUAL_COUNT);
    const residuals = Array.from({ length }, (_, index) => {
      const position = Math.floor((index * rows.length) / length);
      return { row: rows[position], actual: values[rows[position]], predicted: estimates[position] };
    });
    return { residuals };
  },
  computeTreeMetrics(tree, leaves, rows, groundTruth) {
    const estimates = new Float64Array(rows.length);
    for (let position = 0; position < rows.length; position++)
      estimates[position] = tree.estimates[leaves[rows[position]]];
    return computeErrorMetrics({ rows, estimates, classes: null }, groundTruth);
  },
  // Node statistics do not determine the absolute error.
  computeLeafMetrics(tree, leaves) {
    const squaredErrors = computeSum(leaves.map((leaf) => computeSquaredError(tree, tree.stats, leaf)));
    return toErrorMetrics(squaredErrors, tree.stats[SUM_SQUARED_DEVIATIONS], tree.stats[WEIGHT]);
  },
};
