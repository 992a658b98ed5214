import { argMax, computeSum } from '../../statistics/impurity.ts';
import { createRowRange } from '../../table/rows.ts';
import type { Rows } from '../../table/table.ts';
import { getTargetValues, type TargetColumn } from '../../table/target-column.ts';
import type { Metrics } from '../definition/metrics.ts';
import type { GroundTruth, RowPredictions } from '../definition/row-predictions.ts';
import type { DecisionTable, MetricOperations, TreeMetricOperations } from '../definition/task-definition.ts';
import { computeClassReports } from './class-reports.ts';
import { decideClass } from './decision.ts';

const MIN_PROBABILITY = 1e-15;

/** `confusion[actual][predicted]`. */
function computeConfusionMatrix(
  { rows, classes }: RowPredictions,
  { targetColumn, weights }: GroundTruth<'classification'>,
): number[][] {
  const confusion = targetColumn.classes.map(() => new Array<number>(targetColumn.classes.length).fill(0));
  for (let position = 0; classes && position < rows.length; position++)
    confusion[targetColumn.codes[rows[position]]][classes[position]] += weights ? weights[rows[position]] : 1;
  return confusion;
}

function computeCostMetrics(confusion: readonly number[][], costs: readonly number[]): Partial<Metrics> {
  const supports = confusion.map(computeSum);
  const total = computeSum(supports);
  const getCost = (actual: number, predicted: number): number => costs[actual * confusion.length + predicted];
  const totalCost = computeSum(
    confusion.flatMap((row, actual) => row.map((weight, predicted) => weight * getCost(actual, predicted))),
  );
  const constantCosts = supports.map((_, predicted) =>
    computeSum(supports.map((support, actual) => support * getCost(actual, predicted))),
  );
  return { expectedCost: totalCost / total, baselineCost: Math.min(...constantCosts) / total };
}

function computeClassMetrics(
  predictions: RowPredictions,
  groundTruth: GroundTruth<'classification'>,
): Partial<Metrics> {
  const { rows, estimates } = predictions;
  const {
    weights,
    targetColumn: { codes },
  } = groundTruth;
  const confusion = computeConfusionMatrix(predictions, groundTruth);
  const classCount = confusion.length;
  let logLoss = 0;
  let brier = 0;
  for (let position = 0; position < rows.length; position++) {
    const weight = weights ? weights[rows[position]] : 1;
    const actual = codes[rows[position]];
    logLoss -= weight * Math.log(Math.max(MIN_PROBABILITY, estimates[position * classCount + actual]));
    for (let code = 0; code < classCount; code++) {
      const error = estimates[position * classCount + code] - +(code === actual);
      brier += weight * error * error;
    }
  }
  const supports = confusion.map(computeSum);
  const total = computeSum(supports);
  const accuracy = computeSum(confusion.map((row, code) => row[code])) / total;
  const chanceAccuracy =
    computeSum(supports.map((support, code) => support * computeSum(confusion.map((row) => row[code])))) / total ** 2;
  return {
    accuracy,
    baselineAccuracy: supports[argMax(supports)] / total,
    kappa: chanceAccuracy < 1 ? (accuracy - chanceAccuracy) / (1 - chanceAccuracy) : null,
    logLoss: logLoss / total,
    brier: brier / total,
    ...(groundTruth.errorCosts && computeCostMetrics(confusion, groundTruth.errorCosts)),
  };
}

/** All rows of one leaf and one class have the same loss, so each such group is scored once, with its weight. */
function computeGroupMetrics(tree: DecisionTable<'classification'>, weights: Float64Array): Partial<Metrics> {
  const { statCount, target, costs } = tree;
  const groups = createRowRange(weights.length).filter((group) => weights[group] > 0);
  const estimates = new Float64Array(groups.length * statCount);
  for (const [position, group] of groups.entries()) {
    const offset = group - (group % statCount);
    estimates.set(tree.estimates.subarray(offset, offset + statCount), position * statCount);
  }
  const classes = groups.map((_, position) => decideClass(costs, estimates, position * statCount, statCount));
  const codes = createRowRange(weights.length).map((group) => group % statCount);
  return computeClassMetrics({ rows: groups, estimates, classes }, { targetColumn: { ...target, codes }, weights });
}

/** The rows in one cell of the confusion matrix, ascending. */
export function selectConfusionRows(
  { rows, classes }: RowPredictions,
  targetColumn: TargetColumn,
  actual: number,
  predicted: number,
): Rows {
  if (!classes) return new Int32Array(0);
  const codes = getTargetValues(targetColumn);
  return Int32Array.from(
    new Set(rows.filter((row, position) => codes[row] === actual && classes[position] === predicted)),
  ).sort();
}

export const CLASSIFICATION_METRICS: MetricOperations<'classification'> & TreeMetricOperations<'classification'> = {
  computeMetrics: computeClassMetrics,
  computeDiagnostics(predictions, groundTruth) {
    const confusion = computeConfusionMatrix(predictions, groundTruth);
    const classes = computeClassReports(predictions, groundTruth, confusion);
    const ranked = classes.filter(({ auc }) => auc !== null);
    const totalSupport = computeSum(ranked.map(({ support }) => support));
    const weightedAuc = computeSum(ranked.map(({ auc, support }) => (auc ?? 0) * support));
    return { auc: ranked.length > 0 ? weightedAuc / totalSupport : null, confusion, classes };
  },
  computeTreeMetrics(tree, leaves, rows, { targetColumn: { codes }, weights }) {
    const groupWeights = new Float64Array(tree.stats.length);
    for (let position = 0; position < rows.length; position++) {
      const row = rows[position];
      groupWeights[leaves[row] * tree.statCount + codes[row]] += weights ? weights[row] : 1;
    }
    return computeGroupMetrics(tree, groupWeights);
  },
  computeLeafMetrics(tree, leaves) {
    const isLeaf = new Set(leaves);
    return computeGroupMetrics(
      tree,
      tree.stats.map((weight, group) => (isLeaf.has(Math.floor(group / tree.statCount)) ? weight : 0)),
    );
  },
};
