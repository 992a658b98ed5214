import { computeLogSubsetCount } from '../statistics/significance.ts';
import { getTask } from '../task/registry.ts';
import type { Feature } from './model.ts';
import { getChildren, SPLIT_KINDS, type Tree } from './tree.ts';

/** The approximate number of independent thresholds of a numeric feature; adjacent ones are highly correlated. */
const EFFECTIVE_THRESHOLD_COUNT = 20;

/** How strongly the rows of a node support its split, and how large the search behind it was. */
export interface SplitEvidence {
  /** Chi-square with `degrees` degrees of freedom for a split that is noise and was not searched for. */
  readonly deviance: number;
  readonly degrees: number;
  /** ln of the approximate number of independent splits that it is the best of. */
  readonly logCandidateCount: number;
}

/** `getStats` returns node statistics on the scale of the effective sample size. */
export function measureSplitEvidence(
  tree: Tree,
  node: number,
  features: readonly Feature[],
  getStats: (node: number) => Float64Array,
): SplitEvidence {
  const task = getTask(tree);
  const parent = getStats(node);
  const children = getChildren(tree, node)
    .map(getStats)
    .filter((stats) => task.getWeight(stats) > 0);
  const classCount = tree.task === 'classification' ? parent.filter((weight) => weight !== 0).length : 0;
  let logCandidateCount = Math.log(features.length);
  const kind = SPLIT_KINDS[tree.splitKind[node]];
  if (kind === 'cuts')
    logCandidateCount += Math.log(Math.min(EFFECTIVE_THRESHOLD_COUNT, Math.max(1, task.getWeight(parent) - 1)));
  // A binary split of k labels is the best of 2^(k - 1) - 1 subsets, or of k - 1 if they are ordered.
  const labelCount = Math.max(2, tree.keyStart[node + 1] - tree.keyStart[node]);
  if (kind === 'groups' && tree.childCount[node] === 2)
    logCandidateCount += features[tree.feature[node]].isOrdered
      ? Math.log(labelCount - 1)
      : computeLogSubsetCount(labelCount);
  return {
    deviance:
      children.length > 1
        ? task.computeDeviance(
            children.reduce((sum, stats) => Float64Array.from(task.mergeStats(sum, stats))),
            children,
          )
        : 0,
    degrees: Math.max(1, children.length - 1) * Math.max(1, classCount - 1),
    logCandidateCount,
  };
}
