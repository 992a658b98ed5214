import type { Rows } from '../../table/table.ts';
import type { TargetColumn, Task } from '../../table/target-column.ts';

/** Predictions for some rows of a table, indexed by position in `rows`. */
export interface RowPredictions {
  readonly rows: Rows;
  readonly estimates: Float64Array;
  /** Class indices; null for regression. */
  readonly classes: Int32Array | null;
}

export interface GroundTruth<T extends Task = Task> {
  readonly targetColumn: TargetColumn<T>;
  /** Indexed by row. */
  readonly weights: Float64Array | null;
  /** `[actual * classCount + predicted]`, if the expected cost is requested. */
  readonly errorCosts?: readonly number[];
}
