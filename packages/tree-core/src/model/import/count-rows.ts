import { findColumn, getColumn } from '../../table/lookup.ts';
import type { Table } from '../../table/table.ts';
import { isNumeric } from '../../table/table.ts';
import { selectRowsWithTarget } from '../../table/target-column.ts';
import { alignTargetColumn } from '../../task/read-target.ts';
import { getClasses } from '../../task/registry.ts';
import type { EnsembleModel, Model, TreeModel } from '../model.ts';
import { bindFeatures, listUsedFeatures } from '../predict/bind-features.ts';
import { findLeafIndices } from '../predict/traverse.ts';
import { accumulateNodes } from '../training-stats.ts';
import type { Tree } from '../tree.ts';
import { aggregateLeaves } from './convert-trees.ts';

function withCover(tree: Tree, leaves: Int32Array): Tree {
  const counted = { ...tree, cover: new Float64Array(tree.nodeCount), estimates: tree.estimates.slice() };
  for (const leaf of leaves) counted.cover[leaf]++;
  aggregateLeaves(counted);
  return counted;
}

/** A single decision tree as a tree model, whose statistics are those of `table`. Null if `table` cannot supply them. */
function toTreeModel(model: EnsembleModel, table: Table, featureValues: readonly Float64Array[]): TreeModel | null {
  const { members, base, link, outOfBagError: _, ...common } = model;
  const { target } = model;
  if (members.length > 1 || link !== 'identity' || !findColumn(table, target.name)) return null;
  // Its conditions are evaluated on the table, so the columns must have the types of the features.
  if (listUsedFeatures(model).some(({ name, type }) => isNumeric(getColumn(table, name)) !== (type === 'number')))
    return null;
  const targetColumn = alignTargetColumn(target, table);
  const rows = selectRowsWithTarget(targetColumn);
  if (rows.length === 0 || getClasses(targetColumn).length > getClasses(target).length) return null;
  const [{ tree: member, weight }] = members;
  const leafByRow = findLeafIndices(member, featureValues, table.rowCount);
  const tree = withCover(
    member,
    rows.map((row) => leafByRow[row]),
  );
  const nodeStats = accumulateNodes(tree, targetColumn, leafByRow, rows);
  const stats = Float64Array.from(nodeStats.flatMap(({ values }) => Array.from(values)));
  const estimates = tree.estimates.map((estimate, offset) => base[offset % base.length] + weight * estimate);
  return {
    ...common,
    kind: 'tree',
    settings: { ...model.settings, algorithm: 'cart' },
    tree: { ...tree, task: target.task, statCount: stats.length / tree.nodeCount, stats, counts: stats, estimates },
    notes: [],
    shrinkage: 0,
  };
}

/** Sets the cover of every node to the number of rows of `table` that reach it. Predictions do not change. */
export function countTableRows(model: EnsembleModel, table: Table): Model {
  const { featureValues } = bindFeatures(model, table);
  const leaves = new Int32Array(table.rowCount);
  const counted: EnsembleModel = {
    ...model,
    origin: model.origin && { ...model.origin, cover: 'table-rows' },
    members: model.members.map((member) => ({
      ...member,
      tree: withCover(member.tree, findLeafIndices(member.tree, featureValues, table.rowCount, leaves)),
    })),
  };
  return toTreeModel(counted, table, featureValues) ?? counted;
}
