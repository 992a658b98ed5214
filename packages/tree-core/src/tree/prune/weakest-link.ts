import { getNodeStats, isLeaf, type Tree } from '../../model/tree.ts';
import { TreeBuilder, type TreeStructure } from '../../model/tree-builder.ts';
import { findFirstIndex } from '../../statistics/bisect.ts';
import type { ImpurityName } from '../../task/definition/task-definition.ts';
import { getTask } from '../../task/registry.ts';

/** The impurity of each node as a leaf, times its fraction of the root's weight. Entropy is in bits. */
export function computeNodeRisks(tree: Tree, impurityName: ImpurityName): Float64Array {
  const task = getTask(tree);
  const root = getNodeStats(tree, 0);
  return tree.cover.map(
    (_, node) => task.computeTotalImpurity(getNodeStats(tree, node), impurityName, root) / tree.cover[0],
  );
}

interface SplitGroup {
  /** The risk that a group of splits removes, and the number of leaves that it adds. */
  readonly riskDecrease: number;
  readonly addedLeaves: number;
}

const getEffectiveAlpha = ({ riskDecrease, addedLeaves }: SplitGroup): number => riskDecrease / addedLeaves;

/**
 * The effective alpha of each split, at which cost-complexity pruning removes it (Breiman et al. 1984); 0 for a leaf.
 * It never increases from parent to child. One bottom-up pass finds all: a split is pooled with the stronger splits
 * below it, which are removed with it.
 */
export function computeEffectiveAlphas(tree: Tree, risks: Float64Array): Float64Array {
  const nodeAlphas = new Float64Array(tree.nodeCount);
  const groupsByNode = new Map<number, SplitGroup[]>();
  for (let node = tree.nodeCount - 1; node >= 0; node--) {
    if (isLeaf(tree, node)) continue;
    let riskDecrease = risks[node];
    let addedLeaves = tree.childCount[node] - 1;
    let groups: SplitGroup[] = [];
    for (let child = tree.firstChild[node]; child < tree.firstChild[node] + tree.childCount[node]; child++) {
      riskDecrease -= risks[child];
      groups = groups.concat(groupsByNode.get(child) ?? []);
      groupsByNode.delete(child);
    }
    groups.sort((first, second) => getEffectiveAlpha(first) - getEffectiveAlpha(second));
    for (let top = groups.at(-1); top && getEffectiveAlpha(top) > riskDecrease / addedLeaves; top = groups.at(-1)) {
      riskDecrease += top.riskDecrease;
      addedLeaves += top.addedLeaves;
      groups.pop();
    }
    groups.push({ riskDecrease, addedLeaves });
    groupsByNode.set(node, groups);
    nodeAlphas[node] = Math.max(0, riskDecrease / addedLeaves);
  }
  for (let node = 1; node < tree.nodeCount; node++)
    nodeAlphas[node] = Math.min(nodeAlphas[node], nodeAlphas[tree.parent[node]]);
  return nodeAlphas;
}

/** Alphas that differ only by rounding error are one step of the path. */
const ALPHA_TOLERANCE = 1 + 1e-9;

export function isPrunedAt(nodeAlpha: number, alpha: number): boolean {
  return nodeAlpha <= alpha * ALPHA_TOLERANCE;
}

/** Ascending, starting with 0. */
export function listDistinctAlphas(nodeAlphas: Float64Array): number[] {
  const steps = [0];
  for (const nodeAlpha of nodeAlphas.toSorted())
    if (!isPrunedAt(nodeAlpha, steps[steps.length - 1])) steps.push(nodeAlpha);
  return steps;
}

/**
 * For each node, the index of the first of the ascending `alphas` that prunes its split; `alphas.length` if none does.
 */
export function computePruningSteps(nodeAlphas: Float64Array, alphas: readonly number[]): Int32Array {
  const steps = new Int32Array(nodeAlphas.length);
  for (let node = 0; node < steps.length; node++)
    steps[node] = findFirstIndex(alphas.length, (step) => isPrunedAt(nodeAlphas[node], alphas[step]));
  return steps;
}

/** For each step, the sum of `getValue` over the nodes that are leaves at that step. */
export function sumOverLeaves(
  tree: Tree,
  steps: Int32Array,
  stepCount: number,
  getValue: (node: number) => number,
): Float64Array {
  const sums = new Float64Array(stepCount + 1);
  for (let node = 0; node < tree.nodeCount; node++) {
    const removalStep = node === 0 ? stepCount : steps[tree.parent[node]];
    if (steps[node] >= removalStep) continue;
    const value = getValue(node);
    sums[steps[node]] += value;
    sums[removalStep] -= value;
  }
  for (let step = 1; step < stepCount; step++) sums[step] += sums[step - 1];
  return sums.subarray(0, stepCount);
}

/** Collapses each split for which `shouldCollapse` is true. */
export function collapseWhere(
  structure: TreeStructure,

  shouldCollapse: (node: number) => boolean,
): TreeStructure {
  const builder = new TreeBuilder(structure.tree.task, structure.tree.statCount);
  builder.graft(0, structure, shouldCollapse);
  return builder.finish();
}
