import type { TrainingContext } from '../learn/base/learner.ts';
import { resolveModelTarget } from '../learn/resolve-target.ts';
import { restoreTrainingContext } from '../learn/restore-context.ts';
import { getDecisionCosts } from '../model/decision-threshold.ts';
import type { Model, TreeModel } from '../model/model.ts';
import { getRowNodes } from '../model/predict/traverse.ts';
import { FRACTIONAL_BRANCH, listLeaves } from '../model/tree.ts';
import { selectFirstCopies } from '../table/expand-frequencies.ts';
import { getColumn } from '../table/lookup.ts';
import { takeRows } from '../table/rows.ts';
import type { Column, Rows, Table } from '../table/table.ts';
import type { Task } from '../table/target-column.ts';
import { type Metrics, NO_METRICS } from '../task/definition/metrics.ts';
import type { DecisionTable } from '../task/definition/task-definition.ts';
import { computeMetrics, getImpurityTask, hasScoreTask } from '../task/registry.ts';
import { predictRows } from './assess.ts';

/** The caller's rows that `rows` of the context repeat. A row's weight is that of its copies among `rows`. */
function takeSourceRows(
  table: Table,
  { sourceRows, weights, weightScale, settings }: TrainingContext,
  rows: Rows,
): Table {
  if (!sourceRows || settings.weight === undefined) return takeRows(table, rows);
  const values = new Float64Array(table.rowCount);
  for (const row of rows) values[sourceRows[row]] += (weights ? weights[row] : 1) / weightScale;
  const weightColumn = getColumn(table, settings.weight);
  const columns = table.columns.map(
    (column): Column => (column === weightColumn ? { name: column.name, type: 'number', values } : column),
  );
  return takeRows(
    { ...table, columns },
    selectFirstCopies(sourceRows, rows).map((row) => sourceRows[row]),
  );
}

/** The part of its table that a model was trained on, and the part that `holdBack` excluded. */
export function splitTrainingTable(model: Model, table: Table): { train: Table; heldBack: Table } {
  const context = restoreTrainingContext(model, table);
  return {
    train: takeSourceRows(table, context, context.rows),
    heldBack: takeSourceRows(table, context, context.heldBack),
  };
}

function toDecisionTable(model: TreeModel): DecisionTable<Task> {
  const { statCount, stats, estimates } = model.tree;
  return { statCount, stats, estimates, target: model.target, costs: getDecisionCosts(model) };
}

/** The training metrics of a tree that its leaf statistics determine. It needs no rows. */
export function computeMetricsFromStats(model: TreeModel): Metrics {
  const { target, tree } = model;
  const metrics =
    !hasScoreTask(target) && getImpurityTask(target).computeLeafMetrics(toDecisionTable(model), listLeaves(tree));
  return { rowCount: model.tree.cover[0], ...NO_METRICS, ...metrics };
}

/** The metrics of a model on its training rows and, if `holdBack` is set, on the held-out rows. */
export function fitFigures(model: Model, table: Table): { training: Metrics; heldOut: Metrics | null } {
  const context = restoreTrainingContext(model, table);
  // The context has no scores for the rows that it holds back.
  const targetColumn =
    context.target.task === 'treatment'
      ? resolveModelTarget({ ...model, settings: { ...model.settings, weight: undefined } }, context.table)
      : context.targetColumn;
  const groundTruth = { targetColumn, weights: context.weights };
  const evaluateRows = (rows: Rows): Metrics => {
    const metrics =
      model.kind !== 'tree' || hasScoreTask(model.target) || model.tree.missingBranch.includes(FRACTIONAL_BRANCH)
        ? computeMetrics(predictRows(model, context.table, rows), groundTruth)
        : getImpurityTask(model.target).computeTreeMetrics(
            toDecisionTable(model),
            getRowNodes(model, context.table),
            rows,
            context,
          );
    return { ...NO_METRICS, ...metrics, rowCount: selectFirstCopies(context.sourceRows, rows).length };
  };
  return {
    training: evaluateRows(context.rows),
    heldOut: context.heldBack.length > 0 ? evaluateRows(context.heldBack) : null,
  };
}
