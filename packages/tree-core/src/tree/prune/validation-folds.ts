import { withEstimates } from '../../model/estimates.ts';
import type { Tree } from '../../model/tree.ts';
import { type ExecutionOptions, type ParallelTask, SERIAL_EXECUTOR } from '../../runtime/executor.ts';
import { createSample } from '../../split/input/sample.ts';
import type { TrainTestSplit } from '../../table/folds.ts';
import type { NodeLoss } from '../../task/definition/task-definition.ts';
import { getTask } from '../../task/registry.ts';
import { growTree } from '../grow/grow-tree.ts';
import type { GrowerConfig } from '../grow/grower.ts';
import { computeNodeStats } from '../grow/node-stats.ts';
import { computeEffectiveAlphas, computeNodeRisks, computePruningSteps, sumOverLeaves } from './weakest-link.ts';

/** A tree grown on the training rows of a fold, with the statistics of the held-out rows at each node. */
export interface ValidationFold {
  readonly tree: Tree;
  readonly nodeAlphas: Float64Array;
  readonly heldOut: Float64Array;
}

function fitValidationFold(
  config: GrowerConfig,
  weights: Float64Array | null,
  { train, test }: TrainTestSplit,
  execution?: ExecutionOptions,
): ValidationFold {
  const { tree } = growTree(config, createSample(train, weights), execution);
  return {
    tree,
    nodeAlphas: computeEffectiveAlphas(tree, computeNodeRisks(tree, config.params.criterion)),
    heldOut: computeNodeStats(tree, config, createSample(test, weights)),
  };
}

export const VALIDATION_FOLD_TASK: ParallelTask<
  { config: GrowerConfig; weights: Float64Array | null; splits: readonly TrainTestSplit[] },
  ValidationFold
> = {
  name: 'validation-fold',
  prepare:
    ({ config, weights, splits }) =>
    (chunkIndex) =>
      fitValidationFold(config, weights, splits[chunkIndex]),
};

export function fitValidationFolds(
  config: GrowerConfig,
  weights: Float64Array | null,
  splits: readonly TrainTestSplit[],
  execution: ExecutionOptions,
): ValidationFold[] {
  if (splits.length === 1) return [fitValidationFold(config, weights, splits[0], execution)];
  return (execution.team ?? SERIAL_EXECUTOR).map(
    VALIDATION_FOLD_TASK,
    { config, weights, splits },
    splits.length,
    execution.onProgress,
  );
}

/** The total held-out loss of a fold at each of the ascending `alphas`. */
export function computeFoldLosses(
  { tree, nodeAlphas, heldOut }: ValidationFold,
  alphas: readonly number[],
  loss: NodeLoss,

  shrinkage = 0,
): Float64Array {
  const estimated = withEstimates(tree, shrinkage);
  return sumOverLeaves(tree, computePruningSteps(nodeAlphas, alphas), alphas.length, (node) =>
    loss(estimated, heldOut, node),
  );
}

/** The geometric mean of each interval of a pruning path, at which the trees of other folds are evaluated. */
export function computeRepresentativeAlphas(alphas: readonly number[]): number[] {
  return alphas.map((alpha, index) =>
    index + 1 < alphas.length ? Math.sqrt(alpha) * Math.sqrt(alphas[index + 1]) : Infinity,
  );
}

export function getHeldOutWeight({ heldOut, tree }: ValidationFold): number {
  return getTask(tree).getWeightAt(heldOut, 0, tree.statCount);
}
