import type { Derivation } from './expression.ts';
import type { FileLayout, InputFormat } from './input-format.ts';

export type ColumnType = 'number' | 'date' | 'category' | 'text';

/** Finite numbers, or dates as milliseconds since 1970 in UTC. NaN is missing. */
export interface NumericColumn {
  readonly name: string;
  readonly type: 'number' | 'date';
  readonly values: Float64Array;
  /** Set by a file reader. */
  readonly input?: InputFormat;
  /** Set on a derived column. */
  readonly derivation?: Derivation;
}

/**
 * Dictionary codes; `MISSING_CODE` is missing. The order of `labels` decides display order and ties, so readers sort a
 * category's labels by `sortLabels`. A label may be unused.
 */
export interface CodedColumn {
  readonly name: string;
  readonly type: 'category' | 'text';
  readonly codes: Int32Array;
  readonly labels: readonly string[];
  /** `labels` are in ascending order of meaning: the column splits only into runs, and can be compared with a label. */
  readonly isOrdered?: boolean;
  /** Set by a file reader. */
  readonly input?: InputFormat;
  /** Set on a derived column. */
  readonly derivation?: Derivation;
}

export type Column = NumericColumn | CodedColumn;

/** Plain, immutable data: it is sent to a worker without copying its arrays, and caches may use them as keys. */
export interface Table {
  readonly rowCount: number;
  readonly columns: readonly Column[];
  /** Dropped columns that derived columns were computed from. Only expressions read them. */
  readonly hiddenColumns?: readonly Column[];
  /** Set by a file reader. */
  readonly layout?: FileLayout;
  /** The rows only represent the ranges and labels of a table in a SQL engine. */
  readonly isSchema?: boolean;
}

/** Row indices, ascending unless documented otherwise. */
export type Rows = Int32Array;

export const MISSING_CODE = -1;

export function isNumeric(column: Column): column is NumericColumn {
  return column.type === 'number' || column.type === 'date';
}

export function isMissing(column: Column, row: number): boolean {
  return isNumeric(column) ? Number.isNaN(column.values[row]) : column.codes[row] === MISSING_CODE;
}

/** A text column whose labels were not fetched, as in the schema of a SQL source. */
export function hasUnknownLabels(column: Column): boolean {
  return column.type === 'text' && column.labels.length === 0;
}
