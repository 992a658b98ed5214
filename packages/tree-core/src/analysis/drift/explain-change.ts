import { selectBitset } from '../../condition/select-rows.ts';
import { train } from '../../learn/train.ts';
import { selectClassOfInterest } from '../../model/class-of-interest.ts';
import { listUsedFeatures } from '../../model/predict/bind-features.ts';
import { predict } from '../../model/predict/predict.ts';
import { SETTING_SPECS } from '../../model/settings.ts';
import type { ExecutionOptions } from '../../runtime/executor.ts';
import { formatNames } from '../../runtime/names.ts';
import type { OptionSpecs, OptionValues, ResolvedOptions } from '../../runtime/options.ts';
import { argMax, computeSum } from '../../statistics/impurity.ts';
import { createFullBitset, subtractBitsets } from '../../table/bitmap/bitset.ts';
import { computeRowHashes, separateCopies, sortKeys } from '../../table/row-hashes.ts';
import { createRowRange, filterRows, takeRows } from '../../table/rows.ts';
import type { Column, Rows, Table } from '../../table/table.ts';
import type { TargetColumn } from '../../table/target-column.ts';
import { WEIGHT_OPTIONS } from '../../table/weighting.ts';
import { TARGET_OPTIONS } from '../../task/definition/target-options.ts';
import { getClasses, getTask } from '../../task/registry.ts';
import {
  computeTargetStats,
  getBaselineStats,
  getComparisonCount,
  getEffectiveStats,
} from '../../task/target-stats.ts';
import type { Segment } from '../segment/segment.ts';
import { createSegment } from '../segment/segment.ts';
import type { Decomposition } from './decompose.ts';
import { decomposeChange } from './decompose.ts';
import { searchDrivers } from './driver-search.ts';
import { describeChange, describeDriver } from './driver-wording.ts';
import type { Periods } from './periods.ts';
import type { ColumnStability } from './stability.ts';
import { rankColumnsByStability } from './stability.ts';

/** A column whose two distributions overlap less than this identifies the period, so it would explain any change. */
const MAX_SEPARATOR_OVERLAP = 0.1;
/** The rows of the outcome model, and the most from which the search takes its samples. */
const MAX_MODEL_ROWS = 20_000;
const MAX_SHUFFLED_ROWS = 200_000;

export const DRIVER_OPTIONS = {
  task: TARGET_OPTIONS.task,
  ...WEIGHT_OPTIONS,
  class: {
    type: 'text',
    placeholder: 'VALUE',
    help: 'The class whose rate is explained. Default: the rarer of two, or the one that changed most.',
  },
  limit: { type: 'integer', min: 1, max: 12, default: 5, help: 'The maximum number of drivers.' },
  ignore: SETTING_SPECS.ignore,
  seed: SETTING_SPECS.seed,
} as const satisfies OptionSpecs;

export type DriverOptions = OptionValues<typeof DRIVER_OPTIONS>;

export interface OverallChange {
  /** The rate of the class, or the mean, in each period. */
  readonly beforeRate: number;
  readonly afterRate: number;
  /** `afterRate - beforeRate`, with its 95% interval. */
  readonly change: number;
  readonly low: number | null;
  readonly high: number | null;
  readonly beyondChance: boolean;
}

/** A segment of the later table, with its part of the change. */
export type Driver = Segment &
  Decomposition & {
    /** On rows that did not choose the segment, adjusted for all candidates tested. */
    readonly pValue: number;
    readonly sentence: string;
  };

export interface DriverAnalysis extends OverallChange {
  readonly target: string;
  /** The class; null for a mean. */
  readonly label: string | null;
  /** `model` if the earlier rows are known only from a tree's leaves. */
  readonly basis: 'rows' | 'model';
  readonly sentence: string;
  /** Disjoint, by descending size of contribution. With the remainder they sum to `change`. */
  readonly drivers: readonly Driver[];
  readonly remainder: Decomposition;
  /** By descending population stability index; empty if `basis` is `model`. */
  readonly columns: readonly ColumnStability[];
  readonly notices: readonly string[];
}

/** The two periods of an analysis, and how to read them. */
export interface ChangeProblem {
  readonly afterTable: Table;
  readonly afterTarget: TargetColumn;
  /** The earlier target statistics on the scale of the effective sample size, in the layout of `afterTarget`. */
  readonly beforeStats: Float64Array;
  /** `expected` is the model's rate for each row, if the earlier period comes from a model. */
  readonly readPeriods: (output: number) => { periods: Periods; expected?: Float64Array; varianceFactor: number };
  readonly notices: readonly string[];
}

function shuffleRows({ table, values, beforeCount }: Periods, seed: number): Rows {
  const rows = createRowRange(table.rowCount);
  const codes = new Int32Array(rows.length).fill(1, beforeCount);
  const keys = separateCopies(computeRowHashes([...table.columns, { values }, { codes }], rows, seed));
  // The keys are uniform 32-bit integers, so those below a limit are a random sample.
  const maxKey = 2 ** 32 * (MAX_SHUFFLED_ROWS / rows.length - 0.5);
  const sampled = filterRows(rows, (row) => keys[row] < maxKey);
  return sortKeys(Float64Array.from(sampled, (row) => keys[row])).positions.map((position) => sampled[position]);
}

/** A tree of the target on both periods together. Its residuals have less noise than the target, and no mix effect. */
function fitOutcomeModel(
  { values }: Periods,
  columns: readonly Column[],
  rows: Rows,
  seed: number,
): { expected: Float64Array; usedNames: string[] } {
  const target = `${columns.map(({ name }) => name).join('')} target`;
  const table = { rowCount: values.length, columns: [...columns, { name: target, type: 'number', values } as const] };
  const model = train(takeRows(table, rows), {
    target,
    task: 'regression',
    include: columns.map(({ name }) => name),
    seed,
  });
  return { expected: predict(model, table).estimates, usedNames: listUsedFeatures(model).map(({ name }) => name) };
}

function measureOverallChange(
  { afterTarget, beforeStats }: ChangeProblem,
  requestedClass?: string,
): OverallChange & { output: number } {
  const task = getTask(afterTarget);
  const afterStats = getEffectiveStats(afterTarget, getBaselineStats(afterTarget));
  const differences = task.computeDifferences(
    afterTarget,
    afterStats,
    beforeStats,
    requestedClass ? 1 : getComparisonCount(afterTarget),
  );
  const output =
    selectClassOfInterest(afterTarget, beforeStats, requestedClass) ??
    argMax(differences.map(({ difference }) => Math.abs(difference ?? 0)));
  const [beforeRate, afterRate] = [beforeStats, afterStats].map((stats) => task.getRates(stats, afterTarget)[output]);
  const { low, high, beyondChance } = differences[output];
  return { output, beforeRate, afterRate, change: afterRate - beforeRate, low, high, beyondChance };
}

/** Measures the change, searches for its drivers, and divides it among them. */
export function explainChange(
  problem: ChangeProblem,
  { limit, seed, class: requestedClass }: ResolvedOptions<typeof DRIVER_OPTIONS>,
  execution: ExecutionOptions,
): DriverAnalysis {
  const { afterTable, afterTarget } = problem;
  const { output, ...overall } = measureOverallChange(problem, requestedClass);
  const label = getClasses(afterTarget).at(output) ?? null;
  const { periods, expected: modelRates, varianceFactor } = problem.readPeriods(output);
  const stabilities = modelRates ? [] : rankColumnsByStability(periods);
  const separators = stabilities.filter(({ overlap }) => overlap < MAX_SEPARATOR_OVERLAP).map(({ name }) => name);
  const columns = periods.table.columns.filter(({ name }) => !separators.includes(name));
  const shuffledRows = shuffleRows(periods, seed);
  const { expected, usedNames } = fitOutcomeModel(periods, columns, shuffledRows.subarray(0, MAX_MODEL_ROWS), seed);
  const residuals = periods.values.map((value, row) => value - (modelRates ?? expected)[row]);
  const outcomeColumns = columns.filter(({ name }) => usedNames.includes(name));
  const found = searchDrivers(
    { periods, columns, shuffledRows, residuals, outcomeColumns, varianceFactor },
    limit,
    execution,
  );
  const meanRate = (overall.beforeRate + overall.afterRate) / 2;
  const drivers = found.map(({ condition, bits, pValue }): Driver => {
    const stats = computeTargetStats(afterTarget, selectBitset(afterTable, condition));
    const segment = createSegment(condition, afterTarget, stats, getBaselineStats(afterTarget), afterTable);
    const decomposition = decomposeChange(periods, bits, meanRate);
    return {
      ...segment,
      ...decomposition,
      pValue,
      sentence: describeDriver(segment.description, decomposition, afterTarget.name, label),
    };
  });
  const remainderBits = found.reduce(
    (bits, driver) => subtractBitsets(bits, driver.bits),
    createFullBitset(periods.table.rowCount),
  );
  const remainder = decomposeChange(periods, remainderBits, meanRate);
  // This also holds rounding error, and the mix effect of a model's leaves that the later table lacks.
  const contribution = overall.change - computeSum(drivers.map((driver) => driver.contribution));
  return {
    target: afterTarget.name,
    label,
    basis: modelRates ? 'model' : 'rows',
    ...overall,
    sentence: describeChange(overall, afterTarget.name, label),
    drivers: drivers.sort((first, second) => Math.abs(second.contribution) - Math.abs(first.contribution)),
    remainder: { ...remainder, contribution, mixEffect: contribution - remainder.rateEffect },
    columns: stabilities,
    notices: [
      ...problem.notices,
      ...(separators.length > 0
        ? [`Not searched, because the periods have almost no value in common: ${formatNames(separators)}.`]
        : []),
    ],
  };
}
