import type { Column, Table } from '../../table/table.ts';
import { listChoices, listEstimateNames } from '../../task/registry.ts';
import type { Model } from '../model.ts';
import type { Predictions } from './predict.ts';
import { NO_LEAF } from './score-rows.ts';

/** `prediction`, the columns of `listEstimateNames`, and `leaf` for a single tree. */
export function createPredictionColumns(
  { target }: Model,
  { rowCount, outputs: outputCount, estimates, classes, leaves }: Predictions,
): Column[] {
  const gatherOutput = (output: number): Float64Array => {
    if (outputCount === 1) return estimates;
    const values = new Float64Array(rowCount);
    for (let row = 0; row < rowCount; row++) values[row] = estimates[row * outputCount + output];
    return values;
  };
  const columns: Column[] = [
    classes
      ? { name: 'prediction', type: 'category', codes: classes, labels: listChoices(target) }
      : { name: 'prediction', type: 'number', values: gatherOutput(0) },
    ...listEstimateNames(target).map(
      (name, output): Column => ({ name, type: 'number', values: gatherOutput(output) }),
    ),
  ];
  if (leaves)
    columns.push({
      name: 'leaf',
      type: 'number',
      values: new Float64Array(leaves).map((leaf) => (leaf === NO_LEAF ? Number.NaN : leaf)),
    });
  return columns;
}

/** An input column with the name of an added one gets the suffix `_input`. */
export function appendOutputColumns(input: Table, added: readonly Column[]): Table {
  const reserved = new Set(added.map(({ name }) => name.toLowerCase()));
  const taken = new Set(input.columns.map(({ name }) => name.toLowerCase()));
  const kept = input.columns.map((column) => {
    if (!reserved.has(column.name.toLowerCase())) return column;
    let name = `${column.name}_input`;
    while (taken.has(name.toLowerCase()) || reserved.has(name.toLowerCase())) name += '_input';
    taken.add(name.toLowerCase());
    return { ...column, name };
  });
  return { rowCount: input.rowCount, columns: [...kept, ...added] };
}
