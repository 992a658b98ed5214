import type { InputFormat, MonthNotation, TimeNotation } from '@leafwise/tree-core/internal';
import { parseTime, TIME_VALUE } from '@leafwise/tree-core/internal';
import { type FormatConversion, INVALID_VALUE, orInvalid } from './convert-cells.ts';
import type { TypeEvidence } from './type-evidence.ts';
import { countNumbers } from './value-counts.ts';

/** The notation that prints every time of the column in full. */
export function inferTimeNotation({ texts }: TypeEvidence): TimeNotation {
  let [hasSeconds, hasMeridiem, hasLongFirstPart, hasMinuteFraction] = [false, false, false, false];
  for (const text of texts) {
    const [match, , , first, , third, fraction, meridiem] = TIME_VALUE.exec(text?.replace(/\s/g, ' ') ?? '') ?? [];
    if (!match) continue;
    hasSeconds ||= third !== undefined;
    hasMeridiem ||= meridiem !== undefined;
    hasLongFirstPart ||= third === undefined && Number(first) > 24 && Number(first) < 60;
    hasMinuteFraction ||= third === undefined && fraction !== undefined;
  }
  // Among race times, 59:30 precedes 1:02:03.
  if (hasMinuteFraction || (hasSeconds && hasLongFirstPart)) return 'm:ss';
  return `h:mm${hasSeconds ? ':ss' : ''}${hasMeridiem ? ' am' : ''}`;
}

/** A plain number is seconds only in a file to score, as in the API. */
export function createTimeConversion(
  { texts }: TypeEvidence,
  format: InputFormat & { notation: TimeNotation },
  acceptsSeconds: boolean,
): FormatConversion {
  return {
    stringValues: texts.map((text) => (text === null ? Number.NaN : orInvalid(parseTime(text, format.notation)))),
    convertNumber: acceptsSeconds ? null : () => INVALID_VALUE,
    format,
  };
}

/** Set if every date of the column is a month. */
export function inferMonthNotation({ dates, valueCounts }: TypeEvidence): MonthNotation | undefined {
  const hasDays = countNumbers(valueCounts) > 0 || dates.some((date) => date && !date.notation);
  return hasDays ? undefined : dates.find((date) => date !== null)?.notation;
}
