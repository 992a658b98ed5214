import { allocateSharedInt32 } from '../runtime/allocation.ts';
import { LeafwiseError } from '../runtime/errors.ts';
import type { Column, Rows } from './table.ts';
import type { Weighting } from './weighting.ts';

export const TASKS = ['classification', 'regression', 'treatment', 'survival'] as const;
export type Task = (typeof TASKS)[number];

interface TargetFields {
  readonly classification: { readonly classes: readonly string[] };
  readonly regression: unknown;
  readonly treatment: {
    /** The column that holds the arms. */
    readonly treatment: string;
    /** The control first. */
    readonly arms: readonly string[];
    /** The class whose rate is the outcome; null if the outcome is a number. */
    readonly label: string | null;
    readonly goal: 'maximize' | 'minimize';
    /** Per treated row, in the unit of the outcome. */
    readonly treatmentCost: number;
    /** In a model: the `computeOutcomeChecksum` of its training table. */
    readonly checksum?: number;
  };
  readonly survival: {
    /** The column that tells events from censoring, and its value that marks an event. */
    readonly event: string;
    readonly label: string;
    readonly horizon: number;
    /** Ascending: 0, the horizon and the event times. Node statistics count rows at each. */
    readonly times: readonly number[];
  };
}

/** The targets of the tasks that read several columns. */
interface CompositeValues {
  /** The columns as the table has them, the target's first. */
  readonly columns: readonly Column[];
  /** How they were interpreted. */
  readonly notices: readonly string[];
}

/** What a row's doubly robust scores are used for. */
export const SCORE_ROLES = { none: 0, structure: 1, estimation: 2 } as const;

/** Per row, an unbiased estimate of its outcome under each arm (Robins et al. 1994). */
export interface ArmScores {
  readonly byArm: readonly Float64Array[];
  /** One of `SCORE_ROLES` per row. A row where the arms do not overlap has none. */
  readonly roles: Uint8Array;
  /** Whether effects are means of these scores. Otherwise they are differences between the arms' means. */
  readonly estimatesEffects: boolean;
}

/** `MISSING_CODE` or NaN marks a row without a target value. */
interface TargetValues {
  readonly classification: { readonly codes: Int32Array };
  readonly regression: { readonly values: Float64Array };
  readonly treatment: CompositeValues & {
    readonly values: Float64Array;
    /** Indices into `arms`. */
    readonly armCodes: Int32Array;
    readonly scores: ArmScores;
  };
  readonly survival: CompositeValues & {
    readonly durations: Float64Array;
    /** Twice the index of the last of `times` at which the row is at risk, plus 1 for an event. */
    readonly codes: Int32Array;
    /** The martingale residual of each code in the whole table. */
    readonly residuals: Float64Array;
  };
}

export type Target<T extends Task = Task> = {
  [K in T]: { readonly task: K; readonly name: string } & TargetFields[K];
}[T];

/** A target with its value, and optionally a weight, in every row of one table. */
export type TargetColumn<T extends Task = Task> = {
  [K in T]: Target<K> & TargetValues[K] & { readonly weighting?: Weighting };
}[T];

/** The array that has one element per row. It also identifies the target column in caches. */
export function getTargetValues(targetColumn: TargetColumn): Int32Array | Float64Array {
  switch (targetColumn.task) {
    case 'classification':
    case 'survival':
      return targetColumn.codes;
    case 'regression':
    case 'treatment':
      return targetColumn.values;
  }
}

/** The stratum of each row for stratified sampling; null if the rows form one stratum. */
export function getStrata(targetColumn: TargetColumn): { codes: Int32Array; count: number } | null {
  switch (targetColumn.task) {
    case 'classification':
      return { codes: targetColumn.codes, count: targetColumn.classes.length };
    case 'regression':
      return null;
    case 'treatment':
      return { codes: targetColumn.armCodes, count: targetColumn.arms.length };
    case 'survival':
      return { codes: targetColumn.codes.map((code) => code & 1), count: 2 };
  }
}

/** A row has a target value if its element of `values` is at least this. */
export function getMinTargetValue(values: Int32Array | Float64Array): number {
  return values instanceof Int32Array ? 0 : -Infinity;
}

/** The rows that have a target value, among `candidateRows` or all rows. */
export function selectRowsWithTarget(targetColumn: TargetColumn, candidateRows?: Rows): Rows {
  const values = getTargetValues(targetColumn);
  const minValue = getMinTargetValue(values);
  const rows = allocateSharedInt32((candidateRows ?? values).length);
  let keptCount = 0;
  for (let index = 0; index < rows.length; index++) {
    rows[keptCount] = candidateRows ? candidateRows[index] : index;
    if (values[rows[keptCount]] >= minValue) keptCount++;
  }
  return rows.subarray(0, keptCount);
}

export function getTargetLength(targetColumn: TargetColumn): number {
  return getTargetValues(targetColumn).length;
}

export function createEmptyTargetError({ name }: Target): LeafwiseError {
  return new LeafwiseError('EMPTY_TARGET', `None of the selected rows has a value of "${name}".`);
}
