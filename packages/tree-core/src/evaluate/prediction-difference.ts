import type { Model } from '../model/model.ts';
import { listInputColumns } from '../model/predict/bind-features.ts';
import { predict } from '../model/predict/predict.ts';
import { createPredictionColumns } from '../model/predict/prediction-table.ts';
import { LeafwiseError } from '../runtime/errors.ts';
import type { ExecutionOptions } from '../runtime/executor.ts';
import { formatNames, matchName } from '../runtime/names.ts';
import { computeSum } from '../statistics/impurity.ts';
import type { Cell } from '../table/cells.ts';
import { getCell } from '../table/cells.ts';
import type { CodedColumn, Column, Table } from '../table/table.ts';
import { isNumeric } from '../table/table.ts';
import { getClasses } from '../task/registry.ts';

const MAX_TRANSITIONS = 20;
const MAX_LISTED_ROWS = 10;

export interface PredictionChange {
  /** The prediction of the baseline. */
  readonly before: Cell;
  readonly after: Cell;
}

/** The difference of a row is the largest absolute change among its numeric outputs, such as its probabilities. */
export interface PredictionDifference {
  readonly rowCount: number;
  /** The number of rows with another prediction. */
  readonly changedCount: number;
  readonly meanDifference: number;
  readonly maxDifference: number;
  /** The most frequent changes of label; empty if the prediction is a number. */
  readonly transitions: readonly (PredictionChange & { readonly rowCount: number })[];
  /** The rows with the largest positive difference. */
  readonly rows: readonly (PredictionChange & { readonly row: number; readonly difference: number })[];
  /** The input columns that the model needs and the baseline does not. */
  readonly addedColumns: readonly string[];
  /** Changes that may break a caller. */
  readonly notices: readonly string[];
}

/** Matches the outputs by name, because two models may order their classes differently. An absent one is 0, and NaN is skipped. */
function computeRowDifferences(before: readonly Column[], after: readonly Column[], rowCount: number): Float64Array {
  const [beforeValues, afterValues] = [before, after].map(
    (columns) => new Map(columns.filter(isNumeric).map(({ name, values }) => [name, values])),
  );
  const differences = new Float64Array(rowCount);
  for (const name of new Set([...beforeValues.keys(), ...afterValues.keys()])) {
    const [first, second] = [beforeValues, afterValues].map((byName) => byName.get(name) ?? new Float64Array(rowCount));
    for (let row = 0; row < rowCount; row++)
      differences[row] = Math.max(differences[row], Math.abs(first[row] - second[row]) || 0);
  }
  return differences;
}

function countTransitions(before: CodedColumn, after: CodedColumn): PredictionDifference['transitions'] {
  const labelCount = after.labels.length;
  const counts = new Int32Array(before.labels.length * labelCount);
  for (let row = 0; row < before.codes.length; row++) counts[before.codes[row] * labelCount + after.codes[row]]++;
  return before.labels
    .flatMap((from, code) =>
      after.labels.flatMap((to, afterCode) => {
        const rowCount = counts[code * labelCount + afterCode];
        return rowCount > 0 && from !== to ? { before: from, after: to, rowCount } : [];
      }),
    )
    .sort((first, second) => second.rowCount - first.rowCount);
}

function findLargestRows(differences: Float64Array): number[] {
  const rows: number[] = [];
  for (let row = 0, cutoff = 0; row < differences.length; row++) {
    if (differences[row] <= cutoff) continue;
    rows.push(row);
    rows.sort((first, second) => differences[second] - differences[first]).splice(MAX_LISTED_ROWS);
    if (rows.length === MAX_LISTED_ROWS) cutoff = differences[rows[MAX_LISTED_ROWS - 1]];
  }
  return rows;
}

function describeInterfaceChanges(baseline: Model, model: Model, addedColumns: readonly string[]): string[] {
  const [before, after] = [getClasses(baseline.target), getClasses(model.target)];
  return [
    baseline.target.name !== model.target.name &&
      `The target changes from "${baseline.target.name}" to "${model.target.name}".`,
    JSON.stringify(before) !== JSON.stringify(after) &&
      `The classes change from ${formatNames(before)} to ${formatNames(after)}, and so does the order of the estimates.`,
    addedColumns.length > 0 && `The model also needs ${formatNames(addedColumns)}, which callers may not send yet.`,
  ].filter((notice) => notice !== false);
}

/** How the predictions of `model` differ from those of `baseline` on the rows of `table`. */
export function comparePredictions(
  baseline: Model,
  model: Model,
  table: Table,
  execution?: ExecutionOptions,
): PredictionDifference {
  if (baseline.target.task !== model.target.task) {
    const message = `The predictions are not comparable: the task changes from ${baseline.target.task} to ${model.target.task}.`;
    throw new LeafwiseError('UNSUPPORTED', message);
  }
  const { rowCount } = table;
  const [before, after] = [baseline, model].map((item) =>
    createPredictionColumns(item, { ...predict(item, table, undefined, execution), leaves: null }),
  );
  const [[beforePrediction], [afterPrediction]] = [before, after];
  const differences = computeRowDifferences(before, after, rowCount);
  const transitions =
    isNumeric(beforePrediction) || isNumeric(afterPrediction)
      ? null
      : countTransitions(beforePrediction, afterPrediction);
  const rows = findLargestRows(differences).map((row) => ({
    row,
    before: getCell(beforePrediction, row),
    after: getCell(afterPrediction, row),
    difference: differences[row],
  }));
  const baselineColumns = listInputColumns(baseline).map(({ name }) => name);
  const addedColumns = listInputColumns(model).flatMap(({ name }) =>
    matchName(baselineColumns, name) < 0 ? name : [],
  );
  return {
    rowCount,
    changedCount: transitions
      ? computeSum(transitions.map((transition) => transition.rowCount))
      : differences.reduce((count, difference) => count + Math.sign(difference), 0),
    meanDifference: rowCount > 0 ? computeSum(differences) / rowCount : 0,
    maxDifference: rows.at(0)?.difference ?? 0,
    transitions: transitions?.slice(0, MAX_TRANSITIONS) ?? [],
    rows,
    addedColumns,
    notices: describeInterfaceChanges(baseline, model, addedColumns),
  };
}
