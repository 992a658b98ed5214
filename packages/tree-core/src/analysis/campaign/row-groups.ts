import { NO_LEAF } from '../../model/predict/score-rows.ts';
import { createRowRange } from '../../table/rows.ts';
import type { Rows } from '../../table/table.ts';

/** A partition of `rows` into groups of interchangeable rows, so that a campaign ranks groups and not rows. */
export interface RowGroups {
  readonly rows: Rows;
  /** The group of each of `rows`. */
  readonly groupByPosition: Int32Array;
  /** The first row of each group, which represents it. */
  readonly firstRows: Rows;
  readonly counts: Int32Array;
}

export function createSingletonGroups(rows: Rows): RowGroups {
  const groupByPosition = createRowRange(rows.length);
  return { rows, groupByPosition, firstRows: rows, counts: new Int32Array(rows.length).fill(1) };
}

/** One group per leaf. A row that C4.5 distributes has its own estimate, and so its own group. */
export function groupRowsByLeaf(rows: Rows, leafByRow: Int32Array, nodeCount: number): RowGroups {
  const [groupByPosition, firstRows, counts] = [0, 1, 2].map(() => new Int32Array(rows.length));
  const groupCount = assignGroups({ rows, groupByPosition, firstRows, counts }, leafByRow, nodeCount);
  return {
    rows,
    groupByPosition,
    firstRows: firstRows.subarray(0, groupCount),
    counts: counts.subarray(0, groupCount),
  };
}

function assignGroups(
  { rows, groupByPosition, firstRows, counts }: RowGroups,
  leafByRow: Int32Array,
  nodeCount: number,
): number {
  const groupByLeaf = new Int32Array(nodeCount).fill(-1);
  let groupCount = 0;
  for (let position = 0; position < rows.length; position++) {
    const leaf = leafByRow[rows[position]];
    let group = leaf === NO_LEAF ? -1 : groupByLeaf[leaf];
    if (group < 0) {
      group = groupCount++;
      firstRows[group] = rows[position];
      if (leaf !== NO_LEAF) groupByLeaf[leaf] = group;
    }
    groupByPosition[position] = group;
    counts[group]++;
  }
  return groupCount;
}

/** The first `takenCounts[index]` rows of each group `groupIds[index]`, in that order, with the group of each. */
export function listGroupRows(
  groups: RowGroups,
  groupIds: Int32Array,
  takenCounts: Int32Array,
): { rows: Rows; groupByPosition: Int32Array } {
  const [cursors, ends] = [0, 1].map(() => new Int32Array(groups.counts.length));
  let rowCount = 0;
  for (let index = 0; index < groupIds.length; index++) {
    cursors[groupIds[index]] = rowCount;
    rowCount += takenCounts[index];
    ends[groupIds[index]] = rowCount;
  }
  const list = { rows: new Int32Array(rowCount), groupByPosition: new Int32Array(rowCount) };
  scatterRows(groups, cursors, ends, list.rows, list.groupByPosition);
  return list;
}

function scatterRows(
  { rows, groupByPosition }: RowGroups,
  cursors: Int32Array,
  ends: Int32Array,
  listedRows: Rows,
  listedGroups: Int32Array,
): void {
  for (let position = 0; position < rows.length; position++) {
    const group = groupByPosition[position];
    if (cursors[group] === ends[group]) continue;
    listedRows[cursors[group]] = rows[position];
    listedGroups[cursors[group]++] = group;
  }
}
