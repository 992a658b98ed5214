import { predictBound } from '../../model/predict/predict.ts';
import { SETTING_SPECS } from '../../model/settings.ts';
import { allocateSharedFloat64 } from '../../runtime/allocation.ts';
import type { Team } from '../../runtime/executor.ts';
import { gatherValues } from '../../runtime/gather.ts';
import { resolveOptions } from '../../runtime/options.ts';
import { createSplitTarget } from '../../split/input/split-target.ts';
import { applySoftmax } from '../../statistics/softmax.ts';
import type { Rows } from '../../table/table.ts';
import type { TargetColumn } from '../../table/target-column.ts';
import { getOutputCount } from '../../task/registry.ts';
import type { Nuisance } from '../../task/treatment/scores.ts';
import type { TrainingContext } from '../base/learner.ts';
import { getTrainingValues } from '../base/training-values.ts';
import { fitScoreCalibration } from '../ensemble/temperature.ts';
import { BOOST_LEARNER, fitGradientBoosting } from '../learners/boost.ts';
import { createArmContext, thinRows } from './assignment.ts';

/** In a randomized table the outcome model only removes noise, so a small one suffices. Against confounding it must be close. */
const BOOSTING_SETTINGS = {
  randomized: { maxRowCount: 20_000, trees: 40, learningRate: 0.2, rowsPerLeaf: 1500 },
  confounded: { maxRowCount: 50_000, trees: 60, learningRate: 0.15, rowsPerLeaf: 600 },
};

const MAX_CALIBRATION_ROWS = 2000;

type Purpose = keyof typeof BOOSTING_SETTINGS;

/** The raw scores of each of the context's rows, by a boosted model of the other of two `folds`. */
function crossFit(context: TrainingContext, folds: readonly Rows[], purpose: Purpose, team?: Team): Float64Array {
  const { maxRowCount, trees, learningRate, rowsPerLeaf } = BOOSTING_SETTINGS[purpose];
  const { table, binnedFeatures } = context;
  const featureValues = getTrainingValues(binnedFeatures);
  const outputCount = getOutputCount(context);
  const scores = new Float64Array(table.rowCount * outputCount);

  for (const [fold, test] of folds.entries()) {
    const rows = thinRows(folds[1 - fold], maxRowCount);
    const maxLeaves = Math.max(3, Math.min(16, Math.round(rows.length / rowsPerLeaf)));
    const settings = resolveOptions(SETTING_SPECS, {
      trees,
      learningRate,
      maxLeaves,
      earlyStopping: false,
      seed: context.settings.seed,
    });
    const model = fitGradientBoosting({ ...context, learner: BOOST_LEARNER, settings, rows }, { team });
    const testValues = featureValues.map((values) => {
      const gathered = allocateSharedFloat64(test.length);
      gatherValues(values, test, 0, gathered, 0, test.length);
      return gathered;
    });
    const { estimates } = predictBound({ ...model, link: 'identity' }, testValues, test.length, { team });
    for (let offset = 0; offset < estimates.length; offset++)
      scores[test[Math.floor(offset / outputCount)] * outputCount + (offset % outputCount)] = estimates[offset];
  }
  return scores;
}

/** The least-squares line of the outcome on its cross-fitted estimate undoes both overfitting and shrinkage. */
export function fitOutcomeModel(
  context: TrainingContext,
  { name, values }: TargetColumn<'treatment'>,
  folds: readonly Rows[],
  purpose: Purpose,
  team?: Team,
): Nuisance['getOutcome'] {
  const { rows, weights } = context;
  const targetColumn = { task: 'regression', name, values } as const;
  const estimates = crossFit(
    { ...context, target: targetColumn, targetColumn, splitTarget: createSplitTarget(targetColumn) },
    folds,
    purpose,
    team,
  );
  const sumRows = (getValue: (row: number) => number): number =>
    rows.reduce((sum, row) => sum + (weights?.[row] ?? 1) * getValue(row), 0);
  const [meanValue, meanEstimate] = [values, estimates].map(
    (column) => sumRows((row) => column[row]) / sumRows(() => 1),
  );
  const covariance = sumRows((row) => (estimates[row] - meanEstimate) * (values[row] - meanValue));
  const slope = Math.max(0, covariance / sumRows((row) => (estimates[row] - meanEstimate) ** 2)) || 0;
  return (row) => meanValue + slope * (estimates[row] - meanEstimate);
}

/** The probability of each arm, `[row * armCount + arm]`, calibrated by temperature scaling. */
export function fitPropensities(
  context: TrainingContext,
  targetColumn: TargetColumn<'treatment'>,
  folds: readonly Rows[],
  team?: Team,
): Float64Array {
  const { arms, armCodes } = targetColumn;
  const scores = crossFit(createArmContext(context, targetColumn), folds, 'confounded', team);
  const scored = Array.from(thinRows(context.rows, MAX_CALIBRATION_ROWS), (row) => ({
    scores: scores.subarray(row * arms.length, (row + 1) * arms.length),
    actual: armCodes[row],
    weight: context.weights?.[row] ?? 1,
  }));
  const { scale, intercepts } = fitScoreCalibration(scored, arms.length);
  return applySoftmax(
    scores.map((score, offset) => score * scale + intercepts[offset % arms.length]),
    arms.length,
  );
}
