import type { OptionSpecs } from '@leafwise/tree-core';

export const WAREHOUSE_OPTIONS = {
  pullCells: {
    type: 'integer',
    min: 0,
    max: 1e9,
    default: 1_000_000,
    help: 'A node of at most this many cells is fetched and grown in memory.',
  },
} as const satisfies OptionSpecs;

export function isWarehouseUrl(text: string): boolean {
  return /^(postgres(ql)?:\/\/|trinos?:\/\/|duckdb:)/.test(text);
}
/** A `duckdb:` path is Parquet by its extension, and otherwise CSV. */
export function isCsvUrl(url: string): boolean {
  return url.startsWith('duckdb:') && !/\.(parquet|pq)$/i.test(url);
}
