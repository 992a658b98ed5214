import { getTask } from '../../task/registry.ts';
import type { EnsembleMember } from '../model.ts';
import { throwInvalidModel } from '../serialize/invalid-model.ts';
import { MAX_DEPTH } from '../settings.ts';
import type { Tree } from '../tree.ts';
import { computeNodeDepths, LEAF } from '../tree.ts';
import { TreeBuilder } from '../tree-builder.ts';
import type { FeatureConverter } from './convert-features.ts';
import type { SourceLeaf, SourceModel } from './source-model.ts';
import { assertWithinLimit, requireCount, throwUnsupported } from './source-model.ts';

/** Scores of this size cannot overflow when they are added or squared. */
const MAX_MAGNITUDE = 1e100;

function isValidNumber(value: number): boolean {
  return Math.abs(value) <= MAX_MAGNITUDE;
}

/** Sets the cover of each split to the sum of its children's, and its estimates to their weighted mean. */
export function aggregateLeaves({ nodeCount, feature, firstChild, cover, estimates, outputCount }: Tree): void {
  for (let node = nodeCount - 1; node >= 0; node--) {
    if (feature[node] === LEAF) continue;
    const left = firstChild[node];
    cover[node] = cover[left] + cover[left + 1];
    const leftFraction = cover[node] > 0 ? cover[left] / cover[node] : 0.5;
    for (let output = 0; output < outputCount; output++)
      estimates[node * outputCount + output] =
        leftFraction * estimates[left * outputCount + output] +
        (1 - leftFraction) * estimates[(left + 1) * outputCount + output];
  }
}

/** Converts the trees to ensemble members, and sums the stored split gains by feature. */
export function convertTrees(
  { trees, base }: SourceModel,
  { features, convertSplit }: FeatureConverter,
): { members: EnsembleMember[]; gains: number[] } {
  requireCount('trees', trees.length);
  if (!base.every(isValidNumber)) throwInvalidModel('the base score is not a finite number');
  const gains = features.map(() => 0);
  const builder = new TreeBuilder(
    'regression',
    getTask({ task: 'regression' }).getStatCount({ task: 'regression', name: '' }),
  );
  let [nodeCount, valueCount] = [0, 0];

  const members = trees.map(({ nodes, root, weight, firstOutput }, treeIndex): EnsembleMember => {
    const fail = (cause: string): never => throwInvalidModel(`tree ${treeIndex} ${cause}`);
    // A set iterates over the ids that are added meanwhile, so its order is the level order of the flat tree.
    const sourceIds = new Set([root]);
    const leaves = new Map<number, SourceLeaf>();
    let node = 0;
    for (const sourceId of sourceIds) {
      const sourceNode = nodes[sourceId] ?? fail(`refers to node ${sourceId}, which does not exist`);
      assertWithinLimit('nodes', ++nodeCount);
      if ('test' in sourceNode) {
        const expectedSize = sourceIds.size + 2;
        if (sourceIds.add(sourceNode.left).add(sourceNode.right).size < expectedSize)
          fail('has a node with two parents');
        const split = convertSplit(sourceNode);
        builder.split(node, split);
        if (isValidNumber(sourceNode.gain ?? Number.NaN)) gains[split.feature] += Math.max(0, sourceNode.gain ?? 0);
      } else leaves.set(node, sourceNode);
      node++;
    }

    const outputCount = leaves.get(node - 1)?.values.length ?? 0;
    if (!(firstOutput in base && firstOutput + outputCount <= base.length))
      fail('adds to an output that does not exist');
    valueCount += node * outputCount;
    assertWithinLimit('node values', valueCount);
    const tree = { ...builder.finish().tree, outputCount, estimates: new Float64Array(node * outputCount) };
    const depths = computeNodeDepths(tree);
    if (depths[node - 1] > MAX_DEPTH) throwUnsupported(`tree ${treeIndex}, which is deeper than ${MAX_DEPTH} levels`);
    const hasCover = leaves.values().some(({ cover = 0 }) => cover > 0);
    for (const [leaf, { values, cover = 0 }] of leaves) {
      if (values.length !== outputCount || ![weight, cover, ...values].every(isValidNumber) || cover < 0)
        fail('has a leaf whose value or weight is invalid');
      tree.estimates.set(values, leaf * outputCount);
      tree.cover[leaf] = hasCover ? cover : 2 ** -depths[leaf];
    }
    aggregateLeaves(tree);
    return { tree, weight, firstOutput };
  });
  return { members, gains };
}
