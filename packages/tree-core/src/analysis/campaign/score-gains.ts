import { selectClassOfInterest } from '../../model/class-of-interest.ts';
import type { TreeModel } from '../../model/model.ts';
import { predict } from '../../model/predict/predict.ts';
import { getNodeEstimates } from '../../model/tree.ts';
import type { ExecutionOptions } from '../../runtime/executor.ts';
import type { Table } from '../../table/table.ts';
import { assertImpurityTask } from '../../task/registry.ts';
import { SURVIVAL } from '../../task/survival/tree.ts';
import { findBestTreatment, getGoalSign } from '../../task/treatment/effects.ts';
import { withUnbiasedEstimates } from '../segment/selection-intervals.ts';
import type { CampaignSettings } from './options.ts';
import type { ClassProbabilities } from './probabilities.ts';

/** What contacting a row of each node achieves: the effect of its best treatment, or its chance of an event by the horizon. */
function computeNodeGains({ target, tree }: TreeModel): Float64Array {
  return tree.cover.map((_, node) => {
    const estimates = getNodeEstimates(tree, node);
    return target.task === 'treatment'
      ? getGoalSign(target) * estimates[findBestTreatment(target, estimates)]
      : 1 - estimates[SURVIVAL];
  });
}

/** `estimateProbabilities` for a score task. */
export function estimateScoreGains(
  model: TreeModel,
  table: Table,
  { class: requestedClass, prior }: CampaignSettings,
  execution: ExecutionOptions,
): ClassProbabilities {
  if (prior?.length) assertImpurityTask(model.target, '`prior`');
  // Throws for another class than the one that the model was trained for.
  selectClassOfInterest(model.target, [], requestedClass);
  const gains = computeNodeGains(withUnbiasedEstimates(model));
  const { leaves, notices } = predict(model, table, undefined, execution);
  return {
    output: 0,
    computeProbabilities: (rows) => Float64Array.from(rows, (row) => gains[leaves?.[row] ?? 0]),
    leaves,
    notices,
  };
}
