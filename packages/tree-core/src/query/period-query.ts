import type { Condition } from '../condition/condition.ts';
import { quoteColumn } from '../expression/quote.ts';
import { getColumn } from '../table/lookup.ts';
import type { Table } from '../table/table.ts';
import { parseQuery } from './parse-query.ts';

/**
 * The condition of one period. The query may omit `periodColumn`, as `2024-01` and `>= 2024-07` do. Throws `BAD_QUERY`, and
 * `UNKNOWN_COLUMN` for the column.
 */
export function parsePeriodQuery(table: Table, query: string, periodColumn?: string): Condition {
  if (periodColumn === undefined) return parseQuery(table, query).condition;
  const { name } = getColumn(table, periodColumn);
  const isShorthand = !new RegExp(`(?<![\\p{L}\\p{N}])${RegExp.escape(name)}(?![\\p{L}\\p{N}])`, 'iu').test(query);
  return parseQuery(table, isShorthand ? `${quoteColumn(name)} ${query}` : query).condition;
}
