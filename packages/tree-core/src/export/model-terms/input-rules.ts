import type { Feature } from '../../model/model.ts';
import type { DateOrder, DecimalSeparator, TimeNotation } from '../../table/input-format.ts';
import { isTimeNotation } from '../../table/input-format.ts';
import { createLabelLookup, withGuardedAliases } from '../../table/text/match-label.ts';
import { CASE_SENSITIVE_EXCEPTIONS } from '../../table/text/missing-markers.ts';
import { normalizeSpacing } from '../../table/text/normalize.ts';
import { DEFAULT_MAX_YEAR } from '../../table/text/parse-date.ts';
import { acceptsSerialDates, listAcceptedUnits, listSentinels } from '../../table/text/read-value.ts';

/** How an export maps a cell to a label; see `LabelLookup`. */
export interface LabelRules {
  readonly bySpelling: readonly (readonly [text: string, label: string])[];
  readonly missing: readonly string[];
  /** The spellings of `MARKERS` that are not missing. */
  readonly notMissing: readonly string[];
  readonly isCaseSensitive: boolean;
  readonly byKey: readonly (readonly [key: string, label: string])[];
  readonly byNumber: readonly (readonly [value: number, label: string])[];
}

/** How an export reads a number from text; see `resolveNumber`. */
export interface NumberRules {
  /** In order of priority. */
  readonly decimals: readonly DecimalSeparator[];
  readonly units: readonly string[];
  readonly isFraction: boolean;
  /** Set if the feature is a time, in seconds. */
  readonly timeNotation: TimeNotation | null;
  readonly sentinels: readonly number[];
}

/** How an export reads a date from text; see `resolveDate`. */
export interface DateRules {
  /** In order of priority. */
  readonly orders: readonly DateOrder[];
  /** If false, a date that is valid in both orders must be the same in both. */
  readonly hasOrder: boolean;
  /** The last year that two digits can denote. */
  readonly maxYear: number;
  /** Whether 20240131 or 45322 is a date. */
  readonly acceptsSerials: boolean;
  /** Whether the training dates were such numbers. If not, any other number is milliseconds. */
  readonly hasSerials: boolean;
  readonly missing: readonly string[];
  readonly sentinels: readonly number[];
}

/** Null for a feature of format 1, whose exports compare labels exactly. */
export function createLabelRules({ labels, input }: Feature): LabelRules | null {
  if (!input) return null;
  const { bySpelling, byKey, byNumber, isCaseSensitive } = createLabelLookup(labels, withGuardedAliases(labels, input));
  return {
    bySpelling: [...bySpelling],
    missing: ['', ...(input.missing ?? [])],
    notMissing: [...CASE_SENSITIVE_EXCEPTIONS, ...(input.notMissing ?? [])],
    isCaseSensitive,
    byKey: [...byKey],
    byNumber: [...byNumber],
  };
}

/**
 * `byKey` for a format without `normalizeSpacing`: each key is repeated with the suffix that it would remove.
 */
export function listSuffixedKeys({ byKey }: LabelRules): (readonly [key: string, label: string])[] {
  return byKey.flatMap(([key, label]) => {
    const variants = [`${key}.`, `${key}.0`].filter((variant) => normalizeSpacing(variant) === key);
    return [key, ...variants].map((variant) => [variant, label] as const);
  });
}

export function createNumberRules({ input = {} }: Feature): NumberRules {
  const decimals: DecimalSeparator[] = input.decimal === 'comma' ? ['comma', 'point'] : ['point', 'comma'];
  return {
    decimals: input.isStrict ? decimals.slice(0, 1) : decimals,
    units: listAcceptedUnits(input),
    isFraction: input.isFraction ?? false,
    timeNotation: isTimeNotation(input.notation) ? input.notation : null,
    sentinels: listSentinels('number', input),
  };
}

export function createDateRules({ input = {} }: Feature): DateRules {
  const orders: DateOrder[] = input.dateOrder === 'mdy' ? ['mdy', 'dmy'] : ['dmy', 'mdy'];
  const hasOrder = input.dateOrder !== undefined;
  return {
    orders: input.isStrict && hasOrder ? orders.slice(0, 1) : orders,
    hasOrder,
    maxYear: input.maxYear ?? DEFAULT_MAX_YEAR,
    acceptsSerials: acceptsSerialDates(input),
    hasSerials: input.hasSerialDates ?? false,
    missing: input.missing ?? [],
    sentinels: listSentinels('date', input),
  };
}

/** For a format with numeric inputs: a notice that names the features whose training cells were not plain numbers. */
export function describeUnparsedInputs(format: string, features: readonly Feature[]): string[] {
  const descriptions = features.flatMap(({ name, type, input }) => {
    if (type === 'date') return [`"${name}" as milliseconds since 1970`];
    if (input?.notation) return [`"${name}" as seconds`];
    const notations = [
      input?.decimal === 'comma' && 'a decimal comma',
      input?.unit && `the unit "${input.unit}"`,
    ].filter(Boolean);
    return notations.length > 0 ? [`"${name}" as a plain number, without ${notations.join(' or ')}`] : [];
  });
  return descriptions.length > 0
    ? [`${format} cannot parse formatted numbers or dates. Pass ${descriptions.join('; ')}.`]
    : [];
}
