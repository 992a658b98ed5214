import { assessModel } from '../../evaluate/assess.ts';
import { train } from '../../learn/train.ts';
import type { TreeModel } from '../../model/model.ts';
import { getRowNodes } from '../../model/predict/traverse.ts';
import type { ExecutionOptions } from '../../runtime/executor.ts';
import { createRandom } from '../../statistics/random.ts';
import { numericColumn } from '../../table/create-table.ts';
import { isIdentifier } from '../../table/identifiers.ts';
import { createRowRange, takeRows } from '../../table/rows.ts';
import type { Column, Rows, Table } from '../../table/table.ts';
import { isNumeric } from '../../table/table.ts';
import { getClasses } from '../../task/registry.ts';
import { leafSegments } from '../segment/node-segments.ts';
import type { Segment } from '../segment/segment.ts';
import type { ScoredTable } from './scored-table.ts';
import { computeWeightedMean, createColumnName, getOutputValues, getWeightOptions } from './scored-table.ts';

const MIN_ROWS_FOR_SURROGATE = 40;
/** More rows no longer change a tree of a few leaves. */
const MAX_SAMPLE_ROWS = 100_000;
const TEST_FRACTION = 0.25;
const MIN_LEAF_FRACTION = 0.01;

export interface SurrogateLeaf extends Pick<Segment, 'query' | 'description' | 'rowCount' | 'share'> {
  readonly id: number;
  /** The tree's imitation of the prediction. */
  readonly prediction: string | number;
}

/** A small tree that is trained on the predictions instead of the target. */
export interface Surrogate {
  readonly model: TreeModel;
  readonly leaves: readonly SurrogateLeaf[];
  /** R² against the predicted numbers or probabilities or, for a tree of classes, `agreement`. Null if they are constant. */
  readonly fidelity: number | null;
  /** The fraction of rows in which it decides for the same class; null for regression. */
  readonly agreement: number | null;
  /** The rows that both are measured on, which the tree was not trained on. */
  readonly testRowCount: number;
}

function createImitatedColumn(scored: ScoredTable): Column {
  const { table, targetColumn, classes, output } = scored;
  const labels = getClasses(targetColumn);
  const isProbability = output !== null && labels.length > 0;
  const name = createColumnName(
    table,
    isProbability ? `predicted probability of ${labels[output]}` : `predicted ${targetColumn.name}`,
  );
  return output === null && classes
    ? { name, type: 'category', codes: classes, labels }
    : numericColumn(name, getOutputValues(scored, output ?? 0).predicted);
}

/** The weighted agreement on the class of interest, with each leaf deciding as most of its training rows were decided. */
function computeAgreement(
  scored: ScoredTable,
  model: TreeModel,
  table: Table,
  [trainingRows, testRows]: readonly Rows[],
): number | null {
  const { classes, output, targetColumn } = scored;
  if (!classes) return null;
  const leaves = getRowNodes(model, table);
  const votes = new Float64Array(model.tree.nodeCount);
  for (const row of trainingRows)
    votes[leaves[row]] += (targetColumn.weighting?.values[row] ?? 1) * (classes[row] === output ? 1 : -1);
  const matches = Float64Array.from(classes, (code, row) => Number(votes[leaves[row]] > 0 === (code === output)));
  return computeWeightedMean(scored, matches, testRows);
}

/** `featureNames` restricts the tree to the columns that a model reads. Null if there are too few rows or no columns. */
export function fitSurrogate(
  scored: ScoredTable,
  maxLeaves: number,
  featureNames: readonly string[] | undefined,
  execution: ExecutionOptions,
): Surrogate | null {
  const { table: source, excludedNames, seed } = scored;
  const usable = source.columns.filter(
    ({ name, type }) => (featureNames ? featureNames.includes(name) : type !== 'text') && !excludedNames.includes(name),
  );
  if (source.rowCount < MIN_ROWS_FOR_SURROGATE || usable.length === 0) return null;
  const imitated = createImitatedColumn(scored);
  const table = { ...source, columns: [...source.columns, imitated] };
  const sample = createRandom(seed).shuffle(createRowRange(table.rowCount)).subarray(0, MAX_SAMPLE_ROWS);
  const testRowCount = Math.round(TEST_FRACTION * sample.length);
  const [testRows, trainingRows] = [sample.slice(0, testRowCount).sort(), sample.slice(testRowCount).sort()];
  const request = {
    ...getWeightOptions(scored),
    target: imitated.name,
    task: isNumeric(imitated) ? 'regression' : 'classification',
    rows: trainingRows,
    ignore: source.columns.filter((column) => !usable.includes(column)).map(({ name }) => name),
    // A model may well depend on one column alone, which would otherwise be taken for a leak.
    include: usable.filter((column) => featureNames || !isIdentifier(column, trainingRows)).map(({ name }) => name),
    maxLeaves,
    minLeaf: Math.ceil(MIN_LEAF_FRACTION * trainingRows.length),
    seed,
  } as const;
  const model = { ...train(table, request, execution), notices: [] };
  const { r2, accuracy } = assessModel(model, takeRows(table, testRows));
  return {
    model,
    leaves: leafSegments(model, table).map(({ id, query, description, rowCount, share, prediction }) => ({
      id,
      query,
      description,
      rowCount,
      share,
      prediction,
    })),
    fidelity: r2 ?? accuracy,
    agreement: accuracy ?? computeAgreement(scored, model, table, [trainingRows, testRows]),
    testRowCount,
  };
}
