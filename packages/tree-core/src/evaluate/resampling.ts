import type { TrainingContext } from '../learn/base/learner.ts';
import { createSeededSplitRequest } from '../learn/base/row-dependence.ts';
import { createOptionError } from '../runtime/errors.ts';
import type { OptionSpecs, OptionValues } from '../runtime/options.ts';
import { formatCount } from '../statistics/format.ts';
import { drawSeeds } from '../statistics/random.ts';
import { createFolds, createHoldout } from '../table/dependent-folds.ts';
import { drawBootstrapWeights, splitByFold, type TrainTestSplit } from '../table/folds.ts';
import { filterRows } from '../table/rows.ts';
import type { Metrics } from '../task/definition/metrics.ts';

const DEFAULT_FOLDS = 10;
const MAX_FOLDS = 1000;

export const EVALUATION_OPTIONS = {
  folds: {
    type: 'integer',
    min: 2,
    max: MAX_FOLDS,
    help: `The number of folds for stratified cross-validation, which is the default method (${DEFAULT_FOLDS} folds).`,
  },
  holdout: { type: 'number', min: 0.01, max: 0.99, help: 'Test on this stratified fraction of the rows.' },
  bootstrap: { type: 'integer', min: 1, max: 1000, help: 'The .632+ bootstrap with this many resamples.' },
  permutation: {
    type: 'boolean',
    default: false,
    help: 'Also compute permutation importance on the held-out rows.',
  },
} as const satisfies OptionSpecs;

export type Resampling = OptionValues<typeof EVALUATION_OPTIONS> & {
  /** The fold id of each row of the table. */
  readonly foldOfRow?: ArrayLike<number>;
};

/** A train/test split. A bootstrap round also has the weight of each row, indexed by row. */
export interface Round extends TrainTestSplit {
  readonly bootstrapWeights?: Float64Array;
}

function createPredefinedSplits(
  foldOfRow: ArrayLike<number>,
  { rows, sourceRows }: TrainingContext,
  rowCount: number,
): Round[] {
  if (foldOfRow.length !== rowCount) {
    throw createOptionError(
      'foldOfRow',
      `has ${foldOfRow.length} fold numbers; expected one for each of the ${rowCount} rows.`,
    );
  }
  const folds = Float64Array.from(rows, (row) => foldOfRow[sourceRows ? sourceRows[row] : row]);
  const foldIds = [...new Set(folds)].sort((first, second) => first - second);
  if (!foldIds.every(Number.isInteger) || foldIds.length < 2 || foldIds.length > MAX_FOLDS) {
    throw createOptionError(
      'foldOfRow',
      `must hold integers, with 2 to ${MAX_FOLDS} distinct values; found ${foldIds.length}.`,
    );
  }
  return foldIds.map((fold) => splitByFold(rows, folds, fold));
}

/** The rounds of a resampling method, and its display name. `sourceRowCount` is that of the caller's table. */
export function createRounds(
  resampling: Resampling,
  context: TrainingContext,
  sourceRowCount: number,
): { method: string; rounds: Round[] } {
  const { rows, weights } = context;
  const { seed, groupColumn, timeColumn } = context.settings;
  if (resampling.foldOfRow) {
    const rounds = createPredefinedSplits(resampling.foldOfRow, context, sourceRowCount);
    return { method: `${rounds.length}-fold cross-validation`, rounds };
  }
  const request = createSeededSplitRequest(context);
  const { groups } = request;
  const suffix =
    (groupColumn === undefined ? '' : `, grouped by "${groupColumn}"`) +
    (timeColumn === undefined ? '' : `, on later rows by "${timeColumn}"`);
  if (resampling.holdout)
    return {
      method: `hold-out of ${Math.round(resampling.holdout * 100)}%${suffix}`,
      rounds: [createHoldout(request, resampling.holdout)],
    };
  if (resampling.bootstrap) {
    if (timeColumn !== undefined)
      throw createOptionError(
        'bootstrap',
        `tests on earlier rows too, so it cannot be combined with \`timeColumn\` "${timeColumn}".`,
        'timeColumn',
      );
    const rounds = drawSeeds(seed, resampling.bootstrap).map((roundSeed) => {
      const bootstrapWeights = drawBootstrapWeights(rows, weights, context.table.rowCount, roundSeed, groups);
      return {
        bootstrapWeights,
        train: filterRows(rows, (row) => bootstrapWeights[row] > 0),
        test: filterRows(rows, (row) => bootstrapWeights[row] === 0),
      };
    });
    return { method: `.632+ bootstrap of ${resampling.bootstrap} resamples${suffix}`, rounds };
  }
  const foldCount = resampling.folds ?? DEFAULT_FOLDS;
  const groupCount = groups && groupColumn !== undefined ? new Set(rows.map((row) => groups[row])).size : Infinity;
  if (groupCount < foldCount)
    throw createOptionError(
      'groupColumn',
      `names "${groupColumn}", which has ${formatCount(groupCount, 'group')}, fewer than the ${foldCount} \`folds\`.`,
      'folds',
    );
  const rounds = createFolds(request, foldCount);
  return { method: `${rounds.length}-fold cross-validation${suffix}`, rounds };
}

/**
 * The .632+ estimate (Efron and Tibshirani 1997). The weight of the out-of-bag value rises from 0.632 to 1 as it moves
 * from the training value to `noInformation`, the value for predictions that are unrelated to their rows.
 */
export function combine632Plus(outOfBag: Metrics, training: Metrics, noInformation: Metrics): Metrics {
  const combineMetric = (key: keyof Metrics, power = 1): number | null => {
    if (outOfBag[key] === null || training[key] === null || noInformation[key] === null) return outOfBag[key];
    const [value, best, worst] = [outOfBag[key] ** power, training[key] ** power, noInformation[key] ** power];
    const overfittingRate = Math.min(1, Math.max(0, (value - best) / (worst - best) || 0));
    const weight = 0.632 / (1 - 0.368 * overfittingRate);
    return (weight * value + (1 - weight) * best) ** (1 / power);
  };
  return {
    ...outOfBag,
    accuracy: combineMetric('accuracy'),
    kappa: combineMetric('kappa'),
    logLoss: combineMetric('logLoss'),
    brier: combineMetric('brier'),
    expectedCost: combineMetric('expectedCost'),
    rmse: combineMetric('rmse', 2),
    mae: combineMetric('mae'),
    r2: combineMetric('r2'),
  };
}
