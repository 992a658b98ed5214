import { findColumn } from '../table/lookup.ts';
import type { Table } from '../table/table.ts';
import type { Model } from './model.ts';
import { listUsedFeatures } from './predict/bind-features.ts';
import { deriveModelColumns, listRequiredColumns } from './predict/derived-features.ts';

/**
 * Describes the first column that `model` depends on and that `table` lacks or has with another type; undefined if
 * there is none. The target may be absent.
 */
export function findSchemaConflict(model: Model, rawTable: Table): { column: string; message: string } | undefined {
  const table = deriveModelColumns(rawTable, model);
  const target = findColumn(table, model.target.name);
  const { task } = model.target;
  const isNumber =
    task === 'regression' || task === 'survival' || (task === 'treatment' && model.target.label === null);
  if (target && isNumber && target.type !== 'number')
    return {
      column: target.name,
      message: `Column "${target.name}" has type ${target.type} in the table, but the model predicts it as a number.`,
    };
  for (const { name, type } of listRequiredColumns(model, table, listUsedFeatures(model))) {
    const column = findColumn(table, name);
    if (!column) return { column: name, message: `The model needs the column "${name}", which the table lacks.` };
    // Other libraries take integer codes as categories. An ensemble has no conditions to evaluate on the raw column.
    if (model.origin && model.kind === 'ensemble' && type === 'category' && column.type === 'number') continue;
    if (column.type !== type && !(type === 'category' && column.type === 'text'))
      return {
        column: name,
        message: `Column "${name}" has type ${column.type} in the table, but ${type} in the model.`,
      };
  }
  return undefined;
}
