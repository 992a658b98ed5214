import type { Cell, Condition } from '@leafwise/tree-core';
import { predict } from '@leafwise/tree-core';
import {
  createConjunction,
  createRandom,
  getCell,
  getColumn,
  getConditionColumns,
  getConjuncts,
  NO_LEAF,
  requireTree,
  selectRows,
} from '@leafwise/tree-core/internal';
import type { TableContext } from './define-operation.ts';
import type { TreeNode } from './tree-nodes.ts';
import { listNodes } from './tree-nodes.ts';
export interface RegionMap {
  readonly points: readonly Readonly<{ row: number; x: Cell; y: Cell; outcome: Cell; leaf: number | null }>[];
  readonly regions: readonly Readonly<{ leaf: TreeNode; x: Condition; y: Condition; isWhole: boolean }>[];
}

/** The conjuncts of `condition` that test only the column `name`. */
function projectCondition(condition: Condition, name: string): Condition {
  return createConjunction(
    getConjuncts(condition).filter((part) => getConditionColumns(part).every((column) => column === name)),
  );
}

export function createRegionMap(
  context: TableContext,
  { x, y, points }: { x: string; y: string; points: number },
): RegionMap {
  const table = context.getTable('A region map');
  const model = requireTree(context.model);
  const [xColumn, yColumn, targetColumn] = [x, y, model.target.name].map((name) => getColumn(table, name));
  const allRows = selectRows(table, model.within);
  const rows = allRows.length <= points ? allRows : createRandom(1).shuffle(allRows.slice()).slice(0, points).sort();
  const { leaves } = predict(model, table, rows);
  return {
    points: Array.from(rows, (row, index) => ({
      row,
      x: getCell(xColumn, row),
      y: getCell(yColumn, row),
      outcome: getCell(targetColumn, row),
      leaf: leaves && leaves[index] !== NO_LEAF ? leaves[index] : null,
    })),
    regions: listNodes(context, { ids: 'leaves' }).map((leaf) => ({
      leaf,
      x: projectCondition(leaf.condition, xColumn.name),
      y: projectCondition(leaf.condition, yColumn.name),
      isWhole: getConditionColumns(leaf.condition).every((name) => name === xColumn.name || name === yColumn.name),
    })),
  };
}
