import { computeSum } from '../../statistics/impurity.ts';
import { countThresholdsBelow } from '../../table/binning/round-thresholds.ts';
import { sortKeys } from '../../table/row-hashes.ts';
import type { TargetColumn } from '../../table/target-column.ts';
import type { Metrics } from '../definition/metrics.ts';
import type { GroundTruth, RowPredictions } from '../definition/row-predictions.ts';
import type { MetricOperations } from '../definition/task-definition.ts';
import { ESTIMATE_COUNT, RISK, SURVIVAL } from './tree.ts';

/** The scored rows of one duration, as positions in the predictions. */
interface TimeGroup {
  readonly time: number;
  readonly events: readonly number[];
  readonly censored: readonly number[];
}

/** Visits the groups by ascending duration. */
function* groupByTime({ rows }: RowPredictions, { durations, codes }: TargetColumn<'survival'>): Generator<TimeGroup> {
  const { values, positions } = sortKeys(Float64Array.from(rows, (row) => durations[row]));
  for (let index = 0; index < values.length;) {
    const group = { time: values[index], events: [] as number[], censored: [] as number[] };
    for (; values[index] === group.time; index++)
      (codes[rows[positions[index]]] & 1 ? group.events : group.censored).push(positions[index]);
    yield group;
  }
}

/**
 * Harrell et al. 1982, with the ties of R's `concordance`: a row censored at the time of an event outlives it, and equal
 * risks count one half. A Fenwick tree holds the weight of the earlier events by the rank of their risk.
 */
function computeConcordance(
  predictions: RowPredictions,
  { targetColumn, weights }: GroundTruth<'survival'>,
): number | null {
  const { rows, estimates } = predictions;
  const risks = Float64Array.from(new Set(estimates.filter((_, offset) => offset % ESTIMATE_COUNT === RISK))).sort();
  const getRank = (position: number): number =>
    countThresholdsBelow(risks, estimates[position * ESTIMATE_COUNT + RISK]);
  const sums = new Float64Array(risks.length + 1);
  const sumBelow = (rank: number): number => {
    let sum = 0;
    for (let index = rank; index > 0; index &= index - 1) sum += sums[index];
    return sum;
  };
  let eventWeight = 0;
  let pairWeight = 0;
  let concordantWeight = 0;
  const addPairs = (position: number): void => {
    const [rank, weight] = [getRank(position), weights?.[rows[position]] ?? 1];
    pairWeight += weight * eventWeight;
    concordantWeight += weight * (eventWeight - (sumBelow(rank) + sumBelow(rank + 1)) / 2);
  };
  for (const { events, censored } of groupByTime(predictions, targetColumn)) {
    events.forEach(addPairs);
    for (const position of events) {
      const weight = weights?.[rows[position]] ?? 1;
      eventWeight += weight;
      for (let index = getRank(position) + 1; index < sums.length; index += index & -index) sums[index] += weight;
    }
    censored.forEach(addPairs);
  }
  return pairWeight > 0 ? concordantWeight / pairWeight : null;
}

/** Each row whose state at the horizon is known is weighted by the inverse chance of that (Graf et al. 1999). */
function computeBrierScores(
  predictions: RowPredictions,
  { targetColumn, weights }: GroundTruth<'survival'>,
): Partial<Metrics> {
  const { rows, estimates } = predictions;
  const getWeight = (position: number): number => weights?.[rows[position]] ?? 1;
  const sumWeights = (positions: readonly number[]): number => computeSum(positions.map(getWeight));
  const total = rows.reduce((sum, _, position) => sum + getWeight(position), 0);
  let atRisk = total;
  let uncensoredShare = 1;
  let squaredErrors = 0;
  let knownWeight = 0;
  let survivorWeight = 0;
  const addRow = (position: number, outcome: number): void => {
    const weight = getWeight(position) / uncensoredShare;
    squaredErrors += weight * (outcome - estimates[position * ESTIMATE_COUNT + SURVIVAL]) ** 2;
    knownWeight += weight;
    survivorWeight += weight * outcome;
  };
  for (const { time, events, censored } of groupByTime(predictions, targetColumn)) {
    for (const position of events) addRow(position, Number(time > targetColumn.horizon));
    if (time >= targetColumn.horizon) {
      for (const position of censored) addRow(position, 1);
      continue;
    }
    atRisk -= sumWeights(events);
    const censoredWeight = sumWeights(censored);
    if (censoredWeight > 0) uncensoredShare *= 1 - censoredWeight / atRisk;
    atRisk -= censoredWeight;
  }
  // The weights sum to the total unless the last rows are censored before the horizon.
  if (!(knownWeight > total * (1 - 1e-9))) return {};
  const survival = survivorWeight / total;
  return { brier: squaredErrors / total, baselineBrier: survival * (1 - survival) };
}

export const SURVIVAL_METRICS: MetricOperations<'survival'> = {
  computeMetrics: (predictions, groundTruth) => ({
    concordance: computeConcordance(predictions, groundTruth),
    ...computeBrierScores(predictions, groundTruth),
  }),
  computeDiagnostics: () => ({}),
  // A fold's risks are lower where it holds out early events, so pairs across folds understate the concordance.
  combineRounds(rounds) {
    const values = rounds.flatMap(({ concordance }) => concordance ?? []);
    return values.length === rounds.length ? { concordance: computeSum(values) / values.length } : {};
  },
};
