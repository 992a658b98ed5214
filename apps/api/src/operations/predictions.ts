import { type OutputFormat, readTableToScore, writeTable } from '@leafwise/table-io';
import type { Cell, ScoringOptions } from '@leafwise/tree-core';
import {
  bayesSteps,
  comparePredictions,
  contributions,
  createScorer,
  type Estimate,
  type Explanation,
  explainRow,
  listReasons,
  predict,
  type Table,
} from '@leafwise/tree-core';
import type { ColumnValue, InputOptions } from '@leafwise/tree-core/internal';
import {
  addMissingFeatures,
  assertInputColumns,
  createEstimate,
  createInputRow,
  createInputTable,
  createOptionError,
  describeUnusualValues,
  explainValues,
  getCell,
  getClasses,
  listAbsentColumns,
  listAcceptedColumns,
  listInputColumns,
  matchName,
  NO_LEAF,
  predictTreeRow,
  scorePartialTable,
  takeRows,
} from '@leafwise/tree-core/internal';
import { scoreSource } from '@leafwise/warehouse';
import { openModel } from '../storage/model-files.ts';
import type { OperationContext, TableContext } from './define-operation.ts';
import { defineOperation } from './define-operation.ts';
import type { Upload } from './read-upload.ts';
import { readUpload } from './read-upload.ts';

/** Explicit feature values, or a row index of the training table. */
export type PredictionInput = (InputOptions & { readonly values: readonly ColumnValue[] }) | { readonly row: number };

export interface Prediction extends Estimate {
  readonly classes: readonly { readonly label: string; readonly probability: number }[] | null;
  readonly leaf: number | null;
  readonly path: readonly number[];
  readonly absentColumns: readonly string[];
  readonly notices: readonly string[];
}

export interface BatchInput extends InputOptions {
  readonly columns: readonly string[];
  /** A list of rows, each a list of cells. JSON is faster than a structured clone of many small arrays. */
  readonly rowsJson: string;
  readonly scoring: ScoringOptions;
}

/** The arrays other than `classes`, `absentColumns` and `notices` have one item per row. */
export interface PredictionBatch {
  readonly predictions: readonly Cell[];
  readonly classes: readonly string[] | null;
  readonly estimates: readonly (readonly number[])[];
  readonly leaves: readonly (number | null)[] | null;
  readonly reasons: readonly (readonly string[])[] | null;
  readonly absentColumns: readonly string[];
  readonly notices: readonly string[];
}

export interface ScoringResult {
  readonly rowCount: number;
  readonly absentColumns?: readonly string[];
  readonly notices: readonly string[];
}

interface ScoringInput extends InputOptions {
  readonly upload: Upload;
  readonly outputFile: string;
  readonly format: OutputFormat;
  readonly scoring: ScoringOptions;
}

/** The columns whose values are known. */
function createKnownRow({ model, getTable }: TableContext, input: PredictionInput): Table {
  if ('values' in input) return createInputRow(model, input.values, input);
  const table = getTable('Predicting a row by index');
  if (input.row >= 0 && input.row < table.rowCount) return takeRows(table, Int32Array.of(input.row));
  throw createOptionError('row', `must be from 0 to ${table.rowCount - 1}, not ${input.row}.`);
}

function createFullRow(context: TableContext, input: PredictionInput, row = createKnownRow(context, input)): Table {
  return 'values' in input ? addMissingFeatures(context.model, row) : row;
}

function predictInput(context: TableContext, input: PredictionInput): Omit<Prediction, 'classes'> {
  const { model } = context;
  const knownRow = createKnownRow(context, input);
  const row = createFullRow(context, input, knownRow);
  const absentColumns = 'values' in input ? listAbsentColumns(model, knownRow) : [];
  if (model.kind === 'tree') return { ...predictTreeRow(model, row, knownRow), absentColumns };
  const predictions = predict(model, row);
  const notices = [...predictions.notices, ...describeUnusualValues(model, knownRow)];
  return { ...createEstimate(model, predictions.estimates), leaf: null, path: [], absentColumns, notices };
}

function predictWithClasses(context: TableContext, input: PredictionInput): Prediction {
  const prediction = predictInput(context, input);
  const { estimates } = prediction;
  const classes = getClasses(context.model.target).map((label, index) => ({ label, probability: estimates[index] }));
  return { ...prediction, classes: classes.length > 0 ? classes : null };
}

/** Returns null for an input that fails, so that it does not fail the others. */
function predictEach(context: TableContext, inputs: readonly PredictionInput[]): (Prediction | null)[] {
  return inputs.map((input) => {
    try {
      return predictWithClasses(context, input);
    } catch {
      return null;
    }
  });
}

function explainInput(context: TableContext, input: PredictionInput): Explanation | null {
  const { model } = context;
  if (model.kind !== 'tree') return null;
  return 'values' in input ? explainValues(model, input.values) : explainRow(model, createKnownRow(context, input), 0);
}

/** Omits NaN, which is a median that is not reached, as a single prediction does. */
function listDefinedEstimates(estimates: Float64Array, start: number, count: number): number[] {
  const defined: number[] = [];
  for (let index = start; index < start + count; index++)
    if (!Number.isNaN(estimates[index])) defined.push(estimates[index]);
  return defined;
}

function predictBatch({ model, execution }: OperationContext, input: BatchInput): PredictionBatch {
  const { columns, scoring } = input;
  const rows: Cell[][] = JSON.parse(input.rowsJson);
  const known = createInputTable(model, columns, rows, input);
  const scored = scorePartialTable(
    model,
    known,
    scoring,
    { team: execution.team },
    { rowCount: rows.length, columns: [] },
  );
  const { estimates, outputs, leaves } = scored.predictions;
  const reasonColumns = scored.table.columns.filter(({ name }) => name.startsWith('reason_'));
  const classes = getClasses(model.target);
  return {
    predictions: rows.map((_, row) => getCell(scored.table.columns[0], row)),
    classes: classes.length > 0 ? classes : null,
    estimates: rows.map((_, row) => listDefinedEstimates(estimates, row * outputs, outputs)),
    leaves: leaves && Array.from(leaves, (leaf) => (leaf === NO_LEAF ? null : leaf)),
    reasons: scoring.reasons
      ? rows.map((_, row) => reasonColumns.flatMap((column) => getCell(column, row) ?? []).map(String))
      : null,
    absentColumns: scored.absentColumns,
    notices: scored.notices,
  };
}

async function scoreUpload(
  context: OperationContext,
  { upload, outputFile, format, scoring, requireColumns }: ScoringInput,
): Promise<ScoringResult> {
  const { model, execution, getPath } = context;
  // An invalid option fails before the file is read.
  createScorer(model, scoring);
  const onAbsentColumns = (absentNames: readonly string[], fileNames: readonly string[]): void => {
    const accepted = listAcceptedColumns(model).flatMap(({ name, expression }) => (expression ? [] : name));
    const extraNames = fileNames.filter((name) => matchName(accepted, name) < 0);
    assertInputColumns(absentNames, extraNames, { requireColumns });
  };
  const { table, input, notices } = await readUpload(context, upload, (source, options) =>
    readTableToScore(source, listInputColumns(model), { ...options, layout: model.input?.layout, onAbsentColumns }),
  );
  const scored = scorePartialTable(
    model,
    table,
    scoring,
    scoring.reasons ? execution : { team: execution.team },
    input(),
  );
  await writeTable(getPath(outputFile), scored.table, format);
  return {
    rowCount: table.rowCount,
    absentColumns: scored.absentColumns,
    notices: [...notices.map(({ message }) => message), ...scored.notices],
  };
}

export const PREDICTION_OPERATIONS = {
  predict: defineOperation({ queue: 'interactive', reads: 'table' }, predictWithClasses),
  predictEach: defineOperation({ queue: 'interactive', reads: 'table' }, predictEach),
  explain: defineOperation({ queue: 'interactive', reads: 'table' }, explainInput),
  predictRows: defineOperation(
    { queue: (_, { scoring }: BatchInput) => (scoring.reasons ? 'background' : 'serving'), reads: 'model' },
    predictBatch,
  ),
  comparePredictions: defineOperation(
    { queue: 'background', reads: 'table', isCached: true },
    async ({ model, getTable, getPath, execution }, { baselineFile }: { readonly baselineFile: string }) =>
      comparePredictions(await openModel(getPath(baselineFile)), model, getTable('Comparing predictions'), execution),
  ),
  contributions: defineOperation({ queue: 'analysis', reads: 'table' }, (context, input: PredictionInput) =>
    contributions(context.model, createFullRow(context, input), 0),
  ),
  reasons: defineOperation({ queue: 'analysis', reads: 'table' }, (context, input: PredictionInput) =>
    listReasons(context.model, createFullRow(context, input), 0),
  ),
  bayesSteps: defineOperation({ queue: 'interactive', reads: 'table' }, (context, input: PredictionInput) =>
    context.model.kind === 'naive-bayes' ? bayesSteps(context.model, createFullRow(context, input), 0) : null,
  ),
  scoreUpload: defineOperation({ queue: 'background', reads: 'model' }, scoreUpload),
  /** For a dataset from a source, which has no original file. */
  scoreSource: defineOperation(
    { queue: 'background', reads: 'source' },
    async (
      { source, model, execution, getPath },
      { outputFile, format, scoring }: ScoringInput,
    ): Promise<ScoringResult> => {
      const { tables, getSummary: summary } = scoreSource(source, model, execution.onProgress, {
        team: execution.team,
        scoring,
      });
      await writeTable(getPath(outputFile), tables, format);
      return summary();
    },
  ),
};
