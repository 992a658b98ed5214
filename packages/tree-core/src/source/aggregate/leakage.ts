import type { Condition } from '../../condition/condition.ts';
import { createConjunction } from '../../condition/condition.ts';
import { createEqualityRange } from '../../query/range-phrase.ts';
import { createSetCondition } from '../../query/set-phrase.ts';
import { categoryColumn, numericColumn, tableFromColumns } from '../../table/create-table.ts';
import { getColumn } from '../../table/lookup.ts';
import type { Column, Table } from '../../table/table.ts';
import { isNumeric } from '../../table/table.ts';
import type { Target } from '../../table/target-column.ts';
import { selectRowsWithTarget } from '../../table/target-column.ts';
import type { Leak } from '../../task/leakage.ts';
import { createLeakDetector } from '../../task/leakage.ts';
import { alignTargetColumn } from '../../task/read-target.ts';
import { getClasses } from '../../task/registry.ts';
import type { AggregateSource } from './aggregate-source.ts';
import { createUsableRowsCondition } from './target.ts';

const SAMPLE_ROW_COUNT = 4000;
/** Up to this many classes, each is sampled by its own query, because an engine's first rows may all be of one class. */
const MAX_SAMPLED_CLASSES = 4;

function listSampleConditions(source: AggregateSource, target: Target, within?: Condition): Condition[] {
  const usableRows = createUsableRowsCondition(target, within);
  const classes = getClasses(target);
  const column = getColumn(source.schema, target.name);
  if (classes.length === 0 || classes.length > MAX_SAMPLED_CLASSES || column.type === 'date') return [usableRows];
  return classes.map((label) =>
    createConjunction([
      usableRows,
      isNumeric(column) ? createEqualityRange(column, Number(label)) : createSetCondition(column, [label]),
    ]),
  );
}

/** `createLeakDetector` for a source, on the first rows that the engine returns. It takes a column of the schema. */
export async function queryLeakDetector(
  source: AggregateSource,
  target: Target,
  within?: Condition,
): Promise<(column: Column) => Leak | null> {
  const conditions = listSampleConditions(source, target, within);
  const batches: Table[] = [];
  for (const condition of conditions)
    batches.push(
      ...(await Array.fromAsync(source.streamRows(condition, Math.floor(SAMPLE_ROW_COUNT / conditions.length)))),
    );
  const getSampleColumn = (column: Column): Column => {
    const parts = batches.map((batch) => getColumn(batch, column.name));
    return isNumeric(column)
      ? numericColumn(
          column.name,
          parts.flatMap((part) => (isNumeric(part) ? [...part.values] : [])),
          column.type,
        )
      : categoryColumn(
          column.name,
          parts.flatMap((part) => (isNumeric(part) ? [] : Array.from(part.codes, (code) => part.labels[code] ?? null))),
        );
  };
  const targetColumn = alignTargetColumn(
    target,
    tableFromColumns([getSampleColumn(getColumn(source.schema, target.name))]),
  );
  const findLeak = createLeakDetector(targetColumn, selectRowsWithTarget(targetColumn));
  return (column) => findLeak(getSampleColumn(column));
}
