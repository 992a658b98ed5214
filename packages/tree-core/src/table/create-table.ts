import { allocateSharedFloat64, allocateSharedInt32 } from '../runtime/allocation.ts';
import { LeafwiseError } from '../runtime/errors.ts';
import { getCell } from './cells.ts';
import { sortLabels } from './labels.ts';
import { type CodedColumn, type Column, isNumeric, MISSING_CODE, type NumericColumn, type Table } from './table.ts';

/** null, undefined and NaN are missing. */
export type InputCell = number | string | boolean | Date | null | undefined;

function isAbsent(cell: InputCell): boolean {
  return cell === null || cell === undefined || Number.isNaN(cell);
}

export function numericColumn(
  name: string,
  cells: ArrayLike<InputCell>,
  type: NumericColumn['type'] = 'number',
): NumericColumn {
  const values = allocateSharedFloat64(cells.length);
  for (let row = 0; row < cells.length; row++) {
    const value = Number(cells[row] ?? Number.NaN);
    if (Math.abs(value) === Infinity) {
      throw new LeafwiseError(
        'COLUMN_TYPE',
        `Column "${name}" has the value ${value} in row ${row + 1}; numbers must be finite.`,
      );
    }
    values[row] = value;
  }
  return { name, type, values };
}

export function categoryColumn(name: string, cells: ArrayLike<InputCell>): CodedColumn {
  const texts = Array.from(cells, (cell) => (isAbsent(cell) ? null : String(cell)));
  const labels = sortLabels([...new Set(texts)].filter((text) => text !== null));
  const codeByValue = new Map<string | null, number>(labels.map((label, code) => [label, code]));
  const codes = allocateSharedInt32(texts.length);
  for (let row = 0; row < texts.length; row++) codes[row] = codeByValue.get(texts[row]) ?? MISSING_CODE;
  return { name, type: 'category', codes, labels };
}

/** Converts a column to categories; numbers and dates become their printed form. */
export function toCategoryColumn(column: Column): CodedColumn {
  if (!isNumeric(column)) return { ...column, type: 'category' };
  const { values } = column;
  const firstRows = new Map<number, number>();
  for (let row = 0; row < values.length; row++) if (!firstRows.has(values[row])) firstRows.set(values[row], row);
  firstRows.delete(Number.NaN);
  const distinct = [...firstRows].sort(([first], [second]) => first - second);
  const codeByValue = new Map(distinct.map(([value], code) => [value, code]));
  const codes = allocateSharedInt32(values.length);
  for (let row = 0; row < values.length; row++) codes[row] = codeByValue.get(values[row]) ?? MISSING_CODE;
  return {
    name: column.name,
    type: 'category',
    codes,
    labels: distinct.map(([, row]) => String(getCell(column, row))),
    ...(column.input && { input: column.input }),
  };
}

/** Throws if the columns differ in length or have duplicate names. */
export function tableFromColumns(columns: readonly Column[]): Table {
  const lengths = columns.map((column) => (isNumeric(column) ? column.values : column.codes).length);
  const names = new Set<string>();
  for (const [index, { name }] of columns.entries()) {
    if (names.has(name)) throw new LeafwiseError('BAD_OPTION', `Column name "${name}" is not unique.`);
    if (lengths[index] !== lengths[0]) {
      throw new LeafwiseError('BAD_OPTION', `Column "${name}" has ${lengths[index]} rows; expected ${lengths[0]}.`);
    }
    names.add(name);
  }
  return { rowCount: lengths[0] ?? 0, columns };
}

/** A column of only numbers gets the type number, one of only `Date`s date, and any other category. */
export function tableFromRecords(records: readonly Readonly<Record<string, InputCell>>[]): Table {
  const names = new Set<string>();
  for (const record of records) for (const name of Object.keys(record)) names.add(name);
  const columns = [...names].map((name): Column => {
    const cells = records.map((record) => (Object.hasOwn(record, name) ? record[name] : null));
    if (cells.every((cell) => typeof cell === 'number' || isAbsent(cell))) return numericColumn(name, cells);
    if (cells.every((cell) => cell instanceof Date || isAbsent(cell))) return numericColumn(name, cells, 'date');
    return categoryColumn(name, cells);
  });
  return { rowCount: records.length, columns };
}

const codedColumns = new WeakMap<Column, CodedColumn>();

/** A column as labels, because the categories `1`, `2`, `3` of one file may be typed as numbers in another. */
export function toCodedColumn(column: Column): CodedColumn {
  return isNumeric(column) ? codedColumns.getOrInsertComputed(column, () => toCategoryColumn(column)) : column;
}
