import { createOptionError, LeafwiseError } from '../../runtime/errors.ts';
import { formatNames, normalizeName } from '../../runtime/names.ts';
import { formatNumber } from '../../statistics/format.ts';
import { getColumn } from '../../table/lookup.ts';
import { filterRows } from '../../table/rows.ts';
import type { NumericColumn, Rows, Table } from '../../table/table.ts';
import type { TargetColumn } from '../../table/target-column.ts';
import { selectRowsWithTarget } from '../../table/target-column.ts';
import { parseBoolean } from '../../table/text/normalize.ts';
import { decideClass, findRarerClass } from '../../task/classification/decision.ts';
import type { RowPredictions } from '../../task/definition/row-predictions.ts';
import { getClasses, getClassIndex } from '../../task/registry.ts';
import { getBaselineStats } from '../../task/target-stats.ts';

/** Probabilities that were rounded for a file may miss a sum of 1 by this much. */
const SUM_TOLERANCE = 0.02;

export interface ColumnScores {
  readonly predictions: RowPredictions;
  /** For a single column of probabilities, its class. */
  readonly output: number | null;
  readonly notices: readonly string[];
}

function getScoreColumn(table: Table, name: string): NumericColumn {
  const column = getColumn(table, name);
  if (column.type === 'number') return column;
  throw new LeafwiseError(
    'COLUMN_TYPE',
    `The score column "${column.name}" has type ${column.type}; expected numbers.`,
    { column: column.name },
  );
}

/** The class that a name such as `p_yes` or `yes` ends with, the longest if there are several; or -1. */
function findNamedClass(classes: readonly string[], name: string): number {
  const matches = classes.filter((label) => ` ${normalizeName(name)}`.endsWith(` ${normalizeName(label)}`));
  return classes.indexOf(matches.toSorted((first, second) => second.length - first.length)[0]);
}

/** The class of a single column: the requested one, the one in its name, the true one of booleans, or the rarer. */
function selectScoredClass(targetColumn: TargetColumn, name: string, requestedClass?: string): number {
  if (requestedClass !== undefined) return getClassIndex(targetColumn, requestedClass);
  const classes = getClasses(targetColumn);
  // In `score_0`, the digit may as well number the model.
  const named = /^(p|prob|proba|probability)[ _]/i.test(name) ? findNamedClass(classes, name) : -1;
  const inferred = named >= 0 ? named : classes.map(parseBoolean).indexOf(true);
  return inferred >= 0 ? inferred : (findRarerClass(getBaselineStats(targetColumn).values) ?? 1);
}

/** One column per class, in the order of the classes. */
function orderByClass(classes: readonly string[], columns: readonly NumericColumn[]): readonly NumericColumn[] {
  if (columns.length !== classes.length)
    throw createOptionError(
      'scoreColumn',
      `must name one column for each of the classes ${formatNames(classes)}, not ${columns.length}.`,
    );
  const named = classes.map((_, output) => columns.find(({ name }) => findNamedClass(classes, name) === output));
  return named.every((column) => column !== undefined) ? named : columns;
}

function assertProbabilities({ name, values }: NumericColumn, rows: Rows): void {
  const row = rows.find((index) => values[index] < 0 || values[index] > 1);
  if (row === undefined) return;
  throw createOptionError(
    'scoreColumn',
    `must hold probabilities from 0 to 1 for a target of classes, but "${name}" has ${values[row]}.`,
  );
}

/** Reads predictions from columns: numbers, the probabilities of one of two classes, or those of every class. */
export function readScoreColumns(
  table: Table,
  targetColumn: TargetColumn,
  names: readonly string[],
  requestedClass?: string,
): ColumnScores {
  const columns = names.map((name) => getScoreColumn(table, name));
  const labeledRows = selectRowsWithTarget(targetColumn);
  const rows = filterRows(labeledRows, (row) => columns.every(({ values }) => !Number.isNaN(values[row])));
  if (rows.length === 0)
    throw new LeafwiseError('EMPTY_TABLE', `No row has both a score and a value of "${targetColumn.name}".`);
  const notices =
    rows.length < labeledRows.length
      ? [`Rows left out because a score is missing: ${labeledRows.length - rows.length}.`]
      : [];
  const labels = getClasses(targetColumn);
  if (labels.length === 0) {
    if (columns.length > 1)
      throw createOptionError('scoreColumn', `must name one column for the numeric target "${targetColumn.name}".`);
    return {
      predictions: { rows, estimates: Float64Array.from(rows, (row) => columns[0].values[row]), classes: null },
      output: null,
      notices,
    };
  }
  if (labels.length === 1)
    throw new LeafwiseError('BAD_TARGET', `The target "${targetColumn.name}" has only the class "${labels[0]}".`);
  const output =
    labels.length === 2 && columns.length === 1
      ? selectScoredClass(targetColumn, columns[0].name, requestedClass)
      : null;
  const ordered = output === null ? orderByClass(labels, columns) : columns;
  for (const column of columns) assertProbabilities(column, rows);
  const estimates = new Float64Array(rows.length * labels.length);
  for (const [position, row] of rows.entries()) {
    const total = output === null ? ordered.reduce((sum, { values }) => sum + values[row], 0) : 1;
    if (Math.abs(total - 1) > SUM_TOLERANCE)
      throw createOptionError(
        'scoreColumn',
        `must hold probabilities that sum to 1 in each row, not ${formatNumber(total)}.`,
      );
    for (let index = 0; index < labels.length; index++) {
      const value = ordered[output === null ? index : 0].values[row] / total;
      estimates[position * labels.length + index] = output === null || index === output ? value : 1 - value;
    }
  }
  const classes = rows.map((_, position) => decideClass(null, estimates, position * labels.length, labels.length));
  const subjects = output === null ? labels : [labels[output]];
  const reading = `The scores in ${formatNames(ordered.map(({ name }) => name))} are read as the probability of ${formatNames(subjects)}.`;
  return { predictions: { rows, estimates, classes }, output, notices: [...notices, reading] };
}
