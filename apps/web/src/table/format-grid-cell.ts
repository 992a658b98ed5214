import type { Cell } from '../api/graphql.ts';

const MAX_NUMBER_LENGTH = 11;

/** Rounds a number longer than `MAX_NUMBER_LENGTH` characters, because truncation could hide its exponent. */
export function formatGridCell(cell: Cell | null): string {
  if (typeof cell !== 'number' || Number.isSafeInteger(cell)) return String(cell ?? 'missing');
  let text = String(cell);
  for (let digits = MAX_NUMBER_LENGTH - 1; text.length > MAX_NUMBER_LENGTH && digits > 0; digits--)
    text = String(Number(cell.toPrecision(digits)));
  return text.length > MAX_NUMBER_LENGTH ? cell.toExponential(4) : text;
}
