import { selectRows } from '../condition/select-rows.ts';
import { parseCosts } from '../learn/base/class-weights.ts';
import { resolveModelTarget } from '../learn/resolve-target.ts';
import type { Model } from '../model/model.ts';
import { deriveModelColumns } from '../model/predict/derived-features.ts';
import { predict } from '../model/predict/predict.ts';
import type { LearnerSettings } from '../model/settings.ts';
import type { Rows, Table } from '../table/table.ts';
import type { Target } from '../table/target-column.ts';
import { selectRowsWithTarget } from '../table/target-column.ts';
import { type Diagnostics, type Metrics, NO_DIAGNOSTICS } from '../task/definition/metrics.ts';
import type { GroundTruth, RowPredictions } from '../task/definition/row-predictions.ts';
import { getNonEmptyColumn, listTargetNames } from '../task/read-target.ts';
import { computeMetrics, getOutputCount, getTask } from '../task/registry.ts';

export interface Assessment extends Metrics, Diagnostics {
  /** The predictions that the metrics are computed from. Typed arrays: omit them from JSON. */
  readonly scored: RowPredictions;
}

export function assessPredictions(predictions: RowPredictions, groundTruth: GroundTruth): Assessment {
  const diagnostics = getTask(groundTruth.targetColumn).computeDiagnostics(predictions, groundTruth);
  return { ...computeMetrics(predictions, groundTruth), ...NO_DIAGNOSTICS, ...diagnostics, scored: predictions };
}

export function predictRows(model: Model, table: Table, rows: Rows): RowPredictions {
  const { estimates, classes } = predict(model, table, rows.length === table.rowCount ? undefined : rows);
  return { rows, estimates, classes };
}

/** The target values and weights for a model, and the rows to evaluate: those in `model.within` with a target value. */
export function getGroundTruth(model: Model, rawTable: Table): GroundTruth & { rows: Rows } {
  const table = deriveModelColumns(rawTable, model);
  // Throws if a column of the target is absent or empty, which `alignTargetColumn` allows.
  for (const name of listTargetNames(model.target)) getNonEmptyColumn(table, name);
  const targetColumn = resolveModelTarget(model, table);
  const rows = selectRowsWithTarget(targetColumn, selectRows(table, model.within));
  return {
    targetColumn,
    rows,
    weights: targetColumn.weighting?.values ?? null,
    errorCosts: readErrorCosts(model.settings, targetColumn),
  };
}

/** The costs as the user gave them, without those that `balance` implies. */
export function readErrorCosts({ costs }: Pick<LearnerSettings, 'costs'>, target: Target): GroundTruth['errorCosts'] {
  return costs?.length ? parseCosts(costs, target) : undefined;
}

/** Metrics of a trained model on a table. They are unbiased only if the model was not trained on its rows. */
export function assessModel(model: Model, table: Table): Assessment {
  const { rows, ...groundTruth } = getGroundTruth(model, table);
  const predictions = predictRows(model, table, rows);
  // A class that the model never saw has probability 0.
  const modelClassCount = getOutputCount(model);
  const classCount = getOutputCount({ target: groundTruth.targetColumn });
  const estimates =
    classCount === modelClassCount
      ? predictions.estimates
      : new Float64Array(rows.length * classCount).map((_, offset) =>
          offset % classCount < modelClassCount
            ? predictions.estimates[Math.floor(offset / classCount) * modelClassCount + (offset % classCount)]
            : 0,
        );
  return assessPredictions({ ...predictions, estimates }, groundTruth);
}
