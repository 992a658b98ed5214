import type { Task } from '../table/target-column.ts';
import { getChildren, getNodeStats, type Split, splitAt } from './tree.ts';
import { type Note, TreeBuilder, type TreeStructure } from './tree-builder.ts';

/** A node of a tree that is being edited or restructured. */
export interface MutableNode {
  /** Node statistics, in the layout of the task. */
  stats: ArrayLike<number>;
  split: Split | null;
  children: MutableNode[];
  note: Note | null;
}

export function createLeaf(stats: ArrayLike<number>): MutableNode {
  return { stats, split: null, children: [], note: null };
}

export function collapseToLeaf(mutableNode: MutableNode): void {
  mutableNode.split = null;
  mutableNode.children = [];
  mutableNode.note = mutableNode.note?.name === undefined ? null : { name: mutableNode.note.name };
}

/** Level order is also the node order of a flat tree. */
export function listLevelOrder(root: MutableNode): MutableNode[] {
  const nodes = [root];
  for (let index = 0; index < nodes.length; index++) for (const child of nodes[index].children) nodes.push(child);
  return nodes;
}

export function flattenTree(root: MutableNode, task: Task): TreeStructure {
  const builder = new TreeBuilder(task, root.stats.length);
  for (const [node, { stats, split, note }] of listLevelOrder(root).entries()) {
    builder.stats.set(stats, node * builder.statCount);
    if (note) builder.setNote(node, note);
    if (split) builder.split(node, split);
  }
  return builder.finish();
}

/** Indexed by node id; the first is the root. */
export function toMutableNodes({ tree, notes }: TreeStructure): MutableNode[] {
  const mutableNodes = Array.from({ length: tree.nodeCount }, (_, node) => createLeaf(getNodeStats(tree, node)));
  for (const [node, mutableNode] of mutableNodes.entries()) {
    mutableNode.split = splitAt(tree, node);
    if (mutableNode.split) mutableNode.children = getChildren(tree, node).map((child) => mutableNodes[child]);
  }
  for (const { node, ...note } of notes) mutableNodes[node].note = note;
  return mutableNodes;
}
