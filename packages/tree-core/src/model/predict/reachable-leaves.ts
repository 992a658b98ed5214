import { estimateSurvival, findMedianTime } from '../../statistics/kaplan-meier.ts';
import { getOutputCount, getTask } from '../../task/registry.ts';
import { getLifeTable } from '../../task/survival/stats.ts';
import { MEDIAN } from '../../task/survival/tree.ts';
import type { TreeModel } from '../model.ts';
import { getChildren, getNodeEstimates, getNodeStats, isLeaf, type Tree } from '../tree.ts';

/**
 * The leaves that a partially known row may reach, with the fraction of each. At a split the row is distributed over
 * the children that `isAllowed` accepts, in proportion to their training weight.
 */
export function findReachableLeaves(
  tree: Tree,
  isAllowed: (node: number, child: number) => boolean,
): Map<number, number> {
  const fractions = new Map<number, number>();
  const stack: [node: number, part: number][] = [[0, 1]];
  for (let top = stack.pop(); top; top = stack.pop()) {
    const [node, fraction] = top;
    if (isLeaf(tree, node)) fractions.set(node, fraction);
    const children = getChildren(tree, node);
    const allowed = children.filter((child) => isAllowed(node, child));
    const reachable = allowed.length > 0 ? allowed : children;
    const cover = reachable.reduce((sum, child) => sum + tree.cover[child], 0);
    for (const child of reachable.reverse()) {
      const childFraction = cover > 0 ? tree.cover[child] / cover : 1 / reachable.length;
      if (childFraction > 0) stack.push([child, fraction * childFraction]);
    }
  }
  return fractions;
}

/** The median of the leaves' rows together, each leaf weighted by its fraction. A mean of medians is not one. */
function computePooledMedian(tree: Tree, times: readonly number[], fractions: ReadonlyMap<number, number>): number {
  const pooled = [...fractions].reduce<ArrayLike<number>>(
    (sum, [leaf, fraction]) => getTask(tree).mergeStats(sum, getNodeStats(tree, leaf), fraction / tree.cover[leaf]),
    new Float64Array(tree.statCount),
  );
  return findMedianTime(estimateSurvival(getLifeTable(pooled)), times) ?? Number.NaN;
}

export function averageEstimates(model: TreeModel, fractions: ReadonlyMap<number, number>): Float64Array {
  const average = new Float64Array(getOutputCount(model));
  for (const [leaf, fraction] of fractions) {
    for (const [output, estimate] of getNodeEstimates(model.tree, leaf).entries())
      average[output] += fraction * estimate;
  }
  if (model.target.task === 'survival' && fractions.size > 1)
    average[MEDIAN] = computePooledMedian(model.tree, model.target.times, fractions);
  return average;
}
