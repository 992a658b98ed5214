import { createScratchBuffer } from '../../runtime/allocation.ts';
import { type SortBuffer, ValueSorter } from '../../runtime/value-sorter.ts';
import { computeSum } from '../../statistics/impurity.ts';
import type { ClassReport, CurvePoint } from '../definition/metrics.ts';
import type { GroundTruth, RowPredictions } from '../definition/row-predictions.ts';

const MAX_CURVE_POINTS = 200;
const CALIBRATION_BIN_COUNT = 10;

const getValueBuffer = createScratchBuffer(Float64Array);
const getRowBuffer = createScratchBuffer(Int32Array);

/**
 * Sorts rows by the estimate of one class. A row of that class is stored as `~row`, which avoids a random read later.
 */
function sortByEstimate(
  { rows, estimates }: RowPredictions,
  codes: Int32Array,
  classIndex: number,
  sorter: ValueSorter,
): SortBuffer {
  const classCount = estimates.length / rows.length;
  const values = getValueBuffer(rows.length);
  const positions = getRowBuffer(rows.length);
  for (let position = 0; position < rows.length; position++) {
    values[position] = estimates[position * classCount + classIndex];
    positions[position] = rows[position] ^ -+(codes[rows[position]] === classIndex);
  }
  sorter.sort({ values, positions }, 0, rows.length);
  return { values, positions };
}

/** How good it is to predict a class for rows of which these weights are true and false positives. */
type ThresholdScorer = (truePositives: number, falsePositives: number) => number;

function createThresholdScorer(costs: GroundTruth['errorCosts'], index: number, positives: number): ThresholdScorer {
  if (costs?.length !== 4)
    return (truePositives, falsePositives) => truePositives / (truePositives + falsePositives + positives);
  const other = 1 - index;
  const gain = costs[2 * index + other] - costs[2 * index + index];
  const loss = costs[2 * other + index] - costs[2 * other + other];
  return (truePositives, falsePositives) => gain * truePositives - loss * falsePositives;
}

function computeClassCurves(
  { values, positions }: SortBuffer,
  weights: GroundTruth['weights'],
  positives: number,
  total: number,
  scoreThreshold: ThresholdScorer,
): Pick<ClassReport, 'auc' | 'ks' | 'averagePrecision' | 'bestThreshold' | 'curve' | 'calibration'> {
  const negatives = total - positives;
  const bins = Array.from({ length: CALIBRATION_BIN_COUNT }, () => ({ predicted: 0, observed: 0, weight: 0 }));
  const curve: CurvePoint[] = [];
  let truePositives = 0;
  let falsePositives = 0;
  let area = 0;
  let previousTruePositives = 0;
  let previousFalsePositives = 0;
  let lastProgress = 0;
  let ks = 0;
  let precisionArea = 0;
  // Predicting the class for no row scores 0.
  const best = { score: 0, index: -1, truePositives: 0, falsePositives: 0 };
  const createPoint = (index: number, found: number, falseAlarms: number): CurvePoint => {
    const share = (found + falseAlarms) / total;
    return {
      threshold: values[index],
      truePositiveRate: found / positives,
      falsePositiveRate: falseAlarms / negatives,
      share,
      lift: found / positives / share,
      precision: found / (found + falseAlarms) || 0,
    };
  };
  for (let index = values.length - 1; index >= 0; index--) {
    const sign = positions[index] >> 31;
    const weight = weights ? weights[positions[index] ^ sign] : 1;
    const positiveWeight = weight * (sign & 1);
    const bin =
      bins[Math.max(0, Math.min(CALIBRATION_BIN_COUNT - 1, Math.floor(values[index] * CALIBRATION_BIN_COUNT)))];
    bin.predicted += weight * values[index];
    bin.observed += positiveWeight;
    bin.weight += weight;
    truePositives += positiveWeight;
    falsePositives += weight - positiveWeight;
    if (index > 0 && values[index - 1] === values[index]) continue;
    area += ((falsePositives - previousFalsePositives) * (truePositives + previousTruePositives)) / 2;
    if (truePositives > 0)
      precisionArea += ((truePositives - previousTruePositives) * truePositives) / (truePositives + falsePositives);
    ks = Math.max(ks, Math.abs(truePositives / positives - falsePositives / negatives));
    const score = scoreThreshold(truePositives, falsePositives);
    if (score > best.score) {
      best.score = score;
      best.index = index;
      best.truePositives = truePositives;
      best.falsePositives = falsePositives;
    }
    previousTruePositives = truePositives;
    previousFalsePositives = falsePositives;
    const progress = (truePositives / positives + falsePositives / negatives) / 2;
    if (index > 0 && !(progress >= lastProgress + 1 / MAX_CURVE_POINTS)) continue;
    lastProgress = progress;
    curve.push(createPoint(index, truePositives, falsePositives));
  }
  // Midway to the next lower estimate, so that a model with slightly other estimates decides alike.
  const bestThreshold = best.index < 0 ? null : (values[best.index] + (values[best.index - 1] ?? 0)) / 2;
  if (bestThreshold !== null && !curve.some(({ threshold }) => threshold === values[best.index])) {
    curve.push(createPoint(best.index, best.truePositives, best.falsePositives));
    curve.sort((first, second) => second.threshold - first.threshold);
  }
  const isDefined = positives > 0 && negatives > 0;
  const calibration = bins
    .filter(({ weight }) => weight > 0)
    .map(({ predicted, observed, weight }) => ({ predicted: predicted / weight, observed: observed / weight, weight }));
  if (!isDefined) return { auc: null, ks: null, averagePrecision: null, bestThreshold: null, curve: [], calibration };
  return {
    auc: area / positives / negatives,
    ks,
    averagePrecision: precisionArea / positives,
    bestThreshold,
    curve,
    calibration,
  };
}

export function computeClassReports(
  predictions: RowPredictions,
  { targetColumn, weights, errorCosts }: GroundTruth<'classification'>,
  confusion: readonly (readonly number[])[],
): ClassReport[] {
  const total = computeSum(confusion.map(computeSum));
  const divideOrNull = (numerator: number, denominator: number): number | null =>
    denominator > 0 ? numerator / denominator : null;
  const sorter = new ValueSorter();
  return targetColumn.classes.map((label, index) => {
    const truePositives = confusion[index][index];
    const support = computeSum(confusion[index]);
    const predictedWeight = computeSum(confusion.map((row) => row[index]));
    return {
      label,
      support,
      precision: divideOrNull(truePositives, predictedWeight),
      recall: divideOrNull(truePositives, support),
      f1: divideOrNull(2 * truePositives, predictedWeight + support),
      ...computeClassCurves(
        sortByEstimate(predictions, targetColumn.codes, index, sorter),
        weights,
        support,
        total,
        createThresholdScorer(errorCosts, index, support),
      ),
    };
  });
}
