import { LeafwiseError } from '../runtime/errors.ts';
import type { ColumnReference, Expression } from '../table/expression.ts';
import { isTimeNotation } from '../table/input-format.ts';
import { findColumn, getColumn } from '../table/lookup.ts';
import type { Column, Table } from '../table/table.ts';
import { printExpression } from './print-expression.ts';

const keys = new WeakMap<Expression, string>();

/** Equal for equal expressions, wherever they were parsed or read. */
export function getExpressionKey(expression: Expression): string {
  return keys.getOrInsertComputed(expression, () => `${expression.type} ${printExpression(expression)}`);
}

/** The nodes of an expression, each before its operands. */
export function listNodes(expression: Expression): Expression[] {
  return [expression, ...(expression.kind === 'call' ? expression.operands.flatMap(listNodes) : [])];
}

/** The raw columns that an expression reads, once each. */
export function listSources(expression: Expression): ColumnReference[] {
  const references = listNodes(expression).filter((node) => node.kind === 'column');
  return [...new Map(references.map((reference) => [reference.name, reference])).values()];
}

/** The names of the raw columns behind a column, feature or test: its sources if it is derived, or else `name`. */
export function listSourceNames(name: string, expression: Expression | undefined): string[] {
  return expression ? listSources(expression).map((source) => source.name) : [name];
}

/** The value of a column in an expression. */
export function createReference({ name, type, input, derivation }: Column): Expression {
  if (derivation) return derivation.expression;
  if (type === 'category' || type === 'text') return { kind: 'column', type: 'label', name };
  return { kind: 'column', type, name, ...(isTimeNotation(input?.notation) && { notation: input.notation }) };
}

const scopes = new WeakMap<Table, Table>();

/** `table` with its hidden columns, for resolving the names in an expression. */
export function getExpressionScope(table: Table): Table {
  const { hiddenColumns, ...visible } = table;
  if (!hiddenColumns?.length) return table;
  return scopes.getOrInsertComputed(table, () => ({ ...visible, columns: [...table.columns, ...hiddenColumns] }));
}

export function hasSources(table: Table, expression: Expression): boolean {
  return listSources(expression).every(({ name }) => findColumn(getExpressionScope(table), name));
}

/**
 * The expression with the exact names of the columns of `table`, for an engine that converts no types. Throws
 * `COLUMN_TYPE` if a column has another type.
 */
export function bindSources(expression: Expression, table: Table): Expression {
  if (expression.kind === 'constant') return expression;
  if (expression.kind === 'call')
    return { ...expression, operands: expression.operands.map((operand) => bindSources(operand, table)) };
  const column = getColumn(table, expression.name);
  if (createReference(column).type !== expression.type) throw createSourceTypeError(expression, column);
  return { ...expression, name: column.name };
}

export function createSourceTypeError({ name, type }: ColumnReference, column: Column): LeafwiseError {
  const message = `Column "${name}" does not match the expression: expected type ${type}, found ${column.type}.`;
  return new LeafwiseError('COLUMN_TYPE', message, { column: name });
}

export function isDerivedBy({ derivation }: Column, expression: Expression): boolean {
  return derivation !== undefined && getExpressionKey(derivation.expression) === getExpressionKey(expression);
}

/** Removes columns from a table. Those that a remaining derived column reads become hidden. */
export function dropColumns(table: Table, names: readonly string[]): Table {
  if (names.length === 0) return table;
  const dropped = new Set(names.map((name) => getColumn(table, name)));
  const columns = table.columns.filter((column) => !dropped.has(column));
  const needed = new Set(columns.flatMap(({ name, derivation }) => listSourceNames(name, derivation?.expression)));
  const hiddenColumns = [...(table.hiddenColumns ?? []), ...dropped].filter(({ name }) => needed.has(name));
  return { ...table, columns, hiddenColumns };
}
