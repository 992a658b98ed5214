import { layoutTree } from '@leafwise/tree-core';
import { getNodeSize, listVisibleNodes, type Tree, type TreeNode } from './tree.ts';

export const LAYOUT_SIZES = { nodeWidth: 156, nodeHeight: 68, siblingGap: 14, levelGap: 72 };

export interface PositionedNode {
  readonly node: TreeNode;
  /** The midpoint of the node's top edge. */
  readonly x: number;
  readonly y: number;
  readonly parent: PositionedNode | null;
}

/** The positions of the expanded part of a tree. */
export interface TreeLayout {
  readonly nodes: ReadonlyMap<number, PositionedNode>;
  readonly width: number;
  readonly height: number;
}

export interface Bounds {
  readonly left: number;
  readonly top: number;
  readonly right: number;
  readonly bottom: number;
}

/** Expands nodes breadth-first, largest first within a level, while at most `maxLeaves` terminal nodes are visible. */
export function selectInitiallyExpanded({ nodes }: Tree, maxLeaves: number): Set<number> {
  const expandedIds = new Set<number>();
  let leafCount = 1;
  for (let level = [nodes[0]]; level.length > 0;) {
    const nextLevel: TreeNode[] = [];
    for (const { id, children } of level.sort((a, b) => getNodeSize(b) - getNodeSize(a))) {
      if (children.length === 0 || (id > 0 && leafCount + children.length - 1 > maxLeaves)) continue;
      expandedIds.add(id);
      leafCount += children.length - 1;
      for (const child of children) nextLevel.push(nodes[child]);
    }
    level = nextLevel;
  }
  return expandedIds;
}

export function computeTreeLayout(tree: Tree, isExpanded: (id: number) => boolean): TreeLayout {
  const visibleNodes = listVisibleNodes(tree, isExpanded);
  const { positions, width, height } = layoutTree(visibleNodes, LAYOUT_SIZES);
  const positioned = new Map<number, PositionedNode>();
  for (const node of visibleNodes) {
    const { x = 0, y = 0 } = positions.get(node.id) ?? {};
    positioned.set(node.id, { node, x, y, parent: positioned.get(node.parent ?? -1) ?? null });
  }
  return { nodes: positioned, width, height };
}

export function isInBounds({ x, y }: PositionedNode, { left, top, right, bottom }: Bounds): boolean {
  return (
    x + LAYOUT_SIZES.nodeWidth > left &&
    x - LAYOUT_SIZES.nodeWidth < right &&
    y + LAYOUT_SIZES.nodeHeight > top &&
    y - LAYOUT_SIZES.levelGap < bottom
  );
}
