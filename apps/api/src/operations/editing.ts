import { pruneAtCharge, type TrainRequest, type TreeEdit, withThreshold } from '@leafwise/tree-core';
import type { ThresholdOptions } from '@leafwise/tree-core/internal';
import { createOptionError, requireTree, TREE_ALGORITHMS } from '@leafwise/tree-core/internal';
import { defineOperation } from './define-operation.ts';
import { storeModel, type TrainInput } from './models.ts';

type EditInput = { readonly edit: TreeEdit; readonly modelFile: string };

const HOLD_BACK_NOTICE = 'The table is attached, so no rows are held back. Import it for held-out metrics.';

function getTreeAlgorithm({ algorithm = 'auto' }: TrainRequest): (typeof TREE_ALGORITHMS)[number] {
  const treeAlgorithm = TREE_ALGORITHMS.find((name) => name === algorithm);
  if (treeAlgorithm) return treeAlgorithm;
  throw createOptionError(
    'algorithm',
    `must be one of ${TREE_ALGORITHMS.join(', ')} for a manually grown tree, not "${algorithm}".`,
  );
}

export const EDITING_OPERATIONS = {
  startTree: defineOperation(
    { queue: 'analysis', reads: 'source' },
    async (context, { request, modelFile }: TrainInput) => {
      const { source, execution } = context;
      const ignoresHoldBack = request.holdBack && !source.capabilities.options.includes('holdBack');
      const holdBack = ignoresHoldBack ? undefined : request.holdBack;
      const tree = await source.startTree({ ...request, holdBack, algorithm: getTreeAlgorithm(request) }, execution);
      const notices = ignoresHoldBack ? [...tree.notices, HOLD_BACK_NOTICE] : tree.notices;
      return storeModel(context, modelFile, { ...tree, notices });
    },
  ),
  editTree: defineOperation(
    { queue: (_, { edit }: EditInput) => (edit.kind === 'grow' ? 'background' : 'analysis'), reads: 'source' },
    async (context, { edit, modelFile }: EditInput) => {
      const { source, model, execution } = context;
      return storeModel(context, modelFile, await source.editTree(requireTree(model), edit, execution));
    },
  ),
  setThreshold: defineOperation(
    { queue: 'analysis', reads: 'model' },
    (context, { options, modelFile, isEdited }: { options: ThresholdOptions; modelFile: string; isEdited: boolean }) =>
      storeModel(context, modelFile, { ...withThreshold(context.model, options), ...(isEdited && { isEdited }) }),
  ),
  /** Prunes the copy if `alpha` is provided. `isEdited` comes from the summary, because a file of format 1 lacks it. */
  copyTree: defineOperation(
    { queue: 'analysis', reads: 'model' },
    (context, { alpha, modelFile, isEdited }: { alpha?: number; modelFile: string; isEdited: boolean }) => {
      const tree = { ...requireTree(context.model), ...(isEdited && { isEdited }) };
      return storeModel(context, modelFile, alpha === undefined ? tree : pruneAtCharge(tree, alpha));
    },
  ),
};
