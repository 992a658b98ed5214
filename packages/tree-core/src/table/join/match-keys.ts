import { LeafwiseError } from '../../runtime/errors.ts';
import type { CodedColumn, Column, NumericColumn } from '../table.ts';
import { isNumeric } from '../table.ts';
import { formatValue } from '../text/format-value.ts';
import { createValueReader } from '../text/read-value.ts';
import { mapCodes } from './gather-rows.ts';
import { matchLabels } from './match-labels.ts';
import type { KeyCodes } from './match-values.ts';
import { matchValues } from './match-values.ts';

export interface KeyMatch extends KeyCodes {
  /** Flags the left rows that matched another spelling of their key; absent if none did. */
  readonly inexactRows?: Uint8Array;
}

/** The number that `label` spells without loss of digits; otherwise NaN. */
function parseNumberKey(label: string): number {
  if (!/^[+-]?\d+(\.\d+)?$/.test(label)) return Number.NaN;
  return Math.abs(Number(label)) <= Number.MAX_SAFE_INTEGER ? Number(label) : Number.NaN;
}

/** Each label as a value of `other`; NaN if it is none. */
function parseLabels({ labels }: CodedColumn, other: NumericColumn, isExact: boolean): Float64Array {
  const isPlainNumber = other.type === 'number' && !other.input?.notation;
  const readValue = isPlainNumber ? parseNumberKey : createValueReader(other.type, { ...other.input, isStrict: true });
  return new Float64Array(labels.length).map((_, code) => {
    const value = readValue(labels[code]) ?? Number.NaN;
    return isExact && !Number.isNaN(value) && formatValue(other, value) !== labels[code] ? Number.NaN : value;
  });
}

function matchLabelColumns(left: CodedColumn, right: CodedColumn, isExact: boolean): KeyMatch {
  const keepsSpellings = [left, right].some(({ input }) => input?.spellings === 'exact');
  const { codes, inexactCodes } = matchLabels(left.labels, right.labels, isExact || keepsSpellings);
  const match = { left: mapCodes(left.codes, codes), right: right.codes, codeCount: right.labels.length };
  if (inexactCodes.length === 0) return match;
  const isInexact = new Uint8Array(left.labels.length);
  for (const code of inexactCodes) isInexact[code] = 1;
  return { ...match, inexactRows: new Uint8Array(left.codes.length).map((_, row) => isInexact[left.codes[row]] ?? 0) };
}

/** Encodes one pair of key columns. A label that spells a number or a date matches that value. */
export function matchKeyColumns(left: Column, right: Column, isExact: boolean): KeyMatch {
  if (!isNumeric(left)) {
    if (!isNumeric(right)) return matchLabelColumns(left, right, isExact);
    const match = matchValues(parseLabels(left, right, isExact), right.values);
    return { ...match, left: mapCodes(left.codes, match.left) };
  }
  if (!isNumeric(right)) {
    const { codeCount, ...match } = matchValues(left.values, parseLabels(right, left, isExact));
    // A label that is no value matches nothing, but keeps a code so that its repetition is detected.
    const labelCodes = match.right.map((code, index) => (code < 0 ? codeCount + index : code));
    return { left: match.left, right: mapCodes(right.codes, labelCodes), codeCount: codeCount + labelCodes.length };
  }
  if (left.type === right.type) return matchValues(left.values, right.values);
  throw new LeafwiseError(
    'COLUMN_TYPE',
    `The left key "${left.name}" contains ${left.type}s, and the right key "${right.name}" contains ${right.type}s. Read both as the same type.`,
    { column: left.name },
  );
}

/** Encodes the pairs of two keys' codes. A product of two code counts is below 2^53 for any table within the limits. */
export function combineKeyCodes(first: KeyCodes, second: KeyCodes): KeyCodes {
  const combine = (side: 'left' | 'right'): Float64Array => {
    const [high, low] = [first[side], second[side]];
    const pairs = new Float64Array(high.length);
    for (let row = 0; row < pairs.length; row++)
      pairs[row] = high[row] < 0 || low[row] < 0 ? Number.NaN : high[row] * second.codeCount + low[row];
    return pairs;
  };
  return matchValues(combine('left'), combine('right'));
}
