import type { Condition } from '../../condition/condition.ts';
import { getColumnTests, TRUE_CONDITION } from '../../condition/condition.ts';
import { getExpressionScope, listSourceNames, listSources } from '../../expression/sources.ts';
import { retainLabels } from '../../model/feature-labels.ts';
import type { Feature, InputSchema } from '../../model/model.ts';
import { formatNames } from '../../runtime/names.ts';
import { computeRange } from '../../statistics/range.ts';
import type { Expression } from '../../table/expression.ts';
import type { InputFormat } from '../../table/input-format.ts';
import { findColumn, getColumn } from '../../table/lookup.ts';
import { getSmallIntegerRange } from '../../table/small-integers.ts';
import { type Column, isNumeric, MISSING_CODE, type Table } from '../../table/table.ts';
import { inferLabelRules } from '../../table/text/match-label.ts';

const labelRulesCache = new WeakMap<readonly string[], InputFormat>();

const rangeCache = new WeakMap<Float64Array, { min: number; max: number }>();

const missingCache = new WeakMap<Float64Array | Int32Array, boolean>();

function hasMissingValues(column: Column): boolean {
  const [cells, missingValue] = isNumeric(column) ? [column.values, Number.NaN] : [column.codes, MISSING_CODE];
  return missingCache.getOrInsertComputed(cells, () => cells.includes(missingValue));
}

/** The feature of a column, with its range and the format in which it was read. */
export function toFeature(column: Column): Feature {
  const feature = describeValues(column);
  return column.derivation ? { ...feature, expression: column.derivation.expression } : feature;
}

function describeValues(column: Column): Feature {
  const { name, input } = column;
  const completeness = hasMissingValues(column) ? {} : { isComplete: true };
  if (!isNumeric(column)) {
    const { labels } = column;
    const rules = labelRulesCache.getOrInsertComputed(labels, inferLabelRules);
    const order = column.isOrdered ? { isOrdered: true } : {};
    return { name, type: 'category', labels, ...order, input: { ...rules, ...input }, ...completeness };
  }
  const { type, values } = column;
  const { min, max } = rangeCache.getOrInsertComputed(values, computeRange);
  if (min > max) return { name, type, labels: [], input: { ...input } };
  const integers = type === 'number' && getSmallIntegerRange(values) ? { hasSmallIntegers: true } : {};
  // Without a unit or a cell format, only the magnitude shows whether 5% is to be 0.05 or 5.
  const isFraction = type === 'number' && !input?.unit && !input?.isStrict && min >= -1 && max <= 1;
  return {
    name,
    type,
    labels: [],
    input: { ...(isFraction && { isFraction }), ...input },
    range: [min, max],
    ...completeness,
    ...integers,
  };
}

/** How to read the raw columns of `expressions`. Free text is read as it is, so none of it is stored. */
export function listSourceFeatures(table: Table, expressions: readonly Expression[]): Feature[] {
  const references = new Map(expressions.flatMap(listSources).map((reference) => [reference.name, reference]));
  return Array.from(references.values(), ({ name, type }): Feature => {
    const column = findColumn(getExpressionScope(table), name);
    const featureType = type === 'label' ? 'category' : type;
    if (column?.type === featureType) return describeValues({ ...column, name });
    return { name, type: featureType, labels: [], input: { ...column?.input, spellings: 'exact' } };
  }).map(({ range: _range, ...source }) => source);
}

/** The layout of `table`, and the formats of the columns other than `features` that a model refers to. */
export function createInputSchema(
  table: Table,
  features: readonly Column[],
  targetColumns: readonly Column[],
  roleColumns: readonly string[],
  within: Condition = TRUE_CONDITION,
): InputSchema {
  const tests = getColumnTests(within);
  const otherColumns = [...roleColumns, ...tests.map(({ column }) => column)].flatMap(
    (name) => findColumn(table, name) ?? [],
  );
  const toOtherFeature = (column: Column): Feature => {
    const labels = tests.flatMap((test) => (test.kind === 'set' && test.column === column.name ? test.values : []));
    return retainLabels(toFeature(column), new Set(labels));
  };
  const columns = [
    ...otherColumns.filter((column) => !features.includes(column)).map(toOtherFeature),
    ...targetColumns.map((column) => {
      const { input, derivation } = findColumn(table, column.name) ?? {};
      return toFeature({ ...column, input, derivation });
    }),
  ];
  const columnByName = new Map(columns.map(({ range: _range, ...column }) => [column.name, column]));
  const expressions = [...features.map(({ derivation }) => derivation), ...columns, ...tests].flatMap(
    (item) => item?.expression ?? [],
  );
  const sources = listSourceFeatures(table, expressions);
  return { layout: table.layout ?? {}, columns: [...columnByName.values()], ...(sources.length > 0 && { sources }) };
}

/**
 * The other columns that share a raw column with the target: its sources, and what is derived from it or from them. As
 * features they would predict the target from itself.
 */
export function listTargetRelatives(table: Table, target: string): Column[] {
  const listNames = ({ name, derivation }: Column): string[] => listSourceNames(name, derivation?.expression);
  const targetColumn = getColumn(table, target);
  const sources = new Set(listNames(targetColumn));
  return table.columns.filter(
    (column) => column !== targetColumn && listNames(column).some((name) => sources.has(name)),
  );
}

export function describeTargetRelatives(names: readonly string[], target: string): string {
  return `Left out, because the target "${target}" is computed from the same data: ${formatNames(names)}.`;
}

/** The columns other than `excludedNames`, free text and identifiers, with a notice that names the last two. */
export function selectFeatureColumns(
  table: Table,
  excludedNames: readonly string[],
  isIdentifierColumn: (column: Column) => boolean,
): { columns: Column[]; notices: string[] } {
  const excluded = new Set(excludedNames.map((name) => getColumn(table, name)));
  const { usable = [], unusable = [] } = Object.groupBy(
    table.columns.filter((column) => !excluded.has(column)),
    (column) => (column.type === 'text' || isIdentifierColumn(column) ? 'unusable' : 'usable'),
  );
  const notice = `Set aside as identifiers or free text: ${formatNames(unusable.map(({ name }) => name))}.`;
  return { columns: usable, notices: unusable.length > 0 ? [notice] : [] };
}
