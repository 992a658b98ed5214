import type { FunctionName } from '../table/expression.ts';

export type CodeLanguage = 'typescript' | 'python';

/** `isStrict` wraps the function, so that a missing operand or a result that is not finite gives a missing value. */
type CodeFunction = Readonly<Record<CodeLanguage, string>> & { readonly id: string; readonly isStrict: boolean };

function defineStrict(id: string, typescript: string, python: string): CodeFunction {
  return { id, typescript, python, isStrict: true };
}

function defineLenient(id: string, typescript: string, python: string): CodeFunction {
  return { id, typescript, python, isStrict: false };
}

function defineOperator(id: string, operator: string, pythonOperator = operator): CodeFunction {
  return defineStrict(id, `(a: number, b: number) => a ${operator} b`, `lambda a, b: a ${pythonOperator} b`);
}

function defineTextTest(id: string, method: string, python: string): CodeFunction {
  return defineStrict(
    id,
    `(label: string, text: string) => label.replace(/İ/g, 'i').toLowerCase().replace(/ς/g, 'σ').${method}(text)`,
    `lambda label, text: ${python.replace('label', 'label.replace("\\u0130", "i").lower().replace("\\u03c2", "\\u03c3")')}`,
  );
}

const PYTHON_DATE = 'date.fromordinal(719_163 + int(instant // 86_400_000))';

/** The functions of the exported code. A condition is 1 or 0, and NaN is missing in every type. */
export const CODE_FUNCTIONS: Readonly<Record<FunctionName, CodeFunction>> = {
  '+': defineOperator('add', '+'),
  '-': defineOperator('subtract', '-'),
  '*': defineOperator('multiply', '*'),
  '/': defineStrict('divide', '(a: number, b: number) => a / b', 'lambda a, b: a / b if b else math.nan'),
  '=': defineOperator('isEqual', '===', '=='),
  '!=': defineOperator('isDifferent', '!==', '!='),
  '<': defineOperator('isLess', '<'),
  '<=': defineOperator('isAtMost', '<='),
  '>': defineOperator('isGreater', '>'),
  '>=': defineOperator('isAtLeast', '>='),
  negate: defineStrict('negate', '(value: number) => -value', 'lambda value: -value'),
  not: defineStrict('invert', '(value: number) => 1 - value', 'lambda value: 1 - value'),
  to_number: defineStrict('toNumber', '(value: number) => value', 'lambda value: value'),
  abs: defineStrict('getMagnitude', 'Math.abs', 'abs'),
  min: defineStrict('getMinimum', 'Math.min', 'min'),
  max: defineStrict('getMaximum', 'Math.max', 'max'),
  log: defineStrict('computeLog', 'Math.log', 'lambda value: math.log(value) if value > 0 else math.nan'),
  sqrt: defineStrict('computeSqrt', 'Math.sqrt', 'lambda value: math.sqrt(value) if value >= 0 else math.nan'),
  round: defineStrict(
    'roundValue',
    '(value: number, multiplier: number, divisor: number, limit: number) =>\n  Math.abs(value) >= limit ? value : (Math.sign(value) * Math.floor((Math.abs(value) * multiplier) / divisor + 0.5) * divisor) / multiplier',
    'lambda value, multiplier, divisor, limit: value if abs(value) >= limit else math.copysign(math.floor(abs(value) * multiplier / divisor + 0.5), value) * divisor / multiplier',
  ),
  year: defineStrict(
    'getYear',
    '(instant: number) => new Date(instant).getUTCFullYear()',
    `lambda instant: ${PYTHON_DATE}.year`,
  ),
  quarter: defineStrict(
    'getQuarter',
    '(instant: number) => Math.floor(new Date(instant).getUTCMonth() / 3) + 1',
    `lambda instant: (${PYTHON_DATE}.month + 2) // 3`,
  ),
  month: defineStrict(
    'getMonth',
    '(instant: number) => new Date(instant).getUTCMonth() + 1',
    `lambda instant: ${PYTHON_DATE}.month`,
  ),
  weekday: defineStrict(
    'getWeekday',
    '(instant: number) => new Date(instant).getUTCDay() || 7',
    `lambda instant: ${PYTHON_DATE}.isoweekday()`,
  ),
  hour: defineStrict(
    'getHour',
    '(value: number, hourLength: number) => ((Math.floor(value / hourLength) % 24) + 24) % 24',
    'lambda value, hour_length: math.floor(value / hour_length) % 24',
  ),
  days_between: defineStrict(
    'countDays',
    '(start: number, end: number) => (end - start) / 86_400_000',
    'lambda start, end: (end - start) / 86_400_000',
  ),
  length: defineStrict('getLength', '(label: string) => Array.from(label).length', 'len'),
  contains: defineTextTest('containsText', 'includes', 'text in label'),
  starts_with: defineTextTest('startsWithText', 'startsWith', 'label.startswith(text)'),
  ends_with: defineTextTest('endsWithText', 'endsWith', 'label.endswith(text)'),
  in: defineStrict(
    'isListed',
    '(label: string, ...labels: string[]) => labels.includes(label)',
    'lambda label, *labels: label in labels',
  ),
  to_label: defineStrict(
    'toLabel',
    '(value: number, first: number, ...labels: string[]) => labels[value - first]',
    'lambda value, first, *labels: labels[int(value - first)]',
  ),
  bands: defineStrict(
    'findBand',
    "(value: number, ...labelsAndThresholds: Value[]) =>\n  labelsAndThresholds[2 * labelsAndThresholds.filter((item) => typeof item === 'number' && value >= item).length]",
    'lambda value, *labels_and_thresholds: labels_and_thresholds[2 * sum(value >= threshold for threshold in labels_and_thresholds[1::2])]',
  ),
  recode: defineLenient(
    'recodeLabel',
    '(label: Value, ...pairs: Value[]): Value => {\n  const index = pairs.findIndex((old, position) => position % 2 === 0 && position + 1 < pairs.length && old === label);\n  return index >= 0 ? pairs[index + 1] : pairs.length % 2 === 0 || isMissing(label) ? label : pairs[pairs.length - 1];\n}',
    'lambda label, *pairs: dict(zip(pairs[::2], pairs[1::2])).get(label, label if len(pairs) % 2 == 0 or _is_missing(label) else pairs[-1])',
  ),
  is_missing: defineLenient(
    'testMissing',
    '(value: Value): Value => Number(isMissing(value))',
    'lambda value: float(_is_missing(value))',
  ),
  coalesce: defineLenient(
    'coalesce',
    '(...values: Value[]): Value => values.find((value) => !isMissing(value)) ?? NaN',
    'lambda *values: next((value for value in values if not _is_missing(value)), math.nan)',
  ),
  if: defineLenient(
    'selectValue',
    '(condition: Value, value: Value, other: Value): Value => (isMissing(condition) ? NaN : condition ? value : other)',
    'lambda condition, value, other: math.nan if _is_missing(condition) else value if condition else other',
  ),
  and: defineLenient(
    'testAll',
    '(...conditions: Value[]): Value => (conditions.includes(0) ? 0 : conditions.some(isMissing) ? NaN : 1)',
    'lambda *conditions: 0.0 if 0 in conditions else math.prod(conditions)',
  ),
  or: defineLenient(
    'testAny',
    '(...conditions: Value[]): Value => (conditions.includes(1) ? 1 : conditions.some(isMissing) ? NaN : 0)',
    'lambda *conditions: 1.0 if 1 in conditions else sum(conditions)',
  ),
};
