import type { TreeStructure } from '../../model/tree-builder.ts';
import { createProgressStage, type ExecutionOptions, type ParallelTask, type Team } from '../../runtime/executor.ts';
import { getSampleSize } from '../../split/input/sample.ts';
import { computeSum } from '../../statistics/impurity.ts';
import { createOpenNode, Grower, type GrowerConfig, type OpenNode } from './grower.ts';
import { growDepthFirst } from './growth-order.ts';

const MIN_CELLS_FOR_PARALLEL = 1_000_000;
/** A smaller node is grown faster than it is sent to another thread. */
const MIN_CELLS_FOR_TRANSFER = 100_000;
/**
 * Row counts predict the cost of a subtree only roughly, so each thread's work is divided into about this many chunks.
 */
const CHUNKS_PER_THREAD = 4;

export function shouldParallelize({ maxLeaves, maxFeatures, binnedFeatures }: GrowerConfig, rowCount: number): boolean {
  return maxLeaves === Infinity && maxFeatures === null && rowCount * binnedFeatures.length >= MIN_CELLS_FOR_PARALLEL;
}

function shouldTransfer({ sample }: OpenNode, { binnedFeatures }: GrowerConfig): boolean {
  return getSampleSize(sample) * binnedFeatures.length >= MIN_CELLS_FOR_TRANSFER;
}

/** Drops the presorted lists, whose buffers the sending thread reuses. */
function toTransferable({ id, sample, depth, histogram, scale }: OpenNode): OpenNode {
  return Object.assign(createOpenNode(id, sample, depth), { histogram, scale });
}

function compareBySizeDescending(first: OpenNode, second: OpenNode): number {
  return getSampleSize(second.sample) - getSampleSize(first.sample);
}

/**
 * Grows each subtree, except that nodes of at most `maxDeferredRows` rows that can be transferred are returned open.
 */
export const SUBTREE_TASK: ParallelTask<
  { config: GrowerConfig; subtrees: readonly OpenNode[]; maxDeferredRows: number },
  { structure: TreeStructure; deferredNodes: OpenNode[] }
> = {
  name: 'subtree',
  prepare({ config, subtrees, maxDeferredRows }) {
    const grower = new Grower(config, getSampleSize(subtrees[0].sample));
    return (chunkIndex) => {
      const deferredNodes: OpenNode[] = [];
      growDepthFirst(grower, Object.assign(toTransferable(subtrees[chunkIndex]), { id: 0 }), undefined, (node) => {
        const isDeferred =
          getSampleSize(node.sample) <= maxDeferredRows && node.depth < config.maxDepth && shouldTransfer(node, config);
        if (isDeferred) deferredNodes.push(toTransferable(node));
        return isDeferred;
      });
      return { structure: grower.builder.finish(deferredNodes), deferredNodes };
    };
  },
};

/** Whether greedy assignment, largest node first, loads no thread more than 25% above the mean. */
function canBalanceLoad(nodes: readonly OpenNode[], threadCount: number): boolean {
  const loads = new Array<number>(threadCount).fill(0);
  for (const { sample } of nodes) loads[loads.indexOf(Math.min(...loads))] += getSampleSize(sample);
  return Math.max(...loads) <= (1.25 * computeSum(loads)) / threadCount;
}

/** Splits the top levels on this thread, and returns the open nodes, largest first. */
function growTopLevels(grower: Grower, root: OpenNode, threadCount: number): OpenNode[] {
  const open = [root];
  while (open.length > 0 && !canBalanceLoad(open, threadCount)) {
    const [largest] = open.splice(0, 1);
    if (shouldTransfer(largest, grower.config)) {
      const record = grower.findSplit(largest);
      for (const child of record ? grower.applySplit(largest, record) : []) open.push(toTransferable(child));
      open.sort(compareBySizeDescending);
    } else growDepthFirst(grower, largest);
  }
  return open;
}

/**
 * Three phases: the histograms of the top nodes are filled in parallel; each thread grows a large subtree down to its
 * deferred nodes; the threads take the deferred nodes from a shared queue.
 */
export function growTreeInParallel(
  grower: Grower,
  root: OpenNode,
  team: Team,
  onProgress: ExecutionOptions['onProgress'],
): TreeStructure {
  const maxDeferredRows = getSampleSize(root.sample) / (CHUNKS_PER_THREAD * team.size);
  const open = growTopLevels(grower, root, team.size);
  const config = { ...grower.config, traits: grower.traits };
  const growSubtrees = (subtrees: OpenNode[], deferralLimit: number, stage: ExecutionOptions): OpenNode[] => {
    if (subtrees.length === 0) return [];
    const job = { config, subtrees: subtrees.sort(compareBySizeDescending), maxDeferredRows: deferralLimit };
    return team
      .map(SUBTREE_TASK, job, subtrees.length, stage.onProgress)
      .flatMap(({ structure, deferredNodes }, chunkIndex) => {
        const nodeIds = grower.builder.graft(subtrees[chunkIndex].id, structure);
        return deferredNodes.map((deferredNode) => Object.assign(deferredNode, { id: nodeIds[deferredNode.id] }));
      });
  };
  const isLarge = ({ sample }: OpenNode): boolean => getSampleSize(sample) > maxDeferredRows;
  const deferredNodes = growSubtrees(
    open.filter(isLarge),
    maxDeferredRows,
    createProgressStage({ onProgress }, 0, 0.3),
  );
  growSubtrees(
    [...deferredNodes, ...open.filter((node) => !isLarge(node))],
    0,
    createProgressStage({ onProgress }, 0.3, 1),
  );
  return grower.builder.finish();
}
