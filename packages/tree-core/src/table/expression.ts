import type { TimeNotation } from './input-format.ts';

/** A date is milliseconds since 1970 in UTC. A value of any type may be missing. */
export const VALUE_TYPES = ['number', 'date', 'label', 'boolean'] as const;
export type ValueType = (typeof VALUE_TYPES)[number];

export type ComparisonOperator = '=' | '!=' | '<' | '<=' | '>' | '>=';
export type ArithmeticOperator = '+' | '-' | '*' | '/';
export type DatePart = 'year' | 'quarter' | 'month' | 'weekday' | 'hour';
export type TextTest = 'contains' | 'starts_with' | 'ends_with';

/** The functions that are written as `name(arguments)`. */
export type NamedFunction =
  | DatePart
  | TextTest
  | 'if'
  | 'coalesce'
  | 'min'
  | 'max'
  | 'abs'
  | 'round'
  | 'log'
  | 'sqrt'
  | 'days_between'
  | 'bands'
  | 'recode'
  | 'length';

/** `to_number` and `to_label` are the implicit conversions, and have no syntax. */
export type FunctionName =
  | NamedFunction
  | ArithmeticOperator
  | ComparisonOperator
  | 'negate'
  | 'and'
  | 'or'
  | 'not'
  | 'in'
  | 'is_missing'
  | 'to_number'
  | 'to_label';

export interface ColumnReference {
  readonly kind: 'column';
  readonly type: Exclude<ValueType, 'boolean'>;
  readonly name: string;
  /** Set if the column holds times, as seconds. */
  readonly notation?: TimeNotation;
}

export interface Constant {
  readonly kind: 'constant';
  readonly type: ValueType;
  /** Text for a label, null for missing, and otherwise a finite number. */
  readonly value: number | string | null;
}

export interface Call {
  readonly kind: 'call';
  readonly type: ValueType;
  readonly name: FunctionName;
  readonly operands: readonly Expression[];
}

/** A typed formula over one row. It refers only to raw columns: a derived one is replaced by its own expression. */
export type Expression = ColumnReference | Constant | Call;

/** How a derived column is computed. */
export interface Derivation {
  /** The expression as it was written, which may name other derived columns. */
  readonly text: string;
  /** Never boolean: a condition is converted to the labels `no` and `yes`. */
  readonly expression: Expression;
}
