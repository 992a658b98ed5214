import { type Condition, createConjunction, TRUE_CONDITION } from '../../condition/condition.ts';
import { numericColumn } from '../../table/create-table.ts';
import { getColumn } from '../../table/lookup.ts';
import { isNumeric, MISSING_CODE, type Table } from '../../table/table.ts';
import type { Target } from '../../table/target-column.ts';
import { encodeWithClasses } from '../../task/classification/target.ts';
import type { TargetOptions } from '../../task/definition/target-options.ts';
import { findRequestedScoreTask, getTargetColumn, resolveTaskByCount } from '../../task/read-target.ts';
import { getClasses, getTask } from '../../task/registry.ts';
import { createRowsRequiredError } from '../data-source.ts';
import type { AggregateSource } from './aggregate-source.ts';
import { queryHistograms } from './node-histograms.ts';

/** SQL aggregates give neither weighted statistics nor those of a score task. */
export function assertPlainTarget(options: Partial<TargetOptions>): void {
  const option = (['weight', 'treatment', 'event'] as const).find((key) => options[key] !== undefined);
  if (option) throw createRowsRequiredError(`\`${option}\``, { option });
  findRequestedScoreTask(options);
}

/** `getTargetColumn` for a source: the same rules, applied to the distinct values. */
export async function queryTarget(source: AggregateSource, options: TargetOptions): Promise<Target> {
  assertPlainTarget(options);
  const { target, task } = options;
  let column = getColumn(source.schema, target);
  let { rowCount } = source.schema;
  const { name } = column;
  const resolvedTask = resolveTaskByCount(column, source.columnStatistics.get(name)?.distinct ?? 0, task);
  if (!resolvedTask && isNumeric(column)) {
    const [[{ bins }]] = (await queryHistograms(source, null, [TRUE_CONDITION], [name], true)).byNode;
    column = numericColumn(
      name,
      bins.map(({ low }) => low),
      column.type,
    );
    rowCount = bins.length;
  }
  const targetColumn = getTargetColumn({ rowCount, columns: [column] }, { target: name, task: resolvedTask ?? task });
  return getTask(targetColumn).toTarget(targetColumn);
}

export function createHasTargetCondition({ name }: Target): Condition {
  return { kind: 'not', condition: { kind: 'missing', column: name } };
}

/** The rows of a segment that have a target value. */
export function createUsableRowsCondition(target: Target, within: Condition = TRUE_CONDITION): Condition {
  return createConjunction([within, createHasTargetCondition(target)]);
}

/** Encodes the target column of fetched rows with the target's classes. Any other label becomes missing. */
export function encodeTarget(table: Table, target: Target): Table {
  const classes = getClasses(target);
  const columns = table.columns.map((column) => {
    if (classes.length === 0 || column.name !== target.name) return column;
    const encoded = encodeWithClasses(classes, column);
    return {
      ...encoded,
      derivation: column.derivation,
      labels: classes,
      codes: encoded.codes.map((code) => (code < classes.length ? code : MISSING_CODE)),
    };
  });
  return { ...table, columns };
}
