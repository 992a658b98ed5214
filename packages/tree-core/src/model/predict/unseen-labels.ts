import { formatNames } from '../../runtime/names.ts';
import { getCell } from '../../table/cells.ts';
import { getColumn } from '../../table/lookup.ts';
import type { Table } from '../../table/table.ts';
import { listTrees } from '../feature-labels.ts';
import type { Model } from '../model.ts';
import { FRACTIONAL_BRANCH, getChildren, isLeaf, type Tree } from '../tree.ts';
import { type BoundFeatures, UNSEEN_CODE } from './bind-features.ts';
import { deriveFeatures } from './derived-features.ts';
import { findBranch } from './traverse.ts';

export interface UnseenLabels {
  readonly column: string;
  readonly labels: readonly string[];
  readonly rowCount: number;
  /** False if the model omits labels, so that these may have been in training rows that reach no split on the column. */
  readonly isNew: boolean;
}

function reachesSplit(tree: Tree, featureValues: readonly Float64Array[], row: number, feature: number): boolean {
  const stack = [0];
  for (let node = stack.pop(); node !== undefined; node = stack.pop()) {
    if (isLeaf(tree, node)) continue;
    if (tree.feature[node] === feature && tree.keyStart[node] < tree.keyStart[node + 1]) return true;
    const branch = findBranch(tree, node, featureValues[tree.feature[node]][row]);
    if (branch === FRACTIONAL_BRANCH) stack.push(...getChildren(tree, node));
    else stack.push(tree.firstChild[node] + branch);
  }
  return false;
}

/**
 * The labels of `table` that the model does not list. A model file omits the labels that no split lists, so for such a
 * feature only the rows that reach a split on it are counted.
 */
export function listUnseenLabels(
  model: Model,
  table: Table,
  { featureValues, unseenFeatures }: BoundFeatures,
): UnseenLabels[] {
  const trees = listTrees(model);
  return unseenFeatures.flatMap((feature) => {
    const { name, labelCount } = model.features[feature];
    const column = getColumn(deriveFeatures(model, table, [model.features[feature]]), name);
    const isNew = labelCount === undefined;
    const values = featureValues[feature];
    const labels = new Set<string>();
    let rowCount = 0;
    for (let row = values.indexOf(UNSEEN_CODE); row >= 0; row = values.indexOf(UNSEEN_CODE, row + 1)) {
      if (!isNew && !trees.some((tree) => reachesSplit(tree, featureValues, row, feature))) continue;
      labels.add(String(getCell(column, row)));
      rowCount++;
    }
    return rowCount > 0 ? [{ column: name, labels: [...labels], rowCount, isNew }] : [];
  });
}

function describeUnseenHandling(model: Model): string {
  if (model.kind === 'naive-bayes') return 'That column is skipped for them.';
  if (model.kind === 'tree' && model.settings.algorithm === 'c45')
    return 'They are shared among the branches, as missing values are.';
  return 'At a split on that column they take the branch that held the most training rows.';
}

export function describeUnseenLabels(model: Model, { column, labels, rowCount, isNew }: UnseenLabels): string {
  const subject = rowCount === 1 ? '1 row has a value' : `${rowCount} rows have values`;
  if (model.origin)
    return `${subject} of "${column}" that the model does not list (${formatNames(labels)}). They take the branch for other categories.`;
  const scope = isNew ? '' : ' at a split on that column';
  return `${subject} of "${column}" that the model never saw${scope} (${formatNames(labels)}). ${describeUnseenHandling(model)}`;
}
