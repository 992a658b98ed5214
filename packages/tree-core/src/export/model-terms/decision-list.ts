import { getChildren, type Tree } from '../../model/tree.ts';

/**
 * The main child of each split: the one that needs the most nesting. A printer that lists the other children first and
 * continues with the main child at the same level nests no deeper than the tree's Strahler number, which is at most
 * log2 of its leaf count. That keeps a tree of any depth within parser limits.
 */
export function findMainChildren(tree: Tree): Int32Array {
  const nesting = new Int32Array(tree.nodeCount);
  const main = new Int32Array(tree.nodeCount);
  for (let node = tree.nodeCount - 1; node >= 0; node--) {
    const children = getChildren(tree, node);
    main[node] = children.reduce(
      (best, child) => (nesting[child] >= nesting[best] ? child : best),
      children[0] ?? node,
    );
    for (const child of children)
      nesting[node] = Math.max(nesting[node], nesting[child] + Number(child !== main[node]));
  }
  return main;
}
