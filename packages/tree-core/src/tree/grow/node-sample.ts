import { getPath, splitAt, type Tree } from '../../model/tree.ts';
import { LeafwiseError } from '../../runtime/errors.ts';
import { getSampleSize, type Sample } from '../../split/input/sample.ts';
import type { SplitProblem } from '../../split/splitter.ts';
import { Partitioner } from './partitioner.ts';

export function assertNodeExists(tree: Tree, node: number): void {
  if (Number.isInteger(node) && node >= 0 && node < tree.nodeCount) return;
  throw new LeafwiseError('NOT_FOUND', `The tree has no node ${node}; its nodes are 0 to ${tree.nodeCount - 1}.`);
}

/** The subset of the root's sample that reaches `node`, including distributed rows. */
export function getNodeSample(tree: Tree, node: number, problem: SplitProblem, root: Sample): Sample {
  assertNodeExists(tree, node);
  const partitioner = new Partitioner(problem, getSampleSize(root));
  return getPath(tree, node)
    .slice(1)
    .reduce((sample, child) => {
      const split = splitAt(tree, tree.parent[child]);
      return split ? partitioner.partition(sample, split)[child - tree.firstChild[tree.parent[child]]] : sample;
    }, root);
}
