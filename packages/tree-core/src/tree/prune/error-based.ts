import { collapseToLeaf, flattenTree, type MutableNode, toMutableNodes } from '../../model/mutable-node.ts';
import type { TreeStructure } from '../../model/tree-builder.ts';
import { NodeRows } from '../../split/input/node-rows.ts';
import { getSampleSize, type Sample } from '../../split/input/sample.ts';
import { argMax, computeSum } from '../../statistics/impurity.ts';
import { computeNormalQuantile } from '../../statistics/significance.ts';
import type { GrowerConfig } from '../grow/grower.ts';
import { Partitioner } from '../grow/partitioner.ts';
import { collapseWhere } from './weakest-link.ts';

/** C4.5 prefers the simpler tree unless its estimated errors are higher by more than this. */
const SIMPLICITY_MARGIN = 0.1 + 1e-6;

/** Collapses the subtrees that make no fewer training errors than a leaf would. C4.5 does this even without pruning. */
export function collapseZeroGainSubtrees(structure: TreeStructure): TreeStructure {
  const { nodeCount, statCount, stats, cover, parent, childCount } = structure.tree;
  const subtreeErrors = new Float64Array(nodeCount);
  const hasZeroGain = new Uint8Array(nodeCount);
  for (let node = nodeCount - 1; node >= 0; node--) {
    let maxClassWeight = 0;
    for (let offset = node * statCount; offset < (node + 1) * statCount; offset++)
      maxClassWeight = Math.max(maxClassWeight, stats[offset]);
    const leafErrors = cover[node] - maxClassWeight;
    if (childCount[node] === 0) subtreeErrors[node] = leafErrors;
    hasZeroGain[node] = +(subtreeErrors[node] >= leafErrors - 1e-3);
    if (node > 0) subtreeErrors[parent[node]] += subtreeErrors[node];
  }
  return collapseWhere(structure, (node) => hasZeroGain[node] === 1);
}

/** The upper confidence limit on the errors of a leaf (Quinlan 1993, chapter 4), interpolated below one error. */
export function createPessimisticErrorEstimator(confidence: number): (weight: number, errors: number) => number {
  const z = computeNormalQuantile(1 - confidence);
  const approximate = (weight: number, errors: number): number => {
    if (errors + 0.5 >= weight) return Math.max(weight, errors);
    const rate = (errors + 0.5) / weight;
    const halfWidth = z * Math.sqrt((rate * (1 - rate)) / weight + (z * z) / (4 * weight * weight));
    return (weight * (rate + (z * z) / (2 * weight) + halfWidth)) / (1 + (z * z) / weight);
  };
  return (weight, errors) => {
    if (weight < 1e-6) return 0;
    if (errors >= 1) return approximate(weight, errors);
    const zeroErrorBound = weight * (1 - confidence ** (1 / weight));
    return zeroErrorBound + errors * (approximate(weight, 1) - zeroErrorBound);
  };
}

/** Ties go to the last child. */
function findLargestChild({ children }: MutableNode): MutableNode {
  return children.reduce((largest, child) =>
    computeSum(child.stats) > computeSum(largest.stats) - 1e-6 ? child : largest,
  );
}

interface Visit {
  readonly mutableNode: MutableNode;
  readonly sample: Sample;
  readonly parent: Visit | null;
  /** Whether the node or an ancestor was raised, so that its statistics must be recomputed. */
  isStale: boolean;
  /** Whether its children have been visited; `subtreeErrors` is then their estimated errors. */
  isExpanded: boolean;
  subtreeErrors: number;
}

/** C4.5's pruning: bottom-up, each subtree may be replaced by a leaf or by its largest branch (subtree raising). */
export function pruneByErrors(
  grown: TreeStructure,
  config: GrowerConfig,
  sample: Sample,
  confidence: number,
): TreeStructure {
  const [root] = toMutableNodes(grown);
  const partitioner = new Partitioner(config, getSampleSize(sample));
  const rows = new NodeRows(config.splitTarget, getSampleSize(sample));
  const estimatePessimisticErrors = createPessimisticErrorEstimator(confidence);
  const estimateLeafErrors = (stats: ArrayLike<number>): number => {
    const weight = computeSum(stats);
    return estimatePessimisticErrors(weight, weight - stats[argMax(stats)]);
  };

  /** The estimated errors of a subtree on the provided rows. Stops early once they exceed `maxErrors`. */
  const estimateSubtreeErrors = (subtree: MutableNode, subtreeSample: Sample, maxErrors: number): number => {
    let errors = 0;
    const mutableNodes = [subtree];
    const samples = [subtreeSample];
    for (let nodeSample = samples.pop(); nodeSample && errors <= maxErrors; nodeSample = samples.pop()) {
      const { split, children } = mutableNodes.pop() as MutableNode;
      if (!split) {
        rows.load(nodeSample);
        errors += estimateLeafErrors(rows.stats);
        continue;
      }
      partitioner.partition(nodeSample, split).forEach((childSample, branch) => {
        if (getSampleSize(childSample) === 0) return;
        mutableNodes.push(children[branch]);
        samples.push(childSample);
      });
    }
    return errors;
  };

  const stack: Visit[] = [
    { mutableNode: root, sample, parent: null, isStale: false, isExpanded: false, subtreeErrors: 0 },
  ];
  for (let visit = stack.pop(); visit; visit = stack.pop()) {
    const { mutableNode, isStale } = visit;
    if (!visit.isExpanded && isStale) {
      rows.load(visit.sample);
      mutableNode.stats = rows.getNodeStats();
    }
    if (!visit.isExpanded && mutableNode.split) {
      const parent = Object.assign(visit, { isExpanded: true, subtreeErrors: 0 });
      stack.push(parent);
      partitioner.partition(visit.sample, mutableNode.split).forEach((childSample, branch) => {
        stack.push({
          mutableNode: mutableNode.children[branch],
          sample: childSample,
          parent,
          isStale,
          isExpanded: false,
          subtreeErrors: 0,
        });
      });
      continue;
    }
    const leafErrors = estimateLeafErrors(mutableNode.stats);
    if (mutableNode.split) {
      const largest = findLargestChild(mutableNode);
      const maxErrors = visit.subtreeErrors + SIMPLICITY_MARGIN;
      const raisedErrors = largest.split ? estimateSubtreeErrors(largest, visit.sample, maxErrors) : leafErrors;
      if (leafErrors <= maxErrors && leafErrors <= raisedErrors + SIMPLICITY_MARGIN) collapseToLeaf(mutableNode);
      else if (raisedErrors <= maxErrors) {
        Object.assign(mutableNode, { split: largest.split, children: largest.children, note: null });
        stack.push(Object.assign(visit, { isStale: true, isExpanded: false }));
        continue;
      }
    }
    if (visit.parent) visit.parent.subtreeErrors += mutableNode.split ? visit.subtreeErrors : leafErrors;
  }
  return flattenTree(root, grown.tree.task);
}
