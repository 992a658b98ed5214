import { FRACTIONAL_BRANCH, getBranchCount, type Split } from '../../model/tree.ts';
import type { BinnedFeature } from '../../split/input/binned-feature.ts';
import type { NodeRows } from '../../split/input/node-rows.ts';
import { getImpurityTask } from '../../task/registry.ts';
import { MEAN, SQUARES, SUM, WEIGHT } from '../../task/regression/layout.ts';
import { Router } from './router.ts';

function accumulateClasses(sums: Float64Array, branches: Int32Array, node: NodeRows): void {
  const { count, classCodes, increments, stats } = node;
  for (let position = 0; position < count; position++)
    sums[(branches[position] - FRACTIONAL_BRANCH) * stats.length + classCodes[position]] += increments[position];
}

function accumulateMoments(
  sums: Float64Array,
  branches: Int32Array,
  node: NodeRows,
  values: Float64Array,
  center: number,
): void {
  const { count, sample, weights } = node;
  for (let position = 0; position < count; position++) {
    const offset = (branches[position] - FRACTIONAL_BRANCH) * 3;
    const residual = values[sample.rows[sample.start + position]] - center;
    sums[offset + WEIGHT] += weights[position];
    sums[offset + SUM] += weights[position] * residual;
    sums[offset + SQUARES] += weights[position] * residual * residual;
  }
}

/** The node statistics of each branch of a split, followed by those of the distributed rows. */
export type BranchStatsComputer = (split: Split) => number[][];

/** For the rows loaded in `node`. */
export function createBranchStatsComputer(
  binnedFeatures: readonly BinnedFeature[],
  node: NodeRows,
): BranchStatsComputer {
  const router = new Router(binnedFeatures, node.count);
  const { splitTarget, sample, layout } = node;
  const center = node.getNodeStats()[MEAN];
  return (split) => {
    router.route(sample, split);
    const groupCount = getBranchCount(split) + 1;
    const sums = new Float64Array(groupCount * layout.sumCount);
    switch (splitTarget.kind) {
      case 'classes':
        accumulateClasses(sums, router.branches, node);
        break;
      case 'number':
        accumulateMoments(sums, router.branches, node, splitTarget.values, center);
        break;
      default:
        throw new TypeError(`Branch statistics are undefined for a ${splitTarget.kind satisfies 'gradient'} target.`);
    }
    const [distributed, ...byBranch] = Array.from({ length: groupCount }, (_, group) =>
      getImpurityTask(layout).convertSums(
        [...sums.subarray(group * layout.sumCount, (group + 1) * layout.sumCount)],
        center,
        0,
      ),
    );
    return [...byBranch, distributed];
  };
}
