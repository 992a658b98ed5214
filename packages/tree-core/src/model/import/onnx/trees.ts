import { throwInvalidModel } from '../../serialize/invalid-model.ts';
import type { SourceNode, SourceSplit, SourceTest, SourceTree } from '../source-model.ts';
import { assertWithinLimit } from '../source-model.ts';
import type { OnnxNode } from './decode.ts';
import { getNumbers, getStrings } from './decode.ts';

/** In the order of the codes of `TreeEnsemble`. */
const MODES = ['BRANCH_LEQ', 'BRANCH_LT', 'BRANCH_GTE', 'BRANCH_GT', 'BRANCH_EQ', 'BRANCH_NEQ', 'BRANCH_MEMBER'];

/** A leaf holds a value for every output. */
export type OnnxTree = Pick<SourceTree, 'nodes' | 'root'>;

function createSplit(
  mode: string,
  input: number,
  values: readonly number[],
  [trueId, falseId]: readonly [number, number],
  isMissingTrue: boolean,
): SourceSplit {
  if (!MODES.includes(mode)) throwInvalidModel(`"nodes_modes" has the value "${mode}"`);
  const test: SourceTest = /_(EQ|NEQ|MEMBER)$/.test(mode)
    ? { kind: 'member', values }
    : { kind: mode === 'BRANCH_LT' || mode === 'BRANCH_GTE' ? 'less' : 'less-equal', threshold: values[0] };
  // NaN fails every comparison except inequality.
  if (mode === 'BRANCH_NEQ') return { input, test, isMissingLeft: false, left: falseId, right: trueId };
  return mode.startsWith('BRANCH_G')
    ? { input, test, isMissingLeft: !isMissingTrue, left: falseId, right: trueId }
    : { input, test, isMissingLeft: isMissingTrue, left: trueId, right: falseId };
}

/** Attributes that are parallel lists of `length` numbers. */
function getParallelLists(node: OnnxNode, names: readonly string[], length: number): (readonly number[])[] {
  return names.map((name) =>
    getNumbers(node, name).length === length
      ? getNumbers(node, name)
      : throwInvalidModel(`"${name}" must have ${length} entries`),
  );
}

/** Converters write a set of categories as a chain of equality tests with one true child. Merges each into one split. */
function mergeEqualityChains(nodes: SourceNode[], root: number): void {
  const visited = new Set([root]);
  for (const id of visited) {
    let node = nodes[id];
    if (!node || !('test' in node)) continue;
    if (node.test.kind === 'member') {
      const values = [...node.test.values];
      for (let next = nodes[node.right]; next && 'test' in next; next = nodes[node.right]) {
        if (next.test.kind !== 'member' || next.input !== node.input || next.left !== node.left) break;
        // A cycle then ends at a node that does not exist.
        delete nodes[node.right];
        values.push(next.test.values[0]);
        node = { ...node, right: next.right, isMissingLeft: node.isMissingLeft || next.isMissingLeft };
      }
      nodes[id] = { ...node, test: { kind: 'member', values } };
    }
    visited.add(node.left).add(node.right);
  }
}

/** The trees of a `TreeEnsembleClassifier` (`prefix` "class") or a `TreeEnsembleRegressor` ("target"). */
export function readListedTrees(node: OnnxNode, prefix: 'class' | 'target', outputCount: number): OnnxTree[] {
  const modes = getStrings(node, 'nodes_modes');
  assertWithinLimit('nodes', modes.length);
  assertWithinLimit('node values', modes.length * outputCount);
  const [treeIds, nodeIds, inputs, thresholds, trueIds, falseIds] = getParallelLists(
    node,
    ['treeids', 'nodeids', 'featureids', 'values', 'truenodeids', 'falsenodeids'].map((name) => `nodes_${name}`),
    modes.length,
  );
  const missingFlags = getNumbers(node, 'nodes_missing_value_tracks_true');
  const trees = new Map<number, { nodes: SourceNode[]; root: number }>();
  let slotCount = 0;
  for (const [index, mode] of modes.entries()) {
    const id = nodeIds[index];
    const { nodes } = trees.getOrInsertComputed(treeIds[index], () => ({ nodes: [], root: id }));
    assertWithinLimit('trees', trees.size);
    // The ids of a tree are consecutive in any order, so their maxima bound the memory of these lists.
    slotCount += Math.max(0, id + 1 - nodes.length);
    assertWithinLimit('nodes', slotCount);
    if (!(Number.isInteger(id) && id >= 0) || nodes[id])
      throwInvalidModel(`"nodes_nodeids" has the invalid or repeated id ${id}`);
    nodes[id] =
      mode === 'LEAF'
        ? { values: new Array(outputCount).fill(0) }
        : createSplit(
            mode,
            inputs[index],
            [thresholds[index]],
            [trueIds[index], falseIds[index]],
            missingFlags[index] === 1,
          );
  }
  const weights = getNumbers(node, `${prefix}_weights`);
  const [leafTreeIds, leafIds, outputs] = getParallelLists(
    node,
    ['treeids', 'nodeids', 'ids'].map((name) => `${prefix}_${name}`),
    weights.length,
  );
  for (const [index, weight] of weights.entries()) {
    const leaf = trees.get(leafTreeIds[index])?.nodes[leafIds[index]];
    if (!leaf || !('values' in leaf) || !(outputs[index] in leaf.values))
      throwInvalidModel(`entry ${index} of "${prefix}_weights" refers to a leaf or an output that does not exist`);
    (leaf.values as number[])[outputs[index]] += weight;
  }
  for (const { nodes, root } of trees.values()) mergeEqualityChains(nodes, root);
  return [...trees.values()];
}

/** The trees of a `TreeEnsemble`, which share one list of splits followed by one of leaves. */
export function readIndexedTrees(node: OnnxNode, outputCount: number): OnnxTree[] {
  const [modes, weights] = [getNumbers(node, 'nodes_modes'), getNumbers(node, 'leaf_weights')];
  assertWithinLimit('nodes', modes.length + weights.length);
  assertWithinLimit('node values', weights.length * outputCount);
  const [inputs, thresholds, trueIds, falseIds, trueLeaves, falseLeaves] = getParallelLists(
    node,
    ['featureids', 'splits', 'truenodeids', 'falsenodeids', 'trueleafs', 'falseleafs'].map((name) => `nodes_${name}`),
    modes.length,
  );
  const [outputs] = getParallelLists(node, ['leaf_targetids'], weights.length);
  const missingFlags = getNumbers(node, 'nodes_missing_value_tracks_true');
  // NaN ends the set of each membership test.
  const members = getNumbers(node, 'membership_values').values();
  const readMembers = (): number[] => {
    const values: number[] = [];
    for (let { value } = members.next(); value !== undefined && !Number.isNaN(value); { value } = members.next())
      values.push(value);
    return values;
  };
  const splits = modes.map((code, index) => {
    const mode = MODES[code] ?? String(code);
    const children = [
      trueIds[index] + trueLeaves[index] * modes.length,
      falseIds[index] + falseLeaves[index] * modes.length,
    ] as const;
    return createSplit(
      mode,
      inputs[index],
      mode === 'BRANCH_MEMBER' ? readMembers() : [thresholds[index]],
      children,
      missingFlags[index] === 1,
    );
  });
  const leaves = weights.map((weight, index) => {
    const values: number[] = new Array(outputCount).fill(0);
    return outputs[index] in values
      ? { values: values.with(outputs[index], weight) }
      : throwInvalidModel(`"leaf_targetids" has the value ${outputs[index]}`);
  });
  const nodes = [...splits, ...leaves];
  // A tree of one leaf is written as a split whose branches both lead to it.
  return getNumbers(node, 'tree_roots').map((root) => ({
    nodes,
    root: splits[root] && splits[root].left === splits[root].right ? splits[root].left : root,
  }));
}
