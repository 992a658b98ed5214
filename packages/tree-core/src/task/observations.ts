import { expandFrequencies } from '../table/expand-frequencies.ts';
import { createRowRange, filterRows, takeRows } from '../table/rows.ts';
import type { Column, Rows, Table } from '../table/table.ts';
import type { TargetColumn } from '../table/target-column.ts';
import { getTargetLength } from '../table/target-column.ts';
import { alignTargetColumn, getTableWeighting } from './read-target.ts';
import type { ScoreTask } from './registry.ts';
import { hasScoreTask } from './registry.ts';

/** Rows that resampling may treat as independent. Any remaining weights are in the table and the target column. */
export interface Observations {
  readonly table: Table;
  readonly targetColumn: TargetColumn;
  readonly rows: Rows;
}

/** Keeps what the whole table determined: the scores of a treatment, and the times of a life table. */
function takeTargetRows(targetColumn: TargetColumn<ScoreTask>, rows: Rows): TargetColumn {
  const { columns } = takeRows({ rowCount: getTargetLength(targetColumn), columns: targetColumn.columns }, rows);
  const takeValues = (values: Float64Array): Float64Array => Float64Array.from(rows, (row) => values[row]);
  const takeCodes = (codes: Int32Array): Int32Array => rows.map((row) => codes[row]);
  if (targetColumn.task === 'survival')
    return {
      ...targetColumn,
      columns,
      durations: takeValues(targetColumn.durations),
      codes: takeCodes(targetColumn.codes),
    };
  const { values, armCodes, scores } = targetColumn;
  const roles = Uint8Array.from(rows, (row) => scores.roles[row]);
  return {
    ...targetColumn,
    columns,
    values: takeValues(values),
    armCodes: takeCodes(armCodes),
    scores: { ...scores, byArm: scores.byArm.map(takeValues), roles },
  };
}

/** Drops the rows of weight 0, and expands frequency weights. */
export function expandObservations(table: Table, targetColumn: TargetColumn, candidateRows: Rows): Observations {
  const { weighting } = targetColumn;
  if (!weighting) return { table, targetColumn, rows: candidateRows };
  const rows = filterRows(candidateRows, (row) => weighting.values[row] > 0);
  if (weighting.type === 'sampling') return { table, targetColumn, rows };
  const { table: expanded, weights, sourceRows } = expandFrequencies(table, rows, weighting.values);
  const weightColumn: Column = { name: weighting.name, type: 'number', values: weights ?? new Float64Array() };
  const columns = expanded.columns.filter(({ name }) => name !== weighting.name);
  const expandedTable = { ...expanded, columns: weights ? [...columns, weightColumn] : columns };
  const options = weights ? ({ weight: weighting.name, weightType: 'frequency' } as const) : {};
  const expandedWeighting = getTableWeighting(expandedTable, options);
  return {
    table: expandedTable,
    targetColumn: hasScoreTask(targetColumn)
      ? { ...takeTargetRows(targetColumn, sourceRows), weighting: expandedWeighting }
      : alignTargetColumn(targetColumn, expandedTable, options),
    rows: createRowRange(expanded.rowCount),
  };
}
