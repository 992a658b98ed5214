import type { LearnerSettings } from '../../model/settings.ts';
import { allocateSharedInt32 } from '../../runtime/allocation.ts';
import { createOptionError } from '../../runtime/errors.ts';
import { formatCount } from '../../statistics/format.ts';
import type { RowDependence, SplitRequest } from '../../table/dependent-folds.ts';
import { getColumn } from '../../table/lookup.ts';
import type { RowCopies } from '../../table/row-copies.ts';
import { findRowCopies } from '../../table/row-copies.ts';
import { computeRowHashes, type HashSource, mixHash, separateCopies, sortKeys } from '../../table/row-hashes.ts';
import { createRowRange, filterRows } from '../../table/rows.ts';
import { type Column, isMissing, isNumeric, type Rows, type Table } from '../../table/table.ts';
import { getTask } from '../../task/registry.ts';
import type { TrainingContext } from './learner.ts';

/** A row with no value is a group of its own. Ids do not depend on the order of the rows, apart from those. */
function encodeGroups(column: Column): Int32Array {
  const cells = isNumeric(column) ? column.values : column.codes;
  const presentRows = filterRows(createRowRange(cells.length), (row) => !isMissing(column, row));
  const { values, positions } = sortKeys(Float64Array.from(presentRows, (row) => cells[row]));
  const groups = allocateSharedInt32(cells.length).fill(-1);
  let groupCount = 0;
  for (let index = 0; index < positions.length; index++) {
    if (index === 0 || values[index] !== values[index - 1]) groupCount++;
    groups[presentRows[positions[index]]] = groupCount - 1;
  }
  for (let row = 0; row < groups.length; row++) if (groups[row] < 0) groups[row] = groupCount++;
  return groups;
}

/** The groups and times that the options name. */
export function readRowDependence(
  table: Table,
  { groupColumn, timeColumn }: LearnerSettings,
  rows: Rows,
): RowDependence & { notices: string[] } {
  const groups = groupColumn === undefined ? undefined : encodeGroups(getColumn(table, groupColumn));
  if (timeColumn === undefined) return { groups, notices: [] };
  const column = getColumn(table, timeColumn);
  if (!isNumeric(column))
    throw createOptionError('timeColumn', `names "${column.name}", which holds labels; expected dates or numbers.`);
  const missingCount = filterRows(rows, (row) => isMissing(column, row)).length;
  const notice = `"${column.name}" is missing in ${formatCount(missingCount, 'row')}, which no validation uses.`;
  return { groups, times: column.values, notices: missingCount > 0 ? [notice] : [] };
}

export function listHashSources({ targetColumn, binnedFeatures }: TrainingContext): HashSource[] {
  return [...getTask(targetColumn).toColumns(targetColumn), ...binnedFeatures];
}

/** By `TrainingContext.dependence`, which the copies of a context share. Only a learner that validates fills it. */
const copiesCache = new WeakMap<RowDependence, RowCopies | null>();

/** The dependence that the options name or, without one, that of exact copies which chance does not explain. */
export function getRowDependence(context: TrainingContext): RowDependence {
  const { dependence, table, allRows } = context;
  if (dependence.groups || dependence.times) return dependence;
  const copies = copiesCache.getOrInsertComputed(dependence, () =>
    findRowCopies(listHashSources(context), allRows, table.rowCount),
  );
  return { groups: copies?.groups };
}

/** A notice if a validation has kept copies together. */
export function describeRowCopies({ dependence }: TrainingContext): string[] {
  const copies = copiesCache.get(dependence);
  return copies
    ? [
        `${formatCount(copies.copyCount, 'row repeats', 'rows repeat')} another exactly, which chance does not explain, so validation keeps the copies together.`,
      ]
    : [];
}

/** A request for splits of the context's rows, shuffled by `seed`. */
export function createSeededSplitRequest(context: TrainingContext, seed = context.settings.seed): SplitRequest {
  return { ...getRowDependence(context), targetColumn: context.targetColumn, rows: context.rows, rowOrder: seed };
}

/** A request for splits that do not depend on the order of the rows, and so neither does a tree pruned by them. */
export function createHashedSplitRequest(context: TrainingContext, repeat = 0): SplitRequest {
  const { rows, weights, settings } = context;
  const hashes = computeRowHashes(
    [...listHashSources(context), ...(weights ? [{ values: weights }] : [])],
    rows,
    settings.seed,
  );
  const rowOrder = separateCopies(repeat === 0 ? hashes : hashes.map((hash) => mixHash(mixHash(hash, repeat), repeat)));
  return { ...createSeededSplitRequest(context), rowOrder };
}
