import type { Task } from '../../table/target-column.ts';
import type { WeightType } from '../../table/weighting.ts';

/** The impurity measures of a set of rows. Those that do not apply to the task are null. */
export interface Impurities {
  /** The row count, or the total weight of weighted rows. */
  readonly weight: number;
  /** One per class; empty for regression. */
  readonly counts: readonly number[];
  readonly entropy: number | null;
  readonly gini: number | null;
  readonly mean: number | null;
  readonly variance: number | null;
}

/** The rate of one class. Without rows, every field but `count` and `weight` is null. */
export interface ClassRate {
  readonly label: string;
  readonly count: number;
  /** The total weight of those rows; `count` without weights. */
  readonly weight: number;
  readonly probability: number | null;
  readonly low: number | null;
  readonly high: number | null;
  /** The probability divided by that of the whole table. */
  readonly lift: number | null;
}

export interface RegressionSummary {
  readonly mean: number | null;
  /** Null below two rows, as is `deviation`. */
  readonly low: number | null;
  readonly high: number | null;
  readonly deviation: number | null;
  /** The mean divided by that of the whole table; null unless the latter is positive. */
  readonly lift: number | null;
}

export interface ArmSummary {
  readonly arm: string;
  readonly rowCount: number;
  /** The total weight of those rows; `rowCount` without weights. */
  readonly weight: number;
  /** The observed rate or mean; null without rows. */
  readonly outcome: number | null;
}

/** A treatment's outcome minus the control's. Its numbers are null if either arm has fewer than two rows. */
export interface TreatmentEffect {
  readonly treatment: string;
  readonly effect: number | null;
  readonly low: number | null;
  readonly high: number | null;
  /** Whether the whole interval is on the side opposite to the goal. */
  readonly isHarmful: boolean;
}

export interface TreatmentSummary {
  /** The class whose rate is the outcome; null for a mean. */
  readonly outcomeLabel: string | null;
  readonly goal: 'maximize' | 'minimize';
  /** The control first. */
  readonly arms: readonly ArmSummary[];
  readonly effects: readonly TreatmentEffect[];
  /** The arm with the best effect net of its cost; null if no effect is known. */
  readonly recommended: string | null;
  /** `difference`: of the arms' outcomes. `doubly-robust`: the mean score of `estimationRowCount` rows. */
  readonly estimator: 'difference' | 'doubly-robust';
  /** In a tree, only the rows that did not choose its splits. */
  readonly estimationRowCount: number;
}

/** A step of a Kaplan-Meier curve: the survival from `time` on, with its 95% band. */
export interface SurvivalPoint {
  readonly time: number;
  readonly probability: number;
  readonly low: number;
  readonly high: number;
}

export interface SurvivalSummary {
  readonly eventCount: number;
  /** Null if the curve stays above one half. */
  readonly median: number | null;
  readonly horizon: number;
  /** The area under the curve up to `horizon`. */
  readonly restrictedMean: number | null;
  /** The survival at `horizon`; null if all rows that survive are censored before it. */
  readonly probability: number | null;
  readonly low: number | null;
  readonly high: number | null;
  /** The probability of an event by `horizon`, divided by that of the whole table. */
  readonly lift: number | null;
  /** For drawing: at most about 100 steps, up to the last time at which a row is at risk. */
  readonly curve: readonly SurvivalPoint[];
}

export interface SummaryFields {
  readonly treatment: TreatmentSummary;
  readonly survival: { readonly survival: SurvivalSummary };
  readonly classification: { readonly classes: readonly ClassRate[] };
  readonly regression: RegressionSummary;
}

/** The target among a set of rows, with 95% intervals, tagged by `task`. */
export type TargetSummary<T extends Task = Task> = {
  [K in T]: {
    readonly task: K;
    readonly rowCount: number;
    /** The rows without a target value, which no probability or mean includes. */
    readonly missingTarget: number;
    /** The total weight of the rows that have a target value; their count without weights. */
    readonly weight: number;
    /** Set if probabilities, means and lifts are weighted. */
    readonly weightType: WeightType | null;
  } & SummaryFields[K];
}[T];

/**
 * One output of a summary in task-independent form: the probability of a class, the mean, the effect of a treatment, or
 * the probability of an event by the horizon.
 */
export interface Rate {
  readonly rate: number | null;
  readonly low: number | null;
  readonly high: number | null;
  readonly lift: number | null;
}

/** The statistics of a set of rows. */
export interface TargetStats {
  /** Includes the rows without a target value. */
  readonly rowCount: number;
  /** Node statistics, in the layout of the task, with any row weights. */
  readonly values: Float64Array;
  /** Absent without row weights. */
  readonly weighted?: {
    readonly type: WeightType;
    /** `values` without the weights. */
    readonly counts: Float64Array;
    /** Includes the rows without a target value. */
    readonly totalWeight: number;
    /** The sum of squared weights of the rows in `values`, where a frequency weight counts as that many weights of 1. */
    readonly squaredWeight: number;
  };
}

/** The node statistics of one set of rows on three scales. They are equal without row weights. */
export interface SampleStats {
  readonly counts: ArrayLike<number>;
  readonly weighted: ArrayLike<number>;
  /** `weighted`, scaled to the effective sample size, for intervals and tests. */
  readonly effective: ArrayLike<number>;
}

/** The target within one group of a histogram. */
export interface GroupSummary {
  /** In the order of the target's classes; null for regression. */
  readonly classCounts: readonly number[] | null;
  /** The total weight of each class; `classCounts` without weights. */
  readonly classWeights: readonly number[] | null;
  /** Null for classification, or with too few rows. */
  readonly mean: number | null;
  readonly deviation: number | null;
}
