import type { TreeModel } from '../../model/model.ts';
import { getNodeConditions } from '../../model/node-conditions.ts';
import { createEstimate } from '../../model/predict/estimate.ts';
import { createNodeWording, describeNodeCondition } from '../../model/predict/node-wording.ts';
import { countLeaves, getChildren, getNodeEstimates, isLeaf, listPreorder } from '../../model/tree.ts';
import { LeafwiseError } from '../../runtime/errors.ts';
import type { ExecutionOptions } from '../../runtime/executor.ts';
import { formatNumber } from '../../statistics/format.ts';
import type { EntropyUnit } from '../../statistics/impurity.ts';
import type { Table } from '../../table/table.ts';
import { MAX_SOLUTION_LEAVES } from './candidate-table.ts';
import { formatDecimal } from './formulas.ts';
import type { WorkedSteps } from './worked-steps.ts';
import { workedSteps } from './worked-steps.ts';

export interface SolutionNode {
  /** The step number, the node id and the condition. */
  readonly heading: string;
  /** The condition of the node, in words. */
  readonly description: string;
  readonly isLeaf: boolean;
  readonly prediction: string | number;
  /** The decision, with the prediction of a leaf or the steps that continue a split. */
  readonly conclusion: string;
  readonly steps: WorkedSteps;
}

export interface WorkedSolution {
  /** The impurity measure and the selection rule, which are the same at every node. */
  readonly method: string;
  /** Depth-first, from left to right. */
  readonly nodes: readonly SolutionNode[];
}

/** The node ids in the order of the solution. Throws `LIMIT_EXCEEDED` for a large tree. */
export function listSolutionNodes({ tree }: TreeModel): number[] {
  const leafCount = countLeaves(tree);
  if (leafCount <= MAX_SOLUTION_LEAVES) return listPreorder(tree);
  throw new LeafwiseError(
    'LIMIT_EXCEEDED',
    `A worked solution covers at most ${MAX_SOLUTION_LEAVES} leaves, and this tree has ${formatNumber(leafCount)}. Prune it, or show one node at a time.`,
  );
}

/** `nodeSteps` are in the order of `listSolutionNodes`. `schema` is only used for wording. */
export function createWorkedSolution(
  model: TreeModel,
  nodeSteps: readonly WorkedSteps[],
  schema: Table,
): WorkedSolution {
  const { tree, target, settings } = model;
  const conditions = getNodeConditions(model);
  const wording = createNodeWording(model, schema);
  const stepNumbers = new Map(nodeSteps.map(({ node }, index) => [node, index + 1]));
  const nodes = nodeSteps.map((steps, index): SolutionNode => {
    const { node, decision } = steps;
    const description = describeNodeCondition(wording, node, conditions[node], schema);
    const { prediction } = createEstimate(model, getNodeEstimates(tree, node));
    const nextSteps = getChildren(tree, node).map((child) => String(stepNumbers.get(child)));
    const outcome = isLeaf(tree, node)
      ? `It predicts ${target.name} = ${typeof prediction === 'number' ? formatDecimal(prediction) : prediction}.`
      : `Its branches continue in steps ${new Intl.ListFormat('en-GB').format(nextSteps)}.`;
    return {
      heading: `Step ${index + 1} (node ${node}): ${description}`,
      description,
      isLeaf: isLeaf(tree, node),
      prediction,
      conclusion: `${decision} ${outcome}`,
      steps,
    };
  });
  const [{ measure, unit, rule }] = nodeSteps;
  const measureName = { entropy: `entropy in ${unit}`, gini: 'the Gini index', variance: 'variance' }[measure];
  const isWeighted = settings.weight !== undefined || Boolean(model.costs) || settings.balance;
  return {
    method: `Impurity is ${measureName}. Totals are ${isWeighted ? 'training weights' : 'of the training rows'}. ${rule}`,
    nodes,
  };
}

/** The worked steps of every node of a small tree. `table` must be the training table. */
export function workedSolution(
  model: TreeModel,
  table: Table,
  unit: EntropyUnit = 'bits',
  execution: ExecutionOptions = {},
): WorkedSolution {
  const nodeSteps = listSolutionNodes(model).map((node) => workedSteps(model, table, node, unit, execution));
  return createWorkedSolution(model, nodeSteps, table);
}
