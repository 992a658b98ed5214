import type { ReadOptions } from '@leafwise/table-io';
import type { SqlDialect } from '@leafwise/tree-core';
import { matchName, renderIdentifierSql } from '@leafwise/tree-core/internal';

/**
 * `long` is an integer that may exceed double precision. `other` (array, document or binary) is excluded, and so is
 * `denied`, which the user has no privilege to select.
 */
export type SqlKind = 'number' | 'long' | 'date' | 'label' | 'text' | 'other' | 'denied';

export interface EngineColumn {
  readonly name: string;
  readonly kind: SqlKind;
}

/** How the columns will be used, for an engine that converts them. A name may be inexact, or absent from the table. */
export interface ColumnHints {
  readonly categorical: readonly string[];
  readonly numeric: readonly string[];
  readonly date: readonly string[];
  readonly ignore: readonly string[];
  /** If set, all other columns are ignored. */
  readonly only?: readonly string[];
  /** The other read options, for a CSV. */
  readonly readOptions?: ReadOptions;
}

export function matchNames(names: readonly string[], hints: readonly string[]): Set<string> {
  return new Set(hints.flatMap((hint) => names[matchName(names, hint)] ?? []));
}

/** The relation with each column that has an `sql` expression replaced by it, or `relation` itself if none has. */
export function renderConvertedRelationSql(
  relation: string,
  columns: readonly (EngineColumn & { readonly sql?: string })[],
  dialect: SqlDialect,
): string {
  if (!columns.some(({ sql }) => sql)) return relation;
  const selected = columns
    .filter(({ kind }) => kind !== 'denied')
    .map(({ name, sql }) => `${sql ? `${sql} AS ` : ''}${renderIdentifierSql(name, dialect)}`);
  return `(SELECT ${selected.join(', ')} FROM ${relation}) AS converted`;
}

/** Queries select only doubles and text, so 64-bit integers and decimals never reach JavaScript. */
export type SqlRow = readonly (number | string | null)[];

/** One read-only session on one table. It runs one query at a time. */
export interface Engine {
  readonly dialect: Exclude<SqlDialect, 'sqlite'>;
  /** The SQL expression for the FROM clause. */
  readonly relation: string;
  readonly columns: readonly EngineColumn[];
  readonly notices?: readonly string[];
  /** Yields pages of the result. `isLarge` means that it may not fit in memory. Closing the iterator ends the query. */
  query(sql: string, isLarge: boolean): AsyncIterable<readonly SqlRow[]>;
  close(): Promise<void>;
}

/** The engine could not compile a query. One with fewer nodes may succeed. */
export class QueryTooLargeError extends Error {}
