import { stratify, tree } from 'd3-hierarchy';

export interface LayoutNode {
  readonly id: number;
  /** Null or negative for the root. */
  readonly parent: number | null;
  /** Overrides `nodeHeight`. A level is as high as its highest node. */
  readonly height?: number;
}

export interface LayoutSizes {
  readonly nodeWidth: number;
  readonly nodeHeight: number;
  readonly siblingGap: number;
  readonly levelGap: number;
}

/** `x` is the center of the node and `y` its top. */
export interface Position {
  readonly x: number;
  readonly y: number;
  readonly depth: number;
}

/** Every node lies within (0, 0) to (`width`, `height`). */
export interface TreeLayout {
  readonly positions: ReadonlyMap<number, Position>;
  readonly width: number;
  readonly height: number;
}

/** A tidy top-down tree in linear time (Buchheim, Jünger and Leipert 2002). Siblings keep the order of `nodes`. */
export function layoutTree(nodes: readonly LayoutNode[], sizes: LayoutSizes): TreeLayout {
  if (nodes.length === 0) return { positions: new Map(), width: 0, height: 0 };
  const root = stratify<LayoutNode>()
    .id(({ id }) => String(id))
    .parentId(({ parent }) => (parent === null || parent < 0 ? null : String(parent)))([...nodes]);
  const positioned = tree<LayoutNode>()
    .nodeSize([sizes.nodeWidth + sizes.siblingGap, 1])
    .separation(() => 1)(root)
    .descendants();
  const levelHeights = new Array<number>(root.height + 1).fill(0);
  let left = 0;
  let right = 0;
  for (const { x, depth, data } of positioned) {
    levelHeights[depth] = Math.max(levelHeights[depth], data.height ?? sizes.nodeHeight);
    left = Math.min(left, x);
    right = Math.max(right, x);
  }
  const tops = [0];
  for (const [depth, height] of levelHeights.entries()) tops.push(tops[depth] + height + sizes.levelGap);
  const shift = sizes.nodeWidth / 2 - left;
  return {
    positions: new Map(positioned.map(({ x, depth, data }) => [data.id, { x: x + shift, y: tops[depth], depth }])),
    width: right - left + sizes.nodeWidth,
    height: tops[levelHeights.length] - sizes.levelGap,
  };
}
