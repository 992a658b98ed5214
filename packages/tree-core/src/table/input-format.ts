export type DecimalSeparator = 'point' | 'comma';
export type DateOrder = 'dmy' | 'mdy';

export const TIME_NOTATIONS = ['h:mm', 'h:mm:ss', 'h:mm am', 'h:mm:ss am', 'm:ss'] as const;
export const MONTH_NOTATIONS = ['yyyy-mm', 'mm/yyyy', 'mmm-yy', 'mmm yyyy'] as const;
export const NOTATIONS = [...TIME_NOTATIONS, ...MONTH_NOTATIONS] as const;

/** A number column in this notation holds seconds: since midnight, or of a duration. */
export type TimeNotation = (typeof TIME_NOTATIONS)[number];
/** A date column in this notation holds the first instant of each month. */
export type MonthNotation = (typeof MONTH_NOTATIONS)[number];
export type Notation = TimeNotation | MonthNotation;

export function isTimeNotation(notation: Notation | undefined): notation is TimeNotation {
  return notation?.includes(':') ?? false;
}

export interface MissingMarkers {
  /** Markers in addition to the defaults, such as -999. */
  readonly missing?: readonly string[];
  /** Default markers, such as NA, that are values. */
  readonly notMissing?: readonly string[];
}

/**
 * How the text of a column's cells becomes values. A reader records it on the column, and a model stores it with the
 * feature. An absent field was not determined by the training data.
 */
export interface InputFormat extends MissingMarkers {
  readonly decimal?: DecimalSeparator;
  /** The currency, `%` or unit that was dropped from the numbers. */
  readonly unit?: string;
  /** The values are fractions, so `5%` is 0.05. */
  readonly isFraction?: boolean;
  readonly dateOrder?: DateOrder;
  /** The last year that two digits can denote. Default: `DEFAULT_MAX_YEAR`. */
  readonly maxYear?: number;
  /** How times or months were written, and are printed. */
  readonly notation?: Notation;
  /** Plain numbers were read as YYYYMMDD or as spreadsheet serial dates. */
  readonly hasSerialDates?: boolean;
  /** Some dates had the name of a month or a weekday. */
  readonly hasNamedDates?: boolean;
  /** Cells in another separator, unit or date order were read as missing, so scoring must not fall back to those. */
  readonly isStrict?: boolean;
  /** The differences that are ignored when a cell is matched to a label: none, spacing, or spacing and case. */
  readonly spellings?: 'exact' | 'spacing' | 'case';
  /** Every label is a word for true or false, so `1` matches `yes`. */
  readonly isBoolean?: boolean;
  /** Each other spelling of a label in the training data, untrimmed. */
  readonly aliases?: readonly (readonly [spelling: string, label: string])[];
}

/** Where a table was in its file. */
export interface FileLayout {
  readonly sheet?: string;
  readonly delimiter?: string;
  readonly encoding?: string;
  /** False if the columns were numbered. */
  readonly hasHeader?: boolean;
  /** Set if the header had more than one row. */
  readonly headerRowCount?: number;
}
