import { LeafwiseError } from '../../runtime/errors.ts';
import type { ColumnOperations, TargetOperations } from '../definition/task-definition.ts';

export const REGRESSION_TARGET: TargetOperations<'regression'> & ColumnOperations<'regression'> = {
  readTarget(column) {
    const { name, type } = column;
    if (column.type === 'number') return { task: 'regression', name, values: column.values };
    throw new LeafwiseError('BAD_TARGET', `Regression requires a number column, but "${name}" has type ${type}.`);
  },
  toTarget: ({ task, name }) => ({ task, name }),
  toColumns: ({ name, values }) => [{ name, type: 'number', values }],
  alignTarget: (target, targetColumn, rowCount) =>
    targetColumn ?? { ...target, values: new Float64Array(rowCount).fill(Number.NaN) },
  getClasses: () => [],
  describeTarget: () => 'a number (regression)',
};
