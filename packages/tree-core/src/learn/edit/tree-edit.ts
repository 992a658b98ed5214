import type { TreeModel } from '../../model/model.ts';
import { collapseToLeaf, listLevelOrder, type MutableNode } from '../../model/mutable-node.ts';
import { LeafwiseError } from '../../runtime/errors.ts';
import { assertNodeExists } from '../../tree/grow/node-sample.ts';

/** Without `column`, the learner's best split; with only `column`, the best split on that column. */
export interface SplitEdit {
  readonly kind: 'split';
  readonly node: number;
  readonly column?: string;
  /** For a number or a date (in milliseconds): the thresholds. */
  readonly cuts?: readonly number[];
  /** For a category: the labels of each branch. The remaining labels form one more branch. */
  readonly groups?: readonly (readonly string[])[];
  /** The branch for missing values; by default, the one that minimizes impurity. */
  readonly missingBranch?: number;
}

export type TreeEdit =
  | SplitEdit
  /** Regrows the subtree with the model's settings. Locked splits and their ancestors are kept. */
  | { readonly kind: 'grow'; readonly node: number }
  | { readonly kind: 'prune'; readonly node: number }
  | { readonly kind: 'lock'; readonly node: number; readonly locked: boolean }
  /** An empty name removes it. */
  | { readonly kind: 'name'; readonly node: number; readonly name: string };

const MAX_NAME_LENGTH = 200;

export function collapseUnlessLocked(mutableNode: MutableNode): void {
  if (listLevelOrder(mutableNode).some(({ note }) => note?.locked)) {
    throw new LeafwiseError('BAD_EDIT', 'A locked split is at or below this node. Unlock it first.');
  }
  collapseToLeaf(mutableNode);
}

/** Applies an edit that changes only metadata. */
export function annotateNode(model: TreeModel, edit: Extract<TreeEdit, { kind: 'lock' | 'name' }>): TreeModel {
  const { node } = edit;
  assertNodeExists(model.tree, node);
  if (edit.kind === 'lock' && model.tree.childCount[node] === 0)
    throw new LeafwiseError('BAD_EDIT', `Node ${node} is a leaf, so it has no split to lock.`);
  if (edit.kind === 'name' && edit.name.length > MAX_NAME_LENGTH) {
    throw new LeafwiseError(
      'LIMIT_EXCEEDED',
      `The name has ${edit.name.length} characters; the maximum is ${MAX_NAME_LENGTH}.`,
    );
  }
  const change = edit.kind === 'lock' ? { locked: edit.locked || undefined } : { name: edit.name.trim() || undefined };
  const note = { node, ...model.notes.find((existing) => existing.node === node), ...change };
  return {
    ...model,
    notes: [...model.notes.filter((existing) => existing.node !== node), note].sort(
      (first, second) => first.node - second.node,
    ),
  };
}

/** The roots of the maximal subtrees under `root` that contain no locked split. */
export function findUnlockedSubtrees(root: MutableNode): MutableNode[] {
  const protectedNodes = new Set<MutableNode>();
  for (const mutableNode of listLevelOrder(root).reverse())
    if (mutableNode.note?.locked || mutableNode.children.some((child) => protectedNodes.has(child)))
      protectedNodes.add(mutableNode);
  return protectedNodes.has(root)
    ? [...protectedNodes].flatMap(({ children }) => children.filter((child) => !protectedNodes.has(child)))
    : [root];
}
