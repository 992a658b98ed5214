import type { FunctionName, NamedFunction, ValueType } from '../table/expression.ts';

/** `common` operands are converted to one type, which a `common` result has too. */
type ParameterType = ValueType | 'common';

export interface Signature {
  /** The last one repeats up to `maxCount`. */
  readonly parameters: readonly ParameterType[];
  readonly result: ParameterType;
  /** The number of operands. Default: the number of parameters. */
  readonly minCount?: number;
  readonly maxCount?: number;
  /** The types that `common` may be. Default: all. */
  readonly commonTypes?: readonly ValueType[];
  /** The operands after the first must be constants. */
  readonly hasConstants?: boolean;
}

/** Within the limits of every SQL engine on the arguments of a function. */
const MAX_OPERANDS = 100;
const ORDERED_TYPES = ['number', 'date'] as const;

const UNARY: Signature = { parameters: ['number'], result: 'number' };
const BINARY: Signature = { parameters: ['number', 'number'], result: 'number' };
const DATE_PART: Signature = { parameters: ['date'], result: 'number' };
const TEXT_TEST: Signature = { parameters: ['label', 'label'], result: 'boolean', hasConstants: true };
const ORDERING: Signature = { parameters: ['common', 'common'], result: 'boolean', commonTypes: ORDERED_TYPES };
const EQUALITY: Signature = { ...ORDERING, commonTypes: ['number', 'date', 'label'] };
const JUNCTION: Signature = { parameters: ['boolean'], result: 'boolean', minCount: 2, maxCount: MAX_OPERANDS };
const SELECTION: Signature = { parameters: ['common'], result: 'common', minCount: 2, maxCount: MAX_OPERANDS };

export const NAMED_FUNCTIONS: Readonly<Record<NamedFunction, Signature & { readonly usage: string }>> = {
  if: { parameters: ['boolean', 'common', 'common'], result: 'common', usage: 'if(condition, value, otherwise)' },
  coalesce: { ...SELECTION, usage: 'coalesce(value, fallback, ...)' },
  min: { ...SELECTION, commonTypes: ORDERED_TYPES, usage: 'min(a, b, ...)' },
  max: { ...SELECTION, commonTypes: ORDERED_TYPES, usage: 'max(a, b, ...)' },
  abs: { ...UNARY, usage: 'abs(number)' },
  round: { ...BINARY, minCount: 1, hasConstants: true, usage: 'round(number, digits)' },
  log: { ...UNARY, usage: 'log(number)' },
  sqrt: { ...UNARY, usage: 'sqrt(number)' },
  year: { ...DATE_PART, usage: 'year(date)' },
  quarter: { ...DATE_PART, usage: 'quarter(date)' },
  month: { ...DATE_PART, usage: 'month(date)' },
  weekday: { ...DATE_PART, usage: 'weekday(date)' },
  hour: { parameters: ['common'], result: 'number', commonTypes: ORDERED_TYPES, usage: 'hour(date or time)' },
  days_between: { parameters: ['date', 'date'], result: 'number', usage: 'days_between(from, to)' },
  bands: {
    ...SELECTION,
    result: 'label',
    commonTypes: ORDERED_TYPES,
    hasConstants: true,
    usage: 'bands(value, threshold, ...)',
  },
  recode: {
    parameters: ['label'],
    result: 'label',
    minCount: 3,
    maxCount: Infinity,
    hasConstants: true,
    usage: 'recode(column, old, new, ..., other)',
  },
  contains: { ...TEXT_TEST, usage: 'contains(column, text)' },
  starts_with: { ...TEXT_TEST, usage: 'starts_with(column, text)' },
  ends_with: { ...TEXT_TEST, usage: 'ends_with(column, text)' },
  length: { parameters: ['label'], result: 'number', usage: 'length(column)' },
};

export const SIGNATURES: Readonly<Record<FunctionName, Signature>> = {
  ...NAMED_FUNCTIONS,
  '+': BINARY,
  '-': BINARY,
  '*': BINARY,
  '/': BINARY,
  negate: UNARY,
  '=': EQUALITY,
  '!=': EQUALITY,
  '<': ORDERING,
  '<=': ORDERING,
  '>': ORDERING,
  '>=': ORDERING,
  and: JUNCTION,
  or: JUNCTION,
  not: { parameters: ['boolean'], result: 'boolean' },
  in: { parameters: ['label'], result: 'boolean', minCount: 2, maxCount: Infinity, hasConstants: true },
  is_missing: { parameters: ['common'], result: 'boolean' },
  to_number: { parameters: ['boolean'], result: 'number' },
  to_label: { parameters: ['common'], result: 'label', commonTypes: ['number', 'boolean'] },
};

export function isNamedFunction(name: string): name is NamedFunction {
  return Object.hasOwn(NAMED_FUNCTIONS, name);
}

export function getParameterType({ parameters }: Signature, index: number): ParameterType {
  return parameters[Math.min(index, parameters.length - 1)];
}
