import type { Model } from '../../model/model.ts';
import { FRACTIONAL_BRANCH, isLeaf, SPLIT_KINDS, type Tree } from '../../model/tree.ts';

/** Whether the node may distribute a row over its branches, as in C4.5. */
export function distributesRowsAt(tree: Tree, node: number): boolean {
  if (isLeaf(tree, node)) return false;
  const hasGroups = SPLIT_KINDS[tree.splitKind[node]] === 'groups';
  return tree.missingBranch[node] === FRACTIONAL_BRANCH || (hasGroups && tree.otherBranch[node] === FRACTIONAL_BRANCH);
}

export function distributesRows(tree: Tree): boolean {
  return tree.feature.some((_, node) => distributesRowsAt(tree, node));
}

/** The fraction of a row distributed at its parent that `node` receives. */
export function getBranchFraction(tree: Tree, node: number): number {
  return tree.cover[node] > 0 ? tree.cover[node] / tree.cover[tree.parent[node]] : 0;
}

/** Whether a format without fractional branches can represent the model. */
export function hasOnlyWholeRows(model: Model): boolean {
  return model.kind !== 'tree' || !distributesRows(model.tree);
}
