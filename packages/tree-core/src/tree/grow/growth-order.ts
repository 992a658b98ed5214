import { getBranchCount } from '../../model/tree.ts';
import { getSampleSize } from '../../split/input/sample.ts';
import { findFirstIndex } from '../../statistics/bisect.ts';
import type { Grower, OpenNode, SplitRecord } from './grower.ts';

export type LeafVisitor = (leaf: OpenNode) => void;

/**
 * Visits smaller children first, so that the stack holds at most log2(rows) histograms. A node for which `shouldDefer`
 * returns true stays open.
 */
export function growDepthFirst(
  grower: Grower,
  root: OpenNode,
  onLeaf?: LeafVisitor,
  shouldDefer?: (node: OpenNode) => boolean,
): void {
  const stack = [root];
  for (let node = stack.pop(); node; node = stack.pop()) {
    const record = grower.findSplit(node);
    if (!record) {
      onLeaf?.(node);
      continue;
    }
    const children = grower.applySplit(node, record);
    if (children.length === 2 && getSampleSize(children[0].sample) <= getSampleSize(children[1].sample))
      children.reverse();
    for (const child of children) if (!shouldDefer?.(child)) stack.push(child);
  }
}

/** Repeatedly applies the split with the highest gain that keeps the tree within `maxLeaves`. */
export function growBestFirst(grower: Grower, root: OpenNode, onLeaf?: LeafVisitor): void {
  /** Ascending by gain; among equal gains the oldest is last. */
  const queue: { node: OpenNode; record: SplitRecord }[] = [];
  const enqueue = (node: OpenNode): void => {
    const record = grower.findSplit(node);
    if (!record) {
      onLeaf?.(node);
      return;
    }
    const index = findFirstIndex(queue.length, (index) => queue[index].record.gain >= record.gain);
    queue.splice(index, 0, { node, record });
  };
  enqueue(root);
  for (let leafCount = 1, next = queue.pop(); next; next = queue.pop()) {
    const addedLeafCount = getBranchCount(next.record.split) - 1;
    if (leafCount + addedLeafCount > grower.config.maxLeaves) {
      grower.releaseHistogram(next.node);
      onLeaf?.(next.node);
      continue;
    }
    leafCount += addedLeafCount;
    const children = grower.applySplit(next.node, next.record);
    if (children.length === 2 && getSampleSize(children[0].sample) > getSampleSize(children[1].sample))
      children.reverse();
    for (const child of children) enqueue(child);
  }
}
