import { withEstimates } from '../../model/estimates.ts';
import type { TreeModel } from '../../model/model.ts';
import { findConstantSplits } from '../../model/monotonic/enforce.ts';
import { getNodeEstimates, listLeaves } from '../../model/tree.ts';
import { formatCount } from '../../statistics/format.ts';
import { collapseWhere } from '../../tree/prune/weakest-link.ts';
import type { TrainingContext } from './learner.ts';
import { createEstimatorParams, createTreeModel } from './tree-model.ts';

/** Removes the splits that pooling has made constant, and adds a notice if any leaf remains pooled. */
export function simplifyPooledTree(context: TrainingContext, grown: TreeModel): TreeModel {
  const { notices, shrinkage } = grown;
  let model = grown;
  for (
    let isConstant = findConstantSplits(model.tree);
    isConstant.includes(1);
    isConstant = findConstantSplits(model.tree)
  )
    model = createTreeModel(
      context,
      collapseWhere(model, (node) => isConstant[node] === 1),
      shrinkage,
    );
  const { tree } = model;
  const { estimates } = withEstimates(tree, shrinkage, createEstimatorParams(context.learner, context));
  const isPooled = (leaf: number): boolean =>
    getNodeEstimates(tree, leaf).some((estimate, output) => estimate !== estimates[leaf * tree.outputCount + output]);
  const pooledCount = listLeaves(tree).filter(isPooled).length;
  const notice = `To satisfy \`monotonic\`, ${formatCount(pooledCount, 'leaf shares', 'leaves share')} an estimate with a neighbour, which may differ from the leaf's own counts.`;
  return { ...model, notices: pooledCount > 0 ? [...notices, notice] : notices };
}
