import { matchName } from '../../runtime/names.ts';
import type { CodedColumn } from '../../table/table.ts';

const BOOLEAN_PATTERNS = [/^(0|no?|f(alse)?)$/i, /^(1|y(es)?|t(rue)?)$/i];

/** 0 for false, 1 for true, and -1 for any other label. */
export function parseBooleanLabel(label: string): number {
  return BOOLEAN_PATTERNS.findIndex((pattern) => pattern.test(label));
}

/** The one true value among booleans. */
export function findTrueLabel(labels: readonly string[]): string | undefined {
  const values = labels.map(parseBooleanLabel);
  return values.includes(-1) || values.indexOf(1) !== values.lastIndexOf(1) ? undefined : labels[values.indexOf(1)];
}

/** `matchName`, except that a boolean also matches another spelling of its truth value among booleans. */
export function findLabelIndex(labels: readonly string[], label: string): number {
  const index = matchName(labels, label);
  const value = parseBooleanLabel(label);
  if (index >= 0 || value < 0) return index;
  const values = labels.map(parseBooleanLabel);
  return values.includes(-1) ? -1 : values.indexOf(value);
}

/** The codes that occur, most frequent first; a tie goes to the earlier label. */
export function listCodesByFrequency({ codes, labels }: CodedColumn): number[] {
  const counts = new Int32Array(labels.length + 1);
  for (let row = 0; row < codes.length; row++) counts[codes[row] + 1]++;
  return [...labels.keys()]
    .filter((code) => counts[code + 1] > 0)
    .sort((first, second) => counts[second + 1] - counts[first + 1]);
}
