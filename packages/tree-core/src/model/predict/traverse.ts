import type { Table } from '../../table/table.ts';
import type { TreeModel } from '../model.ts';
import { FRACTIONAL_BRANCH, LEAF, SPLIT_KINDS, type Tree } from '../tree.ts';
import { bindFeatures } from './bind-features.ts';
import { compileTree } from './compile-tree.ts';
import { INTERLEAVED_ROW_COUNT, traverseCompiledTree } from './compiled-tree.ts';

const CUTS = SPLIT_KINDS.indexOf('cuts');
const PRESENCE = SPLIT_KINDS.indexOf('presence');
const ROWS_PER_BLOCK = 1024;
/** Compiling this many nodes costs about as much as traversing the tree with one row. */
const COMPILED_NODES_PER_ROW = 4;

/** The branch that a value from `bindFeatures` takes at `node`, or `FRACTIONAL_BRANCH`. */
export function findBranch(tree: Tree, node: number, value: number): number {
  const kind = tree.splitKind[node];
  if (Number.isNaN(value)) return tree.missingBranch[node];
  if (kind === PRESENCE) return 0;
  const start = tree.keyStart[node];
  const end = tree.keyStart[node + 1];
  let low = start;
  for (let high = end; low < high;) {
    const middle = (low + high) >>> 1;
    if (tree.keys[middle] < value) low = middle + 1;
    else high = middle;
  }
  if (kind === CUTS) return low - start;
  return low < end && tree.keys[low] === value ? tree.keyBranch[low] : tree.otherBranch[node];
}

/** Traverses the flat tree with one row, from `startNode`. */
function traverseRow(tree: Tree, featureValues: readonly Float64Array[], row: number, startNode: number): number {
  let node = startNode;
  while (tree.feature[node] !== LEAF) {
    const branch = findBranch(tree, node, featureValues[tree.feature[node]][row]);
    if (branch === FRACTIONAL_BRANCH) break;
    node = tree.firstChild[node] + branch;
  }
  return node;
}

const VALUES_PER_CACHE_LINE = 8;
const MAX_HARDWARE_PREFETCH_STREAMS = 8;
const PREFETCH_SINK = new Float64Array(1);

/** A sequential read is many times faster than a cache miss at each traversal step. */
function prefetchRange(column: Float64Array, first: number, last: number): void {
  for (let row = first; row <= last; row += VALUES_PER_CACHE_LINE) PREFETCH_SINK[0] = column[row];
}

/** The features whose cache lines are mostly all read, if they are too many for the hardware prefetcher. */
function selectPrefetchColumns(tree: Tree, featureValues: readonly Float64Array[]): Float64Array[] {
  const visits = new Float64Array(featureValues.length);
  for (let node = 0; node < tree.nodeCount; node++)
    if (tree.feature[node] !== LEAF) visits[tree.feature[node]] += tree.cover[node];
  const prefetchColumns = featureValues.filter(
    (_, feature) => visits[feature] * VALUES_PER_CACHE_LINE >= tree.cover[0],
  );
  return prefetchColumns.length > MAX_HARDWARE_PREFETCH_STREAMS ? prefetchColumns : [];
}

function fillRange(rows: Int32Array, first: number, count: number): void {
  for (let index = 0; index < count; index++) rows[index] = (first + index) | 0;
}

/** The leaf of each row, or the first split that distributes it. `selectedRows` restricts the rows. */
export function findLeafIndices(
  tree: Tree,
  featureValues: readonly Float64Array[],
  rowCount: number,
  nodes: Int32Array = new Int32Array(rowCount),
  selectedRows?: Int32Array,
): Int32Array {
  const total = selectedRows?.length ?? rowCount;
  const compiled =
    total < INTERLEAVED_ROW_COUNT + tree.nodeCount / COMPILED_NODES_PER_ROW ? null : compileTree(tree, featureValues);
  if (!compiled) {
    for (let index = 0; index < total; index++) {
      const row = selectedRows ? selectedRows[index] : index;
      nodes[row] = traverseRow(tree, featureValues, row, 0);
    }
    return nodes;
  }
  const prefetchColumns = selectPrefetchColumns(tree, featureValues);
  const rows = new Int32Array(Math.min(ROWS_PER_BLOCK, total + INTERLEAVED_ROW_COUNT));
  for (let first = 0; first < total; first += ROWS_PER_BLOCK) {
    const count = Math.min(ROWS_PER_BLOCK, total - first);
    if (selectedRows) rows.set(selectedRows.subarray(first, first + count));
    else fillRange(rows, first, count);
    if (rows[count - 1] - rows[0] < 4 * count)
      for (const column of prefetchColumns) prefetchRange(column, rows[0], rows[count - 1]);
    const padded = Math.ceil(count / INTERLEAVED_ROW_COUNT) * INTERLEAVED_ROW_COUNT;
    traverseCompiledTree(compiled, rows.fill(rows[0], count, padded), padded, nodes);
    for (let index = 0; compiled.isPartial && index < count; index++)
      nodes[rows[index]] = traverseRow(tree, featureValues, rows[index], nodes[rows[index]] % tree.nodeCount);
  }
  return nodes;
}

/**
 * Calls `visit` for each leaf below `startNode` that receives a fraction of the row, left to right. The fractions sum
 * to 1.
 */
export function distributeRow(
  tree: Tree,
  featureValues: readonly Float64Array[],
  row: number,
  startNode: number,
  visit: (leaf: number, fraction: number) => void,
): void {
  const stack: [node: number, part: number][] = [[startNode, 1]];
  for (let top = stack.pop(); top; top = stack.pop()) {
    const [node, fraction] = top;
    if (tree.feature[node] === LEAF) {
      visit(node, fraction);
      continue;
    }
    const first = tree.firstChild[node];
    const branch = findBranch(tree, node, featureValues[tree.feature[node]][row]);
    if (branch !== FRACTIONAL_BRANCH) stack.push([first + branch, fraction]);
    else {
      for (let child = first + tree.childCount[node] - 1; child >= first; child--) {
        if (tree.cover[child] > 0) stack.push([child, fraction * (tree.cover[child] / tree.cover[node])]);
      }
    }
  }
}

const lastTraversals = new WeakMap<Table['columns'], { tree: Tree; nodes: Int32Array }>();

/** `findLeafIndices` for a table, cached for the most recent tree. */
export function getRowNodes(model: TreeModel, table: Table): Int32Array {
  const last = lastTraversals.get(table.columns);
  if (last?.tree === model.tree) return last.nodes;
  const nodes = findLeafIndices(model.tree, bindFeatures(model, table).featureValues, table.rowCount);
  lastTraversals.set(table.columns, { tree: model.tree, nodes });
  return nodes;
}
