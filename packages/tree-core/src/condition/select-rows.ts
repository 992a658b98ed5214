import { LeafwiseError } from '../runtime/errors.ts';
import {
  type Bitset,
  bitsetToRows,
  createFullBitset,
  rowsToBitset,
  subtractBitsets,
  unionBitsets,
} from '../table/bitmap/bitset.ts';
import { getPresentRows, intersectCodes, intersectRange } from '../table/bitmap/column-index.ts';
import { getNextDouble } from '../table/bitmap/scan.ts';
import { toCodedColumn } from '../table/create-table.ts';
import { findLabelCode } from '../table/label-index.ts';
import { type Column, isNumeric, type Rows, type Table } from '../table/table.ts';
import type { Condition, RangeCondition, SetCondition } from './condition.ts';
import { getTestColumn } from './test-column.ts';

function intersectSet(bits: Bitset, column: Column, { values, negated, orMissing }: SetCondition): void {
  const { codes, labels } = toCodedColumn(column);
  const isAccepted = new Uint8Array(labels.length + 1).fill(Number(negated));
  for (const value of values) isAccepted[findLabelCode(labels, value) + 1] = Number(!negated);
  isAccepted[0] = Number(orMissing);
  intersectCodes(bits, codes, isAccepted);
}

function intersectRangeCondition(
  bits: Bitset,
  column: Column,
  { lower, upper, orMissing, isDate }: RangeCondition,
): void {
  const isOtherType = !isNumeric(column) || (isDate === true && column.type !== 'date');
  if (isOtherType && getPresentRows(column).count > 0) {
    const message = `"${column.name}" is a ${column.type} column here, so it cannot be compared with a ${isDate ? 'date' : 'number'}.`;
    throw new LeafwiseError('COLUMN_TYPE', message, { column: column.name });
  }
  const missing = orMissing ? subtractBitsets(bits.slice(), getPresentRows(column).bits) : null;
  const lowerExclusive = lower?.inclusive ? -getNextDouble(-lower.value) : (lower?.value ?? -Infinity);
  const upperInclusive = upper && !upper.inclusive ? -getNextDouble(-upper.value) : (upper?.value ?? Infinity);
  if (isNumeric(column)) intersectRange(bits, column.values, lowerExclusive, upperInclusive);
  else bits.fill(0);
  if (missing) unionBitsets(bits, missing);
}

/** Clears the rows that do not satisfy the condition from `bits`, and returns it. */
export function intersectCondition(table: Table, condition: Condition, bits: Bitset): Bitset {
  switch (condition.kind) {
    case 'range':
      intersectRangeCondition(bits, getTestColumn(table, condition), condition);
      return bits;
    case 'set':
      intersectSet(bits, getTestColumn(table, condition), condition);
      return bits;
    case 'missing':
      return subtractBitsets(bits, getPresentRows(getTestColumn(table, condition)).bits);
    case 'not':
      return subtractBitsets(bits, intersectCondition(table, condition.condition, bits.slice()));
    case 'and':
      for (const part of condition.conditions) intersectCondition(table, part, bits);
      return bits;
    case 'or': {
      const unmatched = bits.slice();
      for (const part of condition.conditions)
        subtractBitsets(unmatched, intersectCondition(table, part, unmatched.slice()));
      return subtractBitsets(bits, unmatched);
    }
  }
}

/** Throws `UNKNOWN_COLUMN` or `COLUMN_TYPE` if the condition does not match the table. */
export function selectBitset(table: Table, condition: Condition): Bitset {
  return intersectCondition(table, condition, createFullBitset(table.rowCount));
}

/** The rows that satisfy a condition, ascending, restricted to `candidateRows` if provided. */
export function selectRows(table: Table, condition: Condition, candidateRows?: Rows): Rows {
  const start = candidateRows ? rowsToBitset(candidateRows, table.rowCount) : createFullBitset(table.rowCount);
  return bitsetToRows(intersectCondition(table, condition, start));
}
