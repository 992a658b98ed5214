import type { Condition } from '../../condition/condition.ts';
import { LeafwiseError } from '../../runtime/errors.ts';
import { isIdentifierByEvidence } from '../../table/identifiers.ts';
import type { Column, Table } from '../../table/table.ts';
import { isNumeric } from '../../table/table.ts';
import type { SumOperations } from '../../task/definition/task-definition.ts';

/** Whole-table statistics of a column. The numeric fields are null for labels. */
export interface ColumnStatistics {
  readonly count: number;
  /** The engine's estimate for numbers and free text; exact for categories. */
  readonly distinct: number;
  readonly min: number | null;
  readonly max: number | null;
  readonly mean: number | null;
  readonly deviation: number | null;
}

/** The range `low .. high` of one column at one node. */
export interface AggregateWindow {
  readonly node: number;
  readonly column: string;
  readonly low: number;
  readonly high: number;
  /** Values are grouped by `floor((value - low) * scale)`; with 0, each value is its own group. */
  readonly scale: number;
  /** Whether labels and missing values are aggregated too. */
  readonly isWholeColumn: boolean;
}

/** Engines compile the routing of rows to nodes into one function, whose size is limited. */
export const MAX_NODES_PER_QUERY = 64;

export interface AggregateRequest {
  /** Disjoint conditions. */
  readonly nodes: readonly Condition[];
  readonly windows: readonly AggregateWindow[];
  /** With `class-counts` the rows are also grouped by the target; with `moments` its residuals from `center` are summed. */
  readonly target: {
    readonly name: string;
    readonly aggregates: SumOperations['sqlAggregates'];
    readonly center: number;
  } | null;
}

/** The aggregates of one window, value group (or label, or missing) and class. */
export interface AggregateRow {
  readonly window: number;
  readonly group: number | null;
  readonly low: number | null;
  readonly high: number | null;
  readonly label: string | null;
  /** Null for a numeric target or no target. */
  readonly classLabel: string | null;
  readonly count: number;
  readonly sum: number;
  readonly squares: number;
}

/**
 * A table in a SQL engine. The engine only counts and sums; all decisions are made here (RainForest, Gehrke et al.
 * 1998).
 */
export interface AggregateSource {
  readonly rowCount: number;
  /**
   * The columns and labels as a table of four rows: minima, maxima, any missing value, and any fraction or time of day.
   * Use it for names, types and wording, never for counts.
   */
  readonly schema: Table;
  readonly columnStatistics: ReadonlyMap<string, ColumnStatistics>;
  /** A node of at most this many cells is fetched and grown in memory. */
  readonly pullCells: number;
  queryAggregates(request: AggregateRequest): AsyncIterable<readonly AggregateRow[]>;
  /**
   * The rows that satisfy any of the conditions, encoded with the schema's labels, and the index of the condition for
   * each.
   */
  fetchRows(
    nodes: readonly Condition[],
    columns: readonly string[],
    rowCount: number,
  ): Promise<{ table: Table; nodeOfRow: Int32Array }>;
  /** Marks the start of a stage, for cost accounting. */
  beginStage?(name: string): void;
  /** The rows that satisfy a condition, in unspecified order, as batches with the same columns. */
  streamRows(condition?: Condition, limit?: number): AsyncIterable<Table>;
}

export function createSourceChangedError(reason: string): LeafwiseError {
  return new LeafwiseError(
    'SOURCE_CHANGED',
    `The table changed while it was being read: ${reason}. Try again, or use a snapshot or a copy.`,
  );
}

export function isIdentifierInSource({ rowCount, columnStatistics }: AggregateSource, column: Column): boolean {
  return isIdentifierByEvidence(column, () => {
    const { count = 0, distinct = 0, min, max } = columnStatistics.get(column.name) ?? {};
    // The schema has a fraction or a missing value if any row does.
    const isInteger = count === rowCount && isNumeric(column) && column.values.every(Number.isInteger);
    return { count, distinct, isEstimate: true, integerRange: isInteger ? (max ?? 0) - (min ?? 0) : Number.NaN };
  });
}
