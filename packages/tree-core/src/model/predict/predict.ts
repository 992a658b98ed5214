import { allocateSharedFloat64, allocateSharedInt32 } from '../../runtime/allocation.ts';
import { type ExecutionOptions, type ParallelTask, SERIAL_EXECUTOR } from '../../runtime/executor.ts';
import { findColumn } from '../../table/lookup.ts';
import { takeRows } from '../../table/rows.ts';
import type { Rows, Table } from '../../table/table.ts';
import { getOutputCount, listChoices } from '../../task/registry.ts';
import type { Model } from '../model.ts';
import { type BoundFeatures, bindFeatures, listInputColumns } from './bind-features.ts';
import { describeInvalidCells } from './conform-column.ts';
import { type Scores, scoreRows } from './score-rows.ts';
import { describeUnseenLabels, listUnseenLabels } from './unseen-labels.ts';

export interface Predictions extends Scores {
  readonly rowCount: number;
  /** The number of estimates per row: one per class, or one for regression. */
  readonly outputs: number;
  readonly notices: readonly string[];
}

/** The inputs and scores of a chunk of this size stay in cache from one tree to the next. */
const MIN_ROWS_PER_CHUNK = 32_768;
/** Each chunk compiles its trees again, which takes this many rows per node to amortize. */
const MIN_ROWS_PER_NODE = 16;

export const PREDICT_TASK: ParallelTask<
  { model: Model; featureValues: BoundFeatures['featureValues']; scores: Scores; rowsPerChunk: number },
  void
> = {
  name: 'predict',
  prepare:
    ({ model, featureValues, scores: { estimates, classes, leaves }, rowsPerChunk }) =>
    (chunkIndex) => {
      const outputCount = getOutputCount(model);
      const [from, to] = [chunkIndex * rowsPerChunk, (chunkIndex + 1) * rowsPerChunk];
      scoreRows(
        model,
        featureValues.map((column) => column.subarray(from, to)),
        {
          estimates: estimates.subarray(from * outputCount, to * outputCount),
          classes: classes?.subarray(from, to) ?? null,
          leaves: leaves?.subarray(from, to) ?? null,
        },
      );
    },
};

/** Predicts from feature values that `bindFeatures` returned. */
export function predictBound(
  model: Model,
  featureValues: BoundFeatures['featureValues'],
  rowCount: number,
  { team = SERIAL_EXECUTOR, onProgress }: ExecutionOptions = {},
): Omit<Predictions, 'notices'> {
  const outputCount = getOutputCount(model);
  const scores = {
    estimates: allocateSharedFloat64(rowCount * outputCount),
    classes: listChoices(model.target).length > 0 ? allocateSharedInt32(rowCount) : null,
    leaves: model.kind === 'tree' ? allocateSharedInt32(rowCount) : null,
  };
  const tree = model.kind === 'ensemble' ? model.members[0]?.tree : model.kind === 'tree' ? model.tree : undefined;
  const amortizedRowCount = Math.min(MIN_ROWS_PER_NODE * (tree?.nodeCount ?? 0), Math.ceil(rowCount / team.size));
  const rowsPerChunk = Math.max(MIN_ROWS_PER_CHUNK, amortizedRowCount);
  team.map(
    PREDICT_TASK,
    { model, featureValues, scores, rowsPerChunk },
    Math.ceil(rowCount / rowsPerChunk),
    onProgress,
  );
  return { rowCount, outputs: outputCount, ...scores };
}

/** For each input column that holds numbers or dates as text, of which some is invalid: its name and a notice. */
export function listInvalidCellNotices(model: Model, table: Table): [column: string, notice: string][] {
  return listInputColumns(model).flatMap((feature) => {
    const column = findColumn(table, feature.name);
    return (column ? describeInvalidCells(feature, column) : []).map((notice): [string, string] => [
      feature.name,
      notice,
    ]);
  });
}

/** The notices of scoring `table`: invalid cells, and labels not seen in training. */
export function listInputNotices(model: Model, table: Table, bound: BoundFeatures): string[] {
  return [
    ...listInvalidCellNotices(model, table).map(([, notice]) => notice),
    ...listUnseenLabels(model, table, bound).map((unseen) => describeUnseenLabels(model, unseen)),
  ];
}

/**
 * Scores a table, or the given `rows` in their order. Columns are matched by name; a missing column that the model
 * needs is an `UNKNOWN_COLUMN` error. Cells are read in the input format of each feature.
 */
export function predict(model: Model, table: Table, rows?: Rows, execution?: ExecutionOptions): Predictions {
  const input = rows ? takeRows(table, rows) : table;
  const bound = bindFeatures(model, input);
  const notices = listInputNotices(model, input, bound);
  return { ...predictBound(model, bound.featureValues, input.rowCount, execution), notices };
}
