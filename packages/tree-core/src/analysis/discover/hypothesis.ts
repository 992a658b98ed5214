import type { Rows } from '../../table/table.ts';
import type { Target, TargetColumn } from '../../table/target-column.ts';
import type { TargetStats } from '../../task/definition/results.ts';
import { getClassIndex, getTask, getTreatmentIndex, hasScoreTask } from '../../task/registry.ts';
import { toMeanSample } from '../../task/regression/stats.ts';
import { getBaselineStats, getEffectiveStats, mergeTargetStats } from '../../task/target-stats.ts';
import type { DiscoverRequest } from './options.ts';

export const MAX_CLASSES_SEARCHED = 20;

/** That one output (a class, or the mean) is high (`sign` 1) or low (-1) in a subgroup. */
export interface Hypothesis {
  readonly output: number;
  readonly sign: number;
}

export function listHypotheses(
  target: Target,
  all: TargetStats,
  request: Pick<DiscoverRequest, 'class' | 'arm' | 'direction'>,
): Hypothesis[] {
  const requested =
    request.arm === undefined
      ? request.class === undefined || hasScoreTask(target)
        ? null
        : getClassIndex(target, request.class)
      : getTreatmentIndex(target, request.arm);
  const outputs =
    requested === null ? getTask(target).listSearchOutputs(all.values).slice(0, MAX_CLASSES_SEARCHED) : [requested];
  return outputs.map((output) => ({ output, sign: request.direction === 'high' ? 1 : -1 }));
}

/** The z-score of `subset` against the rest of `all` under a hypothesis; 0 if the data contradict it. */
export function computeZScore(
  target: Target,
  { output, sign }: Hypothesis,
  subset: TargetStats,
  all: TargetStats,
): number {
  const task = getTask(target);
  const [inside, outside] = [subset, mergeTargetStats(target, all, subset, -1)].map((stats) =>
    getEffectiveStats(target, stats),
  );
  if (task.getWeight(inside) < 2 || task.getWeight(outside) === 0) return 0;
  // With sampling weights, each side has its own effective size.
  const total = subset.weighted?.type === 'sampling' ? Float64Array.from(task.mergeStats(inside, outside)) : all.values;
  return task.computeZScore(inside, total, output, sign);
}

/** The weighted residual of each of `rows`, standardized, and signed so that the hypothesis predicts high scores. */
export function computeStandardScores(
  targetColumn: TargetColumn,
  { output, sign }: Hypothesis,
  rows: Rows,
): Float64Array {
  const { getRowValue } = getTask(targetColumn);
  const values = Float64Array.from(rows, (row) => getRowValue(targetColumn, output, row));
  const weights = targetColumn.weighting?.values;
  if (weights) {
    const weightedSum = values.reduce((sum, value, index) => sum + value * weights[rows[index]], 0);
    const weightedMean = weightedSum / rows.reduce((sum, row) => sum + weights[row], 0);
    values.set(values.map((value, index) => (value - weightedMean) * weights[rows[index]]));
  }
  const { mean, deviation } = toMeanSample(
    getBaselineStats({ task: 'regression', name: targetColumn.name, values }).values,
  );
  return values.map((value) => (deviation > 0 ? (sign * (value - mean)) / deviation : 0));
}
