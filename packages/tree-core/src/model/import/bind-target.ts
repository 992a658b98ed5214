import { formatNames } from '../../runtime/names.ts';
import { compareLabels } from '../../table/labels.ts';
import type { Table } from '../../table/table.ts';
import { NUMERIC_LABEL } from '../../table/text/match-label.ts';
import { parseBoolean } from '../../table/text/normalize.ts';
import { alignTargetColumn, getTargetColumn } from '../../task/read-target.ts';
import { getClasses } from '../../task/registry.ts';
import type { Model } from '../model.ts';

/** NumPy's order, which is the order of scikit-learn's `classes_`. */
function sortLikeNumpy(labels: readonly string[]): string[] {
  return labels.toSorted(labels.every((label) => NUMERIC_LABEL.test(label)) ? compareLabels : undefined);
}

/**
 * Makes `column` of `table` the target of an imported model. Classes that the file only numbers take the column's labels:
 * by truth value if they are booleans, and else in sorted order.
 */
export function bindTarget<M extends Model>(model: M, table: Table, column: string): M {
  const targetColumn = getTargetColumn(table, { target: column, task: model.target.task });
  const renamed = { ...model, target: { ...model.target, name: targetColumn.name } };
  const [classes, labels] = [getClasses(model.target), getClasses(targetColumn)];
  const isNumbered = classes.every((label, index) => label === String(index));
  if (!isNumbered || labels.length !== classes.length || labels.every((label) => classes.includes(label))) {
    // Throws if no label is a class.
    alignTargetColumn(renamed.target, table);
    return renamed;
  }
  const truthValues = labels.map(parseBoolean);
  const isBoolean = labels.length === 2 && truthValues.includes(true) && truthValues.includes(false);
  const ordered = isBoolean ? [false, true].map((truth) => labels[truthValues.indexOf(truth)]) : sortLikeNumpy(labels);
  const notice = `The classes ${formatNames(classes)} are taken to be ${formatNames(ordered)}. For another order, import the model with \`classes\`.`;
  const { threshold } = model;
  return {
    ...renamed,
    target: { ...renamed.target, classes: ordered },
    threshold: threshold && { ...threshold, label: ordered[Number(threshold.label)] },
    notices: [...model.notices, notice],
  };
}
