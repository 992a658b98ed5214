import type { Condition } from '@leafwise/tree-core';
import {
  LeafwiseError,
  type ParsedQuery,
  parseQuery,
  printQuery,
  readCondition,
  type Table,
} from '@leafwise/tree-core';
import { createOptionError } from '@leafwise/tree-core/internal';

/** Rows selected by a query or by an unvalidated structured condition. With neither, all rows are selected. */
export interface SegmentSelection {
  readonly query?: string;
  readonly condition?: unknown;
  readonly tableName?: string;
  /** The column that a question may ask about. */
  readonly target?: string;
}

export function parseSelection(schema: Table, { query, condition, tableName, target }: SegmentSelection): ParsedQuery {
  if (condition === undefined) return parseQuery(schema, query ?? '', { tableName, target });
  if (query !== undefined) throw createOptionError('query', 'cannot be combined with `condition`.', 'condition');
  const validated = readCondition(condition, schema);
  return { condition: validated, query: printQuery(validated), parts: [], by: null, versus: null, notices: [] };
}

/** The reason why a saved condition is invalid for `schema`, or null if it is valid. */
export function findConditionError(schema: Table, condition: Condition): string | null {
  try {
    readCondition(condition, schema);
    return null;
  } catch (error) {
    if (error instanceof LeafwiseError) return error.message;
    throw error;
  }
}
