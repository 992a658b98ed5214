import { FRACTIONAL_BRANCH, LEAF, mayDistributeRows, SPLIT_KINDS, type Tree } from '../tree.ts';
import { COLUMN_BITS, type CompiledTree, LABEL_SPAN, MISSING, RECORD_BITS } from './compiled-tree.ts';

const GROUPS = SPLIT_KINDS.indexOf('groups');
const MAX_RECORD_COUNT = 2 ** (32 - COLUMN_BITS);

/** The number of label codes that the node's lookup table spans; 0 unless it is a categorical split. */
function getLabelSpan({ splitKind, keyStart, keys }: Tree, node: number): number {
  return splitKind[node] === GROUPS && keyStart[node] < keyStart[node + 1] ? keys[keyStart[node + 1] - 1] + 1 : 0;
}

/** A record has at most one threshold, and a sparse label table would waste memory. */
function canCompileSplit(tree: Tree, node: number): boolean {
  const keyCount = tree.keyStart[node + 1] - tree.keyStart[node];
  return tree.splitKind[node] === GROUPS ? getLabelSpan(tree, node) <= 256 + 16 * keyCount : keyCount <= 1;
}

/** Returns null if the tree is a single leaf, or has more nodes than a node reference can address. */
export function compileTree(tree: Tree, featureValues: readonly Float64Array[]): CompiledTree | null {
  const { nodeCount, feature, keyStart, missingBranch, otherBranch } = tree;
  const mayDistribute = mayDistributeRows(tree);
  const recordCount = mayDistribute ? 2 * nodeCount : nodeCount;
  if (recordCount > MAX_RECORD_COUNT || feature[0] === LEAF) return null;
  // A terminal record must still read a column, and the root's is in cache.
  const columns = [featureValues[feature[0]]];
  const columnByFeature = new Int32Array(featureValues.length);
  const nodeRefs = new Int32Array(nodeCount);
  let length = recordCount << RECORD_BITS;
  let isPartial = mayDistribute;
  for (let node = 0; node < nodeCount; node++) {
    nodeRefs[node] = node << COLUMN_BITS;
    const featureIndex = feature[node];
    if (featureIndex === LEAF) continue;
    if (columnByFeature[featureIndex] === 0 && columns.length < 1 << COLUMN_BITS)
      columnByFeature[featureIndex] = columns.push(featureValues[featureIndex]) - 1;
    if (columnByFeature[featureIndex] === 0 || !canCompileSplit(tree, node)) isPartial = true;
    else {
      nodeRefs[node] |= columnByFeature[featureIndex];
      if (tree.splitKind[node] === GROUPS) length += getLabelSpan(tree, node) + 1;
    }
  }
  const childTable = new Int32Array(length);
  const thresholds = new Float64Array(recordCount);
  const getChildRef = (node: number, branch: number): number =>
    branch === FRACTIONAL_BRANCH ? (nodeCount + node) << COLUMN_BITS : nodeRefs[tree.firstChild[node] + branch];
  for (let node = 0, tableOffset = recordCount << RECORD_BITS; node < recordCount; node++) {
    const offset = node << RECORD_BITS;
    const terminalRef = node << COLUMN_BITS;
    const isTerminal = node >= nodeCount || nodeRefs[node] === terminalRef;
    childTable[offset + MISSING] = isTerminal ? terminalRef : getChildRef(node, missingBranch[node]);
    if (isTerminal || tree.splitKind[node] !== GROUPS) {
      const hasThreshold = !isTerminal && keyStart[node] < keyStart[node + 1];
      if (hasThreshold) thresholds[node] = tree.keys[keyStart[node]];
      childTable[offset] = isTerminal ? terminalRef : getChildRef(node, 0);
      childTable[offset + 1] = hasThreshold ? getChildRef(node, 1) : childTable[offset];
      continue;
    }
    const span = getLabelSpan(tree, node);
    thresholds[node] = Number.NaN;
    childTable[offset] = tableOffset + 1;
    childTable[offset + LABEL_SPAN] = span;
    childTable.fill(getChildRef(node, otherBranch[node]), tableOffset, tableOffset + 1 + span);
    for (let key = keyStart[node]; key < keyStart[node + 1]; key++)
      childTable[tableOffset + 1 + tree.keys[key]] = getChildRef(node, tree.keyBranch[key]);
    tableOffset += 1 + span;
  }
  return { columns, childTable, thresholds, root: nodeRefs[0], isPartial };
}
