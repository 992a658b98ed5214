/** Weighted metrics. Those that do not apply to the task are null. */
export interface Metrics {
  readonly rowCount: number;
  readonly accuracy: number | null;
  /** The accuracy of always predicting the majority class. */
  readonly baselineAccuracy: number | null;
  readonly kappa: number | null;
  readonly logLoss: number | null;
  /** Squared error summed over the classes, from 0 to 2; or that of the survival at the horizon, from 0 to 1. */
  readonly brier: number | null;
  /** The mean misclassification cost per row, if there are `costs`. */
  readonly expectedCost: number | null;
  /** That of always predicting the one class that costs least. */
  readonly baselineCost: number | null;
  readonly rmse: number | null;
  /** The RMSE of always predicting the mean. */
  readonly baselineRmse: number | null;
  readonly mae: number | null;
  readonly r2: number | null;
  /** Harrell's: the fraction of comparable pairs in which the row with the earlier event has the higher risk. */
  readonly concordance: number | null;
  /** The Brier score of predicting the same survival for every row. */
  readonly baselineBrier: number | null;
  /** The area between the Qini curve and the line of a random order, in outcome per row. */
  readonly qini: number | null;
  /** The mean outcome if each row gets its recommended arm, net of `treatmentCost`. */
  readonly policyValue: number | null;
  /** That of giving every row the one best treatment, and the control. */
  readonly treatAllValue: number | null;
  readonly treatNoneValue: number | null;
}

export const NO_METRICS = {
  accuracy: null,
  baselineAccuracy: null,
  kappa: null,
  logLoss: null,
  brier: null,
  expectedCost: null,
  baselineCost: null,
  rmse: null,
  baselineRmse: null,
  mae: null,
  r2: null,
  concordance: null,
  baselineBrier: null,
  qini: null,
  policyValue: null,
  treatAllValue: null,
  treatNoneValue: null,
};

/** A point of the ROC, gains and lift curves: rows with an estimate of at least `threshold` are predicted positive. */
export interface CurvePoint {
  readonly threshold: number;
  readonly truePositiveRate: number;
  readonly falsePositiveRate: number;
  /** The fraction of all rows that are predicted positive. */
  readonly share: number;
  readonly lift: number;
  readonly precision: number;
}

export interface CalibrationBin {
  readonly predicted: number;
  readonly observed: number;
  readonly weight: number;
}

/** One-vs-rest metrics. A ratio with a zero denominator is null. */
export interface ClassReport {
  readonly label: string;
  readonly support: number;
  readonly precision: number | null;
  readonly recall: number | null;
  readonly f1: number | null;
  readonly auc: number | null;
  /** Kolmogorov-Smirnov: the largest gap between the true and the false positive rate. */
  readonly ks: number | null;
  /** The area under the precision-recall curve, as a step function. */
  readonly averagePrecision: number | null;
  /** The threshold of least cost, with `costs` and two classes; otherwise that of the greatest F1. */
  readonly bestThreshold: number | null;
  /** By descending threshold; the origin is implied. */
  readonly curve: readonly CurvePoint[];
  readonly calibration: readonly CalibrationBin[];
}

export interface Residual {
  readonly row: number;
  readonly actual: number;
  readonly predicted: number;
}

/** Treating the `share` of rows with the best predicted effects improves the mean outcome of all rows by `gain`. */
export interface QiniPoint {
  readonly share: number;
  readonly gain: number;
}

/** The details behind `Metrics`. Those that do not apply to the task are null or empty. */
export interface Diagnostics {
  /** The one-vs-rest ROC AUC, averaged by class support. */
  readonly auc: number | null;
  /** `confusion[actual][predicted]`, in the order of `classes`. */
  readonly confusion: readonly (readonly number[])[];
  readonly classes: readonly ClassReport[];
  readonly residuals: readonly Residual[];
  /** By ascending share; the origin is implied. */
  readonly qiniCurve: readonly QiniPoint[];
}

export const NO_DIAGNOSTICS: Diagnostics = { auc: null, confusion: [], classes: [], residuals: [], qiniCurve: [] };
