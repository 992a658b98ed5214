import { allocateSharedFloat64 } from '../../runtime/allocation.ts';
import { LeafwiseError } from '../../runtime/errors.ts';
import { formatNames } from '../../runtime/names.ts';
import { formatCount } from '../../statistics/format.ts';
import { toCategoryColumn } from '../../table/create-table.ts';
import type { InputFormat } from '../../table/input-format.ts';
import { sortLabels } from '../../table/labels.ts';
import { findColumn } from '../../table/lookup.ts';
import { recodeColumn, replaceColumns } from '../../table/ordinal.ts';
import { type CodedColumn, type Column, isNumeric, type NumericColumn, type Table } from '../../table/table.ts';
import { createLabelMatcher, withGuardedAliases } from '../../table/text/match-label.ts';
import { convertNumberToDate } from '../../table/text/parse-date.ts';
import { createValueReader, listSentinels, shiftDecimalPoint } from '../../table/text/read-value.ts';
import type { Feature } from '../model.ts';

/** The format of `feature` without the rules that the reader of `column` has applied, or was told not to apply. */
function getPendingFormat(format: InputFormat, { input = {} }: Column): InputFormat {
  const { missing = [], notMissing = [] } = input;
  return {
    ...format,
    ...(input.spellings === 'exact' && format.spellings !== 'exact' && { spellings: 'exact', aliases: [] }),
    missing: format.missing?.filter((marker) => !missing.includes(marker) && !notMissing.includes(marker)),
    notMissing: [...(format.notMissing ?? []), ...notMissing],
  };
}

const codeCache = new WeakMap<readonly string[], Map<string, number>>();

export function getCodeByLabel(labels: readonly string[]): Map<string, number> {
  return codeCache.getOrInsertComputed(labels, () => new Map(labels.map((label, code) => [label, code])));
}

/** For each label of `column`: the label of `feature` that it matches, null if it is missing, or else itself. */
export function matchLabels({ labels, input }: Feature, column: CodedColumn): readonly (string | null)[] {
  const codeByLabel = getCodeByLabel(labels);
  // The labels of a derived column are computed, not spelled.
  if (!input || column.derivation || column.labels.every((label) => codeByLabel.has(label))) return column.labels;
  const match = createLabelMatcher(labels, withGuardedAliases(labels, getPendingFormat(input, column)));
  return column.labels.map((label) => {
    const matched = match(label);
    return matched === undefined ? label : matched;
  });
}

/** Gives a column the order of an ordered feature, unless it has a label that the order omits. */
export function applyFeatureOrder({ isOrdered, labels }: Feature, column: CodedColumn): CodedColumn {
  if (!isOrdered || !column.labels.every((label) => getCodeByLabel(labels).has(label))) return column;
  const recoded = recodeColumn(column, labels);
  return recoded.isOrdered ? recoded : { ...recoded, isOrdered };
}

function conformLabels(feature: Feature, column: CodedColumn): CodedColumn {
  const matched = matchLabels(feature, column);
  if (matched.every((label, code) => label === column.labels[code])) return applyFeatureOrder(feature, column);
  const distinct = [...new Set(matched)].filter((label) => label !== null);
  return applyFeatureOrder(feature, recodeColumn(column, column.isOrdered ? distinct : sortLabels(distinct), matched));
}

function mapToValues(cells: Float64Array | Int32Array, convert: (cell: number) => number): Float64Array {
  const values = allocateSharedFloat64(cells.length);
  for (let row = 0; row < cells.length; row++) values[row] = convert(cells[row]);
  return values;
}

/** The power of ten between percentages that are stored as points (5) and as fractions (0.05). */
export function getPercentExponent(from: InputFormat | undefined, to: InputFormat): number {
  if (from?.unit === '%' && to.isFraction) return -2;
  return from?.isFraction && to.unit === '%' ? 2 : 0;
}

/** Returns null if the type of `column` cannot be converted. */
function convertValues(type: NumericColumn['type'], format: InputFormat, column: NumericColumn): Float64Array | null {
  const isSerial = column.type !== type;
  if (isSerial && !format.hasSerialDates) return null;

  const sentinels = listSentinels(type, format);
  const exponent = getPercentExponent(column.input, format);
  if (!isSerial && sentinels.length === 0 && exponent === 0) return column.values;
  return mapToValues(column.values, (cell) => {
    const value = isSerial ? convertNumberToDate(cell) : exponent === 0 ? cell : shiftDecimalPoint(cell, exponent);
    return sentinels.includes(value) ? Number.NaN : value;
  });
}

/** Invalid cells are missing, as in a file. Returns null if some are invalid and none is valid. */
function parseLabels(type: NumericColumn['type'], format: InputFormat, column: CodedColumn): Float64Array | null {
  const parsed = column.labels.map(createValueReader(type, format));
  if (parsed.includes(null) && !parsed.some(Number.isFinite)) return null;
  return mapToValues(column.codes, (code) => parsed[code] ?? Number.NaN);
}

/** A notice if `column` holds a numeric feature as text, and some of its rows are invalid. */
export function describeInvalidCells({ name, type, input }: Feature, column: Column): string[] {
  if (type === 'category' || !input || isNumeric(column)) return [];
  const read = createValueReader(type, getPendingFormat(input, column));
  const isInvalid = column.labels.map((label) => read(label) === null);
  const codes = column.codes.filter((code) => isInvalid[code]);
  if (codes.length === 0) return [];
  const examples = formatNames(Array.from(new Set(codes), (code) => column.labels[code]));
  return [
    `"${name}" must contain ${type}s, with ${formatCount(codes.length, 'other cell')} read as missing: ${examples}.`,
  ];
}

/** The values of a numeric feature, read from a column of any type. Throws `COLUMN_TYPE` if that is not possible. */
export function conformValues({ name, type, input }: Feature, column: Column): Float64Array {
  if (type !== 'category' && input) {
    const format = getPendingFormat(input, column);
    const values = isNumeric(column) ? convertValues(type, format, column) : parseLabels(type, format, column);
    if (values) return values;
  }
  if (isNumeric(column) && column.type === type) return column.values;
  const isEmpty = isNumeric(column) ? column.values.every(Number.isNaN) : column.codes.every((code) => code < 0);
  if (isEmpty) return new Float64Array(isNumeric(column) ? column.values.length : column.codes.length).fill(Number.NaN);
  const message = `Column "${name}" does not match the model: expected type ${type}, found ${column.type}.`;
  throw new LeafwiseError('COLUMN_TYPE', message, { column: name });
}

function conformColumn(feature: Feature, column: Column): Column {
  const { type, input } = feature;
  if (type === 'category') return conformLabels(feature, isNumeric(column) ? toCategoryColumn(column) : column);
  try {
    const values = conformValues(feature, column);
    return isNumeric(column) && values === column.values ? column : { name: column.name, type, values, input };
  } catch (error) {
    // The analysis reports a column of another type, and only if it uses the column.
    if (error instanceof LeafwiseError) return column;
    throw error;
  }
}

/**
 * Applies the input formats of `features` to a table that was read without them, so that conditions select the rows
 * that `predict` routes. Other columns are unchanged.
 */
export function conformTable(table: Table, features: readonly Feature[]): Table {
  const featureByColumn = new Map(features.map((feature) => [findColumn(table, feature.name), feature]));
  const columns = table.columns.map((column) => {
    const feature = featureByColumn.get(column);
    return feature?.input ? conformColumn(feature, column) : column;
  });
  return replaceColumns(table, columns);
}
