import { evaluate } from '../../evaluate/evaluate.ts';
import { createRetrainRequest } from '../../learn/retrain.ts';
import { getClassShares } from '../../model/class-shares.ts';
import { requireClassOfInterest } from '../../model/decision-threshold.ts';
import type { Model, TreeModel } from '../../model/model.ts';
import { bindFeatures } from '../../model/predict/bind-features.ts';
import { conformTableToModel } from '../../model/predict/derived-features.ts';
import type { Predictions } from '../../model/predict/predict.ts';
import { listInputNotices, predict } from '../../model/predict/predict.ts';
import { applyPriorFactors, computePriorFactors } from '../../model/predict/prior.ts';
import { findLeafIndices } from '../../model/predict/traverse.ts';
import { mayDistributeRows } from '../../model/tree.ts';
import type { ExecutionOptions } from '../../runtime/executor.ts';
import { bitsetToRows, createFullBitset, rowsToBitset, subtractBitsets } from '../../table/bitmap/bitset.ts';
import { findColumn } from '../../table/lookup.ts';
import type { Rows, Table } from '../../table/table.ts';
import { getTargetValues, selectRowsWithTarget } from '../../table/target-column.ts';
import { alignTargetColumn } from '../../task/read-target.ts';
import { getClasses } from '../../task/registry.ts';
import { withUnbiasedEstimates } from '../segment/selection-intervals.ts';
import type { CampaignSettings } from './options.ts';

const FOLD_COUNT = 5;

export interface ClassProbabilities {
  /** The index of the class. */
  readonly output: number;
  /** Returns the probability of the class for each of `rows`. */
  readonly computeProbabilities: (rows: Rows) => Float64Array;
  /** The leaf of each row, for a single tree. */
  readonly leaves: Int32Array | null;
  readonly notices: readonly string[];
}

interface RowEstimates extends Pick<Predictions, 'estimates' | 'leaves' | 'notices'> {
  /** Maps a row to its index in `estimates`. Default: the row itself. */
  readonly indexByRow?: Int32Array;
}

/** Copying the estimates of the leaves to every row would take about half as long as finding them. */
function predictTree(model: TreeModel, table: Table, execution: ExecutionOptions): RowEstimates {
  if (mayDistributeRows(model.tree)) return predict(model, table, undefined, execution);
  const bound = bindFeatures(model, table);
  const leaves = findLeafIndices(model.tree, bound.featureValues, table.rowCount);
  return {
    estimates: model.tree.estimates,
    indexByRow: leaves,
    leaves,
    notices: listInputNotices(model, table, bound),
  };
}

function predictUnbiased(model: Model, table: Table, execution: ExecutionOptions): RowEstimates {
  if (model.kind === 'tree') return predictTree(withUnbiasedEstimates(model), table, execution);
  return isBaggedTrainingTable(model, table)
    ? predictCrossValidated(model, table, execution)
    : predict(model, table, undefined, execution);
}

/** Bagged trees overfit their training rows, so their in-sample probabilities are close to the target values. */
function isBaggedTrainingTable(model: Model, table: Table): boolean {
  if (model.kind !== 'ensemble' || model.outOfBagError === null || !findColumn(table, model.target.name)) return false;
  const targetColumn = alignTargetColumn(model.target, table);
  const sample = selectRowsWithTarget(targetColumn).subarray(0, 2000);
  if (sample.length < 100) return false;
  const { classes } = predict(model, table, sample);
  const actual = getTargetValues(targetColumn);
  const errorCount = sample.filter((row, position) => actual[row] !== classes?.[position]).length;
  // Three standard errors below the out-of-bag error, and at most half of it.
  const expectedCount = model.outOfBagError * sample.length;
  return errorCount < Math.min(expectedCount / 2, expectedCount - 3 * Math.sqrt(expectedCount));
}

/** Cross-validated estimates for the rows that have a target value, and the model's own for the others. */
function predictCrossValidated(model: Model, table: Table, execution: ExecutionOptions): RowEstimates {
  const trainingTable = conformTableToModel(table, model);
  const features = new Set(model.features.map(({ name }) => name));
  const { groupColumn, weight } = model.settings;
  const request = {
    ...createRetrainRequest(model, trainingTable),
    // The features are already ordered and selected, and every row must be in a test fold.
    ordinal: undefined,
    include: undefined,
    timeColumn: undefined,
    ignore: trainingTable.columns.map(({ name }) => name).filter((name) => !features.has(name)),
    groupColumn: groupColumn && findColumn(trainingTable, groupColumn)?.name,
    weight: weight && findColumn(trainingTable, weight)?.name,
    folds: FOLD_COUNT,
  };
  const { scored, classes } = evaluate(trainingTable, request, execution);
  const labels = getClasses(model.target);
  const estimates = new Float64Array(table.rowCount * labels.length);
  for (const [output, label] of labels.entries()) {
    const index = classes.findIndex((report) => report.label === label);
    for (const [position, row] of scored.rows.entries())
      estimates[row * labels.length + output] = index < 0 ? 0 : scored.estimates[position * classes.length + index];
  }
  const otherRows = bitsetToRows(
    subtractBitsets(createFullBitset(table.rowCount), rowsToBitset(scored.rows, table.rowCount)),
  );
  const other = predict(model, table, otherRows, execution);
  for (const [position, row] of otherRows.entries())
    estimates.set(
      other.estimates.subarray(position * labels.length, (position + 1) * labels.length),
      row * labels.length,
    );
  const notice =
    'The model was trained on these rows, so each is scored by a model like it that was trained without that row.';
  return { estimates, leaves: null, notices: [...other.notices, notice] };
}

/** The probability of a class for each row, corrected for in-sample and selection bias. */
export function estimateProbabilities(
  model: Model,
  table: Table,
  { class: requestedClass, prior }: CampaignSettings,
  execution: ExecutionOptions,
): ClassProbabilities {
  const output = requireClassOfInterest(model, 'A campaign', requestedClass);
  const shares = getClassShares(model);
  const { estimates, indexByRow, leaves, notices } = predictUnbiased(model, table, execution);
  const slope = Math.min(1, Math.max(0, (model.kind === 'ensemble' ? model.calibrationSlope : undefined) ?? 1));
  const factors = prior?.length ? computePriorFactors(model, prior) : undefined;
  const computeProbabilities = (rows: Rows): Float64Array => {
    const probabilities = new Float64Array(rows.length);
    const rowEstimates = new Float64Array(shares.length);
    for (let position = 0; position < rows.length; position++) {
      const offset = (indexByRow ? indexByRow[rows[position]] : rows[position]) * shares.length;
      for (let index = 0; index < shares.length; index++) {
        const estimate = estimates[offset + index];
        rowEstimates[index] = estimate + (1 - slope) * (shares[index] - estimate);
      }
      if (factors) applyPriorFactors(rowEstimates, factors);
      probabilities[position] = rowEstimates[output];
    }
    return probabilities;
  };
  return { output, computeProbabilities, leaves, notices };
}
