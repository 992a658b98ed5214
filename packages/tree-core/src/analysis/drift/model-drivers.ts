import { TRUE_CONDITION } from '../../condition/condition.ts';
import { selectRows } from '../../condition/select-rows.ts';
import type { TreeModel } from '../../model/model.ts';
import { getFeatureIndex } from '../../model/predict/bind-features.ts';
import { conformTableToModel } from '../../model/predict/derived-features.ts';
import { getRowNodes } from '../../model/predict/traverse.ts';
import { getChildren } from '../../model/tree.ts';
import type { ExecutionOptions } from '../../runtime/executor.ts';
import { parseOptions } from '../../runtime/options.ts';
import { computeSum } from '../../statistics/impurity.ts';
import { findColumn, getColumn } from '../../table/lookup.ts';
import { takeRows } from '../../table/rows.ts';
import type { Table } from '../../table/table.ts';
import { alignTargetColumn, resolveWeightOptions } from '../../task/read-target.ts';
import { assertImpurityTask, getTask } from '../../task/registry.ts';
import { getPresentWeight, scaleEffectiveStats, sumGroupWeights } from '../../task/target-stats.ts';
import { computeTreeStats } from '../segment/node-segments.ts';
import type { ChangeProblem, DriverAnalysis, DriverOptions } from './explain-change.ts';
import { DRIVER_OPTIONS, explainChange } from './explain-change.ts';
import { normalizeWeights, readPeriodRows, stackPeriods } from './periods.ts';

const MODEL_BASIS_NOTICE =
  'A model file has no rows, so the earlier rates are those of its leaves, and a driver may be a difference that the tree left out. Compare the two tables to tell.';

/**
 * `findDrivers` from a tree's training counts to a later table. The earlier period is taken as the later rows, each with the
 * training rate of its leaf, and weighted so that every leaf has its training share.
 */
export function findModelDrivers(
  model: TreeModel,
  laterTable: Table,
  options: Omit<DriverOptions, 'task'> = {},
  execution: ExecutionOptions = {},
): DriverAnalysis {
  const settings = parseOptions(DRIVER_OPTIONS, options);
  const { tree, features, target } = model;
  assertImpurityTask(target, 'Drift');
  const conformed = conformTableToModel(laterTable, model);
  const afterTable = takeRows(conformed, selectRows(conformed, model.within));
  getColumn(afterTable, target.name);
  const afterTarget = alignTargetColumn(target, afterTable, resolveWeightOptions(afterTable, model.settings, settings));
  const task = getTask(afterTarget);
  const trainingStats = computeTreeStats(model).nodeStats;
  const nodeStats = trainingStats.map((stats) => scaleEffectiveStats(afterTarget, stats, 1));
  const trainingWeights = trainingStats.map((stats) => getPresentWeight(target, stats));
  const ignored = new Set(settings.ignore?.map((name) => getFeatureIndex(features, name)));
  const names = features
    .filter(({ name, type }, index) => !ignored.has(index) && findColumn(afterTable, name)?.type === type)
    .map(({ name }) => name);
  const readPeriods: ChangeProblem['readPeriods'] = (output) => {
    const after = readPeriodRows(afterTable, afterTarget, output);
    const nodes = getRowNodes({ ...model, within: TRUE_CONDITION }, after.table);
    const laterWeights = sumGroupWeights(nodes, tree.nodeCount, after.weights);
    const rates = nodeStats.map((stats) => task.getRates(stats, afterTarget)[output] || 0);
    // A row that C4.5 distributes stops at a split, which has the training weight that its children lack.
    const ownWeights = trainingWeights.map((weight, node) =>
      Math.max(0, weight - computeSum(getChildren(tree, node).map((child) => trainingWeights[child]))),
    );
    const values = Float64Array.from(nodes, (node) => rates[node]);
    const weights = normalizeWeights(
      after.weights.map((weight, row) => (weight * ownWeights[nodes[row]]) / laterWeights[nodes[row]]),
    );
    const periods = stackPeriods({ table: after.table, values, weights }, after, names);
    // The tree may omit any difference that was too small to see in its training rows.
    const varianceFactor = 1 + (2 * values.length) / task.getWeight(nodeStats[0]);
    return { periods, expected: periods.values.map((_, row) => values[row % values.length]), varianceFactor };
  };
  return explainChange(
    { afterTable, afterTarget, beforeStats: nodeStats[0], readPeriods, notices: [MODEL_BASIS_NOTICE] },
    settings,
    execution,
  );
}
