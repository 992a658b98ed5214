import { restoreLabels } from '../model/feature-labels.ts';
import type { Model } from '../model/model.ts';
import { assertTrainedHere } from '../model/origin.ts';
import { getCodeByLabel } from '../model/predict/conform-column.ts';
import { deriveModelColumns } from '../model/predict/derived-features.ts';
import { LeafwiseError } from '../runtime/errors.ts';
import type { Team } from '../runtime/executor.ts';
import { formatNames } from '../runtime/names.ts';
import { findColumn } from '../table/lookup.ts';
import { recodeColumn, replaceColumns } from '../table/ordinal.ts';
import type { Table } from '../table/table.ts';
import { isNumeric } from '../table/table.ts';
import { getClasses } from '../task/registry.ts';
import type { TrainingContext } from './base/learner.ts';
import { createTrainingContext } from './create-context.ts';

/** Describes the first column whose type or labels differ from those that the model was trained on. */
export function findSchemaMismatch(model: Model, context: TrainingContext): string | undefined {
  const listColumns = ({ features, target }: Model | TrainingContext) => [
    ...features,
    { name: target.name, type: target.task, labels: getClasses(target) },
  ];
  const actualColumns = listColumns(context);
  for (const [index, { name, type, labels }] of listColumns(model).entries()) {
    const actual = actualColumns[index];
    const prefix = `Column "${name}" does not match the training schema: expected`;
    if (actual.type !== type) return `${prefix} ${type}, found ${actual.type}.`;
    if (actual.labels.length !== labels.length || labels.some((label, code) => label !== actual.labels[code]))
      return `${prefix} the labels ${formatNames(labels)}, found ${formatNames(actual.labels)}.`;
  }
  return undefined;
}

/**
 * An edit keeps the rules by which a model reads its input; a model of format 1 has none. The aliases and ranges that
 * its file omits come from the training table.
 */
export function getRestoredInput(model: Model, context: TrainingContext): Pick<TrainingContext, 'features' | 'input'> {
  if (!model.input) return { features: model.features, input: undefined };
  const features = context.features.map((feature, index) => {
    const { input } = model.features[index];
    const aliases = feature.input?.aliases ?? input?.aliases;
    return { ...feature, input: { ...input, ...(aliases && { aliases }) } };
  });
  return { features, input: model.input };
}

/** Puts the labels of `table` in the model's order, which `ordinal` or an earlier release may have set. */
function restoreLabelOrder({ features, target }: Model, table: Table): Table {
  const expectedLabels = new Map(
    [...features, { name: target.name, labels: getClasses(target) }].map(({ name, labels }) => [
      findColumn(table, name),
      labels,
    ]),
  );
  const columns = table.columns.map((column) => {
    const labels = expectedLabels.get(column);
    if (!labels || isNumeric(column) || labels.length !== column.labels.length) return column;
    return column.labels.every((label) => getCodeByLabel(labels).has(label)) ? recodeColumn(column, labels) : column;
  });
  return replaceColumns(table, columns);
}

/** Every manual edit needs the same context again, so the most recent one of each table is cached. */
const lastContexts = new WeakMap<Table['columns'], { key: string; context: TrainingContext }>();

/**
 * The context that a model was trained in. `table` must be its training table, or have the same types and labels. The
 * context has the table's label codes, so apply `restoreLabels` to a model before routing its rows through the tree.
 */
export function restoreTrainingContext(model: Model, rawTable: Table, team?: Team): TrainingContext {
  assertTrainedHere(model, 'This operation');
  const table = restoreLabelOrder(model, deriveModelColumns(rawTable, model));
  const { settings, target, within, features, notices } = model;
  const key = JSON.stringify([settings, target.name, within, features.map(({ name }) => name)]);
  const last = lastContexts.get(table.columns);
  const context =
    last?.key === key
      ? last.context
      : createTrainingContext(table, { ...settings, target: target.name, within }, { team, features });
  lastContexts.set(table.columns, { key, context });
  const mismatch = findSchemaMismatch(restoreLabels(model, table), context);
  if (mismatch) throw new LeafwiseError('COLUMN_TYPE', `${mismatch} This operation requires the training table.`);
  return { ...context, ...getRestoredInput(model, context), notices, costs: model.costs };
}
