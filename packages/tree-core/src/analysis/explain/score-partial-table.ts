import type { Model, TreeModel } from '../../model/model.ts';
import { deriveFeatures } from '../../model/predict/derived-features.ts';
import { FRACTIONAL_BRANCH, isLeaf } from '../../model/tree.ts';
import type { ExecutionOptions } from '../../runtime/executor.ts';
import { formatNames } from '../../runtime/names.ts';
import type { Table } from '../../table/table.ts';
import { listAbsentColumns } from './input-columns.ts';
import { addMissingFeatures } from './input-row.ts';
import type { ScoredTable, ScoringOptions } from './score-table.ts';
import { createScorer } from './score-table.ts';

/** The tree distributes a row at each split on a feature that `table` lacks, which averages the reachable leaves. */
function withUnknownFeatures(model: TreeModel, table: Table): TreeModel {
  const names = new Set(table.columns.map(({ name }) => name));
  const { tree, features } = model;
  const missingBranch = tree.missingBranch.map((branch, node) =>
    isLeaf(tree, node) || names.has(features[tree.feature[node]].name) ? branch : FRACTIONAL_BRANCH,
  );
  return { ...model, tree: { ...tree, missingBranch } };
}

/**
 * Scores a table that may lack columns, as `explainValues` does one row: a tree treats an absent column as unknown, and
 * any other model as missing. The columns must have the model's spelling. The others are as for `createScorer`.
 */
export function scorePartialTable(
  model: Model,
  table: Table,
  options: ScoringOptions,
  execution: ExecutionOptions,
  input: Table,
): ScoredTable & { readonly absentColumns: readonly string[] } {
  const absentColumns = listAbsentColumns(model, table);
  if (absentColumns.length === 0) return { ...createScorer(model, options)(table, execution, input), absentColumns };
  const known = deriveFeatures(model, table, model.features);
  const scoreTable = createScorer(model.kind === 'tree' ? withUnknownFeatures(model, known) : model, options);
  const scored = scoreTable(addMissingFeatures(model, known), execution, input);
  const handling =
    model.kind === 'tree'
      ? 'each prediction averages the leaves that its row may reach'
      : 'its cells are treated as missing';
  const notice = `The input lacks ${formatNames(absentColumns)}, so ${handling}.`;
  return { ...scored, notices: [notice, ...scored.notices], absentColumns };
}
