import type { Condition } from '../../condition/condition.ts';
import { createConjunction, getColumnTests, getConjuncts } from '../../condition/condition.ts';
import { describeCondition } from '../../condition/describe.ts';
import { selectBitset } from '../../condition/select-rows.ts';
import { findTestColumn, getTestColumn } from '../../condition/test-column.ts';
import type { Feature, Model } from '../../model/model.ts';
import { conformTableToModel } from '../../model/predict/derived-features.ts';
import { findColumn } from '../../table/lookup.ts';
import type { Table } from '../../table/table.ts';
import { isNumeric } from '../../table/table.ts';
import { formatValue, getDisplayCell } from '../../table/text/format-value.ts';

/** A value is far outside the training range if it is beyond it by more than this fraction of its width. */
const MAX_EXTRAPOLATION = 0.5;

function describeOutlier(feature: Feature, row: Table): string[] {
  const { name, range } = feature;
  const column = findColumn(row, name);
  if (!range || !column || !isNumeric(column)) return [];
  const [min, max] = range;
  const [value] = column.values;
  const margin = max * MAX_EXTRAPOLATION - min * MAX_EXTRAPOLATION;
  if (!(value < min - margin || value > max + margin)) return [];
  const format = (number: number): string => formatValue(feature, number);
  return [`"${name}" is ${format(value)}, far outside the training range of ${format(min)} to ${format(max)}.`];
}

function describeExcludedValues({ within }: Model, row: Table): string[] {
  const hasColumns = (part: Condition): boolean =>
    getColumnTests(part).every((test) => {
      const column = findTestColumn(row, test);
      return column && (test.kind !== 'range' || isNumeric(column));
    });
  const failed = getConjuncts(within).filter((part) => hasColumns(part) && selectBitset(row, part)[0] === 0);
  if (failed.length === 0) return [];
  const tests = new Map(getColumnTests(createConjunction(failed)).map((test) => [test.column, test]));
  const values = Array.from(
    tests,
    ([name, test]) => `"${name}" is ${getDisplayCell(getTestColumn(row, test), 0) ?? 'missing'}`,
  );
  return [`${values.join(' and ')}, outside the segment that the model was trained on: ${describeCondition(within)}.`];
}

/**
 * Notices for the values of a one-row table that are far outside the training range, or outside the model's segment. A
 * column that `row` lacks is unknown, and gets none.
 */
export function describeUnusualValues(model: Model, row: Table): string[] {
  const conformed = conformTableToModel(row, model);
  return [
    ...model.features.flatMap((feature) => describeOutlier(feature, conformed)),
    ...describeExcludedValues(model, conformed),
  ];
}
