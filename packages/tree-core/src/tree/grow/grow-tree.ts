import type { TreeStructure } from '../../model/tree-builder.ts';
import { type ExecutionOptions, SERIAL_EXECUTOR } from '../../runtime/executor.ts';
import { getSampleSize, type Sample } from '../../split/input/sample.ts';
import { growTreeInParallel, shouldParallelize } from './grow-parallel.ts';
import { createOpenNode, Grower, type GrowerConfig } from './grower.ts';
import { growBestFirst, growDepthFirst, type LeafVisitor } from './growth-order.ts';

/** Grows one tree on this thread with a reusable grower. Reorders `sample`. */
export function growSerially(grower: Grower, sample: Sample, onLeaf?: LeafVisitor, depth = 0): TreeStructure {
  const { rows, weights, start, end } = sample;
  const root = createOpenNode(0, { rows, weights, start, end }, depth);
  (grower.config.maxLeaves === Infinity ? growDepthFirst : growBestFirst)(grower, root, onLeaf);
  return grower.builder.finish();
}

/** Grows a tree whose root is at `depth`. All sums are exact, so the result does not depend on the thread count. */
export function growTree(
  config: GrowerConfig,
  sample: Sample,
  { team = SERIAL_EXECUTOR, onProgress }: ExecutionOptions = {},
  depth = 0,
): TreeStructure {
  const rowCount = getSampleSize(sample);
  const grower = new Grower(config, rowCount, team);
  if (team.size > 1 && shouldParallelize(config, rowCount))
    return growTreeInParallel(grower, createOpenNode(0, sample, depth), team, onProgress);
  let finishedFraction = 0;
  let reportedFraction = 0;
  const reportProgress: LeafVisitor = (leaf) => {
    finishedFraction += getSampleSize(leaf.sample) / rowCount;
    if (finishedFraction < reportedFraction + 0.01) return;
    reportedFraction = finishedFraction;
    onProgress?.(Math.min(1, finishedFraction));
  };
  return growSerially(grower, sample, onProgress && reportProgress, depth);
}
