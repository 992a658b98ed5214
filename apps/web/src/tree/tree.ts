import { isPrunedAt } from '@leafwise/tree-core/internal';
import type { ResultOf } from 'gql.tada';
import { type Cell, graphql } from '../api/graphql.ts';
import type { TargetStatistics } from '../task/target-statistics.ts';
import { TARGET_STATISTICS } from '../task/target-statistics.ts';
import type { Target } from '../workspace/workspace.ts';

export const SKETCH = graphql(
  `
  fragment Sketch on TreeSketch {
    parent name branchLabel splitColumn locked pruningCharge prediction rowCount weight mean classCounts classWeights
    summaries { ...TargetStatistics }
  }
`,
  [TARGET_STATISTICS],
);

export interface TreeNode {
  readonly id: number;
  readonly parent: number | null;
  readonly children: readonly number[];
  readonly name: string | null;
  readonly branchLabel: string | null;
  /** Null for a leaf. */
  readonly split: { readonly column: string } | null;
  readonly locked: boolean;
  readonly pruningCharge: number;
  readonly prediction: Cell;
  /** Null in a tree of an ensemble, which stores only its training weights. */
  readonly rowCount: number | null;
  /** Null without row weights. */
  readonly weight: number | null;
  readonly mean: number | null;
  /** Row counts without row weights. Empty for regression. */
  readonly classWeights: readonly number[];
  readonly summary?: TargetStatistics;
}

export function parseSketch(sketch: ResultOf<typeof SKETCH>): TreeNode[] {
  const children = sketch.parent.map((): number[] => []);
  return sketch.parent.map((parent, id) => {
    if (parent !== null) children[parent].push(id);
    const column = sketch.splitColumn[id];
    return {
      id,
      parent,
      children: children[id],
      name: sketch.name[id],
      branchLabel: sketch.branchLabel[id],
      split: column === null ? null : { column },
      locked: sketch.locked[id],
      pruningCharge: sketch.pruningCharge[id],
      prediction: sketch.prediction[id],
      rowCount: sketch.rowCount[id],
      mean: sketch.mean[id],
      summary: sketch.summaries?.[id],
      weight: sketch.weight?.[id] ?? null,
      classWeights: (sketch.classWeights ?? sketch.classCounts).map((weights) => weights[id]),
    };
  });
}

/** A node's id is its index in `nodes`, and is greater than its parent's. */
export interface Tree {
  readonly nodes: readonly TreeNode[];
  readonly target: Target;
}

export function isWeightedTree({ nodes }: Tree): boolean {
  return nodes[0].weight !== null;
}

/** The quantity that the width of a branch or a block is proportional to. */
export function getNodeSize({ weight, rowCount }: TreeNode): number {
  return weight ?? rowCount ?? 0;
}

/** Returns the nodes from the root to `id`, inclusive. */
export function getPathNodes({ nodes }: Tree, id: number): TreeNode[] {
  const pathNodes: TreeNode[] = [];
  for (let currentId: number | null = id; currentId !== null; currentId = nodes[currentId].parent)
    pathNodes.push(nodes[currentId]);
  return pathNodes.reverse();
}

/**
 * Returns the branch indices from the root to `id`, such as `1.0`. Unlike the id, they are stable under edits
 * elsewhere.
 */
export function encodeNodePath(tree: Tree, id: number): string {
  const pathNodes = getPathNodes(tree, id);
  return pathNodes
    .slice(1)
    .map((node, depth) => pathNodes[depth].children.indexOf(node.id))
    .join('.');
}

/** Returns the id of the node at `path`, or of the deepest node that exists along it. */
export function resolveNodePath({ nodes }: Tree, path: string): number {
  let id = 0;
  for (const branch of path ? path.split('.') : []) {
    const child = nodes[id].children[Number(branch)];
    if (child === undefined) break;
    id = child;
  }
  return id;
}

export function collectAncestorIds({ nodes }: Tree, ids: Iterable<number>): Set<number> {
  const ancestorIds = new Set<number>();
  for (const id of ids)
    for (
      let currentId: number | null = id;
      currentId !== null && nodes[currentId] && !ancestorIds.has(currentId);
      currentId = nodes[currentId].parent
    )
      ancestorIds.add(currentId);
  return ancestorIds;
}

/** Removes the splits that cost-complexity pruning removes at `alpha`. Node ids are preserved. */
export function pruneTree<T extends Tree>(tree: T, alpha: number): T {
  return {
    ...tree,
    nodes: tree.nodes.map((node) =>
      node.split && isPrunedAt(node.pruningCharge, alpha) ? { ...node, children: [], split: null } : node,
    ),
  };
}

/** The nodes that are reached from `rootId` through expanded nodes, breadth-first. */
export function listVisibleNodes({ nodes }: Tree, isExpanded: (id: number) => boolean, rootId = 0): TreeNode[] {
  const visibleNodes = [nodes[rootId]];
  for (const { id, children } of visibleNodes)
    if (isExpanded(id)) for (const child of children) visibleNodes.push(nodes[child]);
  return visibleNodes;
}

export function computeLeafCounts({ nodes }: Tree): Int32Array {
  const counts = new Int32Array(nodes.length);
  for (let id = nodes.length - 1; id >= 0; id--)
    counts[id] = nodes[id].children.reduce((sum, child) => sum + counts[child], 0) || 1;
  return counts;
}

/** Formats the condition of the branch into a node, including the column name. */
export function formatBranch({ nodes }: Tree, { parent, branchLabel }: TreeNode): string {
  if (parent === null) return 'All rows';
  const column = nodes[parent].split?.column;
  return /^[<>≤≥]/.test(branchLabel ?? '') ? `${column} ${branchLabel}` : `${column}: ${branchLabel}`;
}
