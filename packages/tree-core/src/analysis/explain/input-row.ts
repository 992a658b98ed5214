import { printExpression } from '../../expression/print-expression.ts';
import type { Feature, Model } from '../../model/model.ts';
import { getCodeByLabel } from '../../model/predict/conform-column.ts';
import { deriveFeatures, listRawColumns } from '../../model/predict/derived-features.ts';
import { createOptionError, LeafwiseError } from '../../runtime/errors.ts';
import { matchName } from '../../runtime/names.ts';
import { formatCount } from '../../statistics/format.ts';
import type { Cell } from '../../table/cells.ts';
import { categoryColumn } from '../../table/create-table.ts';
import type { InputFormat } from '../../table/input-format.ts';
import { takeRows } from '../../table/rows.ts';
import type { Column, Table } from '../../table/table.ts';
import { createLabelMatcher, inferLabelRules, withGuardedAliases } from '../../table/text/match-label.ts';
import { createValueReader, listSentinels } from '../../table/text/read-value.ts';
import type { InputOptions } from './input-columns.ts';
import { assertInputColumns, listAbsentColumns, listAcceptedColumns } from './input-columns.ts';

export interface ColumnValue {
  readonly column: string;
  /** Null or empty text is missing. */
  readonly value?: Cell;
}

function createLabelReader({ labels, input }: Feature, isTree: boolean): (text: string) => string | null {
  // A model of format 1 has no rules of its own: a tree matches labels as names, and other models as a file does.
  if (!input && isTree) return (text) => labels[matchName(labels, text)] ?? text;
  const match = createLabelMatcher(labels, input ? withGuardedAliases(labels, input) : inferLabelRules(labels));
  return (text) => {
    const label = match(text);
    return label === undefined ? text : label;
  };
}

function readLabels(feature: Feature, cells: readonly Cell[], isTree: boolean): Column {
  const codeByLabel = getCodeByLabel(feature.labels);
  const labelByText = new Map<string, string | null>();
  let readLabel: ReturnType<typeof createLabelReader> | undefined;
  const readText = (text: string): string | null => {
    if (text.trim() === '') return null;
    if (codeByLabel.has(text)) return text;
    readLabel ??= createLabelReader(feature, isTree);
    return readLabel(text);
  };
  return categoryColumn(
    feature.name,
    cells.map((cell) => labelByText.getOrInsertComputed(String(cell ?? ''), readText)),
  );
}

/** The reader returns null for an invalid cell. A number for a date is a serial date if it can be one, and else milliseconds. */
function createCellReader(type: 'number' | 'date', input: InputFormat): (cell: Cell) => number | null {
  const sentinels = listSentinels(type, input);
  let read: ReturnType<typeof createValueReader> | undefined;
  const readText = (text: string): number | null => {
    read ??= createValueReader(type, input);
    return read(text);
  };
  return (cell) => {
    if (typeof cell !== 'number') return cell?.trim() ? readText(cell) : Number.NaN;
    const serial = type === 'date' ? readText(String(cell)) : null;
    if (serial !== null || input.hasSerialDates) return serial;
    if (!Number.isFinite(cell)) return null;
    return sentinels.includes(cell) ? Number.NaN : cell;
  };
}

function createInputColumn(feature: Feature, cells: readonly Cell[], isTree: boolean): Column {
  const { name, type, input = {} } = feature;
  if (type === 'category') return readLabels(feature, cells, isTree);
  const readCell = createCellReader(type, input);
  const values = new Float64Array(cells.length);
  for (let row = 0; row < cells.length; row++) {
    const value = readCell(cells[row]);
    if (value === null) {
      const expected = type === 'date' ? 'date such as 2024-03-01' : input.notation ? 'time such as 6:30' : 'number';
      const position = cells.length > 1 ? ` (row index ${row})` : '';
      const message = `"${name}" needs a ${expected}, not "${cells[row]}"${position}.`;
      throw new LeafwiseError('COLUMN_TYPE', message, { column: name, row });
    }
    values[row] = value;
  }
  return { name, type, values, input: { notation: input.notation } };
}

/**
 * A table of the columns of `rows` that the model accepts, each cell read as one of the training file. A derived feature
 * without a column of its own is computed if all its sources have one. An invalid cell throws `COLUMN_TYPE`.
 */
export function createInputTable(
  model: Model,
  names: readonly string[],
  rows: readonly (readonly Cell[])[],
  options?: InputOptions,
): Table {
  const raggedRow = rows.findIndex((cells) => cells.length !== names.length);
  if (raggedRow >= 0)
    throw createOptionError(
      'rows',
      `has ${formatCount(rows[raggedRow].length, 'cell')} at index ${raggedRow}; expected ${names.length}, one for each of \`columns\`.`,
      'columns',
    );
  const features = listAcceptedColumns(model);
  const featureNames = features.map(({ name }) => name);
  const columns = new Map<number, Column>();
  const extraNames: string[] = [];
  for (const [position, name] of names.entries()) {
    const index = matchName(featureNames, name);
    if (index < 0) {
      extraNames.push(name);
      continue;
    }
    if (columns.has(index)) throw new LeafwiseError('BAD_OPTION', `"${featureNames[index]}" is given twice.`);
    const { expression } = features[index];
    const cells = rows.map((row) => row[position]);
    const column = createInputColumn(features[index], cells, model.kind === 'tree');
    columns.set(
      index,
      expression ? { ...column, derivation: { text: printExpression(expression), expression } } : column,
    );
  }
  const table = deriveFeatures(model, { rowCount: rows.length, columns: [...columns.values()] }, model.features);
  if (extraNames.length > 0 || options?.requireColumns)
    assertInputColumns(listAbsentColumns(model, table), extraNames, options);
  return table;
}

/** `createInputTable` for one row. */
export function createInputRow(model: Model, values: readonly ColumnValue[], options?: InputOptions): Table {
  const names = values.map(({ column }) => column);
  return createInputTable(model, names, [values.map(({ value = null }) => value)], options);
}

/** Adds missing cells for each raw column that `table` lacks, and the features that are derived from those. */
export function addMissingFeatures(model: Model, table: Table): Table {
  const names = new Set(table.columns.map(({ name }) => name));
  const added = listRawColumns(model, model.features)
    .filter(({ name }) => !names.has(name))
    .map((feature) => createInputColumn(feature, new Array(table.rowCount).fill(null), false));
  return deriveFeatures(model, { ...table, columns: [...table.columns, ...added] }, model.features);
}

/** The one-row table at a zero-based index that a user gave. */
export function takeRow(table: Table, row: number): Table {
  if (Number.isInteger(row) && row >= 0 && row < table.rowCount) return takeRows(table, Int32Array.of(row));
  throw new LeafwiseError(
    'BAD_OPTION',
    `The row does not exist: index ${row} is outside the table's ${table.rowCount} rows.`,
  );
}
