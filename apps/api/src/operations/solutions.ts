import type {
  Model,
  OptionSpecs,
  OptionValues,
  SolutionNode,
  Table,
  TreeModel,
  WorkedSolution,
} from '@leafwise/tree-core';
import { htmlSolution, pruneAtCharge } from '@leafwise/tree-core';
import {
  PICTURE_OPTIONS,
  queryWorkedSolution,
  RANK_OPTIONS,
  requireTree,
  restoreLabels,
} from '@leafwise/tree-core/internal';
import { defineOperation } from './define-operation.ts';
import type { NodeSteps } from './trees.ts';
import { toNodeSteps } from './trees.ts';

export const SOLUTION_OPTIONS = {
  unit: RANK_OPTIONS.unit,
  alpha: { ...PICTURE_OPTIONS.alpha, help: 'Solve the subtree of the pruning path at this complexity parameter.' },
} as const satisfies OptionSpecs;

export type SolutionOptions = OptionValues<typeof SOLUTION_OPTIONS>;
export type NodeSolution = Omit<SolutionNode, 'steps'> & { readonly steps: NodeSteps };
export type TreeSolution = Omit<WorkedSolution, 'nodes'> & { readonly nodes: readonly NodeSolution[] };

function selectTree(model: Model, schema: Table, alpha: number | undefined): TreeModel {
  const tree = restoreLabels(requireTree(model), schema);
  return alpha === undefined ? tree : pruneAtCharge(tree, alpha);
}

export const SOLUTION_OPERATIONS = {
  workedSolution: defineOperation(
    { queue: 'analysis', reads: 'source', isCached: true },
    async ({ source, model, execution }, { unit, alpha }: SolutionOptions): Promise<TreeSolution> => {
      const tree = selectTree(model, source.schema, alpha);
      const { method, nodes } = await queryWorkedSolution(source, tree, unit, execution);
      return { method, nodes: nodes.map((node) => ({ ...node, steps: toNodeSteps(tree, node.steps) })) };
    },
  ),
  htmlSolution: defineOperation(
    { queue: 'background', reads: 'source' },
    async ({ source, model, execution }, { unit, alpha }: SolutionOptions): Promise<string> => {
      const tree = selectTree(model, source.schema, alpha);
      return htmlSolution(tree, await queryWorkedSolution(source, tree, unit, execution), source.schema);
    },
  ),
};
