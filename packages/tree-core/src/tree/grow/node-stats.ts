import type { MutableNode } from '../../model/mutable-node.ts';
import { splitAt, type Tree } from '../../model/tree.ts';
import { NodeRows } from '../../split/input/node-rows.ts';
import { getSampleSize, type Sample } from '../../split/input/sample.ts';
import type { SplitProblem } from '../../split/splitter.ts';
import { Partitioner } from './partitioner.ts';

/**
 * The statistics of `sample` at every node, in the layout of `tree.stats`. A row is counted only down to the first
 * split that distributes it.
 */
export function computeNodeStats(tree: Tree, problem: Omit<SplitProblem, 'params'>, sample: Sample): Float64Array {
  const partitioner = new Partitioner(problem, getSampleSize(sample));
  const rows = new NodeRows(problem.splitTarget, getSampleSize(sample));
  const stats = new Float64Array(tree.nodeCount * tree.statCount);
  const stack: [number, Sample][] = [[0, sample]];
  for (let top = stack.pop(); top; top = stack.pop()) {
    const [node, nodeSample] = top;
    if (getSampleSize(nodeSample) === 0) continue;
    rows.load(nodeSample);
    rows.writeNodeStats(stats, node * tree.statCount);
    const split = splitAt(tree, node);
    if (!split) continue;
    for (const [branch, child] of partitioner.partitionWholeRows(nodeSample, split).entries())
      stack.push([tree.firstChild[node] + branch, child]);
  }
  return stats;
}

/** Recomputes the statistics of a subtree from `sample`, distributing rows as growth does. */
export function recomputeNodeStats(root: MutableNode, problem: SplitProblem, sample: Sample): void {
  const partitioner = new Partitioner(problem, getSampleSize(sample));
  const rows = new NodeRows(problem.splitTarget, getSampleSize(sample));
  const stack: [MutableNode, Sample][] = [[root, sample]];
  for (let top = stack.pop(); top; top = stack.pop()) {
    const [mutableNode, nodeSample] = top;
    rows.load(nodeSample);
    mutableNode.stats = rows.getNodeStats();
    if (!mutableNode.split) continue;
    for (const [branch, childSample] of partitioner.partition(nodeSample, mutableNode.split).entries())
      stack.push([mutableNode.children[branch], childSample]);
  }
}
