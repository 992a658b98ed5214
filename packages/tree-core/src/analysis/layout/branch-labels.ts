import { toPlainTest } from '../../condition/specialize.ts';
import type { TreeModel } from '../../model/model.ts';
import { formatBranchLabel } from '../../model/node-conditions.ts';
import { createNodeWording } from '../../model/predict/node-wording.ts';
import { findBranch } from '../../model/predict/traverse.ts';
import { FRACTIONAL_BRANCH, getChildren, type Split, splitAt } from '../../model/tree.ts';
import type { Table } from '../../table/table.ts';

/** Removes the labels that an ancestor's split on the same feature sends elsewhere. */
function restrictToReachableLabels({ tree, features }: TreeModel, node: number, split: Split): Split {
  if (split.kind !== 'groups') return split;
  const { labels } = features[split.feature];
  let codes = [...labels.keys()];
  for (let child = node; child > 0; child = tree.parent[child]) {
    const parent = tree.parent[child];
    if (tree.feature[parent] !== split.feature) continue;
    codes = codes.filter((code) =>
      [FRACTIONAL_BRANCH, child - tree.firstChild[parent]].includes(findBranch(tree, parent, code)),
    );
  }
  if (codes.length === labels.length) return split;
  const groups = split.groups.map((): number[] => []);
  for (const code of codes) groups[findBranch(tree, node, code)]?.push(code);
  return groups.every((group) => group.length > 0) ? { ...split, groups, otherBranch: FRACTIONAL_BRANCH } : split;
}

/** The label of the branch into each node, by id. It names only categories that can reach the node. */
export function branchLabels(model: TreeModel, table?: Table): string[] {
  const { tree, features } = model;
  const labels = new Array<string>(tree.nodeCount).fill('');
  const wording = createNodeWording(model, table);
  for (let node = 0; node < tree.nodeCount; node++) {
    const split = splitAt(tree, node);
    if (!split) continue;
    const shown = restrictToReachableLabels(model, node, split);
    for (const [branch, child] of getChildren(tree, node).entries())
      labels[child] = formatBranchLabel(features, shown, branch, table, (test) =>
        table ? toPlainTest(wording(child, test), table) : wording(child, test),
      );
  }
  return labels;
}
