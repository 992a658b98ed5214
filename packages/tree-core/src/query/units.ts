import type { Column } from '../table/table.ts';
import { shiftDecimalPoint } from '../table/text/read-value.ts';
import { CURRENCY_WORDS, PERCENT, UNIT_SCALES, YEARS } from './keywords.ts';
import { matchBareValue, matchColumn } from './names.ts';
import { consume, getSpanFrom, getSpanText, type TokenStream, UnitParseError } from './token-stream.ts';
import { findAgeColumn, getUnit, splitName } from './vocabulary.ts';

function toSingular(unit: string): string {
  return unit.length > 2 ? unit.replace(/s$/, '') : unit;
}

function findScales(unit: string): Readonly<Record<string, number>> | undefined {
  return UNIT_SCALES.find((scales) => Object.hasOwn(scales, unit));
}

/** Whether `word` is the name of a unit, in the singular or the plural. */
export function isUnitWord(word: string): boolean {
  return findScales(toSingular(word)) !== undefined;
}

/** The unit that the cells of the file or the words of the name give. In `hours-per-week` it is the first. */
function getColumnUnit(stream: TokenStream, column: Column): string | undefined {
  const words = splitName(column.name);
  const unit =
    column.input?.unit?.toLowerCase() ?? getUnit(column) ?? words.find((word) => word.length > 2 && isUnitWord(word));
  return unit ? toSingular(unit) : column === findAgeColumn(stream.table) ? 'year' : undefined;
}

function convertPercent(value: number, { input, ...column }: Column): number {
  if (input?.unit === '%') return value;
  const isFraction = input?.isFraction ?? ('values' in column && column.values.every((cell) => !(Math.abs(cell) > 1)));
  return isFraction ? shiftDecimalPoint(value, -2) : value;
}

/**
 * Converts `value`, which started at token `first`, to the unit of `column`, and consumes its unit. `suffix` is a unit
 * written without a space. Returns null if that is not a unit.
 */
export function applyUnit(
  stream: TokenStream,
  first: number,
  column: Column,
  value: number,
  suffix: string,
): number | null {
  const columnUnit = getColumnUnit(stream, column);
  if (suffix === '') {
    if (consume(stream, PERCENT)) return convertPercent(value, column);
    if (consume(stream, CURRENCY_WORDS) || (columnUnit === 'year' && consume(stream, YEARS))) return value;
  }
  const next = stream.tokens[stream.position];
  const unit = toSingular(suffix || (next?.kind === 'word' ? next.text : ''));
  const isOwnUnit = unit === columnUnit || (unit !== '' && unit === toSingular(column.name.toLowerCase()));
  const scales = findScales(unit);
  if (!isOwnUnit && !scales) return suffix === '' ? value : null;
  // A unit can be the start of the next name, as in `age over 30 hours per week > 40`.
  const nameLength =
    suffix === '' ? Math.max(matchColumn(stream)?.length ?? 0, matchBareValue(stream)?.length ?? 0) : 0;
  if (nameLength > 0 && !(isOwnUnit && nameLength === 1)) return value;
  if (suffix === '') stream.position++;
  if (isOwnUnit || !scales) return value;
  if (columnUnit && Object.hasOwn(scales, columnUnit))
    return Number(((value * scales[unit]) / scales[columnUnit]).toPrecision(15));
  const span = getSpanFrom(stream, first);
  const problem = columnUnit
    ? `${column.name} is in ${columnUnit}s`
    : `What is the unit of ${column.name}? Its name does not say`;
  throw new UnitParseError(
    `${problem}, so "${getSpanText(stream, span)}" cannot be compared with it. Write the number in the column's own unit, without the unit's name.`,
    span,
  );
}
