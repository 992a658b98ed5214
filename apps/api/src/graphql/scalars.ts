import { type Cell, LeafwiseError } from '@leafwise/tree-core';
import { GraphQLScalarType } from 'graphql';

export const ConditionScalar = new GraphQLScalarType({
  name: 'Condition',
  description: `A row predicate, as JSON. Omitted flags are false; dates are milliseconds since 1970.
- \`{kind: "range", column, lower: {value, inclusive}, upper: {value, inclusive}, orMissing}\`
- \`{kind: "set", column, values, negated, orMissing}\`
- \`{kind: "missing", column}\`
- \`{kind: "not", condition}\`, \`{kind: "and", conditions}\`, \`{kind: "or", conditions}\`

A test of a derived value also has its \`expression\`, and \`column\` is then only a display name.`,
});

function isCell(value: unknown): value is Cell {
  return typeof value === 'number' || typeof value === 'string' || value === null;
}

function parseCell(value: unknown): Cell {
  if (isCell(value)) return value;
  if (typeof value === 'boolean') return String(value);
  throw new LeafwiseError('BAD_OPTION', `A Cell must be a number, a string or a boolean, not ${typeof value}.`);
}

export const CellScalar = new GraphQLScalarType({
  name: 'Cell',
  description: 'A number, or a string for a category label or an ISO 8601 date. An input may also be a boolean.',
  parseValue: parseCell,
});

/** An object, because type-graphql would convert each item of an array. */
export interface CellList {
  readonly cells: readonly Cell[];
}

/** A scalar and not `[Cell]`, which graphql-js takes longer to coerce than a model takes to predict. */
export const CellListScalar = new GraphQLScalarType({
  name: 'CellList',
  description: 'A list whose items are each a `Cell`, or null for a missing value.',
  parseValue(value: unknown): CellList {
    if (Array.isArray(value)) return { cells: value.every(isCell) ? value : value.map(parseCell) };
    throw new LeafwiseError('BAD_OPTION', `A CellList must be a list, not ${typeof value}.`);
  },
});

export const JsonScalar = new GraphQLScalarType({ name: 'JSON', description: 'Any JSON value.' });

export const TimeScalar = new GraphQLScalarType({
  name: 'Time',
  description: 'An ISO 8601 timestamp in UTC.',
  serialize: (value: unknown): unknown => (value instanceof Date ? value.toISOString() : value),
});
