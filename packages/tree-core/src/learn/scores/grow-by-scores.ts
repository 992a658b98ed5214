import type { MutableNode } from '../../model/mutable-node.ts';
import { createLeaf } from '../../model/mutable-node.ts';
import { MAX_DEPTH } from '../../model/settings.ts';
import { getBranchCount } from '../../model/tree.ts';
import type { Sample } from '../../split/input/sample.ts';
import { getSampleSize } from '../../split/input/sample.ts';
import { argMax } from '../../statistics/impurity.ts';
import { Partitioner } from '../../tree/grow/partitioner.ts';
import type { ScoreSearch, ScoreSplit } from './score-search.ts';

/** A larger tree is no longer read, and a survival tree stores a life table at each node. */
const DEFAULT_MAX_LEAVES = 64;

/**
 * Splits the most significant leaf first, while one is significant. The nodes have no statistics yet. `depth` is that of
 * `root` in its tree.
 */
export function growByScores(search: ScoreSearch, root: MutableNode, rootSample: Sample, depth = 0): void {
  const { config, scoreContext } = search;
  const maxLeaves = scoreContext.settings.maxLeaves ?? DEFAULT_MAX_LEAVES;
  const maxDepth = Math.min(config.maxDepth, MAX_DEPTH - depth);
  const partitioner = new Partitioner(config, getSampleSize(rootSample));
  const open: (ScoreSplit & { node: MutableNode; sample: Sample; level: number })[] = [];
  const openLeaf = (node: MutableNode, sample: Sample, level: number): void => {
    const best = level < maxDepth ? search.findBestSplit(sample) : undefined;
    if (best && best.logPValue <= Math.log(search.getSignificanceLevel(depth + level)))
      open.push({ ...best, node, sample, level });
  };
  openLeaf(root, rootSample, 0);
  for (let leafCount = 1; open.length > 0;) {
    const [{ node, sample, level, split }] = open.splice(argMax(open.map(({ logPValue }) => -logPValue)), 1);
    if (leafCount + getBranchCount(split) - 1 > maxLeaves) continue;
    leafCount += getBranchCount(split) - 1;
    const samples = partitioner.partition(sample, split);
    node.split = split;
    node.children = samples.map(() => createLeaf([]));
    if (leafCount < maxLeaves)
      for (const [branch, child] of node.children.entries()) openLeaf(child, samples[branch], level + 1);
  }
}
