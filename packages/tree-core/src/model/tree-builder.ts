import { ensureCapacity } from '../runtime/capacity.ts';
import { ValueSorter } from '../runtime/value-sorter.ts';
import type { Task } from '../table/target-column.ts';
import { getTask } from '../task/registry.ts';
import type { NodeNote } from './model.ts';
import { allocateTree, getBranchCount, LEAF, SPLIT_KINDS, type Split, type Tree } from './tree.ts';

/** A flat tree with statistics and notes, but without estimates. */
export interface TreeStructure {
  readonly tree: Tree;
  readonly notes: readonly NodeNote[];
}

export type Note = Omit<NodeNote, 'node'>;

// The fields of a node record. A node without children is a leaf.
const CHILD_COUNT = 0;
const FIRST_CHILD = 1;
const FEATURE = 2;
const KIND = 3;
const MISSING_BRANCH = 4;
const OTHER_BRANCH = 5;
const FIRST_KEY = 6;
const KEY_COUNT = 7;
const FIELD_COUNT = 8;

const sorter = new ValueSorter();

/**
 * Accepts nodes in any order, parents first, and renumbers them in level order at the end. The root is node 0. It
 * allocates no object per node, which would spend a fifth of the time of a large tree on garbage collection.
 */
export class TreeBuilder {
  /** `statCount` per node. `split` may reallocate the array. */
  stats: Float64Array;
  private records: Int32Array = new Int32Array(FIELD_COUNT);
  private keys: Float64Array = new Float64Array(0);
  private keyBranch: Int32Array = new Int32Array(0);
  private readonly notes = new Map<number, Note>();
  private nodeCount = 1;
  private keyCount = 0;
  readonly statCount: number;
  private readonly task: Task;

  constructor(task: Task, statCount: number) {
    this.statCount = statCount;
    this.task = task;
    this.stats = new Float64Array(statCount);
  }

  setNote(node: number, note: Note): void {
    this.notes.set(node, note);
  }

  /** Splits a leaf, and returns the id of its first child. Children are consecutive. */
  split(node: number, split: Split): number {
    const firstKey = this.keyCount;
    if (split.kind === 'cuts') for (const threshold of split.cuts) this.addKey(threshold, 0);
    if (split.kind === 'groups') {
      for (let branch = 0; branch < split.groups.length; branch++)
        for (const code of split.groups[branch]) this.addKey(code, branch);
      sorter.sort({ values: this.keys, positions: this.keyBranch }, firstKey, this.keyCount);
    }
    const missingBranch = split.kind === 'presence' ? 1 : split.missingBranch;
    const otherBranch = split.kind === 'groups' ? split.otherBranch : 0;
    const kind = SPLIT_KINDS.indexOf(split.kind);
    return this.addChildren(node, getBranchCount(split), split.feature, kind, missingBranch, otherBranch, firstKey);
  }

  /**
   * Replaces `leaf` by a whole tree, and returns the new id of each of its nodes. A split for which `shouldCollapse` is
   * true becomes a leaf and keeps only its name.
   */
  graft(leaf: number, { tree, notes }: TreeStructure, shouldCollapse?: (node: number) => boolean): Int32Array {
    const { statCount } = this;
    const nodeIds = new Int32Array(tree.nodeCount).fill(-1);
    nodeIds[0] = leaf;
    for (let node = 0; node < tree.nodeCount; node++) {
      const nodeId = nodeIds[node];
      if (nodeId < 0) continue;
      for (let statIndex = 0; statIndex < statCount; statIndex++)
        this.stats[nodeId * statCount + statIndex] = tree.stats[node * statCount + statIndex];
      if (tree.feature[node] === LEAF || shouldCollapse?.(node)) continue;
      const firstKey = this.keyCount;
      for (let key = tree.keyStart[node]; key < tree.keyStart[node + 1]; key++)
        this.addKey(tree.keys[key], tree.keyBranch[key]);
      const count = tree.childCount[node];
      const first = this.addChildren(
        nodeId,
        count,
        tree.feature[node],
        tree.splitKind[node],
        tree.missingBranch[node],
        tree.otherBranch[node],
        firstKey,
      );
      for (let branch = 0; branch < count; branch++) nodeIds[tree.firstChild[node] + branch] = first + branch;
    }
    for (const { node, ...note } of notes) {
      if (nodeIds[node] < 0) continue;
      const isCollapsed = tree.feature[node] !== LEAF && this.records[nodeIds[node] * FIELD_COUNT + CHILD_COUNT] === 0;
      if (!isCollapsed) this.setNote(nodeIds[node], note);
      else if (note.name !== undefined) this.setNote(nodeIds[node], { name: note.name });
    }
    return nodeIds;
  }

  /** Returns the tree and resets the builder. The ids in `tracked` are updated to the final numbering. */
  finish(tracked: readonly { id: number }[] = []): TreeStructure {
    const { nodeCount, statCount, records } = this;
    const task = getTask({ task: this.task });
    const tree = allocateTree(this.task, nodeCount, this.keyCount, statCount);
    const notes: NodeNote[] = [];
    const order = new Int32Array(nodeCount);
    for (let node = 0, next = 1, key = 0; node < nodeCount; node++) {
      const builderId = order[node];
      const offset = builderId * FIELD_COUNT;
      for (let statIndex = 0; statIndex < statCount; statIndex++) {
        tree.stats[node * statCount + statIndex] = this.stats[builderId * statCount + statIndex];
      }
      tree.cover[node] = task.getWeightAt(tree.stats, node * statCount, statCount);
      const note = this.notes.get(builderId);
      if (note) notes.push({ node, ...note });
      if (records[offset + CHILD_COUNT] > 0) {
        tree.childCount[node] = records[offset + CHILD_COUNT];
        tree.firstChild[node] = next;
        tree.feature[node] = records[offset + FEATURE];
        tree.splitKind[node] = records[offset + KIND];
        tree.missingBranch[node] = records[offset + MISSING_BRANCH];
        tree.otherBranch[node] = records[offset + OTHER_BRANCH];
        for (let index = 0; index < records[offset + KEY_COUNT]; index++, key++) {
          tree.keys[key] = this.keys[records[offset + FIRST_KEY] + index];
          tree.keyBranch[key] = this.keyBranch[records[offset + FIRST_KEY] + index];
        }
        for (let branch = 0; branch < tree.childCount[node]; branch++, next++) {
          order[next] = records[offset + FIRST_CHILD] + branch;
          tree.parent[next] = node;
        }
      }
      tree.keyStart[node + 1] = key;
    }
    for (const builderId of tracked) builderId.id = order.indexOf(builderId.id);
    records.fill(0, 0, nodeCount * FIELD_COUNT);
    this.notes.clear();
    this.nodeCount = 1;
    this.keyCount = 0;
    return { tree, notes };
  }

  private addKey(key: number, branch: number): void {
    if (this.keyCount === this.keys.length) {
      this.keys = ensureCapacity(this.keys, this.keyCount + 1);
      this.keyBranch = ensureCapacity(this.keyBranch, this.keyCount + 1);
    }
    this.keys[this.keyCount] = key;
    this.keyBranch[this.keyCount++] = branch;
  }

  /** The keys of the split are those added since `firstKey`. */
  private addChildren(
    node: number,
    count: number,
    feature: number,
    kind: number,
    missingBranch: number,
    otherBranch: number,
    firstKey: number,
  ): number {
    const first = this.nodeCount;
    this.nodeCount += count;
    this.records = ensureCapacity(this.records, this.nodeCount * FIELD_COUNT);
    this.stats = ensureCapacity(this.stats, this.nodeCount * this.statCount);
    const { records } = this;
    const offset = node * FIELD_COUNT;
    records[offset + CHILD_COUNT] = count;
    records[offset + FIRST_CHILD] = first;
    records[offset + FEATURE] = feature;
    records[offset + KIND] = kind;
    records[offset + MISSING_BRANCH] = missingBranch;
    records[offset + OTHER_BRANCH] = otherBranch;
    records[offset + FIRST_KEY] = firstKey;
    records[offset + KEY_COUNT] = this.keyCount - firstKey;
    return first;
  }
}
