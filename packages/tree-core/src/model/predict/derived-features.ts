import { computeDerivedColumn } from '../../expression/derived-column.ts';
import { printExpression } from '../../expression/print-expression.ts';
import { getExpressionScope, hasSources, isDerivedBy, listSourceNames } from '../../expression/sources.ts';
import { LeafwiseError } from '../../runtime/errors.ts';
import type { Expression } from '../../table/expression.ts';
import { findColumn } from '../../table/lookup.ts';
import type { Column, Table } from '../../table/table.ts';
import { isNumeric } from '../../table/table.ts';
import type { Feature, Model } from '../model.ts';
import { applyFeatureOrder, conformTable } from './conform-column.ts';

/** The raw columns behind `features`: each one itself or, if it is derived, its sources. */
export function listRawColumns({ input }: Model, features: readonly Feature[]): Feature[] {
  const sourceNames = new Set(
    features.flatMap(({ name, expression }) => (expression ? listSourceNames(name, expression) : [])),
  );
  // A source has every label that the feature of the same name has.
  const sources = (input?.sources ?? []).filter(({ name }) => sourceNames.has(name));
  return [...features.filter(({ name, expression }) => !expression && !sourceNames.has(name)), ...sources];
}

const derivedColumns = new WeakMap<readonly Column[], WeakMap<Feature, Column>>();

function computeFeatureColumn(model: Model, table: Table, feature: Feature, expression: Expression): Column {
  return derivedColumns
    .getOrInsertComputed(table.columns, () => new WeakMap())
    .getOrInsertComputed(feature, () => {
      const sources = conformTable(getExpressionScope(table), listRawColumns(model, [feature]));
      const column = computeDerivedColumn(sources, feature.name, { text: printExpression(expression), expression });
      return isNumeric(column) ? column : applyFeatureOrder(feature, column);
    });
}

/**
 * Adds the derived ones of `features` whose sources the table has, read in the model's input formats. Each replaces any
 * other column of its name. Throws `COLUMN_TYPE` if a source has another type.
 */
export function deriveFeatures(model: Model, table: Table, features: readonly Feature[]): Table {
  const replaced = new Set<Column | undefined>();
  const added = features.flatMap((feature) => {
    const { name, expression } = feature;
    const existing = expression && findColumn(table, name);
    if (!expression || (existing && isDerivedBy(existing, expression)) || !hasSources(table, expression)) return [];
    replaced.add(existing);
    return [computeFeatureColumn(model, table, feature, expression)];
  });
  if (added.length === 0) return table;
  return { ...table, columns: [...table.columns.filter((column) => !replaced.has(column)), ...added] };
}

/** `deriveFeatures` for every column that `model` refers to, such as its target. One that cannot be computed is omitted. */
export function deriveModelColumns(table: Table, model: Model): Table {
  if (!model.input?.sources) return table;
  const isComputable = (feature: Feature): boolean => {
    try {
      deriveFeatures(model, table, [feature]);
      return true;
    } catch (error) {
      // The analysis reports the error, and only if it uses the column.
      if (error instanceof LeafwiseError) return false;
      throw error;
    }
  };
  return deriveFeatures(model, table, [...model.features, ...model.input.columns].filter(isComputable));
}

/** `conformTable` with every column that `model` refers to, including the derived ones. */
export function conformTableToModel(table: Table, model: Model): Table {
  const { features, input } = model;
  const raw = listRawColumns(model, [...features, ...(input?.columns ?? [])]);
  const derived = [...features, ...(input?.columns ?? [])].filter(({ expression }) => expression);
  return conformTable(deriveModelColumns(table, model), [...(input?.sources ?? []), ...raw, ...derived]);
}

/** `features`, with each derived one that `table` lacks replaced by its sources. */
export function listRequiredColumns(model: Model, table: Table, features: readonly Feature[]): Feature[] {
  const isAbsent = ({ name, expression }: Feature): boolean => expression !== undefined && !findColumn(table, name);
  const columns = [
    ...features.filter((feature) => !isAbsent(feature)),
    ...listRawColumns(model, features.filter(isAbsent)),
  ];
  return [...new Map(columns.map((column) => [column.name, column])).values()];
}
