import type { Call, Constant, Expression, FunctionName, ValueType } from '../table/expression.ts';
import { VALUE_TYPES } from '../table/expression.ts';
import { parseDateLiteral } from '../table/text/parse-date.ts';
import { printExpression } from './print-expression.ts';
import type { Signature } from './signatures.ts';
import { getParameterType, isNamedFunction, NAMED_FUNCTIONS, SIGNATURES } from './signatures.ts';
import { findEnumeration, getConstants } from './value-labels.ts';

/** Both count the derived columns that an expression uses as written out. */
export const MAX_EXPRESSION_DEPTH = 64;
export const MAX_EXPRESSION_NODES = 2000;
/** Up to here, a power of ten is an exact double. */
const MAX_ROUNDING_DIGITS = 15;

export const TYPE_NOUNS: Readonly<Record<ValueType, string>> = {
  number: 'a number',
  date: 'a date',
  label: 'a label',
  boolean: 'a condition',
};

/** A call is invalid. `operandIndex` is the operand at fault, if there is a single one. */
export class CallError extends Error {
  readonly operandIndex?: number;

  constructor(message: string, operandIndex?: number) {
    super(message);
    this.operandIndex = operandIndex;
  }
}

export const MISSING_CONSTANT: Constant = { kind: 'constant', type: 'number', value: null };

export function createConstant(value: number | string, type: 'number' | 'date' = 'number'): Constant {
  if (typeof value === 'number') return { kind: 'constant', type, value: value + 0 };
  return { kind: 'constant', type: 'label', value: value === '' ? null : value };
}

export function isCallTo<Name extends FunctionName>(
  expression: Expression,
  ...names: Name[]
): expression is Call & { readonly name: Name } {
  return expression.kind === 'call' && names.some((name) => name === expression.name);
}

export function isMissingConstant(expression: Expression): boolean {
  return expression.kind === 'constant' && expression.value === null;
}

export function removeConversion(expression: Expression): Expression {
  return isCallTo(expression, 'to_label', 'to_number') ? expression.operands[0] : expression;
}

/** `expression` as a value of `type`; undefined if there is no implicit conversion. */
export function convertExpression(expression: Expression, type: ValueType): Expression | undefined {
  if (expression.type === type) return expression;
  if (isMissingConstant(expression)) return { ...MISSING_CONSTANT, type };
  const value = removeConversion(expression);
  if (value.type === type) return value;
  if (type === 'number' && value.type === 'boolean')
    return { kind: 'call', type, name: 'to_number', operands: [value] };
  if (type === 'label' && findEnumeration(value)) return { kind: 'call', type, name: 'to_label', operands: [value] };
  const isQuotedDate = type === 'date' && value.kind === 'constant' && typeof value.value === 'string';
  const instant = isQuotedDate ? parseDateLiteral(value.value) : Number.NaN;
  return Number.isNaN(instant) ? undefined : createConstant(instant, 'date');
}

/** The form in which an expression is a column: a condition or a date part becomes its labels. */
export function toColumnExpression(expression: Expression): Expression {
  return (findEnumeration(expression) && convertExpression(expression, 'label')) || expression;
}

/** The first allowed type that all operands convert to; if there is none, that of the first operand. */
function selectCommonType(operands: readonly Expression[], allowed: readonly ValueType[] = VALUE_TYPES): ValueType {
  const present = operands.filter((operand) => !isMissingConstant(operand));
  const types = [...present.map((operand) => removeConversion(operand).type), 'number' as const].filter((type) =>
    allowed.includes(type),
  );
  return types.find((type) => present.every((operand) => convertExpression(operand, type))) ?? types[0];
}

const measures = new WeakMap<Expression, { depth: number; nodeCount: number }>();

/** Cached, because a derived column that is used twice shares its subtree. */
function measureExpression(expression: Expression): { depth: number; nodeCount: number } {
  return measures.getOrInsertComputed(expression, () => {
    const parts = expression.kind === 'call' ? expression.operands.map(measureExpression) : [];
    const nodeCount = parts.reduce((count, part) => count + part.nodeCount, 1);
    return { depth: parts.reduce((depth, part) => Math.max(depth, part.depth + 1), 0), nodeCount };
  });
}

function assertWithinLimits(call: Call): void {
  const { depth, nodeCount } = measureExpression(toColumnExpression(call));
  const scope = 'counting those of the derived columns that it uses';
  if (depth > MAX_EXPRESSION_DEPTH)
    throw new CallError(`An expression may nest at most ${MAX_EXPRESSION_DEPTH} operations, ${scope}.`);
  if (nodeCount > MAX_EXPRESSION_NODES)
    throw new CallError(`An expression may have at most ${MAX_EXPRESSION_NODES} values and operations, ${scope}.`);
}

function assertValidConstants(call: Call, subject: string): void {
  const { name, operands } = call;
  const values = getConstants(call);
  const isOldLabel = (index: number): boolean => index % 2 === 0 && index + 1 < values.length;
  for (const [index, value] of values.entries()) {
    const fail = (problem: string): never => {
      throw new CallError(`${subject} ${problem}.`, index + 1);
    };
    if (operands[index + 1].kind !== 'constant') fail('needs a constant here');
    if (value === null && (name !== 'recode' || isOldLabel(index)))
      fail('needs a value here, not missing or empty text');
    if (name === 'round' && !(Number.isInteger(value) && Math.abs(Number(value)) <= MAX_ROUNDING_DIGITS))
      fail(`needs an integer from -${MAX_ROUNDING_DIGITS} to ${MAX_ROUNDING_DIGITS} as digits, not ${value}`);
    if (name === 'bands' && index > 0 && Number(value) <= Number(values[index - 1]))
      fail('needs its thresholds in ascending order');
    if (
      name === 'recode' &&
      isOldLabel(index) &&
      values.slice(0, index).some((old, at) => at % 2 === 0 && old === value)
    )
      fail(`lists "${value}" twice`);
  }
}

function assertOperandCount({ parameters, minCount, maxCount }: Signature, count: number, subject: string): void {
  const [min, max] = [minCount ?? parameters.length, maxCount ?? parameters.length];
  if (count >= min && count <= max) return;
  const expected = min === max ? String(min) : count < min ? `at least ${min}` : `at most ${max}`;
  throw new CallError(
    `${subject} takes ${expected} ${/\b1$/.test(expected) ? 'argument' : 'arguments'}, not ${count}.`,
  );
}

/** The only way to build a call: it checks the operands and inserts the implicit conversions. Throws `CallError`. */
export function createCall(name: FunctionName, provided: readonly Expression[]): Call {
  const signature = SIGNATURES[name];
  const subject = isNamedFunction(name) ? NAMED_FUNCTIONS[name].usage : `"${name === 'negate' ? '-' : name}"`;
  assertOperandCount(signature, provided.length, subject);
  const commonType = selectCommonType(
    provided.filter((_, index) => getParameterType(signature, index) === 'common'),
    signature.commonTypes,
  );
  const operands = provided.map((operand, index) => {
    const parameter = getParameterType(signature, index);
    const type = parameter === 'common' ? commonType : parameter;
    const converted = convertExpression(operand, type);
    if (converted) return converted;
    const hint = operand.type === 'date' && name === '-' ? ' Use days_between(from, to).' : '';
    const found = `${printExpression(operand)} is ${TYPE_NOUNS[operand.type]}`;
    throw new CallError(`${subject} needs ${TYPE_NOUNS[type]} here, but ${found}.${hint}`, index);
  });
  const [first] = operands;
  if (name === 'hour' && first.type !== 'date' && !(first.kind === 'column' && first.notation))
    throw new CallError(`${subject} needs a date or a column of times, but ${printExpression(first)} is a number.`, 0);
  if (name === 'to_label' && !findEnumeration(first))
    throw new CallError(`${printExpression(first)} has no labels.`, 0);
  const call: Call = {
    kind: 'call',
    type: signature.result === 'common' ? commonType : signature.result,
    name,
    operands,
  };
  assertWithinLimits(call);
  if (signature.hasConstants) assertValidConstants(call, subject);
  return call;
}
