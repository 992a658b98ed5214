import type { Model } from '../../model/model.ts';
import { bindFeatures } from '../../model/predict/bind-features.ts';
import { conformTableToModel } from '../../model/predict/derived-features.ts';
import type { Predictions } from '../../model/predict/predict.ts';
import { predict } from '../../model/predict/predict.ts';
import { allocateSharedFloat64, allocateSharedInt32 } from '../../runtime/allocation.ts';
import type { ExecutionOptions, ParallelTask } from '../../runtime/executor.ts';
import { SERIAL_EXECUTOR } from '../../runtime/executor.ts';
import { formatEffect, formatNumber } from '../../statistics/format.ts';
import type { Cell } from '../../table/cells.ts';
import { getCell } from '../../table/cells.ts';
import { findColumn } from '../../table/lookup.ts';
import type { Table } from '../../table/table.ts';
import { isNumeric } from '../../table/table.ts';
import { formatValue } from '../../table/text/format-value.ts';
import { getClasses, getOutputCount } from '../../task/registry.ts';
import { findBestTreatment } from '../../task/treatment/effects.ts';
import { computeContributionValues, getContributionScale } from './contributions.ts';
import { takeRow } from './input-row.ts';

/** The contributions of a chunk have at most this many values. */
const MAX_CHUNK_VALUES = 2 ** 18;
const MAX_CHUNK_ROWS = 2048;
/** An effect below this fraction of the row's largest is rounding error. */
const MIN_RELATIVE_EFFECT = 1e-9;
const MIN_CLASS_EFFECT = 1e-12;
/** Naive Bayes without smoothing gives a likelihood of 0. */
const MIN_LOG_LIKELIHOOD = Math.log(Number.MIN_VALUE);
const NO_FEATURE = -1;

export interface Reason {
  readonly column: string;
  readonly value: Cell;
  /** On the estimate of the class or the number; for boosting and naive Bayes, on the class's score against the others. */
  readonly effect: number;
  readonly sentence: string;
}

interface ReasonJob {
  readonly model: Model;
  readonly featureValues: readonly Float64Array[];
  /** The output to explain, per row. */
  readonly outputs: Int32Array;
  readonly rowsPerChunk: number;
  readonly reasonCount: number;
  /** `[row][rank]`, by descending size of effect. */
  readonly features: Int32Array;
  readonly effects: Float64Array;
}

function selectChunkReasons(job: ReasonJob, chunkIndex: number): void {
  const { model, outputs, rowsPerChunk, reasonCount, features, effects } = job;
  const [from, to] = [chunkIndex * rowsPerChunk, Math.min(outputs.length, (chunkIndex + 1) * rowsPerChunk)];
  const featureValues = job.featureValues.map((column) => column.subarray(from, to));
  const values = computeContributionValues(model, featureValues, to - from);
  const outputCount = getOutputCount(model);
  const isScore = getContributionScale(model) === 'score';
  const minEffect = outputCount > 1 ? MIN_CLASS_EFFECT : 0;
  for (let row = from, start = 0; row < to; row++) {
    const first = row * reasonCount;
    for (let feature = 0; feature < featureValues.length; feature++, start += outputCount) {
      let effect = isScore ? 0 : values[start + outputs[row]];
      for (let output = 0; isScore && output < outputCount; output++)
        effect +=
          Math.max(MIN_LOG_LIKELIHOOD, values[start + output]) * (output === outputs[row] ? 1 : -1 / (outputCount - 1));
      if (Math.abs(effect) <= minEffect) continue;
      let slot = first + reasonCount;
      while (slot > first && Math.abs(effects[slot - 1]) < Math.abs(effect)) slot--;
      if (slot === first + reasonCount) continue;
      features.copyWithin(slot + 1, slot, first + reasonCount - 1)[slot] = feature;
      effects.copyWithin(slot + 1, slot, first + reasonCount - 1)[slot] = effect;
    }
    for (let slot = first; slot < first + reasonCount; slot++)
      if (Math.abs(effects[slot]) <= MIN_RELATIVE_EFFECT * Math.abs(effects[first])) features[slot] = NO_FEATURE;
  }
}

export const REASON_TASK: ParallelTask<ReasonJob, void> = {
  name: 'reasons',
  prepare: (job) => (chunkIndex) => selectChunkReasons(job, chunkIndex),
};

function describeEffect(model: Model, output: number, effect: number): string {
  const verb = effect > 0 ? 'raises' : 'lowers';
  const { target } = model;
  if (target.task === 'survival') return `${verb} the relative risk by ${formatNumber(Math.abs(effect), 3)}`;
  if (target.task === 'treatment')
    return `${verb} the effect of ${target.arms[output + 1]} by ${formatEffect(Math.abs(effect), target.label).slice(1)}`;
  const label = getClasses(model.target).at(output);
  if (model.kind === 'ensemble' && model.link === 'exp')
    return `${verb} ${model.target.name} by ${formatNumber(100 * Math.abs(Math.expm1(effect)), 3)}%`;
  if (label === undefined) return `${verb} ${model.target.name} by ${formatNumber(Math.abs(effect), 3)}`;
  return getContributionScale(model) === 'score'
    ? `${verb} the score of ${label} by ${formatNumber(Math.abs(effect), 3)}`
    : `${verb} ${label} by ${formatNumber(100 * Math.abs(effect), 3)} points`;
}

/**
 * Finds the `reasonCount` strongest reasons of every row for its entry of `outputs`. The result gives the reason of a row at
 * a zero-based rank, or null if fewer features have an effect.
 */
export function findReasons(
  model: Model,
  table: Table,
  outputs: ArrayLike<number>,
  reasonCount: number,
  { team = SERIAL_EXECUTOR, onProgress }: ExecutionOptions = {},
): (row: number, rank: number) => Reason | null {
  const conformed = conformTableToModel(table, model);
  const { featureValues } = bindFeatures(model, conformed);
  const valuesPerRow = featureValues.length * getOutputCount(model);
  const job = {
    model,
    featureValues,
    outputs: Int32Array.from(outputs),
    rowsPerChunk: Math.min(MAX_CHUNK_ROWS, Math.ceil(MAX_CHUNK_VALUES / valuesPerRow)),
    reasonCount,
    features: allocateSharedInt32(table.rowCount * reasonCount),
    effects: allocateSharedFloat64(table.rowCount * reasonCount),
  };
  team.map(REASON_TASK, job, Math.ceil(table.rowCount / job.rowsPerChunk), onProgress);
  const columns = model.features.map(({ name }) => findColumn(conformed, name));
  return (row, rank) => {
    const [feature, effect] = [job.features[row * reasonCount + rank], job.effects[row * reasonCount + rank]];
    const column = columns[feature];
    if (!column) return null;
    const { name } = model.features[feature];
    const value = getCell(column, row);
    const text = value !== null && isNumeric(column) ? formatValue(column, column.values[row]) : (value ?? 'missing');
    return {
      column: name,
      value,
      effect,
      sentence: `${name} is ${text}: ${describeEffect(model, outputs[row], effect)}`,
    };
  };
}

/** The estimate behind each row's prediction: that of its class or of its best treatment, or else the first. */
export function selectPredictedOutputs(
  { target }: Model,
  { rowCount, outputs: outputCount, estimates, classes }: Omit<Predictions, 'leaves' | 'notices'>,
): Int32Array {
  if (target.task !== 'treatment') return classes ?? new Int32Array(rowCount);
  return new Int32Array(rowCount).map((_, row) => findBestTreatment(target, estimates, row * outputCount));
}

/** Every feature that affects the prediction of one row, by descending size of effect. `row` is zero-based. */
export function listReasons(model: Model, table: Table, row: number): Reason[] {
  const singleRow = takeRow(table, row);
  const getReason = findReasons(
    model,
    singleRow,
    selectPredictedOutputs(model, predict(model, singleRow)),
    model.features.length,
  );
  return model.features.flatMap((_, rank) => getReason(0, rank) ?? []);
}
