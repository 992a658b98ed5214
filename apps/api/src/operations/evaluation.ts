import { saveTable } from '@leafwise/table-io';
import type { Derivation, Model, Table } from '@leafwise/tree-core';
import {
  type Assessment,
  assessModel,
  compareLearners,
  type Evaluation,
  type EvaluationRequest,
  errorBySize,
  fitFigures,
  type LearnerOptions,
  type Metrics,
  numericColumn,
  type RowPage,
  segmentRows,
  type TrainRequest,
  tableFromColumns,
} from '@leafwise/tree-core';
import type { PageOptions, WeightOptions } from '@leafwise/tree-core/internal';
import {
  alignTargetColumn,
  computeMetricsFromStats,
  computeSum,
  copyDerivedColumns,
  findColumn,
  getClasses,
  getClassIndex,
  getColumn,
  getTargetColumn,
  isDerivedBy,
  isNumeric,
  matchName,
  PAGE_OPTIONS,
  resolveOptions,
  resolveWeightOptions,
  selectConfusionRows,
  sortRows,
  TRUE_CONDITION,
  takeRows,
} from '@leafwise/tree-core/internal';
import type { TableContext } from './define-operation.ts';
import { defineOperation } from './define-operation.ts';
import { applyEmptyWeight } from './tree-nodes.ts';

export type AssessmentReport = Omit<Assessment, 'scored'> & Pick<Evaluation, 'weightType'>;

export interface FitMetrics {
  readonly training: Metrics;
  readonly heldOut: Metrics | null;
}

/** `start` and `end` are its row range in the stored predictions. */
export type StoredEvaluation = Omit<Evaluation, 'scored'> & {
  readonly target: string;
  /** Set for a derived target, which a test table may lack. */
  readonly targetDerivation?: Derivation;
  readonly options: LearnerOptions;
  readonly start: number;
  readonly end: number;
};

interface ComparisonInput {
  readonly request: EvaluationRequest;
  readonly learners: readonly LearnerOptions[];
  readonly hasTestTable: boolean;
  readonly outputFile: string;
}

interface ConfusionCellInput extends Pick<StoredEvaluation, 'target' | 'targetDerivation' | 'start' | 'end'> {
  readonly labels: readonly string[];
  readonly actual: string;
  readonly predicted: string;
  readonly page?: PageOptions;
}

async function evaluateLearners(context: TableContext, input: ComparisonInput): Promise<StoredEvaluation[]> {
  const { request, learners, hasTestTable, outputFile } = input;
  const table = context.getTable('Evaluation');
  const testTable = hasTestTable ? context.getSecondTable('A test dataset') : undefined;
  const evaluations = compareLearners(table, { ...request, testTable }, learners, context.execution);
  const predictionCount = computeSum(evaluations.map(({ scored }) => scored.classes?.length ?? 0));
  const [rows, predicted] = [new Float64Array(predictionCount), new Float64Array(predictionCount)];
  let end = 0;
  const results = evaluations.map(({ scored, ...evaluation }, index) => {
    const start = end;
    if (scored.classes) {
      rows.set(scored.rows, start);
      predicted.set(scored.classes, start);
      end += scored.classes.length;
    }
    const targetDerivation = getColumn(table, request.target).derivation;
    return { ...evaluation, target: request.target, targetDerivation, options: learners[index], start, end };
  });
  const predictions = tableFromColumns([numericColumn('row', rows), numericColumn('predicted', predicted)]);
  await saveTable(context.getPath(outputFile), predictions);
  return results;
}

function addDerivedTarget(table: Table, { target, targetDerivation: derivation }: ConfusionCellInput): Table {
  const existing = findColumn(table, target);
  if (!derivation || (existing && isDerivedBy(existing, derivation.expression))) return table;
  return copyDerivedColumns(table, { rowCount: 0, columns: [{ ...numericColumn(target, []), derivation }] });
}

/** The first table has the test rows, and the second the stored predictions. */
function listConfusionRows({ getTable, getSecondTable }: TableContext, input: ConfusionCellInput): RowPage {
  const { target, start, end, labels, actual, predicted, page = {} } = input;
  const table = addDerivedTarget(getTable('A confusion matrix'), input);
  const [rows, classes] = getSecondTable('A confusion matrix')
    .columns.filter(isNumeric)
    .map(({ values }) => new Int32Array(values.subarray(start, end)));
  const [actualIndex, predictedIndex] = [actual, predicted].map((label) =>
    getClassIndex({ task: 'classification', name: target, classes: labels }, label),
  );
  const targetColumn = getTargetColumn(table, { target, task: 'classification' });
  // A test table has its own class order, and may lack a class.
  const actualCode = matchName(getClasses(targetColumn), labels[actualIndex]);
  const predictions = { rows, classes, estimates: new Float64Array(0) };
  const cellRows = selectConfusionRows(predictions, targetColumn, actualCode, predictedIndex);
  const { sortBy, descending, offset, limit } = resolveOptions(PAGE_OPTIONS, page);
  const pageRows =
    sortBy === undefined
      ? cellRows.subarray(offset, offset + limit)
      : sortRows(getColumn(table, sortBy), cellRows, descending, offset, offset + limit);
  const result = segmentRows(takeRows(table, pageRows), TRUE_CONDITION, { limit });
  return { ...result, rowCount: cellRows.length, rows: result.rows.map((row) => ({ ...row, row: pageRows[row.row] })) };
}

function computeFitMetrics({ model, table, schema, getTable }: TableContext): FitMetrics {
  const { weight, balance, holdBack, algorithm } = model.settings;
  const hasExactCounts = !weight && !balance && !holdBack && ['auto', 'cart', 'id3'].includes(algorithm);
  // For an attached table, the node statistics determine the metrics without a query.
  if (schema && !table && model.kind === 'tree' && hasExactCounts)
    return { training: computeMetricsFromStats(model), heldOut: null };
  return fitFigures(model, getTable('Computing fit metrics'));
}

/** `model` with the weights that it is measured by on `table`. */
export function withTableWeights(storedModel: Model, table: Table, provided: WeightOptions): Model {
  const [model, weightOptions] = applyEmptyWeight(storedModel, provided);
  const { weight, weightType } = resolveWeightOptions(table, model.settings, weightOptions);
  return { ...model, settings: { ...model.settings, weight, weightType } };
}

function assessStoredModel(context: TableContext, provided: WeightOptions): AssessmentReport {
  const table = context.getTable('Assessing a model');
  const model = withTableWeights(context.model, table, provided);
  const { weight, weightType } = model.settings;
  const { scored: _, ...report } = assessModel(model, table);
  return {
    ...report,
    weightType: alignTargetColumn(model.target, table, { weight, weightType }).weighting?.type ?? null,
  };
}

export const EVALUATION_OPERATIONS = {
  compareLearners: defineOperation({ queue: 'training', reads: 'table' }, evaluateLearners),
  listConfusionRows: defineOperation({ queue: 'analysis', reads: 'table' }, listConfusionRows),
  errorBySize: defineOperation(
    { queue: 'training', reads: 'table' },
    ({ getTable, execution }, request: TrainRequest) => errorBySize(getTable('Error by size'), request, execution),
  ),
  computeFitMetrics: defineOperation(
    { queue: ({ kind }) => (kind === 'tree' ? 'analysis' : 'background'), reads: 'table', isCached: true },
    computeFitMetrics,
  ),
  assessModel: defineOperation({ queue: 'background', reads: 'table' }, assessStoredModel),
};
