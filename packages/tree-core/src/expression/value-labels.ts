import { formatDate } from '../table/cells.ts';
import type { Call, Constant, DatePart, Expression } from '../table/expression.ts';
import { MONTHS } from '../table/text/parse-date.ts';

/** The labels of the consecutive integers from `first`. */
export interface Enumeration {
  readonly first: number;
  readonly labels: readonly string[];
}

const BOOLEAN_LABELS: Enumeration = { first: 0, labels: ['no', 'yes'] };

/** Weekdays are numbered as in ISO 8601. */
export const DATE_PART_LABELS = {
  quarter: { first: 1, labels: ['Q1', 'Q2', 'Q3', 'Q4'] },
  month: { first: 1, labels: MONTHS.map((month) => month[0].toUpperCase() + month.slice(1)) },
  weekday: { first: 1, labels: ['Monday', 'Tuesday', 'Wednesday', 'Thursday', 'Friday', 'Saturday', 'Sunday'] },
} as const satisfies Partial<Record<DatePart, Enumeration>>;

/** The labels of a condition or a date part, which is a number in arithmetic and a label in a column. */
export function findEnumeration(expression: Expression): Enumeration | undefined {
  if (expression.type === 'boolean') return BOOLEAN_LABELS;
  return expression.kind === 'call' ? Reflect.get(DATE_PART_LABELS, expression.name) : undefined;
}

/** The operand of a `to_label`, which has an enumeration by construction. */
export function getEnumeration({ operands }: Call): Enumeration {
  return findEnumeration(operands[0]) ?? BOOLEAN_LABELS;
}

/** The values of the operands after the first, for a function whose signature `hasConstants`. */
export function getConstants<Value extends Constant['value']>({ operands }: Call): Value[] {
  return operands.slice(1).map((operand) => (operand as Constant).value as Value);
}

/** One label per band of a `bands` call. A band includes its lower threshold. */
export function listBandLabels(call: Call): string[] {
  const isDate = call.operands[0].type === 'date';
  const thresholds = getConstants<number>(call).map((value) => (isDate ? formatDate(value) : String(value)));
  const [below, orAbove] = isDate ? ['before', 'or later'] : ['under', 'or more'];
  return [
    ...thresholds.map((upper, index) => `${index > 0 ? `${thresholds[index - 1]} to ` : ''}${below} ${upper}`),
    `${thresholds.at(-1)} ${orAbove}`,
  ];
}

/** The replacements of a `recode` call. `other` replaces every label that is not listed; undefined keeps them. */
export function getRecoding(call: Call): { pairs: [old: string, replacement: string | null][]; other?: string | null } {
  const values = getConstants<string | null>(call);
  const pairs = Array.from({ length: values.length >> 1 }, (_, pair): [string, string | null] => [
    String(values[2 * pair]),
    values[2 * pair + 1],
  ]);
  return { pairs, other: values.length % 2 === 1 ? values.at(-1) : undefined };
}

/** All labels of an expression that has a fixed list of them, in their order. */
export function findFixedLabels(expression: Expression): readonly string[] | undefined {
  if (expression.kind !== 'call') return undefined;
  if (expression.name === 'bands') return listBandLabels(expression);
  return expression.name === 'to_label' ? getEnumeration(expression).labels : undefined;
}

/** Lower case without the two mappings that depend on context or change the length, so that every engine agrees. */
export function foldCase(text: string): string {
  return text.replaceAll('İ', 'i').toLowerCase().replaceAll('ς', 'σ');
}
