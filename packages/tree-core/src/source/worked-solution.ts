import type { WorkedSolution } from '../analysis/rank/worked-solution.ts';
import { createWorkedSolution, listSolutionNodes } from '../analysis/rank/worked-solution.ts';
import type { TreeModel } from '../model/model.ts';
import type { ExecutionOptions } from '../runtime/executor.ts';
import type { EntropyUnit } from '../statistics/impurity.ts';
import type { DataSource } from './data-source.ts';

/** `workedSolution` on any source. */
export async function queryWorkedSolution(
  source: DataSource,
  model: TreeModel,
  unit?: EntropyUnit,
  execution?: ExecutionOptions,
): Promise<WorkedSolution> {
  const nodeSteps = await Array.fromAsync(listSolutionNodes(model), (node) =>
    source.workedSteps(model, node, unit, execution),
  );
  return createWorkedSolution(model, nodeSteps, source.schema);
}
