import { createGrowerConfig, withBinMatrix } from '../learn/base/grower-config.ts';
import { createSeededSplitRequest } from '../learn/base/row-dependence.ts';
import { createTrainingContext, type TrainRequest } from '../learn/create-context.ts';
import { createProgressStage, type ExecutionOptions } from '../runtime/executor.ts';
import { createSample } from '../split/input/sample.ts';
import { createFolds } from '../table/dependent-folds.ts';
import type { Table } from '../table/table.ts';
import { assertImpurityTask } from '../task/registry.ts';
import { growTree } from '../tree/grow/grow-tree.ts';
import { crossValidateAlphas } from '../tree/prune/cost-complexity.ts';
import { fitValidationFolds } from '../tree/prune/validation-folds.ts';
import {
  computeEffectiveAlphas,
  computeNodeRisks,
  computePruningSteps,
  listDistinctAlphas,
  sumOverLeaves,
} from '../tree/prune/weakest-link.ts';

/** An error is the error rate for classification, and the mean squared error for regression. */
export interface SizePoint {
  readonly leafCount: number;
  /** The `alpha` option that gives this tree. */
  readonly alpha: number;
  readonly trainingError: number;
  readonly validationError: number;
  readonly standardError: number;
}

const FOLD_COUNT = 5;
const MAX_POINTS = 120;

/** Training and cross-validated error along the pruning path of the unpruned tree, smallest tree first. */
export function errorBySize(table: Table, request: TrainRequest, execution: ExecutionOptions = {}): SizePoint[] {
  const context = createTrainingContext(table, request, execution);
  assertImpurityTask(context.target, 'The error by tree size');
  const { rows, weights } = context;
  if (rows.length < 2) return [];
  const config = withBinMatrix(createGrowerConfig(context), context, execution.team);

  const { tree } = growTree(config, createSample(rows, weights), createProgressStage(execution, 0, 0.2));
  const nodeAlphas = computeEffectiveAlphas(tree, computeNodeRisks(tree, config.params.criterion));
  const alphas = listDistinctAlphas(nodeAlphas);
  const leafCounts = sumOverLeaves(tree, computePruningSteps(nodeAlphas, alphas), alphas.length, () => 1);
  const training = crossValidateAlphas(alphas, [{ tree, nodeAlphas, heldOut: tree.stats }]);
  const validated = crossValidateAlphas(
    alphas,
    fitValidationFolds(
      config,
      weights,
      createFolds(createSeededSplitRequest(context), FOLD_COUNT),
      createProgressStage(execution, 0.2, 1),
    ),
  );
  // Downsampled uniformly in the logarithm of the leaf count.
  const getBucket = (step: number): number =>
    alphas.length <= MAX_POINTS
      ? step
      : Math.floor((Math.log(leafCounts[step]) / Math.log(leafCounts[0])) * MAX_POINTS);
  return validated
    .map(({ alpha, error, standardError }, step) => ({
      leafCount: leafCounts[step],
      alpha,
      trainingError: training[step].error,
      validationError: error,
      standardError,
    }))
    .filter((_, step) => step === alphas.length - 1 || getBucket(step) !== getBucket(step + 1))
    .reverse();
}
